//! The materials of a document, and the element that an output path names.

use smallvec::SmallVec;

use super::context::Context;
use super::document::{Class, Element, Key};
use super::names::{Names, namespace};
use super::{Input, Kind, Surface, definitions, nodes, shading};
use crate::dag::Expr;
use crate::depends::Depends;
use crate::diagnostic::{Code, Diagnostic};
use crate::op::Op;
use crate::value::Type;

definitions! {
    "surfacematerial" (node, surfaceshader, displacementshader; backsurfaceshader: lost(0.0)) {
        match (surfaceshader.data(), displacementshader.data()) {
            (Data::Surface(surface), Data::Value(offset)) => {
                Surface { displacement: at_vertices(offset, displacementshader), ..surface }.into()
            }
            (_, Data::Failed) => Data::Failed,
            (surface, _) => surface,
        }
    }
    "LamaSurface" (node, front "materialFront": closure(Type::Bsdf), presence; back "materialBack") {
        if !matches!(back.data(), Data::Absent | Data::Literal(..)) {
            back.warn(Code::Dropped, "`materialBack` is left out, so both sides show `materialFront`");
        }
        shading::of_closures(front, node.builder().empty(Type::Edf), presence)
    }
}

/// The displacement, if the vertex stage can compute it.
pub(super) fn at_vertices<'b>(offset: Expr<'b>, input: Input<'_, 'b>) -> Option<Expr<'b>> {
    let calls = offset.builder().calls_under(&[offset], Depends::PIXEL);
    let cause = if calls
        .iter()
        .any(|call| matches!(call.op(), Some(Op::Ddx | Op::Ddy)))
    {
        "needs derivatives, which no vertex has".into()
    } else if offset.ty() != Type::Float3 {
        format!("is a {}", offset.ty())
    } else {
        return Some(offset);
    };
    input.warn(
        Code::Dropped,
        format!("the displacement {cause}, and is left out"),
    );
    None
}

/// A material's name and element.
pub(super) type Materials<'b> = SmallVec<[(String, Element<'b>); 1]>;

impl<'b> Names<'b> {
    /// The materials in their order; in a document without any, the surface shaders.
    pub fn materials(&self) -> Materials<'b> {
        // One without its type is listed too, so that the error can say what it lacks.
        let materials = self.roots(|element| {
            element.kind() == Kind::Material
                || matches!(element.tag(), "material" | "surfacematerial")
        });
        let is_model = |x: &Element<'b>| {
            !x.has(Key::Type) && nodes::find(x.tag()).is_none() && shading::find(x.tag()).is_some()
        };
        match materials.is_empty() {
            true => {
                self.roots(|element| element.kind() == Kind::SurfaceShader || is_model(element))
            }
            false => materials,
        }
    }

    /// The materials; or the surface shader called `wanted`, if no material is.
    pub fn offered(&self, wanted: Option<&str>) -> Materials<'b> {
        let materials = self.materials();
        let is_wanted = |name: &String| Some(name.as_str()) == wanted;
        if wanted.is_none() || materials.iter().any(|(name, _)| is_wanted(name)) {
            return materials;
        }
        let mut shaders = self.roots(|element| element.kind() == Kind::SurfaceShader);
        shaders.retain(|(name, _)| is_wanted(name));
        if shaders.is_empty() {
            materials
        } else {
            shaders
        }
    }

    /// The wanted nodes at the top level, then those in graphs that define no node.
    fn roots(&self, is_wanted: impl Fn(&Element<'b>) -> bool) -> Materials<'b> {
        let top_level = self.document.top_level();
        let is_plain_graph = |graph: &Element<'b>| {
            graph.class() == Class::Graph
                && !graph.has(Key::NodeDef)
                && self.definition_of(*graph).is_none()
        };
        let nested = top_level
            .clone()
            .filter(is_plain_graph)
            .flat_map(Element::children);
        let nodes = top_level
            .chain(nested)
            .filter(|element| element.class() == Class::Node)
            .filter(is_wanted);
        let name = |node: Element<'b>| match namespace(node) {
            Some(space) if !node.name().contains(':') => format!("{space}:{}", node.path()),
            _ => node.path(),
        };
        let is_reachable = |node: &Element<'b>| {
            node.parent()
                .and_then(|scope| self.find(scope, node.name(), *node))
                .is_none_or(|x| x.id == node.id)
        };
        nodes
            .filter(is_reachable)
            .map(|node| (name(node), node))
            .collect()
    }
}

impl<'b> Context<'b> {
    /// The element to build for a material. Before 1.38 that is one of its `shaderref`s.
    pub fn material_root(&self, material: Element<'b>) -> Option<Element<'b>> {
        self.warn_of_namesake(material);
        if material.tag() != "material" {
            return Some(material);
        }
        let mut shaders = self
            .bases(material)
            .flat_map(|base| base.children_of(Class::ShaderRef));
        let is_surface = |shader: &Element<'b>| {
            shader.category() != "displacement"
                && shader
                    .get(Key::Context)
                    .is_none_or(|context| context == "surfaceshader")
        };
        let Some(surface) = shaders.find(is_surface) else {
            return self.report_no_shader(material);
        };
        for other in material
            .children_of(Class::ShaderRef)
            .filter(|other| other.id != surface.id)
        {
            let message = format!(
                "only the surface shader `{}` is used; `{}` is left out",
                surface.name(),
                other.name()
            );
            self.report(other, Diagnostic::warning(Code::Dropped, message));
        }
        Some(surface)
    }

    /// What stands for a root that has neither a value nor a connection.
    pub fn empty_root(&self, root: Element<'b>) -> Option<Expr<'b>> {
        let Some(zero) = self.zero(root) else {
            return self.report_no_shader(root);
        };
        let message = format!("`{}` has no value, so it is zero", root.name());
        self.report(root, Diagnostic::warning(Code::MissingInput, message));
        Some(zero)
    }

    fn report_no_shader<T>(&self, root: Element<'b>) -> Option<T> {
        let lacking = if root.class() == Class::Node {
            "surface shader"
        } else {
            "value"
        };
        let message = format!("`{}` has no {lacking}", root.name());
        self.report(root, Diagnostic::error(Code::MissingInput, message));
        None
    }

    /// The node, input or output at a path such as `nodegraph/output` or `shadernode/input`.
    pub fn element_at(&self, path: &str) -> Option<Element<'b>> {
        let root = self.document.root();
        let mut element = root;
        for name in path.split('/') {
            let output = element.child(Class::Output, name);
            let child = || element.children().find(|child| child.name() == name);
            let Some(next) = output
                .or_else(|| self.names.find(element, name, root))
                .or_else(child)
            else {
                let message = format!("there is nothing at `{path}`: `{name}` is unknown");
                let error = Diagnostic::error(Code::UnknownName, message);
                self.report(
                    element,
                    error.suggesting(name, element.children().map(Element::name)),
                );
                return None;
            };
            element = next;
        }
        if matches!(
            element.class(),
            Class::Input | Class::Output | Class::Node | Class::ShaderRef
        ) {
            return Some(element);
        }
        let error = Diagnostic::error(
            Code::UnknownOutput,
            format!("`{path}` is not a node, an input or an output"),
        );
        self.report(
            element,
            match element.children_of(Class::Output).next() {
                Some(output) => error.with_help(format!("it has the output `{}`", output.path())),
                None => error,
            },
        );
        None
    }
}
