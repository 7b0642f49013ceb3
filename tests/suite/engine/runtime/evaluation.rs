//! The GPU and the CPU against values worked out by hand.

use matdag::backend::cpu::{Evaluator, Point};
use matdag::{
    Code, CompileOptions, Dag, FileSystem, Image, Instance, Op, Output, Texels, TextureEncoding,
    Value,
};

use super::{asset, open, start};
use crate::common::fixture;

fn assert_near(got: Value, wanted: &[f32], tolerance: f32, what: &str) {
    let near = got
        .components()
        .zip(wanted)
        .all(|(got, wanted)| (got - wanted).abs() <= tolerance);
    assert!(
        near && got.ty().width() == wanted.len(),
        "{what}: {got}, not {wanted:?}"
    );
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_fixtures_give_the_values_worked_out_by_hand() {
    use Output::{BaseColor, Normal, Roughness, SurfaceColor};
    let (_, mut runtime) = start();
    let (mut colored, mut raised) = (Point::default(), Point::default());
    colored.color = [1.0, 0.5, 0.25, 1.0];
    raised.position = [0.0, 0.0, 1.0 / 32.0];
    let at = Point::at_uv;
    // Red and green above; blue and a grey of 128 below. The alphas are 1, 0.8, 0.4 and 0.
    let (albedo, relief) = (("albedo", "quad.png"), ("relief", "quad.png"));
    let worn = [albedo, ("worn", "true"), ("wear", "0.5")];
    let grey = 0.215_860_5;
    type Case<'a> = (&'a str, &'a [(&'a str, &'a str)], Point, Output, &'a [f32]);
    let cases: [Case<'_>; 12] = [
        (
            "unlit",
            &[],
            at([0.0, 0.25]),
            SurfaceColor,
            &[0.325, 0.25, 0.7, 1.0],
        ),
        (
            "vertex_color",
            &[],
            colored,
            BaseColor,
            &[0.5, 0.4, 0.25, 1.0],
        ),
        (
            "textured",
            &[albedo],
            at([0.0625, 0.125]),
            BaseColor,
            &[1.0, 0.0, 0.0, 1.0],
        ),
        (
            "textured",
            &[albedo],
            at([0.1875, 0.375]),
            BaseColor,
            &[grey, grey, grey, 0.0],
        ),
        (
            "textured",
            &[albedo],
            at([0.125, 0.125]),
            BaseColor,
            &[0.5, 0.5, 0.0, 0.9],
        ),
        (
            "painted_metal",
            &worn,
            at([0.75, 0.25]),
            BaseColor,
            &[0.0, 0.1, 0.0, 0.8],
        ),
        ("painted_metal", &worn, at([0.75, 0.25]), Roughness, &[0.54]),
        (
            "painted_metal",
            &[albedo],
            at([0.75, 0.25]),
            Roughness,
            &[0.3],
        ),
        (
            "normal_mapped",
            &[relief, ("strength", "2")],
            at([0.0625, 0.125]),
            Normal,
            &[2.0 / 3.0, -2.0 / 3.0, -1.0 / 3.0],
        ),
        (
            "masked",
            &[],
            at([0.8 / 24.0, 0.9 / 12.0]),
            BaseColor,
            &[0.9, 0.7, 0.3, 0.5],
        ),
        (
            "procedural",
            &[],
            raised,
            BaseColor,
            &[0.70625, 0.43125, 0.171875, 1.0],
        ),
        (
            "procedural",
            &[("finish", "raw")],
            raised,
            Roughness,
            &[0.646875],
        ),
    ];
    for (name, settings, point, output, wanted) in cases {
        let mut instance = open(&format!("{name}.json"));
        settings
            .iter()
            .for_each(|(name, value)| instance.set_from_text(*name, value).unwrap());
        let material = instance.to_material();
        let position = material
            .ir()
            .outputs()
            .position(|(own, _)| own == output)
            .unwrap();
        let mut evaluator = Evaluator::new(material.ir());
        assert!(evaluator.load_images(&fixture(""), &FileSystem).is_empty());
        assert_near(
            evaluator.evaluate(&[point]).get(0, position),
            wanted,
            1e-5,
            name,
        );
        // Vulkan lets a device decode and filter 8-bit texels with about that precision.
        let tolerance = if material.shader().layout().textures.is_empty() {
            1e-5
        } else {
            1.0 / 255.0
        };
        assert_near(
            runtime.evaluate(&instance, &[point]).unwrap()[0][position],
            wanted,
            tolerance,
            name,
        );
    }
    assert!(runtime.take_warnings().is_empty());
}

