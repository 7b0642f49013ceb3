//! A JSON dump as input to every command.

use super::{PAINT, QUIET, READERS, Workspace};

/// Saves a dump of each stage beside `source`, and gives their names.
fn dumps(workspace: &Workspace, source: &str, flags: &str) -> [String; 2] {
    ["dag", "ir"].map(|stage| {
        let name = format!("{source}.{stage}.json");
        workspace.stdout(&format!(
            "dump {source} {flags} --stage {stage} --format json -o {name}"
        ));
        name
    })
}

#[test]
fn every_command_takes_a_dump() {
    let workspace = Workspace::new();
    for dump in dumps(&workspace, QUIET, "") {
        for line in READERS.into_iter().chain(["dump FILE --format html"]) {
            let run = workspace.run(&line.replace("FILE", &dump));
            assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""), "{line}");
        }
        let diff = workspace.stdout(&format!("diff {QUIET} {dump}"));
        assert!(
            diff.starts_with("same structure") && diff.ends_with("share a shader\n"),
            "{diff}"
        );
    }
}

#[test]
fn a_dump_answers_as_its_source_did_under_the_same_flags() {
    let workspace = Workspace::new();
    let sources = [
        "fixtures/inspect/tiles.json",
        "fixtures/materialx/stained_wood.mtlx",
        "fixtures/three_ways/tiles.gltf",
    ];
    for source in sources {
        for flags in [
            "",
            "--no-optimize",
            "--math strict",
            "--mode instance",
            "--disable fold",
        ] {
            let answers = |input: &str| {
                workspace.stdout(&format!("cook {input} -o cooked"));
                let manifest =
                    matdag::cook::Manifest::open(workspace.path().join("cooked")).unwrap();
                [
                    format!("{:?}", manifest.materials()[0].shaders),
                    workspace.stdout(&format!("reflect {input}")),
                    workspace.stdout(&format!("compile {input}")),
                    workspace.stdout(&format!(
                        "eval {input} --points fixtures/conformance/points.json"
                    )),
                ]
            };
            let expected = answers(&format!("{source} {flags}"));
            for dump in dumps(&workspace, source, flags) {
                assert_eq!(answers(&dump), expected, "{dump} {flags}");
            }
        }
    }
}

#[test]
fn the_dump_of_a_cooked_file_keeps_its_hash_and_images() {
    let workspace = Workspace::new();
    workspace.stdout(&format!("cook {QUIET} -o cooked"));
    workspace.stdout("dump cooked/textured.mdag --stage ir --format json -o dump.json");
    for command in ["compile", "eval --points fixtures/conformance/points.json"] {
        let answer = |file| workspace.stdout(&format!("{command} {file}"));
        assert_eq!(answer("dump.json"), answer(QUIET));
    }
}

#[test]
fn a_dump_with_provenance_keeps_the_authored_names() {
    let workspace = Workspace::new();
    let [dump, _] = dumps(&workspace, PAINT, "--provenance");
    let story = workspace.stdout(&format!("explain {dump} texel"));
    assert!(story.contains("textureSample("), "{story}");
    let again = workspace.stdout(&format!("dump {dump} --provenance --format json"));
    assert_eq!(again, workspace.read(&dump));
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_dump_looks_like_its_source() {
    let workspace = Workspace::new();
    let picture = |file: &str| {
        workspace.stdout(&format!("preview {file} --size 16 -o out.png"));
        std::fs::read(workspace.path().join("out.png")).unwrap()
    };
    let expected = picture(PAINT);
    for dump in dumps(&workspace, PAINT, "") {
        assert!(picture(&dump) == expected, "{dump}");
    }
}
