use std::fs;
use std::path::PathBuf;

use toolguide_rules::budget::{Error, ParamSizes, Pinned, Sizes, ToolSizes};

struct Scratch(
    PathBuf,
    #[expect(dead_code, reason = "deletes the folder")] tempfile::TempDir,
);

impl Scratch {
    fn holding(text: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("budget.txt");
        fs::write(&path, text).unwrap();
        Self(path, folder)
    }

    fn read(&self) -> Pinned {
        Pinned::read(&self.0, |bytes| String::from_utf8(bytes.into()).ok()).unwrap()
    }

    fn updated(&self, sizes: &Sizes) -> String {
        self.read().update(sizes, "make pins").unwrap();
        fs::read_to_string(&self.0).unwrap()
    }
}

fn sizes(total: usize, names: &[&'static str]) -> Sizes<'static> {
    let tool = |&name| ToolSizes {
        name,
        description: "héad",
        params: vec![ParamSizes {
            name: "p",
            description: Some("é\n"),
            members: 2,
        }],
        schema_bytes: r#"{"properties":{"p":{"type":"string","description":"é\n"}}}"#.len(),
        location: Some("src/tools.rs:3"),
    };
    Sizes {
        total,
        instructions: "",
        tools: names.iter().map(tool).collect(),
    }
}

/// Format 1. Files like this are in users' repositories, so this text never changes.
const STORED: &str = "# ours\ntotal 1024\ninstructions 0\n\ntool a 4\nparam a.p 2\nschema a 38\n";

#[test]
fn a_stored_file_holds_and_is_not_rewritten() {
    let file = Scratch::holding(STORED);
    file.read().check(&sizes(900, &["a"])).unwrap();
    assert!(
        !file
            .read()
            .update(&sizes(900, &["a"]), "make pins")
            .unwrap()
    );
}

#[test]
fn total_is_a_ceiling_with_bounded_slack() {
    let file = Scratch::holding("total 5120\ninstructions 0\n");
    for (served, holds) in [(5120, true), (5121, false), (1024, true), (1023, false)] {
        assert_eq!(
            file.read().check(&sizes(served, &[])).is_ok(),
            holds,
            "{served}"
        );
    }
    assert!(
        file.updated(&sizes(2000, &["a"]))
            .starts_with("total 5120\n")
    );
    assert!(
        file.updated(&sizes(5121, &["a"]))
            .starts_with("total 6144\n")
    );
}

#[test]
fn one_check_reports_every_difference() {
    let file = Scratch::holding(&(STORED.replace("a 4", "a 3").replace("p 2", "p 9") + "tool z 1"));
    let report = file
        .read()
        .check(&sizes(900, &["a", "b"]))
        .unwrap_err()
        .to_string();
    for expected in [
        ":5: `tool a` (src/tools.rs:3) grew from 3 to 4 characters",
        "accept it with `tool a 4`",
        ":6: `param a.p` (src/tools.rs:3) shrank from 9 to 2 characters",
        "`schema b` (src/tools.rs:3) has no pin; add `schema b 38`",
        ":8: `tool z` is no longer served",
    ] {
        assert!(report.contains(expected), "{report}");
    }
}

#[test]
fn an_update_keeps_comments_and_line_endings() {
    let file = Scratch::holding(
        "# top\r\ntotal 1024\r\n# why\r\ntool b 9 # beside\r\n# old\r\ntool z 1\r\n",
    );
    assert_eq!(
        file.updated(&sizes(900, &["b", "a"])).replace("\r\n", "|"),
        "# top|total 1024|instructions 0||tool a 4|param a.p 2|schema a 38||\
         # why|tool b 4 # beside|param b.p 2|schema b 38||# old|"
    );
}

#[test]
fn the_largest_pin_is_reported_like_any_other() {
    let file = Scratch::holding(&STORED.replace("a 4", &format!("a {}", usize::MAX)));
    let report = file
        .read()
        .check(&sizes(900, &["a"]))
        .unwrap_err()
        .to_string();
    assert!(
        report.contains("bank the saving with `tool a 4`"),
        "{report}"
    );
}

#[test]
fn unreadable_lines_are_named() {
    let file =
        Scratch::holding("total 1,024\n<<<<<<< HEAD\ntool a 4\n=======\ntool a 5\ntools a 4\n");
    let Err(Error::Malformed(_, faults)) = file.read().check(&sizes(900, &["a"])) else {
        panic!("the file is malformed");
    };
    let lines: Vec<_> = faults.iter().map(|fault| fault.0).collect();
    assert_eq!(lines, [1, 2, 4, 5, 6]);
}

#[test]
fn any_file_holds_after_an_update_and_keeps_its_comments() {
    let mut rng = fastrand::Rng::with_seed(3);
    let names = [
        "a",
        "b",
        "a",
        "a.p",
        "with space",
        "#hash",
        "",
        "new\nline",
        "\u{2028}",
        "ß",
    ];
    let pieces = [
        "tool a 4",
        "total 2048",
        "param a.p",
        " 7",
        "\n",
        "\n",
        "\r\n",
        "\r",
        "=======",
        "\t",
        "schema b 1",
        "é",
        "99999999999999999999999",
        "# kept",
    ];
    for _ in 0..300 {
        let text: String = (0..rng.usize(..20))
            .map(|_| rng.choice(pieces).unwrap())
            .collect();
        let served = sizes(rng.usize(..9_000), &rng.choose_multiple(names, 4));
        let file = Scratch::holding(&text);
        let updated = file.updated(&served);
        file.read().check(&served).unwrap();
        assert_eq!(
            updated.matches("# kept").count(),
            text.matches("# kept").count()
        );
    }
}
