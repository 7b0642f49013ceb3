use std::path::{Path, PathBuf};

use matdag::{Error, Source};

use crate::compile::{CompileArgs, compile};
use crate::input::InputArgs;
use crate::report::{Failure, Reporter};

/// Reports the problems of every material in each file
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  matdag check fixtures/painted_metal.json fixtures/materialx/stained_wood.mtlx"
)]
pub struct Args {
    /// Graph assets, MaterialX, glTF, JSON dumps or instance assets
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    shader: CompileArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<(), Failure> {
    let mut passed = true;
    let mut fail = |error: Error| {
        reporter.show(error.diagnostics());
        passed = false;
    };
    for file in &args.files {
        if let Err(error) = check_file(file, args, reporter, &mut fail) {
            fail(error);
        }
    }
    if passed {
        Ok(())
    } else {
        Err(Failure::Reported)
    }
}

fn check_file(
    file: &Path,
    Args { shader, input, .. }: &Args,
    reporter: &Reporter,
    fail: &mut impl FnMut(Error),
) -> Result<(), Error> {
    let source = Source::open(file)?;
    let mut options = input.import_options();
    let mut materials = vec![options.material.clone()];
    if options.material.is_none() {
        let names = matdag::material_names(&source, &options)?;
        if !names.is_empty() {
            materials = names.into_iter().map(Some).collect();
        }
    }
    for material in materials {
        options.material = material;
        let dag = input.load_source(&source, &options, reporter);
        if let Err(error) = dag.and_then(|dag| compile(&dag, file, &shader.options(), reporter)) {
            fail(error);
        }
    }
    Ok(())
}
