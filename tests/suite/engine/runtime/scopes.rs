//! What objects, the frame, the mesh and the host hand to a material, judged by pixels.

use matdag::runtime::wgpu::util::{BufferInitDescriptor, DeviceExt};
use matdag::runtime::{Canvas, Draw, Gpu, GpuInstance, GpuObject, Pass, wgpu};
use matdag::{Code, Instance, Scope, ScopedValues, Texels};

use super::drawing::{LIGHTING, Stage};
use super::{asset, start};

/// An unlit material with these parameters, and `more` outputs after its colour.
fn unlit(parameters: &str, color: &str, more: &str) -> Instance {
    asset(&format!(
        r#""parameters": {{ {parameters} }}, "outputs": {{ "surface_color": {{ "expr": "{color}" }} {more} }}"#
    ))
}

const FADE: &str = r#""fade": { "type": "float", "scope": "object", "default": 9 }"#;
const WIND: &str = r#""wind": { "type": "float3", "scope": "global", "default": [1, 2, 3] }"#;

/// One row of exact pixels.
fn stage(gpu: &Gpu, width: u32) -> Stage {
    let mut stage = Stage::new(gpu, 1);
    stage.canvas = Canvas::new(gpu, width, 1, Canvas::FLOAT).unwrap();
    stage
}

fn floats(stage: &Stage) -> Vec<[f32; 3]> {
    let Texels::F32(texels) = stage.canvas.read().unwrap().texels().clone() else {
        panic!("not a float image");
    };
    texels.iter().map(|&[r, g, b, _]| [r, g, b]).collect()
}

/// Each draw fills a pixel of its own, all in one submission.
fn side_by_side(stage: &Stage, draws: &[Draw]) -> Vec<[f32; 3]> {
    let record = |pass: &mut wgpu::RenderPass<'_>| {
        for (at, draw) in (0..).zip(draws) {
            pass.set_scissor_rect(at, 0, 1, 1);
            draw.bind(pass);
            stage.scene.bind(pass, 0, 0);
            stage.plane.draw(pass);
        }
    };
    stage.canvas.draw(record).unwrap();
    floats(stage)[..draws.len()].to_vec()
}

#[test]
fn a_scope_has_this_frame_and_then_the_last() {
    let mut instance = unlit(&[FADE, WIND].join(","), "wind * fade", "");
    let packed = |instance: &Instance, scope, values: &ScopedValues| {
        let mut bytes = Vec::new();
        instance.scoped_uniforms(scope, values, &mut bytes)?;
        Ok::<_, matdag::Error>(Vec::from_iter(
            bytes.as_chunks().0.iter().map(|&x| f32::from_le_bytes(x)),
        ))
    };
    let mut values = ScopedValues::default();
    instance.set("fade", 7.0).unwrap();
    assert_eq!(
        packed(&instance, Scope::Object, &values).unwrap(),
        [7.0, 0.0, 0.0, 0.0].repeat(2)
    );
    values.set("wind", [4.0; 3]).unwrap();
    values.set("wind", [5.0; 3]).unwrap();
    values.next_frame();
    values.set("wind", [6.0; 3]).unwrap();
    assert_eq!(
        packed(&instance, Scope::Global, &values).unwrap(),
        [6.0, 6.0, 6.0, 0.0, 5.0, 5.0, 5.0, 0.0]
    );

    assert!(values.set("fade", f32::NAN).is_err());
    values.set("fade", true).unwrap();
    let error = packed(&instance, Scope::Object, &values).unwrap_err();
    assert!(error.to_string().contains("`fade` is float"), "{error}");
}

