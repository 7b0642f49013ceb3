//! No command harms a file, or writes one that it cannot read back.

use std::fs;

use super::{PAINT, Workspace};

const POINTS: &str = "fixtures/conformance/points.json";

impl Workspace {
    /// Runs a line that must be refused for `cause`, and must leave `file` as it was.
    #[track_caller]
    fn spares(&self, file: &str, line: &str, cause: &str) {
        let before = fs::read(self.path().join(file)).ok();
        let run = self.run(line);
        assert_eq!(run.code, Some(1), "{line}");
        assert!(run.stderr.contains(cause), "{line}\n{}", run.stderr);
        assert!(fs::read(self.path().join(file)).ok() == before, "{line}");
    }
}

#[test]
fn no_output_overwrites_a_source_an_import_or_an_image() {
    let workspace = Workspace::new();
    let lines = [
        "compile FILE -o",
        "reflect FILE -o",
        "dump FILE --format json -o",
        "explain FILE -o",
        "diff fixtures/unlit.json FILE -o",
        "eval FILE --points fixtures/conformance/points.json -o",
        "experiment FILE --config fast --points 1 -o",
        "experiment FILE --config fast --points 1 --chart",
        "cook FILE -o cooked --depfile",
        "cook FILE -o cooked --cache cache --report",
    ];
    for line in lines {
        for (source, victim) in [
            (PAINT, "fixtures/library/../painted_metal.json"),
            (PAINT, "fixtures/paint.png"),
            ("fixtures/functions.json", "fixtures/library/patterns.json"),
        ] {
            let line = format!("{} {victim}", line.replace("FILE", source));
            workspace.spares(victim, &line, "an input of the same run");
        }
    }
    workspace.write(
        "child.json",
        r#"{ "format": "matdag-instance", "version": 1, "parent": "cooked/functions.mdag" }"#,
    );
    for (victim, line) in [
        (PAINT, "list fixtures/painted_metal.json -o"),
        (PAINT, "compile fixtures/painted_metal.json -o new/../"),
        (
            POINTS,
            "eval fixtures/unlit.json --points fixtures/conformance/points.json -o",
        ),
        (
            "fixtures/quad.png",
            "compile fixtures/painted_metal.json --set albedo=quad.png -o",
        ),
        (
            "fixtures/paint.png",
            "reflect fixtures/frozen/cooked-1.mdag -o",
        ),
        ("cooked/functions.mdag", "reflect child.json -o"),
        ("cooked/manifest.json", "reflect child.json -o"),
    ] {
        let gap = if line.ends_with('/') { "" } else { " " };
        workspace.spares(victim, &format!("{line}{gap}{victim}"), "would overwrite");
    }
}

