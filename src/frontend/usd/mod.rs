//! USD stages. The crate `openusd` reads the formats and composes the layers.
//!
//! `layers` hands it each file: through `package`, and after `text`, `binary` and `arcs` have seen
//! that it can do no harm. `stage` finds the materials, and `material` spells each one's `connections` as
//! a MaterialX document, which that front end builds.

mod arcs;
mod binary;
mod connections;
mod guard;
mod layers;
mod material;
mod mesh;
mod package;
mod primvar;
mod referenced;
mod stage;
mod text;
mod uv_sets;
mod value;
mod variants;

pub(super) use mesh::scene;

use self::guard::guarded;
use self::stage::Stage;
use super::Import;
use crate::dag::Dag;
use crate::diagnostic::Diagnostic;

type Result<T> = std::result::Result<T, Diagnostic>;

pub(super) fn import(import: &mut Import<'_>) -> Option<Dag> {
    let stage = Stage::open(import, false)?;
    let materials = Vec::from_iter(stage.prims_of("Material"));
    // Many layers hold only geometry or overrides for others.
    import.is_library = materials.is_empty();
    let names = materials.iter().map(|path| path.as_str());
    import.offer(names, |import, index| {
        let built = guarded(|| material::build(import, &stage, materials[index]));
        let mut dag = built.unwrap_or_else(|error| {
            import.report(error.on_node(materials[index].as_str()));
            None
        });
        if let Some(dag) = &mut dag {
            stage.files().embed_images(dag, import);
        }
        stage.files().note_dependencies(import);
        (import.diagnostics.iter_mut()).for_each(Diagnostic::spell_out_node);
        dag
    })
}
