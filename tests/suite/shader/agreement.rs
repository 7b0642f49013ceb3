//! Whatever compiles passes naga, Tint and pipeline creation, and agrees with the CPU.
//!
//! `MATDAG_GRAPHS` and `MATDAG_FIRST_SEED` choose the seeds.

use matdag::backend::cpu::{Evaluator, Point};
use matdag::runtime::{Camera, Canvas, Gpu, GpuInstance, Mesh, Object, Runtime, Scene};
use matdag::{BlendMode, BuildOptions, Dag, Hoisting, Instance, ParameterKind, Texels, Value, ir};

use super::tools::Batch;
use super::traps::trap_material;
use super::{compile, options};
use crate::common::random_graph::{Graph, seeds};
use crate::optimizer::properties::is_well_conditioned;

const GRAPHS: u64 = 100;
const POINTS: usize = 8;
const TOLERANCE: f32 = 2e-3;

/// Optimised and not, as on the command line.
fn modes() -> [(BuildOptions, Hoisting); 2] {
    [
        (BuildOptions::default(), Hoisting::Uniforms),
        (BuildOptions::unoptimized(), Hoisting::Off),
    ]
}

/// Every fourth has its values baked in, which turns the traps' operands into literals.
fn trap(seed: u64, build: &BuildOptions) -> Dag {
    let dag = trap_material(seed, build, true);
    if seed % 4 == 3 {
        dag.instantiate().unwrap()
    } else {
        dag
    }
}

fn instance(dag: &Dag, hoisting: Hoisting) -> Instance {
    Instance::new(compile(dag, &options(hoisting)))
}

/// The runtime's own part of the module has an `override`.
fn on_gpu(gpu: &Gpu, instance: &Instance, points: &[Point]) -> Vec<Vec<Value>> {
    let values = Runtime::new(gpu.device(), gpu.queue()).evaluate(instance, points);
    values.unwrap_or_else(|error| panic!("{error}\n{}", instance.shader().wgsl()))
}

fn on_cpu(dag: &Dag, points: &[Point]) -> Vec<Vec<Value>> {
    let values = Evaluator::new(&ir::linearize(dag)).evaluate(points);
    (0..points.len())
        .map(|point| values.at(point).collect())
        .collect()
}

/// The points and results at which `got` misses a finite value, with both values.
fn misses(want: &[Vec<Value>], got: &[Vec<Value>]) -> Vec<(usize, usize, Value, Value)> {
    let is_close = |(want, got): (f32, f32)| {
        !want.is_finite() || (want - got).abs() <= TOLERANCE * want.abs().max(1.0)
    };
    let mut misses = Vec::new();
    for (point, (want, got)) in want.iter().zip(got).enumerate() {
        assert_eq!(want.len(), got.len());
        for (result, (&want, &got)) in want.iter().zip(got).enumerate() {
            if !want.components().zip(got.components()).all(is_close) {
                misses.push((point, result, want, got));
            }
        }
    }
    misses
}

#[test]
fn generated_shaders_pass_naga() {
    for seed in seeds(GRAPHS / 4) {
        for (build, hoisting) in modes() {
            compile(&trap(seed, &build), &options(hoisting));
            compile(&Graph::awkward(seed).material(&build), &options(hoisting));
        }
    }
}

#[test]
#[ignore = "needs ../shared and Chromium"]
fn generated_shaders_pass_tint() {
    let mut batch = Batch::new();
    for seed in seeds(GRAPHS) {
        for (build, hoisting) in modes() {
            let dags = [
                ("trap", trap(seed, &build)),
                ("awkward", Graph::awkward(seed).lambda(&build)),
                ("plain", Graph::plain(seed).lambda(&build)),
            ];
            for (kind, dag) in dags {
                let material = matdag::compile(&dag, &options(hoisting)).unwrap();
                for variant in material.variants() {
                    batch.add(
                        &format!("{kind} {seed} {hoisting}.wgsl"),
                        variant.shader().wgsl(),
                    );
                }
            }
        }
    }
    batch.passes_tint();
}

