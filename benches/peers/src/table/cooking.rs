//! Cooking a project on one thread and on two.

use std::path::Path;

use matdag::Source;
use matdag::cook::{CookOptions, cook, cook_source};

use super::Row;
use crate::Result;
use crate::documents::{self, Document};

const MATERIALS: usize = 10_000;
const ROUNDS: usize = 7;

pub fn rows(shared: &Path) -> Result<Vec<Row>> {
    let mut examples = documents::under(&shared.join("corpus/materialx-examples"))?;
    examples.retain(is_one_material_in_one_file);
    let project = tempfile::tempdir()?;
    let (sources, out) = (project.path().join("src"), project.path().join("out"));
    for (at, example) in examples.iter().cycle().take(MATERIALS).enumerate() {
        let path = sources.join(format!("{}/{at}.mtlx", at / 100));
        matdag::write_atomically(path, &example.text)?;
    }

    let seconds = |threads| -> Result<f64> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()?;
        let report =
            pool.install(|| cook(&[&sources], &out, &CookOptions::default(), |_, _| {}))?;
        if !report.succeeded() || report.manifest.materials().len() != MATERIALS {
            return Err("some materials did not cook".into());
        }
        Ok(report.time.as_secs_f64())
    };
    // Later cooks compile everything again, find the same bytes, and write only the manifest.
    seconds(2)?;
    let [mut one, mut two] = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        (one, two) = (one.min(seconds(1)?), two.min(seconds(2)?));
    }
    Ok(vec![Row {
        what: "Cooking 10,000 materials on two threads, disk writes aside".into(),
        against: "one thread",
        measured: format!("{:.2}×; {two:.2} s against {one:.2} s", one / two),
        required: "1.7×",
    }])
}

fn is_one_material_in_one_file(document: &Document) -> bool {
    let source = Source::from_text(&document.path, &document.text);
    let cooked = cook_source(&source, &CookOptions::default());
    cooked.materials.len() == 1 && cooked.dependencies.is_empty()
}
