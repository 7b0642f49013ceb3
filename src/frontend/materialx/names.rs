//! Finds elements by name, across includes and namespaces.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use smallvec::SmallVec;

use super::document::{Class, Document, Element, Key};

/// The scope of the top level of every file.
const TOP: u32 = 0;

/// How well an element's `target` suits us, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// The GLSL generator, whose values we follow.
    Ours,
    Universal,
    Foreign,
}

impl Fit {
    pub fn of(element: Element<'_>) -> Fit {
        match element.get(Key::Target) {
            None => Fit::Universal,
            Some(list) if list.split(',').any(|x| x.trim() == "genglsl") => Fit::Ours,
            Some(_) => Fit::Foreign,
        }
    }
}

pub(super) struct Names<'b> {
    pub document: &'b Document<'b>,
    /// The children of graphs, of nodedefs and of the top level, by scope and name.
    children: HashMap<(u32, &'b str), u32>,
    /// The top-level elements that lie in a namespace, as `namespace:name`.
    qualified: HashMap<String, u32>,
    /// For an element that was taken over another of its name, that other.
    hidden: HashMap<u32, u32>,
    /// The nodedefs of each category, without its namespace.
    definitions: HashMap<&'b str, SmallVec<[u32; 4]>>,
    /// The graph or source code that implements each nodedef, after its rank.
    implementations: HashMap<u32, ((bool, Fit), u32)>,
    /// The nodedef that each graph implements.
    implemented: HashMap<u32, u32>,
}

impl<'b> Names<'b> {
    pub fn new(document: &'b Document<'b>) -> Names<'b> {
        let mut names = Names {
            document,
            children: HashMap::with_capacity(document.records.len() / 3),
            qualified: HashMap::new(),
            hidden: HashMap::new(),
            definitions: HashMap::new(),
            implementations: HashMap::new(),
            implemented: HashMap::new(),
        };
        let mut implementations = Vec::new();
        // The first of a name wins. MaterialX reads includes before the file itself.
        let (main, others) = document.parts.split_at(1);
        let others = |is_library| {
            others
                .iter()
                .filter(move |part| part.is_library == is_library)
        };
        for part in others(false).chain(main).chain(others(true)) {
            for id in document.element(part.root).ids().skip(1) {
                let record = &document.records[id as usize];
                let scope = match document.records[record.parent as usize].class {
                    Class::Root => TOP,
                    Class::Graph | Class::NodeDef => record.parent,
                    _ => continue,
                };
                let element = document.element(id);
                names.insert(scope, element);
                match (record.class, element.get(Key::Node)) {
                    (Class::NodeDef, Some(category)) => {
                        names
                            .definitions
                            .entry(unqualified(category))
                            .or_default()
                            .push(id);
                    }
                    (Class::Graph | Class::Implementation, _) => {
                        let is_nested =
                            document.records[record.parent as usize].class == Class::NodeDef;
                        implementations
                            .extend((is_nested || element.has(Key::NodeDef)).then_some(element));
                    }
                    _ => {}
                }
            }
        }
        implementations
            .into_iter()
            .for_each(|element| names.link(element));
        names
    }

    #[inline]
    fn insert(&mut self, scope: u32, element: Element<'b>) {
        let name = element.name();
        let first = match (scope == TOP).then(|| namespace(element)).flatten() {
            Some(namespace) => {
                let name = format!("{namespace}:{}", unqualified(name));
                *self.qualified.entry(name).or_insert(element.id)
            }
            None => match self.children.entry((scope, name)) {
                Entry::Occupied(first) => *first.get(),
                Entry::Vacant(vacant) => *vacant.insert(element.id),
            },
        };
        if first != element.id && !element.part().is_library {
            self.hidden.insert(first, element.id);
        }
    }

    /// Ties a graph or an `<implementation>` to its nodedef. A graph is preferred to source code.
    fn link(&mut self, implementation: Element<'b>) {
        let owner = implementation
            .parent()
            .filter(|owner| owner.class() == Class::NodeDef);
        let Some(definition) = owner.or_else(|| self.referenced(implementation, Key::NodeDef))
        else {
            return;
        };
        let body = self
            .referenced(implementation, Key::NodeGraph)
            .unwrap_or(implementation);
        let targeted = if implementation.has(Key::Target) {
            implementation
        } else {
            body
        };
        let rank = (body.class() != Class::Graph, Fit::of(targeted));
        let known = self
            .implementations
            .entry(definition.id)
            .or_insert((rank, body.id));
        if rank < known.0 {
            *known = (rank, body.id);
        }
        self.implemented.entry(body.id).or_insert(definition.id);
    }

    /// The child of a graph or root that `user` means by `name`.
    #[inline]
    pub fn find(&self, scope: Element<'b>, name: &str, user: Element<'b>) -> Option<Element<'b>> {
        let scope = if scope.class() == Class::Root {
            TOP
        } else {
            scope.id
        };
        let plain = self.children.get(&(scope, name));
        let id = match scope == TOP && !self.qualified.is_empty() {
            true => self.find_qualified(name, user).or(plain),
            false => plain,
        };
        id.map(|&id| self.document.element(id))
    }

    fn find_qualified(&self, name: &str, user: Element<'b>) -> Option<&u32> {
        let beside = namespace(user).and_then(|own| self.qualified.get(&format!("{own}:{name}")));
        beside.or_else(|| self.qualified.get(name))
    }

    /// The top-level element that an attribute of `user` names.
    pub fn referenced(&self, user: Element<'b>, key: Key) -> Option<Element<'b>> {
        self.find(self.document.root(), user.get(key)?, user)
    }

    /// An element that is out of reach because `element` has its name.
    #[inline]
    pub fn hidden_by(&self, element: Element<'b>) -> Option<Element<'b>> {
        self.hidden
            .get(&element.id)
            .map(|&id| self.document.element(id))
    }

    #[inline]
    pub fn has_definitions(&self) -> bool {
        !self.definitions.is_empty()
    }

    /// The nodedefs of a category, in any namespace.
    pub fn definitions(&self, category: &str) -> impl Iterator<Item = Element<'b>> {
        let ids = self
            .definitions
            .get(unqualified(category))
            .into_iter()
            .flatten();
        ids.map(|&id| self.document.element(id))
    }

    /// The categories that the document defines, in no order.
    pub fn categories(&self) -> impl Iterator<Item = &'b str> {
        self.definitions.keys().copied()
    }

    pub fn implementation_of(&self, definition: Element<'b>) -> Option<Element<'b>> {
        self.implementations
            .get(&definition.id)
            .map(|&(_, id)| self.document.element(id))
    }

    pub fn definition_of(&self, graph: Element<'b>) -> Option<Element<'b>> {
        self.implemented
            .get(&graph.id)
            .map(|&id| self.document.element(id))
    }
}

/// The namespace of an element or of what encloses it in its own file.
#[inline]
pub(super) fn namespace(element: Element<'_>) -> Option<&str> {
    let holder = element
        .lineage()
        .find(|x| x.has(Key::Namespace) || x.class() == Class::Root)?;
    holder.get(Key::Namespace)
}

pub(super) fn unqualified(name: &str) -> &str {
    name.rsplit_once(':').map_or(name, |(_, name)| name)
}
