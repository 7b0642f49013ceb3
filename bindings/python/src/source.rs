//! Files, and what is read from them.

use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use matdag::{Code, Diagnostic, FileGuard, Imported};
use pyo3::prelude::*;

use crate::failure::{Record, Result, Warned, left_out, records};
use crate::graph::Graph;
use crate::material::Material;
use crate::options::ImportOptions;

/// Where a material comes from. The default is that of one that was built in Python.
#[derive(Default)]
pub struct Origin {
    /// The file as the caller named it.
    file: Option<PathBuf>,
    /// That file, by a path that outlasts a change of directory, as the rest do.
    pub path: Option<PathBuf>,
    /// What the names of its images are relative to.
    pub folder: PathBuf,
    dependencies: Vec<PathBuf>,
}

impl Origin {
    fn new(file: &Path, dependencies: &[PathBuf]) -> Origin {
        let path = absolute(file);
        Origin {
            file: Some(file.to_owned()),
            folder: path.parent().unwrap_or(&path).to_owned(),
            path: Some(path),
            dependencies: dependencies.iter().map(|own| absolute(own)).collect(),
        }
    }

    /// Keeps `guard` from overwriting what the material was read from.
    pub fn protect(&self, guard: &FileGuard) {
        let inputs = self.dependencies.iter().chain(&self.path);
        inputs.for_each(|input| guard.protect(input));
    }

    /// Names the file in an error.
    pub fn blame(&self, error: matdag::Error) -> matdag::Error {
        self.file.iter().fold(error, matdag::Error::in_file)
    }

    /// Names the file in warnings.
    pub fn records(&self, warnings: &[Diagnostic]) -> Vec<Record> {
        let named = |own: &Diagnostic| self.file.iter().fold(own.clone(), Diagnostic::in_file);
        records(&Vec::from_iter(warnings.iter().map(named)))
    }
}

fn absolute(path: &Path) -> PathBuf {
    path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned())
}

#[pyclass(frozen, module = "matdag._native")]
pub struct Scene {
    pub scene: Arc<matdag::Scene>,
    pub path: PathBuf,
}

#[pyclass(frozen, module = "matdag._native")]
pub struct Source(pub matdag::Source);

impl Source {
    fn graph(&self, imported: Imported) -> Warned<Graph> {
        let origin = Arc::new(Origin::new(self.0.path(), &imported.dependencies));
        (
            Graph::new(imported.dag, origin),
            records(&imported.warnings),
        )
    }
}

#[pymethods]
impl Source {
    #[new]
    fn new(name: PathBuf, contents: &[u8]) -> Source {
        Source(matdag::Source::from_bytes(name, contents.to_vec()))
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> Result<Source> {
        Ok(Source(py.detach(|| matdag::Source::open(path))?))
    }

    fn material_names(&self, py: Python<'_>, options: &ImportOptions) -> Result<Vec<String>> {
        Ok(py.detach(|| matdag::material_names(&self.0, &options.0))?)
    }

    fn load(&self, py: Python<'_>, options: &ImportOptions) -> Result<Warned<Graph>> {
        py.detach(|| Ok(self.graph(matdag::import(&self.0, &options.0)?)))
    }

    /// Each material that can be read. The others are warnings, unless all fail.
    fn load_all(&self, py: Python<'_>, options: &ImportOptions) -> Result<Warned<Vec<Graph>>> {
        py.detach(|| {
            matdag::with_materials(&self.0, &options.0, |materials| {
                let (mut graphs, mut warnings) = (Vec::new(), records(materials.warnings()));
                let mut first_error = None;
                for material in materials.iter() {
                    match material.import().map(|imported| self.graph(imported)) {
                        Ok((graph, own)) => {
                            graphs.push(graph);
                            warnings.extend(own);
                        }
                        Err(error) => {
                            warnings.push(left_out(Some(material.name()), &error));
                            first_error.get_or_insert(error);
                        }
                    }
                }
                match first_error.filter(|_| graphs.is_empty()) {
                    Some(error) => Err(error.into()),
                    None => Ok((graphs, warnings)),
                }
            })?
        })
    }

    /// `None` unless this is a cooked material, or an instance asset of one.
    fn cooked(&self, py: Python<'_>) -> Result<Option<Material>> {
        let instance = py.detach(|| matdag::Instance::from_cooked(&self.0))?;
        Ok(instance.map(|own| {
            let mut origin = Origin::new(self.0.path(), &[]);
            origin.folder = absolute(own.image_folder());
            Material::new(own.to_material(), Arc::new(origin))
        }))
    }

    /// The meshes; with a `material`, those that wear it, unless none does.
    fn scene(&self, py: Python<'_>, material: Option<&str>) -> Result<Warned<Scene>> {
        let mut scene = py.detach(|| matdag::import_scene(&self.0, &Default::default()))?;
        let path = self.0.path().to_owned();
        if scene.meshes.is_empty() {
            let error = Diagnostic::error(Code::MissingInput, "the file has no triangles");
            return Err(error.in_file(path).into());
        } else if let Some(material) = material {
            scene.narrow_to(material);
        }
        let (warnings, scene) = (records(&scene.warnings), Arc::new(scene));
        Ok((Scene { scene, path }, warnings))
    }
}
