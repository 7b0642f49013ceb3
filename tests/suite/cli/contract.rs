//! Exit codes, common flags, and where results and diagnostics go.

use serde_json::Value;

use super::{LISTS, PAINT, READERS, Workspace, every_command};
use crate::common::Run;

/// Those that print their result unless `-o` is given.
fn printing_commands() -> impl Iterator<Item = String> {
    every_command().filter(|line| !line.contains(" -o ") && !line.starts_with("check"))
}

fn diagnostics(run: &Run) -> Vec<Value> {
    let parse = |line| serde_json::from_str(line).unwrap_or_else(|_| panic!("{}", run.stderr));
    run.stderr.lines().map(parse).collect()
}

#[test]
fn every_command_takes_the_common_flags() {
    let workspace = Workspace::new();
    for line in READERS {
        let flags = "--material painted_metal --mode instance --set wear=0.5 --no-optimize \
            --math strict --message-format json";
        let run = workspace.run(&format!("{} {flags}", line.replace("FILE", PAINT)));
        assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""), "{line}");
    }
    for line in LISTS {
        workspace.stdout(&format!("{line} --message-format json"));
    }
}

#[test]
fn bad_input_gives_1_and_names_the_file() {
    let workspace = Workspace::new();
    workspace.write("cut.json", "{\n  \"version\": ");
    for line in READERS.into_iter().chain(["preview FILE -o out.png"]) {
        for (file, flags, code) in [
            ("absent.json", "", "io"),
            ("cut.json", "", "syntax"),
            (PAINT, "--set waer=1", "unknown-name"),
            (PAINT, "--set wear=much", "type-mismatch"),
            (PAINT, "--material other", "unknown-name"),
        ] {
            let line = format!(
                "{} {flags} --message-format json",
                line.replace("FILE", file)
            );
            let run = workspace.run(&line);
            assert_eq!(run.code, Some(1), "{line}");
            // A cook always sums up.
            assert!(run.stdout.is_empty() || line.starts_with("cook"), "{line}");
            let found = &diagnostics(&run)[0];
            assert_eq!(
                [&found["severity"], &found["code"], &found["file"]],
                ["error", code, file],
                "{line}"
            );
        }
    }
}

#[test]
fn bad_usage_gives_2_in_either_message_format() {
    let workspace = Workspace::new();
    let unknown = every_command().map(|line| format!("{line} --no-such-flag"));
    let flags = [
        "--mode both",
        "--math loose",
        "--set wear",
        "--target dxil",
        "--library --target msl",
    ];
    let wrong = flags.map(|flags| format!("compile {PAINT} {flags}"));
    let short = ["compile", "translate", "cook fixtures", "eval x.json"].map(String::from);
    for line in unknown.chain(wrong).chain(short) {
        let run = workspace.run(&line);
        assert_eq!((run.code, run.stdout.as_str()), (Some(2), ""), "{line}");
        assert!(run.stderr.starts_with("error"), "{line}: {}", run.stderr);
        let run = workspace.run(&format!("{line} --message-format json"));
        assert_eq!(run.code, Some(2), "{line}");
        assert_eq!(diagnostics(&run)[0]["code"], "usage", "{line}");
    }
    assert_eq!(workspace.run("").code, Some(2));
}

#[test]
fn a_diagnostic_has_its_place_in_either_message_format() {
    let workspace = Workspace::new();
    workspace.write(
        "typo.json",
        &workspace.read(PAINT).replace("\"lerp\"", "\"lerpp\""),
    );
    let text = workspace.read("typo.json");
    let (line, source) = (1..)
        .zip(text.lines())
        .find(|(_, x)| x.contains("lerpp"))
        .unwrap();
    let column = source.find("\"lerpp").unwrap() + 1;

    let found = &diagnostics(&workspace.run("check typo.json --message-format=json"))[0];
    assert_eq!([&found["line"], &found["column"]], [line, column]);
    assert_eq!([&found["node"], &found["suggestion"]], ["scuffed", "lerp"]);
    let drawn = workspace.run("check typo.json").stderr;
    assert!(
        drawn.contains(&format!("typo.json:{line}:{column}")) && drawn.contains(source),
        "{drawn}"
    );
}

#[test]
fn the_first_material_is_taken_with_a_note() {
    let workspace = Workspace::new();
    let materials = r#"[{ "name": "one" }, { "name": "two" }]"#;
    workspace.write(
        "pair.gltf",
        &format!(r#"{{ "asset": {{ "version": "2.0" }}, "materials": {materials} }}"#),
    );
    let run = workspace.run("reflect pair.gltf --message-format json");
    assert_eq!(
        serde_json::from_str::<Value>(&run.stdout).unwrap()["name"],
        "one"
    );
    assert_eq!(diagnostics(&run)[0]["severity"], "note");
    let run = workspace.run("reflect pair.gltf --material two");
    assert!(run.stdout.contains("\"two\"") && run.stderr.is_empty());
}

#[test]
fn out_takes_what_stdout_would() {
    let workspace = Workspace::new();
    // An experiment's report holds times.
    for line in printing_commands().filter(|line| !line.starts_with("experiment")) {
        assert_eq!(workspace.stdout(&format!("{line} --out new/result")), "");
        assert_eq!(
            workspace.read("new/result"),
            workspace.stdout(&line),
            "{line}"
        );
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let workspace = Workspace::new();
    for line in every_command().chain(["--help".into(), format!("dump {PAINT} -o -")]) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(workspace.command(&line).stdout(writer));
        assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""), "{line}");
    }
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::of(workspace.command("check absent.json").stderr(writer));
    assert_eq!(run.code, Some(1));
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_earlier_file_and_nothing_else() {
    let workspace = Workspace::new();
    workspace.write("result", "earlier");
    for line in printing_commands() {
        // With the signal ignored, a file that outgrows the limit is as one on a full disk.
        let script = format!(r#"trap "" XFSZ; ulimit -f 0; exec "$0" {line} -o result"#);
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_matdag")]);
        let run = Run::of(shell.current_dir(workspace.path()));
        assert_eq!(run.code, Some(1), "{line}");
        assert!(
            run.stderr.starts_with("result: error[io]"),
            "{}",
            run.stderr
        );
        assert_eq!(workspace.read("result"), "earlier");
        assert_eq!(workspace.path().read_dir().unwrap().count(), 2, "{line}");
    }
}

#[cfg(unix)]
#[test]
fn out_writes_through_a_link() {
    let workspace = Workspace::new();
    workspace.write("real", "earlier");
    std::os::unix::fs::symlink("real", workspace.path().join("link")).unwrap();
    workspace.stdout("schema -o link");
    assert_eq!(workspace.read("real"), matdag::asset_schema());
}
