//! Finds tools by what they do, and describes them in few tokens. It knows nothing of a server.

mod index;
mod overview;
mod rank;
mod signature;
mod words;

pub use index::{Document, Index, best};
pub use overview::{Labels, overview};
pub use signature::signature;
