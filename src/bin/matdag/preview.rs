use std::path::PathBuf;

use matdag::runtime::{Gpu, PreviewOptions, Previewer, Shape};

use crate::compile::CompileArgs;
use crate::input::{InputArgs, named};
use crate::output;
use crate::report::{Failure, Reporter};

/// Renders a material to a PNG
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  matdag preview fixtures/painted_metal.json --set worn=true -o worn.png"
)]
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
    /// The width and height of each material's picture, in pixels
    #[arg(long, value_name = "N", default_value_t = PreviewOptions::default().size, value_parser = clap::value_parser!(u32).range(1..=4096))]
    size: u32,
    /// Shows base colour plus emissive, with no lighting
    #[arg(long)]
    flat: bool,
    /// The time that the material sees
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0)]
    time: f32,
    #[command(flatten)]
    shader: CompileArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<(), Failure> {
    let load = |file: &PathBuf| args.shader.load(file, &args.input, reporter);
    let instances: Vec<_> = args.files.iter().map(load).collect::<Result<_, _>>()?;
    let mut options = PreviewOptions::default();
    (options.shape, options.size) = (args.shape, args.size);
    (options.flat, options.time) = (args.flat, args.time);
    let mut previewer = Previewer::new(&Gpu::headless()?);
    let picture = previewer.render(&instances, &options);
    reporter.show(&previewer.runtime().take_warnings());
    output::write(&args.out, picture?.encode()?)
}