#[test]
#[ignore = "needs a GPU adapter"]
fn every_point_of_a_long_list_gets_its_own_value_and_derivative() {
    let dag = Dag::build(Default::default(), |b| {
        let uv = b.input(Op::TexCoord0);
        uv + b.apply(Op::Ddx, &[uv]) * b.parameter("pixels", 1024.0)
            + b.apply(Op::Ddy, &[uv]) * 2048.0
    });
    let mut options = CompileOptions::default();
    (options.prefix, options.view_group, options.material_group) = ("my_".into(), 2, 0);
    let instance = Instance::new(matdag::compile(&dag.unwrap(), &options).unwrap());
    let uv = |at: usize| [(at % 200) as f32, (at / 200) as f32];
    let points: Vec<_> = (0..20_001).map(|at| Point::at_uv(uv(at))).collect();
    let (_, mut runtime) = start();
    let wanted: Vec<_> = (0..points.len())
        .map(|at| [Value::Float2([uv(at)[0] + 1.0, uv(at)[1] + 2.0])])
        .collect();
    assert!(runtime.evaluate(&instance, &points).unwrap() == wanted);
    assert!(runtime.evaluate(&instance, &[]).unwrap().is_empty());
}

fn sampling(texture: &str) -> Instance {
    asset(&format!(
        r#""shading_model": "unlit", "parameters": {{ "map": {{ "type": "texture2d", {texture} }}, "s": {{ "type": "sampler" }} }},
           "outputs": {{ "surface_color": {{ "op": "sample_texture2d", "texture": "map", "sampler": "s", "uv": {{ "op": "texcoord0" }} }} }}"#
    ))
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_missing_image_warns_once_and_gives_the_fallback_texel() {
    let (_, mut runtime) = start();
    let instance = sampling(r#""semantic": "normal", "file": "absent.png""#);
    for _ in 0..2 {
        let values = runtime.evaluate(&instance, &[Point::default()]).unwrap();
        assert_eq!(values, [[Value::Float4([0.5, 0.5, 1.0, 1.0])]]);
    }
    let warnings = runtime.take_warnings();
    assert_eq!(
        Vec::from_iter(warnings.iter().map(|warning| warning.code())),
        [Code::Image]
    );
    assert!(
        warnings[0].to_string().contains("[0.5, 0.5, 1.0, 1.0]"),
        "{}",
        warnings[0]
    );
}

#[test]
#[ignore = "needs a GPU adapter"]
fn deep_and_oversized_images_keep_their_values() {
    let (_, mut runtime) = start();
    let instance = sampling(r#""file": "own""#);
    let stripes = (0..10_000).map(|at| [at as u8 % 2 * 204; 4]).collect();
    let cases = [
        (
            1,
            Texels::U16(vec![[32768; 4]]),
            TextureEncoding::Srgb,
            [0.21405, 0.21405, 0.21405, 0.5],
        ),
        (
            1,
            Texels::F32(vec![[100.0, -2.0, 0.5, 1.0]]),
            TextureEncoding::Srgb,
            [100.0, -2.0, 0.5, 1.0],
        ),
        (
            10_000,
            Texels::U8(stripes),
            TextureEncoding::Linear,
            [0.4; 4],
        ),
    ];
    for (width, texels, encoding, wanted) in cases {
        let view = runtime
            .upload(&Image::new(width, 1, texels).unwrap(), encoding)
            .unwrap();
        runtime.insert_texture(fixture("own"), view);
        assert_near(
            runtime.evaluate(&instance, &[Point::default()]).unwrap()[0][0],
            &wanted,
            2e-4,
            "texel",
        );
    }
    assert!(runtime.take_warnings()[0].message().contains("scaled down"));
}
