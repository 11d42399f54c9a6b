//! Text from a file, made the same however the file was saved or checked out.

const BYTE_ORDER_MARK: [u8; 3] = [0xEF, 0xBB, 0xBF];

/// `text` without a byte-order mark, and with LF for each CRLF.
pub fn plain(text: &str) -> String {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    text.replace("\r\n", "\n")
}

/// [`plain`] for a constant: a copy of `N` bytes, where `N` is what [`copy_len`] gives.
#[derive(Debug)]
pub struct PlainCopy<const N: usize> {
    bytes: [u8; N],
    len: usize,
}

/// The room that a [`PlainCopy`] needs. It is 0 if `text` is plain already.
pub const fn copy_len(text: &str) -> usize {
    let mut rest = text.as_bytes();
    if let Some(&BYTE_ORDER_MARK) = rest.first_chunk() {
        return text.len();
    }
    while let [byte, tail @ ..] = rest {
        if *byte == b'\r' {
            return text.len();
        }
        rest = tail;
    }
    0
}

impl<const N: usize> PlainCopy<N> {
    /// Copies `text`, unless there is no need.
    pub const fn new(text: &str) -> Self {
        let (mut bytes, mut len) = ([0; N], 0);
        let mut rest = match text.as_bytes().split_at(N).0.split_first_chunk() {
            Some((&BYTE_ORDER_MARK, rest)) => rest,
            _ => text.as_bytes().split_at(N).0,
        };
        while let [byte, tail @ ..] = rest {
            if !matches!(rest, [b'\r', b'\n', ..]) {
                bytes[len] = *byte;
                len += 1;
            }
            rest = tail;
        }
        Self { bytes, len }
    }

    /// The plain form of the `text` that this was made from.
    pub const fn or<'a>(&'a self, text: &'a str) -> &'a str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(copy) if N > 0 => copy,
            _ => text,
        }
    }
}

/// [`plain`] of a constant `&str`, as a constant.
#[macro_export]
macro_rules! plain {
    ($text:expr) => {{
        const __TEXT: &str = $text;
        #[allow(long_running_const_eval)]
        const __LEN: usize = $crate::copy_len(__TEXT);
        #[allow(long_running_const_eval)]
        const __PLAIN: &str =
            $crate::PlainCopy::or(&const { $crate::PlainCopy::<__LEN>::new(__TEXT) }, __TEXT);
        __PLAIN
    }};
}
