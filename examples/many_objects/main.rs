//! Draws 10,000 objects in 1,000 instances of four materials twice: with a bind group for each
//! instance, and with tables. It compares the pictures, and the CPU time of a frame.
//!
//!     cargo run --release --example many_objects -- target/many_objects.png

#[path = "../common/stage.rs"]
mod stage;

use std::time::{Duration, Instant};

use matdag::backend::cpu::Point;
use matdag::backend::wgsl::Binding;
use matdag::runtime::{
    Camera, Canvas, Gpu, GpuInstance, Mesh, Object, Runtime, Scene, Tables, wgpu,
};
use matdag::{CompileOptions, Error, Image};

/// Each material, with the colour that its instances change.
const MATERIALS: [(&str, &str); 4] = [
    ("painted_metal", "tint"),
    ("procedural", "light"),
    ("normal_mapped", "glaze"),
    ("masked", "brass"),
];
const INSTANCES: usize = 1000;
const WEARERS: usize = 10;
const COLUMNS: usize = 125;

const BOUND_OBJECT: &str = "@group(0) @binding(1) var<uniform> object: MaterialObject;
fn record_of(index: u32) -> Record { return Record(object, 0u, 0u, 0u); }";
const ALL_OBJECTS: &str = "@group(0) @binding(1) var<storage> records: array<Record>;
fn record_of(index: u32) -> Record { return records[index]; }";

/// One way to draw the scene.
#[derive(Debug)]
pub struct Outcome {
    /// The last frame.
    pub picture: Image,
    /// The draw calls of a frame.
    pub draws: usize,
    /// The shortest time to edit ten instances, prepare, encode and submit.
    pub time: Duration,
}

struct World {
    gpu: Gpu,
    canvas: Canvas,
    ball: Mesh,
    camera: Camera,
    objects: Vec<Object>,
    frames: usize,
}

fn material_of(instance: usize) -> usize {
    instance * MATERIALS.len() / INSTANCES
}

fn recolor(instance: &mut matdag::Instance, number: usize, frame: usize) -> Result<(), Error> {
    stage::recolor(
        instance,
        MATERIALS[material_of(number)].1,
        number as f32 / 37.0 + frame as f32 / 7.0,
    )
}

fn edited_in(frame: usize) -> impl Iterator<Item = usize> {
    (frame % 100..INSTANCES).step_by(100)
}

fn host(objects: &str) -> String {
    [stage::SHADE, objects, include_str!("host.wgsl")].join("\n")
}

impl World {
    fn new(frames: usize) -> Result<World, Error> {
        let gpu = Gpu::headless()?;
        let ball = Mesh::grid(gpu.device(), [8, 4], |u, v| {
            let (east, front) = ((2.0 * u - 1.0) * std::f32::consts::PI).sin_cos();
            let (radius, up) = (v * std::f32::consts::PI).sin_cos();
            let mut point = Point::at_uv([u, v]);
            point.normal = [radius * east, up, radius * front];
            (point.position, point.tangent) = (point.normal, [front, 0.0, -east, 1.0]);
            point
        });
        let object =
            |at: usize| Object::at([(at % COLUMNS) as f64, (at / COLUMNS) as f64, 0.0], 0.5);
        Ok(World {
            canvas: Canvas::new(&gpu, 1280, 800, Canvas::SRGB)?,
            camera: Camera::looking_at([62.0, 39.5, 200.0], [62.0, 39.5, 0.0], 0.4, 1.6),
            objects: (0..INSTANCES * WEARERS).map(object).collect(),
            gpu,
            ball,
            frames,
        })
    }

    /// Runs the frames, each of which gives its commands and the number of its draws.
    fn measure(
        &self,
        mut frame: impl FnMut(usize) -> Result<(wgpu::CommandBuffer, usize), Error>,
    ) -> Result<Outcome, Error> {
        let (mut time, mut draws) = (Duration::MAX, 0);
        for number in 0..self.frames {
            let start = Instant::now();
            let commands;
            (commands, draws) = frame(number)?;
            self.gpu.queue().submit([commands]);
            time = time.min(start.elapsed());
            self.gpu
                .device()
                .poll(wgpu::PollType::wait_indefinitely())
                .expect("the device is there");
        }
        Ok(Outcome {
            picture: self.canvas.read()?,
            draws,
            time,
        })
    }

