//! Lit shaders against those that MaterialX generates, drawing the same picture.

mod ours;
mod stage;
mod theirs;

use std::path::Path;
use std::time::Instant;

use super::{Row, middle};
use crate::Result;
use crate::documents::{self, Document};
use crate::timing::lowest;
use stage::{Prepared, Shading, Stage};

const LIGHTS: [u32; 2] = [1, 8];
const ROUNDS: usize = 7;

/// Whether parameters stay editable.
#[derive(Clone, Copy, Debug)]
enum Mode {
    Class,
    Instance,
}

/// Their time over ours, for one material.
struct Ratios {
    draws: [f64; LIGHTS.len()],
    first_frame: f64,
    our_first_frame: f64,
}

/// The direction to a lamp. They stand in a ring above the surface.
fn lamp(index: u32) -> [f32; 3] {
    let (sin, cos) = (0.4 + index as f32 * std::f32::consts::FRAC_PI_4).sin_cos();
    [0.6 * cos, 0.6 * sin, 0.8]
}

pub fn rows(shared: &Path) -> Result<Vec<Row>> {
    if std::env::var_os("MESA_SHADER_CACHE_DISABLE").is_none() {
        return Err(
            "a first frame needs MESA_SHADER_CACHE_DISABLE=true, or it is not the first".into(),
        );
    }
    let stage = Stage::new()?;
    let mut examples = documents::under(&shared.join("corpus/materialx-examples"))?;
    let only = std::env::var("MATDAG_ONLY").unwrap_or_default();
    examples.retain(|example| {
        only.split(',')
            .any(|part| example.path.to_string_lossy().contains(part))
    });
    let mut rows = Vec::new();
    for mode in [Mode::Class, Mode::Instance] {
        let (mut all, mut unlike) = (Vec::new(), 0);
        for (example, generated) in examples.iter().zip(theirs::generate(&examples, mode)?) {
            let name = example.path.file_stem().unwrap_or_default().display();
            match generated
                .map(|generated| race(&stage, example, &generated, mode))
                .transpose()?
            {
                Some(Some(ratios)) => {
                    eprintln!(
                        "{mode:?} {name}: draws {:.2?}, first frame {:.1}",
                        ratios.draws, ratios.first_frame
                    );
                    all.push(ratios);
                }
                Some(None) => {
                    eprintln!("{mode:?} {name}: the pictures differ");
                    unlike += 1;
                }
                None => eprintln!("{mode:?} {name}: MaterialX gives no shader that compiles"),
            }
        }
        let against = "MaterialX 1.39's shaders";
        let set = format!(
            "{mode:?} mode ({} files; {unlike} more draw differently)",
            all.len()
        )
        .to_lowercase();
        for (at, count) in LIGHTS.iter().enumerate() {
            let ratios: Vec<f64> = all.iter().map(|ratios| ratios.draws[at]).collect();
            rows.push(Row {
                what: format!("Draw time of the lit examples, {count} of 8 lights on, {set}"),
                against,
                measured: format!(
                    "{:.2}× as fast (lowest {:.2}×) on {}",
                    middle(ratios.iter().copied())?,
                    lowest(&ratios),
                    stage.adapter()
                ),
                required: "2×",
            });
        }
        rows.push(Row {
            what: format!("Text to the first lit frame, {set}"),
            against,
            measured: format!(
                "{:.1}×; ours takes {:.0} ms",
                middle(all.iter().map(|ratios| ratios.first_frame))?,
                middle(all.iter().map(|ratios| ratios.our_first_frame))? * 1e3
            ),
            required: "5×",
        });
    }
    Ok(rows)
}

/// `None` if the pictures differ.
fn race(
    stage: &Stage,
    example: &Document,
    generated: &theirs::Generated,
    mode: Mode,
) -> Result<Option<Ratios>> {
    let first_frame = |shading: &dyn Fn() -> Result<Shading>| -> Result<(Prepared, f64)> {
        let start = Instant::now();
        let prepared = stage.prepare(&shading()?);
        stage.draw(&prepared, 1, 1)?;
        Ok((prepared, start.elapsed().as_secs_f64()))
    };
    let (ours, our_first_frame) = first_frame(&|| ours::shading(stage.device(), example, mode))?;
    let (theirs, their_first_frame) = first_frame(&|| Ok(generated.shading(stage.device())))?;
    if !stage.draws_alike(&ours, &theirs)? {
        return Ok(None);
    }
    let mut best = [[f64::INFINITY; 2]; LIGHTS.len()];
    for _ in 0..ROUNDS {
        for (best, lights) in best.iter_mut().zip(LIGHTS) {
            for (best, prepared) in best.iter_mut().zip([&ours, &theirs]) {
                *best = best.min(stage.time(prepared, lights)?);
            }
        }
    }
    Ok(Some(Ratios {
        draws: best.map(|[ours, theirs]| theirs / ours),
        first_frame: (generated.seconds + their_first_frame) / our_first_frame,
        our_first_frame,
    }))
}
