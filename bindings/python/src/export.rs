//! Writing graphs for other programs.

use std::path::PathBuf;
use std::sync::Arc;

use matdag::export::ExportOptions;
use matdag::{Dag, FileGuard};
use pyo3::prelude::*;

use crate::failure::{Result, Warned, records};
use crate::graph::Graph;
use crate::source::Scene;
use crate::threads::on_all_cores;

/// Gives the files that it has written.
#[pyfunction]
pub fn export(
    py: Python<'_>,
    graphs: Vec<Py<Graph>>,
    path: PathBuf,
    size: u32,
    scene: Option<&Scene>,
) -> Result<Warned<Vec<PathBuf>>> {
    on_all_cores(py, || {
        let (guard, mut options) = (Arc::new(FileGuard::default()), ExportOptions::default());
        (options.size, options.resolver) = (size, guard.clone());
        if let Some(Scene { scene, path }) = scene {
            options.scene = Some(scene.clone());
            guard.protect(path);
        }
        if let Some(first) = graphs.first() {
            options.image_folder.clone_from(&first.get().origin.folder);
        }
        let mut materials = Vec::new();
        for Graph { dag, origin } in graphs.iter().map(Py::get) {
            origin.protect(&guard);
            guard.protect_images(dag.parameters(), &origin.folder);
            let mut dag = Dag::clone(dag);
            if origin.folder != options.image_folder {
                dag.rebase_images(&origin.folder, &options.image_folder);
            }
            materials.push(dag);
        }
        guard.check([path.as_path()])?;
        let exported = matdag::export::export(&materials, &path, &options)?;
        guard.write(&Vec::from_iter(exported.files()))?;
        let written = exported.files().map(|(path, _)| path.to_owned());
        Ok((written.collect(), records(exported.diagnostics())))
    })
}
