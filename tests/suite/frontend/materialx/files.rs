//! Includes, the search path and the names of images.

use std::io;
use std::path::Path;

use matdag::Resolver;

use super::*;

fn image(attributes: &str, file: &str) -> String {
    format!(
        r#"<image name="image" type="float" {attributes}><input name="file" type="filename" value="{file}"/></image>"#
    )
}

#[test]
fn includes_are_relative_to_their_file_and_read_once() {
    let main = r#"<xi:include href="parts\a.mtlx"/><xi:include href="parts/b.mtlx"/>"#;
    let a = document(
        r#"<xi:include href="../parts/b.mtlx"/><output name="out" type="float" nodename="image"/>"#,
    );
    let files = [
        ("parts/a.mtlx", &*a),
        ("parts/b.mtlx", &*document(&image("", "wood.png"))),
    ];
    let imported = import_with(&document(main), Some("out"), &files).unwrap();
    assert_eq!(
        imported.dependencies,
        ["parts/a.mtlx", "parts/b.mtlx"].map(Path::new)
    );
    assert_eq!(image_files(&imported), ["parts/wood.png"]);
    assert!(imported.warnings.is_empty());
}

#[test]
fn an_absent_include_only_matters_if_it_is_needed() {
    let body = constant("float", r#"value="1""#)
        + r#"<xi:include href="gone.mtlx"/><vendor name="v" type="float"/>"#;
    assert_gives(import(&body, "c"), &[1.0], &[Code::Io]);
    assert_eq!(
        codes(import(&body, "v").unwrap_err().diagnostics()),
        [Code::Io, Code::UnknownOp]
    );
}

#[test]
fn include_cycles_deep_chains_and_urls_are_refused() {
    let including = |name: &str| document(&format!(r#"<xi:include href="{name}"/>"#));
    let files = [("a.mtlx", &*including("./main.mtlx"))];
    assert_eq!(
        refusal(import_with(&including("a.mtlx"), None, &files)),
        "a.mtlx:2:19: error[cycle]: `./main.mtlx` includes itself: main.mtlx -> a.mtlx -> main.mtlx"
    );
    let chain: Vec<_> = (0..70)
        .map(|n| (format!("{n}"), including(&format!("{}", n + 1))))
        .collect();
    let files: Vec<_> = chain
        .iter()
        .map(|(name, text)| (&**name, &**text))
        .collect();
    assert!(refusal(import_with(&including("0"), None, &files)).contains("limit of 64"));
    assert!(
        refusal(import_with(
            &including("https://library.invalid/a.mtlx"),
            None,
            &[]
        ))
        .contains("is a URL")
    );
}

#[test]
fn includes_that_double_under_ever_new_paths_are_refused() {
    /// Like a folder with two links to itself.
    struct Everywhere(String);
    impl Resolver for Everywhere {
        fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
            let text = if path.iter().count() < 40 {
                &self.0
            } else {
                "<materialx/>"
            };
            Ok(text.into())
        }
    }
    let text = document(r#"<xi:include href="a/x"/><xi:include href="b/x"/>"#);
    let mut options = ImportOptions::default();
    options.resolver = Arc::new(Everywhere(text.clone()));
    let imported = matdag::import(&Source::from_text("main.mtlx", text), &options);
    assert!(refusal(imported).ends_with("more than the limit of 4096 includes"));
}

#[test]
fn the_search_path_supplies_definitions_only_when_they_are_lacking() {
    let folder = tempfile::tempdir().unwrap();
    let library = format!(
        r#"<nodedef name="ND_seven" node="seven"><output name="out" type="float"/></nodedef>
           <nodegraph name="NG_seven" nodedef="ND_seven">{}<output name="out" type="float" nodename="c"/></nodegraph>"#,
        constant("float", r#"value="7""#)
    );
    std::fs::create_dir(folder.path().join("vendor")).unwrap();
    std::fs::write(folder.path().join("vendor/seven.MTLX"), document(&library)).unwrap();
    let source = Source::from_text(
        "main.mtlx",
        document(r#"<seven name="s" type="float"/><add name="a" type="float"/>"#),
    );
    let import = |output: &str| {
        let mut options = ImportOptions::default();
        (options.output, options.search_paths) = (Some(output.into()), vec![folder.path().into()]);
        matdag::import(&source, &options)
    };
    assert_gives(import("s"), &[7.0], &[]);
    assert!(import("a").unwrap().dependencies.is_empty());

    std::fs::remove_dir_all(folder.path()).unwrap();
    assert!(refusal(import("s")).contains("this folder of the search path is skipped"));
}

#[test]
fn a_file_name_gets_its_prefix_and_tokens() {
    let body = format!(
        r#"<nodegraph name="g" fileprefix="maps\"><token name="size" type="string" value="2k"/>{}</nodegraph>"#,
        image("", "R&amp;D [old]\\oak_[size].png")
    );
    let imported = import(&body, "g/image").unwrap();
    assert_eq!(image_files(&imported), ["maps/R&D [old]/oak_2k.png"]);
}

#[test]
fn each_instance_sets_its_own_tokens() {
    let body = format!(
        r#"<nodedef name="ND_map" node="map"><token name="wood" type="string" value="oak"/><output name="out" type="float"/></nodedef>
           <nodegraph name="NG_map" nodedef="ND_map">{}<output name="out" type="float" nodename="image"/></nodegraph>
           <map name="a" type="float"/><map name="b" type="float"><token name="wood" type="string" value="ash"/></map>{}"#,
        image("", "[wood].png"),
        add("sum", r#"nodename="a""#, r#"nodename="b""#)
    );
    assert_eq!(
        image_files(&import(&body, "sum").unwrap()),
        ["oak.png", "ash.png"]
    );
}

#[test]
fn a_raw_udim_stays_in_the_name_of_the_set() {
    let imported = import(&image("", "skin.<UDIM>.png"), "image").unwrap();
    assert_eq!(image_files(&imported), ["skin.<UDIM>.png"]);
    assert_eq!(codes(&imported.warnings), []);
}
