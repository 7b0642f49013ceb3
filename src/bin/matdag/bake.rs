use std::path::PathBuf;

use matdag::bake::{BakeFormat, BakeOptions, bake};
use matdag::{ir, limits};

use crate::input::{InputArgs, folder_of, named};
use crate::report::{Failure, Reporter};
use crate::{eval, output};

/// Bakes a material's outputs over UV space into images, with a graph asset that uses them
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  matdag bake fixtures/procedural.json -o baked --size 256 --format png16"
)]
pub struct Args {
    /// A graph asset, MaterialX, glTF, USD, a JSON dump or an instance asset
    file: PathBuf,
    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// The width and height of each image
    #[arg(long, value_name = "N", default_value_t = BakeOptions::default().size,
        value_parser = clap::value_parser!(u32).range(1..=i64::from(limits::IMAGE_SIDE)))]
    size: u32,
    /// The kind of image
    #[arg(long, default_value_t, value_parser = named(BakeFormat::ALL, BakeFormat::name))]
    format: BakeFormat,
    /// Bakes over the UVs of a glTF or USD file's meshes: those that wear the material, or else all
    #[arg(long, value_name = "FILE")]
    mesh: Option<PathBuf>,
    /// Averages N by N samples in each texel
    #[arg(long, value_name = "N", default_value_t = BakeOptions::default().samples, value_parser = clap::value_parser!(u32).range(1..=8))]
    samples: u32,
    /// How far the values at the mesh's seams are continued
    #[arg(long, value_name = "TEXELS", requires = "mesh", default_value_t = BakeOptions::default().padding,
        value_parser = clap::value_parser!(u32).range(0..=256))]
    padding: u32,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<(), Failure> {
    let dag = args
        .input
        .load(&args.file, &args.input.import_options(), reporter)?;
    let evaluator = eval::evaluator(
        &ir::linearize(&dag),
        folder_of(&args.file),
        &args.file,
        reporter,
    );
    let mut options = BakeOptions::default();
    (options.size, options.format) = (args.size, args.format);
    (options.samples, options.padding) = (args.samples, args.padding);
    if let Some(file) = &args.mesh {
        let mut scene = args.input.load_scene(file, reporter)?;
        scene.narrow_to(&dag.properties().name);
        options.meshes = Some(scene.meshes.into());
    }
    let bar = reporter.progress();
    let baked = bake(&evaluator, &options, |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    let baked = baked.map_err(|error| error.in_file(&args.file))?;
    reporter.show_in(&args.file, baked.warnings().to_vec());
    let asset = baked.write_from(&args.file, &args.out, &output::GUARD)?;
    output::print(format!("{}\n", asset.display()))
}
