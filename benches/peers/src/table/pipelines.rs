//! The whole way from text to a wgpu pipeline that has drawn.

use std::path::Path;
use std::time::{Instant, SystemTime};

use matdag::runtime::{Camera, Canvas, Gpu, GpuInstance, Mesh, Object, PassId, Runtime, Scene};
use matdag::{CompiledMaterial, Instance};

use super::{Row, middle};
use crate::Result;
use crate::compilers::ours;
use crate::documents;
use crate::timing::{fastest, job};

const LIGHTING: &str = include_str!("../../../../examples/lighting.wgsl");
const AMBIENT: &str = "0.1 * surface.ambient_occlusion";

struct Stage {
    gpu: Gpu,
    canvas: Canvas,
    scene: Scene,
    plane: Mesh,
}

impl Stage {
    fn new() -> Result<Stage> {
        let gpu = Gpu::headless()?;
        let mut scene = Scene::new(gpu.device(), gpu.queue());
        let camera = Camera::looking_at([0.0, 0.0, 1.0], [0.0; 3], 1.0, 1.0);
        scene.update(&camera, &[Object::default()]);
        Ok(Stage {
            canvas: Canvas::new(&gpu, 2, 2, Canvas::SRGB)?,
            plane: Mesh::plane(gpu.device()),
            scene,
            gpu,
        })
    }

    fn runtime(&self, lighting: &str, cache: &Path) -> (Runtime, PassId) {
        let runtime = Runtime::new(self.gpu.device(), self.gpu.queue());
        let mut runtime = runtime.with_pipeline_cache(cache, |device, saved| {
            // SAFETY: the folder is this run's own, and only `save_pipeline_cache` writes to it.
            unsafe { device.create_pipeline_cache(saved) }
        });
        let pass = runtime.add_pass(self.canvas.pass(&self.scene).with_host(lighting));
        (runtime, pass)
    }

    /// The seconds from `load` to the end of a first draw, which is when some drivers compile.
    fn first_draw(
        &self,
        (runtime, pass): &mut (Runtime, PassId),
        load: impl FnOnce() -> std::result::Result<CompiledMaterial, matdag::Error>,
    ) -> Result<f64> {
        let start = Instant::now();
        let draw = runtime.prepare(&mut GpuInstance::new(Instance::new(load()?)), *pass)?;
        self.canvas.draw(|pass| {
            draw.bind(pass);
            self.scene.bind(pass, 0, 0);
            self.plane.draw(pass);
        })?;
        Ok(start.elapsed().as_secs_f64())
    }
}

/// The lighting with a constant that no cache of the driver's has seen.
fn new_lighting() -> Result<String> {
    if !LIGHTING.contains(AMBIENT) {
        return Err("the example's lighting has no ambient term to vary".into());
    }
    let salt = SystemTime::UNIX_EPOCH.elapsed()?.subsec_micros();
    Ok(LIGHTING.replace(
        AMBIENT,
        &format!("0.1{salt:06} * surface.ambient_occlusion"),
    ))
}

pub fn rows(shared: &Path) -> Result<Vec<Row>> {
    let stage = Stage::new()?;
    let mut first_runs = Vec::new();
    for example in documents::under(&shared.join("corpus/materialx-examples"))? {
        let Ok(material) = ours(&example) else {
            continue;
        };
        let (lighting, cache) = (new_lighting()?, tempfile::tempdir()?);
        let mut fresh = stage.runtime(&lighting, cache.path());
        let cold = stage.first_draw(&mut fresh, || ours(&example))?;
        let (runtime, pass) = &mut fresh;
        runtime.save_pipeline_cache()?;
        let [known] = fastest([&mut job(|| {
            ours(&example).and_then(|material| runtime.pipeline(&material.variants()[0], *pass))
        })]);
        first_runs.push((material.to_cooked(), lighting, cache, cold, known));
    }

    // A driver fills its own cache in the background, so the later starts come last, and in turns.
    let (empty, mut times) = (tempfile::tempdir()?, Vec::new());
    for (cooked, lighting, cache, cold, known) in first_runs {
        let start = |cache: &Path| {
            let load = || CompiledMaterial::from_cooked(&cooked);
            stage.first_draw(&mut stage.runtime(&lighting, cache), load)
        };
        let [mut unsaved, mut saved] = [f64::INFINITY; 2];
        for _ in 0..3 {
            unsaved = unsaved.min(start(empty.path())?);
            saved = saved.min(start(cache.path())?);
        }
        times.push([cold, unsaved, saved, known]);
    }
    let median = |column: usize| middle(times.iter().map(|row| row[column]));
    let row = |what: &str, measured| Row {
        what: what.into(),
        against: "-",
        measured,
        required: "-",
    };
    Ok(vec![
        row(
            &format!(
                "Text to a wgpu pipeline and its first draw, cold ({} files)",
                times.len()
            ),
            format!("{:.1} ms on {}", median(0)? * 1e3, stage.gpu.name()),
        ),
        row(
            "The same from the cooked file, in a new runtime",
            format!(
                "{:.1} ms with the saved pipeline cache, {:.1} ms without",
                median(2)? * 1e3,
                median(1)? * 1e3
            ),
        ),
        row(
            "Text to a pipeline that the runtime already has",
            format!("{:.0} µs", median(3)? * 1e6),
        ),
    ])
}
