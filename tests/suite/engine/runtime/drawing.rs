//! Pipelines, edits and previews, judged by their pixels.

use matdag::cook::{self, CookOptions};
use matdag::runtime::{
    Camera, Canvas, Draw, Gpu, GpuInstance, Mesh, Object, PreviewOptions, Previewer, Runtime,
    Scene, Shape, wgpu,
};
use matdag::{Code, Image, Instance, Texels, TextureEncoding};

use super::{asset, open, start};
use crate::common::{fixture, shared};

pub const LIGHTING: &str = include_str!("../../../../examples/lighting.wgsl");

/// A canvas that the plane fills. Its rows are not a multiple of 256 bytes.
pub struct Stage {
    pub canvas: Canvas,
    pub scene: Scene,
    pub plane: Mesh,
}

impl Stage {
    pub fn new(gpu: &Gpu, size: u32) -> Stage {
        let mut scene = Scene::new(gpu.device(), gpu.queue());
        let camera =
            Camera::looking_at([0.0, 0.0, 1.0], [0.0; 3], std::f32::consts::FRAC_PI_2, 1.0);
        scene.update(
            &camera,
            &[Object::default(), Object::at([0.0, 0.0, -1.0], 2.0)],
        );
        let canvas = Canvas::new(gpu, size, size, Canvas::SRGB).unwrap();
        Stage {
            canvas,
            scene,
            plane: Mesh::plane(gpu.device()),
        }
    }

    /// Draws the first in front, and then the second behind it.
    pub fn pixels(&self, draws: &[Draw]) -> Vec<[u8; 4]> {
        let record = |pass: &mut wgpu::RenderPass<'_>| {
            for (at, draw) in draws.iter().enumerate() {
                draw.bind(pass);
                self.scene.bind(pass, 0, at);
                self.plane.draw(pass);
            }
        };
        self.canvas.draw(record).unwrap();
        texels(&self.canvas.read().unwrap())
    }
}

fn texels(image: &Image) -> Vec<[u8; 4]> {
    match image.texels() {
        Texels::U8(texels) => texels.clone(),
        _ => panic!("not an 8-bit image"),
    }
}

fn tinted(blend_mode: &str, tint: [f32; 4]) -> GpuInstance {
    GpuInstance::new(asset(&format!(
        r#""shading_model": "unlit", "blend_mode": "{blend_mode}",
           "parameters": {{ "tint": {{ "type": "float4", "default": {tint:?} }}, "map": {{ "type": "texture2d", "semantic": "base_color" }}, "s": {{ "type": "sampler" }} }},
           "outputs": {{ "surface_color": {{ "op": "multiply", "a": "tint", "b": {{ "op": "sample_texture2d", "texture": "map", "sampler": "s", "uv": {{ "op": "texcoord0" }} }} }} }}"#
    )))
}