    /// The objects are sorted, so a pipeline and an instance are each bound only once.
    fn with_bind_groups(&self) -> Result<Outcome, Error> {
        let mut runtime = Runtime::new(self.gpu.device(), self.gpu.queue());
        let mut scene = Scene::new(self.gpu.device(), self.gpu.queue());
        scene.update(&self.camera, &self.objects);
        let lit = runtime.add_pass(self.canvas.pass(&scene).with_host(host(BOUND_OBJECT)));
        let parents = MATERIALS
            .iter()
            .map(|(name, _)| stage::open(name, &Default::default()));
        let parents: Vec<_> = parents.collect::<Result<_, _>>()?;
        let mut instances = Vec::new();
        for number in 0..INSTANCES {
            instances.push(GpuInstance::new(parents[material_of(number)].child()));
            recolor(&mut instances[number], number, 0)?;
        }
        self.measure(|frame| {
            edited_in(frame)
                .try_for_each(|number| recolor(&mut instances[number], number, frame))?;
            let draws: Vec<_> = instances
                .iter_mut()
                .map(|own| runtime.prepare(own, lit))
                .collect::<Result<_, _>>()?;
            let commands = self.canvas.encode(|pass| {
                let indices = self.ball.bind(pass);
                for (number, draw) in draws.iter().enumerate() {
                    if number == 0 || draws[number - 1].pipeline != draw.pipeline {
                        pass.set_pipeline(&draw.pipeline);
                    }
                    pass.set_bind_group(draw.group, &draw.bind_group, &[]);
                    for object in number * WEARERS..(number + 1) * WEARERS {
                        scene.bind(pass, 0, object);
                        pass.draw_indexed(indices.clone(), 0, 0..1);
                    }
                }
            });
            Ok((commands, self.objects.len()))
        })
    }

    fn with_tables(&self) -> Result<Outcome, Error> {
        let mut runtime = Runtime::new(self.gpu.device(), self.gpu.queue());
        let mut options = CompileOptions::default();
        options.binding = Binding::Table;
        let (mut tables, mut keys) = (Tables::default(), Vec::new());
        let parents = MATERIALS
            .iter()
            .map(|(name, _)| tables.insert(stage::open(name, &options)?));
        let parents: Vec<_> = parents.collect::<Result<_, _>>()?;
        for number in 0..INSTANCES {
            keys.push(tables.insert_child(parents[material_of(number)])?);
            recolor(tables.edit(keys[number])?, number, 0)?;
        }
        runtime.update_tables(&mut tables)?;

        // This is done again only when an update says that something has moved.
        let places = (0..self.objects.len()).map(|at| Ok((tables.place(keys[at / WEARERS])?, at)));
        let mut places: Vec<_> = places.collect::<Result<_, Error>>()?;
        places.sort_by_key(|(place, _)| place.batch);
        let records = places.iter().flat_map(|&(place, at)| {
            stage::record(
                &self.objects[at],
                &self.camera,
                [place.instance_row, place.object_row],
                0,
            )
        });
        let (layout, scene) =
            stage::scene_group(self.gpu.device(), &self.camera, &Vec::from_iter(records));
        let runs = places.chunk_by(|a, b| a.0.batch == b.0.batch);
        let runs = Vec::from_iter(runs.map(|run| (run[0].0.batch, run.len() as u32)));

        let pass = self
            .canvas
            .pass(&Scene::new(self.gpu.device(), self.gpu.queue()));
        let lit = runtime.add_pass(pass.with_group(0, &layout).with_host(host(ALL_OBJECTS)));
        self.measure(|frame| {
            edited_in(frame)
                .try_for_each(|number| recolor(tables.edit(keys[number])?, number, frame))?;
            runtime.update_tables(&mut tables)?;
            let draws = runs
                .iter()
                .map(|&(batch, _)| runtime.prepare_batch(&tables, batch, lit));
            let draws: Vec<_> = draws.collect::<Result<_, _>>()?;
            let commands = self.canvas.encode(|pass| {
                let (indices, mut first) = (self.ball.bind(pass), 0);
                pass.set_bind_group(0, &scene, &[]);
                for (draw, (_, count)) in draws.iter().zip(&runs) {
                    draw.bind(pass);
                    pass.draw_indexed(indices.clone(), 0, first..first + count);
                    first += count;
                }
            });
            Ok((commands, draws.len()))
        })
    }
}

/// The scene with bind groups and with tables, after so many frames.
pub fn compare(frames: usize) -> Result<[Outcome; 2], Error> {
    let world = World::new(frames)?;
    let [groups, tables] = [world.with_bind_groups()?, world.with_tables()?];
    for (name, Outcome { draws, time, .. }) in [("bind groups", &groups), ("tables", &tables)] {
        println!("{name}: {draws} draws, {time:.2?} of CPU time for a frame");
    }
    println!(
        "ratio: 1 to {:.1}",
        groups.time.div_duration_f64(tables.time)
    );
    Ok([groups, tables])
}

fn main() -> Result<(), Error> {
    let [groups, tables] = compare(3)?;
    assert!(groups.picture == tables.picture, "the pictures differ");
    let out = std::env::args_os()
        .nth(1)
        .unwrap_or("target/many_objects.png".into());
    matdag::write_atomically(out, tables.picture.encode()?)
}
