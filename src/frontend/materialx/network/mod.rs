//! Networks of shaders from USD, which are spelled as a document and built like any other.
//!
//! All shaders lie at the top level under their paths, and so do the inputs of all interfaces.

mod shader;
mod writer;

pub(in crate::frontend) use super::nodes::uv_set;

use self::writer::Writer;
use super::document::{Class, Document, Element, Key};
use super::names::Names;
use super::{LacksDefinition, Root, attempt, load};
use crate::dag::Dag;
use crate::diagnostic::{Code, Diagnostic};
use crate::frontend::Import;

pub(in crate::frontend) struct Network {
    /// The path of the material.
    name: String,
    pub shaders: Vec<Shader>,
    /// The inputs that become parameters, by name.
    pub interface: Vec<(String, Literal)>,
    /// The value to build, or the surface and any displacement; over a document, the inputs that
    /// replace those of its shader.
    pub roots: Vec<Port>,
    /// Whether the shader of the surface is connected as the displacement too.
    pub surface_displaces: bool,
}

pub(in crate::frontend) struct Shader {
    pub name: String,
    /// The name of its nodedef, or of one of USD's own nodes.
    pub id: String,
    /// The type of an output, as far as USD's types tell it.
    pub output_type: Option<&'static str>,
    /// The colour space of the images and vertex colours that it reads.
    pub color_space: Option<String>,
    pub inputs: Vec<Port>,
}

pub(in crate::frontend) struct Port {
    pub name: String,
    pub ty: Option<&'static str>,
    pub feed: Feed,
}

pub(in crate::frontend) enum Feed {
    Literal(Literal),
    /// A position in [`Network::interface`].
    Interface(usize),
    /// `shader` is a position in [`Network::shaders`].
    Output {
        shader: usize,
        output: String,
    },
}

pub(in crate::frontend) struct Literal {
    pub ty: &'static str,
    pub text: String,
    pub color_space: Option<String>,
}

impl Network {
    pub fn new(name: &str) -> Network {
        Network {
            name: name.to_owned(),
            shaders: Vec::new(),
            interface: Vec::new(),
            roots: Vec::new(),
            surface_displaces: false,
        }
    }

    /// Builds the roots.
    pub fn build(mut self, import: &mut Import<'_>) -> Option<Dag> {
        let uv_names = self.follow_usd(import);
        let mut document = Document::default();
        let mut writer = Writer::new(&mut document, &self, import.source, &uv_names);
        let root = match import.output() {
            None => Root::Material(&self.name, writer.material(&self.roots)),
            Some(_) => Root::Output(writer.output(self.roots.first()?)),
        };
        writer.finish();
        build(import, document, root)
    }

    /// Builds the material at `position` of the document that `import` reads.
    pub fn build_over(mut self, import: &mut Import<'_>, position: usize) -> Option<Dag> {
        let (uv_names, original) = (self.follow_usd(import), load::document(import)?);
        let names = Names::new(&original);
        let Some(&(_, material)) = names.materials().get(position) else {
            let message = format!("the document has no material for `{}`", self.name);
            import.report(Diagnostic::error(Code::NoMaterial, message));
            return None;
        };
        let (mut document, mut id) = (original.clone(), material.id);
        if let Some(shader) = shader_of(&names, material).filter(|_| !self.roots.is_empty()) {
            let mut writer = Writer::new(&mut document, &self, import.source, &uv_names);
            id = writer.heir(shader, &self.roots);
            writer.finish();
        } else if !self.roots.is_empty() {
            let message = format!(
                "the inputs of `{}` are left out: no node is its shader",
                self.name
            );
            import.report(Diagnostic::warning(Code::Dropped, message));
        }
        let root = import
            .output()
            .map_or(Root::Material(&self.name, id), Root::Output);
        build(import, document, root)
    }
}

/// The top-level node that gives a material its surface.
fn shader_of<'d>(names: &Names<'d>, material: Element<'d>) -> Option<Element<'d>> {
    let shader = match material.child(Class::Input, "surfaceshader") {
        Some(input) => names.referenced(input, Key::NodeName)?,
        None => material,
    };
    let is_at_top = shader.parent()?.class() == Class::Root;
    (is_at_top && shader.class() == Class::Node && shader.has(Key::Type)).then_some(shader)
}

fn build(import: &mut Import<'_>, document: Document<'_>, root: Root<'_>) -> Option<Dag> {
    let may_search = !import.options.search_paths.is_empty();
    let built = attempt(import, &Names::new(&document), root, may_search);
    built.unwrap_or_else(|LacksDefinition| {
        let document = load::libraries(import, document);
        attempt(import, &Names::new(&document), root, false).ok()?
    })
}
