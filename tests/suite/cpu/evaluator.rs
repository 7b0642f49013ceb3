//! The batch evaluator: against the folder, and against values worked out by hand.

use matdag::backend::cpu::{Evaluator, Point};
use matdag::{
    AddressMode, BuildOptions, Builder, Dag, Expr, Filter, Image, Op, Properties, Sampler, Source,
    Texels, Texture, TextureEncoding, Type, Value, ir,
};

use crate::common::assert_near;

fn evaluator(root: impl FnOnce(&Builder) -> Expr<'_>) -> Evaluator {
    let dag = Dag::build_with(Properties::default(), &BuildOptions::unoptimized(), root);
    Evaluator::new(&ir::linearize(&dag.unwrap()))
}

fn at(evaluator: &Evaluator, point: Point) -> Vec<f32> {
    evaluator
        .evaluate(&[point])
        .get(0, 0)
        .components()
        .collect()
}

/// The signatures that `op` accepts.
fn signatures(op: Op) -> Vec<Vec<Type>> {
    const TYPES: [Type; 5] = [
        Type::Float4,
        Type::Float3,
        Type::Float2,
        Type::Float,
        Type::Bool,
    ];
    let arity = (0..)
        .take_while(|&at| op.argument_name(at).is_some())
        .count() as u32;
    let all = (0..5usize.pow(arity)).map(|code| {
        (0..arity)
            .map(|at| TYPES[code / 5usize.pow(at) % 5])
            .collect::<Vec<_>>()
    });
    all.filter(|types| op.typecheck(types).is_ok()).collect()
}

/// Argument `index` of a call: lanes of the vertex colour, in an order of its own.
fn argument(b: &Builder, index: usize, ty: Type) -> Expr<'_> {
    let color = b.input(Op::VertexColor);
    match ty {
        Type::Bool => b.apply(Op::Less, &[color.lane(index), b.constant(0.5)]),
        _ => color.swizzle(&"xyzwxyz"[index..index + ty.width()]),
    }
}

#[test]
fn every_op_gives_the_bits_of_the_folder() {
    let awkward = [
        0.0,
        -0.0,
        1.0,
        -1.0,
        0.5,
        2.5,
        3.0,
        1e-42,
        3e9,
        f32::INFINITY,
        f32::NAN,
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut number = || {
        if random.u8(..4) == 0 {
            random.choice(awkward).unwrap()
        } else {
            random.f32() * 8.0 - 4.0
        }
    };
    let mut points = vec![Point::default(); 133];
    points
        .iter_mut()
        .for_each(|point| point.color = [(); 4].map(|()| number()));
    let bits = |value: Value| {
        value
            .components()
            .map(|x| if x.is_nan() { 1 } else { x.to_bits() })
            .collect::<Vec<_>>()
    };
    let mut checked = Vec::new();
    for &op in Op::FIXED {
        for types in signatures(op).into_iter().filter(|types| !types.is_empty()) {
            let values = evaluator(|b| {
                let mut parts: Vec<_> = types
                    .iter()
                    .enumerate()
                    .map(|(index, &ty)| argument(b, index, ty))
                    .collect();
                parts.push(b.apply(op, &parts));
                b.apply(Op::Tuple, &parts)
            })
            .evaluate(&points);
            for point in 0..points.len() {
                let mut arguments: Vec<_> = values.at(point).collect();
                let got = arguments.pop().unwrap();
                let Some(want) = op.evaluate(&arguments) else {
                    break;
                };
                assert_eq!(
                    bits(got),
                    bits(want),
                    "{op}{arguments:?} is {want}, not {got}"
                );
                checked.push(op);
            }
        }
    }
    checked.dedup();
    let unchecked = Op::FIXED.iter().filter(|op| {
        !checked.contains(op) && !op.is_input() && op.argument_name(0) != Some("texture")
    });
    let unchecked: Vec<_> = unchecked.map(|op| op.name()).collect();
    assert_eq!(
        unchecked,
        [
            "ddx",
            "ddy",
            "object_to_world",
            "world_to_object",
            "normal_to_world",
            "normal_to_object"
        ]
    );
}

#[test]
fn inputs_read_the_point() {
    let text = r#"[{"uv": [1, 2], "uv1": [3, 4], "position": [1, 5, 1], "normal": [2, 0, 0], "tangent": [1, 0, 3, -1],
        "color": [0.1, 0.2, 0.3], "view": [1, 2, 5], "time": 7.5, "frame": 9}]"#;
    let point = matdag::read_points(&Source::from_text("p.json", text)).unwrap()[0];
    for (op, want) in [
        (Op::TexCoord0, &[1.0, 2.0][..]),
        (Op::TexCoord1, &[3.0, 4.0]),
        (Op::Position, &[1.0, 5.0, 1.0]),
        (Op::ObjectPosition, &[1.0, 5.0, 1.0]),
        (Op::Normal, &[1.0, 0.0, 0.0]),
        (Op::Tangent, &[0.0, 0.0, 1.0, -1.0]),
        (Op::VertexColor, &[0.1, 0.2, 0.3, 1.0]),
        (Op::ViewDirection, &[0.0, 0.6, -0.8]),
        (Op::Time, &[7.5]),
        (Op::Frame, &[9.0]),
    ] {
        assert_eq!(at(&evaluator(|b| b.input(op)), point), want, "{op}");
    }
}

