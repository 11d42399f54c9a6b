use std::collections::BTreeMap;

use toolguide_rules::{MARKER, Review, check_guide};

use crate::scratch::{Scratch, TOOLS_RS};

fn random_description(rng: &mut fastrand::Rng) -> String {
    let pieces = [
        MARKER, MARKER, "<", ">", "GUIDE", "guide", " ", "\n", "\u{2003}", "é", "𝄞", "word", "\"",
        "{}",
    ];
    (0..rng.usize(..7))
        .map(|_| rng.choice(pieces).unwrap())
        .collect()
}

#[test]
fn the_macro_and_the_const_path_agree_on_every_string() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut texts: Vec<_> = (0..300).map(|_| random_description(&mut rng)).collect();
    for over in [0, 1] {
        texts.push(format!("{} {MARKER} x", "𝄞".repeat(969 + over)));
        texts.push(format!("x {MARKER} {}", "𝄞".repeat(24_000 + over)));
    }
    texts.push("é".repeat(100_000));

    let mut source = String::new();
    let mut expected = BTreeMap::new();
    for (n, text) in texts.iter().enumerate() {
        let review = Review::new(text, &[], false);
        let verdict = review
            .description()
            .and(check_guide(review.guide_chars(), 0));
        for (line, value) in [
            (2 * n + 1, format!("{text:?}")),
            (2 * n + 2, format!("concat!({text:?})")),
        ] {
            source +=
                &format!("#[toolguide::mcp_tool(description = {value})] fn tool_{line}() {{}}\n");
            expected.extend(verdict.err().map(|mistake| (line, mistake.to_string())));
        }
    }
    let project = Scratch::new();
    project.package(".", "agreement", "");
    project.write("src/lib.rs", source);

    let mut found = BTreeMap::new();
    let run = project.cargo(".", "build --message-format=short", &[]);
    for error in run
        .output
        .lines()
        .filter_map(|line| line.strip_prefix("src/lib.rs:"))
    {
        let line: usize = error.split(':').next().unwrap().parse().unwrap();
        let text = error
            .splitn(3, ": ")
            .last()
            .unwrap()
            .trim_start_matches("evaluation panicked: ");
        let text = text.split(": evaluation of").next().unwrap();
        assert_eq!(
            found.insert(line, text.to_owned()),
            None,
            "a second error: {error}"
        );
    }
    assert!(expected.len() > 100);
    assert_eq!(found, expected);
}

#[test]
fn a_marker_in_a_doc_comment_raises_no_rustdoc_warning() {
    let project = Scratch::new();
    project.package(".", "rustdoc-marker", "");
    project.write(
        "src/lib.rs",
        r#"
        #![deny(rustdoc::all)]
        //! Tools.
        /// Head. <<GUIDE>> Guide.
        #[toolguide::mcp_tool] pub fn written() {}
        #[doc = concat!("Head. <<GUIDE>>", " Guide.")]
        #[toolguide::mcp_tool] pub fn computed() {}
    "#,
    );
    assert!(
        !project
            .cargo(".", "doc --no-deps", &[])
            .passes()
            .contains("warning")
    );
}

#[test]
fn the_dependency_may_have_another_name() {
    let project = Scratch::new();
    project.package(".", "renamed", "");
    project.write(
        "Cargo.toml",
        project
            .read("Cargo.toml")
            .replace("toolguide = {", "tg = { package = \"toolguide\","),
    );
    let main = "fn main() -> tg::Result<()> { tg::server!().run() }";
    project.write(
        "src/main.rs",
        format!("extern crate tg as toolguide;\n{TOOLS_RS}{main}"),
    );
    assert!(!project.cargo(".", "run", &[]).passes().contains("warning"));
}
