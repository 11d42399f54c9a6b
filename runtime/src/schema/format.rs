//! The string formats that every client knows, and that are enforced here.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::LazyLock;

use regex_lite::Regex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Date,
    Time,
    DateTime,
    Uuid,
    Ipv4,
    Ipv6,
    Email,
    Uri,
}

impl Format {
    const ALL: [(Self, &str, &str); 8] = [
        (Self::Date, "date", "2025-01-31"),
        (Self::Time, "time", "09:30:00Z"),
        (Self::DateTime, "date-time", "2025-01-31T09:30:00Z"),
        (Self::Uuid, "uuid", "123e4567-e89b-12d3-a456-426614174000"),
        (Self::Ipv4, "ipv4", "192.0.2.1"),
        (Self::Ipv6, "ipv6", "2001:db8::1"),
        (Self::Email, "email", "name@example.com"),
        (Self::Uri, "uri", "https://example.com/path"),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    /// A pattern that says what one of `schemars`' own formats means.
    pub fn pattern_for(name: &str) -> Option<&'static str> {
        match name {
            "partial-date-time" => Some(r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?$"),
            "partial-time" => Some(r"^\d\d:\d\d:\d\d(\.\d+)?$"),
            _ => None,
        }
    }

    /// What a description says in place of a format that is not served.
    pub fn sentence(name: &str) -> String {
        format!("Format: {name}.")
    }

    /// Whether clients' validators agree with Rust's types on it. A `Url` may hold a `[` or
    /// a `|`, and an address a letter outside ASCII, and the TypeScript client throws on those.
    pub fn suits_results(self) -> bool {
        !matches!(self, Self::Email | Self::Uri)
    }

    fn row(self) -> &'static (Self, &'static str, &'static str) {
        Self::ALL
            .iter()
            .find(|row| row.0 == self)
            .expect("every format has a row")
    }

    pub fn name(self) -> &'static str {
        self.row().1
    }

    pub fn example(self) -> &'static str {
        self.row().2
    }

    pub fn admits(self, text: &str) -> bool {
        match self {
            Self::Date => is_date(text),
            Self::Time => is_time(text),
            Self::DateTime => text
                .split_once(['T', 't'])
                .is_some_and(|(date, time)| is_date(date) && is_time(time)),
            Self::Uuid => fits(text, self.example(), u8::is_ascii_hexdigit),
            Self::Ipv4 => text.parse::<Ipv4Addr>().is_ok(),
            Self::Ipv6 => text.parse::<Ipv6Addr>().is_ok(),
            Self::Email => EMAIL.is_match(text),
            Self::Uri => URI.is_match(text),
        }
    }
}

static EMAIL: LazyLock<Regex> = LazyLock::new(|| regex(r#"^([^\s@"]+|".*")@[^\s@]+$"#));
static URI: LazyLock<Regex> = LazyLock::new(|| regex(r"^[A-Za-z][A-Za-z0-9+.-]*:\S*$"));

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is ours")
}

/// Whether `text` has the punctuation of `model`, and digits where it has digits.
fn fits(text: &str, model: &str, digit: fn(&u8) -> bool) -> bool {
    let mut pairs = text.bytes().zip(model.bytes());
    text.len() == model.len() && pairs.all(|(a, b)| if digit(&b) { digit(&a) } else { a == b })
}

/// The numbers of `text`, if it is laid out like `model`.
fn numbers<const N: usize>(text: &str, model: &str) -> Option<[u16; N]> {
    let mut parts = text.split(['-', ':']).filter_map(|part| part.parse().ok());
    fits(text, model, u8::is_ascii_digit).then(|| [(); N].map(|()| parts.next().unwrap_or(0)))
}

fn is_date(text: &str) -> bool {
    let Some([year, month @ 1..=12, day]) = numbers(text, "0000-00-00") else {
        return false;
    };
    let last = match month {
        2 => 28 + u16::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    (1..=last).contains(&day)
}

fn is_time(text: &str) -> bool {
    let in_utc = text.strip_suffix(['Z', 'z']).map(|clock| (clock, 0));
    let with_offset = in_utc.or_else(|| {
        let (clock, offset) = text.rsplit_once(['+', '-'])?;
        let Some([hours @ ..24, minutes @ ..60]) = numbers(offset, "00:00") else {
            return None;
        };
        let sign = if text[clock.len()..].starts_with('-') {
            -1
        } else {
            1
        };
        Some((clock, sign * i32::from(hours * 60 + minutes)))
    });
    with_offset.is_some_and(|(clock, offset)| {
        let (clock, fraction) = clock.split_once('.').unwrap_or((clock, "0"));
        let is_clock = match numbers(clock, "00:00:00") {
            Some([..24, ..60, ..60]) => true,
            // A leap second ends a day of UTC.
            Some([hours @ ..24, minutes @ ..60, 60]) => {
                (i32::from(hours * 60 + minutes) - offset + 1) % (24 * 60) == 0
            }
            _ => false,
        };
        is_clock && !fraction.is_empty() && fraction.bytes().all(|byte| byte.is_ascii_digit())
    })
}
