//! Which materials have one shader.

use matdag::backend::wgsl::ShaderHash;
use matdag::{BlendMode, Builder, CompiledMaterial, Dag, Expr, Hoisting, Op, Output, Properties};

use super::{compile, compile_unlit, options, sample};

fn hash(color: impl FnOnce(&Builder) -> Expr<'_>) -> ShaderHash {
    compile_unlit(color).shader().hash()
}

fn without_comments(material: &CompiledMaterial) -> String {
    material
        .wgsl()
        .lines()
        .map(|line| line.split("//").next().unwrap())
        .collect()
}

#[test]
fn the_hash_ignores_names_values_and_order() {
    let first =
        compile_unlit(|b| sample(b, "a") * b.parameter("x", 1.0) + b.parameter("y", [0.0; 4]));
    let second =
        compile_unlit(|b| b.parameter("b", [0.5; 4]) + b.parameter("c", 7.0) * sample(b, "z"));
    assert_eq!(first.shader().hash(), second.shader().hash());
    assert_eq!(
        first.shader().layout().hash(),
        second.shader().layout().hash()
    );
    assert_eq!(without_comments(&first), without_comments(&second));
}

#[test]
fn the_hash_ignores_what_is_hoisted() {
    let with_depths = |left: usize, right: usize| {
        hash(|b| {
            let hoisted = |name: &str, depth| {
                (0..depth).fold(b.parameter(name, 1.0), |x, _| x.sin() / x.cos())
            };
            (b.input(Op::Time) * hoisted("a", left))
                .sin()
                .min((b.input(Op::Frame) * hoisted("b", right)).cos())
        })
    };
    for (left, right) in [(0, 1), (1, 0), (0, 5), (5, 0), (2, 3)] {
        assert_eq!(with_depths(left, right), with_depths(0, 0));
    }
}

#[test]
fn the_hash_sees_ops_constants_slot_types_and_wiring() {
    let hashes = [
        hash(|b| b.input(Op::VertexColor) * 2.0),
        hash(|b| b.input(Op::VertexColor) * 3.0),
        hash(|b| b.input(Op::VertexColor) + 3.0),
        hash(|b| b.input(Op::VertexColor) * b.parameter("p", 3.0)),
        hash(|b| b.input(Op::VertexColor) * b.parameter("p", [3.0; 4])),
        hash(|b| (b.input(Op::VertexColor) * b.parameter("p", 3.0)).sin() + b.parameter("q", 3.0)),
        hash(|b| {
            let p = b.parameter("p", 3.0);
            (b.input(Op::VertexColor) * p).sin() + p
        }),
    ];
    let distinct: std::collections::BTreeSet<_> = hashes.iter().collect();
    assert_eq!(distinct.len(), hashes.len());
}

/// Stored caches are keyed by the hash, so it must not change by accident.
#[test]
fn the_hash_is_stable() {
    let hash = hash(|b| sample(b, "map") * b.parameter("tint", [1.0; 4]) + 0.5);
    assert_eq!(hash.to_string(), "a5f4c5f5335056d09d5b472650154fe2");
}

#[test]
fn sharing_gives_flat_materials_one_shader_for_each_layer_set_and_blend_mode() {
    let flat = |blend_mode, cutoff, roughness: f32, coat: f32, hoisting| {
        let mut properties = Properties::default();
        (properties.blend_mode, properties.alpha_cutoff) = (blend_mode, cutoff);
        properties.double_sided = roughness > 0.5;
        let dag = Dag::build(properties, |b| {
            let color = if roughness > 0.5 {
                b.parameter("color", [0.5; 3])
            } else {
                b.constant([0.25; 4])
            };
            b.surface([
                (Output::BaseColor, color),
                (Output::Roughness, b.constant(roughness)),
                (Output::Clearcoat, b.constant(coat)),
            ])
        });
        compile(&dag.unwrap(), &options(hoisting))
    };
    let shared = |blend_mode, cutoff, roughness, coat| {
        flat(blend_mode, cutoff, roughness, coat, Hoisting::Share)
    };
    let (first, second) = (
        shared(BlendMode::Masked, 0.5, 0.0, 0.0),
        shared(BlendMode::Masked, 0.3, 0.8, 0.0),
    );
    assert_eq!(first.shader().hash(), second.shader().hash());
    assert_eq!(without_comments(&first), without_comments(&second));
    assert_ne!(
        first.shader().hash(),
        shared(BlendMode::Blend, 0.5, 0.0, 0.0).shader().hash()
    );
    assert_ne!(
        first.shader().hash(),
        shared(BlendMode::Masked, 0.5, 0.0, 1.0).shader().hash()
    );

    let unshared = |cutoff| {
        flat(BlendMode::Masked, cutoff, 0.0, 0.0, Hoisting::Uniforms)
            .shader()
            .hash()
    };
    assert_ne!(unshared(0.5), unshared(0.3));
}

#[test]
fn an_edit_changes_only_the_hash_of_its_output() {
    let hashes = |edited: bool| {
        let dag = Dag::build(Properties::default(), |b| {
            let color = if edited {
                sample(b, "color") * b.parameter("tint", 1.0)
            } else {
                b.input(Op::VertexColor)
            };
            b.surface([
                (Output::BaseColor, color),
                (
                    Output::Roughness,
                    sample(b, "rough").lane(1) * b.parameter("gain", 1.0),
                ),
            ])
        });
        compile(&dag.unwrap(), &Default::default())
            .output_hashes()
            .collect::<Vec<_>>()
    };
    let changed = hashes(false)
        .into_iter()
        .zip(hashes(true))
        .filter(|(a, b)| a != b);
    assert_eq!(
        changed.map(|((output, _), _)| output).collect::<Vec<_>>(),
        [Output::BaseColor]
    );
}
