//! Shortens JSON to fit a number of bytes, and notes what it left out.

use serde::Serialize;

use super::document::{DEEPEST, Entry, Kind, Node};
use super::pointer::Pointer;
use super::required::Required;
use super::share::{self, Member};
use crate::json;

/// A value of at most this many bytes is shown whole or not at all.
pub const SMALL: usize = 64;

/// With less room than this, part of an item tells a model nothing.
const LEAST_PART: usize = 200;

/// Whether to cut into the next line, item or member, as the whole ones leave `unused` of `room`.
pub fn wastes(unused: usize, room: usize) -> bool {
    unused > room / 4
}

/// One place where an answer was shortened.
#[derive(Debug, Serialize)]
pub struct Cut {
    pub path: String,
    /// The items, members or characters that stand in a row from the start, or from `from`.
    pub shown: usize,
    pub of: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<usize>,
    /// The bytes that were left out here.
    #[serde(skip)]
    pub hidden: usize,
}

/// What was written of a string, an array or an object.
#[derive(Default)]
struct Written {
    /// The entries or characters in a row.
    shown: usize,
    /// How many of those, from the start, are whole.
    whole: usize,
    /// The bytes that reading on from here would add.
    hidden: usize,
}

pub struct Cutter {
    /// Whether the end of a list or a string is kept, not its start.
    pub keeps_end: bool,
    /// The limit of the pages that will read what is cut.
    pub page_limit: usize,
    /// Cuts that take more bytes than this give way to the path that encloses them.
    pub cuts_room: usize,
    /// A key that the root may not show.
    pub reserved: Option<&'static str>,
}

/// Shortened JSON.
#[derive(Default)]
pub struct Part {
    pub json: String,
    pub cuts: Vec<Cut>,
}

impl Cut {
    /// A cut that leaves all of `node` to be read.
    pub fn all_of(node: Node<'_>, at: &Pointer, page_limit: usize) -> Self {
        Self {
            path: at.as_str().to_owned(),
            shown: 0,
            of: match at.is_read_by_entries(node, page_limit) {
                true => node.len(),
                false => node.text().len(),
            },
            from: None,
            hidden: node.size(),
        }
    }
}

/// The fewest bytes that `node` can be shortened to, where it lies within `depth` others.
pub fn floor(node: Node<'_>, depth: usize, required: &Required<'_>) -> usize {
    match node.kind() {
        _ if node.size() <= SMALL => node.size(),
        Kind::String => 2,
        Kind::Array if depth < DEEPEST => 2,
        Kind::Object if depth < DEEPEST => {
            let names = required.names();
            let entries = node.entries(0).take_while(|_| !names.is_empty());
            let kept = entries.filter(|entry| names.contains(&&*entry.name()));
            let floors = kept.map(|entry| Member::new(entry, depth, required).least_size());
            node.size().min(2 + floors.sum::<usize>())
        }
        _ => node.size(),
    }
}

impl Cutter {
    /// `node`, which is `at` this place, in `room` bytes, which is at least its [`floor`].
    pub fn cut(&self, node: Node<'_>, at: &Pointer, required: &Required<'_>, room: usize) -> Part {
        let mut part = Part::default();
        self.value(node, at, required, room, &mut part);
        part
    }

    fn value(
        &self,
        node: Node<'_>,
        at: &Pointer,
        required: &Required<'_>,
        room: usize,
        part: &mut Part,
    ) {
        let reserved = self.reserved.filter(|_| at.depth() == 0);
        if node.size() <= room && reserved.is_none() {
            return part.json.push_str(node.raw());
        }
        let (first_cut, start) = (part.cuts.len(), part.json.len());
        let inside = room.saturating_sub(2);
        let written = match node.kind() {
            Kind::Object => {
                let members = share::choose(node, at.depth(), required, reserved, inside);
                self.object(node, at, members, inside, part)
            }
            Kind::Array => self.array(node, at, required, inside, part),
            _ => self.string(node, inside, part),
        };

        let of = node.len();
        let from_end = self.keeps_end && node.kind() != Kind::Object;
        let cut = |shown, hidden| Cut {
            path: at.as_str().to_owned(),
            shown,
            of,
            from: from_end.then_some(of - shown),
            hidden,
        };
        if written.shown < of {
            let own = cut(written.shown, written.hidden);
            part.cuts.insert(first_cut, own);
        }
        if node.has_entries()
            && part.cuts.len() > first_cut
            && (!at.can_name_entries(node, self.page_limit)
                || json::size(&&part.cuts[first_cut..]) > self.cuts_room)
        {
            part.cuts.truncate(first_cut);
            part.cuts
                .push(match at.is_read_by_entries(node, self.page_limit) {
                    true => cut(written.whole, node.size() - (part.json.len() - start)),
                    false => Cut::all_of(node, at, self.page_limit),
                });
        }
    }