#[test]
#[ignore = "needs a GPU adapter"]
fn edits_change_the_pixels_and_create_no_pipeline() {
    let (gpu, mut runtime) = start();
    let stage = Stage::new(&gpu, 2);
    let pass = runtime.add_pass(stage.canvas.pass(&stage.scene).with_host(LIGHTING));
    let mut colors = |instance: &mut GpuInstance| {
        let pixels = stage.pixels(&[runtime.prepare(instance, pass).unwrap()]);
        assert_eq!(runtime.pipeline_count(), 1);
        assert!(pixels.iter().all(|pixel| pixel[3] == 255), "it is opaque");
        Vec::from_iter(pixels.iter().map(|&[r, g, b, _]| [r, g, b]))
    };
    let mut instance = tinted("opaque", [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(colors(&mut instance), [[255, 0, 0]; 4]);
    instance.set("tint", [0.0, 1.0, 1.0, 1.0]).unwrap();
    // A host that flushes by itself hides nothing from the runtime.
    instance.flush();
    assert_eq!(colors(&mut instance), [[0, 255, 255]; 4]);

    let mut child = GpuInstance::new(instance.child());
    assert_eq!(colors(&mut child), [[0, 255, 255]; 4]);
    child.set_texture("map", fixture("quad.png")).unwrap();
    assert_eq!(
        colors(&mut child),
        [[0, 0, 0], [0, 255, 0], [0, 0, 255], [0, 128, 128]]
    );
    assert_eq!(colors(&mut instance), [[0, 255, 255]; 4]);
    // Another material with the same shader.
    assert_eq!(
        colors(&mut tinted("opaque", [0.0, 0.0, 1.0, 1.0])),
        [[0, 0, 255]; 4]
    );
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_pipeline_is_made_for_each_variant_and_pass() {
    let (gpu, mut runtime) = start();
    let stage = Stage::new(&gpu, 4);
    let flat = stage.canvas.pass(&stage.scene);
    let passes =
        [flat.clone().with_host(LIGHTING), flat.clone(), flat].map(|pass| runtime.add_pass(pass));
    let mut paint = GpuInstance::new(open("painted_metal.json"));
    let mut counts = Vec::new();
    for worn in [false, true, false] {
        paint.set("worn", worn).unwrap();
        for pass in passes {
            stage.pixels(&[runtime.prepare(&mut paint, pass).unwrap()]);
            counts.push(runtime.pipeline_count());
        }
    }
    assert_eq!(counts, [1, 2, 2, 3, 4, 4, 4, 4, 4]);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn each_blend_mode_treats_alpha_and_depth_in_its_way() {
    let (gpu, mut runtime) = start();
    let mut stage = Stage::new(&gpu, 1);
    stage.canvas = stage.canvas.with_background(wgpu::Color::BLUE);
    let pass = runtime.add_pass(stage.canvas.pass(&stage.scene));
    let behind = runtime
        .prepare(&mut tinted("opaque", [0.0, 1.0, 0.0, 1.0]), pass)
        .unwrap();
    // A quarter of the light is 137 on the sRGB curve, and three quarters are 225.
    for (mode, alone, hides) in [
        ("opaque", [255, 0, 0], true),
        ("masked", [0, 0, 255], false),
        ("blend", [137, 0, 225], false),
        ("additive", [137, 0, 255], false),
        ("premultiplied", [255, 0, 225], false),
        ("multiply", [0, 0, 0], false),
        // One sample, so the cutoff decides.
        ("alpha_to_coverage", [0, 0, 255], false),
    ] {
        let draws = [
            runtime
                .prepare(&mut tinted(mode, [1.0, 0.0, 0.0, 0.25]), pass)
                .unwrap(),
            behind.clone(),
        ];
        let pixel = stage.pixels(&draws[..1])[0];
        assert!(
            pixel
                .iter()
                .zip(alone)
                .all(|(got, wanted)| got.abs_diff(wanted) <= 1),
            "{mode}: {pixel:?}"
        );
        assert_eq!(stage.pixels(&draws)[0][1] == 0, hides, "{mode}");
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_far_texture_shows_its_mean_in_linear_light() {
    let (gpu, mut runtime) = start();
    let stage = Stage::new(&gpu, 3);
    let pass = runtime.add_pass(stage.canvas.pass(&stage.scene));
    let one_in_four = (0..96 * 96)
        .map(|at| [if at % 4 == 0 { 255 } else { 0 }; 4])
        .collect();
    let view = runtime.upload(
        &Image::new(96, 96, Texels::U8(one_in_four)).unwrap(),
        TextureEncoding::Srgb,
    );
    runtime.insert_texture("stripes", view.unwrap());
    let mut instance = tinted("opaque", [1.0; 4]);
    instance.set_texture("map", "stripes").unwrap();
    let pixels = stage.pixels(&[runtime.prepare(&mut instance, pass).unwrap()]);
    assert!(
        pixels.iter().all(|pixel| pixel[0].abs_diff(137) <= 1),
        "{pixels:?}"
    );
}

#[test]
#[ignore = "needs a GPU adapter"]
fn one_depth_pass_serves_opaque_and_masked_materials() {
    let (gpu, mut runtime) = start();
    let stage = Stage::new(&gpu, 1);
    let vertex_stage = &LIGHTING[..LIGHTING.find("@fragment").unwrap()];
    let mut depth = stage.canvas.pass(&stage.scene).with_host(format!(
        "{vertex_stage} @fragment fn cut(varyings: MaterialVaryings) {{
            if evaluate_opacity(material_input(varyings, true, view, object)) < material_alpha_cutoff() {{ discard; }}
        }}"
    ));
    depth.colors.clear();
    let depth = runtime.add_pass(depth);
    for name in ["masked.json", "textured.json"] {
        runtime.pipeline(open(name).variant(), depth).unwrap();
    }
    assert_eq!(runtime.pipeline_count(), 2);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_device_error_is_a_diagnostic() {
    let (gpu, mut runtime) = start();
    let stage = Stage::new(&gpu, 1);
    let sound = stage.canvas.pass(&stage.scene);
    let mut no_vertices = sound.clone();
    no_vertices.vertex_buffers.clear();
    for pass in [
        sound.clone().with_host("fn broken("),
        sound.with_group(1, stage.scene.layout()),
        no_vertices,
    ] {
        let pass = runtime.add_pass(pass);
        let error = runtime
            .pipeline(open("unlit.json").variant(), pass)
            .unwrap_err();
        assert_eq!(error.diagnostics()[0].code(), Code::Device);
    }
    assert!(Canvas::new(&gpu, 1 << 20, 1, Canvas::SRGB).is_err());
    assert!(stage.canvas.draw(|pass| pass.draw(0..3, 0..1)).is_err());
    let foreign = Runtime::new(gpu.device(), gpu.queue()).add_pass(stage.canvas.pass(&stage.scene));
    let error = runtime
        .pipeline(open("unlit.json").variant(), foreign)
        .unwrap_err();
    assert!(error.to_string().contains("another runtime"), "{error}");
    assert_eq!(runtime.pipeline_count(), 0);

    gpu.device().destroy();
    assert!(stage.canvas.read().is_err());
    let pass = runtime.add_pass(stage.canvas.pass(&stage.scene));
    assert!(
        runtime
            .prepare(&mut tinted("opaque", [1.0; 4]), pass)
            .is_err()
    );
    assert!(
        runtime
            .evaluate(&open("unlit.json"), &[Default::default()])
            .is_err()
    );
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_forgotten_texture_is_read_again() {
    let (gpu, mut runtime) = start();
    let stage = Stage::new(&gpu, 1);
    let pass = runtime.add_pass(stage.canvas.pass(&stage.scene));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("edited.png");
    let mut instance = tinted("opaque", [1.0; 4]);
    instance.set_texture("map", &path).unwrap();
    for texel in [[255, 0, 0, 255], [0, 255, 0, 255]] {
        let image = Image::new(1, 1, Texels::U8(vec![texel])).unwrap();
        std::fs::write(&path, image.encode().unwrap()).unwrap();
        runtime.forget_texture(&path);
        assert_eq!(
            stage.pixels(&[runtime.prepare(&mut instance, pass).unwrap()]),
            [texel]
        );
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_manifest_prewarms_every_variant() {
    let out = tempfile::tempdir().unwrap();
    let sources = ["painted_metal.json", "unlit.json"].map(fixture);
    cook::cook(&sources, &out, &CookOptions::default(), |_, _| {}).unwrap();
    let (gpu, mut runtime) = start();
    let stage = Stage::new(&gpu, 1);
    let pass = runtime.add_pass(stage.canvas.pass(&stage.scene).with_host(LIGHTING));
    let manifest = cook::Manifest::open(&out).unwrap();
    for shader in manifest.shaders() {
        let instance = manifest.load(&shader.file).unwrap();
        runtime
            .pipeline(&instance.material().variants()[shader.variant], pass)
            .unwrap();
    }
    assert_eq!(runtime.pipeline_count(), 3);
    let mut paint = GpuInstance::new(manifest.load("painted_metal").unwrap());
    paint.set("worn", true).unwrap();
    runtime.prepare(&mut paint, pass).unwrap();
    assert_eq!(runtime.pipeline_count(), 3);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_frozen_cooked_file_draws_as_its_source_does() {
    let (gpu, _) = start();
    let stage = Stage::new(&gpu, 8);
    let [cooked, source] = ["frozen/cooked-1.mdag", "painted_metal.json"].map(|name| {
        // In one runtime they would share a pipeline.
        let mut runtime = Runtime::new(gpu.device(), gpu.queue());
        let pass = runtime.add_pass(stage.canvas.pass(&stage.scene).with_host(LIGHTING));
        let draw = runtime.prepare(&mut GpuInstance::new(open(name)), pass);
        stage.pixels(&[draw.unwrap()])
    });
    assert_eq!(cooked, source);
}

#[test]
#[ignore = "needs a Vulkan adapter"]
#[expect(unsafe_code, reason = "wgpu has no safe way to make a pipeline cache")]
fn the_drivers_cache_returns_from_its_file_unless_that_is_damaged() {
    let (gpu, _) = start();
    let (stage, folder) = (Stage::new(&gpu, 1), tempfile::tempdir().unwrap());
    let run_finds_data = || {
        let mut found = None;
        let runtime = Runtime::new(gpu.device(), gpu.queue());
        let mut runtime = runtime.with_pipeline_cache(&folder, |device, saved| {
            found = Some(saved.data.is_some());
            // SAFETY: the data has passed its checksum, so it is what `get_data` gave.
            unsafe { device.create_pipeline_cache(saved) }
        });
        let pass = runtime.add_pass(stage.canvas.pass(&stage.scene));
        let draw = runtime.prepare(&mut tinted("opaque", [0.0, 1.0, 0.0, 1.0]), pass);
        assert_eq!(stage.pixels(&[draw.unwrap()]), [[0, 255, 0, 255]]);
        runtime.save_pipeline_cache().unwrap();
        found.expect("the adapter has no pipeline cache")
    };
    assert_eq!([run_finds_data(), run_finds_data()], [false, true]);
    let file = std::fs::read_dir(&folder)
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let mut bytes = std::fs::read(&file).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    std::fs::write(file, bytes).unwrap();
    assert_eq!([run_finds_data(), run_finds_data()], [false, true]);
}

fn small(shape: Shape, flat: bool) -> PreviewOptions {
    let mut options = PreviewOptions::default();
    (options.size, options.shape, options.flat) = (9, shape, flat);
    options
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_fragment_previews_base_color_plus_emissive_with_no_brdf() {
    let metal = asset(
        r#""shading_model": "standard", "outputs": { "base_color": [0.25, 1, 0],
           "emissive": [0.75, 0, 1], "metallic": 1, "ambient_occlusion": 0 }"#,
    );
    let picture = Previewer::new(&start().0).render(&[metal], &small(Shape::Plane, true));
    assert_eq!(texels(&picture.unwrap()), [[255; 4]; 81]);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_preview_is_lit_unless_it_is_flat() {
    let mut previewer = Previewer::new(&start().0);
    let mut options = matdag::CompileOptions::default();
    (options.prefix, options.view_group, options.material_group) = ("my_".into(), 3, 0);
    let program = open("vertex_color.json").material().ir().clone();
    let renamed = Instance::new(matdag::compile_program(program, &options).unwrap());
    let instances = [open("vertex_color.json"), renamed];

    // The tint, (0.5, 0.8, 1), on the sRGB curve.
    let flat = texels(
        &previewer
            .render(&instances, &small(Shape::Plane, true))
            .unwrap(),
    );
    assert!(
        flat.iter()
            .all(|&[r, g, b, _]| r.abs_diff(188) <= 1 && g == 231 && b == 255),
        "{flat:?}"
    );
    let lit = texels(
        &previewer
            .render(&instances, &small(Shape::Sphere, false))
            .unwrap(),
    );
    assert!(lit.chunks(18).all(|row| row[..9] == row[9..]));
    let blue = |x: usize, y: usize| lit[y * 18 + x][2];
    assert!(
        blue(3, 2) > blue(5, 6) && blue(5, 6) > blue(0, 0),
        "{lit:?}"
    );
    assert!(
        previewer
            .draw_time(&instances[1], 16, 1)
            .unwrap()
            .as_nanos()
            > 0
    );
}

#[test]
#[ignore = "needs a GPU adapter and ../shared"]
fn every_example_cooks_loads_and_previews() {
    let out = tempfile::tempdir().unwrap();
    let report = cook::cook(
        &[shared("corpus/materialx-examples")],
        &out,
        &CookOptions::default(),
        |_, _| {},
    )
    .unwrap();
    let failed: Vec<_> = report.files.iter().filter(|file| file.failed()).collect();
    assert!(failed.is_empty(), "{failed:?}");
    assert!(
        report
            .files
            .iter()
            .filter(|file| file.materials > 0)
            .count()
            >= 48
    );

    let mut previewer = Previewer::new(&start().0);
    for entry in report.manifest.materials() {
        let instance = report.manifest.load(&entry.file).unwrap();
        let pixels = texels(
            &previewer
                .render(&[instance], &small(Shape::Sphere, false))
                .unwrap(),
        );
        assert!(
            pixels.iter().any(|pixel| *pixel != pixels[0]),
            "{} is invisible",
            entry.file
        );
    }
}

#[cfg(feature = "cli")]
#[test]
fn with_no_adapter_the_message_says_what_to_install() {
    // OpenGL is not compiled in.
    let run = std::process::Command::new(env!("CARGO_BIN_EXE_matdag"))
        .args([
            "preview".as_ref(),
            fixture("unlit.json").as_os_str(),
            "-o".as_ref(),
            "-".as_ref(),
        ])
        .env("WGPU_BACKEND", "gl")
        .output()
        .unwrap();
    assert_eq!(run.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&run.stderr).contains("mesa-vulkan-drivers"));
}
