//! Baking on meshes, with supersampling and padding.

use matdag::backend::cpu::Evaluator;
use matdag::bake::{BakeFormat, BakeOptions, Baked, bake};
use matdag::{Builder, Code, Dag, Error, Expr, Image, Mesh, Op, Output, Properties, Texels, ir};
use serde_json::json;

use crate::common::assert_near;
use crate::common::meshes::{SQUARE, fan, read, square};

fn on(file: &serde_json::Value, size: u32) -> BakeOptions {
    let mut options = BakeOptions::default();
    (options.size, options.format) = (size, BakeFormat::Exr);
    options.meshes = Some(read(file).unwrap().meshes.into());
    options
}

fn glowing(
    options: &BakeOptions,
    color: impl FnOnce(&Builder) -> Expr<'_>,
) -> Result<Baked, Error> {
    let dag = Dag::build(Properties::new("m"), |b| {
        b.surface([(Output::Emissive, color(b))])
    });
    bake(&Evaluator::new(&ir::linearize(&dag?)), options, |_, _| {})
}

fn texels(baked: &Baked) -> Vec<[f32; 4]> {
    let (name, bytes) = baked.files().next().unwrap();
    match Image::decode(name, bytes).unwrap().texels() {
        Texels::F32(texels) => texels.clone(),
        Texels::U8(texels) => texels.iter().map(|texel| texel.map(f32::from)).collect(),
        _ => panic!("{name} has 16 bits"),
    }
}

#[test]
fn positions_are_those_of_the_placed_mesh_and_continue_past_its_seams() {
    let mut file = square(0.25, 0.75);
    (file["nodes"][0]["scale"], file["nodes"][0]["translation"]) =
        (json!([20, 20, 1]), json!([0, 0, 7]));
    let mut options = on(&file, 40);
    options.padding = 3;
    let world = glowing(&options, |b| b.input(Op::Position)).unwrap();
    assert!(world.warnings().is_empty(), "{:?}", world.warnings());
    // The mesh covers texels 10 to 29, at a unit of the world each.
    let world = texels(&world);
    let at = |x: usize, y: usize| &world[40 * y + x][..3];
    assert_near(at(10, 10), &[0.5, 19.5, 7.0], 1e-4);
    assert_near(at(22, 17), &[12.5, 12.5, 7.0], 1e-4);
    assert_near(at(32, 17), &[20.0, 12.5, 7.0], 1e-4);
    assert_near(at(12, 32), &[2.5, 0.0, 7.0], 1e-4);
    assert_near(at(8, 8), &[0.0, 20.0, 7.0], 1e-4);
    assert!(at(33, 17) == at(0, 0) && at(33, 17) != at(32, 17));

    let object = texels(&glowing(&options, |b| b.input(Op::ObjectPosition)).unwrap());
    assert_near(&object[40 * 17 + 22][..3], &[0.625, 0.625, 0.0], 1e-5);
}

#[test]
fn colours_attributes_and_derivatives_come_from_the_triangle() {
    let file = fan(&[
        ("POSITION", 3, &SQUARE.map(|x| 8.0 * x)),
        ("TEXCOORD_0", 2, &[0., 1., 1., 1., 1., 0., 0., 0.]),
        ("COLOR_0", 3, &SQUARE),
        ("_WET", 1, &[4.0, 4.0, 0.0, 0.0]),
    ]);
    let asset = r#"{ "version": 1, "shading_model": "standard",
        "parameters": { "wet": { "type": "float", "scope": "vertex", "default": 0 } },
        "outputs": { "emissive": { "expr": "construct(vertex_color().x, wet, ddx(position().x))" } } }"#;
    let dag = matdag::import(
        &matdag::Source::from_text("m.json", asset),
        &Default::default(),
    );
    let evaluator = Evaluator::new(&ir::linearize(&dag.unwrap().dag));
    let baked = bake(&evaluator, &on(&file, 4), |_, _| {}).unwrap();
    assert_near(&texels(&baked)[4 * 2 + 1][..3], &[0.375, 2.5, 2.0], 1e-5);
    assert!(baked.warnings().is_empty());

    let bare = bake(&evaluator, &on(&square(0.0, 1.0), 4), |_, _| {}).unwrap();
    assert_eq!(
        bare.warnings()[0].message(),
        "an image cannot follow the absent attribute `wet`"
    );
}

