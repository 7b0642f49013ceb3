//! Previews under environments whose answer is known, and on meshes.

use std::sync::Arc;

use matdag::runtime::{
    Camera, Canvas, Environment, GpuInstance, Mesh, Object, PreviewOptions, Previewer, Scene, Shape,
};
use matdag::{CompileOptions, Image, Instance, Source, Texels};
use serde_json::json;

use super::{asset, start};
use crate::common::assert_near;
use crate::common::meshes::{SQUARE, fan, read};

const SIZE: usize = 15;
const MIDDLE: usize = SIZE * SIZE / 2;

/// A material whose own lighting is this closure, compiled with it.
fn lit(bsdf: &str) -> Instance {
    let text = format!(
        r#"{{ "version": 1, "shading_model": "standard", "outputs": {{ "bsdf": {bsdf} }} }}"#
    );
    let imported = matdag::import(&Source::from_text("lit.json", text), &Default::default());
    let mut options = CompileOptions::default();
    options.lighting = true;
    Instance::new(matdag::compile(&imported.unwrap().dag, &options).unwrap())
}

fn chalk() -> Instance {
    lit(r#"{ "op": "oren_nayar_diffuse_bsdf", "color": [1, 1, 1] }"#)
}

/// `radiance` is given u and v.
fn panorama(radiance: impl Fn(f32, f32) -> [f32; 3]) -> Arc<Image> {
    let texel = |at: usize| {
        let [r, g, b] = radiance(
            ((at % 128) as f32 + 0.5) / 128.0,
            ((at / 128) as f32 + 0.5) / 64.0,
        );
        [r, g, b, 1.0]
    };
    Arc::new(Image::new(128, 64, Texels::F32((0..128 * 64).map(texel).collect())).unwrap())
}

fn head_on() -> PreviewOptions {
    let mut options = PreviewOptions::default();
    (options.size, options.orbit) = (SIZE as u32, Some([0.0; 2]));
    options
}

/// The pixels, with the sRGB curve taken off.
fn linear(picture: Result<Image, matdag::Error>) -> Vec<[f32; 3]> {
    let picture = picture.unwrap();
    let Texels::U8(texels) = picture.texels() else {
        panic!("a preview has 8 bits");
    };
    let decode = |byte: u8| match f32::from(byte) / 255.0 {
        x @ ..=0.04045 => x / 12.92,
        x => ((x + 0.055) / 1.055).powf(2.4),
    };
    texels
        .iter()
        .map(|&[r, g, b, _]| [r, g, b].map(decode))
        .collect()
}

#[test]
#[ignore = "needs a GPU adapter"]
fn white_vanishes_under_an_even_sky_at_any_exposure() {
    let (mut previewer, mut options) = (Previewer::new(&start().0), head_on());
    options.environment = Some(panorama(|_, _| [0.25; 3]));
    // In the mid-tones the tone curve only takes off 0.04.
    for (exposure, seen) in [(0.0, 0.21), (1.0, 0.46)] {
        options.exposure = exposure;
        let pixels = linear(previewer.render(&[chalk()], &options));
        assert_near(pixels.as_flattened(), &[seen; 3 * SIZE * SIZE], 0.008);
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_sun_lights_by_the_cosine_from_its_place_in_the_panorama() {
    let (mut previewer, mut options) = (Previewer::new(&start().0), head_on());
    // Four texels around +x, each of (π / 64)² steradians, give an irradiance of π / 2.
    let radiance = 64.0 * 64.0 / 8.0 / std::f32::consts::PI;
    let is_sun = |u: f32, v: f32| (u - 0.75).abs() < 0.005 && (v - 0.5).abs() < 0.01;
    options.environment = Some(panorama(|u, v| {
        [if is_sun(u, v) { radiance } else { 0.0 }; 3]
    }));
    for (around, seen) in [(90.0, 0.46), (30.0, 0.21), (-90.0, 0.0)] {
        options.orbit = Some([around, 0.0]);
        assert_near(
            &linear(previewer.render(&[chalk()], &options))[MIDDLE],
            &[seen; 3],
            0.01,
        );
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn an_engine_gets_the_irradiance_of_a_panorama() {
    let (gpu, mut runtime) = start();
    // Red above the horizon, green towards +z, and blue towards +x.
    let halves = panorama(|u, v| [v < 0.5, (u - 0.5).abs() > 0.25, u > 0.5].map(f32::from));
    let environment = Environment::from_image(&mut runtime, &halves).unwrap();
    let canvas = Canvas::new(&gpu, 1, 1, Canvas::FLOAT).unwrap();
    let (plane, mut scene) = (
        Mesh::plane(gpu.device()),
        Scene::new(gpu.device(), gpu.queue()),
    );
    let host = "@group(0) @binding(0) var<uniform> view: MaterialView;
        @group(0) @binding(1) var<uniform> object: MaterialObject;
        @vertex fn place(vertex: MaterialVertex) -> MaterialVaryings { return material_varyings(vertex, view, object); }
        @fragment fn paint(varyings: MaterialVaryings) -> @location(0) vec4f {
            let lighting = material_prepare(material_input(varyings, true, view, object));
            return vec4f(material_environment(lighting).reflected, 1.0);
        }";
    let pass = canvas.pass(&scene).with_group(2, environment.layout());
    let pass = runtime.add_pass(pass.with_host(Environment::wgsl(2) + host));
    let draw = runtime
        .prepare(&mut GpuInstance::new(chalk()), pass)
        .unwrap();
    let mut tilted = Object::default();
    tilted.axes = [[1.0, 0.0, 0.0], [0.0, 0.8, -0.6], [0.0, 0.6, 0.8]];
    scene.update(
        &Camera::looking_at([0.0, 0.0, 4.0], [0.0; 3], 0.2, 1.0),
        &[tilted],
    );
    let record = |pass: &mut matdag::runtime::wgpu::RenderPass<'_>| {
        draw.bind(pass);
        scene.bind(pass, 0, 0);
        pass.set_bind_group(2, environment.bind_group(), &[]);
        plane.draw(pass);
    };
    canvas.draw(record).unwrap();
    let picture = canvas.read().unwrap();
    let Texels::F32(texels) = picture.texels() else {
        panic!("the canvas has floats");
    };
    // Half a sky gives (1 + cos) / 2.
    assert_near(&texels[0][..3], &[0.8, 0.9, 0.5], 0.015);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_distilled_picture_is_that_of_the_material_without_its_lighting() {
    let (mut previewer, mut options) = (Previewer::new(&start().0), head_on());
    let open = |lighting| {
        let source = Source::open(crate::common::fixture("looks/pearl.mtlx")).unwrap();
        let mut options = CompileOptions::default();
        options.lighting = lighting;
        let material = matdag::compile(
            &matdag::import(&source, &Default::default()).unwrap().dag,
            &options,
        );
        Instance::new(
            matdag::CompiledMaterial::from_cooked(&material.unwrap().to_cooked()).unwrap(),
        )
    };
    let apart = linear(previewer.render(&[open(true), open(false)], &options));
    options.distilled = true;
    let pair = linear(previewer.render(&[open(true)], &options));
    assert_near(pair.as_flattened(), apart.as_flattened(), 0.01);
    assert!(pair.chunks(2 * SIZE).any(|row| row[..SIZE] != row[SIZE..]));
}

#[test]
#[ignore = "needs a GPU adapter"]
fn vertices_are_offset_and_every_scope_has_its_values() {
    let (mut previewer, mut options) = (Previewer::new(&start().0), head_on());
    (options.shape, options.flat) = (Shape::Plane, true);
    let mut moved = asset(
        r#""shading_model": "unlit", "parameters": {
            "wind": { "type": "float3", "scope": "global", "default": [0.5, 0, 0] },
            "red": { "type": "float", "scope": "object", "default": 1 },
            "blue": { "type": "float", "scope": "vertex", "default": 1 } },
        "outputs": { "surface_color": { "expr": "construct(red, 0, blue, 1)" }, "position_offset": "wind" }"#,
    );
    let pixels = linear(previewer.render(std::slice::from_ref(&moved), &options));
    // It has moved by a quarter of the picture.
    assert!(
        pixels[2] != [1.0, 0.0, 1.0] && pixels[4] == [1.0, 0.0, 1.0],
        "{pixels:?}"
    );

    let file = fan(&[
        ("POSITION", 3, &SQUARE.map(|x| 100.0 * x)),
        ("_BLUE", 1, &[0.0; 4]),
    ]);
    options.mesh = Some(Arc::new(read(&file).unwrap()));
    moved = moved.child();
    assert_eq!(
        linear(previewer.render(&[moved], &options))[MIDDLE],
        [1.0, 0.0, 0.0]
    );
}

#[test]
#[ignore = "needs a GPU adapter"]
fn each_mesh_of_a_scene_wears_its_own_material_also_when_mirrored() {
    let mut file = fan(&[("POSITION", 3, &SQUARE)]);
    let mut other = file["meshes"][0].clone();
    other["primitives"][0]["material"] = json!(0);
    file["meshes"].as_array_mut().unwrap().push(other);
    file["materials"] = json!([{ "name": "green" }]);
    file["scenes"][0]["nodes"] = json!([0, 1]);
    file["nodes"] = json!([{ "mesh": 0 }, { "mesh": 1, "scale": [-1, 1, 1] }]);
    let green = asset(r#""shading_model": "unlit", "outputs": { "surface_color": [0, 1, 0, 1] }"#);
    let mut options = head_on();
    options.flat = true;
    let picture = Previewer::new(&start().0).render_scene(
        &read(&file).unwrap(),
        &[("green".into(), green)],
        &options,
    );
    let pixels = linear(picture);
    assert_eq!(pixels[MIDDLE - 3], [0.0, 1.0, 0.0]);
    assert_near(&pixels[MIDDLE + 3], &[0.5; 3], 0.005);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_camera_that_cannot_be_is_refused() {
    let mut options = head_on();
    options.zoom = f32::NAN;
    let error = Previewer::new(&start().0)
        .render(&[chalk()], &options)
        .unwrap_err();
    assert!(error.to_string().contains("the zoom must be"));
}
