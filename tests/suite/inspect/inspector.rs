//! The HTML inspector: its data, and its behaviour in a browser.

use matdag::inspect::inspector;
use matdag::{BuildOptions, CompileOptions, FileSystem, Source};
use serde_json::{Value, json};

use crate::common::{HOSTILE, fixture, hostile_asset, traced};

fn page(source: &Source) -> String {
    let [dag, authored] =
        [BuildOptions::default(), BuildOptions::unoptimized()].map(|build| traced(source, build));
    inspector(&dag, &authored, &CompileOptions::default(), |evaluator| {
        evaluator.load_images(&fixture(""), &FileSystem)
    })
    .unwrap()
    .0
}

fn tiles() -> String {
    page(&Source::open(fixture("inspect/tiles.json")).unwrap())
}

/// A chain of 700 sines, too long to draw, for the metalness; its first link for the roughness.
fn chain() -> String {
    let link = |at: usize| {
        (
            format!("s{at}"),
            json!({ "op": "sin", "x": format!("s{}", at - 1) }),
        )
    };
    let mut nodes: serde_json::Map<_, _> = (1..=700).map(link).collect();
    nodes.insert("s0".into(), json!({ "op": "time" }));
    let outputs = json!({ "metallic": "s700", "roughness": "s1" });
    let asset = json!({ "version": 1, "name": "chain", "shading_model": "standard", "nodes": nodes, "outputs": outputs });
    page(&Source::from_text("chain.json", format!("{asset:#}")))
}

