//! Setting and flushing one parameter, against compiling its material from text.
//!
//!     cargo bench --bench instances [-- FILE...]
//!
//! Each material shows its dearest parameter. The run fails if an edit allocates, or costs a
//! twentieth of a compile.

use std::hint::black_box;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use matdag::{CompiledMaterial, Error, Instance, Source, Value};

const FIXTURES: [&str; 7] = [
    "painted_metal",
    "textured",
    "normal_mapped",
    "masked",
    "procedural",
    "layers",
    "functions",
];

fn main() -> Result<ExitCode, Error> {
    let arguments = std::env::args_os()
        .skip(1)
        .filter(|argument| argument != "--bench");
    let mut files: Vec<_> = arguments.map(PathBuf::from).collect();
    if files.is_empty() {
        files.extend(FIXTURES.map(|name| format!("fixtures/{name}.json").into()));
    }
    println!(
        "{:<40} {:>10} {:>10} {:>8} {:>12}",
        "material", "compile", "edit", "ratio", "allocations"
    );
    let mut passed = true;
    for file in files {
        let source = Source::open(&file)?;
        let mut instance = Instance::new(compile(&source)?);
        let compiling = shortest(20, |_| drop(black_box(compile(&source))));
        let Some((editing, allocations)) = dearest_edit(&mut instance)? else {
            continue;
        };
        let ratio = compiling.div_duration_f64(editing);
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        println!(
            "{name:<40} {compiling:>10.1?} {editing:>10.0?} {:>8} {allocations:>12}",
            format!("1/{ratio:.0}")
        );
        passed &= allocations == 0 && ratio > 20.0;
    }
    Ok(if passed {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn compile(source: &Source) -> Result<CompiledMaterial, Error> {
    matdag::compile(
        &matdag::import(source, &Default::default())?.dag,
        &Default::default(),
    )
}

/// The longest time over the float parameters, and the allocations of them all.
fn dearest_edit(instance: &mut Instance) -> Result<Option<(Duration, u64)>, Error> {
    let material = instance.material().clone();
    let (mut longest, mut allocations) = (None, 0);
    for parameter in material
        .parameters()
        .iter()
        .filter(|parameter| parameter.ty().is_float())
    {
        let handle = instance.handle(&parameter.name)?;
        let values =
            [0.25, 0.75].map(|x| Value::from_floats(&[x; 4][..parameter.ty().width()]).unwrap());
        let counted = allocation_counter::measure(|| {
            let time = shortest(1000, |run| {
                instance.set(handle, black_box(values[run % 2])).unwrap();
                black_box(instance.flush());
            });
            longest = longest.max(Some(time));
        });
        allocations += counted.count_total;
    }
    Ok(longest.map(|time| (time, allocations)))
}

/// The time of one run, from the quickest of 30 batches.
fn shortest(runs: usize, mut work: impl FnMut(usize)) -> Duration {
    let batch = |_| {
        let start = Instant::now();
        (0..runs).for_each(&mut work);
        start.elapsed() / runs as u32
    };
    (0..30).map(batch).min().unwrap_or_default()
}
