//! `find_tools`.

use std::collections::BTreeSet;

use serde_json::json;
use toolguide::testing::Client;
use toolguide::{Identity, Search, Server, mcp_tool};

use super::{Shelf, find, found, reader};
use crate::{assert_says, client, names, refusal, served};

toolguide::topic! {
    const MONEY = { name: "money", summary: "Amounts.", guide: "Amounts are in cents." };
}

/// Lists the invoices of a customer. <<GUIDE>> Drafts are left out.
#[mcp_tool(read_only, topics = [MONEY])]
fn list_invoices(
    /// The customer's number.
    customer: u8,
    #[arg(default = 20, min = 1, max = 100)] limit: u8,
) -> String {
    format!("{customer} {limit}")
}

/// Deletes a repository.
#[mcp_tool(title = "Wipe", tags = ["git"])]
fn delete_repo() {}

/// 查询城市的天气预报。
#[mcp_tool(read_only)]
fn forecast() {}

/// Pays a secret bonus to a customer. <<GUIDE>> Secret.
#[mcp_tool(destructive = false, tags = ["admin"])]
fn pay_bonus() {}

#[tokio::test]
async fn a_result_has_what_a_call_needs() {
    let client = client(here!().on_demand());
    let parameters = "{customer: integer(minimum 0, maximum 255) /* The customer's number. */, \
                      limit?: integer(minimum 1, maximum 100) = 20}";
    let mut hit = json!({
        "name": "list_invoices",
        "call_with": "call_read_tool",
        "description": "Lists the invoices of a customer. Reading guide: get_tool_guide.",
        "parameters": parameters,
    });
    let answer = find(&client, json!({ "query": "invoice" })).await;
    assert_eq!(answer, json!({ "tools": [hit], "matched": 1 }));

    hit["description"] = json!("Lists the invoices of a customer.");
    hit["guide"] = json!("Drafts are left out.");
    hit["topics"] = json!([{ "name": "money", "guide": "Amounts are in cents." }]);
    for name in [
        "list_invoices",
        " `LIST_INVOICES` ",
        "mcp__shop__list_invoices",
    ] {
        assert_eq!(
            find(&client, json!({ "query": name })).await["tools"][0],
            hit
        );
    }
}

#[tokio::test]
async fn every_part_of_a_tool_is_searched() {
    let client = client(here!().on_demand());
    for (query, expected) in [
        ("deleting repositories", "delete_repo"),
        ("remove", "delete_repo"),
        ("wipe", "delete_repo"),
        ("git", "delete_repo"),
        ("number", "list_invoices"),
        ("draft", "list_invoices"),
        ("invioces", "list_invoices"),
        ("明天北京天气怎么样", "forecast"),
    ] {
        assert_eq!(found(&client, query).await, [expected], "{query}");
    }
}

#[tokio::test]
async fn short_forms_match_and_a_whole_name_is_first() {
    let names = [
        "list_virtual_machines",
        "list_volumes",
        "list_databases",
        "gpu_usage",
        "merge_mrs",
        "merge_branches",
        "create_order",
        "create_order_refund",
        "queues_list",
    ];
    let text = |name| {
        if name == "create_order_refund" {
            "Creates a refund."
        } else {
            "Does it."
        }
    };
    let tools = names.map(|name| reader(name, text(name)));
    let client = client(here!().on_demand().wrap(Shelf::of(tools)));
    for (query, expected) in [
        ("VMs", "list_virtual_machines"),
        ("list vm", "list_virtual_machines"),
        ("dbs", "list_databases"),
        ("GPUs", "gpu_usage"),
        ("a merge request", "merge_mrs"),
        ("make an order", "create_order"),
        ("get queues", "queues_list"),
    ] {
        assert_eq!(found(&client, query).await[0], expected, "{query}");
    }
}