    fn string(&self, node: Node<'_>, room: usize, part: &mut Part) -> Written {
        let (raw, shown) = match self.keeps_end {
            true => node.text().tail(room),
            false => node.text().head(room),
        };
        part.json.extend(["\"", raw, "\""]);
        Written {
            shown,
            whole: shown,
            hidden: node.size() - raw.len(),
        }
    }

    fn array(
        &self,
        node: Node<'_>,
        at: &Pointer,
        required: &Required<'_>,
        room: usize,
        part: &mut Part,
    ) -> Written {
        let items = self.whole_items(node, room);
        let used: usize = items.iter().map(|item| item.size()).sum();
        let mut raw: Vec<_> = items.iter().map(|item| item.value.raw()).collect();

        let (left, required) = (room.saturating_sub(used), required.item());
        let next = match self.keeps_end {
            true => node.len().saturating_sub(items.len() + 1),
            false => items.len(),
        };
        let is_worth_cutting = |item: &Entry| {
            left >= LEAST_PART
                && wastes(left, room)
                && floor(item.value, at.depth() + 1, &required) <= left
        };
        let mut shortened = Part::default();
        if let Some(item) = node.entries(next).next().filter(is_worth_cutting) {
            shortened = self.cut(item.value, &at.child(&item.name()), &required, left);
            raw.insert(if self.keeps_end { 0 } else { raw.len() }, &shortened.json);
        }
        part.json.extend(["[", &raw.join(","), "]"]);
        part.cuts.append(&mut shortened.cuts);
        Written {
            shown: raw.len(),
            whole: items.len(),
            hidden: node.size() - used - shortened.json.len(),
        }
    }

    /// The items from the kept end that fit `room` together, in their order.
    fn whole_items<'a>(&self, array: Node<'a>, room: usize) -> Vec<Entry<'a>> {
        // The last item has no comma.
        let mut left = room + 1;
        let fits = |item: &Entry| left.checked_sub(item.size()).map(|l| left = l).is_some();
        if !self.keeps_end {
            return array.entries(0).take_while(fits).collect();
        }
        // An item and its comma take at least two bytes, so no earlier one can be kept.
        let earliest = array.len().saturating_sub(room / 2 + 1);
        let mut items: Vec<_> = array.entries(earliest).collect();
        let kept = items.iter().copied().rev().take_while(fits).count();
        items.split_off(items.len() - kept)
    }

    fn object(
        &self,
        node: Node<'_>,
        at: &Pointer,
        members: Vec<Member<'_, '_>>,
        room: usize,
        part: &mut Part,
    ) -> Written {
        let mut written = Written {
            hidden: node.size(),
            ..Written::default()
        };
        let mut shares = share::Shares::new(&members, room);
        part.json.push('{');
        for (place, member) in members.iter().enumerate() {
            let entry = member.entry;
            part.json
                .extend([if place > 0 { "," } else { "" }, entry.label]);
            let (room, start) = (shares.room(place, member), part.json.len());
            if entry.value.size() <= room {
                part.json.push_str(entry.value.raw());
                written.whole += usize::from(entry.ordinal == written.whole);
            } else {
                let at = at.child(&entry.name());
                self.value(entry.value, &at, &member.required, room, part);
            }
            shares.spend(place, member, part.json.len() - start);
            written.shown += usize::from(entry.ordinal == written.shown);
            written.hidden -= entry.size();
        }
        part.json.push('}');
        written
    }
}
