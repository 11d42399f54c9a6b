//! The names that every client accepts.

use crate::text::chars;
use crate::{GUIDE_TOOL, Mistake, NAME_CAP};

/// A tool's name matches `[A-Za-z0-9_-]{1,64}` and is not [`GUIDE_TOOL`].
pub const fn check_tool_name(name: &str) -> Result<(), Mistake<'_>> {
    // Guides are looked up in any letter case, so every spelling is taken.
    if name.as_bytes().eq_ignore_ascii_case(GUIDE_TOOL.as_bytes()) {
        return Err(Mistake::ReservedName);
    }
    check(name, false)
}

/// The name of a topic, a prompt or a resource matches `[A-Za-z0-9_-]{1,64}`.
pub const fn check_topic_name(name: &str) -> Result<(), Mistake<'_>> {
    check(name, false)
}

/// A parameter's name matches `[A-Za-z0-9_.-]{1,64}`.
pub const fn check_param_name(name: &str) -> Result<(), Mistake<'_>> {
    check(name, true)
}

/// A scope is one `scope-token` of RFC 6750, section 3.
pub const fn check_scope(scope: &str) -> Result<(), Mistake<'_>> {
    let mut bytes = scope.as_bytes();
    while let [b'!' | b'#'..=b'[' | b']'..=b'~', rest @ ..] = bytes {
        bytes = rest;
    }
    match bytes {
        [] if !scope.is_empty() => Ok(()),
        _ => Err(Mistake::Scope(scope)),
    }
}

const fn check(name: &str, dots: bool) -> Result<(), Mistake<'_>> {
    if name.is_empty() || chars(name) > NAME_CAP {
        return Err(Mistake::NameLength(chars(name)));
    }
    let mut bytes = name.as_bytes();
    while let [byte, rest @ ..] = bytes {
        if !(byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-') || dots && *byte == b'.') {
            return Err(Mistake::NameCharacters { name, dots });
        }
        bytes = rest;
    }
    Ok(())
}
