//! Closures in graph assets, in MaterialX and in dumps.

use std::f32::consts::PI;

use matdag::inspect::{DumpFormat, Stage, dump};
use matdag::{Closure, Dag, ImportOptions, Op, Output, Port, Source};

use super::{asset, seen, shade};
use crate::common::{assert_near, files_under, fixture, shared};

fn materialx(body: &str, material: Option<&str>) -> Result<Dag, matdag::Error> {
    let text = format!(r#"<materialx version="1.39">{body}</materialx>"#);
    let mut options = ImportOptions::default();
    options.material = material.map(str::to_owned);
    Ok(matdag::import(&Source::from_text("a.mtlx", text), &options)?.dag)
}

fn import(path: &std::path::Path) -> Dag {
    matdag::import(&Source::open(path).unwrap(), &Default::default())
        .unwrap()
        .dag
}

#[test]
fn an_asset_writes_a_lobe_of_its_own() {
    let toon = import(&fixture("closures/cel.json"));
    let red = |light| shade(&toon, seen(0.0, light)).direct()[0];
    // Two flat bands, and none behind the surface.
    assert_near(
        &[40.0, 55.0, 70.0, 85.0, 100.0].map(red),
        &[0.3, 0.3, 0.12, 0.12, 0.0],
        1e-6,
    );
}

#[test]
fn an_asset_names_inputs_and_passes_closures_to_functions() {
    let dag = asset(
        r#""functions": { "dimmed": { "inputs": { "lobe": { "type": "bsdf" } }, "result": { "expr": "lobe * 0.5" } } },
        "outputs": {
            "bsdf": { "call": "dimmed", "lobe": { "op": "oren_nayar_diffuse_bsdf", "color": [1, 0.5, 0] } },
            "edf": { "expr": "uniform_edf([1, 2, 3]) * 2" },
            "opacity": 0.5,
            "roughness": 0.125
        }"#,
    )
    .unwrap();
    let shaded = shade(&dag, seen(0.0, 0.0));
    assert_near(shaded.ambient(), &[0.5, 0.25, 0.0], 1e-6);
    assert_eq!(
        (shaded.emitted(), shaded.opacity()),
        (&[2.0, 4.0, 6.0][..], 0.5)
    );
    // A written output takes the place of the distilled one.
    let fixed = |output| dag.node(dag.output(output).unwrap()).kind();
    assert_eq!(
        fixed(Output::Roughness),
        matdag::dag::NodeKind::Constant(0.125.into())
    );
    assert_eq!(
        fixed(Output::Emissive),
        matdag::dag::NodeKind::Constant([2.0, 4.0, 6.0].into())
    );
}

#[test]
fn an_assets_mistakes_with_closures_are_named() {
    let cases = [
        (
            r#""bsdf": { "op": "sheen_bsdf", "colour": 1 }"#,
            "did you mean `color`",
        ),
        (
            r#""bsdf": { "op": "sheen_bsfd" }"#,
            "did you mean `sheen_bsdf`",
        ),
        (
            r#""bsdf": { "op": "uniform_edf" }"#,
            "must be bsdf, not edf",
        ),
        (
            r#""roughness": { "op": "sheen_bsdf" }"#,
            "must be float, not bsdf",
        ),
        (r#""opacity": 0.5"#, "`opacity` goes with `bsdf`"),
        (
            r#""bsdf": { "expr": "sheen_bsdf(color: light_direction())" }"#,
            "only `response` of `custom_bsdf`",
        ),
    ];
    for (outputs, message) in cases {
        let error = asset(&format!(r#""outputs": {{ {outputs} }}"#))
            .unwrap_err()
            .to_string();
        assert!(error.contains(message), "{error}");
    }
}

const PAINT: &str = r#"
    <oren_nayar_diffuse_bsdf name="paint" type="BSDF"><input name="color" type="color3" value="0.8, 0.4, 0.2"/></oren_nayar_diffuse_bsdf>
    <uniform_edf name="glow" type="EDF"/>"#;

#[test]
fn a_materialx_graph_is_read_by_its_shaders_name() {
    let body = format!(
        r#"{PAINT}
        <layer name="bare" type="BSDF"><input name="top" type="BSDF" value=""/><input name="base" type="BSDF" nodename="paint"/></layer>
        <surface name="matte" type="surfaceshader"><input name="bsdf" type="BSDF" nodename="bare"/></surface>
        <surface name="lamp" type="surfaceshader">
          <input name="edf" type="EDF" nodename="glow"/><input name="opacity" type="float" value="0.5"/>
        </surface>
        <mix name="both" type="surfaceshader">
          <input name="bg" type="surfaceshader" nodename="matte"/><input name="fg" type="surfaceshader" nodename="lamp"/>
          <input name="mix" type="float" value="0.5"/>
        </mix>
        <surfacematerial name="m" type="material"><input name="surfaceshader" type="surfaceshader" nodename="both"/></surfacematerial>"#
    );
    let matte = materialx(&body, Some("matte")).unwrap();
    assert_eq!(
        matte.node(matte.port(Port::Bsdf).unwrap()).op(),
        Some(Op::Closure(Closure::OrenNayar))
    );
    assert_near(
        shade(&matte, seen(0.0, 0.0)).direct(),
        &[0.8 / PI, 0.4 / PI, 0.2 / PI],
        1e-6,
    );

    // Half is paint, a quarter is lamp and a quarter is nothing.
    let both = shade(&materialx(&body, None).unwrap(), seen(0.0, 0.0));
    let covered = [both.ambient()[0], both.emitted()[0], 1.0].map(|x| x * both.opacity());
    assert_near(&covered, &[0.4, 0.25, 0.75], 1e-6);
}

#[test]
fn a_closure_in_the_wrong_place_is_named() {
    let cases = [
        (
            r#"<input name="bsdf" type="BSDF" nodename="glow"/>"#,
            "`bsdf` takes bsdf, but is given edf",
        ),
        (
            r#"<input name="opacity" type="float" nodename="paint"/>"#,
            "but is given bsdf",
        ),
        (
            r#"<input name="edf" type="color3" value="1, 1, 1"/>"#,
            "`edf` takes edf, but is given color3",
        ),
    ];
    for (input, message) in cases {
        let body = format!(r#"{PAINT}<surface name="s" type="surfaceshader">{input}</surface>"#);
        let error = materialx(&body, None).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_films_thickness_may_name_its_unit() {
    let direct = |attributes: &str| {
        let body = format!(
            r#"<dielectric_bsdf name="f" type="BSDF"><input name="thinfilm_thickness" type="float" {attributes}/>
              <input name="thinfilm_ior" type="float" value="2"/></dielectric_bsdf>
            <surface name="s" type="surfaceshader"><input name="bsdf" type="BSDF" nodename="f"/></surface>"#
        );
        shade(&materialx(&body, None).unwrap(), seen(30.0, -20.0))
    };
    let in_microns = direct(r#"value="0.3" unittype="distance" unit="micron""#);
    assert_near(in_microns.direct(), direct(r#"value="300""#).direct(), 1e-4);
}

#[test]
fn closures_of_earlier_versions_mean_what_the_present_ones_do() {
    let shaded = |nodes: &str| {
        let surface = r#"<surface name="s" type="surfaceshader"><input name="bsdf" type="BSDF" nodename="all"/></surface>"#;
        shade(
            &materialx(&[PAINT, nodes, surface].concat(), None).unwrap(),
            seen(30.0, -20.0),
        )
        .0
    };
    let layer = |name, top, base| {
        format!(
            r#"<layer name="{name}" type="BSDF"><input name="top" type="BSDF" nodename="{top}"/><input name="base" type="BSDF" nodename="{base}"/></layer>"#
        )
    };
    let present = r#"<dielectric_bsdf name="coat" type="BSDF"><input name="thinfilm_thickness" type="float" value="550"/>
        <input name="thinfilm_ior" type="float" value="2"/></dielectric_bsdf>"#;
    let present = shaded(&[present, &layer("all", "coat", "paint")].concat());
    let film = r#"<dielectric_bsdf name="coat" type="BSDF"/>
        <thin_film_bsdf name="film" type="BSDF"><input name="ior" type="float" value="2"/></thin_film_bsdf>"#;
    assert_eq!(
        shaded(
            &[
                film,
                &layer("two", "coat", "paint"),
                &layer("all", "film", "two")
            ]
            .concat()
        ),
        present
    );
    let nested = r#"<dielectric_brdf name="coat" type="BSDF"><input name="base" type="BSDF" nodename="paint"/></dielectric_brdf>
        <thin_film_brdf name="all" type="BSDF">
          <input name="ior" type="float" value="2"/><input name="base" type="BSDF" nodename="coat"/>
        </thin_film_brdf>"#;
    assert_eq!(shaded(nested), present);
}

#[test]
fn a_cone_emits_within_its_angle() {
    let body = r#"<conical_edf name="e" type="EDF"><input name="outer_angle" type="float" value="120"/></conical_edf>
        <surface name="s" type="surfaceshader"><input name="edf" type="EDF" nodename="e"/></surface>"#;
    let dag = materialx(body, None).unwrap();
    // Halfway between the cosines of 30 and 60 degrees lies that of 46.92.
    let emitted = [25.0, 46.92, 65.0].map(|view| shade(&dag, seen(view, 0.0)).emitted()[0]);
    assert_near(&emitted, &[1.0, 0.5, 0.0], 1e-3);
}

#[cfg(feature = "cli")]
#[test]
fn eval_prints_the_five_terms() {
    let folder = tempfile::tempdir().unwrap();
    let points = folder.path().join("points.json");
    std::fs::write(&points, r#"[{ "light": [0.6, 0, 0.8] }]"#).unwrap();
    let run = crate::common::matdag([
        "eval",
        "fixtures/closures/cel.json",
        "--shade",
        "--points",
        points.to_str().unwrap(),
    ]);
    let printed: serde_json::Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
    let (color, black) = ([0.3, 0.12, 0.05], [0.0; 3]);
    let want = serde_json::json!([{ "direct": color, "ambient": color, "transmitted": black, "emitted": black, "opacity": [1.0] }]);
    assert_eq!(printed, want);
}

#[test]
fn a_dump_keeps_closures() {
    let dag = import(&fixture("closures/lacquer.json"));
    let json = dump(&dag, Stage::Dag, DumpFormat::Json);
    assert!(json.contains("dielectric_bsdf"));
    let loaded = matdag::import(&Source::from_text("dump.json", json), &Default::default())
        .unwrap()
        .dag;
    assert_eq!(
        shade(&loaded, seen(40.0, -30.0)).0,
        shade(&dag, seen(40.0, -30.0)).0
    );
}

#[test]
fn the_manual_lists_every_closure_with_its_inputs() {
    let manual = include_str!("../../../docs/closures.md");
    for &closure in Closure::ALL {
        let row = manual
            .lines()
            .find(|line| line.starts_with(&format!("| `{closure}` |")));
        let row = row.unwrap_or_else(|| panic!("the manual lacks {closure}"));
        let inputs = (0..).map_while(|at| Op::Closure(closure).argument_name(at));
        for input in inputs.take_while(|&input| input != "roughness" || !row.contains("facets")) {
            assert!(
                row.contains(&format!("`{input}`")),
                "the manual lacks {input} of {closure}"
            );
        }
    }
}

fn with_lighting() -> matdag::CompileOptions {
    let mut options = matdag::CompileOptions::default();
    options.lighting = true;
    options
}

#[test]
fn lighting_is_compiled_only_on_request() {
    let dag = import(&fixture("closures/lacquer.json"));
    let has_lighting = |options| {
        matdag::compile(&dag, &options)
            .unwrap()
            .wgsl()
            .contains("fn material_light")
    };
    assert!(has_lighting(with_lighting()) && !has_lighting(Default::default()));
}

/// Asserts that the plain shader is what it would be if the material had no closures.
fn assert_closures_are_free(dag: &Dag) {
    let bare = dag.rebuild_with(dag.options(), |b, node, operands| {
        let Some(Op::Material(ports)) = node.op() else {
            return None;
        };
        let ports = ports.iter().zip(operands[1..].iter().copied());
        Some(b.material(
            operands[0],
            ports.filter(|(port, _)| !port.is_lighting()),
            [],
        ))
    });
    let [with, without] =
        [dag, &bare.unwrap()].map(|dag| matdag::compile(dag, &Default::default()).unwrap());
    assert_eq!(with.wgsl(), without.wgsl());
}

#[test]
fn a_shader_without_lighting_pays_nothing_for_closures() {
    // The closures use a product that the surface is better off without.
    let body = r#"<geomcolor name="c" type="float"/><time name="t" type="float"/>
        <multiply name="a" type="float"><input name="in1" type="float" nodename="c"/><input name="in2" type="float" value="0.5"/></multiply>
        <multiply name="b" type="float"><input name="in1" type="float" nodename="t"/><input name="in2" type="float" value="0.5"/></multiply>
        <add name="sum" type="float"><input name="in1" type="float" nodename="a"/><input name="in2" type="float" nodename="b"/></add>
        <standard_surface name="s" type="surfaceshader">
          <input name="specular_roughness" type="float" nodename="sum"/>
          <input name="subsurface_anisotropy" type="float" value="0"/>
          <input name="transmission_extra_roughness" type="float" nodename="a"/>
          <input name="transmission" type="float" value="0.5"/>
        </standard_surface>"#;
    assert_closures_are_free(&materialx(body, None).unwrap());
}

#[test]
fn a_model_without_its_closures_has_the_same_plain_shader() {
    let mut bare = ImportOptions::default();
    bare.model_closures = false;
    let mut lighter = 0;
    for path in files_under(&fixture("looks"), "mtlx") {
        let source = Source::open(&path).unwrap();
        let [with, without] = [&Default::default(), &bare]
            .map(|options| matdag::import(&source, options).unwrap().dag);
        lighter +=
            usize::from(with.port(Port::Bsdf).is_some() && without.port(Port::Bsdf).is_none());
        let [with, without] =
            [with, without].map(|dag| matdag::compile(&dag, &Default::default()).unwrap());
        assert_eq!(with.wgsl(), without.wgsl(), "{path:?}");
    }
    assert!(lighter > 5);
}

#[test]
#[ignore = "needs ../shared"]
fn every_material_of_the_corpus_is_lowered_and_pays_nothing_unlit() {
    let files = ["corpus/materialx-examples", "corpus/mtlx"]
        .map(|folder| files_under(&shared(folder), "mtlx"));
    let mut lowered = 0;
    for path in files.concat() {
        let source = Source::open(&path).unwrap();
        for name in matdag::material_names(&source, &Default::default()).unwrap_or_default() {
            let mut options = ImportOptions::default();
            options.material = Some(name);
            match matdag::import(&source, &options) {
                Ok(imported) => {
                    assert_closures_are_free(&imported.dag);
                    let lit = matdag::compile(&imported.dag, &with_lighting()).unwrap();
                    #[cfg(feature = "naga")]
                    lit.shader().validate().unwrap();
                    let shaded = shade(&imported.dag, seen(30.0, -40.0));
                    assert!(
                        shaded.0.iter().all(|x| x.is_finite()),
                        "{path:?}: {shaded:?}"
                    );
                    lowered += 1;
                }
                Err(error) => assert!(!error.to_string().contains("_bsdf` node"), "{error}"),
            }
        }
    }
    assert!(lowered >= 200, "{lowered}");
}
