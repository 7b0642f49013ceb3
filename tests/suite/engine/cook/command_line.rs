//! The `cook` command, and cooked files as input to the others.

use super::*;
use crate::common::matdag;

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let project = Project::new();
    (0..12).for_each(|at| project.write(&format!("{at}/m.json"), flat("m")));
    for jobs in ["1", "5"] {
        let (src, out) = (project.path("src"), project.path(jobs));
        let run = matdag([
            "cook",
            src.to_str().unwrap(),
            "-o",
            out.to_str().unwrap(),
            "--jobs",
            jobs,
        ]);
        assert_eq!(
            run.stdout,
            "14 materials, 15 variants, 4 distinct shaders; 14 compiled, 0 cached, 0 files failed\n"
        );
        assert_eq!(run.code, Some(0));
    }
    assert_eq!(project.contents("1"), project.contents("5"));
}

/// Past the shell's limit on file size a process is killed in mid-write or, if it ignores the
/// signal, gets an error as from a full disk.
#[cfg(unix)]
#[test]
fn a_cook_that_is_killed_or_runs_out_of_room_leaves_earlier_outputs_whole() {
    for (prelude, code) in [("ulimit -c 0", None), ("trap '' XFSZ", Some(1))] {
        let project = Project::new();
        project.cook("out");
        let earlier = project.contents("out");
        // The manifest fits in three blocks, and no cooked file does.
        let script = format!("{prelude}; ulimit -f 3; exec \"$0\" cook src -o out --prefix new_");
        let run = std::process::Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_matdag")])
            .current_dir(project.0.path())
            .output()
            .unwrap();
        assert_eq!(run.status.code(), code);
        let mut now = project.contents("out");
        if code.is_none() {
            now.retain(|name, _| !name.as_encoded_bytes().starts_with(b".tmp"));
        }
        assert!(now == earlier, "{:?}", now.keys());
    }
}

#[test]
fn a_cooked_file_answers_as_its_source_does() {
    let project = Project::new();
    project.cook("out");
    project.write(
        "points.json",
        r#"[{ "uv": [0.1, 0.7] }, { "uv": [0.6, 0.2] }]"#,
    );
    let points = project.path("src/points.json");
    let commands: [&[&str]; 3] = [
        &["eval", "--points", points.to_str().unwrap()],
        &["dump", "--stage", "ir"],
        &["reflect"],
    ];
    for command in commands {
        let [source, cooked] = ["src/painted_metal.json", "out/painted_metal.mdag"].map(|file| {
            let run = matdag(
                [
                    command,
                    &[project.path(file).to_str().unwrap(), "--set", "wear=1"],
                ]
                .concat(),
            );
            assert_eq!(run.code, Some(0), "{}", run.stderr);
            run.stdout
        });
        // A cooked list still declares its switch, which picks the variant.
        let last = "parameter \"wear\": float = 1.0\n";
        let switch = "parameter \"worn\": static_switch = false\n";
        let source = source.replace(last, &format!("{last}{switch}"));
        assert_eq!(source, cooked);
    }
}

#[test]
fn flags_that_need_the_source_are_refused() {
    for flags in [
        &["reflect", "--mode", "instance"][..],
        &["reflect", "--share"],
        &["dump"],
    ] {
        let run = matdag([flags, &["fixtures/frozen/cooked-1.mdag"]].concat());
        assert_eq!(run.code, Some(1));
        assert!(
            run.stderr.contains("a cooked material cannot"),
            "{}",
            run.stderr
        );
    }
}
