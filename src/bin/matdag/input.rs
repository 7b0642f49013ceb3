//! The flags that say how a material is read, which all commands share.

use std::path::{Path, PathBuf};

use matdag::{
    BuildOptions, Code, Dag, Diagnostic, Error, ImportOptions, Imported, Instance, Math, Source,
};

use crate::optimizer::CHECKED;
pub use crate::optimizer::RuleArgs;
use crate::output::GUARD;
use crate::report::Reporter;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Mode {
    /// Parameters stay editable
    #[default]
    Class,
    /// Parameter values are baked in
    Instance,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Reading a material")]
pub struct InputArgs {
    /// The material to take from a file with several
    #[arg(long, value_name = "NAME")]
    pub material: Option<String>,
    /// Whether parameters stay editable
    #[arg(long, value_enum, default_value_t)]
    pub mode: Mode,
    /// Gives a parameter or static switch a value
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    /// Switches off CSE, folding, hoisting and all rules
    #[arg(long)]
    pub no_optimize: bool,
    /// What rules may assume about floats
    #[arg(long, default_value = "fast", value_parser = named(Math::ALL, Math::name))]
    pub math: Math,
    /// Switches off `cse`, `fold`, `hoist`, all `rules`, a group or a rule; see `matdag rules`
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub disable: Vec<String>,
    /// Switches one back on, after `--no-optimize` and `--disable`
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub enable: Vec<String>,
    #[command(flatten)]
    pub files: RuleArgs,
    /// A folder with MaterialX includes and vendor definitions; adds to MATERIALX_SEARCH_PATH
    #[arg(long, value_name = "DIR")]
    pub search_path: Vec<PathBuf>,
    /// Selects a USD variant wherever it is offered; `/prim{SET=NAME}` selects it on one prim
    #[arg(long, value_name = "SET=NAME")]
    pub variant: Vec<String>,
    /// Decodes MaterialX's sRGB images by texture format, not in the shader
    #[arg(long)]
    pub srgb_textures: bool,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

/// A flag's parser for one of the library's enums.
pub fn named<T: Copy + Send + Sync + 'static>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl clap::builder::TypedValueParser<Value = T> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    PossibleValuesParser::new(all.iter().map(|&variant| name(variant))).try_map(move |text| {
        all.iter()
            .copied()
            .find(|&variant| name(variant) == text)
            .ok_or("unknown value")
    })
}

impl InputArgs {
    pub fn import_options(&self) -> ImportOptions {
        let mut options = ImportOptions::default();
        if self.no_optimize {
            options.build = BuildOptions::unoptimized();
        }
        self.files.add_to(&mut options.build);
        if self.no_optimize {
            options.build.disable("rules").expect("it is a switch");
        }
        options.build.math = self.math;
        self.disable
            .iter()
            .for_each(|name| options.build.disable(name).expect(CHECKED));
        self.enable
            .iter()
            .for_each(|name| options.build.enable(name).expect(CHECKED));
        options.resolver = GUARD.clone();
        options.material = self.material.clone();
        options.variants = self.variant.clone();
        options.srgb_textures = self.srgb_textures;
        options.search_paths = self.search_path.clone();
        options.with_materialx_search_path()
    }

    /// Imports `file` as the flags say and shows the warnings, then applies `--set` and `--mode`.
    pub fn load(
        &self,
        file: &Path,
        options: &ImportOptions,
        reporter: &Reporter,
    ) -> Result<Dag, Error> {
        self.load_source(&open(file)?, options, reporter)
    }

    pub fn load_source(
        &self,
        source: &Source,
        options: &ImportOptions,
        reporter: &Reporter,
    ) -> Result<Dag, Error> {
        self.accept(matdag::import(source, options)?, source.path(), reporter)
    }

    /// Shows the warnings of what was imported from `file`, then applies `--set` and `--mode`.
    pub fn accept(
        &self,
        imported: Imported,
        file: &Path,
        reporter: &Reporter,
    ) -> Result<Dag, Error> {
        reporter.show(&imported.warnings);
        GUARD.protect_images(imported.dag.parameters(), folder_of(file));
        let dag = self
            .bind(imported.dag)
            .map_err(|error| error.in_file(file))?;
        GUARD.protect_images(dag.parameters(), folder_of(file));
        Ok(dag)
    }

    /// Reads the meshes of `file`, and shows the warnings. It has to have one.
    pub fn load_scene(&self, file: &Path, reporter: &Reporter) -> Result<matdag::Scene, Error> {
        let scene = matdag::import_scene(&open(file)?, &self.import_options())?;
        reporter.show(&scene.warnings);
        if scene.meshes.is_empty() {
            return Err(
                Diagnostic::error(Code::MissingInput, "the file has no triangles")
                    .in_file(file)
                    .into(),
            );
        }
        Ok(scene)
    }

    /// A cooked material with `--set` applied; `None` if `source` does not lead to one.
    pub fn cooked(&self, source: &Source) -> Result<Option<Instance>, Error> {
        let Some(mut instance) = Instance::from_cooked_with(source, &**GUARD)? else {
            return Ok(None);
        };
        let name = &instance.material().properties().name;
        if let Some(wanted) = self.material.as_ref().filter(|&wanted| wanted != name) {
            let message = format!("there is no material `{wanted}`, only `{name}`");
            return Err(Diagnostic::error(Code::UnknownName, message)
                .in_file(source.path())
                .into());
        }
        let rebuilds = self.mode == Mode::Instance
            || self.no_optimize
            || self.math != Math::default()
            || !self.variant.is_empty()
            || !self.files.is_empty()
            || self.srgb_textures;
        if rebuilds || !self.disable.is_empty() || !self.enable.is_empty() {
            return Err(already_cooked(source.path(), "built in another way"));
        }
        for (name, value) in &self.set {
            instance
                .set_from_text(name, value)
                .map_err(|error| error.in_file(source.path()))?;
        }
        let material = instance.material();
        GUARD.protect_images(material.parameters(), instance.image_folder());
        let present = material
            .parameters()
            .iter()
            .flat_map(|own| instance.images(&own.name));
        present.for_each(|image| GUARD.protect(image));
        Ok(Some(instance))
    }

    /// Applies `--set`.
    pub fn set_defaults(&self, mut dag: Dag) -> Result<Dag, Error> {
        for (name, value) in &self.set {
            dag.set_default_from_text(name, value)?;
        }
        Ok(dag)
    }

    /// Applies `--set` and `--mode`.
    pub fn bind(&self, dag: Dag) -> Result<Dag, Error> {
        let dag = self.set_defaults(dag)?;
        if self.mode == Mode::Instance {
            dag.instantiate()
        } else {
            Ok(dag)
        }
    }
}

/// Reads a file that the command line names, and keeps every output from overwriting it.
pub fn open(file: &Path) -> Result<Source, Error> {
    GUARD.protect(file);
    Source::open(file)
}

pub fn already_cooked(file: &Path, wish: &str) -> Error {
    let error = Diagnostic::error(
        Code::Unsupported,
        format!("a cooked material cannot be {wish}"),
    );
    error.with_help("use its source").in_file(file).into()
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let own = path.extension().unwrap_or_default();
    extensions
        .iter()
        .any(|other| own.eq_ignore_ascii_case(other))
}