#[tokio::test]
async fn a_listed_tool_of_our_own_is_said_to_be_listed() {
    let client = client(here!().on_demand().answer_limit(4_096));
    for (query, name) in [
        ("read_answer", "read_answer"),
        ("`Call_Read_Tool`", "call_read_tool"),
        ("mcp__shop__get_tool_guide", "get_tool_guide"),
    ] {
        let note = format!("`{name}` is already listed. Call it directly.");
        let expected = json!({ "tools": [], "matched": 0, "note": note });
        assert_eq!(find(&client, json!({ "query": query })).await, expected);
    }
    let [_, guest] = two_users(here!());
    for unlisted in ["call_write_tool", "read_answer"] {
        assert!(find(&guest, json!({ "query": unlisted })).await["note"].is_null());
    }
}

#[tokio::test]
async fn pages_fit_a_small_answer_limit_and_skip_nothing() {
    let text = |n: usize| "Weighs it. ".repeat(1 + n % 7 * 10);
    let tools = (0..300).map(|n| reader(&format!("shelf_é_{n}"), &text(n)));
    let client = client(
        here!()
            .on_demand()
            .answer_limit(2_048)
            .wrap(Shelf::of(tools)),
    );
    for (query, within, items, count) in [("", "/index", "names", 304), ("weigh", "", "tools", 300)]
    {
        let (mut page, mut seen) = (json!(1), BTreeSet::new());
        while !page.is_null() {
            let answer = find(&client, json!({ "query": query, "page": page })).await;
            assert!(answer["_partial"].is_null(), "{answer}");
            let part = answer.pointer(within).unwrap();
            for item in part[items].as_array().unwrap() {
                assert!(seen.insert(item.to_string()), "{item}");
            }
            page = part["next_page"].clone();
        }
        assert_eq!(seen.len(), count);
        let past = find(&client, json!({ "query": query, "page": u64::MAX })).await;
        assert_eq!(past.pointer(within).unwrap()[items], json!([]));
    }
}

#[tokio::test]
async fn a_tool_is_first_for_its_own_name() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut names = BTreeSet::new();
    while names.len() < 150 {
        let parts =
            (0..rng.usize(1..4)).map(|_| ["get", "the", "user", "users", "2"][rng.usize(..5)]);
        names.insert(Vec::from_iter(parts).join(["_", "-", ".", ""][rng.usize(..4)]));
    }
    let tools = names.iter().map(|name| reader(name, "Gets the user."));
    let client = client(here!().on_demand().wrap(Shelf::of(tools)));
    for name in &names {
        assert_eq!(found(&client, name).await[0], *name);
    }
}

#[tokio::test]
async fn a_useless_query_gives_the_index() {
    let client = client(here!().on_demand());
    let names = ["delete_repo", "forecast", "list_invoices", "pay_bonus"];
    let expected = json!({ "tools": [], "matched": 0, "index": { "names": names, "of": 4 } });
    for query in ["", " ", "*?!", "\0", "zzzzzz", &"q".repeat(2_000_000)] {
        assert_eq!(find(&client, json!({ "query": query })).await, expected);
    }
    assert_eq!(find(&client, json!({})).await, expected);
    let reply = client
        .call("find_tools", json!({ "limit": 21 }))
        .await
        .unwrap();
    assert_says(&reply.text(), &["`limit`: expected an integer"]);
}

#[tokio::test]
async fn pages_reach_every_name_and_every_match() {
    let tools = (0..1_000).map(|n| reader(&format!("shelf_item_{n}"), "Weighs it."));
    let client = client(here!().on_demand().wrap(Shelf::of(tools)));
    let (mut page, mut names) = (json!(1), BTreeSet::new());
    while !page.is_null() {
        let answer = find(&client, json!({ "page": page })).await;
        assert!(answer.to_string().len() < 6_500);
        let index = &answer["index"];
        names.extend(
            index["names"]
                .as_array()
                .unwrap()
                .iter()
                .map(|name| name.to_string()),
        );
        page = index["next_page"].clone();
    }
    assert_eq!(names.len(), 1_004);

    names.clear();
    for page in (1..=50).chain([u64::MAX]) {
        let answer = find(
            &client,
            json!({ "query": "weigh", "limit": 20, "page": page }),
        )
        .await;
        assert_eq!(answer["matched"], 1_000);
        names.extend(
            answer["tools"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["name"].to_string()),
        );
    }
    assert_eq!(names.len(), 1_000);
}

