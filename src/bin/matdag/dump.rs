use std::path::{Path, PathBuf};

use matdag::backend::cpu::Evaluator;
use matdag::backend::wgsl::Sampling;
use matdag::inspect::{self, DumpFormat, Stage};
use matdag::{
    BuildOptions, Code, Dag, Diagnostic, Error, FileSystem, ImportOptions, Imported, Instance,
    Output, Parameter, Source, limits,
};

use crate::compile::CompileArgs;
use crate::input::{InputArgs, already_cooked, folder_of, named, open};
use crate::output::{GUARD, OutputArgs};
use crate::report::{Failure, Reporter};

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Form {
    /// One line a node
    #[default]
    Text,
    /// Expression trees, split at temporaries
    Tree,
    /// A graph for Graphviz
    Dot,
    /// Input to every command
    Json,
    /// The inspector, a page that shows both stages
    Html,
}

/// Shows a material's DAG or instruction list
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  matdag dump fixtures/painted_metal.json --stage ir\n  \
    matdag dump fixtures/inspect/tiles.json --format html -o tiles.html"
)]
pub struct Args {
    /// A graph asset, MaterialX, glTF, USD, a JSON dump, an instance asset or a cooked file
    file: PathBuf,
    /// What to show
    #[arg(long, default_value = "dag", value_parser = named(Stage::ALL, Stage::name))]
    stage: Stage,
    /// How to show it
    #[arg(long, value_enum, default_value_t)]
    format: Form,
    /// Reaches each shared call through a temporary, and shows their table
    #[arg(long)]
    temporaries: bool,
    /// Names the authored nodes that each node stands for
    #[arg(long)]
    provenance: bool,
    /// Cuts out the lambda of one output of the surface, or of a value that `eval` can name
    #[arg(long, value_name = "NAME")]
    output: Option<String>,
    #[command(flatten)]
    out: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    compile: CompileArgs,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<(), Failure> {
    let text = dump(args, reporter).map_err(|error| error.in_file(&args.file))?;
    // JSON is input to other commands.
    if args.format == Form::Json && text.len() as u64 > limits::FILE_BYTES {
        let limit = limits::FILE_BYTES >> 20;
        let message =
            format!("the dump would pass the limit of {limit} MiB, and could not be read");
        return Err(Diagnostic::error(Code::Limit, message)
            .in_file(&args.file)
            .into());
    }
    args.out.write(text)
}

fn dump(args: &Args, reporter: &Reporter) -> Result<String, Error> {
    let source = open(&args.file)?;
    let format = match args.format {
        Form::Text => Some(DumpFormat::Text),
        Form::Tree => Some(DumpFormat::Tree),
        Form::Dot => Some(DumpFormat::Dot),
        Form::Json => Some(DumpFormat::Json),
        Form::Html => None,
    };
    if let Some(cooked) = args.input.cooked(&source)? {
        let needs_dag =
            args.stage != Stage::Ir || args.output.is_some() || args.temporaries || args.provenance;
        let refusal = || {
            already_cooked(
                &args.file,
                "shown as a graph or a page, only as text with `--stage ir`",
            )
        };
        let format = format.filter(|_| !needs_dag).ok_or_else(refusal)?;
        let cooked = match args.out.file() {
            Some(out) if format == DumpFormat::Json => rebased(cooked, folder_of(out))?,
            _ => cooked,
        };
        return Ok(inspect::dump_program(cooked.to_material().ir(), format));
    }
    let mut options = args.compile.import_options(&args.input);
    options.build.provenance = args.provenance;
    options.build.use_temporaries = args.temporaries;
    let Some(format) = format else {
        return inspector(args, &source, &options, reporter);
    };
    let imported = import(args, &source, &options)?;
    let mut dag = args.input.accept(imported, &args.file, reporter)?;
    if args.compile.lighting {
        dag = dag.lower()?;
    }
    if args.compile.sampling == Sampling::Gradient {
        dag = dag.differentiate()?;
    }
    // JSON is input to other commands, so it keeps its switches unless a variant is asked for.
    let is_set = |switch: &Parameter| args.input.set.iter().any(|(name, _)| *name == switch.name);
    let mut switches = dag.parameters().iter().filter(|x| x.is_static_switch());
    if format != DumpFormat::Json || switches.any(is_set) {
        dag = dag.default_variant()?;
    }
    if let (DumpFormat::Json, Some(out)) = (format, args.out.file()) {
        dag.rebase_images(folder_of(&args.file), folder_of(out));
    }
    Ok(inspect::dump(&dag, args.stage, format))
}

/// The same instance, with the names of its images relative to `folder`.
fn rebased(mut instance: Instance, folder: &Path) -> Result<Instance, Error> {
    for parameter in instance.material().clone().parameters() {
        if let Some(path) = instance.image(&parameter.name) {
            instance.set_texture(&parameter.name, path)?;
        }
    }
    Ok(instance.with_image_folder(folder))
}

/// The material, or the lambda that `--output` names.
fn import(args: &Args, source: &Source, options: &ImportOptions) -> Result<Imported, Error> {
    // An output of the surface goes first. Any other name is the front end's to look up.
    if let Some(output) = args.output.as_deref().and_then(Output::from_name)
        && let Ok(mut material) = matdag::import(source, options)
        && let Some(node) = material.dag.output(output)
    {
        material.dag = material.dag.lambda(node)?;
        return Ok(material);
    }
    let mut options = options.clone();
    options.output = args.output.clone();
    matdag::import(source, &options)
}

fn inspector(
    args: &Args,
    source: &Source,
    options: &ImportOptions,
    reporter: &Reporter,
) -> Result<String, Error> {
    let pair = Pair::import(&args.input, options, |own| import(args, source, own))?;
    pair.announce(&args.file, reporter);
    let folder = folder_of(&args.file);
    let load_images = |evaluator: &mut Evaluator| evaluator.load_images(folder, &FileSystem);
    let options = args.compile.options();
    let (page, warnings) = inspect::inspector(&pair.dag, &pair.authored, &options, load_images)?;
    reporter.show_in(&args.file, warnings);
    Ok(page)
}

/// A material as the inspector needs it.
pub struct Pair {
    /// As the flags build it.
    pub dag: Dag,
    /// As it was authored: only `--set` applies.
    pub authored: Dag,
    pub warnings: Vec<Diagnostic>,
}

impl Pair {
    pub fn load(
        input: &InputArgs,
        source: &Source,
        options: &ImportOptions,
    ) -> Result<Pair, Error> {
        let pair = Pair::import(input, options, |own| matdag::import(source, own));
        pair.map_err(|error| error.in_file(source.path()))
    }

    fn import(
        input: &InputArgs,
        options: &ImportOptions,
        import: impl Fn(&ImportOptions) -> Result<Imported, Error>,
    ) -> Result<Pair, Error> {
        let mut options = options.clone();
        options.build.provenance = true;
        let optimised = import(&options)?;
        options.build = BuildOptions::unoptimized();
        options.build.provenance = true;
        Ok(Pair {
            dag: input.bind(optimised.dag)?,
            authored: input.set_defaults(import(&options)?.dag)?,
            warnings: optimised.warnings,
        })
    }

    /// Shows the warnings, and keeps outputs from overwriting the images of `file`.
    pub fn announce(&self, file: &Path, reporter: &Reporter) {
        reporter.show(&self.warnings);
        GUARD.protect_images(self.authored.parameters(), folder_of(file));
    }
}
