//! Strings and numbers worth trying for a case, the most natural first.

use jsonschema_regex::{
    StringSearch, pattern_example, pattern_example_through_optional_parts,
    split_leading_lookaheads, string_matching, to_rust_regex,
};
use serde_json::Value;

use super::case::Case;
use super::negate::{OFF_STEP, UNLIKE};
use super::normal::NOTES;

/// The most characters, or bytes of JSON, in a value that is built.
pub const MAX_SIZE: usize = 2 << 20;

/// Valid strings of a `format`, so that examples also pass validators that check formats.
fn of_format(format: &Value) -> &'static [&'static str] {
    match format.as_str().unwrap_or_default() {
        "date-time" => &["2025-01-31T12:00:00Z", "2025-01-31T12:00:00.5+01:00"],
        "date" => &["2025-01-31"],
        "time" => &["12:00:00Z", "12:00:00.5+01:00"],
        "duration" => &["P1D", "PT1H30M"],
        "email" | "idn-email" => &["user@example.com", "A+b@example.org", "a@b.co"],
        "hostname" | "idn-hostname" => &["example.com", "a"],
        "ipv4" => &["192.0.2.1"],
        "ipv6" => &["2001:db8::1"],
        "uri" | "url" | "iri" | "uri-reference" | "iri-reference" | "uri-template" => {
            &["https://example.com/a", "ftp://example.org/a", "a:b"]
        }
        "uuid" => &[
            "3f2b8c1e-5d4a-4b6f-9a7c-0e1d2c3b4a59",
            "3F2B8C1E-5D4A-0B6F-0A7C-0E1D2C3B4A59",
        ],
        "json-pointer" => &["/a"],
        "json" | "json-string" | "application/json" => &["{}"],
        "byte" | "base64" => &["ZXhhbXBsZQ=="],
        _ => &[],
    }
}

/// Strings for `case`. Another `variant` leads with another string.
pub fn strings(case: &Case, variant: usize) -> impl Iterator<Item = Value> {
    let (min, max) = case.counts("minLength", "maxLength");
    let named = |notes: &Value| {
        ["format", "contentEncoding", "contentMediaType"].map(|key| of_format(&notes[key]))
    };
    let formatted: Vec<_> = case.each(NOTES).flat_map(named).flatten().collect();
    let plain = match variant {
        0 => "example".to_owned(),
        _ => format!("{variant}example"),
    };
    let unusual = ["x", "X", "0", "1", "a b", "Aa1!", "-", "é", "other", ""].map(String::from);
    // Searching patterns is the costly part, so it waits until the plain strings have failed.
    let searched = (0..4).flat_map(move |round| for_patterns(case, variant, round));
    let texts = formatted
        .into_iter()
        .map(|text| text.to_string())
        .chain([plain]);
    let texts = texts.chain(searched).chain(unusual);
    // A pattern too hard to search can often be failed by length alone.
    let unlike = case.each(UNLIKE).filter_map(Value::as_str);
    let longer = unlike.flat_map(|pattern| [40, 400].into_iter().chain(past_counts(pattern)));
    let leasts = [min]
        .into_iter()
        .chain(longer.map(move |least| min.max(least).min(max)));
    let sized = move |least| {
        texts
            .clone()
            .flat_map(move |text| resized(text, least, max))
    };
    leasts.flat_map(sized).map(Value::String)
}

/// One more than the highest count in `pattern`, such as the 512 of `.{1,512}`.
fn past_counts(pattern: &str) -> Option<usize> {
    let count = |text: &str| text.rsplit([',', '{']).next()?.parse::<u16>().ok();
    let highest = pattern.split('}').filter_map(count).max()?;
    Some(usize::from(highest) + 1)
}

/// Strings for the patterns of `case`. Each `round` and `variant` asks for a longer one, which is
/// the one way to get a different string out of the search.
fn for_patterns(case: &Case, variant: usize, round: usize) -> Vec<String> {
    let (min, max) = case.counts("minLength", "maxLength");
    let patterns = |keyword| case.each(keyword).filter_map(Value::as_str).collect();
    let (like, unlike): (Vec<_>, Vec<_>) = (patterns("pattern"), patterns(UNLIKE));
    if like.is_empty() && unlike.is_empty() {
        return Vec::new();
    }
    let search = |lengths| match matching(&like, &unlike, lengths)? {
        StringSearch::Found(text) => Some(text),
        StringSearch::NoString | StringSearch::Undecided => None,
    };
    let wanted = search((min.max(1).saturating_add(variant + round), max));
    if round > 0 {
        return wanted.into_iter().collect();
    }
    let found = wanted
        .or_else(|| search((min, max)))
        .or_else(|| search((0, max)));
    let written_out = [pattern_example, pattern_example_through_optional_parts];
    let written_out = like
        .iter()
        .flat_map(|pattern| written_out.map(|write| write(pattern)));
    found.into_iter().chain(written_out.flatten()).collect()
}

