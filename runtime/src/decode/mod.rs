//! Hands checked arguments to `serde`, and makes sure that it read them as they were meant.
//!
//! A schema does not show all that `serde` does. It takes the first untagged variant that
//! it can read, makes a flattened `Option` `None` on any error, and knows aliases. It does
//! these things in a buffer of its own, where a deserializer sees nothing. But every error
//! that it raises there has the deserializer's error type, even one that it then discards.
//!
//! | Word | Meaning |
//! |---|---|
//! | complaint | An error that was raised while reading, whether or not it was discarded. |
//! | surprise | A complaint that no schema predicts, such as a failed parse or `try_from`. |
//! | region | A part of the value that `serde` buffered, with the complaints made in it. |
//! | probe | Reading the value again with one change, to see what that does. |
//! | spoil | To replace a part with bytes that no JSON type takes. |
//!
//! A call without complaints, untagged enums or a map in a buffer is read once.

mod aliases;
mod choices;
mod clashes;
mod complaint;
mod key;
mod losses;
mod node;
mod nulls;
mod probe;
mod region;
mod spellings;

pub use aliases::{refuse_aliases, resolve_names};
pub use clashes::refuse_clashes;
pub use complaint::{Refusal, set_muted};
pub use node::Node;
pub use nulls::remove_refused_nulls;
pub use probe::observe;
pub use region::verify;
