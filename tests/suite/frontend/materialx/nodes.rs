//! The nodes that have no recorded reference values, against arithmetic done by hand.
//!
//! All are evaluated at the texcoord (0.25, 0.75) of a plane whose normal is +z.

use matdag::backend::cpu::{Evaluator, Point};
use matdag::{Code, Image, ImportOptions, ParameterKind, Source, Texels, TextureEncoding};

use super::{assert_gives, document, import, import_with, parameter_names, refusal};

/// Nodes from lines of `name = category type; input type value; ...`. A value that starts with
/// `@` is a connection, and attributes may follow it after a `|`.
fn nodes(lines: &str) -> String {
    let input = |text: &str| {
        let (text, attributes) = text.split_once('|').unwrap_or((text, ""));
        let [name, ty, value] = words(text);
        let source = match value.strip_prefix('@') {
            Some(node) => format!(r#"nodename="{node}""#),
            None => format!(r#"value="{value}""#),
        };
        format!(r#"<input name="{name}" type="{ty}" {source} {attributes}/>"#)
    };
    let node = |line: &str| {
        let mut parts = line.split(';');
        let [name, _, category, ty] = words(parts.next().unwrap());
        let inputs: String = parts.map(input).collect();
        format!(r#"<{category} name="{name}" type="{ty}">{inputs}</{category}>"#)
    };
    lines.lines().map(node).collect()
}

fn words<const N: usize>(text: &str) -> [&str; N] {
    Vec::from_iter(text.split_whitespace()).try_into().unwrap()
}

/// The texcoord and its lanes, for other nodes to connect to.
const UV: &str = "uv = texcoord vector2
    u = extract float; in vector2 @uv; index integer 0
    v = extract float; in vector2 @uv; index integer 1";

/// The lines, and an output `o` that takes `output` of the node `n`.
fn graph(lines: &str, output: &str) -> String {
    let output = format!(r#"<output name="o" nodename="n" output="{output}"/>"#);
    nodes(UV) + &nodes(lines) + &output.replace(r#" output="""#, "")
}

#[track_caller]
fn gives(lines: &str, wanted: &[f32]) {
    warns(lines, wanted, &[]);
}

#[track_caller]
fn warns(lines: &str, wanted: &[f32], warnings: &[Code]) {
    assert_gives(import(&graph(lines, ""), "o"), wanted, warnings);
}

#[track_caller]
fn output_gives(lines: &str, output: &str, wanted: &[f32]) {
    assert_gives(import(&graph(lines, output), "o"), wanted, &[]);
}

/// Binds to `n/file` an image of 4 x 4 texels whose red and green are its own coordinates, from
/// the top left, and whose blue is 0.5.
#[track_caller]
fn reads(lines: &str, output: &str, wanted: &[f32]) {
    let imported = import(&graph(lines, output), "o").unwrap();
    let centre = |index: u8| (f32::from(index) + 0.5) / 4.0;
    let texels = (0..16).map(|at| [centre(at % 4), centre(at / 4), 0.5, 1.0]);
    let image = Image::new(4, 4, Texels::F32(texels.collect())).unwrap();
    let mut evaluator = Evaluator::new(&matdag::ir::linearize(&imported.dag));
    evaluator.set_image("n/file", image).unwrap();
    let value = evaluator.evaluate(&[Point::at_uv([0.25, 0.25])]).get(0, 0);
    let mut pairs = value.components().zip(wanted);
    let is_close = pairs.len() == wanted.len() && pairs.all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(is_close, "{value} is not {wanted:?}");
}

const DIAGONAL: f32 = std::f32::consts::FRAC_1_SQRT_2;

#[test]
fn a_height_field_leans_its_normal_downhill() {
    // A slope of 16 counts as 45 degrees.
    let (low, high) = (0.5 - DIAGONAL / 2.0, 0.5 + DIAGONAL / 2.0);
    gives(
        "n = heighttonormal vector3; in float @u; scale float 16",
        &[low, 0.5, high],
    );
    gives(
        "n = heighttonormal vector3; in float @v; scale float -16",
        &[0.5, high, high],
    );
    gives("n = heighttonormal vector3; in float 3", &[0.5, 0.5, 1.0]);
    gives(
        "n = bump vector3; height float @v; scale float 16",
        &[0.0, -DIAGONAL, DIAGONAL],
    );
    gives(
        "n = bump vector3; height float @u; scale float 16; tangent vector3 0,1,0",
        &[0.0, -DIAGONAL, DIAGONAL],
    );
}

#[test]
fn a_height_field_survives_mirrored_and_still_coordinates() {
    let high = 0.5 + DIAGONAL / 2.0;
    gives(
        "mirrored = multiply vector2; in1 vector2 @uv; in2 vector2 -1,1
        n = heighttonormal vector3; in float @u; scale float 16; texcoord vector2 @mirrored",
        &[high, 0.5, high],
    );
    gives(
        "n = heighttonormal vector3; in float @u; texcoord vector2 1,1",
        &[0.5, 0.5, 1.0],
    );
}

#[test]
fn blur_averages_over_texture_coordinates() {
    // The mean of u² at 0.15, 0.25 and 0.35, with weights 1, 1, 1 or 1, 2, 1.
    let square = "square = multiply float; in1 float @u; in2 float @u
        n = blur float; in float @square";
    gives(&format!("{square}; size float 0.3"), &[0.2075 / 3.0]);
    gives(
        &format!("{square}; size float 0.3; filtertype string gaussian"),
        &[0.0675],
    );
    gives(square, &[0.0625]);
    gives(
        "n = blur vector2; in vector2 1,2; size float 0.3",
        &[1.0, 2.0],
    );
}

#[test]
fn blurs_of_blurs_stop_growing() {
    let mut lines = String::from("b0 = sin float; in float @u");
    for level in 1..=12 {
        let (before, size) = (level - 1, 0.1 / level as f32);
        lines += &format!("\nb{level} = blur float; in float @b{before}; size float {size}");
    }
    let imported = import(&graph(&lines, ""), "b12").unwrap();
    assert_eq!(imported.warnings[0].code(), Code::Dropped);
}

#[test]
fn usual_property_names_read_vertex_attributes() {
    gives(
        "n = geompropvalue vector2; geomprop string UVMap",
        &[0.25, 0.75],
    );
    gives(
        "n = geompropvalue vector3; geomprop string st1",
        &[0.25, 0.75, 0.0],
    );
    gives(
        "n = geompropvalue vector3; geomprop string N",
        &[0.0, 0.0, 1.0],
    );
    gives(
        "n = geompropvalue color3; geomprop string displayColor",
        &[1.0; 3],
    );
    gives(
        "n = UsdPrimvarReader vector2; varname string st",
        &[0.25, 0.75],
    );
    gives("n = geompropvalue float; default float 4", &[4.0]);
}

#[test]
fn other_properties_become_attributes_or_parameters() {
    let lines = "n = geompropvalue vector2; geomprop string wear; default vector2 2,3";
    gives(lines, &[2.0, 3.0]);
    let imported = import(&graph(lines, ""), "o").unwrap();
    assert_eq!(parameter_names(&imported), ["/geomprop/wear"]);
    let mut attributes = matdag::backend::cpu::Attributes::default();
    attributes.set("wear", 0, [5.0, 7.0]);
    let evaluator = Evaluator::new(&matdag::ir::linearize(&imported.dag));
    let values = evaluator.evaluate_with(&[Point::default()], &attributes);
    assert_eq!(values.get(0, 0), [5.0, 7.0].into());
    warns(
        &lines.replace("geompropvalue", "geompropvalueuniform"),
        &[2.0, 3.0],
        &[Code::Dropped],
    );
    warns(
        "n = geompropvalue integer; geomprop string id",
        &[0.0],
        &[Code::Dropped],
    );
}

#[test]
fn what_has_no_effect_gets_a_warning() {
    warns(
        "n = texcoord vector2; index integer 4",
        &[0.25, 0.75],
        &[Code::Dropped],
    );
    warns(
        "n = geomcolor float; index integer 2",
        &[1.0],
        &[Code::Dropped],
    );
    for input in [
        "file filename a.png; filtertype string cubic",
        "file filename a.png; layer string diffuse",
        "file filename a.png; framerange string 1-9",
        r#"file filename a.png | unit="foot""#,
    ] {
        warns(
            &format!("n = image float; default float 2; {input}"),
            &[2.0],
            &[Code::Dropped],
        );
    }
    let beyond = "n = extract float; in vector2 1,2; index integer 2";
    warns(beyond, &[0.0], &[Code::InvalidValue]);
}

#[test]
fn a_matrix_of_the_wrong_size_is_refused() {
    for lines in [
        "n = transpose matrix44; in matrix33 1,0,0,0,1,0,0,0,1",
        "n = transformmatrix vector4; mat matrix33 1,0,0,0,1,0,0,0,1",
    ] {
        let message = refusal(import(&graph(lines, ""), "n"));
        assert!(message.contains("matrix"), "{message}");
    }
}

#[test]
fn components_are_compared() {
    gives("n = mincomponent float; in vector4 3,-1,2,-4", &[-4.0]);
    gives("n = maxcomponent float; in color3 3,5,2", &[5.0]);
}

#[test]
fn gltf_images_follow_khr_texture_transform() {
    // (0.25, 0.25) is scaled to (0.5, 0.25), turned to (0.25, -0.5) and moved to (0.375, 0.625).
    let placed =
        "file filename a.png; scale vector2 2,1; rotate float 90; offset vector2 0.125,1.125";
    reads(
        &format!("n = gltf_image vector3; {placed}"),
        "",
        &[0.375, 0.625, 0.5],
    );
    reads(
        &format!("n = gltf_image float; factor float 2; {placed}"),
        "",
        &[0.75],
    );
    let color = format!("n = gltf_colorimage multioutput; color color4 2,1,1,0.5; {placed}");
    reads(&color, "outcolor", &[0.75, 0.625, 0.5]);
    reads(&color, "outa", &[0.5]);
    // The texel decodes to (-0.25, 0.25, 0).
    reads(
        &format!("n = gltf_normalmap vector3; {placed}"),
        "",
        &[-DIAGONAL, DIAGONAL, 0.0],
    );
    let anisotropy = format!("n = gltf_anisotropy_image multioutput; {placed}");
    reads(
        &anisotropy,
        "anisotropy_rotation_out",
        &[135f32.to_radians()],
    );
    reads(&anisotropy, "anisotropy_strength_out", &[0.5]);
    // A quarter of the way from 100 to 400.
    reads(
        "n = gltf_iridescence_thickness float; file filename a.png",
        "",
        &[175.0],
    );
}

#[test]
fn usd_textures_scale_bias_and_wrap() {
    let texture = "n = UsdUVTexture multioutput; file filename a.png";
    let scaled = format!("{texture}; scale color4 2,2,2,2; bias color4 0,1,0,-1");
    reads(&scaled, "rgb", &[0.5, 1.5, 1.0]);
    reads(&scaled, "a", &[1.0]);
    for (wrap, red) in [
        ("periodic", 0.25),
        ("mirror", 0.75),
        ("clamp", 0.875),
        ("black", 0.0),
    ] {
        reads(
            &format!("{texture}; st vector2 1.25,0.5; wrapS string {wrap}"),
            "r",
            &[red],
        );
    }
    output_gives(
        "n = UsdUVTexture multioutput",
        "rgba",
        &[0.0, 0.0, 0.0, 1.0],
    );
    gives(
        "n = UsdTransform2d vector2; in vector2 1,0; scale vector2 2,2; rotation float 90; translation vector2 1,1",
        &[1.0, 3.0],
    );
}

#[test]
fn srgb_is_decoded_once_by_the_shader_or_the_format() {
    let lines =
        r#"n = image color3; default color3 0.2,0,1; file filename a.png | colorspace="sRGB""#;
    for (by_format, encoding) in [
        (false, TextureEncoding::Linear),
        (true, TextureEncoding::Srgb),
    ] {
        let mut options = ImportOptions::default();
        (options.output, options.srgb_textures) = (Some("n".into()), by_format);
        let source = Source::from_text("main.mtlx", document(&nodes(lines)));
        let imported = matdag::import(&source, &options).unwrap();
        let parameter = imported.dag.parameters().last().unwrap();
        let ParameterKind::Texture(texture) = &parameter.kind else {
            panic!("{parameter:?} is no texture");
        };
        assert_eq!(texture.encoding, encoding);
        assert_eq!(
            texture.color_space.as_deref(),
            (!by_format).then_some("srgb_texture")
        );
        assert_gives(Ok(imported), &[0.2, 0.0, 1.0], &[]);
    }
}

#[test]
fn roughness_becomes_the_width_of_a_distribution() {
    let anisotropic = "n = roughness_anisotropy vector2; roughness float 0.5";
    gives(anisotropic, &[0.25, 0.25]);
    gives(
        &format!("{anisotropic}; anisotropy float 0.75"),
        &[0.5, 0.125],
    );
    gives(
        "n = glossiness_anisotropy vector2; glossiness float 0.8",
        &[0.04, 0.04],
    );
    gives(
        "n = roughness_dual vector2; roughness vector2 0.5,-1",
        &[0.25, 0.25],
    );
    gives(
        "n = roughness_dual vector2; roughness vector2 0.5,2",
        &[0.25, 1.0],
    );
    gives(
        "n = open_pbr_anisotropy vector2; roughness float 1; anisotropy float 0.25",
        &[0.8 / DIAGONAL, 0.6 / DIAGONAL],
    );
}

#[test]
fn metals_and_black_bodies_have_their_colours() {
    let metal =
        "n = artistic_ior multioutput; reflectivity color3 0.25,0.25,0; edge_color color3 0,1,1";
    output_gives(metal, "ior", &[3.0, 0.6, 1.0]);
    output_gives(metal, "extinction", &[0.0, 0.8, 0.0]);
    // One temperature for each piece of the fit.
    gives(
        "n = blackbody color3; temperature float 1500",
        &[3.208_413, 0.450_674, 0.0],
    );
    gives(
        "n = blackbody color3; temperature float 3000",
        &[1.766_763, 0.845_57, 0.272_628],
    );
    gives(
        "n = blackbody color3; temperature float 6500",
        &[1.042_633, 0.983_863, 1.034_905],
    );
}

#[test]
fn hair_helpers_follow_their_papers() {
    gives(
        "n = deon_hair_absorption_from_melanin vector3",
        &[0.087_168, 0.157_794, 0.348_095],
    );
    gives(
        "n = chiang_hair_absorption_from_color vector3; color color3 0.5,1,1",
        &[0.013_569, 0.0, 0.0],
    );
    output_gives(
        "n = chiang_hair_roughness multioutput",
        "roughness_TRT",
        &[0.026_063, 0.100_76],
    );
}

#[test]
fn nodes_of_version_1_36_keep_their_meaning() {
    let old = |lines: &str, wanted: &[f32]| {
        let text = format!(r#"<materialx version="1.36">{}</materialx>"#, nodes(lines));
        assert_gives(import_with(&text, Some("n"), &[]), wanted, &[]);
    };
    old(
        "n = atan2 float; in1 float 0; in2 float 1",
        &[90f32.to_radians()],
    );
    old(
        "n = compare float; intest float 2; cutoff float 1; in1 float 3; in2 float 4",
        &[4.0],
    );
    old(
        "n = rotate vector2; in vector2 1,0; amount float 90",
        &[0.0, -1.0],
    );
    old(
        "n = combine vector3; in1 float 1; in2 float 2; in3 float 3",
        &[1.0, 2.0, 3.0],
    );
    old(
        "n = swizzle vector3; in vector2 4,5; channels string y1x",
        &[5.0, 1.0, 4.0],
    );
    old(
        "n = transformpoint vector2; in vector2 1,2; mat matrix33 1,0,0,0,1,0,5,5,1",
        &[6.0, 7.0],
    );
    old(
        "n = invert matrix33; in matrix33 2,0,0,0,4,0,0,0,1",
        &[0.5, 0.0, 0.0, 0.0, 0.25, 0.0, 0.0, 0.0, 1.0],
    );
}
