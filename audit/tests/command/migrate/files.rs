//! What reaches the disk, and when.

use std::process::Command;

use super::{NOTES, WRITE, manifest, migrate, package};
use crate::support::Folder;

fn git(folder: &Folder, line: &str) {
    let settings = [
        "user.name=test",
        "user.email=test@example.com",
        "core.autocrlf=false",
        "commit.gpgsign=false",
    ];
    let mut git = Command::new("git");
    git.args(settings.iter().flat_map(|setting| ["-c", setting]))
        .args(line.split(' '));
    let output = git.current_dir(folder.path("")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn committed(folder: Folder) -> Folder {
    ["init", "add .", "commit -m first"]
        .iter()
        .for_each(|line| git(&folder, line));
    folder
}

fn both(folder: &Folder) -> [String; 2] {
    ["Cargo.toml", "src/main.rs"].map(|name| folder.read(name))
}

#[test]
fn the_diff_is_what_write_does() {
    let [shown, written] = [(); 2].map(|()| committed(package("0.3", NOTES.replace('\n', "\r\n"))));
    let before = both(&shown);
    let diff = shown
        .run("migrate")
        .exits(0)
        .says("Would convert 1 of 1 tool,")
        .stdout;
    assert_eq!(both(&shown), before);
    shown.write("patch", diff);
    git(&shown, "apply patch");
    written.run("migrate --write").exits(0);
    assert_eq!(both(&shown), both(&written));
    assert_ne!(both(&shown), before);
}

#[test]
fn work_that_git_cannot_restore_is_refused() {
    let folder = package("0.3", NOTES);
    folder
        .run("migrate --write")
        .exits(2)
        .says("--allow-no-vcs");
    let folder = committed(folder).with("src/new.rs", "");
    folder
        .run("migrate --write")
        .exits(2)
        .says("src/new.rs")
        .says("--allow-dirty");
    assert_eq!(folder.read("src/main.rs"), NOTES);
    folder.run("migrate --write --allow-dirty").exits(0);
    folder
        .run("migrate --write")
        .exits(0)
        .says("Nothing to change.");
}

#[test]
fn one_bad_file_stops_every_write() {
    let broken = package("0.3", NOTES).with("src/other.rs", "\nfn f( {}");
    broken.run(WRITE).exits(2).says("other.rs:2 does not parse");
    let locked = package("0.3", NOTES);
    let mut permissions = locked.path("src/main.rs").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(locked.path("src/main.rs"), permissions).unwrap();
    locked.run(WRITE).exits(2).says("read-only");
    for folder in [broken, locked] {
        assert_eq!(both(&folder), [manifest("server", "0.3"), NOTES.into()]);
    }
}

#[test]
fn a_folder_without_a_server_is_named() {
    Folder::new()
        .run("migrate")
        .exits(2)
        .says("depends on rmcp");
    Folder::new().run("migrate absent").exits(2).says("absent");
    package("3", NOTES)
        .run("migrate --toolguide-path src")
        .exits(2)
        .says("not a checkout");
}

#[test]
fn a_file_saved_on_windows_converts_like_a_clean_one() {
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let clean = package("0.3", NOTES);
    let windows =
        package("0.3", saved(NOTES)).with("Cargo.toml", saved(&manifest("server", "0.3")));
    migrate(&clean);
    migrate(&windows);
    assert_eq!(both(&windows), both(&clean).map(|text| saved(&text)));
}

#[test]
fn comments_between_any_lines_change_nothing_else() {
    let code = |text: String| -> String {
        let lines = text.lines().map(|line| line.split("// é").next().unwrap());
        lines.flat_map(str::split_whitespace).collect()
    };
    for (rmcp, main) in [("0.3", NOTES), ("3", include_str!("servers/shop.rs"))] {
        let clean = package(rmcp, main);
        migrate(&clean);
        for seed in 0..8 {
            let mut random = fastrand::Rng::with_seed(seed);
            let comment = |line| match random.u8(..4) {
                0 => format!("{line}\n// é #[tool] {{ \"\n"),
                _ => format!("{line}\n"),
            };
            let main: String = main.lines().map(comment).collect();
            let noisy = package(rmcp, &main);
            migrate(&noisy);
            let new = noisy.read("src/main.rs");
            assert_eq!(
                new.matches('é').count(),
                main.matches('é').count(),
                "seed {seed}:\n{new}"
            );
            assert_eq!(code(new), code(clean.read("src/main.rs")), "seed {seed}");
        }
    }
}

#[test]
fn an_included_expression_is_no_broken_file() {
    migrate(&package("0.3", NOTES).with("src/table.rs", "[1, 2, 3]")).says("1 of 1");
    let open = package("0.3", NOTES).with("src/open.rs", "fn f() {");
    open.run("migrate").exits(2).says("has no partner");
}

#[test]
fn what_a_manifest_loses_or_needs_is_said() {
    for (from, to, code, said) in [
        (
            "version = \"3\"",
            "git = \"file:///fork\"",
            0,
            "came from git",
        ),
        ("\"3\"", "\"=3.0.0\"", 0, "was pinned"),
        (
            "edition",
            "rust-version = \"1.88\"\nedition",
            0,
            "raise `rust-version`",
        ),
        (
            "rmcp = {",
            "mcp = { package = \"rmcp\",",
            2,
            "renames rmcp to `mcp`",
        ),
    ] {
        let manifest = manifest("server", "3").replace(from, to);
        let folder = package("3", super::forms::SERVER).with("Cargo.toml", manifest);
        folder.run("migrate").exits(code).says(said);
    }
}
