//! Decides what a node is: built in, or defined by the document.

use std::iter::successors;

use super::context::Context;
use super::document::{Class, Element, Key};
use super::names::{Fit, namespace, unqualified};
use super::{Definition, Kind, closures, material, nodes, shading};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;

/// What builds a node.
#[derive(Clone, Copy)]
pub(super) enum Meaning<'b> {
    /// A built-in node, with the nodedef that inherits from it to change its defaults.
    BuiltIn(&'static Definition, Option<Element<'b>>),
    Custom {
        definition: Element<'b>,
        graph: Element<'b>,
    },
}

#[inline]
fn built_in(category: &str, kind: Kind) -> Option<&'static Definition> {
    match kind {
        Kind::SurfaceShader => shading::find(category).or_else(|| handed_on(category)),
        Kind::Material => material::find(category).or_else(|| handed_on(category)),
        Kind::Bsdf | Kind::Edf | Kind::Vdf => {
            closures::find_any(category).or_else(|| handed_on(category))
        }
        Kind::Other => handed_on(category),
        Kind::MultiOutput => nodes::find(category).or_else(|| shading::find(category)),
        _ => nodes::find(category),
    }
}

/// The categories of all built-in nodes.
pub(super) fn categories<'a>() -> impl Iterator<Item = &'a str> {
    let all = nodes::categories()
        .chain(shading::categories())
        .chain(closures::categories());
    all.chain(material::CATEGORIES.iter().copied())
        .map(|name| name as &str)
}

/// The pattern nodes that take any type.
fn handed_on(category: &str) -> Option<&'static Definition> {
    nodes::find(category).filter(|_| matches!(category, "dot" | "constant"))
}

impl<'b> Context<'b> {
    /// `None` after an error has been reported.
    #[inline]
    pub fn meaning(&self, node: Element<'b>) -> Option<Meaning<'b>> {
        let standard = built_in(node.category(), node.kind());
        match standard {
            Some(standard) if !self.names.has_definitions() => {
                Some(Meaning::BuiltIn(standard, None))
            }
            _ => self.defined_meaning(node, standard),
        }
    }

    fn defined_meaning(
        &self,
        node: Element<'b>,
        standard: Option<&'static Definition>,
    ) -> Option<Meaning<'b>> {
        let definition = self.definition(node, standard.is_some());
        if let Some(definition) = definition {
            self.check_version(node, definition)?;
        }
        let bases = || {
            definition
                .into_iter()
                .flat_map(|definition| self.bases(definition))
        };
        if let Some(endless) = bases().nth(limits::NESTING - 1) {
            let message = format!("`{}` inherits from itself, or too deeply", endless.name());
            self.report_at(
                endless,
                Key::Inherit,
                Diagnostic::error(Code::Cycle, message),
            );
            return None;
        }
        let body = bases().find_map(|base| self.names.implementation_of(base));
        // A copy of a standard shading model's graph lacks our mapping to the fixed surface.
        let is_model = standard.is_some() && node.kind() == Kind::SurfaceShader;
        let graph = body.filter(|body| body.class() == Class::Graph && !is_model);
        if let Some((definition, graph)) = definition.zip(graph) {
            return Some(Meaning::Custom { definition, graph });
        }
        let inherited = || standard_base(bases().last()?.get(Key::Inherit)?, node.kind());
        let named = || {
            standard_base(node.get(Key::NodeDef)?, node.kind())
                .filter(|_| node.category().is_empty())
        };
        let Some(standard) = standard.or_else(inherited).or_else(named) else {
            self.lacks_definition.set(true);
            self.report(node, self.refusal(node, definition, body));
            return None;
        };
        Some(Meaning::BuiltIn(
            standard,
            definition.filter(|x| x.has(Key::Inherit)),
        ))
    }

