//! MaterialX documents, versions 1.36 to 1.39.
//!
//! `xml` and `load` make a flat `Document`. `walk` then visits what the chosen root reaches:
//! `connection` follows each port, `lookup` finds what a node is, and either `inline` builds its
//! graph or a [`Definition`] from `nodes` or `shading` reads its inputs and calls the builder.

mod connection;
mod context;
mod data;
mod definition;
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
mod node;
mod nodes;
mod parameters;
mod shading;
mod walk;
mod xml;

pub(crate) use load::documents_under;

use self::context::Context;
use self::data::{Data, Exposure, File, Geometry, Kind, Matrix, Surface};
use self::definition::{Definition, definitions};

use self::input::Input;
use self::node::Node;
use self::walk::Walk;
use super::Import;
use crate::dag::{Builder, Dag, NodeId};
use crate::material::Properties;
use crate::op::Op;

pub(super) fn import(import: &mut Import<'_>) -> Option<Dag> {
    let mut document = load::document(import)?;
    let mut may_search = !import.options.search_paths.is_empty();
    loop {
        let reported = import.diagnostics.len();
        let builder = Builder::new(&import.options.build);
        let context = Context::new(&builder, import.options, &document);
        let root = build_root(import, &context);
        // Libraries are large and seldom needed, so they are read only once something is lacking.
        if may_search && context.lacks_definition.get() {
            drop(context);
            import.diagnostics.truncate(reported);
            load::libraries(import, &mut document);
            may_search = false;
            continue;
        }
        import.diagnostics.extend(context.take_diagnostics());
        drop(context);
        let (root, properties) = root?;
        return import.finish(builder, root, properties);
    }
}

/// Builds the chosen material, or the value at the output path.
fn build_root<'b>(
    import: &mut Import<'_>,
    context: &'b Context<'b>,
) -> Option<(NodeId, Properties)> {
    let path = import.output();
    let (name, element) = match path {
        Some(path) => (path.to_owned(), context.element_at(path)?),
        None => {
            let mut materials = context.materials();
            let chosen = import.choose(materials.iter().map(|(name, _)| name.as_str()))?;
            let (name, material) = materials.swap_remove(chosen);
            (name, context.material_root(material)?)
        }
    };
    let mut walk = Walk::new(context);
    let data = walk.build(element);
    walk.record_unreached();
    let mut properties = Properties::new(name);
    let root = match data {
        Data::Surface(surface) => {
            properties.blend_mode = surface.blend_mode;
            properties.alpha_cutoff = surface.alpha_cutoff;
            properties.double_sided = surface.double_sided;
            surface.root
        }
        Data::Absent => context.empty_root(element)?,
        _ if path.is_none() => return context.mismatch(element, &data, "a surface shader"),
        _ if element.kind().is_matrix() => context
            .builder
            .apply(Op::Tuple, &context.matrix(element, &data)?),
        _ => context.value(element, &data)?,
    };
    Some((root.id(), properties))
}
