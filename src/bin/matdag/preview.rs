use std::path::{Path, PathBuf};
use std::sync::Arc;

use matdag::runtime::{Gpu, PreviewOptions, Previewer, Shape};
use matdag::{Code, Diagnostic, Error, Image, ImportOptions, Instance, Resolver, Scene};

use crate::compile::{CompileArgs, compile};
use crate::input::{InputArgs, folder_of, named, open};
use crate::output::{self, GUARD};
use crate::report::{Failure, Reporter};

/// Renders a material to a PNG
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    matdag preview fixtures/painted_metal.json --set worn=true -o worn.png\n  \
    matdag preview fixtures/looks/pearl.mtlx --distilled --orbit 30,10 --size 128 -o pearl.png")]
pub struct Args {
    /// A material, an instance asset or a cooked file; several make a contact sheet
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The PNG to write
    #[arg(short, long, value_name = "OUT.png")]
    out: PathBuf,
    /// What to show it on
    #[arg(long, default_value_t, value_parser = named(Shape::ALL, Shape::name))]
    shape: Shape,
    /// Shows it on the meshes of a glTF or USD file
    #[arg(long, value_name = "FILE", conflicts_with = "shape")]
    mesh: Option<PathBuf>,
    /// Shows the meshes of FILE itself, each in its own material
    #[arg(long, conflicts_with_all = ["shape", "mesh", "material"])]
    scene: bool,
    /// The width and height of each material's picture, in pixels
    #[arg(long, value_name = "N", default_value_t = PreviewOptions::default().size, value_parser = clap::value_parser!(u32).range(1..=4096))]
    size: u32,
    /// Shows base colour plus emissive, with no lighting
    #[arg(long, conflicts_with_all = ["distilled", "environment", "exposure"])]
    flat: bool,
    /// Shows the fixed surface to the right of the material's own lighting
    #[arg(long)]
    distilled: bool,
    /// An equirectangular HDR or EXR panorama, in place of the studio
    #[arg(long, value_name = "IMAGE")]
    environment: Option<PathBuf>,
    /// Brightens the picture
    #[arg(
        long,
        value_name = "STOPS",
        default_value_t = 0.0,
        allow_negative_numbers = true
    )]
    exposure: f32,
    /// Puts the camera this many degrees around from +z, and up
    #[arg(long, value_name = "AROUND,UP", value_parser = angles, allow_hyphen_values = true)]
    orbit: Option<[f32; 2]>,
    /// The field of view; the camera's distance makes up for it
    #[arg(long, value_name = "DEGREES", default_value_t = PreviewOptions::default().field_of_view)]
    fov: f32,
    /// Magnifies the middle of the picture
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0)]
    zoom: f32,
    /// The time that the material sees
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0)]
    time: f32,
    #[command(flatten)]
    shader: CompileArgs,
    #[command(flatten)]
    input: InputArgs,
}

fn angles(text: &str) -> Result<[f32; 2], &'static str> {
    let parse =
        |(around, up): (&str, &str)| Some([around.trim().parse().ok()?, up.trim().parse().ok()?]);
    text.split_once(',')
        .and_then(parse)
        .ok_or("expected two angles, such as 30,15")
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<(), Failure> {
    if args.scene && args.files.len() > 1 {
        return Err(Failure::Usage("`--scene` shows one file".into()));
    }
    let mut options = PreviewOptions::default();
    (options.shape, options.size, options.time) = (args.shape, args.size, args.time);
    (options.flat, options.distilled, options.exposure) =
        (args.flat, args.distilled, args.exposure);
    (options.orbit, options.field_of_view, options.zoom) = (args.orbit, args.fov, args.zoom);
    let mesh = args
        .mesh
        .as_ref()
        .or(args.files.first().filter(|_| args.scene));
    options.mesh = mesh
        .map(|file| args.input.load_scene(file, reporter).map(Arc::new))
        .transpose()?;
    options.environment = args
        .environment
        .as_deref()
        .map(|file| panorama(file, reporter))
        .transpose()?;

    let scene = options.mesh.as_deref().filter(|_| args.scene);
    let (mut materials, mut instances) = (Vec::new(), Vec::new());
    for file in &args.files {
        match scene {
            Some(scene) => materials = args.worn(scene, file, reporter)?,
            None => instances.push(args.load(file, reporter)?),
        }
    }
    let mut previewer = Previewer::new(&Gpu::headless()?);
    let picture = match scene {
        Some(scene) => previewer.render_scene(scene, &materials, &options),
        None => previewer.render(&instances, &options),
    };
    reporter.show(&previewer.runtime().take_warnings());
    output::write(&args.out, picture?.encode()?)
}

impl Args {
    fn import_options(&self) -> ImportOptions {
        let mut options = self.input.import_options();
        options.lighting = !self.flat && !self.distilled;
        options
    }

    fn load(&self, file: &Path, reporter: &Reporter) -> Result<Instance, Error> {
        self.shader.load_with(
            file,
            &self.input,
            &self.import_options(),
            !self.flat,
            reporter,
        )
    }

    /// The materials that the scene's meshes wear. One that fails is shown as grey.
    fn worn(
        &self,
        scene: &Scene,
        file: &Path,
        reporter: &Reporter,
    ) -> Result<Vec<(String, Instance)>, Error> {
        let mut options = self.shader.options();
        options.lighting |= !self.flat;
        matdag::with_materials(&open(file)?, &self.import_options(), |materials| {
            let is_worn = |name| {
                scene
                    .meshes
                    .iter()
                    .any(|mesh| mesh.material.as_deref() == Some(name))
            };
            let load = |material: matdag::Material<'_>| {
                let dag = material
                    .import()
                    .and_then(|own| self.input.accept(own, file, reporter));
                let compiled = dag.and_then(|dag| compile(&dag, file, &options, reporter));
                let compiled = compiled.inspect_err(|error| {
                    let message = format!("`{}` is shown as grey: {error}", material.name());
                    reporter.show(&[Diagnostic::warning(Code::Dropped, message).in_file(file)]);
                });
                let instance = Instance::new(compiled.ok()?).with_image_folder(folder_of(file));
                Some((material.name().to_owned(), instance))
            };
            materials
                .iter()
                .filter(|own| is_worn(own.name()))
                .filter_map(load)
                .collect()
        })
    }
}

fn panorama(file: &Path, reporter: &Reporter) -> Result<Arc<Image>, Diagnostic> {
    let unread = |cause| Diagnostic::error(Code::Io, format!("cannot read the file: {cause}"));
    let image = GUARD
        .read(file)
        .map_err(unread)
        .and_then(|bytes| Image::decode(file, &bytes));
    let image = image.map_err(|error| error.in_file(file))?;
    if image.width().abs_diff(2 * image.height()) > 1 {
        let message = "the image is not twice as wide as high, but is taken as equirectangular";
        reporter.show(&[Diagnostic::warning(Code::Ambiguous, message).in_file(file)]);
    }
    Ok(Arc::new(image))
}