#[test]
#[ignore = "needs a GPU adapter"]
fn objects_share_an_instance_and_keep_their_own_values() {
    let (gpu, mut runtime) = start();
    let stage = stage(&gpu, 16);
    let pass = runtime.add_pass(stage.canvas.pass(&stage.scene));
    let mut instance = GpuInstance::new(unlit(FADE, "fade", ""));
    let object = |fade: u8| {
        let mut object = GpuObject::default();
        object.set("fade", f32::from(fade)).unwrap();
        object
    };
    let mut objects = Vec::from_iter((0..6).map(object).chain([GpuObject::default()]));
    let mut draws = |objects: &[GpuObject]| {
        let mut draws = vec![runtime.prepare(&mut instance, pass).unwrap()];
        draws.extend(
            objects
                .iter()
                .map(|x| runtime.prepare_object(&mut instance, x, pass).unwrap()),
        );
        draws
    };
    let reds =
        |draws: &[Draw]| Vec::from_iter(side_by_side(&stage, draws).iter().map(|x| x[0] as u8));
    // The buffer grows while these are prepared.
    assert_eq!(reds(&draws(&objects)), [9, 0, 1, 2, 3, 4, 5, 9]);
    objects[1].set("fade", 20.0).unwrap();
    let settled = draws(&objects);
    assert_eq!(reds(&settled), [9, 0, 20, 2, 3, 4, 5, 9]);
    assert!(
        settled
            .iter()
            .all(|draw| draw.bind_group == settled[0].bind_group)
    );

    // New objects move into the rows of those that are gone.
    for round in 0..8 {
        objects = Vec::from_iter((0..3).map(|at| object(10 * round + at)));
        let draws = draws(&objects);
        assert_eq!(reds(&draws)[1..], [0, 1, 2].map(|at| 10 * round + at));
        assert_eq!(draws[3].bind_group, settled[0].bind_group);
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_global_reaches_every_material_of_that_name() {
    let (gpu, mut runtime) = start();
    let stage = stage(&gpu, 4);
    let pass = runtime.add_pass(stage.canvas.pass(&stage.scene));
    let rain = r#""rain": { "type": "float", "scope": "global", "default": 10 }"#;
    let mut calm = unlit(WIND, "wind", "");
    calm.set("wind", [0.0; 3]).unwrap();
    let instances = [
        unlit(WIND, "wind", ""),
        calm,
        unlit(&[WIND, rain].join(","), "rain + wind", ""),
    ];
    let mut instances = instances.map(GpuInstance::new);
    let draws = instances
        .each_mut()
        .map(|x| runtime.prepare(x, pass).unwrap());
    assert_eq!(
        side_by_side(&stage, &draws),
        [[1.0, 2.0, 3.0], [0.0; 3], [11.0, 12.0, 13.0]]
    );

    runtime.set_global("wind", [5.0; 3]).unwrap();
    assert_eq!(
        side_by_side(&stage, &draws),
        [[5.0; 3], [5.0; 3], [15.0; 3]]
    );
    let error = runtime.set_global("wind", 1.0).unwrap_err();
    assert_eq!(error.diagnostics()[0].code(), Code::TypeMismatch);
    let later = unlit(&[FADE, WIND].join(","), "wind * fade", "");
    let values = runtime.evaluate(&later, &[Default::default()]).unwrap();
    assert_eq!(values[0][0], [45.0, 45.0, 45.0, 1.0].into());
}

/// Moves right by the red of `quad.png`'s top left texel, which is 1, and by all three scopes.
fn sliding() -> GpuInstance {
    let own = r#""gain": { "type": "float", "default": 0.5 },
                 "map": { "type": "texture2d", "file": "quad.png" }, "s": { "type": "sampler" }"#;
    let offset = r#", "position_offset": { "expr": "[gain * fade * wind.x * sample_texture2d(map, s, [0.25, 0.25]).r, 0, 0]" }"#;
    GpuInstance::new(unlit(&[FADE, WIND, own].join(","), "[1, 1, 1]", offset))
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_offset_moves_the_picture_and_the_depth_alike() {
    let (gpu, mut runtime) = start();
    let stage = stage(&gpu, 4);
    let color = stage.canvas.pass(&stage.scene).with_host(LIGHTING);
    let mut depth = color
        .clone()
        .with_host(&LIGHTING[..LIGHTING.find("@fragment").unwrap()]);
    depth.colors.clear();
    let [color, depth] = [color, depth].map(|pass| runtime.add_pass(pass));
    let (mut instance, mut object) = (sliding(), GpuObject::default());
    object.set("fade", 2.0).unwrap();
    let draw = runtime
        .prepare_object(&mut instance, &object, color)
        .unwrap();
    stage
        .canvas
        .draw(|pass| whole(&stage, &draw, pass))
        .unwrap();
    assert_eq!(
        Vec::from_iter(floats(&stage).iter().map(|x| x[0])),
        [0.0, 0.0, 1.0, 1.0]
    );

    let draw = runtime
        .prepare_object(&mut instance, &object, depth)
        .unwrap();
    let target = gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: 4,
            ..Default::default()
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Depth32Float,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let view = &target.create_view(&Default::default());
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let depth_ops = Some(wgpu::Operations {
        load: wgpu::LoadOp::Clear(1.0),
        store: wgpu::StoreOp::Store,
    });
    whole(
        &stage,
        &draw,
        &mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        }),
    );
    gpu.queue().submit([encoder.finish()]);

    // A second material shows that depth through an extern, which has a fallback in other passes.
    let layout = gpu
        .device()
        .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &[wgpu::BindGroupLayoutEntry {
                binding: 0,
                visibility: wgpu::ShaderStages::FRAGMENT,
                ty: wgpu::BindingType::Texture {
                    sample_type: wgpu::TextureSampleType::Depth,
                    view_dimension: wgpu::TextureViewDimension::D2,
                    multisampled: false,
                },
                count: None,
            }],
        });
    let group = gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &layout,
        entries: &[wgpu::BindGroupEntry {
            binding: 0,
            resource: wgpu::BindingResource::TextureView(view),
        }],
    });
    let host = "@group(2) @binding(0) var drawn: texture_depth_2d;
                fn depth(at: vec2f) -> f32 { return textureLoad(drawn, vec2i(at), 0); }";
    let hosted = stage
        .canvas
        .pass(&stage.scene)
        .with_group(2, &layout)
        .with_host([LIGHTING, host].concat());
    let mut viewer = GpuInstance::new(asset(
        r#""externs": { "depth": { "inputs": { "at": { "type": "float2" } }, "type": "float", "fallback": 7 } },
           "outputs": { "surface_color": { "expr": "floor(depth(pixel_coordinates()))" } }"#,
    ));
    for (pass, wanted) in [
        (runtime.add_pass(hosted), [1.0, 1.0, 0.0, 0.0]),
        (color, [7.0; 4]),
    ] {
        let draw = runtime.prepare(&mut viewer, pass).unwrap();
        let record = |pass: &mut wgpu::RenderPass<'_>| {
            pass.set_bind_group(2, &group, &[]);
            whole(&stage, &draw, pass);
        };
        stage.canvas.draw(record).unwrap();
        assert_eq!(Vec::from_iter(floats(&stage).iter().map(|x| x[0])), wanted);
    }
}

