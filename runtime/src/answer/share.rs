//! Divides the room for an object among its members.
//!
//! A record keeps all of its members and has the largest shortened. A map, which has too many for
//! that, keeps whole members from its start.

use super::cut::{self, SMALL};
use super::document::{Entry, Kind, Node};
use super::required::Required;

/// An object that would need more of its members shortened is taken for a map.
const MOST_SHORTENED: usize = 24;

/// A member of at most this many bytes, such as a cursor, is of no use in part.
const SMALL_MEMBER: usize = 1024;

pub struct Member<'a, 's> {
    pub entry: Entry<'a>,
    pub required: Required<'s>,
    floor: usize,
}

impl<'a, 's> Member<'a, 's> {
    /// `depth` and `required` are those of its object.
    pub fn new(entry: Entry<'a>, depth: usize, required: &Required<'s>) -> Self {
        let required = match entry.value.has_entries() && entry.value.size() > SMALL {
            true => required.member(&entry.name()),
            false => Required::default(),
        };
        Self {
            floor: cut::floor(entry.value, depth + 1, &required),
            entry,
            required,
        }
    }

    /// The fewest bytes that it can take, with its key and a comma.
    pub fn least_size(&self) -> usize {
        self.entry.size() - self.wants()
    }

    /// The bytes that it needs beyond its floor to be whole.
    fn wants(&self) -> usize {
        self.entry.value.size() - self.floor
    }
}

fn least_size(members: &[Member<'_, '_>]) -> usize {
    members.iter().map(Member::least_size).sum()
}

/// The members of `object` to show in `room` bytes, in their order. None is called `reserved`.
pub fn choose<'a, 's>(
    object: Node<'a>,
    depth: usize,
    required: &Required<'s>,
    reserved: Option<&str>,
    room: usize,
) -> Vec<Member<'a, 's>> {
    let is_free = |entry: &Entry| reserved.is_none_or(|name| entry.name() != name);
    let entries = || object.entries(0).filter(is_free);
    let member = |entry| Member::new(entry, depth, required);

    // The shortest member is `"":0,`.
    if object.len() <= room / 5 + 1 {
        let all: Vec<_> = entries().map(member).collect();
        if least_size(&all) <= room && Shares::fair(&all, room, 0).unsettled <= MOST_SHORTENED {
            return all;
        }
    }

    let names = required.names();
    let (mut kept, mut by_kind) = (Vec::new(), <[(usize, Vec<Entry>); 4]>::default());
    for entry in entries() {
        if !names.is_empty() && names.contains(&&*entry.name()) {
            kept.push(member(entry));
        } else if entry.size() <= SMALL_MEMBER {
            let (size, alike) = &mut by_kind[entry.value.kind() as usize];
            *size += entry.size();
            alike.extend((*size <= room / 8).then_some(entry));
        }
    }
    // The few small members of a kind, such as a count among a map's records, describe the rest.
    for (size, alike) in by_kind {
        if size <= room / 8 && least_size(&kept) + size <= room {
            kept.extend(alike.into_iter().map(member));
        }
    }

    let whole_size: usize = kept.iter().map(|member| member.entry.size()).sum();
    let set_aside = whole_size.min(least_size(&kept).max(room / 2));
    let mut left = room.saturating_sub(set_aside);
    let mut taken: Vec<_> = kept.iter().map(|member| member.entry.ordinal).collect();
    taken.sort_unstable();
    let others = entries().filter(|entry| taken.binary_search(&entry.ordinal).is_err());
    for (place, entry) in others.enumerate() {
        let next = member(entry);
        if entry.size() > left {
            let can_be_cut = entry.value.kind() != Kind::Scalar && next.least_size() <= left;
            let is_needed = place == 0 || cut::wastes(left, room);
            kept.extend((is_needed && can_be_cut).then_some(next));
            break;
        }
        left -= entry.size();
        kept.push(next);
    }
    kept.sort_unstable_by_key(|member| member.entry.ordinal);
    kept
}

/// Which members stay whole, and the room that the others have yet to share.
pub struct Shares {
    is_whole: Vec<bool>,
    /// The bytes beyond the floors of the unsettled members.
    spare: usize,
    unsettled: usize,
}

impl Shares {
    pub fn new(members: &[Member<'_, '_>], room: usize) -> Self {
        Self::fair(members, room, SMALL_MEMBER)
    }

    /// A member is whole if it needs no more than an equal share. One of at most `favoured` bytes
    /// may take more, while a quarter of the room is left for the others.
    fn fair(members: &[Member<'_, '_>], room: usize, favoured: usize) -> Self {
        let mut shares = Self {
            is_whole: vec![false; members.len()],
            spare: room.saturating_sub(least_size(members)),
            unsettled: members.len(),
        };
        let for_others = shares.spare / 4;
        let mut by_want: Vec<_> = members.iter().enumerate().collect();
        by_want.sort_by_key(|(_, member)| member.wants());
        for (place, member) in by_want {
            let wants = member.wants();
            if wants <= shares.spare / shares.unsettled
                || member.entry.value.size() <= favoured && wants + for_others <= shares.spare
            {
                shares.is_whole[place] = true;
                shares.spare -= wants;
                shares.unsettled -= 1;
            }
        }
        shares
    }

    /// The room for the value of the next member to be written.
    pub fn room(&self, place: usize, member: &Member<'_, '_>) -> usize {
        match self.is_whole[place] {
            true => member.entry.value.size(),
            false => member.floor + self.spare / self.unsettled,
        }
    }

    /// Passes what that member did not use on to the later ones.
    pub fn spend(&mut self, place: usize, member: &Member<'_, '_>, used: usize) {
        if !self.is_whole[place] {
            self.spare = (self.spare + member.floor).saturating_sub(used);
            self.unsettled -= 1;
        }
    }
}
