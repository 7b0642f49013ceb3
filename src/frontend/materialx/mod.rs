//! MaterialX documents, versions 1.36 to 1.39.
//!
//! `xml` and `load` make a flat `Document`. `walk` then visits what the chosen root reaches:
//! `connection` follows each port, `lookup` finds what a node is, and either `inline` builds its
//! graph or a [`Definition`] from `nodes` or `shading` reads its inputs and calls the builder.

mod closures;
mod connection;
mod context;
mod conversion;
mod data;
mod definition;
mod disable;
mod document;
mod filename;
mod inherit;
mod inline;
mod input;
mod literal;
mod load;
mod lookup;
mod material;
mod names;
#[cfg(feature = "usd")]
pub(super) mod network;
mod node;
mod nodes;
mod parameters;
mod shading;
mod table;
mod tokens;
mod walk;
mod xml;

use std::cell::OnceCell;

use self::context::Context;
use self::data::{Data, Exposure, File, Geometry, Kind, Matrix, Surface};
use self::definition::{Definition, definitions};

use self::input::Input;
use self::names::Names;
use self::node::Node;
use self::walk::Walk;
use super::Import;
use crate::dag::{Builder, Dag, NodeId};
use crate::material::{Port, Properties};
use crate::op::Op;

pub(super) fn import(import: &mut Import<'_>) -> Option<Dag> {
    let document = load::document(import)?;
    let names = Names::new(&document);
    import.is_library = names.has_definitions();
    // Libraries are large and seldom needed, so they are read only once something is lacking.
    let (libraries, library_names) = (OnceCell::new(), OnceCell::new());
    let build = |import: &mut Import<'_>, root: Root<'_>| {
        let may_search = !import.options.search_paths.is_empty();
        attempt(import, &names, root, may_search).unwrap_or_else(|LacksDefinition| {
            let (libraries, read) = libraries.get_or_init(|| {
                (
                    load::libraries(import, document.clone()),
                    import.dependencies.clone(),
                )
            });
            import.dependencies.clone_from(read);
            let names = library_names.get_or_init(|| Names::new(libraries));
            attempt(import, names, root, false).ok()?
        })
    };
    if let Some(path) = import.output() {
        return build(import, Root::Output(path));
    }
    let materials = names.offered(import.options.material.as_deref());
    let offered = materials.iter().map(|(name, _)| name.as_str());
    import.offer(offered, |import, index| {
        let (name, element) = &materials[index];
        build(import, Root::Material(name, element.id))
    })
}

/// What is to be built.
#[derive(Clone, Copy)]
enum Root<'r> {
    /// A material, by its name and element.
    Material(&'r str, u32),
    /// The value at a path.
    Output(&'r str),
}

struct LacksDefinition;

/// Builds `root`. If it `may_search`, it gives up without a word where a library might help.
fn attempt(
    import: &mut Import<'_>,
    names: &Names<'_>,
    root: Root<'_>,
    may_search: bool,
) -> Result<Option<Dag>, LacksDefinition> {
    let builder = Builder::new(&import.options.build);
    let context = Context::new(&builder, import.options, names);
    let built = build_root(import, &context, root);
    if may_search && context.lacks_definition.get() {
        return Err(LacksDefinition);
    }
    import.diagnostics.extend(context.take_diagnostics());
    drop(context);
    Ok(built.and_then(|(root, properties)| import.finish(builder, root, properties)))
}

fn build_root<'b>(
    import: &Import<'_>,
    context: &'b Context<'b>,
    root: Root<'_>,
) -> Option<(NodeId, Properties)> {
    let (name, element) = match root {
        Root::Output(path) => (path, context.element_at(path)?),
        Root::Material(name, id) => (name, context.material_root(context.document.element(id))?),
    };
    let mut walk = Walk::new(context);
    let data = walk.build(element);
    if !import.is_one_of_all() {
        walk.record_unreached();
    }
    let mut properties = Properties::new(name);
    let root = match data {
        Data::Surface(surface) => {
            properties.blend_mode = surface.blend_mode;
            properties.alpha_cutoff = surface.alpha_cutoff;
            properties.double_sided = surface.double_sided;
            let root =
                (surface.closures).map_or(surface.root, |closures| closures.beside(surface.root));
            surface.displacement.map_or(root, |offset| {
                let offset = context
                    .builder
                    .apply(Op::ObjectToWorld, &[offset.extend(0.0)]);
                context
                    .builder
                    .material(root, [(Port::PositionOffset, offset)], [])
            })
        }
        Data::Absent => context.empty_root(element)?,
        _ if matches!(root, Root::Material(..)) => {
            return context.mismatch(element, &data, "a surface shader");
        }
        _ if element.kind().is_matrix() => context
            .builder
            .apply(Op::Tuple, &context.matrix(element, &data)?),
        _ if element.kind().is_color() => context.to_rec709(context.value(element, &data)?),
        _ => context.value(element, &data)?,
    };
    Some((root.id(), properties))
}
