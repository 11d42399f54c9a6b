//! Finds tools by what they do, and describes them in few tokens.

mod signature;

#[allow(unused_imports)]
pub use signature::signature;