#[test]
fn a_sphere_has_no_cracks_and_no_overlaps() {
    let mut options = on(&square(0.0, 1.0), 48);
    (options.meshes, options.padding, options.samples) = (Some([Mesh::sphere(12)].into()), 0, 2);
    let baked = glowing(&options, |b| b.input(Op::Normal)).unwrap();
    assert!(baked.warnings().is_empty(), "{:?}", baked.warnings());
    for (at, texel) in texels(&baked).iter().enumerate() {
        let v = ((at / 48) as f32 + 0.5) / 48.0;
        assert_near(&texel[1..2], &[(v * std::f32::consts::PI).cos()], 0.01);
    }
}

#[test]
fn a_texel_is_the_mean_of_its_samples() {
    for mut options in [on(&square(0.0, 1.0), 2), BakeOptions::default()] {
        (options.size, options.format, options.samples) = (2, BakeFormat::Exr, 4);
        let baked = glowing(&options, |b| {
            (b.input(Op::TexCoord0).lane(0) + 0.375).floor()
        });
        let red = Vec::from_iter(texels(&baked.unwrap()).iter().map(|texel| texel[0]));
        assert_near(&red, &[0.0, 0.75, 0.0, 0.75], 1e-6);
    }
}

#[test]
fn uvs_wrap_and_overlaps_are_reported() {
    let shifted = glowing(&on(&square(2.5, 3.5), 4), |b| b.input(Op::Position)).unwrap();
    assert!(shifted.warnings().is_empty());
    assert_near(&texels(&shifted)[0][..2], &[0.625, 0.375], 1e-5);

    let mut options = on(&square(0.0, 1.0), 8);
    let meshes =
        [square(0.0, 1.0), square(0.5, 1.0)].map(|file| read(&file).unwrap().meshes.remove(0));
    options.meshes = Some(meshes.into());
    let baked = glowing(&options, |b| b.input(Op::Position)).unwrap();
    let message = baked.warnings()[0].message();
    assert!(
        message.starts_with("UVs overlap on 25% of the baked area, first in `sheet`"),
        "{message}"
    );
    assert_near(&texels(&baked)[8 * 4 + 4][..2], &[0.5625, 0.4375], 1e-5);
}

#[test]
fn a_mesh_with_nothing_to_bake_over_is_refused() {
    let code = |file| {
        glowing(&on(&file, 4), |b| b.input(Op::Position))
            .unwrap_err()
            .diagnostics()[0]
            .code()
    };
    assert_eq!(code(fan(&[("POSITION", 3, &SQUARE)])), Code::MissingInput);
    assert_eq!(code(square(0.5, 0.5)), Code::InvalidValue);
}

#[test]
fn what_the_first_look_misses_still_gets_its_image_and_its_range() {
    let mut options = BakeOptions::default();
    options.size = 40;
    // Only the last row is not 0, and it is 3.
    let baked = glowing(&options, |b| {
        (b.input(Op::TexCoord0).lane(1) + 0.02).floor() * 3.0
    })
    .unwrap();
    let red = Vec::from_iter(texels(&baked).iter().map(|texel| texel[0]));
    assert_eq!(red, [&[0.0; 39 * 40][..], &[255.0; 40]].concat());
    let asset: serde_json::Value = serde_json::from_slice(baked.files().last().unwrap().1).unwrap();
    assert_eq!(asset["outputs"]["emissive"]["b"], json!([3.0, 3.0, 3.0]));

    // Decoders skip the checksum of the bands together unless they are told not to.
    let mut strict = png::DecodeOptions::default();
    strict.set_ignore_adler32(false);
    let file = std::io::Cursor::new(baked.files().next().unwrap().1);
    let mut reader = png::Decoder::new_with_options(file, strict)
        .read_info()
        .unwrap();
    reader.next_frame(&mut [0; 40 * 40]).unwrap();
    reader.finish().unwrap();
}

#[cfg(feature = "cli")]
#[test]
fn the_command_bakes_on_the_meshes_that_wear_the_material() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = square(0.0, 1.0);
    let primitive = file["meshes"][0]["primitives"][0].clone();
    file["meshes"][0]["primitives"] = json!([primitive, primitive]);
    let path = folder.path().join("mesh.gltf");
    let run = |file: &serde_json::Value| {
        std::fs::write(&path, file.to_string()).unwrap();
        let (mesh, out) = (path.to_str().unwrap(), folder.path().to_str().unwrap());
        let run = crate::common::matdag([
            "bake",
            "fixtures/looks/marble.mtlx",
            "--mesh",
            mesh,
            "-o",
            out,
            "--size",
            "8",
        ]);
        assert_eq!(run.code, Some(0), "{}", run.stderr);
        run.stderr
    };
    assert!(run(&file).contains("UVs overlap on 100%"));
    file["materials"] = json!([{ "name": "marble" }]);
    file["meshes"][0]["primitives"][1]["material"] = json!(0);
    assert_eq!(run(&file), "");
}
