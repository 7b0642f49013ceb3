//! The elements of a document and of the files that it includes, as spans of their text.

use std::borrow::Cow;
use std::iter::successors;
use std::ops::Range;

use super::Kind;
use crate::diagnostic::Diagnostic;
use crate::source::{Location, Source};

macro_rules! keys {
    ($($key:ident $name:literal)*) => {
        /// An attribute that has a meaning here, apart from `name`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Key { $($key,)* }

        impl Key {
            #[inline]
            pub fn from_name(name: &str) -> Option<Key> {
                match name {
                    $($name => Some(Key::$key),)*
                    _ => None,
                }
            }
        }
    };
}

keys! {
    Type "type" Value "value" NodeName "nodename" NodeGraph "nodegraph" Output "output"
    InterfaceName "interfacename" Channels "channels" DefaultGeomProp "defaultgeomprop"
    NodeDef "nodedef" Node "node" Inherit "inherit" Version "version" Target "target"
    IsDefaultVersion "isdefaultversion" Namespace "namespace" Href "href" Context "context"
    ColorSpace "colorspace" Unit "unit" Scale "scale" FilePrefix "fileprefix"
    DefaultInput "defaultinput" Default "default"
    GeomProp "geomprop" Space "space" Index "index"
    UiName "uiname" UiMin "uimin" UiMax "uimax" UiSoftMin "uisoftmin" UiSoftMax "uisoftmax"
}

impl Key {
    pub const fn bit(self) -> u64 {
        1 << self as u32
    }

    /// Whether the attribute holds for descendants, so that an empty one overrides an ancestor's.
    pub fn is_inherited(self) -> bool {
        matches!(self, Key::ColorSpace | Key::FilePrefix)
    }
}

/// The input that any node may have to switch it off.
pub(super) const DISABLE: &str = "disable";

/// What an element is, under any name that a version of MaterialX has for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Root,
    Input,
    Output,
    Token,
    Graph,
    NodeDef,
    Implementation,
    Include,
    /// The shader of a material before 1.38.
    ShaderRef,
    /// A node, or an element such as a look that nothing can be connected to.
    Node,
}

impl Class {
    #[inline]
    pub fn of(tag: &str) -> Class {
        match tag {
            "input" | "parameter" | "bindinput" | "bindparam" => Class::Input,
            "output" => Class::Output,
            "materialx" => Class::Root,
            "token" | "bindtoken" => Class::Token,
            "nodegraph" | "opgraph" => Class::Graph,
            "nodedef" => Class::NodeDef,
            "implementation" => Class::Implementation,
            "xi:include" => Class::Include,
            "shaderref" => Class::ShaderRef,
            _ => Class::Node,
        }
    }
}

/// A MaterialX version: major and minor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version(pub u32, pub u32);

impl Version {
    pub const NEWEST: Version = Version(1, 39);
    pub const OLDEST: Version = Version(1, 36);
}

/// Bytes of [`Document::text`].
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// An element. Its descendants follow it, up to `end`.
#[derive(Clone)]
pub(super) struct Record {
    pub tag: Span,
    pub name: Span,
    pub class: Class,
    pub kind: Kind,
    /// The [`Key::bit`] of each attribute that is not empty, or is inherited.
    pub keys: u64,
    pub has_empty_value: bool,
    pub first_attribute: u32,
    pub parent: u32,
    pub end: u32,
}

/// One file of a document.
#[derive(Clone)]
pub(super) struct Part {
    pub source: Source,
    /// Where its text starts in [`Document::text`].
    pub offset: usize,
    /// Its `materialx` element, whose parent is that of the first file.
    pub root: u32,
    pub version: Version,
    /// Whether it was found on the search path, so that only its definitions count.
    pub is_library: bool,
    /// For a network from USD, the path of its material. `source` does not spell its elements.
    pub prim: Option<String>,
}

#[derive(Clone, Default)]
pub(super) struct Document<'s> {
    /// The text of all parts, end to end. A lone file without references is not copied.
    pub text: Cow<'s, str>,
    pub parts: Vec<Part>,
    pub records: Vec<Record>,
    pub attributes: Vec<(Key, Span)>,
    pub has_includes: bool,
    /// Whether any node has the input that disables it.
    pub has_switches: bool,
}

impl Document<'_> {
    #[inline]
    pub fn element(&self, id: u32) -> Element<'_> {
        Element {
            document: self,
            record: &self.records[id as usize],
            id,
        }
    }

    /// The `materialx` element of the first file.
    pub fn root(&self) -> Element<'_> {
        self.element(0)
    }

    /// The children of every file's root, libraries aside.
    pub fn top_level(&self) -> impl Iterator<Item = Element<'_>> + Clone {
        let own = self.parts.iter().filter(|part| !part.is_library);
        own.flat_map(|part| self.element(part.root).children())
    }
}

/// An element of a [`Document`].
#[derive(Clone, Copy)]
pub(super) struct Element<'d> {
    document: &'d Document<'d>,
    record: &'d Record,
    pub id: u32,
}

