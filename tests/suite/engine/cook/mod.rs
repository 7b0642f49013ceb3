//! Cooking, the cooked file and the cache.

#[cfg(all(feature = "cli", unix))]
mod build_systems;
#[cfg(feature = "cli")]
mod command_line;
mod format;
mod linked;
mod places;
mod scale;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use matdag::cook::{self, CookOptions, CookReport, Manifest};
use matdag::{Code, Instance};
use tempfile::TempDir;

use crate::common::{files_under, fixture};

/// A project with two materials, one of which imports a function.
struct Project(TempDir);

impl Project {
    fn new() -> Project {
        let project = Project(tempfile::tempdir().unwrap());
        for name in [
            "painted_metal.json",
            "functions.json",
            "library/patterns.json",
            "paint.png",
        ] {
            project.write(name, fs::read(fixture(name)).unwrap());
        }
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        matdag::write_atomically(self.path("src").join(name), contents).unwrap();
    }

    fn options(&self) -> CookOptions {
        let mut options = CookOptions::default();
        options.cache = Some(self.path("cache"));
        options
    }

    fn cook_with(&self, out: &str, options: &CookOptions) -> CookReport {
        cook::cook(&[self.path("src")], self.path(out), options, |_, _| {}).unwrap()
    }

    fn cook(&self, out: &str) -> CookReport {
        self.cook_with(out, &self.options())
    }

    fn contents(&self, out: &str) -> BTreeMap<std::ffi::OsString, Vec<u8>> {
        let entries = fs::read_dir(self.path(out)).unwrap().map(Result::unwrap);
        entries
            .map(|entry| (entry.file_name(), fs::read(entry.path()).unwrap()))
            .collect()
    }
}

/// The stems of the sources that had to be compiled.
fn compiled(report: &CookReport) -> Vec<&str> {
    let fresh = report
        .files
        .iter()
        .filter(|file| !file.cached && file.materials > 0);
    fresh
        .map(|file| file.source.file_stem().unwrap().to_str().unwrap())
        .collect()
}

fn messages(report: &CookReport) -> Vec<String> {
    report
        .files
        .iter()
        .flat_map(|file| &file.diagnostics)
        .map(ToString::to_string)
        .collect()
}

fn flat(name: &str) -> String {
    let name = serde_json::to_string(name).unwrap();
    format!(
        r#"{{ "version": 1, "name": {name}, "shading_model": "unlit", "outputs": {{ "surface_color": 1 }} }}"#
    )
}

/// A material whose shader is in `shader.inc`.
const INCLUDING: &str = r#"<materialx version="1.39"><xi:include href="shader.inc"/><surfacematerial name="m" type="material">
    <input name="surfaceshader" type="surfaceshader" nodename="s"/></surfacematerial></materialx>"#;

fn unlit_shader(emission: &str) -> String {
    format!(
        r#"<materialx version="1.39"><surface_unlit name="s" type="surfaceshader"><input name="emission" type="float" value="{emission}"/></surface_unlit></materialx>"#
    )
}

#[test]
fn a_cook_lists_and_loads_what_it_made() {
    let project = Project::new();
    project.write(
        "again/Paint.JSON",
        fs::read(fixture("painted_metal.json")).unwrap(),
    );
    project.write("points.json", "[{}]");
    project.write(".hidden/broken.json", "{");
    assert!(project.cook("out").succeeded());

    let manifest = Manifest::open(project.path("out")).unwrap();
    let files: Vec<_> = manifest
        .materials()
        .iter()
        .map(|entry| entry.file.as_str())
        .collect();
    assert_eq!(
        files,
        [
            "Paint-painted_metal.mdag",
            "functions.mdag",
            "painted_metal.mdag"
        ]
    );
    assert_eq!(
        Vec::from_iter(manifest.shaders().iter().map(|shader| shader.users)),
        [2, 2, 1]
    );
    assert_eq!(
        manifest.load("painted_metal").unwrap_err().diagnostics()[0].code(),
        Code::Ambiguous
    );

    let (opened, _) = Instance::open(project.path("out/painted_metal.mdag")).unwrap();
    for instance in [opened, manifest.load("painted_metal.mdag").unwrap()] {
        assert_eq!(
            instance.image("albedo"),
            Some(project.path("out/../src/paint.png"))
        );
    }
}

#[test]
fn the_frozen_manifest_opens() {
    let manifest = Manifest::open(fixture("frozen")).unwrap();
    let instance = manifest.load("painted_metal").unwrap();
    assert_eq!(manifest.materials()[0].shaders[0], instance.shader().hash());
    assert_eq!(
        instance.image("albedo"),
        Some(fixture("frozen/../paint.png"))
    );
}

#[test]
fn a_second_cook_compiles_nothing_and_says_the_same() {
    let project = Project::new();
    let (first, second) = (project.cook("a"), project.cook("b"));
    assert_eq!(compiled(&first), ["functions", "painted_metal"]);
    assert_eq!(compiled(&second), [""; 0]);
    assert_eq!(project.contents("a"), project.contents("b"));
    assert!(!messages(&first).is_empty());
    assert_eq!(messages(&first), messages(&second));
    assert_eq!(first.depfile().replace("/a/", "/b/"), second.depfile());
}

#[test]
fn an_edit_recompiles_only_its_users() {
    let project = Project::new();
    project.cook("out");
    let library = fs::read_to_string(fixture("library/patterns.json")).unwrap();
    project.write(
        "library/patterns.json",
        library.replace("\"fract\"", "\"sin\""),
    );
    let before = project.contents("out");
    assert_eq!(compiled(&project.cook("out")), ["functions"]);
    assert_ne!(project.contents("out"), before);

    project.write("library/patterns.json", library);
    assert_eq!(compiled(&project.cook("out")), [""; 0]);
    assert_eq!(project.contents("out"), before);
}

