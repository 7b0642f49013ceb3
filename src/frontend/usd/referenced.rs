//! MaterialX documents that a layer refers to.
//!
//! Such a document is composed as a layer that has only its materials' prims, where USD puts them.
//! Each is then built from the document itself, so nothing is lost on the way through USD.

use std::fmt::Write;
use std::path::PathBuf;

use hashbrown::HashSet;
use openusd::sdf::Value;
use openusd::usd::Prim;

use super::Result;
use super::connections::{Connections, Producer};
use super::guard::damaged;
use super::material::Translation;
use super::stage::{Stage, is_absolute};
use super::value::value_of;
use crate::dag::Dag;
use crate::diagnostic::{Code, Diagnostic};
use crate::files::folder_of;
use crate::frontend::{Import, ImportOptions, material_names};
use crate::limits;
use crate::resolver::Resolver;
use crate::source::Source;

/// The attributes by which a prim names its document, and its position among the materials there.
const DOCUMENT: &str = "matdag:document";
const POSITION: &str = "matdag:position";

/// The text of the layer that stands for a document.
pub(super) fn layer(source: &Source, options: &ImportOptions) -> Result<String> {
    let names = material_names(source, options).map_err(|x| x.into_diagnostics().swap_remove(0))?;
    let file = source.path().file_name().unwrap_or_default().display();
    let mut text = String::from("#usda 1.0\n(defaultPrim = \"MaterialX\")\n");
    text += "def \"MaterialX\" {\ndef \"Materials\" {\n";
    let mut taken = HashSet::new();
    for (position, name) in names.iter().enumerate() {
        let mut name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        while !name.starts_with(|c: char| !c.is_ascii_digit()) || !taken.insert(name.clone()) {
            name.insert(0, '_');
        }
        _ = writeln!(
            text,
            "def Material \"{name}\" {{\nasset {DOCUMENT} = @@@./{file}@@@\nint {POSITION} = {position}\n}}"
        );
    }
    Ok(text + "}\n}\n")
}

/// The document that a material comes from, and its position there. A surface that a stronger
/// layer connects replaces it.
pub(super) fn document(stage: &Stage, material: &Prim) -> Result<Option<(PathBuf, usize)>> {
    let Some((Value::Int(position), _)) = value_of(&material.attribute(POSITION))? else {
        return Ok(None);
    };
    let surface = material.attribute("outputs:mtlx:surface");
    let Some((Value::AssetPath(asset), _)) = value_of(&material.attribute(DOCUMENT))? else {
        return Ok(None);
    };
    let path = asset.resolved_path().and_then(|x| stage.layers.path(x));
    let is_replaced = !surface.connections().map_err(damaged)?.is_empty();
    Ok(path.filter(|_| !is_replaced).zip(position.try_into().ok()))
}

/// The options under which MaterialX reads a stage's files.
pub(super) fn options(import: &Import<'_>, stage: &Stage) -> ImportOptions {
    ImportOptions {
        resolver: stage.files().clone(),
        ..import.options.clone()
    }
}

/// Builds the material, whose inputs in USD replace those of its shader.
pub(super) fn build(
    import: &mut Import<'_>,
    stage: &Stage,
    material: &Prim,
    (path, position): (PathBuf, usize),
) -> Result<Option<Dag>> {
    let unread = |cause| Diagnostic::error(Code::Io, format!("cannot read the file: {cause}"));
    let bytes = stage
        .files()
        .read(&path)
        .map_err(|x| unread(x).in_file(&path))?;
    let (source, folder) = (Source::from_bytes(&path, bytes), folder_of(&path));
    let mut translation = Translation::new(Connections::new(stage, folder), material.path());
    let inputs = translation.inputs(material)?;
    let network = translation.finish(import, inputs)?;
    let options = options(import, stage);
    let built = import.within(&source, &options, |x| network.build_over(x, position));
    let Some(mut dag) = built else {
        return Ok(None);
    };
    override_graphs(
        import,
        &mut Connections::new(stage, folder),
        material,
        &mut dag,
    )?;
    let (files, textures) = (stage.files(), dag.textures_mut());
    for file in textures.filter_map(|texture| texture.file.as_mut()) {
        if !is_absolute(file) {
            *file = files.name(&folder.join(&*file), files.folder());
        }
    }
    Ok(Some(dag))
}

/// USD puts a document's graphs under each material and under `NodeGraphs`. An opinion on one of
/// their inputs holds if that is a parameter.
fn override_graphs(
    import: &mut Import<'_>,
    connections: &mut Connections<'_>,
    material: &Prim,
    dag: &mut Dag,
) -> Result<()> {
    let scope = material
        .path()
        .parent()
        .and_then(|materials| materials.parent());
    let graphs = scope.and_then(|scope| scope.append_path("NodeGraphs").ok());
    let own = (material.clone(), String::new(), true);
    let shared = graphs.map(|path| (material.stage().prim(path), String::new(), false));
    let mut pending = Vec::from_iter([own].into_iter().chain(shared));
    while let Some((prim, prefix, is_own)) = pending.pop() {
        for child in prim.children().map_err(damaged)? {
            let prefix = format!("{prefix}{}/", child.path().name().unwrap_or_default());
            // A shader that USD defines is read through the connections that lead to it.
            if child.type_name().map_err(damaged)?.is_some()
                || prefix.matches('/').count() > limits::NESTING
            {
                continue;
            }
            let is_used = is_own
                || dag
                    .parameters()
                    .iter()
                    .any(|x| x.name.split('/').next() == prefix.split('/').next());
            for attribute in child
                .attributes()
                .map_err(damaged)?
                .into_iter()
                .filter(|_| is_used)
            {
                let path = attribute.path().clone();
                let Some(name) = path.property_suffix().strip_prefix(".inputs:") else {
                    continue;
                };
                let literal = match connections.producer(attribute)? {
                    Some(Producer::Value(holder, value)) => connections.literal(&holder, value)?,
                    _ => None,
                };
                let name = format!("{prefix}{name}");
                if literal.is_none_or(|x| dag.set_default_from_text(&name, &x.text).is_err()) {
                    let message = format!(
                        "`{path}` is left out: `{name}` is no such parameter of the document"
                    );
                    connections.warn(&path, Code::Dropped, message);
                }
            }
            pending.push((child, prefix, is_own));
        }
    }
    connections
        .warnings
        .drain(..)
        .for_each(|x| import.report(x));
    Ok(())
}
