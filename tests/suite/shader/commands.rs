//! `compile`, `reflect` and `check` on the command line.

use crate::common::matdag;

const PAINT: &str = "fixtures/painted_metal.json";

fn reflect(flags: &[&str]) -> serde_json::Value {
    serde_json::from_str(&matdag([&["reflect", PAINT], flags].concat()).stdout).unwrap()
}

#[test]
fn set_picks_the_variant() {
    let (default, worn) = (reflect(&[]), reflect(&["--set", "worn=true"]));
    assert_eq!(
        default["variants"][1]["reason"],
        "`worn` = true changes roughness (Distant props skip the wear.)"
    );
    assert_eq!(worn["hash"], default["variants"][1]["hash"]);
    assert_ne!(worn["hash"], default["hash"]);
    assert!(!matdag(["compile", PAINT]).stdout.contains("mix("));
    assert!(
        matdag(["compile", PAINT, "--set", "worn=true"])
            .stdout
            .contains("\"wear\"")
    );
}

#[test]
fn instance_mode_leaves_no_uniforms() {
    let reflection = reflect(&["--mode", "instance"]);
    assert_eq!(
        (
            &reflection["uniform_size"],
            reflection["variants"].as_array().unwrap().len()
        ),
        (&0.into(), 1)
    );
}

#[test]
fn the_library_has_no_entry_points() {
    let library = matdag(["compile", PAINT, "--library"]).stdout;
    assert!(
        library.contains("fn evaluate_material")
            && !library.contains("@vertex")
            && !library.contains("@fragment")
    );
    assert_eq!(
        matdag(["compile", PAINT, "--library", "--target", "msl"]).code,
        Some(2)
    );
}

#[test]
fn each_target_binds_what_the_reflection_says() {
    let reflection = reflect(&[]);
    let text = |target| matdag(["compile", PAINT, "--target", target]).stdout;
    let (hlsl, msl, glsl) = (text("hlsl"), text("msl"), text("glsl"));
    for binding in reflection["bindings"].as_array().unwrap() {
        let key = |key: &str| binding[key].as_str().unwrap();
        let has = |text: &str, name: &str, place: &str| {
            text.lines()
                .any(|line| line.contains(name) && line.contains(place))
        };
        assert!(has(&hlsl, key("name"), key("hlsl")), "{binding}");
        assert!(has(&msl, key("name"), key("msl")), "{binding}");
        let name = format!(
            "_group_{}_binding_{}_",
            binding["group"], binding["binding"]
        );
        assert!(
            binding["glsl"].is_null()
                || has(&glsl, &name, &format!("binding = {})", binding["glsl"])),
            "{binding}"
        );
    }
    assert!(
        matdag(["compile", PAINT, "--target", "glsl", "--entry", "vertex"])
            .stdout
            .contains("gl_Position")
    );
}

#[test]
fn check_finds_what_only_compiling_can() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("tight.json");
    let asset = std::fs::read_to_string(crate::common::fixture("painted_metal.json")).unwrap();
    std::fs::write(
        &file,
        asset.replace("\"permutation_budget\": 2", "\"permutation_budget\": 1"),
    )
    .unwrap();
    let run = matdag(["check".as_ref(), file.as_os_str()]);
    assert_eq!(run.code, Some(1));
    assert!(
        run.stderr.contains("tight.json") && run.stderr.contains("give up `worn`"),
        "{}",
        run.stderr
    );
}

#[test]
fn a_shader_too_long_for_naga_is_written_with_a_warning() {
    // The name stands in a comment, and is a cheap way to a long shader.
    let name = "n".repeat(matdag::limits::VALIDATED_BYTES);
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("long.json");
    let asset = format!(r#"{{"version": 1, "name": "{name}", "outputs": {{}}}}"#);
    std::fs::write(&file, asset).unwrap();
    let compile = |target| matdag(["compile", file.to_str().unwrap(), "--target", target]);
    let (wgsl, hlsl) = (compile("wgsl"), compile("hlsl"));
    assert_eq!((wgsl.code, hlsl.code), (Some(0), Some(1)));
    assert!(wgsl.stdout.contains("fn evaluate_material") && wgsl.stderr.contains("not validated"));
    assert!(hlsl.stderr.contains("limit of 2 MiB"));
}