impl<'d> Element<'d> {
    #[inline]
    fn text(self, span: Span) -> &'d str {
        &self.document.text[span.range()]
    }

    #[inline]
    pub fn tag(self) -> &'d str {
        self.text(self.record.tag)
    }

    /// The kind of node that this is an instance of.
    #[inline]
    pub fn category(self) -> &'d str {
        match self.class() {
            Class::ShaderRef => self.get(Key::Node).unwrap_or_default(),
            _ => self.tag(),
        }
    }

    #[inline]
    pub fn name(self) -> &'d str {
        self.text(self.record.name)
    }

    #[inline]
    pub fn class(self) -> Class {
        self.record.class
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.record.kind
    }

    pub fn type_name(self) -> &'d str {
        self.get(Key::Type).unwrap_or("untyped")
    }

    /// Whether any of the attributes in a mask of [`Key::bit`] is there.
    #[inline]
    pub fn has_any(self, keys: u64) -> bool {
        self.record.keys & keys != 0
    }

    #[inline]
    pub fn has(self, key: Key) -> bool {
        self.has_any(key.bit())
    }

    #[inline]
    fn span(self, key: Key) -> Option<Span> {
        if !self.has(key) {
            return None;
        }
        let own = &self.document.attributes[self.record.first_attribute as usize..];
        own.iter()
            .find(|(own, _)| *own == key)
            .map(|&(_, span)| span)
    }

    /// Whether the element says `value=""`, which overrides a default string or file name.
    pub fn has_empty_value(self) -> bool {
        self.record.has_empty_value
    }

    /// An attribute, unless it is absent, or empty and not [inherited](Key::is_inherited).
    #[inline]
    pub fn get(self, key: Key) -> Option<&'d str> {
        self.span(key).map(|span| self.text(span))
    }

    /// The nearest of this element and its ancestors that has the attribute.
    #[inline]
    pub fn holder_of(self, key: Key) -> Option<Element<'d>> {
        self.lineage().find(|element| element.has(key))
    }

    #[inline]
    pub fn parent(self) -> Option<Element<'d>> {
        (self.id != 0).then(|| self.document.element(self.record.parent))
    }

    /// This element, then its ancestors.
    #[inline]
    pub fn lineage(self) -> impl Iterator<Item = Element<'d>> {
        successors(Some(self), |element| element.parent())
    }

    /// The ids of this element and its descendants.
    #[inline]
    pub fn ids(self) -> Range<u32> {
        self.id..self.record.end
    }

    #[inline]
    pub fn children(self) -> Children<'d> {
        Children {
            document: self.document,
            ids: self.id + 1..self.record.end,
        }
    }

    pub fn children_of(self, class: Class) -> impl Iterator<Item = Element<'d>> + Clone {
        self.children().filter(move |child| child.class() == class)
    }

    /// Searches the children one by one; graphs have an index in `Names`.
    pub fn child(self, class: Class, name: &str) -> Option<Element<'d>> {
        self.children_of(class).find(|child| child.name() == name)
    }

    pub fn part(self) -> &'d Part {
        let parts = &self.document.parts;
        &parts[parts.partition_point(|part| part.root <= self.id) - 1]
    }

    /// The names from the top level down to this element, joined by `/`.
    pub fn path(self) -> String {
        let lineage = self
            .lineage()
            .take_while(|element| element.class() != Class::Root);
        let names: smallvec::SmallVec<[&str; 4]> = lineage.map(Element::name).collect();
        let mut path = String::with_capacity(names.iter().map(|name| name.len() + 1).sum());
        for name in names.iter().rev() {
            path.push_str(name);
            path.push('/');
        }
        path.pop();
        path
    }

    /// The place of an attribute's value; failing that, of the name or the tag.
    pub fn locate(self, key: Option<Key>) -> Option<Location> {
        let name = Some(self.record.name).filter(|name| name.start < name.end);
        let span = key
            .and_then(|key| self.span(key))
            .or(name)
            .unwrap_or(self.record.tag)
            .range();
        let part = self.part();
        let place = || {
            part.source
                .locate(span.start - part.offset..span.end - part.offset)
        };
        part.prim.is_none().then(place)
    }

    /// Gives a diagnostic this element's place, node and input.
    pub fn blame(self, key: Option<Key>, diagnostic: Diagnostic) -> Diagnostic {
        let diagnostic = match self.locate(key) {
            Some(place) => diagnostic.at(place),
            None => diagnostic.in_file(self.part().source.path()),
        };
        let path = |element: Element<'_>| match (&element.part().prim, element.path()) {
            (Some(prim), path) if !path.starts_with('/') => format!("{prim}/{path}"),
            (_, path) => path,
        };
        match (self.class(), self.parent()) {
            (Class::Root | Class::Include, _) => diagnostic,
            (Class::Input, Some(owner)) if owner.class() != Class::Root => {
                diagnostic.on_node(path(owner)).on_input(self.name())
            }
            _ => diagnostic.on_node(path(self)),
        }
    }
}

#[derive(Clone)]
pub(super) struct Children<'d> {
    document: &'d Document<'d>,
    ids: Range<u32>,
}

impl<'d> Iterator for Children<'d> {
    type Item = Element<'d>;

    #[inline]
    fn next(&mut self) -> Option<Element<'d>> {
        let child = self.document.element(self.ids.next()?);
        self.ids.start = child.record.end;
        Some(child)
    }
}