#[tokio::test]
async fn the_index_follows_a_wrapped_list() {
    let shelf = Shelf::of([reader("old", "Counts apples.")]);
    let client = client(here!().on_demand().wrap(shelf.clone()));
    assert_eq!(found(&client, "apple").await, ["old"]);
    shelf.set([
        reader("old", "Counts pears."),
        reader("new", "Counts apples."),
    ]);
    assert_eq!(found(&client, "apple").await, ["new"]);
    assert_eq!(found(&client, "pear").await, ["old"]);
    // The same names in another order, and then with other text alone.
    for (fruit, text) in [("plum", "Counts plums."), ("fig", "Counts figs.")] {
        shelf.set([reader("new", text), reader("old", "Counts pears.")]);
        assert_eq!(found(&client, fruit).await, ["new"]);
    }
}

/// An administrator and a guest of one server.
fn two_users(server: Server) -> [Client; 2] {
    let client = client(server.on_demand().visible_if(|tool, caller| {
        !tool.has_tag("admin") || caller.identity().is_some_and(|it| it.subject() == "ada")
    }));
    ["ada", "guest"].map(|name| client.clone().with_identity(Identity::new(name)))
}

#[tokio::test]
async fn to_a_user_a_hidden_tool_is_as_if_it_did_not_exist() {
    let [ada, guest] = two_users(here!());
    let without = client(here!().on_demand().without_tags(["admin"]));
    assert_eq!(found(&ada, "secret bonus").await, ["pay_bonus"]);
    assert!(names(&ada).await.contains(&"call_write_tool".into()));
    assert_says(
        &served(&ada, "find_tools").await.to_string(),
        &["pay_bonus"],
    );

    assert_eq!(guest.tools().await, without.tools().await);
    let mut calls = vec![("get_tool_guide", json!({})), ("pay_bonu", json!({}))];
    for text in [
        "",
        "secret bonus",
        "customer",
        "admin",
        "pay_bonus",
        "pay_bonu",
    ] {
        calls.push(("find_tools", json!({ "query": text })));
        calls.push(("get_tool_guide", json!({ "tools": [text] })));
        calls.push(("call_read_tool", json!({ "name": text })));
        calls.push(("call_destructive_tool", json!({ "name": text })));
    }
    for (tool, arguments) in calls {
        let answer =
            async |client: &Client| client.call(tool, arguments.clone()).await.map(|it| it.0);
        assert_eq!(
            answer(&guest).await,
            answer(&without).await,
            "{tool} {arguments}"
        );
    }
    let catalog = async |client: Client| client.through_runners().tools().await;
    assert_eq!(catalog(guest).await, catalog(without).await);
}

#[tokio::test]
async fn a_ranker_orders_only_what_its_caller_may_see() {
    let [ada, guest] = two_users(here!().rank_tools(|search: Search| async move {
        if search.query() == "invoice" {
            return Err("the vector store is down");
        }
        let mut names = vec!["pay_bonus".to_owned(), "unknown".to_owned()];
        names.extend(search.tools().map(|tool| tool.name().to_owned()));
        Ok(names)
    }));
    let rest = ["delete_repo", "forecast", "list_invoices"];
    assert_eq!(
        found(&ada, "any").await,
        [&["pay_bonus"][..], &rest].concat()
    );
    assert_eq!(found(&guest, "any").await, rest);
    assert_eq!(
        found(&guest, "forecast").await[..2],
        ["forecast", "delete_repo"]
    );
    assert_eq!(found(&guest, "invoice").await, ["list_invoices"]);

    let unused = here!().rank_tools(|_| async { Ok::<_, String>(Vec::new()) });
    assert_says(&refusal(unused), &["add `on_demand`"]);
}