#[test]
fn each_option_is_part_of_the_key() {
    let project = Project::new();
    project.cook("out");
    let changes: [fn(&mut CookOptions); 5] = [
        |options| options.instantiate = true,
        |options| options.compile.prefix = "m_".into(),
        |options| options.import.build.math = matdag::Math::Strict,
        |options| options.import.build.disable("merge-scales").unwrap(),
        |options| options.defaults.push(("wear".into(), "1".into())),
    ];
    for change in changes {
        let mut options = project.options();
        change(&mut options);
        assert!(compiled(&project.cook_with("out", &options)).contains(&"painted_metal"));
    }
}

#[test]
fn an_include_that_comes_to_hide_another_is_noticed() {
    let project = Project(tempfile::tempdir().unwrap());
    project.write("m.mtlx", INCLUDING);
    project.write("../vendor/shader.inc", unlit_shader("0.25"));
    let mut options = project.options();
    options.import.search_paths.push(project.path("vendor"));
    assert_eq!(compiled(&project.cook_with("a", &options)), ["m"]);
    assert_eq!(compiled(&project.cook_with("a", &options)), [""; 0]);
    project.write("shader.inc", unlit_shader("0.75"));
    assert_eq!(compiled(&project.cook_with("b", &options)), ["m"]);
    assert_ne!(project.contents("a"), project.contents("b"));
}

#[test]
fn a_damaged_cache_entry_is_rebuilt() {
    let project = Project::new();
    project.cook("a");
    for shard in fs::read_dir(project.path("cache")).unwrap() {
        for entry in fs::read_dir(shard.unwrap().path()).unwrap() {
            let path = entry.unwrap().path();
            let mut bytes = fs::read(&path).unwrap();
            *bytes.last_mut().unwrap() ^= 1;
            fs::write(path, bytes).unwrap();
        }
    }
    assert_eq!(compiled(&project.cook("b")), ["functions", "painted_metal"]);
    assert_eq!(project.contents("a"), project.contents("b"));
    assert_eq!(compiled(&project.cook("b")), [""; 0]);
}

#[test]
fn cooks_can_share_a_cache_at_once() {
    let project = Project::new();
    project.cook_with("alone", &CookOptions::default());
    std::thread::scope(|scope| {
        for out in ["a", "b", "c", "d"] {
            let project = &project;
            scope.spawn(move || {
                assert!(project.cook(out).succeeded());
                assert_eq!(project.contents(out), project.contents("alone"));
            });
        }
    });
}

#[test]
fn a_bad_file_stops_no_other_and_keeps_its_earlier_output() {
    let project = Project::new();
    project.cook("out");
    let earlier = fs::read(project.path("out/functions.mdag")).unwrap();
    project.write("functions.json", "{ \"version\": 1,");
    // A folder is in the way of this one's output.
    project.write("blocked.json", flat("blocked"));
    fs::create_dir(project.path("out/blocked.mdag")).unwrap();

    let report = project.cook("out");
    assert!(!report.succeeded());
    assert_eq!(report.files.iter().filter(|file| file.failed()).count(), 2);
    assert_eq!(
        Manifest::open(project.path("out"))
            .unwrap()
            .materials()
            .len(),
        1
    );
    assert_eq!(
        fs::read(project.path("out/functions.mdag")).unwrap(),
        earlier
    );
}

#[test]
fn no_name_escapes_the_folder_or_overwrites_another() {
    let project = Project(tempfile::tempdir().unwrap());
    let names = [
        "../../x",
        "/x",
        "x",
        "X",
        "x",
        "",
        ".",
        "manifest.json",
        "石",
    ];
    for (at, name) in names.iter().enumerate() {
        project.write(&format!("{at}/m.json"), flat(name));
    }
    assert!(project.cook("out").succeeded());
    assert_eq!(files_under(project.0.path(), "mdag").len(), names.len());
    let lower_case = project
        .contents("out")
        .into_keys()
        .map(|file| file.to_ascii_lowercase());
    assert_eq!(
        std::collections::HashSet::<_>::from_iter(lower_case).len(),
        names.len() + 1
    );
}

#[cfg(unix)]
#[test]
fn links_in_a_circle_end_and_cook_each_file_once() {
    let project = Project::new();
    std::os::unix::fs::symlink("..", project.path("src/library/up")).unwrap();
    assert_eq!(project.cook("out").manifest.materials().len(), 2);
}

#[test]
fn the_depfile_names_every_file_that_was_read() {
    let project = Project::new();
    project.write("a b#$.json", flat("odd"));
    let sources = [
        project.path("src/functions.json"),
        project.path("src/a b#$.json"),
    ];
    let report = cook::cook(
        &sources,
        project.path("out"),
        &CookOptions::default(),
        |_, _| {},
    )
    .unwrap();
    assert_eq!(
        report
            .depfile()
            .replace(project.0.path().to_str().unwrap(), "."),
        "./out/manifest.json: \\\n  ./src/a\\ b\\#$$.json \\\n  ./src/functions.json \\\n  ./src/library/patterns.json\n\n\
         ./src/a\\ b\\#$$.json:\n./src/functions.json:\n./src/library/patterns.json:\n"
    );
}

#[test]
fn another_programs_manifest_is_not_overwritten() {
    let project = Project::new();
    project.write("manifest.json", flat("manifest"));
    let src = project.path("src");
    let error = cook::cook(&[&src], &src, &project.options(), |_, _| {}).unwrap_err();
    assert!(error.to_string().contains("would overwrite"), "{error}");
    assert_eq!(
        fs::read_to_string(src.join("manifest.json")).unwrap(),
        flat("manifest")
    );
}
