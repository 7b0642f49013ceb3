//! Uniform packing, bindings, limits and the reflection.

use matdag::{AddressMode, Code, CompiledMaterial, Op, Sampler, Texture, Value};
use serde_json::json;

use super::{compile_unlit, reflect, sample};

/// A material with one slot for each width; 0 stands for a boolean.
fn with_slots(widths: &[usize]) -> CompiledMaterial {
    compile_unlit(|b| {
        widths
            .iter()
            .enumerate()
            .fold(b.input(Op::Time), |x, (at, &width)| {
                let name = format!("p{at}");
                match width {
                    0 => b.parameter(name, true).select(x.sin(), x),
                    1 => (x * b.parameter(name, 1.0)).sin(),
                    _ => (x + b.parameter(name, Value::from_floats(&[1.0; 4][..width]).unwrap()))
                        .length(),
                }
            })
    })
}

#[test]
fn scalars_fill_the_gaps_after_vectors_of_three() {
    let material = with_slots(&[1, 3, 2, 4, 1, 3, 1]);
    let layout = material.shader().layout();
    let mut places: Vec<(u32, u32)> = layout
        .slots
        .iter()
        .map(|slot| (slot.offset, slot.size()))
        .collect();
    places.sort_unstable();
    assert_eq!(
        places,
        [
            (0, 16),
            (16, 12),
            (28, 4),
            (32, 12),
            (44, 4),
            (48, 8),
            (56, 4)
        ]
    );
    assert_eq!(layout.uniform_size, 64);
}

#[cfg(feature = "naga")]
#[test]
fn offsets_are_those_that_naga_computes() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..40 {
        let widths: Vec<usize> = (0..random.usize(1..12))
            .map(|_| random.usize(..5))
            .collect();
        let material = with_slots(&widths);
        let layout = material.shader().layout();
        let module = naga::front::wgsl::parse_str(material.wgsl()).unwrap();
        let mut types = module.types.iter().map(|(_, ty)| ty);
        let uniforms = types
            .find(|ty| ty.name.as_deref() == Some("MaterialUniforms"))
            .unwrap();
        let naga::TypeInner::Struct { members, span } = &uniforms.inner else {
            panic!()
        };
        assert_eq!(members.len(), widths.len());
        for member in members {
            let slot: usize = member.name.as_ref().unwrap()[1..].parse().unwrap();
            assert_eq!(member.offset, layout.slots[slot].offset, "{widths:?}");
        }
        assert_eq!(span.next_multiple_of(16), layout.uniform_size, "{widths:?}");
    }
}

#[test]
fn unused_parameters_take_no_space() {
    let material = compile_unlit(|b| {
        let _ = (b.parameter("spare", [1.0; 4]), sample(b, "spare map"));
        b.input(Op::VertexColor)
    });
    let layout = material.shader().layout();
    assert_eq!(
        (
            layout.uniform_size,
            layout.textures.len(),
            layout.samplers.len()
        ),
        (0, 0, 0)
    );
    assert_eq!(reflect(&material)["parameters"][0]["used"], false);
}

#[test]
fn equal_samplers_are_shared() {
    let material = compile_unlit(|b| {
        let mut clamping = Sampler::default();
        clamping.address_u = AddressMode::Clamp;
        let third = b
            .texture("c", Texture::new(None))
            .sample(b.sampler("edge", clamping), b.input(Op::TexCoord0));
        sample(b, "a") * sample(b, "b") + third
    });
    let layout = material.shader().layout();
    assert_eq!(
        layout
            .textures
            .iter()
            .map(|x| x.binding)
            .collect::<Vec<_>>(),
        [1, 2, 3]
    );
    assert_eq!(
        layout
            .samplers
            .iter()
            .map(|x| x.binding)
            .collect::<Vec<_>>(),
        [4, 5]
    );
}

#[test]
fn too_many_textures_are_named() {
    let warnings = |count| {
        let material = compile_unlit(|b| {
            (0..count)
                .map(|at| sample(b, &format!("map{at}")))
                .reduce(|a, b| a + b)
                .unwrap()
        });
        material.warnings().to_vec()
    };
    assert!(warnings(16).is_empty());
    let [warning] = &warnings(17)[..] else {
        panic!()
    };
    assert_eq!(warning.code(), Code::ResourceLimit);
    assert!(
        warning
            .message()
            .starts_with("the shader needs 17 textures, and WebGPU grants 16")
    );
    assert!((0..17).all(|at| warning.message().contains(&format!("`map{at}`"))));
}

#[test]
fn too_many_uniforms_are_named() {
    let dag = super::unlit(Default::default(), |b| {
        (0..4097).fold(b.input(Op::VertexColor), |x, at| {
            x.sin() * b.parameter(format!("p{at}"), [1.0; 4])
        })
    });
    let material = matdag::compile(&dag, &Default::default()).unwrap();
    let message = material.warnings()[0].message();
    assert!(
        message.starts_with("the uniforms take 65552 bytes") && message.ends_with("and 4033 more")
    );
}

#[test]
fn more_uniforms_than_a_struct_may_hold_get_a_warning() {
    assert!(with_slots(&[1; 1023]).warnings().is_empty());
    let material = with_slots(&[1; 1024]);
    assert!(
        material.warnings()[0]
            .message()
            .contains("WGSL promises 1023")
    );
}

#[test]
fn the_reflection_describes_parameters_and_resources() {
    let material = compile_unlit(|b| {
        sample(b, "map") * b.parameter("tint", [0.1, 0.2, 0.3, 1.0])
            + b.parameter("lift", 0.5).sqrt()
    });
    let reflection = reflect(&material);
    assert_eq!(reflection["blend_mode"], "opaque");
    assert_eq!(
        reflection["vertex_semantics"],
        json!(["Position", "TexCoord0"])
    );
    assert_eq!(
        reflection["estimates"],
        json!({"instructions": 3, "texture_samples": 1, "cost": 32, "hoisted_instructions": 1,
            "vertex_cost": 0, "prepare_cost": 0, "light_cost": 0})
    );
    assert_eq!(
        reflection["parameters"][3],
        json!({
            "name": "tint", "type": "float4", "default": [0.1, 0.2, 0.3, 1.0],
            "label": null, "min": null, "max": null, "scope": "material", "used": true, "offset": 0, "size": 16
        })
    );
    assert_eq!(
        reflection["uniforms"][1],
        json!({"type": "float", "offset": 16, "size": 4, "parameter": null})
    );
    assert_eq!(
        (
            &reflection["textures"][0]["name"],
            &reflection["textures"][0]["binding"]
        ),
        (&json!("map"), &json!(1))
    );
    assert_eq!(
        reflection["opacity"],
        json!({"mode": "opaque", "bindings": null})
    );
    assert_eq!(reflection["variants"].as_array().unwrap().len(), 1);
}
