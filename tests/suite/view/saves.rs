//! The ways in which a material's files change.

use std::fs;
use std::io::Write;

use super::Primary::{Blue, Green, Red};
use super::{Folder, Viewer, named, showing};

const UNREADABLE: &str = "cannot read";

/// A server that has shown `a.json`.
fn started() -> (Folder, Viewer) {
    let folder = Folder::with(&[("a.json", named("alder").as_bytes())]);
    let mut viewer = folder.view("a.json");
    viewer.shows("alder");
    (folder, viewer)
}

#[test]
fn each_way_to_save_is_followed_again_and_again() {
    let (folder, mut viewer) = started();
    let [file, draft, backup] = ["a.json", "a.json.tmp", "a.json~"].map(|name| folder.path(name));
    for round in 0..2 {
        folder.write("a.json", named(&format!("in_place_{round}")));
        viewer.shows(&format!("in_place_{round}"));

        fs::write(&draft, named(&format!("renamed_over_{round}"))).unwrap();
        fs::rename(&draft, &file).unwrap();
        viewer.shows(&format!("renamed_over_{round}"));

        fs::rename(&file, &backup).unwrap();
        folder.write("a.json", named(&format!("after_backup_{round}")));
        viewer.shows(&format!("after_backup_{round}"));
    }
}

#[test]
fn a_file_that_is_cut_short_and_written_on_shows_whole_in_the_end() {
    let (folder, mut viewer) = started();
    let text = named("birch");
    let (start, rest) = text.split_at(20);
    let mut file = fs::File::create(folder.path("a.json")).unwrap();
    file.write_all(start.as_bytes()).unwrap();
    viewer.shows("[syntax]");
    file.write_all(rest.as_bytes()).unwrap();
    assert!(!viewer.shows("birch").contains("[syntax]"));
}

#[test]
fn the_last_of_many_quick_saves_is_shown() {
    let (folder, mut viewer) = started();
    (0..=50).for_each(|save| folder.write("a.json", named(&format!("save_{save}"))));
    viewer.shows("save_50");
}

#[test]
fn an_error_comes_with_the_last_good_graph_until_it_is_mended() {
    let (folder, mut viewer) = started();
    folder.write("a.json", named("birch").replace("fract", "frakt"));
    assert!(viewer.shows("unknown-op").contains("alder"));
    assert_eq!(viewer.get("/picture").status, 200);
    folder.write("a.json", named("cedar"));
    let mended = viewer.shows("cedar");
    assert!(!mended.contains("unknown-op") && !mended.contains("alder"));
}

#[test]
fn a_file_may_be_broken_from_the_start() {
    let folder = Folder::with(&[("a.json", b"{")]);
    let mut viewer = folder.view("a.json");
    viewer.shows("[syntax]");
    assert_eq!(viewer.get("/picture").status, 400);
    folder.write("a.json", named("alder"));
    viewer.shows("alder");
}

#[test]
fn a_file_or_its_folder_may_go_and_come_back() {
    let folder = Folder::with(&[("deep/down/a.json", named("alder").as_bytes())]);
    let mut viewer = folder.view("deep/down/a.json");
    viewer.shows("alder");

    fs::remove_file(folder.path("deep/down/a.json")).unwrap();
    assert!(viewer.shows(UNREADABLE).contains("alder"));
    folder.write("deep/down/a.json", named("birch"));
    viewer.shows("birch");

    fs::remove_dir_all(folder.path("deep")).unwrap();
    viewer.shows(UNREADABLE);
    folder.write("deep/down/a.json", named("cedar"));
    viewer.shows("cedar");

    folder.write("other/a.json", named("elder"));
    fs::rename(folder.path("deep/down"), folder.path("old")).unwrap();
    fs::rename(folder.path("other"), folder.path("deep/down")).unwrap();
    viewer.shows("elder");
}

#[cfg(unix)]
#[test]
fn links_are_followed_wherever_they_point() {
    let folder = Folder::with(&[
        ("one/a.json", named("alder").as_bytes()),
        ("two/a.json", named("cedar").as_bytes()),
    ]);
    let link = |name, target| {
        std::os::unix::fs::symlink(target, folder.path("new")).unwrap();
        fs::rename(folder.path("new"), folder.path(name)).unwrap();
    };
    link("current", "one");
    link("a.json", "current/a.json");
    let mut viewer = folder.view("a.json");
    viewer.shows("alder");
    folder.write("one/a.json", named("birch"));
    viewer.shows("birch");
    link("current", "two");
    viewer.shows("cedar");
}

