//! Writing materials as glTF and MaterialX, for other programs.
//!
//! ```
//! use matdag::export::{ExportOptions, export};
//! use matdag::{Dag, Output, Properties};
//!
//! let dag = Dag::build(Properties::new("gold"), |b| {
//!     b.surface([(Output::Metallic, b.constant(1.0)), (Output::Roughness, b.parameter("wear", 0.2))])
//! })?;
//! let exported = export(&[dag], "gold.glb", &ExportOptions::default())?;
//! let (_, bytes) = exported.files().last().unwrap();
//! assert!(bytes.starts_with(b"glTF"));
//! # Ok::<(), matdag::Error>(())
//! ```

mod gltf;
mod materialx;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::backend::cpu::{Evaluator, Point};
use crate::dag::{Dag, NodeId};
use crate::diagnostic::{Code, Diagnostic, Error, Severity};
use crate::files::folder_of;
use crate::inspect::SurfaceError;
use crate::ir;
use crate::material::{Domain, Port, RenderState};
use crate::mesh::Scene;
use crate::resolver::{FileSystem, Resolver};
use crate::value::Lanes;

/// Settings of [`export`].
#[derive(Clone)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The folder that the materials' image names are relative to.
    pub image_folder: PathBuf,
    /// Reads the images.
    pub resolver: Arc<dyn Resolver>,
    /// The width and height of the images that are baked for glTF, up to 8192.
    pub size: u32,
    /// The geometry of a glTF file, in place of a sphere for each material. A mesh wears the
    /// material that it names; if no mesh names any of them, all wear the first.
    pub scene: Option<Arc<Scene>>,
}

impl Default for ExportOptions {
    fn default() -> ExportOptions {
        ExportOptions {
            image_folder: PathBuf::new(),
            resolver: Arc::new(FileSystem),
            size: 1024,
            scene: None,
        }
    }
}

impl std::fmt::Debug for ExportOptions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("ExportOptions");
        fields.field("image_folder", &self.image_folder);
        fields.field("size", &self.size).finish_non_exhaustive()
    }
}

/// The files of an export, still in memory.
#[derive(Clone, Debug, Default)]
pub struct Exported {
    files: Vec<(PathBuf, Vec<u8>)>,
    diagnostics: Vec<Diagnostic>,
}

impl Exported {
    /// The path and contents of each image that has to lie beside the result, and last of the result.
    pub fn files(&self) -> impl ExactSizeIterator<Item = (&Path, &[u8])> {
        (self.files.iter()).map(|(path, bytes)| (path.as_path(), bytes.as_slice()))
    }

    /// A warning for each thing that is lost, and a note for each error that was measured.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

/// Writes materials in the format that the extension of `path` names: `.glb`, `.gltf` or `.mtlx`,
/// or `.json` for one material as a graph asset.
pub fn export(
    materials: &[Dag],
    path: impl AsRef<Path>,
    options: &ExportOptions,
) -> Result<Exported, Error> {
    if materials.is_empty() || materials.iter().any(|dag| dag.domain() != Domain::Surface) {
        let message = "an export needs a material, and cannot hold a lambda";
        return Err(Diagnostic::error(Code::Unsupported, message).into());
    }
    let (path, mut exported) = (path.as_ref(), Exported::default());
    let mut job = Job {
        options,
        path,
        material: String::new(),
        exported: &mut exported,
    };
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let bytes = match extension.to_str() {
        Some("glb") => gltf::document(materials, &mut job)?.into_binary()?,
        Some("gltf") => gltf::document(materials, &mut job)?.into_text(),
        Some("mtlx") => materialx::document(materials, &mut job)?.into_bytes(),
        Some("json") => asset(materials, &job)?.into_bytes(),
        _ => {
            let message = "an export's name must end in `.glb`, `.gltf`, `.mtlx` or `.json`";
            let error = Diagnostic::error(Code::UnknownFormat, message);
            return Err(error.in_file(path).into());
        }
    };
    exported.files.push((path.to_owned(), bytes));
    Ok(exported)
}

fn asset(materials: &[Dag], job: &Job<'_>) -> Result<String, Error> {
    let [material] = materials else {
        let message = "a graph asset holds one material";
        return Err(Diagnostic::error(Code::Unsupported, message).into());
    };
    let mut dag = material.clone();
    dag.rebase_images(&job.options.image_folder, folder_of(job.path));
    dag.to_asset()
}

/// What both writers need while they work.
struct Job<'a> {
    options: &'a ExportOptions,
    path: &'a Path,
    /// The name of the material that is being written.
    material: String,
    exported: &'a mut Exported,
}

impl Job<'_> {
    /// Starts on a material, and names what neither format has a place for.
    fn begin(&mut self, dag: &Dag) {
        let properties = dag.properties();
        self.material = properties.name.escape_debug().to_string();
        let is_kept = |port: Port| port.is_lighting() || port == Port::AlphaCutoff;
        let ports = dag.ports().filter(|&(port, _)| !is_kept(port));
        let ports = ports.map(|(port, _)| port.name());
        for name in ports.chain(dag.custom_outputs().map(|(name, _)| name)) {
            self.lose(format!("the output `{name}` is left out"));
        }
        for name in dag.externs().iter().map(|own| &own.name) {
            self.lose(format!("the host's `{name}` is replaced by its fallback"));
        }
        let state = RenderState {
            cull: RenderState::default().cull,
            ..properties.render_state
        };
        if state != RenderState::default() || properties.cull() == crate::Cull::Front {
            self.lose("its render state is left out");
        }
    }

    /// Says something about the present material, once.
    fn tell(&mut self, severity: Severity, code: Code, message: impl AsRef<str>) {
        let message = format!("`{}`: {}", self.material, message.as_ref());
        let said = &mut self.exported.diagnostics;
        if said.iter().all(|own| own.message() != message) {
            said.push(Diagnostic::new(severity, code, message));
        }
    }

    fn lose(&mut self, message: impl AsRef<str>) {
        self.tell(Severity::Warning, Code::Dropped, message);
    }

    fn pass_on(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        for own in diagnostics {
            self.tell(Severity::Warning, own.code(), own.message());
        }
    }

    fn load_images(&mut self, evaluator: &mut Evaluator) {
        let options = self.options;
        self.pass_on(evaluator.load_images(&options.image_folder, &*options.resolver));
    }

    fn evaluator(&mut self, dag: &Dag) -> Evaluator {
        let mut evaluator = Evaluator::new(&ir::linearize(dag));
        self.load_images(&mut evaluator);
        evaluator
    }

    /// The value of a node with the parameters' defaults, at the default point.
    fn sampled(&mut self, dag: &Dag, node: NodeId) -> Result<Lanes, Error> {
        let values = self
            .evaluator(&dag.lambda(node)?)
            .evaluate(&[Point::default()]);
        Ok(values.get(0, 0).lanes())
    }

    fn surface_error(&mut self, dag: &Dag) -> Result<Option<SurfaceError>, Error> {
        SurfaceError::measure(dag, |evaluator| self.load_images(evaluator))
    }
}
