//! The rules that every toolguide crate shares: the marker, the caps, the name
//! rule and the [budget file](budget).
//!
//! Servers depend on `toolguide`, not on this crate. The text rules are
//! `const fn`, so the macro, `const` assertions, the runtime and the audit
//! command all run the same code and give the same messages.
//!
//! ```
//! use toolguide_rules::Description;
//!
//! let description = Description::parse("Lists files. <<GUIDE>> Links are not followed.")?;
//! assert_eq!(description.head(), "Lists files.");
//! assert_eq!(description.guide(), Some("Links are not followed."));
//! # Ok::<(), toolguide_rules::Mistake>(())
//! ```

pub mod budget;
mod description;
mod guide;
pub mod keyword;
mod mistake;
mod name;
mod on_demand;
mod plain;
mod question;
mod review;
mod text;
mod uri;

pub use description::{Description, check_unsplit, check_whole};
pub use guide::Guide;
pub use mistake::{Message, Mistake};
pub use name::{check_param_name, check_scope, check_tool_name, check_topic_name};
pub use on_demand::{CATALOG_META, FIND_TOOL, RUNNERS};
pub use plain::{PlainCopy, copy_len, plain};
pub use question::{Piece, Question, check_question};
pub use review::{Review, check_answer_limit, check_guide, check_head, check_param, check_topic};
pub use text::{chars, same};
pub use uri::{UriPiece, UriTemplate};

/// Splits a description into head and guide.
pub const MARKER: &str = "<<GUIDE>>";

/// Follows the head of every tool that has a guide.
pub const POINTER: &str = " Reading guide: get_tool_guide.";

/// The name of the tool that serves guides.
pub const GUIDE_TOOL: &str = "get_tool_guide";

/// The name of the tool that reads the rest of an answer that was cut.
pub const ANSWER_TOOL: &str = "read_answer";

/// Most characters in a served head, [`POINTER`] included.
pub const HEAD_CAP: usize = 1_000;

/// Most characters in a served parameter description of a tool with a guide.
pub const PARAM_CAP: usize = 200;

/// Most characters in a guide with its topics, and in one answer of [`GUIDE_TOOL`].
pub const GUIDE_CAP: usize = 24_000;

/// The smallest answer limit, in bytes. It leaves room for the notice and some of the answer.
pub const ANSWER_LIMIT_FLOOR: usize = 2_048;

/// Most characters in the name of a tool, a topic or a parameter.
pub const NAME_CAP: usize = 64;

/// Most names that [`GUIDE_TOOL`] reads from each of its arrays.
pub const NAMES_PER_REQUEST: usize = 50;
