use std::path::PathBuf;
use std::sync::Arc;

use matdag::export::{ExportOptions, export};
use matdag::{Code, Dag, Diagnostic, Error, ImportOptions, Scene};

use crate::input::{InputArgs, folder_of, has_extension, open};
use crate::output;
use crate::report::{Failure, Reporter};

/// Writes materials as glTF, with their geometry, as MaterialX or as a graph asset
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    matdag export fixtures/usd/crate.usda -o crate.glb --size 64\n  \
    matdag export fixtures/painted_metal.json -o painted_metal.mtlx")]
pub struct Args {
    /// A graph asset, MaterialX, glTF, USD, a JSON dump or an instance asset
    file: PathBuf,
    /// The `.glb`, `.gltf`, `.mtlx` or `.json` file to write
    #[arg(short, long, value_name = "OUT")]
    out: PathBuf,
    /// For glTF: takes the geometry of this glTF or USD file, in place of the source's or a sphere
    #[arg(long, value_name = "FILE")]
    mesh: Option<PathBuf>,
    /// For glTF: the width and height of the images that have to be baked
    #[arg(long, value_name = "N", default_value_t = ExportOptions::default().size,
        value_parser = clap::value_parser!(u32).range(1..=8192))]
    size: u32,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<(), Failure> {
    let is_gltf = has_extension(&args.out, &["glb", "gltf"]);
    let is_materialx = has_extension(&args.out, &["mtlx"]);
    if !is_gltf && !is_materialx && !has_extension(&args.out, &["json"]) {
        return Err(Failure::Usage(
            "the output must end in `.glb`, `.gltf`, `.mtlx` or `.json`".into(),
        ));
    } else if !is_gltf && args.mesh.is_some() {
        return Err(Failure::Usage(
            "only glTF holds geometry, so `--mesh` is only for glTF".into(),
        ));
    }
    let mut scene = if is_gltf { args.scene(reporter)? } else { None };
    let is_worn = |name: &str| {
        let mut meshes = scene.iter().flat_map(|own| &own.meshes);
        meshes.any(|mesh| mesh.material.as_deref() == Some(name))
    };
    let mut materials = match args.input.material {
        None if scene.is_some() || is_materialx => {
            args.several(|name| !is_gltf || is_worn(name), reporter)?
        }
        _ => Vec::new(),
    };
    if materials.is_empty() {
        let dag = args
            .input
            .load(&args.file, &args.import_options(), reporter)?;
        if let Some(scene) = &mut scene {
            scene.narrow_to(&dag.properties().name);
        }
        materials.push(dag);
    }
    output::check([args.out.as_path()])?;

    let mut options = ExportOptions::default();
    (options.size, options.scene) = (args.size, scene.map(Arc::new));
    options.image_folder = folder_of(&args.file).to_owned();
    options.resolver = output::GUARD.clone();
    let exported =
        export(&materials, &args.out, &options).map_err(|error| error.in_file(&args.file))?;
    reporter.show_in(&args.file, exported.diagnostics().to_vec());
    output::write_all(&Vec::from_iter(exported.files()))
}

impl Args {
    fn import_options(&self) -> ImportOptions {
        let mut options = self.input.import_options();
        // MaterialX takes the closures, where glTF takes the fixed surface.
        options.lighting = has_extension(&self.out, &["mtlx"]);
        options
    }

    fn scene(&self, reporter: &Reporter) -> Result<Option<Scene>, Error> {
        if let Some(file) = &self.mesh {
            return self.input.load_scene(file, reporter).map(Some);
        } else if !has_extension(&self.file, &["gltf", "glb", "usd", "usda", "usdc", "usdz"]) {
            return Ok(None);
        }
        let scene = matdag::import_scene(&open(&self.file)?, &self.input.import_options())?;
        reporter.show(&scene.warnings);
        Ok(Some(scene).filter(|own| !own.meshes.is_empty()))
    }

    /// The file's materials that are wanted, unless none can be read. `--set` goes to each that
    /// has the parameter.
    fn several(
        &self,
        is_wanted: impl Fn(&str) -> bool,
        reporter: &Reporter,
    ) -> Result<Vec<Dag>, Error> {
        let (source, options) = (open(&self.file)?, self.import_options());
        let (mut imported, mut failures) = (Vec::new(), Vec::new());
        matdag::with_materials(&source, &options, |materials| {
            reporter.show(materials.warnings());
            for material in materials.iter().filter(|own| is_wanted(own.name())) {
                match material.import() {
                    Ok(own) => imported.push(own),
                    Err(error) => {
                        failures.push(format!("`{}` is left out: {error}", material.name()))
                    }
                }
            }
        })?;
        if !imported.is_empty() {
            let warning = |message| Diagnostic::warning(Code::Dropped, message);
            reporter.show_in(&self.file, failures.into_iter().map(warning));
        }
        let takes = |dag: &Dag, (name, value): &(String, String)| {
            dag.clone().set_default_from_text(name, value).is_ok()
        };
        let mut refused = self.input.set.clone();
        refused.retain(|setting| !imported.iter().any(|own| takes(&own.dag, setting)));
        let accept = |own: matdag::Imported| {
            let mut input = self.input.clone();
            input
                .set
                .retain(|setting| refused.contains(setting) || takes(&own.dag, setting));
            input.accept(own, &self.file, reporter)
        };
        imported.into_iter().map(accept).collect()
    }
}
