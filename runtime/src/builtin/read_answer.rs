//! `read_answer`: its definition and its arguments.

use toolguide_rules::ANSWER_TOOL;

use crate::answer::Query;
use crate::tool::descriptor::{Args, Param, Tool};

/// It has no body of its own: whether an answer may be read depends on its caller.
pub static TOOL: Tool = Tool {
    name: ANSWER_TOOL,
    description: "Reads, filters, sorts or counts an answer that was cut (`_partial`), without \
                  running its tool again. Continue with `next` as `from`.",
    params: &[
        Param::of::<String>("answer", "The handle in `_partial`."),
        Param::of::<Option<String>>("path", "JSON Pointer. Default: the largest cut."),
        Param::of::<Option<i64>>(
            "from",
            "First item, found line or character; negative from the end.",
        ),
        Param::of::<Option<usize>>("count", "At most this many. 0 only counts."),
        Param::of::<Option<Vec<String>>>("fields", "Members to keep, such as id, owner/name."),
        Param::of::<Option<Vec<String>>>(
            "where",
            "All must hold, such as done=false. Also != < <= > >= ~ (contains).",
        ),
        Param::of::<Option<String>>("find", "Keeps items or lines with this text."),
        Param::of::<Option<String>>("sort", "A member; -member is descending."),
    ],
    read_only: Some(true),
    always_load: true,
    ..Tool::PLAIN
};

/// The handle, and what is asked of its answer.
pub fn arguments(args: &mut Args) -> (String, Query) {
    let handle = args.owned();
    let query = Query {
        path: args.owned(),
        from: args.owned::<Option<_>>().unwrap_or_default(),
        count: args.owned(),
        fields: args.owned::<Option<_>>().unwrap_or_default(),
        conditions: args.owned::<Option<_>>().unwrap_or_default(),
        find: args.owned(),
        sort: args.owned(),
    };
    (handle, query)
}
