//! No place that serves a server loses its tools.

use super::forms::{SERVER, edited};
use super::{migrate, package};

#[test]
fn a_server_that_is_also_used_out_of_reach_is_left_whole() {
    for more in [
        "struct Log<H>(H);
         impl<H: ServerHandler> ServerHandler for Log<H> { fn call_tool(&self) { self.0.call_tool(r, c) } }",
        "struct Log { shop: Shop }
         impl ServerHandler for Log { fn list_tools(&self) { ServerHandler::list_tools(&self.shop, r, c) } }",
        "struct Log(Box<dyn Any>);
         impl Service<RoleServer> for Log { fn handle_request(&self) { self.0.handle_request(r, c) } }",
        "fn f() { let shop = Shop::new(); other::Logged::new(shop).serve(t); }",
        "fn f() { let shop = Arc::new(Shop::new()); shop.clone().serve(t); }",
        "fn f(shop: Arc<Shop>) { StreamableHttpService::new(move || Ok(shop.clone()), m, c); }",
        "fn f() { StreamableHttpService::new(Shop::open, m, c); }",
        "fn make() -> Result<Shop> {} fn f() { StreamableHttpService::new(make, m, c); }",
        "fn f(any: Box<dyn DynService<RoleServer>>) { any.serve(t); }",
        "fn f<S: ServerHandler + Default>() { S::default().serve(t); }",
    ] {
        let main = SERVER.to_owned() + more;
        let folder = package("3", &main);
        let run = migrate(&folder);
        assert_eq!(folder.read("src/main.rs"), main);
        run.says("`plain`: the code in main.rs near line 1").says("would lose a converted tool");
    }
}

#[test]
fn a_function_that_serves_any_handler_is_given_ours() {
    for generic in [
        "fn go<Shop: ServerHandler>(any: Shop) { any.serve(t); }",
        "fn go(any: impl ServerHandler) { any.serve(t); }",
    ] {
        let folder = package(
            "3",
            edited("Shop::new().serve(transport())", "go(Shop::new())") + generic,
        );
        migrate(&folder).says("2 of 2");
        let new = folder.read("src/main.rs");
        assert!(
            new.contains(generic) && new.contains("go(Shop::new().into_toolguide()"),
            "{new}"
        );
    }
}

#[test]
fn a_server_with_a_guide_tool_of_its_own_is_left_whole() {
    let main = edited("fn odd", "fn get_tool_guide");
    let folder = package("3", &main);
    migrate(&folder).says("rename this server's");
    assert_eq!(folder.read("src/main.rs"), main);
}

#[test]
fn a_turbofish_names_our_handler() {
    let more = "fn f() { StreamableHttpService::<Shop, _>::new(|| Ok(Shop::new()), m, c); }";
    let folder = package("3", SERVER.to_owned() + more);
    migrate(&folder).says("2 of 2");
    assert!(
        folder
            .read("src/main.rs")
            .contains("::<toolguide::Handler, _>::new")
    );
}
