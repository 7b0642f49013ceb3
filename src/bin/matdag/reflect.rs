use std::path::PathBuf;

use matdag::backend::wgsl::{Language, TargetReflection};

use crate::compile::{CompileArgs, one_of};
use crate::input::{InputArgs, open};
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
    /// Adds the entry points and resources of the module in these languages [default: with --host, wgsl]
    #[arg(long, value_delimiter = ',', value_parser = one_of(Language::ALL, Language::name))]
    target: Vec<Language>,
    /// WGSL with an engine's own entry points, which take the place of the preview's
    #[arg(long, value_name = "FILE")]
    host: Option<PathBuf>,
    #[command(flatten)]
    shader: CompileArgs,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(serde::Serialize)]
struct Reflection<M> {
    #[serde(flatten)]
    material: M,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    translations: Vec<TargetReflection>,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<(), Failure> {
    let instance = args.shader.load(&args.file, &args.input, reporter)?;
    let material = instance.to_material();
    let host = args.host.as_deref().map(open).transpose()?;
    let targets = match &args.target[..] {
        [] if host.is_some() => &[Language::Wgsl],
        targets => targets,
    };
    let mut translations = Vec::new();
    for &target in targets {
        let module = material.shader().module(host.as_ref());
        let texts = module.and_then(|module| module.translate(target, None));
        let texts = texts.map_err(|error| error.in_file(&args.file))?;
        translations.extend(texts.into_iter().map(|own| own.reflection));
    }
    let material = material.reflection();
    let json = serde_json::to_string_pretty(&Reflection {
        material,
        translations,
    });
    args.out.write(json.expect("every key is a string") + "\n")
}
