//! The nested parts of a JSON or XML file. A front end notes only where a node's name stands; this
//! tells how far the node reaches.

use std::ops::Range;

use quick_xml::events::{BytesStart, Event};

use super::json::{Document, Json};
use crate::source::Source;

/// A member of an object with its key, an object in an array, or an element.
pub(crate) struct Part {
    /// The key, or the attribute `name`.
    pub name: String,
    /// In bytes of the text.
    pub extent: Range<usize>,
    parent: Option<usize>,
}

/// The parts of a file, in the order in which they start. A file of another kind has none.
#[derive(Default)]
pub(crate) struct Outline(Vec<Part>);

impl Outline {
    pub fn of(source: &Source) -> Outline {
        let mut outline = Outline::default();
        if source.text().trim_start().starts_with('<') {
            outline.add_elements(source.text());
        } else if let Ok(document) = Document::parse(source, &[]) {
            outline.add_children(document.root(), None);
        }
        outline
    }

    pub fn parts(&self) -> &[Part] {
        &self.0
    }

    /// `part`, and then those around it.
    pub fn lineage<'o>(&'o self, part: &'o Part) -> impl Iterator<Item = &'o Part> {
        std::iter::successors(Some(part), |part| Some(&self.0[part.parent?]))
    }

    /// The innermost part that holds the byte `at`.
    pub fn around(&self, at: usize) -> Option<&Part> {
        let earlier = self.0.partition_point(|part| part.extent.start <= at);
        let mut parts = self.lineage(self.0[..earlier].last()?);
        parts.find(|part| part.extent.contains(&at))
    }

    fn add(&mut self, name: &str, extent: Range<usize>, parent: Option<usize>) -> Option<usize> {
        let name = name.to_owned();
        self.0.push(Part {
            name,
            extent,
            parent,
        });
        Some(self.0.len() - 1)
    }

    /// The parser has bounded the depth.
    fn add_children(&mut self, json: Json<'_>, parent: Option<usize>) {
        for child in json.children() {
            let start = child.location().span().start;
            let end = start + child.text().len();
            let own = if json.is_object() {
                self.add(child.key(), child.key_location().span().start..end, parent)
            } else if child.is_object() {
                self.add("", start..end, parent)
            } else {
                parent
            };
            self.add_children(child, own);
        }
    }

    /// Stops at the first fault, which the front end has reported if it matters.
    fn add_elements(&mut self, text: &str) {
        let mut reader = quick_xml::Reader::from_str(text);
        reader.config_mut().allow_dangling_amp = true;
        let name = |tag: &BytesStart<'_>| match tag.try_get_attribute("name") {
            Ok(Some(attribute)) => attribute.value.into_owned(),
            _ => String::new(),
        };
        let mut open = None;
        loop {
            let start = reader.buffer_position() as usize;
            let event = reader.read_event();
            let end = reader.buffer_position() as usize;
            match event {
                Ok(Event::Start(tag)) => open = self.add(&name(&tag), start..end, open),
                Ok(Event::Empty(tag)) => _ = self.add(&name(&tag), start..end, open),
                Ok(Event::End(_)) if let Some(at) = open => {
                    self.0[at].extent.end = end;
                    open = self.0[at].parent;
                }
                Ok(Event::Eof) | Err(_) => return,
                Ok(_) => {}
            }
        }
    }
}