#[test]
fn no_output_overwrites_a_layer_or_a_tile() {
    let workspace = Workspace::new();
    workspace.write("tile.1002.png", "a tile");
    for (images, victim) in [
        (
            r#""files": ["fixtures/quad.png", "fixtures/paint.png"]"#,
            "fixtures/paint.png",
        ),
        (r#""file": "tile.<UDIM>.png""#, "tile.1002.png"),
    ] {
        let asset = format!(
            r#"{{ "version": 1, "parameters": {{ "all": {{ "type": "texture2d_array", {images} }} }}, "outputs": {{ "metallic": 1 }} }}"#
        );
        workspace.write("array.json", &asset);
        assert!(!workspace.run("check array.json").stderr.contains("missing"));
        workspace.spares(
            victim,
            &format!("compile array.json -o {victim}"),
            "an input",
        );
    }
}

#[test]
fn no_output_overwrites_another() {
    let workspace = Workspace::new();
    workspace.stdout(&format!("cook {PAINT} -o out"));
    for (victim, flags) in [
        ("same", "--depfile same --report ./same"),
        ("out/manifest.json", "--report out/manifest.json"),
        ("out/painted_metal.mdag", "--depfile out/painted_metal.mdag"),
    ] {
        workspace.spares(
            victim,
            &format!("cook {PAINT} -o out {flags}"),
            "another output",
        );
    }
    let line = format!("experiment {PAINT} -o same --chart same");
    workspace.spares("same", &line, "another output");
    // The report of an earlier cook is no source, though it lies among them.
    for _ in 0..2 {
        workspace.stdout("cook fixtures/materialx -o out --report fixtures/materialx/times.json");
    }
}

#[cfg(unix)]
#[test]
fn a_link_does_not_get_round_the_guard() {
    use std::os::unix::fs::symlink;
    let workspace = Workspace::new();
    symlink(PAINT, workspace.path().join("file")).unwrap();
    symlink("fixtures", workspace.path().join("folder")).unwrap();
    for out in ["file", "folder/painted_metal.json"] {
        workspace.spares(
            PAINT,
            &format!("compile {PAINT} -o {out}"),
            "would overwrite",
        );
    }
    symlink(PAINT, workspace.path().join("painted_metal.mdag")).unwrap();
    workspace.spares(PAINT, &format!("cook {PAINT} -o ."), "it is a link");

    symlink("later", workspace.path().join("dangling")).unwrap();
    workspace.stdout("schema -o dangling");
    assert_eq!(workspace.read("later"), matdag::asset_schema());
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_mode_and_a_read_only_one_stays() {
    use std::os::unix::fs::PermissionsExt;
    let workspace = Workspace::new();
    for (file, line) in [
        ("result", "compile fixtures/unlit.json -o result"),
        ("out/unlit.mdag", "cook fixtures/unlit.json -o out"),
        ("out/manifest.json", "cook fixtures/unlit.json -o out"),
    ] {
        let path = workspace.path().join(file);
        let set_mode = |mode| fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
        workspace.stdout(line);
        set_mode(0o750);
        workspace.stdout(&format!("{line} --prefix new_"));
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o750);
        set_mode(0o444);
        workspace.spares(file, line, "read-only");
        set_mode(0o644);
    }
}

#[test]
fn a_bake_replaces_only_an_earlier_bake_of_its_own_material() {
    let workspace = Workspace::new();
    let ramp = |lane: &str| {
        format!(
            r#"{{ "version": 1, "name": "Material", "nodes": {{ "uv": {{ "op": "texcoord0" }} }},
                "outputs": {{ "roughness": "uv.{lane}" }} }}"#
        )
    };
    workspace.write("a.json", &ramp("x"));
    workspace.write("b.json", &ramp("y"));
    let bake = |file: &str, out: &str| workspace.stdout(&format!("bake {file} --size 4 -o {out}"));
    let image = |name: &str| fs::read(workspace.path().join(name)).unwrap();

    assert_eq!(bake("a.json", "out"), "out/Material.baked.json\n");
    let first = image("out/Material.roughness.png");
    assert_eq!(bake("b.json", "out"), "out/Material-2.baked.json\n");
    assert_eq!(bake("b.json", "./out"), "./out/Material-2.baked.json\n");
    assert_eq!(
        bake("out/Material.baked.json", "out"),
        "out/Material-3.baked.json\n"
    );
    assert_eq!(image("out/Material.roughness.png"), first);
    assert_ne!(image("out/Material-2.roughness.png"), first);
    assert!(
        workspace
            .read("out/Material-2.baked.json")
            .contains("\"Material-2.roughness.png\"")
    );
    assert_eq!(workspace.run("check out/Material-2.baked.json").stderr, "");
    assert_eq!(bake("a.json", "out"), "out/Material.baked.json\n");

    // The material has come to use its earlier bake as a texture.
    let textured = workspace.read("out/Material.baked.json");
    workspace.write(
        "a.json",
        &textured.replace("\"Material.", "\"out/Material."),
    );
    assert_eq!(bake("a.json", "out"), "out/Material-4.baked.json\n");

    workspace.write("Material.roughness.png", "an artist's own");
    assert_eq!(bake("b.json", "."), "./Material-2.baked.json\n");
    assert_eq!(workspace.read("Material.roughness.png"), "an artist's own");
}

#[test]
fn the_largest_image_and_cooked_file_are_not_held_to_the_limit_of_a_graph() {
    use matdag::{FileSystem, Resolver, limits};
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str, length: u64| {
        let path = folder.path().join(name);
        fs::File::create(&path).unwrap().set_len(length).unwrap();
        FileSystem.read(&path).map(|bytes| bytes.len() as u64)
    };
    // An uncompressed TGA of 8192 by 8192 texels, with its header.
    let tga = 8192 * 8192 * 4 + 18;
    assert_eq!(read("8k.TGA", tga).unwrap(), tga);
    assert!(read("large.mdag", limits::FILE_BYTES + 1).is_ok());
    assert!(read("large.json", limits::FILE_BYTES + 1).is_err());
    assert!(read("huge.exr", limits::BINARY_FILE_BYTES + 1).is_err());
    // Whatever may be baked may be read, even if it does not compress.
    const { assert!(2 * limits::IMAGE_BYTES <= limits::BINARY_FILE_BYTES) };
}
