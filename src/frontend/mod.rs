//! Front ends: each turns one file format into builder calls.

mod asset;
mod cycle;
mod dump;
pub(crate) mod gltf;
mod inliner;
pub(crate) mod instance;
mod json;
mod materials;
mod materialx;
#[cfg(feature = "inspector")]
pub(crate) mod outline;
#[cfg(feature = "usd")]
mod usd;

#[cfg(feature = "schema")]
pub use asset::schema::asset_schema;

pub use materials::{Material, Materials, with_materials};

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::dag::{BuildOptions, Builder, Dag, NodeId};
use crate::diagnostic::{Code, Diagnostic, Error, Severity};
use crate::material::Properties;
use crate::mesh::{Mesh, Scene};
use crate::source::{FileSystem, Resolver, Source};

/// The extensions of the files that [`import`] reads.
pub(crate) const EXTENSIONS: &[&str] = match cfg!(feature = "usd") {
    true => &["json", "mtlx", "gltf", "glb", "usd", "usda", "usdc", "usdz"],
    false => &["json", "mtlx", "gltf", "glb"],
};

const USD_EXTENSIONS: [&str; 4] = ["usd", "usda", "usdc", "usdz"];

/// Settings of [`import`].
#[derive(Clone)]
#[non_exhaustive]
pub struct ImportOptions {
    /// How the DAG is built.
    pub build: BuildOptions,
    /// The material to take; the first if `None`. Of a USD prim's path, an end that is unique will do.
    pub material: Option<String>,
    /// Takes one value as a lambda in place of a material: a node's name in a graph asset; in
    /// MaterialX `output`, `nodegraph/output` or `shadernode/input`.
    pub output: Option<String>,
    /// Folders in which includes and vendor definitions are looked for.
    pub search_paths: Vec<PathBuf>,
    /// Whether MaterialX's sRGB images use an sRGB texture format. That is cheaper than
    /// converting in the shader, but decodes before filtering, unlike the reference.
    pub srgb_textures: bool,
    /// The variants of a USD stage to select: `set=variant` on every prim that has it, or
    /// `/prim{set=variant}`.
    pub variants: Vec<String>,
    /// Whether the material's own lighting will be used, so that what only its fixed surface loses
    /// gets no warning. The DAG is the same.
    pub lighting: bool,
    /// Whether a shading model, such as Standard Surface, gets closures beside its fixed surface.
    /// Without them an import is quicker, and a shader without lighting is the same. But parameters
    /// that only they read are not declared, and lighting would be that of the fixed surface.
    pub model_closures: bool,
    /// Supplies included and imported files.
    pub resolver: Arc<dyn Resolver>,
}

impl Default for ImportOptions {
    fn default() -> ImportOptions {
        ImportOptions {
            build: BuildOptions::default(),
            material: None,
            output: None,
            search_paths: Vec::new(),
            srgb_textures: false,
            variants: Vec::new(),
            lighting: false,
            model_closures: true,
            resolver: Arc::new(FileSystem),
        }
    }
}

impl ImportOptions {
    /// Also searches the folders that the environment variable `MATERIALX_SEARCH_PATH` names.
    pub fn with_materialx_search_path(mut self) -> ImportOptions {
        if let Some(paths) = std::env::var_os("MATERIALX_SEARCH_PATH") {
            let paths = std::env::split_paths(&paths).filter(|path| !path.as_os_str().is_empty());
            self.search_paths.extend(paths);
        }
        self
    }
}

impl fmt::Debug for ImportOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ImportOptions")
            .field("build", &self.build)
            .field("material", &self.material)
            .field("output", &self.output)
            .field("search_paths", &self.search_paths)
            .field("srgb_textures", &self.srgb_textures)
            .field("variants", &self.variants)
            .field("lighting", &self.lighting)
            .field("model_closures", &self.model_closures)
            .finish_non_exhaustive()
    }
}

/// What [`import`] made of a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The material or lambda.
    pub dag: Dag,
    /// Warnings and notes.
    pub warnings: Vec<Diagnostic>,
    /// The other files that were read: includes and imports, but no images.
    pub dependencies: Vec<PathBuf>,
}

/// Reads a graph asset, MaterialX, glTF, USD or a JSON dump, as the source's extension says.
pub fn import(source: &Source, options: &ImportOptions) -> Result<Imported, Error> {
    let mut import = Import::new(source, options, Goal::Dag);
    let dag = import.run();
    import.conclude(dag)
}

