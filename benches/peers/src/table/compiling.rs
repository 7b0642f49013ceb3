//! Text to WGSL and reflection.

use std::path::Path;
use std::process::Command;

use quick_xml::events::Event;

use super::{Row, generated, middle};
use crate::Result;
use crate::compilers::{Compiler, Race, lit_options, our_dag, ours};
use crate::documents::{self, Document};
use crate::timing::{fastest, job, lowest};

pub fn against_shadewire(shared: &Path) -> Result<Vec<Row>> {
    let examples = documents::under(&shared.join("corpus/materialx-examples"))?;
    let rest = documents::under(&shared.join("corpus/mtlx"))?;
    let large: Vec<_> = (0..5).map(|seed| generated::graph(1000, seed)).collect();
    let whole: Compiler = |document| matdag::compile(&our_dag(document)?, &Default::default());
    Ok(vec![
        row("the examples", &examples, ours, "20×")?,
        row("the examples, with closures", &examples, whole, "20×")?,
        row("the rest of the corpus", &rest, ours, "10×")?,
        row("1,000-node graphs", &large, ours, "10×")?,
    ])
}

fn row(set: &str, documents: &[Document], ours: Compiler, required: &'static str) -> Result<Row> {
    let (mut races, mut scans) = (Vec::new(), Vec::new());
    for document in documents {
        if let Ok(race) = Race::run(document, ours) {
            let [scan] = fastest([&mut job(|| scan(&document.text))]);
            scans.push(race.ours / scan);
            races.push(race);
        }
    }
    let ratios: Vec<f64> = races.iter().map(Race::ratio).collect();
    Ok(Row {
        what: format!("Text to WGSL and reflection, {set} ({} files)", races.len()),
        against: "shadewire 0.3",
        measured: format!(
            "{:.1}× (lowest {:.1}×); {:.0} µs against {:.0} µs; {:.1} times the XML scan",
            middle(ratios.iter().copied())?,
            lowest(&ratios),
            middle(races.iter().map(|race| race.ours))? * 1e6,
            middle(races.iter().map(|race| race.theirs))? * 1e6,
            middle(scans)?,
        ),
        required,
    })
}

/// Visits each element and attribute, which no compiler can avoid.
fn scan(text: &str) -> usize {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut attributes = 0;
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => {
                attributes += tag.attributes().with_checks(false).flatten().count();
            }
            Ok(Event::Eof) | Err(_) => return attributes,
            Ok(_) => {}
        }
    }
}

pub fn against_shadergen(shared: &Path) -> Result<Vec<Row>> {
    let examples = documents::under(&shared.join("corpus/materialx-examples"))?;
    let output = Command::new("python3")
        .args(["-c", include_str!("shadergen.py")])
        .args(examples.iter().map(|example| &example.path))
        .output()?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        return Err(format!("timing ShaderGen needs `pip install MaterialX`: {cause}").into());
    }
    let lit = |example| matdag::compile(&our_dag(example)?, &lit_options());
    let (mut ratios, mut times) = (Vec::new(), Vec::new());
    for (example, line) in examples
        .iter()
        .zip(String::from_utf8(output.stdout)?.lines())
    {
        if let (Ok(theirs), Ok(_)) = (line.parse::<f64>(), lit(example)) {
            let [ours] = fastest([&mut job(|| lit(example))]);
            ratios.push(theirs / ours);
            times.push([ours, theirs]);
        }
    }
    Ok(vec![Row {
        what: format!("Text to lit WGSL, the examples ({} files)", ratios.len()),
        against: "MaterialX 1.39 ShaderGen",
        measured: format!(
            "{:.0}×; {:.0} µs against {:.0} µs",
            middle(ratios)?,
            middle(times.iter().map(|pair| pair[0]))? * 1e6,
            middle(times.iter().map(|pair| pair[1]))? * 1e6
        ),
        required: "20×",
    }])
}
