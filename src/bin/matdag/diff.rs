use std::path::PathBuf;

use matdag::{Error, FileSystem, ImportOptions, inspect};

use crate::compile::CompileArgs;
use crate::dump::Pair;
use crate::input::{InputArgs, folder_of, open};
use crate::output::OutputArgs;
use crate::report::{Failure, Reporter};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Form {
    /// A paragraph for each difference
    #[default]
    Text,
    /// The inspector, with both graphs and the places where they part
    Html,
}

/// Compares two materials by structure, ignoring names and order
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  matdag diff fixtures/painted_metal.json fixtures/textured.json\n  \
    matdag diff fixtures/three_ways/tiles.json fixtures/three_ways/tiles.gltf --format html -o diff.html"
)]
pub struct Args {
    /// A graph asset, MaterialX, glTF, USD, a JSON dump or an instance asset
    a: PathBuf,
    /// The file to compare it with
    b: PathBuf,
    /// The material to take from B, if not the one that `--material` names
    #[arg(long, value_name = "NAME")]
    material_b: Option<String>,
    /// How to show the differences
    #[arg(long, value_enum, default_value_t)]
    format: Form,
    #[command(flatten)]
    out: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    compile: CompileArgs,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<(), Failure> {
    let mut of_a = args.compile.import_options(&args.input);
    of_a.build.provenance = true;
    let mut of_b = of_a.clone();
    of_b.material = args.material_b.clone().or(of_b.material);
    args.out.write(match args.format {
        Form::Text => {
            let a = args.input.load(&args.a, &of_a, reporter)?;
            let b = args.input.load(&args.b, &of_b, reporter)?;
            inspect::diff(&a, &b, &args.compile.options())?.to_string()
        }
        Form::Html => page(args, [&of_a, &of_b], reporter)?,
    })
}

fn page(args: &Args, options: [&ImportOptions; 2], reporter: &Reporter) -> Result<String, Error> {
    let files = [&args.a, &args.b];
    let load = |side: usize| {
        let pair = Pair::load(&args.input, &open(files[side])?, options[side]);
        pair.inspect(|pair| pair.announce(files[side], reporter))
    };
    let (a, b) = (load(0)?, load(1)?);
    let sides = [&a, &b].map(|pair| (&pair.dag, &pair.authored));
    let (page, warnings) =
        inspect::diff_inspector(sides, &args.compile.options(), |side, evaluator| {
            evaluator.load_images(folder_of(files[side]), &FileSystem)
        })?;
    for (file, warnings) in files.into_iter().zip(warnings) {
        reporter.show_in(file, warnings);
    }
    Ok(page)
}