/// The names of the materials in a file, in its order. Each is valid as
/// [`ImportOptions::material`]. A library of definitions has none.
pub fn material_names(source: &Source, options: &ImportOptions) -> Result<Vec<String>, Error> {
    let mut import = Import::new(source, options, Goal::Names(None));
    import.run();
    match import.goal {
        Goal::Names(Some(names)) => Ok(names),
        _ => Err(Error::new(import.diagnostics).in_file(source.path())),
    }
}

/// Reads the meshes of a glTF file or a USD stage. Importing a material decodes none of them.
pub fn import_scene(source: &Source, options: &ImportOptions) -> Result<Scene, Error> {
    let mut import = Import::new(source, options, Goal::Dag);
    let scene = if is_usd(source) {
        #[cfg(feature = "usd")]
        {
            usd::scene(&mut import)
        }
        #[cfg(not(feature = "usd"))]
        import.without_usd()
    } else if source.has_extension("gltf") || source.has_extension("glb") {
        gltf::scene(&mut import)
    } else {
        let message = "meshes are read only from glTF and USD";
        import.report(Diagnostic::error(Code::UnknownFormat, message));
        None
    };
    let warnings = import.diagnostics;
    match scene {
        Some(mut scene) => {
            scene.meshes.iter_mut().for_each(Mesh::complete);
            Ok(Scene { warnings, ..scene })
        }
        None => Err(Error::new(warnings).in_file(source.path())),
    }
}

fn is_usd(source: &Source) -> bool {
    USD_EXTENSIONS.iter().any(|own| source.has_extension(own))
}

fn has_error(diagnostics: &[Diagnostic]) -> bool {
    diagnostics
        .iter()
        .any(|diagnostic| diagnostic.severity() == Severity::Error)
}

enum Goal<'a> {
    Dag,
    /// Every material, for [`with_materials`].
    All(&'a dyn Fn(&Materials<'_>)),
    /// One of those, which the front end has chosen already.
    OneOfAll,
    Names(Option<Vec<String>>),
}

/// One run of a front end, which is a `fn(&mut Import) -> Option<Dag>`. It gives `None` only
/// after reporting an error, or when [`Import::choose`] or [`Import::offer`] did.
pub(crate) struct Import<'a> {
    pub source: &'a Source,
    pub options: &'a ImportOptions,
    pub diagnostics: Vec<Diagnostic>,
    dependencies: Vec<PathBuf>,
    /// Whether the file defines things for other files.
    pub is_library: bool,
    goal: Goal<'a>,
    /// For [`Goal::All`], the name that [`Import::choose`] took.
    chosen: Option<String>,
}

