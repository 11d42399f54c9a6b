//! Reads every page of `tools/list`, and the catalog behind an on-demand server's list.

use std::collections::HashSet;

use serde_json::{Value, json};
use toolguide_rules::{CATALOG_META, FIND_TOOL};

use super::client::Step;
use super::{Client, Error};
use crate::manifest::{self, Flaw, MAX_TOOLS, chat_shape, note_flaws};
use crate::{Manifest, Progress};

/// A server that sends this many pages with no tool in them is not going to finish.
const MAX_EMPTY_PAGES: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    List,
    Catalog,
}

impl Client {
    /// The server's tools and instructions. Of an on-demand server, both its list and its catalog.
    pub fn tools(&mut self, progress: Progress) -> Result<Manifest, Error> {
        let mut list = self.pages(Wanted::List, progress)?;
        list.flaws.extend(chat_shape(&list.tools));
        let mut manifest = Manifest::from_definitions(list.tools)?;
        if manifest.tools.iter().any(|tool| tool.name() == FIND_TOOL) {
            match self.pages(Wanted::Catalog, progress) {
                Ok(catalog) if catalog.is_catalog => {
                    let catalog = Manifest::from_definitions(catalog.tools)?.tools;
                    manifest.on_demand = Some(std::mem::replace(&mut manifest.tools, catalog));
                }
                // Another maker's server may have a tool of that name, and refuse an unknown `_meta`.
                Ok(_)
                | Err(Error::Refused {
                    code: -32602 | -32600,
                    ..
                }) => {}
                Err(error) => return Err(error),
            }
        }
        manifest.flaws = list.flaws;
        manifest.instructions.clone_from(&self.instructions);
        manifest.server.clone_from(&self.server);
        Ok(manifest)
    }

    fn pages(&mut self, wanted: Wanted, progress: Progress) -> Result<Pages, Error> {
        let mut step = Step::new(self);
        let mut pages = Pages::default();
        let mut cursor: Option<Value> = None;
        loop {
            progress("listing tools", pages.tools.len(), None);
            let mut params = Value::from_iter(cursor.clone().map(|cursor| ("cursor", cursor)));
            if wanted == Wanted::Catalog {
                params["_meta"] = json!({CATALOG_META: true});
            }
            // An empty cursor is a cursor, but many servers end their list with one. Asked for that
            // page, they start over or refuse.
            let may_have_ended = cursor.as_ref().is_some_and(|cursor| cursor == "");
            let session = self.sessions;
            let page = match self.request("tools/list", params.into(), step.deadline) {
                // A cursor need not outlive its session.
                Err(Error::Refused { .. }) if cursor.is_some() && session != self.sessions => {
                    (pages, cursor) = Default::default();
                    continue;
                }
                Err(Error::Refused { .. } | Error::Status { status: 400, .. })
                    if may_have_ended =>
                {
                    return Ok(pages);
                }
                response => step.admit(response?)?,
            };
            note_flaws(&page, self.is_stateless(), &mut pages.flaws);
            pages.is_catalog |= page["_meta"][CATALOG_META] == true;
            if wanted == Wanted::Catalog && !pages.is_catalog {
                return Ok(pages);
            }
            cursor = pages.add(page, may_have_ended)?;
            if cursor.is_none() {
                return Ok(pages);
            }
        }
    }
}

/// The pages so far.
#[derive(Default)]
struct Pages {
    tools: Vec<Value>,
    flaws: Vec<Flaw>,
    /// Whether the server says that they are its catalog.
    is_catalog: bool,
    names: HashSet<String>,
    cursors: HashSet<String>,
    read: usize,
    empty: usize,
}

impl Pages {
    /// Adds `page`, and returns the cursor of the next.
    fn add(&mut self, mut page: Value, may_have_ended: bool) -> Result<Option<Value>, Error> {
        let Value::Array(mut tools) = page["tools"].take() else {
            return match may_have_ended {
                true => Ok(None),
                false => Err(Error::Protocol(
                    "its answer to tools/list has no `tools` array",
                )),
            };
        };
        let known = self.names.len();
        self.names
            .extend(tools.iter().map(|tool| tool["name"].to_string()));
        let has_news = self.names.len() > known;
        let next = ["nextCursor", "next_cursor"]
            .into_iter()
            .find_map(|key| page.get(key).filter(|cursor| !cursor.is_null()));
        let is_new_cursor = next.is_some_and(|cursor| self.cursors.insert(cursor.to_string()));
        if may_have_ended && !has_news && !(tools.is_empty() && is_new_cursor) {
            return Ok(None);
        }

        self.read += 1;
        self.empty += usize::from(tools.is_empty());
        self.tools.append(&mut tools);
        if self.tools.len() > MAX_TOOLS {
            Err(manifest::Error::TooManyTools.into())
        } else if next.is_some() && !is_new_cursor && !has_news {
            Err(Error::RepeatedCursor { page: self.read })
        } else if next.is_some() && self.empty == MAX_EMPTY_PAGES {
            Err(Error::Protocol(
                "it sends page after page of tools/list with no tools",
            ))
        } else {
            Ok(next.cloned())
        }
    }
}