fn whole(stage: &Stage, draw: &Draw, pass: &mut wgpu::RenderPass<'_>) {
    draw.bind(pass);
    stage.scene.bind(pass, 0, 0);
    stage.plane.draw(pass);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn one_motion_pass_serves_materials_with_and_without_an_offset() {
    let (gpu, mut runtime) = start();
    let stage = stage(&gpu, 1);
    let pass = runtime.add_pass(stage.canvas.pass(&stage.scene).with_host(
        "@group(0) @binding(0) var<uniform> view: MaterialView;
         @group(0) @binding(1) var<uniform> object: MaterialObject;
         struct Moved { @builtin(position) now: vec4f, @location(0) by: vec4f }
         @vertex fn place(vertex: MaterialVertex) -> Moved {
             let now = material_varyings(vertex, view, object).clip_position;
             return Moved(now, now - material_varyings_at_frame(vertex, view, object, 1u).clip_position);
         }
         @fragment fn paint(moved: Moved) -> @location(0) vec4f { return moved.by; }",
    ));
    let (mut instance, mut object) = (sliding(), GpuObject::default());
    for (wind, fade) in [(0.25, 1.0), (0.5, 2.0)] {
        runtime.next_frame().unwrap();
        object.next_frame();
        runtime.set_global("wind", [wind, 0.0, 0.0]).unwrap();
        object.set("fade", fade).unwrap();
    }
    // From 0.5 * 1 * 0.25 to 0.5 * 2 * 0.5.
    for (instance, wanted) in [
        (&mut instance, 0.375),
        (&mut GpuInstance::new(unlit(FADE, "fade", "")), 0.0),
    ] {
        let draw = runtime.prepare_object(instance, &object, pass).unwrap();
        crate::common::assert_near(&side_by_side(&stage, &[draw])[0], &[wanted, 0.0, 0.0], 1e-6);
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_named_attribute_comes_from_the_pass_or_has_its_default() {
    let (gpu, mut runtime) = start();
    let stage = stage(&gpu, 1);
    let mut named: Pass = stage
        .canvas
        .pass(&stage.scene)
        .with_attribute("wet", 9)
        .with_attribute("age", 10);
    named.vertex_buffers.push(wgpu::VertexBufferLayout {
        array_stride: 8,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &const { wgpu::vertex_attr_array![9 => Float32, 10 => Float32] },
    });
    let [named, bare] = [named, stage.canvas.pass(&stage.scene)].map(|pass| runtime.add_pass(pass));
    let buffer = gpu.device().create_buffer_init(&BufferInitDescriptor {
        label: None,
        contents: &[2.0_f32, 4.0].map(f32::to_le_bytes).concat().repeat(4),
        usage: wgpu::BufferUsages::VERTEX,
    });
    // All have one shader.
    for ([a, b], pass, wanted) in [
        (["wet", "age"], named, [2.0, 4.0]),
        (["age", "wet"], named, [4.0, 2.0]),
        (["dust", "wet"], named, [8.0, 2.0]),
        (["wet", "age"], bare, [8.0, 16.0]),
    ] {
        let parameters = format!(
            r#""{a}": {{ "type": "float", "scope": "vertex", "default": 8 }},
               "{b}": {{ "type": "float", "scope": "vertex", "default": 16 }}"#
        );
        let instance = unlit(&parameters, &format!("[{a}, {b}, 0]"), "");
        let draw = runtime
            .prepare(&mut GpuInstance::new(instance), pass)
            .unwrap();
        let record = |pass: &mut wgpu::RenderPass<'_>| {
            pass.set_vertex_buffer(1, buffer.slice(..));
            whole(&stage, &draw, pass);
        };
        stage.canvas.draw(record).unwrap();
        crate::common::assert_near(&floats(&stage)[0][..2], &wanted, 1e-5);
    }
}
