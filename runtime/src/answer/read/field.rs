//! The member of each item that a query names.

use super::refusal;
use crate::answer::document::{DEEPEST, Kind, Node};
use crate::answer::pointer;

/// The names that lead from an item to one of its values. None leads to the item itself.
///
/// At a list, a name that is no number leads into each of its items.
#[derive(Debug)]
pub struct Field(pub Vec<String>);

impl Field {
    /// The field that `text` names in some item of `list`, or a refusal that says which exist.
    pub fn new(text: &str, list: Node<'_>) -> Result<Self, String> {
        Self::find(text, list).ok_or_else(|| refusal::no_such_field(text, list))
    }

    pub fn find(text: &str, list: Node<'_>) -> Option<Self> {
        let is_empty = list.entries(0).next().is_none();
        Self::readings(text).find(|field| is_empty || field.first_in(list, |_| true).is_some())
    }

    /// The field that `text` names in `record` itself.
    pub fn find_own(text: &str, record: Node<'_>) -> Option<Self> {
        Self::readings(text).find(|field| !field.0.is_empty() && field.of(record).is_some())
    }

    /// `text` is a pointer such as `owner/name`. Where no item has that, it may be one key as it
    /// stands, or `owner.name`.
    fn readings(text: &str) -> impl Iterator<Item = Self> {
        let mut readings = vec![
            pointer::names(text).take(DEEPEST).collect(),
            vec![text.to_owned()],
            text.split('.').take(DEEPEST).map(str::to_owned).collect(),
        ];
        readings.dedup();
        readings.into_iter().map(Self)
    }

    /// Its first value in `item`.
    pub fn of<'a>(&self, item: Node<'a>) -> Option<Node<'a>> {
        self.first(item, |_| true)
    }

    /// Its first value in `item` that `passes`.
    pub fn first<'a>(&self, item: Node<'a>, passes: impl Fn(Node<'a>) -> bool) -> Option<Node<'a>> {
        search(item, &self.0, &passes)
    }

    /// Its first value in any item of `list` that `passes`.
    pub fn first_in<'a>(
        &self,
        list: Node<'a>,
        passes: impl Fn(Node<'a>) -> bool,
    ) -> Option<Node<'a>> {
        (list.entries(0)).find_map(|item| search(item.value, &self.0, &passes))
    }
}

/// Whether `name` is looked for in each item of `node`, and not in `node` itself.
pub fn leads_into_items(node: Node<'_>, name: &str) -> bool {
    node.kind() == Kind::Array && name.parse::<usize>().is_err()
}

fn search<'a>(
    node: Node<'a>,
    names: &[String],
    passes: &impl Fn(Node<'a>) -> bool,
) -> Option<Node<'a>> {
    let Some((name, rest)) = names.split_first() else {
        return passes(node).then_some(node);
    };
    let within = |node: Node<'a>| search(node.child(name)?, rest, passes);
    match leads_into_items(node, name) {
        true => node.entries(0).find_map(|item| within(item.value)),
        false => within(node),
    }
}
