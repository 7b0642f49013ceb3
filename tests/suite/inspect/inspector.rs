//! The data of the HTML inspector. `tests/browser` has its behaviour.

use matdag::backend::cpu::Evaluator;
use matdag::inspect::{self, Inspection, inspector};
use matdag::{BuildOptions, CompileOptions, Dag, FileSystem, Source};
use serde_json::{Value, json};

use crate::common::{HOSTILE, fixture, hostile_asset, traced};

fn open(name: &str) -> Source {
    Source::open(fixture(name)).unwrap()
}

fn pair(source: &Source) -> [Dag; 2] {
    [BuildOptions::default(), BuildOptions::unoptimized()].map(|build| traced(source, build))
}

fn page(source: &Source) -> String {
    let [dag, authored] = pair(source);
    let load = |evaluator: &mut Evaluator| evaluator.load_images(&fixture(""), &FileSystem);
    let (page, _) = inspector(&dag, &authored, &CompileOptions::default(), load).unwrap();
    page
}

fn material(source: &Source) -> Value {
    let [dag, authored] = pair(source);
    let options = CompileOptions::default();
    let (inspection, _) = Inspection::new(&dag, &authored, &options, |_| Vec::new()).unwrap();
    let update: Value = inspect::live_update(Some(&inspection), &[])
        .parse()
        .unwrap();
    update["materials"][0].clone()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// The item of `list` whose `key` is `text`.
fn having<'v>(list: &'v Value, key: &str, text: &str) -> &'v Value {
    let found = items(list).iter().find(|item| item[key] == text);
    found.unwrap_or_else(|| panic!("no {key} is {text} in {list}"))
}

/// The text of the span that `thing` has.
fn spanned(material: &Value, thing: &Value) -> String {
    let [file, start, end] = [0, 1, 2].map(|at| thing["span"][at].as_u64().unwrap() as usize);
    let text = material["files"][file]["text"].as_str().unwrap();
    String::from_utf16(&Vec::from_iter(text.encode_utf16())[start..end]).unwrap()
}

#[test]
fn the_page_is_self_contained_and_the_same_on_every_run() {
    let tiles = page(&open("inspect/tiles.json"));
    assert!(!tiles.contains("://"));
    assert_eq!(tiles, page(&open("inspect/tiles.json")));
}

#[test]
fn a_hostile_name_cannot_end_the_data() {
    let page = page(&hostile_asset());
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    let data: Value = rest.split_once("</script>").unwrap().0.parse().unwrap();
    assert_eq!(data["materials"][0]["name"], HOSTILE);
    assert!(!page.contains("<!--"));
}

#[test]
fn a_thumbnail_shows_the_value_over_uv_space() {
    use base64::Engine;
    let material = material(&open("inspect/tiles.json"));
    let nodes = &material["variants"][0]["sheet"]["after"]["nodes"];
    let image = &having(nodes, "label", "texcoord0")["thumbnail"]["image"];
    let url = material["images"][image.as_u64().unwrap() as usize].as_str();
    let (_, png) = url.unwrap().split_once(',').unwrap();
    let png = base64::prelude::BASE64_STANDARD.decode(png).unwrap();
    let image = matdag::Image::decode("uv.png", &png).unwrap();
    let matdag::Texels::U8(texels) = image.texels() else {
        panic!("a thumbnail has 8 bits");
    };
    // The centre of the top right texel of 48 by 48: 47.5 / 48 and 0.5 / 48 of 255.
    assert_eq!(texels[47], [252, 3, 0, 255]);
}

