//! Masks, culling, depth and order, judged by their pixels.

use matdag::runtime::{Camera, Gpu, GpuInstance, Object, Runtime, wgpu};
use matdag::{Instance, Source};

use super::drawing::{LIGHTING, Stage};
use super::{asset, start};

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLACK: [u8; 4] = [0, 0, 0, 255];

/// An unlit material of one colour. `keys` end in a comma.
fn plain(keys: &str, color: [f32; 4]) -> Instance {
    asset(&format!(
        r#"{keys} "parameters": {{ "color": {{ "type": "float4", "default": {color:?} }} }},
           "outputs": {{ "surface_color": "color" }}"#
    ))
}

#[test]
fn reflection_has_the_state_with_its_defaults_filled_in() {
    let state = |keys| {
        let instance = plain(keys, [1.0; 4]);
        let reflection = serde_json::to_value(instance.material().reflection()).unwrap();
        let keys =
            "double_sided cull depth_write depth_test depth_bias depth_slope_bias sort_order";
        let values = keys.split(' ').map(|key| reflection[key].to_string());
        Vec::from_iter(values).join(" ").replace('"', "")
    };
    assert_eq!(state(""), "false back true nearer 0 0.0 0");
    assert_eq!(
        state(r#""blend_mode": "multiply", "double_sided": true,"#),
        "true none false nearer 0 0.0 0"
    );
    assert_eq!(
        state(r#""blend_mode": "dithered", "cull": "none","#),
        "true none true nearer 0 0.0 0"
    );
    assert_eq!(
        state(
            r#""blend_mode": "blend", "cull": "front", "depth_write": true, "depth_test": "always",
               "depth_bias": 4, "depth_slope_bias": 1.5, "sort_order": -2,"#
        ),
        "false front true always 4 1.5 -2"
    );
}

#[test]
fn the_state_survives_every_stored_form() {
    let instance = plain(
        r#""blend_mode": "premultiplied", "cull": "front", "depth_write": true, "depth_test": "equal",
           "depth_bias": 4, "depth_slope_bias": 0.1, "sort_order": -2,"#,
        [0.5; 4],
    );
    let material = instance.material();
    let cooked = matdag::CompiledMaterial::from_cooked(&material.to_cooked()).unwrap();
    assert_eq!(cooked.properties(), material.properties());
    let list = Source::from_text("list.json", material.ir().to_json());
    let lifted = matdag::import(&list, &Default::default()).unwrap().dag;
    assert_eq!(lifted.properties(), material.properties());
    let line = "blend_mode premultiplied cull=front depth_write=true depth_test=equal \
                depth_bias=4 depth_slope_bias=0.1 sort_order=-2\n";
    assert!(material.ir().to_string().contains(line));
}

#[test]
fn culling_cannot_contradict_double_sided() {
    let text = r#"{ "version": 1, "double_sided": true, "cull": "front", "outputs": {} }"#;
    let error = matdag::import(&Source::from_text("test.json", text), &Default::default());
    let message = error.unwrap_err().to_string();
    assert!(
        message.contains("since `double_sided` is true"),
        "{message}"
    );
}

#[test]
fn what_blends_is_drawn_last_and_then_by_sort_order() {
    let orders = [
        r#""sort_order": -1,"#,
        r#""blend_mode": "dithered","#,
        r#""sort_order": 9,"#,
        r#""blend_mode": "multiply", "sort_order": -9,"#,
        r#""blend_mode": "blend","#,
    ]
    .map(|keys| plain(keys, [1.0; 4]).material().properties().draw_order());
    assert!(orders.is_sorted_by(|a, b| a < b));
}

#[test]
fn the_masks_translate_to_every_target() {
    use matdag::backend::wgsl::{EntryPoint, Target};
    for mode in ["dithered", "alpha_to_coverage"] {
        let mask = plain(&format!(r#""blend_mode": "{mode}","#), [0.5; 4]);
        let glsl = Target::Glsl(EntryPoint::Fragment);
        for target in [Target::SpirV, Target::Hlsl, Target::Msl, glsl] {
            assert!(!mask.shader().translate(target).unwrap().is_empty());
        }
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_dithered_mask_keeps_its_share_of_the_pixels_evenly() {
    let (gpu, mut runtime) = start();
    let stage = Stage::new(&gpu, 8);
    let own = stage.canvas.pass(&stage.scene);
    for pass in [own.clone(), own.with_host(LIGHTING)] {
        let pass = runtime.add_pass(pass);
        let mut kept = |alpha| {
            let mask = plain(r#""blend_mode": "dithered","#, [1.0, 0.0, 0.0, alpha]);
            let draw = runtime.prepare(&mut GpuInstance::new(mask), pass).unwrap();
            let pixels = stage.pixels(&[draw]);
            Vec::from_iter((0..64).filter(|&at| pixels[at] == RED))
        };
        for count in [0, 1, 13, 48, 64] {
            assert_eq!(kept(count as f32 / 64.0).len(), count);
        }
        let chessboard = (0..64).filter(|at| (at / 8 + at % 8) % 2 == 0);
        assert_eq!(kept(0.5), Vec::from_iter(chessboard));
    }
}

/// The pixel after a green plane at z = 0, and then a red one with these keys at `z`.
fn over_green(stage: &mut Stage, runtime: &mut Runtime, keys: &str, z: f64) -> [u8; 4] {
    let camera = Camera::looking_at([0.0, 0.0, 1.0], [0.0; 3], 1.0, 1.0);
    let objects = [Object::default(), Object::at([0.0, 0.0, z], 1.0)];
    stage.scene.update(&camera, &objects);
    let pass = runtime.add_pass(stage.canvas.pass(&stage.scene));
    let draws = [("", [0.0, 1.0, 0.0, 1.0]), (keys, [1.0, 0.0, 0.0, 1.0])]
        .map(|(keys, color)| runtime.prepare(&mut GpuInstance::new(plain(keys, color)), pass));
    stage.pixels(&draws.map(Result::unwrap))[0]
}

#[test]
#[ignore = "needs a GPU adapter"]
fn culling_the_depth_test_and_the_bias_decide_what_shows() {
    let (gpu, mut runtime) = start();
    let mut stage = Stage::new(&gpu, 1);
    // In front, level, a hair behind, and behind.
    for (keys, wanted) in [
        ("", [RED, RED, GREEN, GREEN]),
        (r#""cull": "front","#, [GREEN; 4]),
        (r#""cull": "none","#, [RED, RED, GREEN, GREEN]),
        (r#""depth_test": "always","#, [RED; 4]),
        (r#""depth_test": "equal","#, [GREEN, RED, GREEN, GREEN]),
        (r#""depth_test": "farther","#, [GREEN, GREEN, RED, RED]),
        // A step is 2^-24 here, and the hair about 10^-5 of depth.
        (r#""depth_bias": 1000,"#, [RED, RED, RED, GREEN]),
        (r#""depth_bias": -1000,"#, [RED, GREEN, GREEN, GREEN]),
    ] {
        let got = [0.5, 0.0, -0.001, -0.5].map(|z| over_green(&mut stage, &mut runtime, keys, z));
        assert_eq!(got, wanted, "{keys}");
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn depth_write_overrides_the_blend_modes_habit() {
    let (gpu, mut runtime) = start();
    let stage = Stage::new(&gpu, 1);
    let pass = runtime.add_pass(stage.canvas.pass(&stage.scene));
    for (keys, wanted) in [
        (r#""depth_write": false,"#, GREEN),
        (r#""blend_mode": "additive","#, GREEN),
        (r#""blend_mode": "additive", "depth_write": true,"#, BLACK),
    ] {
        let draws = [(keys, [0.0; 4]), ("", [0.0, 1.0, 0.0, 1.0])]
            .map(|(keys, color)| runtime.prepare(&mut GpuInstance::new(plain(keys, color)), pass));
        assert_eq!(stage.pixels(&draws.map(Result::unwrap)), [wanted], "{keys}");
    }
}

/// The number of samples, of four, that `instance` covers.
fn covered_samples(gpu: &Gpu, runtime: &mut Runtime, instance: Instance) -> u8 {
    let (device, stage) = (gpu.device(), Stage::new(gpu, 1));
    let format = wgpu::TextureFormat::Rgba8Unorm;
    let mut pass = stage.canvas.pass(&stage.scene).with_host(LIGHTING);
    (pass.colors, pass.depth, pass.multisample.count) = (vec![format], None, 4);
    let pass = runtime.add_pass(pass);
    let draw = runtime.prepare(&mut GpuInstance::new(instance), pass);
    let [samples, resolved] = [4, 1].map(|sample_count| {
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: Default::default(),
            mip_level_count: 1,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        texture.create_view(&Default::default())
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut recording = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &samples,
            depth_slice: None,
            resolve_target: Some(&resolved),
            ops: Default::default(),
        })],
        ..Default::default()
    });
    draw.unwrap().bind(&mut recording);
    stage.scene.bind(&mut recording, 0, 0);
    stage.plane.draw(&mut recording);
    drop(recording);
    gpu.queue().submit([encoder.finish()]);

    // Read back by drawing it.
    runtime.insert_texture("resolved", resolved);
    let mut copy = GpuInstance::new(asset(
        r#""parameters": { "map": { "type": "texture2d" }, "s": { "type": "sampler" } },
           "outputs": { "surface_color": { "op": "sample_texture2d", "texture": "map", "sampler": "s", "uv": 0.5 } }"#,
    ));
    copy.set_texture("map", "resolved").unwrap();
    let pass = runtime.add_pass(stage.canvas.pass(&stage.scene));
    let red = stage.pixels(&[runtime.prepare(&mut copy, pass).unwrap()])[0][0];
    // The quarters on the sRGB curve.
    let quarters = [0, 137, 188, 225, 255_u8].map(|level| level.abs_diff(red) <= 2);
    quarters.iter().position(|&near| near).unwrap() as u8
}

#[test]
#[ignore = "needs a GPU adapter"]
fn alpha_to_coverage_covers_its_share_of_the_samples() {
    let (gpu, mut runtime) = start();
    let covered = [0.0, 0.25, 0.5, 1.0].map(|alpha| {
        let leaf = plain(
            r#""blend_mode": "alpha_to_coverage","#,
            [1.0, 0.0, 0.0, alpha],
        );
        covered_samples(&gpu, &mut runtime, leaf)
    });
    assert_eq!(covered, [0, 1, 2, 4]);
}
