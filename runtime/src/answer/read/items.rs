//! A page of an array's items, or of an object's members.

use super::condition::Condition;
use super::order::Order;
use super::projection::Choice;
use super::{Counts, Request, next, refusal};
use crate::answer::cut::{self, Cut, Cutter, Part};
use crate::answer::document::{Document, Entry, Kind, Node};
use crate::answer::pointer::{self, Pointer};
use crate::answer::required::Required;
use crate::json;

/// Each condition and each field costs a pass over the items.
const MOST_CONDITIONS: usize = 16;
const MOST_FIELDS: usize = 64;

pub fn page(request: &Request<'_>) -> Result<String, String> {
    let Request { query, node, .. } = *request;
    if query.conditions.len() > MOST_CONDITIONS || query.fields.len() > MOST_FIELDS {
        return Err(format!(
            "Give at most {MOST_CONDITIONS} conditions and {MOST_FIELDS} fields."
        ));
    }
    let choice = Choice::new(&query.fields, node)?;
    let of = node.len();
    let order = query.order().map(|sort| Order::parse(sort, node));
    let (order, passes) = (order.transpose()?, passes(request, &choice)?);
    let matched = (passes.as_ref()).map_or(of, |all| all.iter().filter(|&&it| it).count());
    let from = query.start(matched);
    let matches = node
        .entries(0)
        .filter(|entry| passes.as_ref().is_none_or(|all| all[entry.ordinal]));
    let entries: Box<dyn Iterator<Item = Entry>> = match order {
        Some(order) => {
            // An item and its comma take at least two bytes.
            let most = query.most().min(request.limit / 2);
            Box::new(order.first(from + most, matches).skip(from))
        }
        None if passes.is_some() => Box::new(matches.skip(from)),
        None => Box::new(node.entries(from)),
    };

    let (mut items, mut cuts, mut shown) = (String::new(), String::new(), 0);
    for entry in entries.take(query.most()) {
        let projected = choice.of(entry);
        let value = projected.as_deref().unwrap_or(entry.value.raw());
        if items.len() + 1 + entry.label.len() + value.len() <= request.room() {
            items.extend([if shown > 0 { "," } else { "" }, entry.label, value]);
            shown += 1;
            continue;
        }
        if shown == 0 {
            let part = shortened(request, entry, projected);
            items.extend([entry.label, &part.json]);
            cuts = format!(r#""cut":{},"#, serde_json::json!(part.cuts));
            shown = 1;
        }
        break;
    }

    let counts = Counts {
        path: request.at.as_str(),
        of,
        matched,
        from,
        next: next(from, shown, matched),
    };
    let [open, close] = if request.is_object() {
        ["{", "}"]
    } else {
        ["[", "]"]
    };
    Ok(counts.followed_by(&[&cuts, r#""items":"#, open, &items, close]))
}

/// Whether each entry passes `where`, `find` and `choice`. It is `None` if all must.
fn passes(request: &Request<'_>, choice: &Choice) -> Result<Option<Vec<bool>>, String> {
    let Request { query, node, .. } = *request;
    let conditions = query.conditions.iter();
    let conditions = conditions.map(|condition| Condition::parse(condition, node));
    let (conditions, needle) = (conditions.collect::<Result<Vec<_>, _>>()?, query.needle());
    let is_found = |entry: Entry<'_>| needle.as_ref().is_none_or(|it| it.is_in_entry(entry));
    let passes = |entry: Entry<'_>| {
        choice.includes(entry)
            && conditions.iter().all(|test| test.holds(entry.value))
            && is_found(entry)
    };
    let filters = !conditions.is_empty() || needle.is_some() || choice.is_of_record();
    let passing: Option<Vec<_>> = filters.then(|| node.entries(0).map(passes).collect());
    if let (Some(find), Some(passing)) = (&query.find, &passing)
        && !passing.contains(&true)
        && let Some(refusal) = refusal::only_a_name(find, node)
        && !node.entries(0).any(is_found)
    {
        return Err(refusal);
    }
    Ok(passing)
}

/// An item that is too large for a page, cut to fill one.
fn shortened(request: &Request<'_>, entry: Entry<'_>, projected: Option<String>) -> Part {
    let at = request.at.child(&entry.name());
    let projected = projected.map(Document::json);
    let item = projected.as_ref().map_or(entry.value, Document::root);
    let room = request.room() - entry.label.len() - r#""cut":,"#.len();
    let cutter = Cutter {
        keeps_end: false,
        page_limit: request.limit,
        cuts_room: room / 4,
        reserved: None,
    };
    let required = Required::default();
    let floor = cut::floor(item, at.depth(), &required);

    let mut for_cuts = at.size() + 48;
    while floor + for_cuts <= room {
        let mut part = cutter.cut(item, &at, &required, room - for_cuts);
        if projected.is_some() {
            recount(&mut part.cuts, &at, [item, entry.value], request.limit);
        }
        match json::size(&part.cuts) {
            needed if needed > for_cuts => for_cuts = needed,
            _ => return part,
        }
    }
    // A number with too many digits, or a value that lies too deep to take apart.
    let stand_in = match item.kind() {
        Kind::Object => "{}",
        Kind::Array => "[]",
        Kind::String => r#""""#,
        Kind::Scalar => "null",
    };
    Part {
        json: stand_in.into(),
        cuts: vec![Cut::all_of(entry.value, &at, request.limit)],
    }
}

/// Makes the cuts of an item's chosen fields count what is stored, which is what a path reads.
fn recount(cuts: &mut [Cut], item: &Pointer, [chosen, stored]: [Node<'_>; 2], limit: usize) {
    for cut in cuts {
        let names: Vec<_> = pointer::names(&cut.path[item.as_str().len()..]).collect();
        if let (Some(chosen), Some(stored)) = (chosen.descendant(&names), stored.descendant(&names))
            && chosen.raw() != stored.raw()
        {
            let at = names.iter().fold(item.clone(), |at, name| at.child(name));
            *cut = Cut::all_of(stored, &at, limit);
        }
    }
}
