//! What a file imports and defines, which tells rmcp's `Json` from anyone else's.

use std::collections::HashSet;

use proc_macro2::Ident;
use syn::visit::{self, Visit};
use syn::{Block, Item, ItemMod, ItemUse, UseTree, Visibility};

#[derive(Default)]
pub struct Names {
    pub imports: Vec<Import>,
    /// The first word of each glob import.
    globs: Vec<String>,
    pub defined: HashSet<String>,
}

pub struct Import {
    /// The whole path, without a last `self`.
    pub path: Vec<String>,
    /// The last word of the path, as it stands in the file.
    pub leaf: Ident,
    /// The name that the file knows it by.
    pub local: String,
    pub is_public: bool,
    /// The same for all imports of one module or block.
    pub scope: usize,
}

impl Import {
    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    pub fn is_from(&self, krate: &str) -> bool {
        self.path.first().is_some_and(|first| first == krate)
    }
}

/// Whether a path that starts with this word stays in its crate.
pub fn is_inward(word: &str) -> bool {
    matches!(word, "crate" | "super" | "self")
}

impl Names {
    pub fn of(file: &syn::File) -> Self {
        let mut reader = Reader::default();
        reader.visit_file(file);
        reader.names
    }

    pub fn import(&self, local: &str) -> Option<&Import> {
        self.imports.iter().find(|import| import.local == local)
    }

    pub fn has_rmcp_glob(&self) -> bool {
        self.globs.iter().any(|first| first == "rmcp")
    }

    /// Whether it may see names that another file of its crate imports.
    pub fn has_inward_glob(&self) -> bool {
        self.globs.iter().any(|first| is_inward(first))
    }
}

#[derive(Default)]
struct Reader {
    names: Names,
    scope: usize,
    scopes: usize,
}

impl Reader {
    fn scoped(&mut self, read: impl FnOnce(&mut Self)) {
        self.scopes += 1;
        let outer = std::mem::replace(&mut self.scope, self.scopes);
        read(self);
        self.scope = outer;
    }

    fn read(&mut self, item: &ItemUse, tree: &UseTree, mut path: Vec<String>) {
        let (leaf, alias) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.read(item, &step.tree, path);
            }
            UseTree::Group(group) => {
                return (group.items.iter()).for_each(|tree| self.read(item, tree, path.clone()));
            }
            UseTree::Glob(_) => return self.names.globs.extend(path.into_iter().next()),
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(name) => (&name.ident, Some(name.rename.to_string())),
        };
        path.extend((leaf != "self").then(|| leaf.to_string()));
        self.names.imports.push(Import {
            local: alias.or_else(|| path.last().cloned()).unwrap_or_default(),
            path,
            leaf: leaf.clone(),
            is_public: !matches!(item.vis, Visibility::Inherited),
            scope: self.scope,
        });
    }
}

impl Visit<'_> for Reader {
    fn visit_item(&mut self, item: &Item) {
        if let Item::Use(import) = item {
            self.read(import, &import.tree, Vec::new());
        }
        self.names
            .defined
            .extend(type_name(item).map(Ident::to_string));
        visit::visit_item(self, item);
    }

    fn visit_item_mod(&mut self, module: &ItemMod) {
        self.scoped(|reader| visit::visit_item_mod(reader, module));
    }

    fn visit_block(&mut self, block: &Block) {
        self.scoped(|reader| visit::visit_block(reader, block));
    }
}

/// The name of the type that `item` defines.
pub fn type_name(item: &Item) -> Option<&Ident> {
    match item {
        Item::Struct(item) => Some(&item.ident),
        Item::Enum(item) => Some(&item.ident),
        Item::Type(item) => Some(&item.ident),
        _ => None,
    }
}
