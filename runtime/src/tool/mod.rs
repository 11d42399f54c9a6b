//! What an author and the macro touch: a tool's descriptor, and the types in its signature.

pub mod causes;
pub mod context;
#[doc(hidden)]
pub mod descriptor;
pub mod extensions;
pub mod identity;
pub mod made;
pub mod no_client;
pub mod nullable;
#[doc(hidden)]
pub mod offer;
pub mod output;
pub mod parameter;
pub mod state;
pub mod supply;
pub mod topic;
