//! Pictures that the CPU draws.

use matdag::inspect::Picture;
use matdag::{
    BlendMode, Closure, Code, Dag, Image, Op, Output, Port, Properties, Sampler, Texels, Texture,
};

const SIZE: u32 = 15;

fn texels(image: &Image) -> &[[u8; 4]] {
    match image.texels() {
        Texels::U8(texels) => texels,
        _ => panic!("a picture has 8 bits"),
    }
}

fn middle(picture: &Picture) -> [u8; 4] {
    let image = picture.render(SIZE).unwrap();
    texels(&image)[texels(&image).len() / 2]
}

fn unlit(blend_mode: BlendMode, color: [f32; 4]) -> Picture {
    let mut properties = Properties::default();
    properties.blend_mode = blend_mode;
    let dag = Dag::build(properties, |b| {
        b.surface([(Output::SurfaceColor, b.parameter("color", color))])
    });
    Picture::new(&dag.unwrap()).unwrap()
}

#[test]
fn an_unlit_colour_passes_the_tone_curve_and_follows_its_parameter() {
    // Below its highlights, Khronos's curve takes off 0.04.
    let mut picture = unlit(BlendMode::Opaque, [0.54, 0.24, 0.14, 1.0]);
    assert_eq!(middle(&picture), [188, 124, 89, 255]);
    let swapped = [0.14, 0.24, 0.54, 1.0];
    picture.evaluator_mut().set("color", swapped).unwrap();
    assert_eq!(middle(&picture), [89, 124, 188, 255]);
}

#[test]
fn only_a_ball_that_covers_hides_the_backdrop() {
    let [red, blue] = [[1.0, 0.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];
    for (blend_mode, hides) in [
        (BlendMode::Opaque, true),
        (BlendMode::Masked, false),
        (BlendMode::Blend, false),
        (BlendMode::Additive, false),
    ] {
        let [red, blue] = [red, blue].map(|color| unlit(blend_mode, color).render(SIZE).unwrap());
        assert_eq!(red != blue, hides, "{blend_mode}");
        assert_eq!(texels(&red)[0], texels(&blue)[0]);
    }
}

#[test]
fn closures_are_lit_in_place_of_the_surface() {
    let dag = Dag::build(Properties::default(), |b| {
        let surface = b.surface([(Output::BaseColor, b.constant([1.0, 0.0, 0.0, 1.0]))]);
        let green = [("color", b.constant([0.0, 0.8, 0.0]))];
        let bsdf = b.closure(Closure::OrenNayar, &green);
        b.material(surface, [(Port::Bsdf, bsdf)], [])
    });
    let [red, green, blue, _] = middle(&Picture::new(&dag.unwrap()).unwrap());
    assert!(red == blue && green / 4 > red, "{red} {green} {blue}");
}

#[test]
fn a_lambda_shows_its_value_over_the_unit_square() {
    let dag = Dag::build(Properties::default(), |b| b.input(Op::TexCoord0)).unwrap();
    let image = Picture::new(&dag).unwrap().render(2).unwrap();
    let expected = [[64, 64], [191, 64], [64, 191], [191, 191]].map(|[u, v]| [u, v, 0, 255]);
    assert_eq!(texels(&image), expected);
}

#[test]
fn a_bound_image_shows() {
    let dag = Dag::build(Properties::default(), |b| {
        let sampler = b.sampler("linear", Sampler::default());
        let texture = b.texture("map", Texture::new(None));
        texture.sample(sampler, b.input(Op::TexCoord0))
    });
    let mut picture = Picture::new(&dag.unwrap()).unwrap();
    let image = Image::new(1, 1, Texels::U8(vec![[0, 255, 0, 255]])).unwrap();
    picture.evaluator_mut().set_image("map", image).unwrap();
    assert_eq!(middle(&picture), [0, 255, 0, 255]);
}

#[test]
fn a_size_out_of_bounds_is_refused() {
    for size in [0, Picture::MAX_SIZE + 1] {
        let error = unlit(BlendMode::Opaque, [1.0; 4]).render(size).unwrap_err();
        assert_eq!(error.diagnostics()[0].code(), Code::InvalidValue);
    }
}

#[cfg(feature = "gpu")]
#[test]
#[ignore = "needs a GPU adapter"]
fn a_picture_is_close_to_the_preview() {
    use matdag::runtime::{Gpu, PreviewOptions, Previewer};
    use matdag::{CompileOptions, FileSystem, Instance, Source};

    use crate::common::fixture;

    let mut previewer = Previewer::new(&Gpu::headless().unwrap());
    let (mut lit, mut options) = (CompileOptions::default(), PreviewOptions::default());
    (lit.lighting, options.size) = (true, 96);
    for name in ["bumpy.json", "looks/gold.mtlx", "looks/glass.mtlx"] {
        let source = Source::open(fixture(name)).unwrap();
        let dag = matdag::import(&source, &Default::default()).unwrap().dag;
        let mut picture = Picture::new(&dag).unwrap();
        let evaluator = picture.evaluator_mut();
        assert!(evaluator.load_images(&fixture(""), &FileSystem).is_empty());
        let own = picture.render(options.size).unwrap();

        let material = matdag::compile(&dag, &lit).unwrap();
        let instance = Instance::new(material).with_image_folder(fixture(""));
        let preview = previewer.render(&[instance], &options).unwrap();
        let [own, preview] = [&own, &preview].map(|image| texels(image).as_flattened());
        let apart = |(a, b): (&u8, &u8)| f32::from(a.abs_diff(*b));
        let mean = own.iter().zip(preview).map(apart).sum::<f32>() / own.len() as f32;
        assert!(mean < 5.0, "{name}: {mean} of 255 apart in the mean");
    }
}
