//! What is converted, and what stays for which reason.

use super::{migrate, package};
use crate::support::Folder;

pub const SERVER: &str = r#"use rmcp::handler::server::{router::tool::ToolRouter, wrapper::Parameters};
use rmcp::{Json, ServerHandler, ServiceExt, tool, tool_handler, tool_router};
struct Args { id: u32 }
struct Shop { router: ToolRouter<Self> }
#[tool_router]
impl Shop {
    fn new() -> Self { Self { router: Self::tool_router() } }
    #[tool(description = "Plain.")]
    fn plain(&self) -> String { String::new() }
    #[tool(description = "Odd.")]
    fn odd(&self, Parameters(args): Parameters<Args>) -> String { String::new() }
}
#[tool_handler(router = self.router)]
impl ServerHandler for Shop {}
async fn main() { Shop::new().serve(transport()).await; }
"#;

pub fn edited(from: &str, to: &str) -> String {
    assert!(SERVER.contains(from), "{from}");
    SERVER.replacen(from, to, 1)
}

#[test]
fn a_tool_that_would_change_stays_and_is_wrapped() {
    const RETURN: &str = "Args>) -> String";
    for (from, to, more, reason) in [
        ("description = \"Odd.\"", "", "", "no description"),
        ("\"Odd.\"", "text()", "", "computed"),
        ("\"Odd.\"", "\"Odd. <<guide>> More.\"", "", "<<GUIDE>>"),
        ("\"Odd.\"", "\"Odd.\", name = \"a.b\"", "", "a.b"),
        (
            "\"Odd.\"",
            "\"Odd.\", output_schema = schema()",
            "",
            "`output_schema`",
        ),
        (
            "\"Odd.\"",
            "\"Odd.\", input_schema = schema()",
            "",
            "`input_schema`",
        ),
        ("\"Odd.\"", "\"Odd.\", local", "", "`local`"),
        (
            "struct Args { id: u32 }",
            "enum Args { A }",
            "",
            "not a struct",
        ),
        (
            "id: u32",
            "#[serde(flatten)] id: Id",
            "enum Id { A }",
            "flattens an enum",
        ),
        ("id: u32", "#[serde(rename = \"$top\")] id: u32", "", "$top"),
        (
            "id: u32",
            "#[schemars(regex(pattern = \"(?=a)\"))] id: String",
            "",
            "cannot run",
        ),
        ("id: u32", "#[schemars(skip)] id: u32", "", "would drop it"),
        (
            "id: u32",
            "id: Id",
            "struct Id { #[schemars(skip)] n: u8 }",
            "would drop it",
        ),
        (
            RETURN,
            "Args>, all: JsonObject) -> String",
            "",
            "any arguments",
        ),
        (
            RETURN,
            "Args>, p: P) -> String",
            "type P = Parameters<Args>;",
            "alias `P`",
        ),
        (RETURN, "Args>) -> Json<Vec<u8>>", "", "under `result`"),
        (
            RETURN,
            "Args>) -> Out",
            "type Out = Result<String, Bad>; impl IntoContents for Bad {}",
            "`Bad`",
        ),
        (RETURN, "Args>, name: ToolName) -> String", "", "`ToolName`"),
        (
            RETURN,
            "Args>, peer: Peer<RoleServer>) -> String",
            "fn f(s: Shop) { s.odd(a, b); }",
            "is called",
        ),
    ] {
        let folder = package("3", edited(from, to) + more);
        let run = folder.run("migrate").exits(0).says("convert 1 of 2");
        run.says("src/main.rs:10: `").says(reason);
        migrate(&folder);
        let new = folder.read("src/main.rs");
        for part in [
            "#[mcp_tool(description = \"Plain.\")]",
            "Parameters(args)",
            ".wrap(this)",
        ] {
            assert!(new.contains(part), "{reason}: no {part} in\n{new}");
        }
    }
}

#[test]
fn no_tool_escapes_a_check_or_a_choice_of_routers() {
    const HANDLER: &str = "for Shop {}";
    for (from, to, reason) in [
        (
            HANDLER,
            "for Shop { fn call_tool(&self) { self.check()?; self.router.call(c) } }",
            "`call_tool`",
        ),
        (
            HANDLER,
            "for Shop { fn list_tools(&self) { self.router.list_all().filter(f) } }",
            "`list_tools`",
        ),
        (
            "Self::tool_router()",
            "if admin() { Self::tool_router() } else { none() }",
            "one fixed sum",
        ),
        (
            "Self { router: Self::tool_router() }",
            "let mut router = Self::tool_router(); trim(&mut router); Self { router }",
            "one fixed sum",
        ),
        (
            "fn new()",
            "fn lock(&mut self) { self.router.remove_route(\"odd\"); } fn new()",
            "reads the router",
        ),
        ("#[tool_handler(router = self.router)]", "", "one fixed sum"),
        (
            "Shop::new().serve(transport()).await;",
            "",
            "no place that serves",
        ),
    ] {
        let folder = package("3", edited(from, to));
        folder
            .run("migrate")
            .exits(0)
            .says("src/main.rs:8: `plain`")
            .says(reason);
        migrate(&folder);
        assert!(
            !folder.read("src/main.rs").contains("#[mcp_tool("),
            "{reason}"
        );
    }
}

