//! Compiles the Rust in the README and the manual, as doctests.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme: "README.md",
    answers: "docs/answers.md",
    budget: "docs/budget.md",
    heads_and_guides: "docs/heads-and-guides.md",
    moving_from_rmcp: "docs/moving-from-rmcp.md",
    on_demand: "docs/on-demand.md",
    production: "docs/production.md",
    prompts_and_resources: "docs/prompts-and-resources.md",
    recipes: "docs/recipes.md",
    tutorial: "docs/tutorial.md",
    serving: "docs/serving.md",
    signatures: "docs/signatures.md",
}
