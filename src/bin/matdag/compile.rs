use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use matdag::backend::wgsl::{Binding, FixedLayout, Language, Sampling};
use matdag::{
    Code, CompileOptions, CompiledMaterial, Dag, Diagnostic, Error, Hoisting, ImportOptions,
    Instance,
};

use crate::input::{InputArgs, already_cooked, folder_of, open};
use crate::output::OutputArgs;
use crate::report::{Failure, Reporter};

/// Writes a material's shader
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  matdag compile fixtures/painted_metal.json -o painted_metal.wgsl\n  \
    matdag compile fixtures/painted_metal.json --set worn=true --target spirv -o worn.spv"
)]
pub struct Args {
    /// A graph asset, MaterialX, glTF, USD, a JSON dump, an instance asset or a cooked file
    file: PathBuf,
    #[command(flatten)]
    out: OutputArgs,
    /// The shading language
    #[arg(long, default_value_t = Language::Wgsl, value_parser = one_of(Language::ALL, Language::name))]
    target: Language,
    /// WGSL with an engine's own entry points, which take the place of the preview's
    #[arg(long, value_name = "FILE", conflicts_with = "library")]
    host: Option<PathBuf>,
    /// Leaves out the entry points (WGSL only)
    #[arg(long)]
    library: bool,
    /// The one entry point that GLSL holds: vertex, fragment, compute, or a host's by name [default: fragment]
    #[arg(long)]
    entry: Option<String>,
    #[command(flatten)]
    shader: CompileArgs,
    #[command(flatten)]
    input: InputArgs,
}

/// The flags that say how a shader is written, for every command that compiles.
#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Writing a shader")]
pub struct CompileArgs {
    /// Adds the material's own answer to light
    #[arg(long)]
    pub lighting: bool,
    /// Where an instance's values are: in a uniform buffer, or in a row of a storage buffer
    #[arg(long, default_value_t, value_parser = one_of(Binding::ALL, Binding::name))]
    binding: Binding,
    /// With --binding table, makes each texture a binding array of this length (not in WebGPU)
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    texture_sets: u32,
    /// Gives all materials one bind group layout: TEXTURES,SAMPLERS or TEXTURES,ARRAYS,VOLUMES,CUBES,SAMPLERS
    #[arg(long, value_name = "COUNTS", value_parser = fixed_layout)]
    fixed_layout: Option<FixedLayout>,
    /// Where derivatives come from: neighbouring pixels, or the host, as a compute shader needs
    #[arg(long, default_value_t, value_parser = one_of(Sampling::ALL, Sampling::name))]
    pub sampling: Sampling,
    /// Makes constant outputs uniforms too, so that more materials share a shader
    #[arg(long)]
    share: bool,
    /// Computes expressions of parameters in the shader, as --no-optimize does
    #[arg(long, conflicts_with = "share")]
    no_hoist: bool,
    /// Goes in front of every module-scope name
    #[arg(long, value_name = "TEXT")]
    prefix: Option<String>,
    /// The bind group of the view and the object
    #[arg(long, value_name = "N", default_value_t = CompileOptions::default().view_group)]
    view_group: u32,
    /// The bind group of the material
    #[arg(long, value_name = "N", default_value_t = CompileOptions::default().material_group)]
    material_group: u32,
}

pub fn one_of<T: Copy + Send + Sync + 'static>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let named = move |text: String| {
        all.iter()
            .copied()
            .find(|&own| name(own) == text)
            .ok_or("unknown")
    };
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(named)
}

fn fixed_layout(text: &str) -> Result<FixedLayout, String> {
    text.parse()
        .map_err(|error: Error| error.diagnostics()[0].message().to_owned())
}

impl CompileArgs {
    pub fn options(&self) -> CompileOptions {
        let mut options = CompileOptions::default();
        if self.share {
            options.hoisting = Hoisting::Share;
        } else if self.no_hoist {
            options.hoisting = Hoisting::Off;
        }
        options.lighting = self.lighting;
        options.binding = self.binding;
        options.texture_sets = self.texture_sets;
        options.fixed_layout = self.fixed_layout;
        options.sampling = self.sampling;
        options.prefix = self.prefix.clone().unwrap_or_default();
        options.view_group = self.view_group;
        options.material_group = self.material_group;
        options
    }

    /// How to read a material for such a shader.
    pub fn import_options(&self, input: &InputArgs) -> ImportOptions {
        let mut options = input.import_options();
        options.lighting = self.lighting;
        options
    }

    /// Loads a cooked `file`, or else imports and compiles it and shows the warnings.
    pub fn load(
        &self,
        file: &Path,
        input: &InputArgs,
        reporter: &Reporter,
    ) -> Result<Instance, Error> {
        self.load_with(file, input, &self.import_options(input), false, reporter)
    }

    /// The same. With `lighting`, what is compiled gets it even without the flag.
    pub fn load_with(
        &self,
        file: &Path,
        input: &InputArgs,
        reading: &ImportOptions,
        lighting: bool,
        reporter: &Reporter,
    ) -> Result<Instance, Error> {
        let (source, mut options) = (open(file)?, self.options());
        match input.cooked(&source)? {
            Some(_) if options != CompileOptions::default() => {
                Err(already_cooked(file, "compiled in another way"))
            }
            Some(instance) => Ok(instance),
            None => {
                options.lighting |= lighting;
                let dag = input.load_source(&source, reading, reporter)?;
                let material = compile(&dag, file, &options, reporter)?;
                Ok(Instance::new(material).with_image_folder(folder_of(file)))
            }
        }
    }
}

/// Compiles the DAG that was read from `file`, and shows the warnings.
pub fn compile(
    dag: &Dag,
    file: &Path,
    options: &CompileOptions,
    reporter: &Reporter,
) -> Result<CompiledMaterial, Error> {
    let material = matdag::compile(dag, options).map_err(|error| error.in_file(file))?;
    reporter.show_in(file, material.warnings().to_vec());
    Ok(material)
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<(), Failure> {
    if args.library && args.target != Language::Wgsl {
        return Err(Failure::Usage("`--library` needs `--target wgsl`".into()));
    }
    let entry = args.entry.as_deref().unwrap_or("fragment");
    if args.host.is_none() && !matches!(entry, "vertex" | "fragment") {
        return Err(Failure::Usage(
            "without `--host`, `--entry` is `vertex` or `fragment`".into(),
        ));
    }
    let host = args.host.as_deref().map(open).transpose()?;
    if args.entry.is_some() && !matches!(args.target, Language::Glsl) {
        let message = "`--entry` has no effect: only GLSL holds a single entry point";
        reporter.show(&[Diagnostic::warning(Code::Usage, message)]);
    }
    let instance = args.shader.load(&args.file, &args.input, reporter)?;
    let shader = instance.shader();
    let wgsl = if args.library {
        shader.library()
    } else {
        shader.wgsl()
    };
    let bytes = if host.is_some() || args.target != Language::Wgsl {
        let module = shader.module(host.as_ref());
        let translations = module.and_then(|module| module.translate(args.target, Some(entry)));
        translations.map(|mut one| one.remove(0).bytes)
    } else if shader.wgsl().len() > matdag::limits::VALIDATED_BYTES {
        let message = "the shader is not validated: naga would take too long";
        reporter.show(&[Diagnostic::warning(Code::Limit, message).in_file(&args.file)]);
        Ok(wgsl.into())
    } else {
        shader.validate().map(|()| wgsl.into())
    };
    args.out
        .write(bytes.map_err(|error| error.in_file(&args.file))?)
}
