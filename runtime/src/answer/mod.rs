//! Answers that fit: one that is too long is kept whole, its first part is served, and the rest is
//! read a page at a time.
//!
//! [`fit`] is the way in for a call's result, and [`read`] for a page. Both work on a
//! [`document`], which is the answer's text with an index.

mod blocks;
mod cut;
mod document;
mod first_part;
mod fit;
mod handle;
mod pointer;
mod read;
mod relax;
mod required;
mod share;
mod size;
mod store;
mod work;

pub use first_part::{Limit, NOTICE_KEY};
pub use fit::Fitter;
pub use read::Query;
pub use relax::relax;
pub use size::{exceeds, of_result as size_of_result};
#[cfg(feature = "redis")]
pub use store::RedisStore;
pub use store::{AnswerStore, Keeper, Owner, SharedStore, StoreError, gone};
pub use work::on_bytes;
