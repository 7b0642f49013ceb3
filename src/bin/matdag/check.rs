use std::path::{Path, PathBuf};

use matdag::{Code, Diagnostic, Error};

use crate::compile::{CompileArgs, compile};
use crate::explain::surface_error;
use crate::input::{InputArgs, folder_of, open};
use crate::report::{Failure, Reporter};

/// Reports the problems of every material in each file
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  matdag check fixtures/painted_metal.json fixtures/materialx/stained_wood.mtlx"
)]
pub struct Args {
    /// Graph assets, MaterialX, glTF, USD, JSON dumps or instance assets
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
    matdag::with_materials(&open(file)?, &shader.import_options(input), |materials| {
        reporter.show(materials.warnings());
        if materials.is_empty() && !materials.is_library() {
            let error = Diagnostic::error(Code::NoMaterial, "the file has no material");
            fail(error.in_file(file).into());
        }
        for material in materials.iter() {
            let dag = (material.import()).and_then(|own| input.accept(own, file, reporter));
            let checked = dag.and_then(|dag| {
                let compiled = compile(&dag, file, &shader.options(), reporter)?;
                reporter.show_in(file, compiled.missing_images(folder_of(file)));
                // Without its images a material is not what its author sees.
                if !shader.lighting
                    && let Some((error, true)) = surface_error(&dag, file)?
                {
                    reporter.show_in(file, error.warning());
                }
                Ok(())
            });
            checked.unwrap_or_else(&mut *fail);
        }
    })
}
