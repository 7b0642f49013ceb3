//! `view`: this thread reads the material after each save, and others answer the page.

mod images;
mod latest;
mod server;
mod watch;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use matdag::backend::cpu::Evaluator;
use matdag::inspect::{Inspection, Picture, live_update};
use matdag::{Code, Dag, Diagnostic, Error, Source};

use crate::compile::CompileArgs;
use crate::dump::Pair;
use crate::input::{InputArgs, already_cooked, folder_of, open};
use crate::output;
use crate::report::{Failure, Reporter};
use images::Images;
use latest::{Latest, Subject};
use watch::{Files, Watch};

/// How long an error is held back, since the file may be in the middle of a save.
const DOUBT: Duration = Duration::from_millis(60);

/// Opens the inspector in a browser, and follows each save
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  matdag view fixtures/painted_metal.json\n  \
    matdag view fixtures/looks/car_paint.mtlx --no-open"
)]
pub struct Args {
    /// A graph asset, MaterialX, glTF, USD, a JSON dump or an instance asset
    file: PathBuf,
    /// The port of 127.0.0.1 to listen on [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The width and height of the picture, in pixels
    #[arg(long, value_name = "N", default_value_t = Picture::SIZE,
        value_parser = clap::value_parser!(u32).range(1..=i64::from(Picture::MAX_SIZE)))]
    size: u32,
    /// Only prints the address
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    compile: CompileArgs,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<(), Failure> {
    if args.input.cooked(&open(&args.file)?)?.is_some() {
        return Err(already_cooked(&args.file, "shown as a graph").into());
    }
    let latest = Arc::new(Latest::new());
    let address = server::start(args.port.unwrap_or(0), latest.clone())?;
    let url = format!("http://{address}/");
    output::print(format!("{url}\n"))?;
    if !args.no_open
        && let Err(cause) = opener::open_browser(&url)
    {
        let warning = Diagnostic::warning(Code::Io, format!("cannot start a browser: {cause}"));
        reporter.show(&[warning.with_help(format!("open {url} yourself"))]);
    }
    args.follow(&latest, reporter)
}

impl Args {
    fn follow(&self, latest: &Latest, reporter: &Reporter) -> Result<(), Failure> {
        let mut images = Arc::new(Images::new(folder_of(&self.file)));
        let (mut last_good, mut reported) = (None, Vec::new());
        loop {
            let watch = Watch::new()?;
            let mut problems = match self.read(watch.files(), &images) {
                Ok((dag, inspection, warnings)) => {
                    images = Arc::new(images.only_of(dag.parameters()));
                    last_good = Some((Arc::new(dag), inspection));
                    warnings
                }
                Err(_) if watch.changes_within(DOUBT) => continue,
                Err(error) => error.diagnostics().to_vec(),
            };
            problems.extend(watch.files().take_warnings());
            let problems = Vec::from_iter(problems.into_iter().map(|x| x.in_file(&self.file)));

            let subject = last_good.as_ref().map(|(dag, _)| Subject {
                dag: dag.clone(),
                size: self.size,
                images: images.clone(),
                files: watch.files().clone(),
            });
            let inspection = last_good.as_ref().map(|(_, inspection)| inspection);
            latest.publish(&live_update(inspection, &problems), subject);

            let texts = Vec::from_iter(problems.iter().map(Diagnostic::to_string));
            if std::mem::replace(&mut reported, texts) != reported {
                reporter.show(&problems);
            }
            watch.wait_for_save();
        }
    }

    /// The material, what the page shows of it, and the warnings.
    fn read(
        &self,
        files: &Arc<Files>,
        images: &Images,
    ) -> Result<(Dag, Inspection, Vec<Diagnostic>), Error> {
        let mut options = self.compile.import_options(&self.input);
        options.resolver = files.clone();
        files.follow(&self.file);
        let pair = Pair::load(&self.input, &Source::open(&self.file)?, &options)?;
        let bind = |evaluator: &mut Evaluator| images.bind(evaluator, &**files);
        let (inspection, warnings) =
            Inspection::new(&pair.dag, &pair.authored, &self.compile.options(), bind)?;
        Ok((pair.dag, inspection, [pair.warnings, warnings].concat()))
    }
}
