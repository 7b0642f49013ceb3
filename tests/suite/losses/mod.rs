//! Each command warns of what its own result loses, and of nothing else.

use std::fs;

use matdag::Code;
use matdag::backend::cpu::Point;

use crate::common::surfaces::{assert_outputs, import};
use crate::common::{Run, command_in, fixture};

/// A document with one shader. `inputs` is `name=value ...`, all floats.
fn document(model: &str, inputs: &str) -> String {
    let input = |input: &str| {
        let (name, value) = input.split_once('=').unwrap();
        format!(r#"<input name="{name}" type="float" value="{value}"/>"#)
    };
    let inputs = String::from_iter(inputs.split(' ').map(input));
    format!(
        r#"<materialx version="1.39"><{model} name="s" type="surfaceshader">{inputs}</{model}></materialx>"#
    )
}

/// The input in each warning of a command, for a Standard Surface with these inputs.
fn warned(command: &str, inputs: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("a.mtlx"), document("standard_surface", inputs)).unwrap();
    fs::copy(fixture("conformance/points.json"), path("points.json")).unwrap();
    let mut binary = command_in(folder.path(), command);
    let run = Run::of(binary.args(["a.mtlx", "--message-format", "json"]));
    assert_eq!(run.code, Some(0), "{command}: {}", run.stderr);
    let name = |line: &str| {
        let diagnostic: serde_json::Value = serde_json::from_str(line).unwrap();
        let mut names = diagnostic["message"]
            .as_str()?
            .split('`')
            .skip(1)
            .step_by(2);
        let name = names.find(|&name| name != "s")?;
        (diagnostic["code"] == "dropped").then(|| name.to_owned())
    };
    // A graphics driver may have lines of its own.
    let lines = run.stderr.lines().filter(|line| line.starts_with('{'));
    lines.filter_map(name).collect()
}

/// The closures show `coat_IOR`, and nothing shows the anisotropy.
const COATED: &str = "coat=1 coat_IOR=2 subsurface=1 subsurface_anisotropy=0.5";
const OF_THE_SURFACE: [&str; 3] = ["subsurface", "subsurface_anisotropy", "coat_IOR"];

#[test]
fn with_lighting_the_fixed_surface_earns_no_warning() {
    for command in [
        "compile",
        "check",
        "reflect",
        "dump",
        "explain",
        "cook -o cooked",
        "eval --points points.json",
    ] {
        assert_eq!(warned(command, COATED)[..3], OF_THE_SURFACE, "{command}");
        let lit = format!("{command} --lighting");
        assert_eq!(warned(&lit, COATED), ["subsurface_anisotropy"], "{lit}");
    }
    let exported = warned("export -o b.mtlx", COATED);
    assert_eq!(exported, ["subsurface_anisotropy"]);
    assert_eq!(
        warned("export --size 4 -o b.glb", COATED)[..3],
        OF_THE_SURFACE
    );
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_preview_warns_of_the_fixed_surface_where_it_shows_it() {
    let command = "preview --size 4 -o a.png";
    assert_eq!(warned(command, COATED), ["subsurface_anisotropy"]);
    assert_eq!(warned(&format!("{command} --flat"), COATED), OF_THE_SURFACE);
}

#[test]
fn only_closures_lose_dispersion() {
    let prism = "transmission=1 transmission_dispersion=40";
    assert!(warned("compile", prism).is_empty());
    assert_eq!(warned("compile --lighting", prism), ["dispersion"]);
    let rough = format!("{prism} transmission_extra_roughness=0.5");
    assert_eq!(warned("export -o b.mtlx", &rough), ["dispersion"]);
    for idle in [
        "transmission=1 transmission_dispersion=0",
        "transmission=0 transmission_dispersion=40",
    ] {
        assert!(warned("compile --lighting", idle).is_empty(), "{idle}");
    }
}

#[test]
fn a_preview_surface_is_displaced_along_its_normal() {
    let imported = import(
        "a.mtlx",
        &document("UsdPreviewSurface", "displacement=0.25"),
    );
    assert!(imported.warnings.is_empty());
    let offset = [("position_offset", &[0.0, 0.0, 0.25][..])];
    assert_outputs(&imported.dag, Point::default(), &offset);

    let level = import("a.mtlx", &document("UsdPreviewSurface", "displacement=0"));
    assert!(level.dag.port(matdag::Port::PositionOffset).is_none());
}

#[test]
fn a_mix_of_shaders_mixes_their_displacements() {
    let mix = r#"<UsdPreviewSurface name="level" type="surfaceshader"/>
        <mix name="both" type="surfaceshader">
          <input name="bg" type="surfaceshader" nodename="level"/>
          <input name="fg" type="surfaceshader" nodename="s"/>
          <input name="mix" type="float" value="0.25"/>
        </mix>
        <surfacematerial name="m" type="material">
          <input name="surfaceshader" type="surfaceshader" nodename="both"/>
        </surfacematerial></materialx>"#;
    let text = document("UsdPreviewSurface", "displacement=2").replace("</materialx>", mix);
    let offset = [("position_offset", &[0.0, 0.0, 0.5][..])];
    assert_outputs(&import("a.mtlx", &text).dag, Point::default(), &offset);
}

#[test]
fn in_usd_only_a_connected_displacement_displaces() {
    let stage = |terminal: &str| {
        let text = format!(
            r#"#usda 1.0
            def Material "M" {{
                token outputs:surface.connect = </M/S.outputs:surface>
                {terminal}
                def Shader "S" {{
                    uniform token info:id = "UsdPreviewSurface"
                    float inputs:displacement = 0.25
                    token outputs:surface
                    token outputs:displacement
                }}
            }}"#
        );
        import("a.usda", &text)
    };
    let connected = stage("token outputs:displacement.connect = </M/S.outputs:displacement>");
    assert!(connected.warnings.is_empty(), "{:?}", connected.warnings);
    let offset = [("position_offset", &[0.0, 0.0, 0.25][..])];
    assert_outputs(&connected.dag, Point::default(), &offset);

    let loose = stage("");
    assert!(loose.dag.port(matdag::Port::PositionOffset).is_none());
    let codes = Vec::from_iter(loose.warnings.iter().map(|warning| warning.code()));
    assert_eq!(codes, [Code::Dropped]);
}
