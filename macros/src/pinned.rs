//! Refuses a tool that the package's build script did not see, since it would have no pins.

use std::{env, fs};

use quote::quote;
use toolguide_rules::budget::{Fact, Receipt};

use crate::text::{Checks, Text};

/// Adds nothing for a tool that the script saw, so a pinned server compiles no slower.
pub fn check(name: &Text, checks: &mut Checks) {
    let Some(Ok(receipt)) = env::var_os(Receipt::VARIABLE).map(fs::read_to_string) else {
        return;
    };
    let literal = name.literal.as_deref();
    if literal.is_some_and(|name| Fact::Tool.holds(&receipt, name)) {
        return;
    }
    // Only the compiler knows whether this is a test, an example or the program itself.
    let variable = Receipt::VARIABLE;
    // It also compiles the crate again when a variable that `option_env!` reads has changed.
    checks.declare(quote!(#[cfg(not(test))]));
    checks.later(
        name.origin(),
        quote!(::toolguide::__private::rules::budget::check_seen(
            ::core::include_str!(::core::env!(#variable)),
            ::core::option_env!("TOOLGUIDE_BUDGET"),
            ::core::module_path!(),
            #name,
        )),
    );
}
