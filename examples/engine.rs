//! A headless engine: it cooks four materials, loads them, and draws 1,000 instances with its own
//! lighting. Then it edits every instance and draws again.
//!
//!     cargo run --example engine -- target/engine

use std::path::{Path, PathBuf};

use matdag::cook::{self, CookOptions, Manifest};
use matdag::runtime::{Camera, Canvas, Gpu, GpuInstance, Mesh, Object, Runtime, Scene};
use matdag::{Error, Instance, Value};

/// Each material, with the colour that its instances change.
const MATERIALS: [(&str, &str); 4] = [
    ("painted_metal", "tint"),
    ("procedural", "light"),
    ("normal_mapped", "glaze"),
    ("masked", "brass"),
];
const COLUMNS: usize = 40;
const COUNT: usize = 1000;

fn main() -> Result<(), Error> {
    let out = PathBuf::from(std::env::args_os().nth(1).unwrap_or("target/engine".into()));

    // At build time.
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    let sources = MATERIALS.map(|(name, _)| fixtures.join(name).with_extension("json"));
    let report = cook::cook(&sources, &out, &CookOptions::default(), |_, _| {})?;
    assert!(report.succeeded(), "{:?}", report.files);

    // At start-up.
    let gpu = Gpu::headless()?;
    let mut runtime = Runtime::new(gpu.device(), gpu.queue());
    let canvas = Canvas::new(&gpu, 1280, 800, Canvas::SRGB)?;
    let (sphere, mut scene) = (
        Mesh::sphere(gpu.device()),
        Scene::new(gpu.device(), gpu.queue()),
    );
    let lit = runtime.add_pass(canvas.pass(&scene).with_host(include_str!("lighting.wgsl")));

    let manifest = Manifest::open(&out)?;
    let parents: Vec<Instance> = MATERIALS
        .iter()
        .map(|(name, _)| manifest.load(name))
        .collect::<Result<_, _>>()?;
    let kind = |at: usize| at * MATERIALS.len() / COUNT;
    let mut instances: Vec<_> = (0..COUNT)
        .map(|at| GpuInstance::new(parents[kind(at)].child()))
        .collect();
    let objects: Vec<_> = (0..COUNT)
        .map(|at| Object::at([(at % COLUMNS) as f64, (at / COLUMNS) as f64, 0.0], 0.47))
        .collect();
    scene.update(
        &Camera::looking_at([19.5, 12.0, 62.0], [19.5, 12.0, 0.0], 0.41, 1.6),
        &objects,
    );

    // In each frame.
    for frame in 0..2 {
        let mut draws = Vec::new();
        for (at, instance) in instances.iter_mut().enumerate() {
            let hue = at as f32 / COLUMNS as f32 + frame as f32 / 2.0;
            recolor(instance, MATERIALS[kind(at)].1, hue)?;
            draws.push(runtime.prepare(instance, lit)?);
        }
        canvas.draw(|pass| {
            for (at, draw) in draws.iter().enumerate() {
                draw.bind(pass);
                scene.bind(pass, 0, at);
                sphere.draw(pass);
            }
        })?;
        let picture = out.join(format!("frame{frame}.png"));
        matdag::write_atomically(&picture, canvas.read()?.encode()?)?;
        println!(
            "{}: {COUNT} instances, {} pipelines so far",
            picture.display(),
            runtime.pipeline_count()
        );
    }
    runtime
        .take_warnings()
        .iter()
        .for_each(|warning| eprintln!("{warning}"));
    Ok(())
}

fn recolor(instance: &mut Instance, parameter: &str, hue: f32) -> Result<(), Error> {
    let [r, g, b] = [0.0, 1.0, 2.0]
        .map(|third| 0.45 + 0.4 * ((hue + third / 3.0) * std::f32::consts::TAU).cos());
    match instance.value(parameter) {
        Some(Value::Float4(_)) => instance.set(parameter, [r, g, b, 1.0]),
        _ => instance.set(parameter, [r, g, b]),
    }
}