/// With closures, loops, externs, a vertex stage and a static switch among them.
#[test]
fn the_costs_of_nodes_add_up_to_that_of_each_variant() {
    for name in [
        "inspect/tiles.json",
        "closures/lacquer.json",
        "gallery/parallax_occlusion.json",
        "gallery/soft_particle.json",
        "gallery/wind_foliage.json",
        "materialx/stained_wood.mtlx",
    ] {
        let (source, options) = (open(name), CompileOptions::default());
        let compiled = matdag::compile(&pair(&source)[0], &options).unwrap();
        let material = material(&source);
        assert_eq!(
            items(&material["variants"]).len(),
            compiled.variants().len()
        );
        for (shown, variant) in items(&material["variants"]).iter().zip(compiled.variants()) {
            let (sheet, cost) = (&shown["sheet"], variant.shader().estimates().cost);
            let own = items(&sheet["origins"]).iter().map(|own| &own["own"]);
            let charged: u64 = own.filter_map(Value::as_u64).sum();
            assert_eq!(
                (&sheet["after"]["cost"], charged),
                (&json!(cost), cost.into()),
                "{name}"
            );
            assert_eq!(sheet["wgsl"], variant.shader().wgsl(), "{name}");
        }
    }
}

#[test]
fn each_node_says_where_it_is_computed() {
    let text = r#"{ "version": 1, "parameters": { "p": { "type": "float", "default": 2 } },
        "functions": { "step": { "inputs": { "state": { "type": "float" } }, "result": { "expr": "tan(state)" } } },
        "nodes": { "both": { "expr": "cos(time())" } },
        "outputs": { "position_offset": { "expr": "sin(both)" }, "metallic": { "expr": "sqrt(p)" },
            "roughness": { "repeat": "step", "count": 7, "state": "both" }, "edf": { "op": "uniform_edf" } } }"#;
    let material = material(&Source::from_text("places.json", text));
    let nodes = &material["variants"][0]["sheet"]["after"]["nodes"];
    for (label, place) in [
        ("sqrt", "cpu"),
        ("sin", "vertex"),
        ("cos", "vertex_and_pixel"),
        ("tan", "pixel"),
        ("uniform_edf", "closure"),
    ] {
        assert_eq!(having(nodes, "label", label)["place"], place, "{label}");
    }
    assert_eq!(having(nodes, "label", "tan")["rounds"], 7);
}

#[test]
fn a_span_holds_a_whole_node_in_each_format() {
    let text = r#"{"version":1,"name":"木目 🪵","nodes":{"é":{"op":"sin","x":{"op":"time"}}},"outputs":{"metallic":"é"}}"#;
    let asset = material(&Source::from_text("wood.json", text));
    let sheet = &asset["variants"][0]["sheet"];
    let node = having(&sheet["origins"], "name", "é");
    assert_eq!(
        spanned(&asset, node),
        r#""é":{"op":"sin","x":{"op":"time"}}"#
    );
    let output = having(&sheet["outputs"], "name", "metallic");
    assert_eq!(spanned(&asset, output), r#""metallic":"é""#);

    let document = material(&open("three_ways/tiles.mtlx"));
    let origins = items(&document["variants"][0]["sheet"]["origins"]);
    for thing in origins.iter().chain(items(&document["parameters"])) {
        if thing["type"] != "sampler" {
            let (text, path) = (spanned(&document, thing), thing["name"].as_str().unwrap());
            let name = format!(r#"name="{}""#, path.rsplit('/').next().unwrap());
            assert!(text.starts_with('<') && text.ends_with('>'), "{text}");
            assert!(text.lines().next().unwrap().contains(&name), "{text}");
        }
    }

    let gltf = material(&open("three_ways/tiles.gltf"));
    let factor = having(&gltf["parameters"], "name", "baseColorFactor");
    assert!(spanned(&gltf, factor).starts_with(r#""baseColorFactor""#));
}

#[test]
fn an_error_comes_with_the_text_around_it() {
    let text = "{\n\"version\": 1,\n\"outputs\": {\n\"metallic\": \"nöne\"\n}\n}\n\n";
    let error = matdag::import(&Source::from_text("a.json", text), &Default::default());
    let update = inspect::live_update(None, error.unwrap_err().diagnostics());
    let update: Value = update.parse().unwrap();
    let problem = &update["problems"][0];
    assert!(problem["text"].as_str().unwrap().starts_with("a.json:4:13"));
    let excerpt = json!({
        "line": 4,
        "before": "\"version\": 1,\n\"outputs\": {\n\"metallic\": ",
        "place": "\"nöne\"",
        "after": "\n}\n}",
    });
    assert_eq!(problem["excerpt"], excerpt);
}
