use matdag::{Dag, Image, Op, Output, Port, Properties, Texels, Value};

use super::{Loaded, distance, examples, points};
use crate::common::{HOSTILE, assert_near};

fn round_trip(source: &Loaded) -> (Loaded, String) {
    let folder = tempfile::tempdir().unwrap();
    let messages = source.export(&folder.path().join("out.mtlx"), 8);
    (Loaded::open(&folder.path().join("out.mtlx")), messages)
}

/// Closures are compared by their answer to light, and a fixed surface by its outputs.
#[test]
fn every_example_reads_back_with_the_same_values() {
    // What the message of each example with a stand-in has to name.
    let lossy = [
        ("texture_shapes", "sample_texture3d"),
        ("cel", "custom_bsdf"),
        ("decal", "view_depth"),
        ("interior", "sample_texture_cube"),
    ];
    let (folder, mut faults) = (tempfile::tempdir().unwrap(), Vec::new());
    for example in examples() {
        let (source, out) = (Loaded::open(&example), folder.path().join("out.mtlx"));
        let messages = source.export(&out, 8);
        let back = Loaded::open(&out);
        if let Some((_, op)) = lossy
            .iter()
            .find(|own| example.file_stem().unwrap() == own.0)
        {
            assert!(messages.contains(op), "{example:?}: {messages}");
            continue;
        }
        let is_lit = std::fs::read_to_string(&out).unwrap().contains("<surface ");
        let values = |own: &Loaded| match is_lit {
            true => own.values(&own.dag.lower().unwrap(), &points()),
            false => own.values(&own.dag, &points()),
        };
        let (want, got) = (values(&source), values(&back));
        let is_compared = |name: &str| match is_lit {
            true => Port::TERMS.iter().any(|own| own.name() == name),
            false => Output::ALL.iter().any(|own| own.name() == name),
        };
        for (name, want) in want.iter().filter(|own| is_compared(&own.0)) {
            let off = got
                .iter()
                .find(|own| own.0 == *name)
                .map(|own| distance(want, &own.1));
            if !off.is_some_and(|off| off < 1e-3) {
                faults.push(format!("{example:?}: {name} is off by {off:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_op_of_numbers_keeps_its_value_or_is_named() {
    let mut named = Vec::new();
    for &op in Op::FIXED.iter().filter(|op| !op.is_input()) {
        // The first widths of the arguments that the op takes.
        let widths: [&[usize]; 14] = [
            &[3],
            &[2],
            &[4],
            &[3, 3],
            &[1, 1],
            &[3, 1],
            &[2, 1],
            &[3, 3, 3],
            &[3, 3, 4],
            &[3, 3, 3, 3],
            &[3, 1, 1, 1],
            &[2, 1, 1, 1],
            &[0],
            &[0, 0],
        ];
        let dag = widths.iter().find_map(|widths| {
            let dag = Dag::build(Properties::new("op"), |b| {
                let argument = |(at, &width): (usize, &usize)| {
                    let x = b.input(Op::VertexColor) * [0.9, 0.7, -0.3, 1.0][at]
                        + [0.0, 0.1, 0.7, 0.1][at];
                    let x = if at == 1 && widths.len() == 4 {
                        x + 2.0
                    } else {
                        x
                    };
                    match width {
                        0 => x.lane(at * 2).less(0.5),
                        _ => x.swizzle(&"xyzwxyz"[at..at + width]),
                    }
                };
                let value = b
                    .apply(op, &Vec::from_iter(widths.iter().enumerate().map(argument)))
                    .to_float();
                let lanes = ["xxx", "xyx", "xyz", "xyw"][value.ty().width().max(1) - 1];
                b.surface([(Output::Emissive, value.swizzle(lanes))])
            });
            dag.ok()
        });
        let Some(source) = dag.map(Loaded::built) else {
            assert!(
                op.name().contains("texture") || op == Op::Select,
                "{op} is not tried"
            );
            continue;
        };
        let (back, messages) = round_trip(&source);
        let [want, got] = [&source, &back].map(|own| own.values(&own.dag, &points()).remove(5).1);
        if messages.contains("stands in") {
            named.push(op.name());
        } else {
            assert!(
                distance(&want, &got) < 1e-4,
                "{op}: {want:?} became {got:?}"
            );
        }
    }
    assert_eq!(
        named,
        ["worley2d_site", "cell3d_vector", "worley3d_site", "flake"]
    );
}

#[test]
fn parameters_stay_parameters_and_loops_are_unrolled() {
    let dag = Dag::build(Properties::new(HOSTILE), |b| {
        let (step, rounds) = (b.parameter(HOSTILE, 0.125), b.repeat(8, &[b.constant(0.0)]));
        let sum = rounds.state()[0];
        let sum = rounds.end(Some(b.constant(0.6).less(sum)), &[sum + step])[0];
        b.surface([(Output::Roughness, sum)])
    });
    let (mut back, messages) = round_trip(&Loaded::built(dag.unwrap()));
    assert_eq!(messages, "");
    let roughness = |own: &Loaded| own.values(&own.dag, &points()[..1]).remove(2).1;
    assert_eq!(roughness(&back), [0.625]);
    let is_step = |own: &&matdag::Parameter| own.default_value() == Some(Value::Float(0.125));
    let name = back
        .dag
        .parameters()
        .iter()
        .find(is_step)
        .unwrap()
        .name
        .clone();
    back.dag.set_default(&name, 0.0625).unwrap();
    assert_eq!(roughness(&back), [0.5]);
}

fn asset(members: &str) -> Loaded {
    Loaded::from_text("a.json", &format!(r#"{{ "version": 1, {members} }}"#))
}

fn result(own: &Loaded, dag: &Dag, name: &str) -> Vec<f32> {
    let mut values = own.values(dag, &points()).into_iter();
    values.find(|own| own.0 == name).unwrap().1
}

#[test]
fn each_shader_is_cut_where_a_parameter_says() {
    for outputs in [
        r#""base_color": { "expr": "[1, 0, 0, texcoord0().x]" }"#,
        r#""base_color": { "expr": "[1, 0, 0, texcoord0().x]" }, "diffuse_transmission": 0.5"#,
        r#""bsdf": { "op": "sheen_bsdf" }, "opacity": { "expr": "texcoord0().x" }"#,
        r#""surface_color": { "expr": "[1, 0, 0, texcoord0().x]" }"#,
    ] {
        let (back, messages) = round_trip(&asset(&format!(
            r#""parameters": {{ "cut": {{ "type": "float", "default": 0.25 }} }},
            "outputs": {{ {outputs} }}, "blend_mode": "masked", "alpha_cutoff": "cut""#
        )));
        let want = Vec::from_iter(points().iter().map(|own| f32::from(own.uv[0] >= 0.25)));
        let got = result(&back, &back.dag.lower().unwrap(), "opacity");
        assert_eq!((got, &*messages), (want, ""), "{outputs}");
    }
}

#[test]
fn absorption_is_the_node_that_materialx_has_a_shader_for() {
    let volume = "lerp(absorption_vdf([0, 1, 2]), absorption_vdf(1) * 0.5, texcoord0().x) + absorption_vdf(0.1)";
    // With this lobe, the fixed surface cannot stand in.
    let glass =
        format!("layer(dielectric_bsdf(1, 1, 1.5, false, true), {volume}) + burley_diffuse_bsdf()");
    let source = asset(&format!(
        r#""outputs": {{ "bsdf": {{ "expr": "{glass}" }} }}"#
    ));
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.mtlx");
    source.export(&out, 8);
    let text = std::fs::read_to_string(&out).unwrap();
    // The one node, and the input of `layer` that takes it.
    assert!(
        text.contains("<anisotropic_vdf ") && text.matches("\"VDF\"").count() == 2,
        "{text}"
    );
    let [want, got] = [source, Loaded::open(&out)]
        .map(|own| result(&own, &own.dag.lower().unwrap(), "transmitted"));
    assert!(distance(&want, &got) < 1e-5, "{want:?} became {got:?}");
}

#[test]
fn any_count_of_octaves_is_written_as_an_integer() {
    for octaves in ["2.6", "-0.5", "1e20"] {
        let noise = format!("fractal2d(texcoord0() * 4, {octaves}, 1.1, 0.5) + 2");
        let source = asset(&format!(
            r#""outputs": {{ "emissive": {{ "expr": "{noise}" }} }}"#
        ));
        let [want, got] =
            [&source, &round_trip(&source).0].map(|own| result(own, &own.dag, "emissive"));
        assert!(distance(&want, &got) < 1e-4, "{want:?} became {got:?}");
    }
}

#[test]
fn a_sample_of_a_set_of_tiles_keeps_its_layer() {
    let folder = tempfile::tempdir().unwrap();
    for (tile, red) in [(1001, 0), (1002, 51), (1012, 255)] {
        let image = Image::new(1, 1, Texels::U8(vec![[red, 0, 0, 255]])).unwrap();
        std::fs::write(
            folder.path().join(format!("t.{tile}.png")),
            image.encode().unwrap(),
        )
        .unwrap();
    }
    for (layer, red) in [(1, 0.2), (11, 1.0)] {
        let mut source = asset(&format!(
            r#""parameters": {{ "t": {{ "type": "texture2d_array", "file": "t.<UDIM>.png" }}, "s": {{ "type": "sampler" }} }},
            "outputs": {{ "roughness": {{ "expr": "sample_texture2d_array(t, s, texcoord0() * 5 - 2, {layer}).r" }} }}"#
        ));
        source.folder = folder.path().into();
        let out = folder.path().join("out.mtlx");
        assert_eq!(source.export(&out, 8), "");
        let back = Loaded::open(&out);
        assert_near(&result(&back, &back.dag, "roughness"), &[red; 12], 1e-5);
    }
}
