//! Adds a network's elements to a document, as a part that no file spells.

use hashbrown::HashSet;

use super::{Feed, Literal, Network, Port};
use crate::frontend::materialx::Kind;
use crate::frontend::materialx::document::{
    Class, DISABLE, Document, Element, Key, Part, Record, Span, Version,
};
use crate::source::Source;

pub(super) struct Writer<'w, 's> {
    document: &'w mut Document<'s>,
    network: &'w Network,
    root: u32,
    /// The names in the document of the interface's inputs.
    interface: Vec<String>,
}

impl<'w, 's> Writer<'w, 's> {
    /// Writes the shaders and the interface. Each of `uv_names` becomes a name of the first UV set.
    pub fn new(
        document: &'w mut Document<'s>,
        network: &'w Network,
        source: &Source,
        uv_names: &[String],
    ) -> Writer<'w, 's> {
        let root = document.records.len() as u32;
        document.parts.push(Part {
            source: source.clone(),
            offset: document.text.len(),
            root,
            version: Version::NEWEST,
            is_library: false,
            prim: Some(network.name.clone()),
        });
        let mut writer = Writer {
            document,
            network,
            root,
            interface: free_names(network),
        };
        writer.element(
            0,
            "materialx",
            "",
            &[
                (Key::FilePrefix, Some("")),
                (Key::ColorSpace, Some("lin_rec709")),
            ],
        );
        for shader in &network.shaders {
            let (category, ty) = shader.node();
            let attributes = [
                (Key::Type, Some(ty)),
                (Key::NodeDef, Some(&*shader.id)),
                (Key::ColorSpace, shader.color_space.as_deref()),
            ];
            writer.node(category, &shader.name, &attributes, &shader.inputs);
        }
        for (at, (_, literal)) in network.interface.iter().enumerate() {
            let name = writer.interface[at].clone();
            writer.literal(root, "input", &name, literal);
        }
        for name in uv_names {
            writer.element(
                root,
                "geompropdef",
                name,
                &[(Key::GeomProp, Some("texcoord"))],
            );
        }
        writer
    }

    /// Writes the material of a surface and, if one follows, a displacement.
    pub fn material(&mut self, terminals: &[Port]) -> u32 {
        let name = &self.network.name;
        let id = self.element(
            self.root,
            "surfacematerial",
            name,
            &[(Key::Type, Some("material"))],
        );
        for (input, port) in ["surfaceshader", "displacementshader"]
            .into_iter()
            .zip(terminals)
        {
            self.port(id, "input", input, port);
        }
        self.document.records[id as usize].end = self.document.records.len() as u32;
        id
    }

    /// Writes an output of the document, and gives its name.
    pub fn output(&mut self, port: &Port) -> &'static str {
        const NAME: &str = "the output";
        self.port(self.root, "output", NAME, port);
        NAME
    }

    /// Writes a node that inherits from `base` all inputs but these.
    pub fn heir(&mut self, base: Element<'_>, inputs: &[Port]) -> u32 {
        let [ty, definition, version] =
            [Key::Type, Key::NodeDef, Key::Version].map(|x| (x, base.get(x)));
        let attributes = [ty, definition, version, (Key::Inherit, Some(base.name()))];
        self.node(base.tag(), &self.network.name, &attributes, inputs)
    }

    pub fn finish(self) {
        self.document.records[self.root as usize].end = self.document.records.len() as u32;
    }

    fn node(
        &mut self,
        tag: &str,
        name: &str,
        attributes: &[(Key, Option<&str>)],
        inputs: &[Port],
    ) -> u32 {
        let id = self.element(self.root, tag, name, attributes);
        inputs
            .iter()
            .for_each(|port| self.port(id, "input", &port.name, port));
        let end = self.document.records.len() as u32;
        let record = &mut self.document.records[id as usize];
        (record.class, record.end) = (Class::Node, end);
        id
    }

    fn port(&mut self, parent: u32, tag: &str, name: &str, port: &Port) {
        let network = self.network;
        match &port.feed {
            Feed::Literal(literal) => self.literal(parent, tag, name, literal),
            Feed::Interface(at) => {
                let input = self.interface[*at].clone();
                let ty = port.ty.unwrap_or(network.interface[*at].1.ty);
                self.element(
                    parent,
                    tag,
                    name,
                    &[(Key::Type, Some(ty)), (Key::InterfaceName, Some(&input))],
                );
            }
            Feed::Output { shader, output } => {
                let shader = &network.shaders[*shader];
                let ty = port
                    .ty
                    .filter(|&ty| ty != "string")
                    .unwrap_or_else(|| shader.node().1);
                let attributes = [
                    (Key::Type, Some(ty)),
                    (Key::NodeName, Some(&*shader.name)),
                    (Key::Output, Some(&**output)),
                ];
                self.element(parent, tag, name, &attributes);
            }
        }
    }

    fn literal(&mut self, parent: u32, tag: &str, name: &str, literal: &Literal) {
        let attributes = [
            (Key::Type, Some(literal.ty)),
            (
                Key::Value,
                Some(&*literal.text).filter(|text| !text.is_empty()),
            ),
            (Key::ColorSpace, literal.color_space.as_deref()),
        ];
        self.element(parent, tag, name, &attributes);
    }

    fn element(
        &mut self,
        parent: u32,
        tag: &str,
        name: &str,
        attributes: &[(Key, Option<&str>)],
    ) -> u32 {
        let id = self.document.records.len() as u32;
        let mut record = Record {
            tag: self.span(tag),
            name: self.span(name),
            class: Class::of(tag),
            kind: Kind::Other,
            keys: 0,
            has_empty_value: false,
            first_attribute: self.document.attributes.len() as u32,
            parent,
            end: id + 1,
        };
        for (key, value) in attributes
            .iter()
            .filter_map(|&(key, value)| Some((key, value?)))
        {
            if key == Key::Type {
                record.kind = Kind::from_name(value);
            }
            let span = self.span(value);
            self.document.attributes.push((key, span));
            record.keys |= key.bit();
        }
        self.document.has_switches |= name == DISABLE;
        self.document.records.push(record);
        id
    }

    fn span(&mut self, text: &str) -> Span {
        let all = self.document.text.to_mut();
        let start = all.len() as u32;
        all.push_str(text);
        Span {
            start,
            end: all.len() as u32,
        }
    }
}

/// An input of the interface keeps its name, with a slash before it if a shader has that name, or
/// a value on the surface shader, which is a parameter too.
fn free_names(network: &Network) -> Vec<String> {
    let surface = network.shaders.first().into_iter().flat_map(|x| &x.inputs);
    let literals = surface
        .chain(&network.roots)
        .filter(|x| matches!(x.feed, Feed::Literal(_)));
    let shaders = network.shaders.iter().map(|x| &x.name);
    let taken: HashSet<_> = literals.map(|x| &x.name).chain(shaders).collect();
    let free = |(name, _): &(String, _)| match taken.contains(name) {
        true => format!("/{name}"),
        false => name.clone(),
    };
    network.interface.iter().map(free).collect()
}
