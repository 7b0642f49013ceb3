//! What the runtime keeps, who sees it, and when it lets go.

use matdag::runtime::{GpuInstance, Runtime, wgpu};
use matdag::{Dag, Image, Instance, Op, Output, Properties, Sampler, Texels, Texture};

use super::drawing::Stage;
use super::{asset, open, start};

#[test]
#[ignore = "needs a GPU adapter"]
fn what_no_instance_uses_is_freed_and_made_again_on_demand() {
    let (gpu, mut runtime) = start();
    let stage = Stage::new(&gpu, 2);
    let pass = runtime.add_pass(stage.canvas.pass(&stage.scene));
    let mut first = GpuInstance::new(open("textured.json"));
    let mut second = GpuInstance::new(first.child());
    let textures = first.shader().layout().textures.len();
    let before = stage.pixels(&[runtime.prepare(&mut first, pass).unwrap()]);
    runtime.prepare(&mut second, pass).unwrap();
    runtime
        .pipeline(open("unlit.json").variant(), pass)
        .unwrap();

    drop(first);
    assert_eq!((runtime.free_unused(), runtime.pipeline_count()), (1, 1));
    drop(second);
    assert_eq!(
        (runtime.free_unused(), runtime.pipeline_count()),
        (1 + textures, 0)
    );
    let again = runtime.prepare(&mut GpuInstance::new(open("textured.json")), pass);
    assert_eq!(stage.pixels(&[again.unwrap()]), before);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_compute_shader_sees_a_material_only_if_the_host_says_so() {
    let (gpu, _) = start();
    let device = gpu.device();
    let mut instance = GpuInstance::new(asset(
        r#""parameters": { "tint": { "type": "float4" }, "map": { "type": "texture2d" } },
           "outputs": { "surface_color": { "expr": "tint * load_texture2d(map, texcoord0())" } }"#,
    ));
    let host = "@compute @workgroup_size(1) fn shade() { _ = evaluate_material(MaterialInput()); }";
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl([instance.shader().library(), host].concat().into()),
    });
    let runs = [wgpu::ShaderStages::NONE, wgpu::ShaderStages::COMPUTE].map(|stages| {
        let mut runtime = Runtime::new(device, gpu.queue()).with_stages(stages);
        let material = runtime.bind_group_layout(instance.shader().layout());
        let bind_group = runtime.bind_group(&mut instance).unwrap();
        let errors = device.push_error_scope(wgpu::ErrorFilter::Validation);
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[None, Some(&material)],
            ..Default::default()
        });
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&layout),
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(1, &bind_group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        encoder.finish();
        pollster::block_on(errors.pop()).is_none()
    });
    assert_eq!(runs, [false, true]);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn colour_that_the_shader_decodes_has_mips_in_linear_light() {
    let (folder, (_gpu, mut runtime)) = (tempfile::tempdir().unwrap(), start());
    let stripes = Image::new(2, 1, Texels::U8(vec![[0; 4], [255; 4]])).unwrap();
    std::fs::write(folder.path().join("stripes.png"), stripes.encode().unwrap()).unwrap();
    // Half of the light is 188 on the sRGB curve.
    for (color_space, mean) in [("g22_rec709", 188.0), ("lin_ap1", 128.0)] {
        let dag = Dag::build(Properties::default(), |b| {
            let mut texture = Texture::new(None).with_file("stripes.png");
            texture.color_space = Some(color_space.into());
            let (texture, sampler) = (b.texture("t", texture), b.sampler("s", Sampler::default()));
            let arguments = [texture, sampler, b.input(Op::TexCoord0), b.constant(1.0)];
            b.surface([(
                Output::SurfaceColor,
                b.apply(Op::SampleTexture2DLevel, &arguments),
            )])
        });
        let material = matdag::compile(&dag.unwrap(), &Default::default()).unwrap();
        let instance = Instance::new(material).with_image_folder(folder.path());
        let rows = runtime.evaluate(&instance, &[Default::default()]).unwrap();
        assert_eq!(
            (rows[0][0].components().next().unwrap() * 255.0).round(),
            mean
        );
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_bias_blurs_and_anisotropy_sharpens_what_is_drawn() {
    let (folder, (gpu, mut runtime)) = (tempfile::tempdir().unwrap(), start());
    let columns = (0..64).map(|at| [if at % 2 == 0 { 0 } else { 255 }; 4]);
    let stripes = Image::new(8, 8, Texels::U8(columns.collect())).unwrap();
    std::fs::write(folder.path().join("stripes.png"), stripes.encode().unwrap()).unwrap();
    let stage = Stage::new(&gpu, 8);
    let pass = runtime.add_pass(stage.canvas.pass(&stage.scene));
    // A pixel is one texel wide, and `squeeze` texels high.
    let mut contrast = |bias: f32, squeeze: f32, anisotropy: u8| {
        let instance = asset(&format!(
            r#""parameters": {{ "t": {{ "type": "texture2d", "file": "stripes.png" }},
                                "s": {{ "type": "sampler", "anisotropy": {anisotropy} }} }},
               "nodes": {{ "uv": {{ "op": "multiply", "a": {{ "op": "texcoord0" }}, "b": [1, {squeeze}] }} }},
               "outputs": {{ "surface_color": {{ "expr": "sample_texture2d_bias(t, s, uv, {bias})" }} }}"#
        ));
        let mut instance = GpuInstance::new(instance.with_image_folder(folder.path()));
        let pixels = stage.pixels(&[runtime.prepare(&mut instance, pass).unwrap()]);
        pixels[0][0].abs_diff(pixels[1][0])
    };
    assert_eq!([contrast(0.0, 1.0, 1), contrast(2.0, 1.0, 1)], [255, 0]);
    // The anisotropic filter is the device's choice, so only some contrast is certain.
    assert_eq!(contrast(0.0, 4.0, 1), 0);
    assert!(contrast(0.0, 4.0, 16) > 0);
}
