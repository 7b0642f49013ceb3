//! Evaluation on one core, against shadewire's interpreter and our own WGSL: every output of the
//! surface, at a grid of points. The corpus has no images, so all read one of ours for every texture.

use std::hint::black_box;
use std::path::Path;
use std::sync::Arc;

use matdag::backend::cpu::{Evaluator, Point};
use matdag::runtime::{Gpu, Previewer};
use matdag::{Image, Instance, ParameterKind, Texels, Type};
use shadewire::interpret::{ContextSource, TextureSource, eval_nodes, eval_surface};
use shadewire::{ContextRead, Space, TextureDesc, TransformKind, Value};

use super::Row;
use crate::Result;
use crate::compilers::{self, our_dag, their_ir};
use crate::documents::Document;
use crate::timing::{fastest, job};

const GRID: usize = 64;
const CANVAS_SIDE: u32 = 512;
const IMAGE_SIDE: usize = 512;

pub fn rows(shared: &Path) -> Result<Vec<Row>> {
    let folder = shared.join("corpus/materialx-examples/StandardSurface");
    let mut rows = Vec::new();
    for (name, file) in [("marble", "marble_solid"), ("brick", "brick_procedural")] {
        let path = folder.join(format!("standard_surface_{file}.mtlx"));
        rows.extend(race(name, &Document::open(&path)?)?);
    }
    Ok(rows)
}

fn race(name: &str, document: &Document) -> Result<[Row; 2]> {
    let mut random = fastrand::Rng::with_seed(1);
    let texels = Bilinear(
        (0..IMAGE_SIDE * IMAGE_SIDE)
            .map(|_| random.u32(..).to_le_bytes())
            .collect(),
    );
    let points: Vec<Point> = (0..GRID * GRID).map(grid_point).collect();

    let program = matdag::ir::linearize(&our_dag(document)?);
    let mut ours = Evaluator::new(&program);
    let side = IMAGE_SIDE as u32;
    let image = Arc::new(
        Image::new(side, side, Texels::U8(texels.0.clone())).map_err(matdag::Error::from)?,
    );
    for texture in program
        .parameters()
        .iter()
        .filter(|parameter| parameter.ty() == Type::Texture2d)
    {
        ours.set_image(&texture.name, image.clone())?;
    }
    let dag = their_ir(document)?.dag;
    let theirs = |point: &Point| eval_surface(&dag, &mut Context(point), &texels);

    // Both must do the same work. These materials hand their base colour on unchanged.
    let values = ours.evaluate(&points);
    for (at, point) in points.iter().enumerate() {
        let (_, want) = theirs(point)
            .into_iter()
            .find(|(field, _)| field == "base_color")
            .ok_or("no base colour")?;
        let got = values.get(at, 0);
        if !got
            .components()
            .zip(want.floats())
            .all(|(a, b)| (a - b).abs() < 2e-3)
        {
            return Err(format!("{name} is {got}, but {want:?} for shadewire").into());
        }
    }

    // The interpreter gets one row, so that both jobs are short enough to run undisturbed.
    // `eval_nodes` is its faster way in, since it copies no names.
    let [ours, theirs] = fastest([&mut job(|| ours.evaluate(&points)), &mut || {
        for point in &points[..GRID] {
            black_box(eval_nodes(&dag, &mut Context(point), &texels));
        }
    }]);
    let (ours, theirs) = (points.len() as f64 / ours, GRID as f64 / theirs);
    let row = |against, theirs: f64, required| Row {
        what: format!("CPU evaluation of {name}, one core"),
        against,
        measured: format!(
            "{:.1}× ({:.1} against {:.2} million points a second)",
            ours / theirs,
            ours / 1e6,
            theirs / 1e6
        ),
        required,
    };
    Ok([
        row("shadewire's interpreter", theirs, "15×"),
        row(
            "our WGSL on the adapter",
            pixels_a_second(document, &image)?,
            "-",
        ),
    ])
}

fn pixels_a_second(document: &Document, image: &Image) -> Result<f64> {
    let mut previewer = Previewer::new(&Gpu::headless()?);
    let instance = Instance::new(compilers::ours(document)?);
    for parameter in instance.material().parameters() {
        if let (ParameterKind::Texture(texture), Some(path)) =
            (&parameter.kind, instance.image(&parameter.name))
        {
            let view = previewer.runtime().upload(image, texture.encoding)?;
            previewer.runtime().insert_texture(path, view);
        }
    }
    let time = previewer.draw_time(&instance, CANVAS_SIDE, 30)?;
    Ok(f64::from(CANVAS_SIDE.pow(2)) / time.as_secs_f64())
}

fn grid_point(index: usize) -> Point {
    let [u, v] = [index % GRID, index / GRID].map(|x| (x as f32 + 0.5) / GRID as f32);
    let mut point = Point::at_uv([u, v]);
    point.position = [u, 1.0 - v, 0.3];
    point
}

struct Context<'a>(&'a Point);

impl ContextSource for Context<'_> {
    fn read(&mut self, read: &ContextRead) -> Value {
        match read {
            ContextRead::Position(_) => Value::Vector3(self.0.position),
            ContextRead::Normal(_) => Value::Vector3(self.0.normal),
            ContextRead::Tangent(_) => Value::Vector3([1.0, 0.0, 0.0]),
            ContextRead::Bitangent(_) => Value::Vector3([0.0, 1.0, 0.0]),
            ContextRead::TexCoord { .. } => Value::Vector2([self.0.uv[0], 1.0 - self.0.uv[1]]),
            _ => unreachable!("marble and brick do not read {read:?}"),
        }
    }

    fn transform(&mut self, _: TransformKind, _: Space, _: Space, vector: [f32; 3]) -> [f32; 3] {
        vector
    }
}

/// The repeating, filtered image that shadewire leaves to its host.
struct Bilinear(Vec<[u8; 4]>);

impl TextureSource for Bilinear {
    fn sample(&self, _: &TextureDesc, [u, v]: [f32; 2]) -> Option<[f32; 4]> {
        let [x, y] = [u, 1.0 - v].map(|x| x * IMAGE_SIDE as f32 - 0.5);
        let (left, top) = (x.floor(), y.floor());
        let wrap = |index: f32| (index as i32).rem_euclid(IMAGE_SIDE as i32) as usize;
        let texel = |dx, dy| {
            self.0[wrap(top + dy) * IMAGE_SIDE + wrap(left + dx)]
                .map(|byte| f32::from(byte) / 255.0)
        };
        let mix = |a: [f32; 4], b: [f32; 4], t: f32| {
            std::array::from_fn(|lane| a[lane] + (b[lane] - a[lane]) * t)
        };
        let row = |dy| mix(texel(0.0, dy), texel(1.0, dy), x - left);
        Some(mix(row(0.0), row(1.0), y - top))
    }
}