    /// The nodedef that fits `node` best. To replace a built-in node, it must fit exactly.
    fn definition(&self, node: Element<'b>, is_built_in: bool) -> Option<Element<'b>> {
        let may_serve = |definition: &Element<'b>| {
            definition.class() == Class::NodeDef && !(is_built_in && definition.part().is_library)
        };
        if let Some(named) = self.names.referenced(node, Key::NodeDef).filter(may_serve) {
            return Some(named);
        }
        let category = node.category();
        let own_namespace = category.rsplit_once(':').map(|(own, _)| own);
        let misfits = |definition: Element<'b>| {
            let inputs = node.children_of(Class::Input).filter(|input| {
                let declared = self.declared_input(definition, input.name());
                declared.is_none_or(|declared| declared.kind() != input.kind())
            });
            let prefix = definition
                .get(Key::Node)
                .and_then(|node| node.rsplit_once(':'));
            let space = prefix.map(|(space, _)| space).or(namespace(definition));
            let foreign = space != own_namespace && space != own_namespace.or(namespace(node));
            let version = match (node.get(Key::Version), definition.get(Key::Version)) {
                (None, Some(_)) => definition.get(Key::IsDefaultVersion) != Some("true"),
                (wanted, own) => wanted.map(significant) != own.map(significant),
            };
            let is_default = definition.get(Key::IsDefaultVersion) == Some("true");
            let target = Fit::of(definition);
            (
                foreign,
                version,
                target == Fit::Foreign,
                inputs.count(),
                target,
                !is_default,
            )
        };
        let candidates = self.names.definitions(category).filter(may_serve);
        let (misfits, best) = candidates
            .filter(|&definition| self.gives_type_of(definition, node))
            .map(|definition| (misfits(definition), definition))
            .min_by_key(|&(misfits, _)| misfits)?;
        (!is_built_in || matches!(misfits, (false, false, false, 0, ..))).then_some(best)
    }

    /// Reports a version that nothing defines: as an error, unless the definition has none.
    fn check_version(&self, node: Element<'b>, definition: Element<'b>) -> Option<()> {
        let (wanted, own) = (node.get(Key::Version), definition.get(Key::Version));
        let is_other = |wanted: &&str| own.map(significant) != Some(significant(wanted));
        let Some(wanted) = wanted.filter(is_other).filter(|_| !node.has(Key::NodeDef)) else {
            return Some(());
        };
        let message = format!("nothing defines version {wanted} of `{}`", node.category());
        let report = |diagnostic| self.report_at(node, Key::Version, diagnostic);
        let Some(own) = own else {
            let help = "the definition without a version is taken";
            report(Diagnostic::warning(Code::Version, message).with_help(help));
            return Some(());
        };
        self.lacks_definition.set(true);
        report(
            Diagnostic::error(Code::Version, message).with_help(format!("there is version {own}")),
        );
        None
    }

    /// The output of the document's own definition of `node` that the port `user` reads.
    pub fn declared_output(&self, node: Element<'b>, user: Element<'b>) -> Option<Element<'b>> {
        let is_built_in = built_in(node.category(), node.kind()).is_some();
        let mut outputs = self.outputs(self.definition(node, is_built_in)?);
        let named = outputs
            .clone()
            .find(|x| Some(x.name()) == user.node_output());
        named.or_else(|| outputs.next())
    }

    fn gives_type_of(&self, definition: Element<'b>, node: Element<'b>) -> bool {
        let mut outputs = self.outputs(definition);
        match (outputs.next(), outputs.next()) {
            _ if node.class() == Class::ShaderRef => true,
            (Some(_), Some(_)) => node.kind() == Kind::MultiOutput,
            (only, _) => {
                node.kind() == Kind::MultiOutput
                    || only.unwrap_or(definition).type_name() == node.type_name()
            }
        }
    }

    /// A nodedef, then those that it inherits from.
    pub fn bases(&self, definition: Element<'b>) -> impl Iterator<Item = Element<'b>> {
        successors(Some(definition), |&derived| {
            self.names.referenced(derived, Key::Inherit)
        })
        .take(limits::NESTING)
    }

    pub fn declared_input(&self, definition: Element<'b>, name: &str) -> Option<Element<'b>> {
        let declared = self
            .bases(definition)
            .find_map(|base| self.names.find(base, name, base));
        declared.filter(|declared| declared.class() == Class::Input)
    }

    pub fn declared_inputs(&self, definition: Element<'b>) -> impl Iterator<Item = Element<'b>> {
        self.bases(definition)
            .flat_map(|base| base.children_of(Class::Input))
    }

    /// The outputs of the nearest base that has any.
    pub fn outputs(
        &self,
        definition: Element<'b>,
    ) -> impl Iterator<Item = Element<'b>> + Clone + use<'b> {
        let has_outputs = |base: &Element<'b>| base.children_of(Class::Output).next().is_some();
        self.bases(definition)
            .find(has_outputs)
            .unwrap_or(definition)
            .children_of(Class::Output)
    }

    /// Why a node cannot be built.
    #[cold]
    fn refusal(
        &self,
        node: Element<'b>,
        definition: Option<Element<'b>>,
        body: Option<Element<'b>>,
    ) -> Diagnostic {
        let (name, category, ty) = (node.name(), node.category(), node.type_name());
        let unsupported = |cause: &str| {
            Diagnostic::error(
                Code::Unsupported,
                format!("`{name}` is a `{category}` node, {cause}"),
            )
        };
        let search =
            "if another file defines it, include that or add its folder to the search path";
        let mut known: Vec<&str> = categories().collect();
        known.extend(self.names.categories());
        if let Some(what) = beyond_reach(node) {
            unsupported(&format!("and {what} not supported"))
        } else if body.is_some() {
            unsupported("which is implemented in source code; only node graphs are supported")
        } else if definition.is_some() {
            unsupported("whose definition has no node graph to implement it").with_help(search)
        } else if category.is_empty() {
            Diagnostic::error(
                Code::MissingKey,
                format!("`{name}` has no `node` attribute to say which shader it is"),
            )
        } else if !node.has(Key::Type) && node.class() == Class::Node {
            Diagnostic::error(Code::MissingKey, format!("`{name}` has no `type`"))
        } else if known.contains(&unqualified(category)) {
            unsupported(&format!("which is not supported with the type `{ty}`"))
        } else {
            let message = format!("`{name}` is a `{category}` node, which nothing defines");
            Diagnostic::error(Code::UnknownOp, message)
                .suggesting(category, known)
                .with_help(search)
        }
    }

    #[cold]
    pub fn warn_of_undeclared<'n>(
        &self,
        input: Element<'b>,
        node: Element<'b>,
        declared: impl Iterator<Item = &'n str>,
    ) {
        let (name, category) = (input.name(), node.category());
        let message = format!("a `{category}` node has no input `{name}`, so it is ignored");
        self.report(
            input,
            Diagnostic::warning(Code::UnknownInput, message).suggesting(name, declared),
        );
    }
}

/// A version without its trailing zeros: 2.0 is 2.
pub(super) fn significant(version: &str) -> &str {
    version.trim().trim_end_matches(".0")
}

/// The built-in node that a standard nodedef, such as `ND_tiledimage_color3`, declares.
fn standard_base(name: &str, kind: Kind) -> Option<&'static Definition> {
    let name = name.strip_prefix("ND_")?;
    let mut prefixes = name.rmatch_indices('_').map(|(at, _)| &name[..at]);
    prefixes.find_map(|category| built_in(category, kind))
}

/// The part of MaterialX that a node belongs to, if it is no part of a surface.
fn beyond_reach(node: Element<'_>) -> Option<&'static str> {
    Some(match node.type_name() {
        "volumeshader" => "volumes without a surface are",
        _ if node.category() == "volumematerial" => "volumes without a surface are",
        "lightshader" => "lights are",
        _ => return None,
    })
}