#[test]
#[ignore = "needs a GPU adapter"]
fn awkward_literals_get_a_pipeline() {
    let gpu = Gpu::headless().unwrap();
    for seed in seeds(GRAPHS) {
        let graph = Graph::awkward(seed);
        for (build, hoisting) in modes() {
            let values = on_gpu(
                &gpu,
                &instance(&graph.lambda(&build), hoisting),
                &[Point::default()],
            );
            assert_eq!(values[0].len(), graph.results.len(), "seed {seed}");
        }
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn traps_agree_with_the_cpu() {
    let gpu = Gpu::headless().unwrap();
    for seed in seeds(GRAPHS) {
        let points = Graph::plain(seed).points(POINTS);
        for (build, hoisting) in modes() {
            let dag = trap(seed, &build);
            let (want, instance) = (on_cpu(&dag, &points), instance(&dag, hoisting));
            assert!(
                want.iter()
                    .flatten()
                    .flat_map(Value::components)
                    .all(f32::is_finite),
                "seed {seed}"
            );
            let misses = misses(&want, &on_gpu(&gpu, &instance, &points));
            assert!(
                misses.is_empty(),
                "seed {seed}: {misses:?}\n{}",
                instance.shader().wgsl()
            );
        }
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn random_graphs_agree_with_the_cpu_where_well_conditioned() {
    let gpu = Gpu::headless().unwrap();
    let (mut samples, mut excused) = (0, 0);
    for seed in seeds(GRAPHS) {
        let graph = Graph::plain(seed);
        let points = graph.points(POINTS);
        for (build, hoisting) in modes() {
            let dag = graph.lambda(&build);
            let instance = instance(&dag, hoisting);
            samples += POINTS * graph.results.len();
            for (point, result, want, got) in
                misses(&on_cpu(&dag, &points), &on_gpu(&gpu, &instance, &points))
            {
                assert!(
                    !is_well_conditioned(&graph, result, points[point], want),
                    "seed {seed}: result {result} is {got}, not {want}, at {:?}\n{graph}\n{}",
                    points[point],
                    instance.shader().wgsl()
                );
                excused += 1;
            }
        }
    }
    println!("{excused} of {samples} samples differ where the graph is ill conditioned");
    assert!(excused * 25 < samples.max(1000));
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_opacity_function_gives_the_alpha_of_the_surface() {
    const HOST: &str = "
        @group(0) @binding(0) var<uniform> view: MaterialView;
        @group(0) @binding(1) var<uniform> object: MaterialObject;
        @vertex fn place(vertex: MaterialVertex) -> MaterialVaryings {
            return material_varyings(vertex, view, object);
        }
        @fragment fn compare(varyings: MaterialVaryings) -> @location(0) vec4f {
            let in = material_input(varyings, true, view, object);
            return vec4f(evaluate_opacity(in), evaluate_material(in).base_color.a, 1.0, 1.0);
        }";
    let gpu = Gpu::headless().unwrap();
    let canvas = Canvas::new(&gpu, 4, 4, Canvas::FLOAT).unwrap();
    let (plane, mut scene) = (
        Mesh::plane(gpu.device()),
        Scene::new(gpu.device(), gpu.queue()),
    );
    let camera = Camera::looking_at([0.0, 0.0, 1.0], [0.0; 3], 1.5, 1.0);
    scene.update(&camera, &[Object::default()]);
    for seed in seeds(GRAPHS) {
        let (build, hoisting) = &modes()[seed as usize % 2];
        let dag = trap(seed, build);
        // A float canvas cannot blend.
        if dag.properties().blend_mode != BlendMode::Masked {
            continue;
        }
        let mut runtime = Runtime::new(gpu.device(), gpu.queue());
        let pass = runtime.add_pass(canvas.pass(&scene).with_host(HOST));
        let instance = instance(&dag, *hoisting);
        let is_proved_opaque = instance.shader().opacity().is_none();
        let draw = runtime
            .prepare(&mut GpuInstance::new(instance), pass)
            .unwrap();
        let drawn = canvas.draw(|pass| {
            draw.bind(pass);
            scene.bind(pass, 0, 0);
            plane.draw(pass);
        });
        let image = drawn.and_then(|()| canvas.read()).unwrap();
        let Texels::F32(pixels) = image.texels() else {
            panic!("not a float image");
        };
        for &[alone, whole, covered, _] in pixels {
            let holds = match is_proved_opaque {
                true => alone == 1.0 && whole >= dag.properties().alpha_cutoff,
                false => (alone - whole).abs() <= TOLERANCE * whole.abs().max(1.0),
            };
            assert!(covered == 1.0 && holds, "seed {seed}: {alone}, not {whole}");
        }
    }
}

/// Gives every boolean, switch and enum a random value in all instances, and every float too if it
/// is not one of a trap's exact operands.
fn randomize(instances: &mut [Instance], seed: u64) {
    let mut rng = fastrand::Rng::with_seed(seed);
    for parameter in instances[0].material().clone().parameters() {
        let value = match (&parameter.kind, parameter.default_value()) {
            (ParameterKind::Enum { values, .. }, _) => Value::Int(rng.i32(0..values.len() as i32)),
            (_, Some(Value::Bool(_))) => rng.bool().into(),
            (_, Some(Value::Float(0.375 | 0.75 | 0.5 | 1.0))) => rng.f32().into(),
            _ => continue,
        };
        instances
            .iter_mut()
            .for_each(|instance| instance.set(&*parameter.name, value).unwrap());
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn hoisted_and_unhoisted_shaders_agree() {
    let gpu = Gpu::headless().unwrap();
    for seed in seeds(GRAPHS / 4) {
        let mut runtime = Runtime::new(gpu.device(), gpu.queue());
        let points = Graph::plain(seed).points(POINTS);
        let dag = trap_material(seed, &BuildOptions::default(), false);
        let mut instances = [Hoisting::Off, Hoisting::Uniforms, Hoisting::Share]
            .map(|hoisting| instance(&dag, hoisting));
        for round in 0..4 {
            randomize(&mut instances, seed * 4 + round);
            let [want, hoisted, shared] = instances
                .each_ref()
                .map(|instance| runtime.evaluate(instance, &points).unwrap());
            assert_eq!(misses(&want, &hoisted), [], "seed {seed}");
            assert_eq!(misses(&want, &shared), [], "seed {seed}");
        }
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn each_variant_agrees_with_a_dynamic_boolean() {
    let gpu = Gpu::headless().unwrap();
    let both = |seed| {
        [false, true].map(|is_static| {
            instance(
                &trap_material(seed, &BuildOptions::default(), is_static),
                Hoisting::Uniforms,
            )
        })
    };
    let switched = (0..)
        .map(|seed| (seed, both(seed)))
        .filter(|(_, [_, fixed])| fixed.material().variants().len() > 1);
    for (seed, mut instances) in switched.take(8) {
        let points = Graph::plain(seed).points(POINTS);
        let material = instances[1].material().clone();
        for key in material
            .variants()
            .iter()
            .flat_map(|variant| variant.keys())
        {
            randomize(&mut instances, seed);
            for &(switch, on) in key {
                let name = &*material.parameters()[switch.index()].name;
                instances
                    .iter_mut()
                    .for_each(|instance| instance.set(name, on).unwrap());
            }
            let [want, got] = instances
                .each_ref()
                .map(|instance| on_gpu(&gpu, instance, &points));
            assert_eq!(misses(&want, &got), [], "seed {seed}");
        }
    }
}