/// A MaterialX document that includes `name`, which gives the node `color`.
fn including(name: &str) -> String {
    format!(
        r#"<materialx version="1.39"><xi:include href="{name}"/>
        <surface_unlit name="s" type="surfaceshader">
          <input name="emission_color" type="color3" nodename="color"/>
        </surface_unlit></materialx>"#
    )
}

fn colored(color: &str) -> String {
    format!(
        r#"<materialx version="1.39"><constant name="color" type="color3">
        <input name="value" type="color3" value="{color}"/></constant></materialx>"#
    )
}

#[test]
fn an_include_may_appear_break_and_change() {
    let folder = Folder::with(&[("looks/a.mtlx", including("../parts/b.mtlx").as_bytes())]);
    let mut viewer = folder.view("looks/a.mtlx");
    viewer.shows("b.mtlx");
    folder.write("parts/b.mtlx", colored("1,0,0"));
    viewer.turns(Red);
    folder.write("parts/b.mtlx", "<materialx");
    viewer.shows("[syntax]");
    folder.write("parts/b.mtlx", colored("0,1,0"));
    viewer.turns(Green);
}

#[test]
fn a_definition_may_appear_on_the_search_path() {
    let document = r#"<materialx version="1.39"><sky name="color" type="color3"/>
        <surface_unlit name="s" type="surfaceshader">
          <input name="emission_color" type="color3" nodename="color"/>
        </surface_unlit></materialx>"#;
    let library = r#"<materialx version="1.39">
        <nodedef name="ND_sky" node="sky"><output name="out" type="color3"/></nodedef>
        <nodegraph name="NG_sky" nodedef="ND_sky">
          <constant name="c" type="color3"><input name="value" type="color3" value="0,0,1"/></constant>
          <output name="out" type="color3" nodename="c"/>
        </nodegraph></materialx>"#;
    let folder = Folder::with(&[("a.mtlx", document.as_bytes()), ("vendor/README", b"")]);
    let mut viewer = folder.view("a.mtlx --search-path vendor");
    viewer.shows("`sky`");
    folder.write("vendor/sky.mtlx", library);
    viewer.turns(Blue);
}

#[test]
fn a_usd_layer_is_followed() {
    let layer = |color: &str| {
        format!(
            r#"#usda 1.0
            def Material "M" {{
                token outputs:surface.connect = </M/S.outputs:surface>
                def Shader "S" {{
                    uniform token info:id = "UsdPreviewSurface"
                    color3f inputs:emissiveColor = ({color})
                    color3f inputs:diffuseColor = (0, 0, 0)
                    token outputs:surface
                }}
            }}"#
        )
    };
    let root = b"#usda 1.0\n(\n subLayers = [@b.usda@]\n)\n";
    let folder = Folder::with(&[("a.usda", root), ("b.usda", layer("1, 0, 0").as_bytes())]);
    let mut viewer = folder.view("a.usda");
    viewer.turns(Red);
    folder.write("b.usda", layer("0, 0, 1"));
    viewer.turns(Blue);
}

#[test]
fn an_image_may_appear_change_and_go() {
    let folder = Folder::with(&[("a.json", showing("maps/a.png").as_bytes())]);
    let mut viewer = folder.view("a.json");
    viewer.shows(UNREADABLE);
    folder.write("maps/a.png", Red.png());
    viewer.turns(Red);
    folder.write("maps/a.png", Green.png());
    viewer.turns(Green);

    folder.write("b.png", Blue.png());
    folder.write("a.json", showing("b.png"));
    viewer.turns(Blue);
    fs::remove_file(folder.path("b.png")).unwrap();
    viewer.shows(UNREADABLE);
    assert_eq!(viewer.color(""), None);
}

#[test]
fn other_files_and_requests_cause_no_update() {
    let (folder, mut viewer) = started();
    let first = viewer.revision;
    folder.write("notes.txt", "beside the material");
    assert_eq!(viewer.get("/picture").status, 200);
    // An update that is not due would merge with the next, without this pause.
    std::thread::sleep(std::time::Duration::from_millis(200));
    let draft = folder.path("draft");
    fs::write(&draft, named("birch")).unwrap();
    fs::rename(draft, folder.path("a.json")).unwrap();
    viewer.shows("birch");
    assert_eq!(viewer.revision, first + 1);
}
