//! `toolguide docs`.

use crate::support::{Folder, pipe, run};

const ONE: &str = r#"[{"name": "a", "description": "First. More."}]"#;
const TWO: &str = r#"[{"name": "a", "description": "First. More."}, {"name": "b"}]"#;

#[test]
fn the_reference_has_the_count_parameters_guides_and_topics() {
    run("docs -- STAND-IN plain")
        .exits(0)
        .says("\n2 tools.\n")
        .says("| `slow` | Lists slow queries. |")
        .says("| `limit` | integer | no | Most rows. Default: `20`. |")
        .says("**Guide**\n\nLock waits count.\n\nTopics: `windows`.")
        .says("An empty window proves nothing.")
        .never_says("Reading guide");
}

/// A tool with a tagged enum and a `Nullable`, as the framework serves them.
const DRAW: &str = r#"[{"name": "draw", "description": "Draws.",
  "inputSchema": {"type": "object", "required": ["figure"], "properties": {
    "owner": {"description": "Who.", "anyOf": [{"type": "string", "maxLength": 9}, {"type": "null"}]},
    "inks": {"description": "Inks.", "type": "array", "minItems": 1, "items": {"type": "string", "enum": ["red", "tan"]}},
    "figure": {"description": "What.", "type": "object", "required": ["label"],
      "properties": {"label": {"type": "string", "description": "Name."}},
      "anyOf": [
        {"type": "object", "description": "Round.", "required": ["kind", "size"], "properties": {
          "kind": {"type": "string", "enum": ["circle"]}, "size": {"type": "number", "description": "Radius."}}},
        {"type": "object", "description": "Even.", "required": ["kind"], "properties": {
          "kind": {"type": "string", "enum": ["square"]}, "size": {"type": "integer", "description": "Side."}}}]}}},
  "outputSchema": {"type": "object", "required": ["id"], "properties": {"id": {"type": "integer"}}}}]"#;

#[test]
fn a_tagged_enum_shows_every_variant_and_whose_each_field_is() {
    pipe(DRAW, "docs -")
        .says("| `figure.label` | string | yes | Name. |")
        .says(r#"| `figure.kind` | `"circle"`, `"square"` | yes | `"circle"`: Round. `"square"`: Even. |"#)
        .says(r#"| `figure.size` | number | yes, where `figure.kind` is `"circle"` | Radius. |"#)
        .says(r#"| `figure.size` | integer | no, where `figure.kind` is `"square"` | Side. |"#);
}

#[test]
fn a_variant_without_a_tag_is_named_by_its_place() {
    let manifest = r#"[{"name": "t", "inputSchema": {"properties": {"p": {"anyOf": [
        {"oneOf": [{"properties": {"a": {}}}, {"properties": {"b": {}}, "required": ["b"]}]},
        {"description": "By name.", "properties": {"c": {}}}]}}}}]"#;
    pipe(manifest, "docs -")
        .says("| `p` | any | no | Alternative 2: By name. |")
        .says("| `p.b` | any | yes, where `p` is alternative 1.2 |");
}

#[test]
fn limits_and_result_fields_are_shown() {
    pipe(DRAW, "docs -")
        .says("| `owner` | string, null | no | Who. Maximum length: `9`. |")
        .says(r#"Inks. Minimum items: `1`. Each item: `"red"`, `"tan"`. |"#)
        .says("| Result field | Type | Always there |")
        .says("| `id` | integer | yes |");
}

#[test]
fn the_audit_of_the_ci_recipe_passes_a_tagged_enum_and_a_nullable() {
    pipe(DRAW, "audit - --deny all --allow overlap,union").exits(0);
    pipe(DRAW, "audit -").says("only to allow `null`");
    let choice = DRAW.replace(r#"["circle"]"#, r#"["circle", "oval"]"#);
    pipe(choice, "audit - --deny missing-description")
        .exits(1)
        .says("figure.kind");
}

#[test]
fn code_spans_and_bullets_are_kept_and_other_markup_is_text() {
    let manifest = r##"[{"name": "a", "description": "Use `x<y`, not <b>.\n- [a](b)\n# `odd"}]"##;
    pipe(manifest, "docs -").says("Use `x<y`, not \\<b\\>.\n- \\[a\\](b)\n\\# \\`odd");
}

#[test]
fn a_check_fails_once_the_tools_or_the_file_change() {
    let folder = Folder::new().with("one", ONE).with("two", TWO);
    let reference = folder.run("docs one").stdout;
    folder.write("t.md", reference.replace('\n', "\r\n"));
    folder.run("docs one --check t.md").exits(0);
    folder
        .run("docs two --check t.md")
        .exits(1)
        .says("t.md:5:")
        .says("wanted: 2 tools.");
    folder.write("t.md", reference + "More.\n");
    folder.run("docs one --check t.md").exits(1);
    folder.run("docs two --update t.md").exits(0);
    folder.run("docs two --check t.md").exits(0);
}

#[test]
fn an_update_changes_only_what_is_between_the_markers() {
    let (before, after) = (
        "# Mine\r\n<!-- toolguide:start -->\r\n",
        "<!-- toolguide:end -->\r\nRest",
    );
    let folder = Folder::new()
        .with("two", TWO)
        .with("README.md", format!("{before}old\r\n{after}"));
    folder
        .run("docs two --summary --check README.md")
        .exits(1)
        .says("README.md:3:");
    folder.run("docs two --summary --update README.md").exits(0);
    folder.run("docs two --summary --check README.md").exits(0);
    let readme = folder.read("README.md");
    assert!(
        readme.starts_with(before) && readme.ends_with(after),
        "{readme}"
    );
    assert!(
        readme.contains("| `a` | First. |\r\n") && !readme.contains("More"),
        "{readme}"
    );
}

#[test]
fn a_file_with_no_place_for_the_reference_is_left_alone() {
    for text in ["# Mine\n", "<!-- toolguide:start -->\nNo end.\n"] {
        let folder = Folder::new().with("one", ONE).with("README.md", text);
        folder
            .run("docs one --update README.md")
            .exits(2)
            .says("toolguide:end");
        folder.run("docs one --check README.md").exits(1);
        assert_eq!(folder.read("README.md"), text);
    }
}

#[test]
fn markers_in_a_block_of_code_are_an_example() {
    let pair = "<!-- toolguide:start -->\n<!-- toolguide:end -->\n";
    let example = format!("````md\n```\n{pair}````\n~~~\n{pair}~~~\n");
    let folder = Folder::new()
        .with("one", ONE)
        .with("R.md", format!("{example}{pair}"));
    folder.run("docs one --summary --update R.md").exits(0);
    assert!(
        folder
            .read("R.md")
            .strip_prefix(&example)
            .unwrap()
            .contains("1 tool.")
    );
    folder
        .run("docs one --check R.md")
        .exits(1)
        .says("add --summary");
}
