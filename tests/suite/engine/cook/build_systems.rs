//! The depfile under real make and ninja.

use std::process::Command;
use std::time::Duration;

use super::*;
use crate::common::Run;

struct Build {
    project: Project,
    tool: &'static str,
}

impl Build {
    /// The project under each tool, cooked with `arguments`.
    fn each(arguments: &str) -> [Build; 2] {
        ["make", "ninja"].map(|tool| {
            let project = Project::new();
            let matdag = env!("CARGO_BIN_EXE_matdag");
            let cook = format!("echo cooking; '{matdag}' cook {arguments} -o out --depfile out.d");
            let makefile = format!("out/manifest.json:\n\t{cook}\n-include out.d\n");
            let rules = format!(
                "builddir = state\nrule cook\n  command = {cook}\n  depfile = out.d\nbuild out/manifest.json: cook\n"
            );
            project.write("../Makefile", makefile);
            project.write("../build.ninja", rules);
            Build { project, tool }
        })
    }

    /// Whether it cooked, and whether it succeeded.
    fn run(&self) -> (bool, bool) {
        let run = Run::of(Command::new(self.tool).current_dir(self.project.0.path()));
        // File times come from a clock that ticks every few milliseconds.
        std::thread::sleep(Duration::from_millis(20));
        (
            run.stdout.lines().any(|line| line == "cooking"),
            run.code == Some(0),
        )
    }

    #[track_caller]
    fn cooks_once(&self) {
        assert_eq!(
            [self.run(), self.run()],
            [(true, true), (false, true)],
            "{}",
            self.tool
        );
    }

    fn edit(&self, name: &str, change: impl Fn(String) -> String) {
        let path = self.project.path(name);
        fs::write(&path, change(fs::read_to_string(&path).unwrap())).unwrap();
    }
}

#[test]
#[ignore = "needs make and ninja"]
fn a_source_may_come_move_and_go() {
    for build in Build::each("src") {
        let path = |name| build.project.path(name);
        build.cooks_once();
        build.project.write("new (1)/m.json", flat("m"));
        build.cooks_once();
        fs::rename(path("src/painted_metal.json"), path("src/paint.json")).unwrap();
        build.cooks_once();
        fs::remove_dir_all(path("src/new (1)")).unwrap();
        build.cooks_once();
        assert_eq!(Manifest::open(path("out")).unwrap().materials().len(), 2);
    }
}

#[test]
#[ignore = "needs make and ninja"]
fn a_failed_cook_is_tried_until_it_succeeds() {
    for sources in [
        "src/functions.json",
        "src/functions.json src/painted_metal.json",
    ] {
        for build in Build::each(sources) {
            build.cooks_once();
            build.edit("src/library/patterns.json", |text| text + "!");
            assert_eq!(
                [build.run(), build.run()],
                [(true, false); 2],
                "{}",
                build.tool
            );
            let depfile = fs::read_to_string(build.project.path("out.d")).unwrap();
            assert!(depfile.contains("src/library/patterns.json"));
            build.edit("src/library/patterns.json", |text| {
                text.replace("\n!", "\n")
            });
            build.cooks_once();
        }
    }
}

#[test]
#[ignore = "needs make and ninja"]
fn an_include_or_a_search_folder_that_appears_is_noticed() {
    for build in Build::each("src/m.mtlx --search-path vendor/first --search-path vendor/second") {
        build.project.write("m.mtlx", INCLUDING);
        build
            .project
            .write("../vendor/second/shader.inc", unlit_shader("0.25"));
        build.cooks_once();
        for (file, emission) in [
            ("../vendor/first/shader.inc", "0.5"),
            ("shader.inc", "0.75"),
        ] {
            let before = build.project.contents("out");
            build.project.write(file, unlit_shader(emission));
            build.cooks_once();
            assert!(build.project.contents("out") != before);
        }
    }
}

#[test]
#[ignore = "needs make and ninja"]
fn a_link_that_comes_to_lead_to_an_older_file_is_noticed() {
    for build in Build::each("src/current/m.json") {
        let link = build.project.path("src/current");
        let versions = ["one", "two"];
        (versions.iter()).for_each(|name| {
            build
                .project
                .write(&format!("../{name}/m.json"), flat(name))
        });
        for name in versions {
            _ = fs::remove_file(&link);
            std::os::unix::fs::symlink(build.project.path(name), &link).unwrap();
            build.cooks_once();
            assert!(build.project.path(&format!("out/m-{name}.mdag")).exists());
        }
    }
}

#[test]
#[ignore = "needs make and ninja"]
fn a_folder_that_holds_the_outputs_too_comes_to_rest() {
    let [make, _] = Build::each(".");
    make.cooks_once();
    make.project.write("../out/inside.json", flat("inside"));
    make.cooks_once();
}

#[test]
#[ignore = "needs make and ninja"]
fn no_name_breaks_the_rule() {
    let shared = ["a b#$:c", "a[1]", "木"];
    let others = [
        "a=b", "a|b", "a;b", "a%b", "a\\b", "a\nb", "a*b", "it's", "b[1]", "[=]",
    ];
    for name in shared.into_iter().chain(others) {
        for build in Build::each("src") {
            let file = format!("{name}.json");
            build.project.write("b1.json", flat("lookalike"));
            build.project.write(&file, flat("m"));
            assert_eq!(build.run(), (true, true), "{name} {}", build.tool);
            // Ninja cooks each time where it has no spelling in common with make.
            if build.tool == "make" || shared.contains(&name) {
                assert_eq!(build.run(), (false, true), "{name} {}", build.tool);
            }
            build.edit(&format!("src/{file}"), |text| text + "\n");
            assert_eq!(build.run(), (true, true), "{name} {}", build.tool);
            fs::remove_file(build.project.path("src").join(file)).unwrap();
            build.cooks_once();
        }
    }
}
