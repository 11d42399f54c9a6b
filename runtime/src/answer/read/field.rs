//! The member of each item that a query names.

use super::refusal;
use crate::answer::document::{DEEPEST, Node};
use crate::answer::pointer;

/// The names that lead from an item to one of its values. None leads to the item itself.
#[derive(Debug)]
pub struct Field(pub Vec<String>);

impl Field {
    /// The field that `text` names in some item of `list`, or a refusal that says which exist.
    pub fn new(text: &str, list: Node<'_>) -> Result<Self, String> {
        Self::find(text, list).ok_or_else(|| refusal::no_such_field(text, list))
    }

    /// `text` is a pointer such as `owner/name`. Where no item has that, it may be one key as it
    /// stands, or `owner.name`.
    pub fn find(text: &str, list: Node<'_>) -> Option<Self> {
        let mut readings = vec![
            pointer::names(text).take(DEEPEST).collect(),
            vec![text.to_owned()],
            text.split('.').take(DEEPEST).map(str::to_owned).collect(),
        ];
        readings.dedup();
        let is_empty = list.entries(0).next().is_none();
        let mut fields = readings.into_iter().map(Self);
        fields.find(|field| is_empty || field.values(list).next().is_some())
    }

    pub fn of<'a>(&self, item: Node<'a>) -> Option<Node<'a>> {
        item.descendant(&self.0)
    }

    pub fn values<'a>(&self, list: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        list.entries(0).filter_map(|entry| self.of(entry.value))
    }
}
