//! Times matdag against its peers. `docs/performance.md` has the commands and the method.

mod compilers;
mod documents;
#[cfg(feature = "table")]
mod table;
mod timing;

use std::path::Path;
use std::process::ExitCode;

use compilers::Race;
use timing::median;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        #[cfg(feature = "table")]
        ["--table", shared, parts @ ..] => table::print(Path::new(shared), parts),
        #[cfg(feature = "table")]
        ["--build", shape, nodes] if let Ok(nodes) = nodes.parse() => {
            table::print_one_build(shape, nodes)
        }
        [folder] if !folder.starts_with('-') => race_folder(Path::new(folder)),
        _ => {
            eprintln!("usage: DIR, or with `--features table`: --table SHARED [PART...]");
            return ExitCode::from(2);
        }
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn race_folder(folder: &Path) -> Result<()> {
    println!(
        "{:>10} {:>12} {:>8}  file",
        "matdag µs", "shadewire µs", "ratio"
    );
    let mut ratios = Vec::new();
    for document in documents::under(folder)? {
        let name = document.path.strip_prefix(folder)?.display();
        match Race::run(&document, compilers::ours) {
            Ok(race) => {
                let [ours, theirs] = [race.ours, race.theirs].map(|seconds| seconds * 1e6);
                println!("{ours:10.1} {theirs:12.1} {:7.1}x  {name}", race.ratio());
                ratios.push(race.ratio());
            }
            Err(refusers) => println!("{:>32}  {name}: refused by {refusers}", "-"),
        }
    }
    let middle = median(&ratios).ok_or("there is no .mtlx file that both compile")?;
    println!(
        "{} files, lowest {:.1}x",
        ratios.len(),
        timing::lowest(&ratios)
    );
    println!("median {middle:.1}x");
    Ok(())
}