fn data(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn the_page_is_self_contained_and_the_same_on_every_run() {
    let page = tiles();
    assert!(!page.contains("://"));
    assert_eq!(page, tiles());
}

/// Two chains that share a link at each of 16 levels, which a plain layered drawing fans out.
fn ladder() -> String {
    let mut nodes = json!({ "a0": { "op": "time" }, "b0": { "op": "frame" } });
    for at in 1..=16 {
        let rung = format!("r{at}");
        let start = json!({ "op": "atan2", "y": "a0", "x": at });
        nodes[&rung] = (0..4).fold(start, |x, _| json!({ "op": "sin", "x": x }));
        for (side, op) in [("a", "cos"), ("b", "tan")] {
            let (earlier, own) = (format!("{side}{}", at - 1), json!({ "op": op, "x": rung }));
            nodes[format!("{side}{at}")] = json!({ "op": "atan2", "y": earlier, "x": own });
        }
    }
    let outputs = json!({ "metallic": "a16", "roughness": "b16" });
    let asset =
        json!({ "version": 1, "shading_model": "standard", "nodes": nodes, "outputs": outputs });
    page(&Source::from_text("ladder.json", asset.to_string()))
}

#[test]
fn cards_stand_close_without_overlap_and_users_to_the_right() {
    for page in [tiles(), ladder()] {
        assert_tidy(&data(&page)["stages"]["after"]["sheets"][0]);
    }
}

fn assert_tidy(sheet: &Value) {
    let cards = sheet["cards"].as_array().unwrap();
    let span = |card: &Value, start: &str, size: &str| {
        let start = card[start].as_i64().unwrap();
        start..start + card[size].as_i64().unwrap()
    };
    for (at, a) in cards.iter().enumerate() {
        // No column has more than 9 cards, of 150 pixels each.
        assert!(span(a, "y", "height").end < 3000, "{a}");
        for b in &cards[..at] {
            let apart = |start, size| {
                let (a, b) = (span(a, start, size), span(b, start, size));
                a.end <= b.start || b.end <= a.start
            };
            assert!(apart("x", "width") || apart("y", "height"), "{a} and {b}");
        }
    }
    let columns = |node: &Value| {
        span(
            cards.iter().find(|card| card["node"] == *node).unwrap(),
            "x",
            "width",
        )
    };
    let wires = sheet["wires"].as_array().unwrap();
    assert!(wires.len() >= cards.len() - 1);
    assert!(
        wires
            .iter()
            .all(|wire| columns(&wire["definition"]).end < columns(&wire["user"]).start)
    );
}

#[test]
fn a_thumbnail_shows_the_value_over_uv_space() {
    use base64::Engine;
    let data = data(&tiles());
    let mut nodes = data["stages"]["after"]["nodes"]
        .as_object()
        .unwrap()
        .values();
    let uv = nodes.find(|node| node["label"] == "texcoord0").unwrap();
    let url = data["thumbnails"][uv["thumbnail"].as_u64().unwrap() as usize]
        .as_str()
        .unwrap();
    let png = base64::prelude::BASE64_STANDARD
        .decode(url.split_once(',').unwrap().1)
        .unwrap();
    let image = matdag::Image::decode("uv.png", &png).unwrap();
    let matdag::Texels::U8(texels) = image.texels() else {
        panic!("a thumbnail has 8 bits");
    };
    // The centre of the top right texel of 64 by 64: 63.5 / 64 and 0.5 / 64 of 255.
    assert_eq!(texels[63], [253, 2, 0, 255]);
}

#[test]
fn a_hostile_name_cannot_end_the_data() {
    let page = page(&hostile_asset());
    assert_eq!(data(&page)["name"], HOSTILE);
    assert_eq!(
        (
            page.matches("</script>").count(),
            page.matches("<!--").count()
        ),
        (2, 0)
    );
}

/// Opens a page in Chromium, runs `script` after the page's own, and gives what it returns. Any
/// other message on the console is a failure.
fn in_browser(page: &str, script: &str) -> Value {
    const USER: &str = r#"
        const all = (selector) => [...document.querySelectorAll(selector)];
        const texts = (selector) => all(selector).map((found) => found.textContent.trim());
        const press = (label) => all("button").find((button) => button.textContent.startsWith(label)).click();
        const find = (query) => {
            const box = all("input")[0];
            box.value = query;
            box.dispatchEvent(new Event("input"));
            box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
        };"#;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("page.html");
    let report =
        format!(r#"console.log("RESULT" + JSON.stringify((() => {{ {script} }})()) + "RESULT")"#);
    std::fs::write(&file, format!("{page}<script>{USER}{report}</script>")).unwrap();
    let run = std::process::Command::new("chromium")
        .args([
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-background-networking",
        ])
        .args([
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--enable-logging=stderr",
        ])
        .args(["--window-size=1600,900", "--dump-dom"])
        .arg(format!(
            "--user-data-dir={}",
            folder.path().join("profile").display()
        ))
        .arg(&file)
        .output()
        .expect("this test needs Chromium");
    let log = String::from_utf8_lossy(&run.stderr);
    let console: Vec<_> = log
        .lines()
        .filter(|line| line.contains(":CONSOLE"))
        .collect();
    assert!(
        matches!(console[..], [line] if line.contains("RESULT")),
        "{log}"
    );
    serde_json::from_str(console[0].split("RESULT").nth(1).unwrap()).unwrap()
}

#[test]
#[ignore = "needs Chromium"]
fn a_search_selects_a_node_and_lights_it_in_every_pane() {
    let script = r##"
        const lit = () => ["#source .lit", "#instructions .lit", "#wgsl .lit", ".card.lit .op"].map(texts);
        find("shade");
        const searched = lit();
        all(".card").find((card) => card.querySelector("footer").textContent === "tile").click();
        const clicked = lit();
        all("#wgsl .line").find((line) => line.textContent.includes("= sin(")).click();
        press("Before");
        const before = texts(".card.lit .op");
        ["Cost", "Trace", "Variants", "Fit"].forEach(press);
        return { searched, clicked, before, variants: texts("#variants .entry").length, trace: texts("#trace b") };"##;
    let seen = in_browser(&tiles(), script);
    for (step, expected) in [
        ("searched", [r#""shade": {"#, "Cell2d", "cell2d(", "cell2d"]),
        (
            "clicked",
            [
                r#""tile": {"#,
                "Smoothstep",
                "= smoothstep(0.1, 0.25, ",
                "smoothstep",
            ],
        ),
    ] {
        for (pane, part) in expected.into_iter().enumerate() {
            let lit = seen[step][pane].as_array().unwrap();
            assert!(
                matches!(&lit[..], [line] if line.as_str().unwrap().contains(part)),
                "{seen:#}"
            );
        }
    }
    assert_eq!(
        (&seen["before"], &seen["variants"]),
        (&json!(["sin"]), &json!(2))
    );
    assert!(
        seen["trace"]
            .as_array()
            .unwrap()
            .contains(&json!("rule multiply-one"))
    );
}

#[test]
#[ignore = "needs Chromium"]
fn the_browser_shows_a_hostile_name_as_text() {
    let script =
        r##"find("木目"); return [texts("h1"), texts("#details b")[0], all("script").length];"##;
    let seen = in_browser(&page(&hostile_asset()), script);
    assert_eq!(seen, json!([[HOSTILE], format!("{HOSTILE}!"), 3]));
}

#[test]
#[ignore = "needs Chromium"]
fn an_absent_image_is_told_and_its_fallback_is_spelt_out() {
    let text = std::fs::read_to_string(fixture("painted_metal.json")).unwrap();
    let source = Source::from_text("paint.json", text.replace("paint.png", "absent.png"));
    let seen = in_browser(
        &page(&source),
        r##"return [texts("#absent"), texts(".card .value")[1]];"##,
    );
    assert_eq!(
        seen,
        json!([
            ["1 image is absent: thumbnails show its fallback"],
            "0.8\n0.1\n0.1\n1"
        ])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_big_graph_opens_folded_by_output_and_says_so() {
    let script = r##"
        const folded = [texts("#notice")[0], all(".card.folded").length];
        press("metallic");
        return [folded, texts("#notice")[0], all(".card").length];"##;
    let seen = in_browser(&chain(), script);
    assert!(
        seen[0][0].as_str().unwrap().contains("folded by output"),
        "{seen}"
    );
    assert!(
        seen[1]
            .as_str()
            .unwrap()
            .starts_with("metallic: the nearest 600 of 70"),
        "{seen}"
    );
    assert_eq!((&seen[0][1], &seen[2]), (&json!(2), &json!(600)));
}