#[test]
fn a_bad_point_is_named_with_its_line() {
    for (point, cause) in [
        (r#"{"uw": [0, 0]}"#, "unknown field `uw`"),
        (r#"{"uv": [0,5, 0,5]}"#, "written as a comma"),
        (
            r#"{"position": [1, 2]}"#,
            "`position` takes 3 numbers, not 2",
        ),
        (r#"{"time": 1, "time": 2}"#, "duplicate field `time`"),
        (r#"{"time": 1e39}"#, "range"),
        (r#"{"normal": [0, 0, 0]}"#, "`normal` has no direction"),
        (r#"{"tangent": [0, 0, 1]}"#, "`tangent` has no direction"),
        ("7", "expected a point"),
    ] {
        let error = matdag::read_points(&Source::from_text("p.json", format!("[{{}},\n{point}]")))
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with("p.json:2:") && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn parameters_can_be_set_by_name() {
    let mut evaluator = evaluator(|b| b.input(Op::Time) + b.parameter("gain", 2.0) * 10.0);
    assert_eq!(at(&evaluator, Point::default()), [20.0]);
    evaluator.set("gain", 3.0).unwrap();
    assert_eq!(at(&evaluator, Point::default()), [30.0]);
    assert!(
        evaluator
            .set("gian", 1.0)
            .unwrap_err()
            .to_string()
            .contains("did you mean `gain`")
    );
    assert!(evaluator.set("gain", true).is_err());
    assert!(evaluator.set_image("gain", grey(1, &[0])).is_err());
}

#[test]
fn a_derivative_leaves_the_point_itself_alone() {
    let evaluator = evaluator(|b| {
        let uv = b.input(Op::TexCoord0);
        uv.extend(b.apply(Op::Ddx, &[uv]))
    });
    assert!(at(&evaluator, Point::at_uv([-0.0, 0.5]))[0].is_sign_negative());
}

#[test]
fn derivatives_are_differences_to_the_neighbours() {
    let mut evaluator = evaluator(|b| {
        let (uv, position) = (b.input(Op::TexCoord0), b.input(Op::Position));
        let x = (uv.lane(0) * uv.lane(0) * uv.lane(1)).extend(position.swizzle("xy"));
        b.apply(Op::Tuple, &[b.apply(Op::Ddx, &[x]), b.apply(Op::Ddy, &[x])])
    });
    evaluator.set_step(0.5);
    let values = evaluator.evaluate(
        &(0..200)
            .map(|u| Point::at_uv([u as f32, 2.0]))
            .collect::<Vec<_>>(),
    );
    for point in 0..200 {
        let u = point as f32;
        assert_eq!(
            values.get(point, 0),
            Value::Float3([2.0 * u + 0.5, 0.5, 0.0])
        );
        assert_eq!(
            values.get(point, 1),
            Value::Float3([0.5 * u * u, 0.0, -0.5])
        );
    }
}

fn grey(width: u32, bytes: &[u8]) -> Image {
    let texels = Texels::U8(bytes.iter().map(|&x| [x; 4]).collect());
    Image::new(width, bytes.len() as u32 / width, texels).unwrap()
}

fn sampling(texture: Texture, address: AddressMode, filter: Filter) -> Evaluator {
    let mut sampler = Sampler::default();
    (sampler.address_u, sampler.mag_filter) = (address, filter);
    evaluator(|b| {
        b.texture("image", texture)
            .sample(b.sampler("sampler", sampler), b.input(Op::TexCoord0))
    })
}

#[test]
fn each_address_mode_and_filter() {
    // The texels are 0, 0.2, 0.4 and 1, with centres at 1/8, 3/8, 5/8 and 7/8.
    let places = [0.125, 0.3125, 0.0, 1.0, 1.3125, -0.3125, f32::NAN];
    for (address, filter, want) in [
        (
            AddressMode::Repeat,
            Filter::Linear,
            [0.0, 0.15, 0.5, 0.5, 0.15, 0.55, 0.5],
        ),
        (
            AddressMode::Mirror,
            Filter::Linear,
            [0.0, 0.15, 0.0, 1.0, 0.55, 0.15, 0.0],
        ),
        (
            AddressMode::Clamp,
            Filter::Linear,
            [0.0, 0.15, 0.0, 1.0, 1.0, 0.0, 0.0],
        ),
        (
            AddressMode::Repeat,
            Filter::Nearest,
            [0.0, 0.2, 0.0, 0.0, 0.2, 0.4, 0.0],
        ),
        (
            AddressMode::Mirror,
            Filter::Nearest,
            [0.0, 0.2, 0.0, 1.0, 0.4, 0.2, 0.0],
        ),
        (
            AddressMode::Clamp,
            Filter::Nearest,
            [0.0, 0.2, 0.0, 1.0, 1.0, 0.0, 0.0],
        ),
    ] {
        let mut evaluator = sampling(Texture::new(None), address, filter);
        evaluator
            .set_image("image", grey(4, &[0, 51, 102, 255]))
            .unwrap();
        assert_near(
            &places.map(|u| at(&evaluator, Point::at_uv([u, 0.5]))[0]),
            &want,
            1e-6,
        );
    }
}

#[test]
fn the_top_row_comes_first_and_srgb_is_decoded_before_filtering() {
    let mut texture = Texture::new(None);
    texture.encoding = TextureEncoding::Srgb;
    let mut evaluator = sampling(texture, AddressMode::Repeat, Filter::Linear);
    let deep = Image::new(1, 2, Texels::U16(vec![[0; 4], [0x8080; 4]])).unwrap();
    for image in [grey(1, &[0, 0x80]), deep] {
        evaluator.set_image("image", image).unwrap();
        assert_eq!(at(&evaluator, Point::at_uv([0.0, 0.25])), [0.0; 4]);
        // 128 decodes to 0.21586, and alpha is not decoded.
        assert_near(
            &at(&evaluator, Point::at_uv([0.0, 0.5])),
            &[0.10793, 0.10793, 0.10793, 0.25098],
            1e-5,
        );
    }
}

#[cfg(feature = "images")]
mod files {
    use super::*;

    /// The texel at the centre, and the warnings.
    fn load(file: Option<&[u8]>, embedded: Option<Vec<u8>>) -> (Vec<f32>, String) {
        let folder = tempfile::tempdir().unwrap();
        if let Some(bytes) = file {
            std::fs::write(folder.path().join("é 1.PNG"), bytes).unwrap();
        }
        let mut texture = Texture::new(None).with_file("é 1.PNG");
        (texture.fallback, texture.embedded) = ([0.1, 0.2, 0.3, 0.4], embedded.map(Into::into));
        let mut evaluator = sampling(texture, AddressMode::Repeat, Filter::Linear);
        let warnings = evaluator.load_images(folder.path(), &matdag::FileSystem);
        (
            at(&evaluator, Point::at_uv([0.5, 0.5])),
            warnings.iter().map(ToString::to_string).collect(),
        )
    }

    fn grey_file(width: u32, format: image::ImageFormat) -> Vec<u8> {
        let mut file = std::io::Cursor::new(Vec::new());
        image::GrayImage::from_pixel(width, 1, [51].into())
            .write_to(&mut file, format)
            .unwrap();
        file.into_inner()
    }

    #[test]
    fn a_grey_image_fills_the_colour_whatever_its_extension_says() {
        let want = (vec![0.2, 0.2, 0.2, 1.0], String::new());
        assert_eq!(
            load(Some(&grey_file(1, image::ImageFormat::Png)), None),
            want
        );
        assert_eq!(
            load(Some(&grey_file(1, image::ImageFormat::Tiff)), None),
            want
        );
        assert_eq!(
            load(None, Some(grey_file(1, image::ImageFormat::Png))),
            want
        );
    }

    #[test]
    fn an_unreadable_image_is_a_warning_and_gives_the_fallback() {
        let (whole, wide) = (
            grey_file(9, image::ImageFormat::Png),
            grey_file(16_385, image::ImageFormat::Png),
        );
        for (file, cause) in [
            (None, "é 1.PNG"),
            (Some(&whole[..45]), "é 1.PNG"),
            (Some(&wide[..]), "from 1 to 16384"),
        ] {
            let (texel, warnings) = load(file, None);
            assert_eq!(texel, [0.1, 0.2, 0.3, 0.4]);
            assert!(
                warnings.starts_with("warning[image]") && warnings.contains(cause),
                "{warnings}"
            );
        }
    }

    #[test]
    fn encoding_keeps_every_texel() {
        for texels in [
            Texels::U8(vec![[1, 2, 3, 4]]),
            Texels::U16(vec![[1, 300, 65_535, 4]]),
            Texels::F32(vec![[-1.5, 1e9, 0.1, 0.5]]),
        ] {
            let image = Image::new(1, 1, texels).unwrap();
            assert_eq!(Image::decode("", &image.encode().unwrap()).unwrap(), image);
        }
    }
}
