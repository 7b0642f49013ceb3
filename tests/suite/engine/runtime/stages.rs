//! The generated vertex stage, rendered into floats.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use matdag::backend::cpu::Point;
use matdag::runtime::{Camera, Canvas, GpuInstance, Mesh, Object, Scene, wgpu};
use matdag::{Dag, Instance, Op, Output, Properties, Texels};

use super::start;

const SIZE: usize = 256;

/// The square with `x + z = 0`, which a scale along x turns one way and its normal the other.
fn slope(device: &wgpu::Device) -> Mesh {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]: [f32; 2]| {
        let mut corner = Point::default();
        corner.position = [x, y, -x];
        corner.normal = [FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2];
        corner.tangent = [FRAC_1_SQRT_2, 0.0, -FRAC_1_SQRT_2, 1.0];
        corner
    });
    Mesh::new(device, &corners, &[[0, 1, 2], [0, 2, 3]])
}

/// A material whose colour is three lanes of an input.
fn showing(input: Op, lanes: &str) -> GpuInstance {
    let dag = Dag::build(Properties::default(), |b| {
        b.surface([(Output::SurfaceColor, b.input(input).swizzle(lanes))])
    });
    let material = matdag::compile(&dag.unwrap(), &Default::default());
    GpuInstance::new(Instance::new(material.unwrap()))
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_vertex_stage_is_right_under_uneven_scale_far_from_the_origin() {
    let (gpu, mut runtime) = start();
    let canvas = Canvas::new(&gpu, SIZE as u32, SIZE as u32, Canvas::FLOAT).unwrap();
    let (mesh, mut scene) = (slope(gpu.device()), Scene::new(gpu.device(), gpu.queue()));
    // Out here neighbouring values of `f32` are 64 or more apart.
    let camera = Camera::looking_at([1e9, -2e9, 3e9 + 2.0], [1e9, -2e9, 3e9], FRAC_PI_2, 1.0);
    let mut object = Object::at([1e9 + 0.25, -2e9, 3e9], 1.0);

    for (mirror, front_face) in [(1.0, wgpu::FrontFace::Ccw), (-1.0, wgpu::FrontFace::Cw)] {
        object.axes = [[4.0 * mirror, 0.0, 0.0], [0.0, 3.0, 0.0], [0.0, 0.0, 1.0]];
        scene.update(&camera, &[object]);
        let mut pass = canvas.pass(&scene);
        pass.primitive.front_face = front_face;
        let pass = runtime.add_pass(pass);

        // The ray along (x, y, -1) meets the scaled square, `mirror * X + 4 * Z = 0`, at `t`.
        let hit = |x: f32, y: f32| {
            let t = (8.0 - 0.25 * mirror) / (4.0 - mirror * x);
            [(x * t - 0.25) / (4.0 * mirror), y * t / 3.0, 2.0 - t]
        };
        let unit = |[x, y, z]: [f32; 3]| [x, y, z].map(|lane| lane / x.hypot(y).hypot(z));
        type Expected<'a> = &'a dyn Fn(f32, f32) -> [f32; 3];
        let cases: [(Op, &str, Expected<'_>); 5] = [
            (Op::ObjectPosition, "xyz", &hit),
            (Op::ViewDirection, "xyz", &|x, y| unit([x, y, -1.0])),
            (Op::Normal, "xyz", &|_, _| unit([mirror, 0.0, 4.0])),
            (Op::Tangent, "xyz", &|_, _| unit([4.0 * mirror, 0.0, -1.0])),
            (Op::Tangent, "www", &|_, _| [mirror; 3]),
        ];
        for (input, lanes, expected) in cases {
            let draw = runtime.prepare(&mut showing(input, lanes), pass).unwrap();
            let record = |pass: &mut wgpu::RenderPass<'_>| {
                draw.bind(pass);
                scene.bind(pass, 0, 0);
                mesh.draw(pass);
            };
            canvas.draw(record).unwrap();
            let image = canvas.read().unwrap();
            let Texels::F32(pixels) = image.texels() else {
                panic!("not a float image");
            };
            let centre = |index: usize| (2 * index + 1) as f32 / SIZE as f32 - 1.0;
            for (at, got) in pixels.iter().enumerate() {
                let wanted = expected(centre(at % SIZE), -centre(at / SIZE));
                assert!(
                    got.iter()
                        .zip(wanted)
                        .all(|(got, wanted)| (got - wanted).abs() < 1e-3),
                    "{input:?}, mirror {mirror}, pixel {at}: {got:?}, not {wanted:?}"
                );
            }
        }
    }
}
