//! What the compiler and Cargo make of toolguide, through real builds.

mod budget;
mod compiler;
mod reruns;
mod scratch;
mod unseen;
mod whose;

#[test]
fn mistakes_get_these_messages_and_the_caps_themselves_pass() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/ui/fail/*.rs");
    cases.pass("tests/ui/pass/*.rs");
}