/// Whether every string of `case` is sure to match `pattern`.
pub fn always_matches(case: &Case, pattern: &str) -> bool {
    let like: Vec<_> = case.each("pattern").filter_map(Value::as_str).collect();
    let search = matching(&like, &[pattern], case.counts("minLength", "maxLength"));
    matches!(search, Some(StringSearch::NoString))
}

/// Looks for a shortest string of these lengths that matches all of `like` and none of `unlike`.
fn matching(like: &[&str], unlike: &[&str], (min, max): (usize, usize)) -> Option<StringSearch> {
    // The search writes a count out as that many states, so long ones are left to `resized`.
    const LONGEST: usize = 300;
    let pieces = |pattern: &str| split_leading_lookaheads(pattern).unwrap_or(vec![pattern.into()]);
    let translate = |pattern: &str| Some(to_rust_regex(pattern).ok()?.into_owned());
    let like = like.iter().flat_map(|pattern| pieces(pattern));
    let mut like: Vec<_> = like.map(|piece| translate(&piece)).collect::<Option<_>>()?;
    let unlike: Vec<_> = unlike.iter().map(|p| translate(p)).collect::<Option<_>>()?;
    let max = if max <= LONGEST {
        max.to_string()
    } else {
        String::new()
    };
    like.push(format!("(?s)^.{{{},{max}}}$", min.min(LONGEST)));
    let [like, unlike] = [&like, &unlike].map(|all| all.iter().map(|p| &**p).collect::<Vec<_>>());
    Some(string_matching(&like, &unlike))
}

/// `text` cut to `max` characters, or stretched to `min` by repeating each character in turn.
fn resized(text: String, min: usize, max: usize) -> impl Iterator<Item = String> {
    let chars: Vec<char> = text.chars().take(max).collect();
    let missing = min.saturating_sub(chars.len());
    let tries = match missing {
        0 => 1,
        1..=MAX_SIZE => chars.len().min(24),
        _ => 0,
    };
    (0..tries).map(move |from_end| {
        let (head, tail) = chars.split_at(chars.len() - from_end);
        let filler = head.last().into_iter().cycle().take(missing);
        head.iter().chain(filler).chain(tail).collect()
    })
}

/// Numbers for `case`: near 1, then at its bounds, whole ones before fractions.
pub fn numbers(case: &Case, variant: usize) -> impl Iterator<Item = Value> {
    let each = |keyword| case.each(keyword).filter_map(Value::as_f64);
    let low = (each("minimum").chain(each("exclusiveMinimum"))).fold(f64::MIN, f64::max);
    let high = (each("maximum").chain(each("exclusiveMaximum"))).fold(f64::MAX, f64::min);
    let start = 1f64.max(low).min(high);

    let mut steps: Vec<f64> = each("multipleOf").collect();
    steps.push(steps.iter().product());
    steps.extend([1.0, 0.5]);
    steps.extend(each(OFF_STEP).map(|step| step / 2.0));
    // Far from zero, a step of 1 is lost in rounding.
    steps.push(start.abs());
    let offsets = (0..12).flat_map(move |n| [n + variant, n].map(|n| n as f64));
    let offsets = offsets.flat_map(|n| [n, -n]);
    let stepped = steps.into_iter().flat_map(move |step| {
        let nearest = (start / step).round();
        offsets.clone().map(move |offset| (nearest + offset) * step)
    });
    let floats = stepped.chain([low, high, low / 2.0 + high / 2.0]);
    let floats = floats.filter(move |n| (low..=high).contains(n) && n.abs() < f64::MAX);

    // Past 2^53 a float cannot tell a bound from its neighbour.
    let bounds = ["minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"];
    let exact = bounds.into_iter().flat_map(|keyword| case.each(keyword));
    let exact = exact.filter_map(|bound| bound.as_number()?.as_i128());
    let exact = exact.flat_map(|bound| [bound, bound + 1, bound - 1]);
    let exact = exact.filter_map(serde_json::Number::from_i128);
    let (near, far): (Vec<_>, Vec<_>) = floats.partition(|n| n.abs() < 2f64.powi(53));
    let [near, far] = [near, far].map(|floats| floats.into_iter().map(number));
    near.chain(exact.map(Value::Number)).chain(far)
}

fn number(n: f64) -> Value {
    if n.fract() == 0.0 && n.abs() < 9e18 {
        return (n as i64).into();
    }
    // 3 × 0.1 is meant as 0.3.
    format!("{n:.14e}").parse().unwrap_or(n).into()
}
