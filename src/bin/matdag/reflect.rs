use std::path::PathBuf;

use crate::compile::CompileArgs;
use crate::input::InputArgs;
use crate::output::OutputArgs;
use crate::report::{Failure, Reporter};

/// Describes a material's parameters, bindings, variants and costs as JSON
#[derive(clap::Args)]
#[command(after_help = "Example:\n  matdag reflect fixtures/painted_metal.json")]
pub struct Args {
    /// A graph asset, MaterialX, glTF, USD, a JSON dump, an instance asset or a cooked file
    file: PathBuf,
    #[command(flatten)]
    out: OutputArgs,
    #[command(flatten)]
    shader: CompileArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<(), Failure> {
    let instance = args.shader.load(&args.file, &args.input, reporter)?;
    let material = instance.to_material();
    let json = serde_json::to_string_pretty(&material.reflection());
    args.out.write(json.expect("every key is a string") + "\n")
}