impl<'a> Import<'a> {
    fn new(source: &'a Source, options: &'a ImportOptions, goal: Goal<'a>) -> Import<'a> {
        let diagnostics = source.decoding_warning().into_iter().collect();
        Import {
            source,
            options,
            diagnostics,
            dependencies: Vec::new(),
            is_library: false,
            goal,
            chosen: None,
        }
    }

    fn conclude(self, mut dag: Option<Dag>) -> Result<Imported, Error> {
        if let Some(provenance) = dag.as_mut().and_then(|dag| dag.provenance.as_mut()) {
            provenance.sources.push(self.source.clone());
        }
        match dag {
            Some(dag) if !self.has_error() => Ok(Imported {
                dag,
                warnings: self.diagnostics,
                dependencies: self.dependencies,
            }),
            _ => Err(Error::new(self.diagnostics).in_file(self.source.path())),
        }
    }

    fn run(&mut self) -> Option<Dag> {
        let source = self.source;
        if source.has_extension("mtlx") {
            materialx::import(self)
        } else if source.has_extension("gltf") || source.has_extension("glb") {
            gltf::import(self)
        } else if is_usd(source) {
            #[cfg(feature = "usd")]
            return usd::import(self);
            #[cfg(not(feature = "usd"))]
            self.without_usd()
        } else if source.has_extension("mdag") {
            let error = Diagnostic::error(
                Code::UnknownFormat,
                "a cooked material holds no graph to import",
            );
            self.report(error.with_help("use its source"));
            None
        } else if !source.has_extension("json") {
            let known = EXTENSIONS.join(", .");
            let message = format!("the extension does not tell the format; these do: .{known}");
            self.report(Diagnostic::error(Code::UnknownFormat, message));
            None
        } else if instance::InstanceAsset::recognizes(source) {
            instance::import(self)
        } else if dump::recognizes(source.text()) {
            dump::import(self)
        } else {
            asset::import(self)
        }
    }

    #[cfg(not(feature = "usd"))]
    fn without_usd<T>(&mut self) -> Option<T> {
        let message = "this build of matdag lacks the feature `usd`";
        self.report(Diagnostic::error(Code::UnknownFormat, message));
        None
    }

    /// Lets another front end build this import's material, from `source`.
    #[cfg(feature = "usd")]
    fn within(
        &mut self,
        source: &Source,
        options: &ImportOptions,
        build: impl FnOnce(&mut Import<'_>) -> Option<Dag>,
    ) -> Option<Dag> {
        let mut inner = Import::new(source, options, Goal::OneOfAll);
        inner.diagnostics.clear();
        let dag = build(&mut inner);
        self.diagnostics.append(&mut inner.diagnostics);
        dag
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics
            .push(diagnostic.in_file(self.source.path()));
    }

    pub fn has_error(&self) -> bool {
        has_error(&self.diagnostics)
    }

    /// The value that is to be built in place of a material.
    pub fn output(&self) -> Option<&'a str> {
        self.options
            .output
            .as_deref()
            .filter(|_| !matches!(self.goal, Goal::Names(_)))
    }

    /// Whether the file's other materials are built too, so that their nodes are not dead.
    pub fn is_one_of_all(&self) -> bool {
        matches!(self.goal, Goal::OneOfAll)
    }

    /// One spelling for all the paths of a file.
    pub fn identify(&self, path: &Path) -> PathBuf {
        self.options.resolver.identify(path)
    }

    /// Reads another file through the resolver, and records it as a dependency.
    pub fn read(&mut self, path: &Path) -> io::Result<Source> {
        let known = self.dependencies.len();
        let source = Source::from_bytes(path, self.read_bytes(path)?);
        if self.dependencies.len() > known {
            self.diagnostics.extend(source.decoding_warning());
        }
        Ok(source)
    }

    /// [`Import::read`] for a file that is not text.
    pub fn read_bytes(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = self.options.resolver.read(path)?;
        if !self.dependencies.iter().any(|known| known == path) {
            self.dependencies.push(path.to_owned());
        }
        Ok(bytes)
    }

    /// Picks the material to build from the file's unique names. On `None` the front end stops.
    pub fn choose<'n>(&mut self, names: impl Iterator<Item = &'n str> + Clone) -> Option<usize> {
        if let Goal::Names(found) = &mut self.goal {
            *found = Some(names.map(str::to_owned).collect());
            return None;
        }
        if let Goal::All(_) = self.goal {
            let is_wanted = |name: &&str| self.options.material.as_ref().is_none_or(|x| x == name);
            self.chosen = names.clone().find(is_wanted).map(str::to_owned);
            // Only a library gets here with no material, and that is no fault of its.
            names.clone().next()?;
        }
        let list = || {
            let mut list: Vec<_> = names
                .clone()
                .take(9)
                .map(|name| format!("`{name}`"))
                .collect();
            list.iter_mut()
                .skip(8)
                .for_each(|last| *last = "...".into());
            list.join(", ")
        };
        let Some(first) = names.clone().next() else {
            self.report(Diagnostic::error(
                Code::NoMaterial,
                "the file has no material",
            ));
            return None;
        };
        let Some(wanted) = &self.options.material else {
            if let count @ 2.. = names.clone().count() {
                let message =
                    format!("the file has {count} materials; taking the first, `{first}`");
                let note = Diagnostic::new(Severity::Note, Code::SeveralMaterials, message);
                self.report(note.with_help(format!("`--material` picks one of {}", list())));
            }
            return Some(0);
        };
        let position = names.clone().position(|name| name == wanted);
        let ends_so = |&(_, name): &(usize, &str)| {
            let start = name.strip_suffix(wanted.as_str());
            start.is_some_and(|start| start.starts_with('/') && start.ends_with('/'))
        };
        if position.is_none() {
            match Vec::from_iter(names.clone().enumerate().filter(ends_so).take(2))[..] {
                [(position, _)] => return Some(position),
                [(_, one), (_, other)] => {
                    let message = format!("`{wanted}` may be `{one}` or `{other}`");
                    let error = Diagnostic::error(Code::Ambiguous, message);
                    self.report(error.with_help("give more of its path"));
                    return None;
                }
                _ => {}
            }
            let error = Diagnostic::error(
                Code::UnknownName,
                format!("there is no material `{wanted}`"),
            );
            self.report(
                error
                    .suggesting(wanted, names.clone())
                    .with_help(format!("the file has {}", list())),
            );
        }
        position
    }

    /// Finishes the DAG, unless an error has been reported.
    pub fn finish(
        &mut self,
        builder: Builder,
        root: NodeId,
        properties: Properties,
    ) -> Option<Dag> {
        if self.has_error() {
            return None;
        }
        let finished = builder.finish(root, properties);
        finished
            .map_err(|error| self.diagnostics.extend(error.into_diagnostics()))
            .ok()
    }
}