#[test]
fn a_router_that_is_not_served_stays_unserved() {
    let more = "#[tool_router(router = admin)] impl Shop { #[tool(description = \"Wipes.\")] fn wipe(&self) {} }";
    let folder = package("3", SERVER.to_owned() + more);
    migrate(&folder)
        .says("2 of 3")
        .says("`wipe`: its router is not among");
    assert!(
        folder
            .read("src/main.rs")
            .contains("#[tool_router(allow_empty)]")
    );
}

#[test]
fn code_that_only_routes_goes_with_the_router() {
    let main = edited("Self::tool_router()", "Self::all()").replace(
        "for Shop {}",
        "for Shop { fn list_tools(&self) { Ok(List::with_all_items(self.router.list_all())) } }
         impl Shop { fn all() -> ToolRouter<Self> { let mut all = ToolRouter::new(); all.merge(Self::tool_router()); all } }",
    );
    let folder = package("3", main);
    migrate(&folder).says("2 of 2");
    let new = folder.read("src/main.rs");
    assert!(!new.to_lowercase().contains("router"), "{new}");
}

#[test]
fn a_later_run_converts_what_has_been_mended() {
    let folder = package("3", edited("\"Odd.\"", "\"Odd.\", local"));
    migrate(&folder).says("1 of 2");
    folder.write(
        "src/main.rs",
        folder.read("src/main.rs").replace(", local", ""),
    );
    migrate(&folder).says("1 of 1");
    let fresh = package("3", SERVER);
    migrate(&fresh);
    assert_eq!(folder.read("src/main.rs"), fresh.read("src/main.rs"));
}

#[test]
fn json_is_ours_only_where_no_rmcp_tool_needs_it() {
    let main = SERVER.replace(
        "-> String { String::new() }",
        "-> Json<Args> { Json(made()) }",
    );
    let web = "use axum::Json;\nfn health() -> Json<u8> { Json(1) }\n";
    let format = "use crate::Format;\nconst USUAL: Format = Format::Json;\n";
    let whole = package("3", &main)
        .with("src/web.rs", web)
        .with("src/format.rs", format);
    migrate(&whole);
    assert!(whole.read("src/main.rs").contains("use toolguide::Json;"));
    assert_eq!(whole.read("src/web.rs"), web);
    assert_eq!(whole.read("src/format.rs"), format);

    let main = main.replace("\"Odd.\"", "\"Odd.\", local");
    let test = "fn f(s: Shop) { let rmcp::Json(a) = s.plain(); let rmcp::Json(b) = s.odd(p); }";
    let part = package("3", &main).with("tests/shop.rs", test);
    migrate(&part).says("1 of 2");
    assert_eq!(
        part.read("tests/shop.rs"),
        test.replacen("rmcp", "toolguide", 1)
    );
    let new = part.read("src/main.rs");
    assert!(new.contains("fn plain(&self) -> toolguide::Json<Args> { toolguide::Json(made()) }"));
    assert!(new.contains("Args>) -> Json<Args> { Json(made()) }"));

    migrate(&package("3", main + "fn wrap() -> Json<Args> {}"))
        .says("0 of 2")
        .says("share `wrap`");
}

#[test]
fn tests_follow_and_clients_are_left_alone() {
    let test = "use rmcp::ServiceExt;
async fn connect() {
    let shop = Shop::new();
    shop.odd(Parameters(args)).await;
    shop.router.list_all();
    rmcp::serve_server(shop, ours).await;
    ().serve(theirs).await;
}";
    let folder = package("3", SERVER).with("tests/shop.rs", test);
    migrate(&folder).says("tests/shop.rs:5: this test reads rmcp's router");
    let new = folder.read("tests/shop.rs");
    for part in [
        "shop.odd(args)",
        "serve_server(shop.into_toolguide()",
        " ().serve(theirs)",
    ] {
        assert!(new.contains(part), "{new}");
    }
}

#[test]
fn a_workspace_gets_toolguide_where_it_has_rmcp() {
    let folder = Folder::new()
        .with(
            "Cargo.toml",
            "[workspace]\n\n[workspace.dependencies]\nrmcp = \"1.2\" # pinned\n",
        )
        .with(
            "a/Cargo.toml",
            "[package]\nname = \"a\"\n[dependencies]\nrmcp.workspace = true\n",
        )
        .with("a/src/main.rs", SERVER);
    folder.run("migrate a").exits(2).says("for all its members");
    folder
        .run("migrate --write --allow-no-vcs --toolguide-git file:///git --toolguide-rev abc")
        .exits(0);
    let shared = "rmcp = \"3.17\" # pinned\ntoolguide = { git = \"file:///git\", rev = \"abc\" }\n";
    assert!(folder.read("Cargo.toml").ends_with(shared));
    assert!(
        folder
            .read("a/Cargo.toml")
            .ends_with("toolguide = { workspace = true }\n")
    );
}

#[test]
fn comments_in_what_is_rewritten_stay() {
    let main = edited(
        "Parameters(args):",
        "Parameters(/* a /* b */ */ args): // c\n",
    )
    .replace(
        "\"Odd.\"",
        "\"Odd.\", annotations(title = \"/* x\", /* d */ read_only_hint = true)",
    )
    .replace("\"Plain.\"", "\"Plain.\", annotations(/* e */)");
    let folder = package("3", main);
    migrate(&folder).says("2 of 2");
    let new = folder.read("src/main.rs");
    for comment in ["/* a /* b */ */", "// c\n", "/* d */", "/* e */", "/* x"] {
        assert_eq!(new.matches(comment).count(), 1, "{comment} in {new}");
    }
}
