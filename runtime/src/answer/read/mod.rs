//! Reads one page of a kept answer.

mod condition;
mod field;
mod foreign;
mod items;
mod needle;
mod order;
mod projection;
mod refusal;
mod text;

use serde::Serialize;

use super::document::{DEEPEST, Document, Kind, Node};
use super::pointer::{self, Pointer};

/// The most that a page takes besides its path, its contents and its cuts.
const FRAME: usize = 128;

/// The arguments of `read_answer`, but for the handle.
#[derive(Debug, Default)]
pub struct Query {
    pub path: Option<String>,
    pub from: i64,
    pub count: Option<usize>,
    pub fields: Vec<String>,
    pub conditions: Vec<String>,
    pub find: Option<String>,
    pub sort: Option<String>,
}

/// What a page says of itself before its contents.
#[derive(Serialize)]
struct Counts<'a> {
    path: &'a str,
    of: usize,
    matched: usize,
    from: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<usize>,
}

/// A request for one page of one value.
struct Request<'a> {
    query: &'a Query,
    node: Node<'a>,
    at: Pointer,
    limit: usize,
}

/// A page as JSON of at most `limit` bytes, or a refusal for the model to read.
pub fn page(
    document: &Document,
    default_path: &str,
    query: &Query,
    limit: usize,
) -> Result<String, String> {
    let (node, at) = resolve(document, query.path.as_deref().unwrap_or(default_path))?;
    if at.size() + 2 * FRAME > limit {
        return Err("That path is too long to answer with. Read the one that encloses it.".into());
    }
    let request = Request {
        query,
        node,
        at,
        limit,
    };
    match request.at.is_read_by_entries(node, limit) {
        true => items::page(&request),
        false => text::page(&request),
    }
}

fn resolve<'a>(document: &'a Document, path: &str) -> Result<(Node<'a>, Pointer), String> {
    let (mut node, mut at) = (document.root(), Pointer::default());
    for name in pointer::names(path) {
        match node.child(&name) {
            Some(_) if at.depth() > DEEPEST => {
                return Err(format!(
                    "A path has at most {DEEPEST} steps. Read a shorter one."
                ));
            }
            Some(child) => (node, at) = (child, at.child(&name)),
            // `/` names the member with the empty key, but where there is none it means the root.
            None if path == "/" => {}
            None => return Err(refusal::no_such_path(node, &at, &name)),
        }
    }
    Ok((node, at))
}

impl Query {
    /// Where the page starts among `total` items, lines or characters.
    fn start(&self, total: usize) -> usize {
        let distance = usize::try_from(self.from.unsigned_abs()).unwrap_or(usize::MAX);
        match self.from < 0 {
            true => total.saturating_sub(distance),
            false => distance.min(total),
        }
    }

    fn most(&self) -> usize {
        self.count.unwrap_or(usize::MAX)
    }

    /// `sort`, unless it is blank, as models often send what they do not mean to use.
    fn order(&self) -> Option<&str> {
        self.sort.as_deref().filter(|sort| !sort.is_empty())
    }

    /// `find`, unless it is blank.
    fn needle(&self) -> Option<needle::Needle> {
        let find = self.find.as_deref().filter(|find| !find.is_empty());
        find.map(needle::Needle::new)
    }
}

impl Request<'_> {
    /// The bytes for the page's contents and cuts.
    fn room(&self) -> usize {
        self.limit - FRAME - self.at.size()
    }

    fn is_object(&self) -> bool {
        self.node.kind() == Kind::Object
    }
}

impl Counts<'_> {
    /// The page, with `members` after the counts.
    fn followed_by(&self, members: &[&str]) -> String {
        let mut page = serde_json::to_string(self).expect("text and numbers serialize");
        page.pop();
        page.push(',');
        page.extend(members.iter().copied());
        page + "}"
    }
}

/// The `from` that continues after `shown` of `total`. A page that only counts has none.
fn next(from: usize, shown: usize, total: usize) -> Option<usize> {
    Some(from + shown).filter(|&next| shown > 0 && next < total)
}
