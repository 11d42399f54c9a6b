//! Converted servers are built, and asked what they serve.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::{NOTES, manifest, migrate};
use crate::support::{Folder, Run, column};

/// Builds `packages` without a warning, and copies their programs into the folder `to`.
fn build(folder: &Folder, packages: &[&str], to: &str) {
    // With the project's own versions, everything is downloaded already.
    let lock = std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../Cargo.lock")).unwrap();
    folder.write("Cargo.lock", lock);
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scratch");
    let output = Command::new(env!("CARGO"))
        .args(["build", "--offline", "--color=never"])
        .args(packages.iter().map(|name| format!("--package={name}")))
        .current_dir(folder.path(""))
        .env("CARGO_TARGET_DIR", &target)
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env("CARGO_INCREMENTAL", "0")
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && !said.contains("/src/main.rs"),
        "{said}"
    );
    std::fs::create_dir_all(folder.path(to)).unwrap();
    for name in packages {
        let program = format!("{name}{}", std::env::consts::EXE_SUFFIX);
        std::fs::copy(
            target.join("debug").join(&program),
            folder.path(to).join(program),
        )
        .unwrap();
    }
}

fn add(folder: &Folder, name: &str, rmcp: &str, main: &str) {
    folder.write(&format!("crates/{name}/Cargo.toml"), manifest(name, rmcp));
    folder.write(&format!("crates/{name}/src/main.rs"), main);
}

#[test]
fn converted_servers_build_and_answer_as_before() {
    let folder = Folder::new().with(
        "Cargo.toml",
        "[workspace]\nresolver = \"2\"\nmembers = [\"crates/*\"]\n",
    );
    add(&folder, "shop", "3", include_str!("servers/shop.rs"));
    add(&folder, "pair", "3", include_str!("servers/pair.rs"));
    build(&folder, &["shop", "pair"], "old");
    add(&folder, "jotter", "0.3", NOTES);
    add(&folder, "adder", "0.1", include_str!("servers/adder.rs"));

    migrate(&folder)
        .says("Converted 10 of 11 tools")
        .says("crates/shop/src/main.rs:")
        .says("`shop.count`");
    build(&folder, &["shop", "pair", "jotter", "adder"], "new");
    let shop = folder.read("crates/shop/src/main.rs");
    assert!(shop.contains("// This comment stays.") && shop.contains("// So does this one."));

    let run = |age: &str, line: &str| -> Run {
        let (line, program) = line.split_once(" -- ").unwrap();
        let mut program = program.split(' ');
        let mut command = folder.command(line);
        command
            .arg("--")
            .arg(folder.path(age).join(program.next().unwrap()))
            .args(program);
        Run::of(&mut command, b"")
    };
    for (line, code, answer) in [
        (r#"call find {"q":"socks"} -- shop"#, 0, "found socks"),
        (
            r#"call order_total {"id":3} -- shop"#,
            0,
            r#"{"cents":300}"#,
        ),
        (r#"call twice {"id":3} -- shop"#, 0, "600"),
        ("call cancelled -- shop", 0, "false"),
        ("call shop.count -- shop", 0, "1"),
        (r#"call refund {"id":3} -- shop"#, 1, "order 3 is closed"),
        (r#"call refund {"id":3} -- shop read-only"#, 2, ""),
        ("call side -- pair", 0, "left"),
        ("call side -- pair right", 0, "right"),
    ] {
        for age in ["old", "new"] {
            assert_eq!(
                run(age, line).exits(code).stdout.trim(),
                answer,
                "{age}: {line}"
            );
        }
    }
    for program in ["shop", "shop read-only", "pair", "pair right"] {
        let [old, new] = ["old", "new"].map(|age| run(age, &format!("list -- {program}")).json());
        assert_eq!(column(&old["tools"], "name"), column(&new["tools"], "name"));
        assert_eq!(old["instructions"], new["instructions"]);
        assert_eq!(old["serverInfo"], new["serverInfo"]);
        folder.write("old.json", old.to_string());
        run("new", &format!("diff old.json -- {program}")).exits(0);
    }
    let hints = json!({"readOnlyHint": true, "openWorldHint": false});
    assert_eq!(
        run("new", "list -- shop").json()["tools"][2]["annotations"],
        hints
    );

    run("new", r#"call add {"text":"milk"} -- jotter"#)
        .exits(0)
        .says("milk");
    run("new", "list -- jotter")
        .says("Keep notes short.")
        .says("1.2.3");
    run("new", r#"call add {"a":2,"b":3} -- adder"#)
        .exits(0)
        .says("5");
    run("new", r#"call negate {"n":2} -- adder"#)
        .exits(0)
        .says("-2");
    run("new", "list -- adder").says("The number.");
}
