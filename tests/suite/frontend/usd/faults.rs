//! Missing, circular, damaged and oversized stages.

use super::*;

#[test]
fn a_missing_layer_and_a_cycle_are_warnings() {
    let with = |arcs: &str| {
        let root = layer(&format!("{arcs}\n{}", textured("a.png")));
        let files = vec![
            ("a.usda", root),
            ("b.usda", layer("(subLayers = [@./a.usda@])")),
        ];
        Memory(files).import().unwrap().warnings
    };
    let missing = with("def \"X\" (payload = @gone.usdc@) {}");
    assert_eq!(codes(&missing), [Code::Io]);
    assert!(missing[0].message().contains("`gone.usdc`"));
    assert_eq!(codes(&with("(subLayers = [@b.usda@])")), [Code::Cycle]);
    let circle = with("def \"X\" (references = </Y>) {}\ndef \"Y\" (references = </X>) {}");
    assert!(codes(&circle).contains(&Code::Cycle));
}

#[test]
fn connections_in_a_circle_are_refused() {
    let input = "float inputs:roughness.connect = </M.inputs:a>";
    let ports = material(
        "UsdPreviewSurface",
        input,
        "float inputs:a.connect = </M.inputs:a>",
    );
    let add = shader(
        "A",
        "ND_add_float",
        "float inputs:in1.connect = </M/A.outputs:out>\nfloat outputs:out",
    );
    let nodes = material(
        "UsdPreviewSurface",
        "float inputs:roughness.connect = </M/A.outputs:out>",
        &add,
    );
    for (body, node) in [(ports, "/M"), (nodes, "/M/A")] {
        let error = import(&body).unwrap_err();
        assert_eq!(codes(error.diagnostics()), [Code::Cycle]);
        assert_eq!(error.diagnostics()[0].node(), Some(node));
        assert!(error.to_string().contains(node));
    }
}

#[test]
fn a_fault_in_any_layer_s_text_has_its_place() {
    let files = vec![
        ("a.usda", layer("(subLayers = [@b.usda@])")),
        ("b.usda", layer("def \"X\" {\n  float a = }\n")),
    ];
    let message = Memory(files).import().unwrap_err().to_string();
    assert!(message.starts_with("b.usda:3:"), "{message}");
}

#[test]
fn a_malformed_path_or_name_is_refused_at_its_place() {
    for (body, cause) in [
        (
            "def \"X\" {\n rel a = </X\n}\ndef \"Y\" { rel b = </X> }",
            "no `>`",
        ),
        ("\ndef \"X\" (references = </b}>) {}", "`}`"),
        ("\ndef \"a}\" { def Material \"M\" {} }", "`}`"),
        ("\nover Scope 'a}' {}", "`}`"),
        (
            "(\ndefaultPrim = \"a}\")\ndef \"b\" (references = @a.usda@) {}",
            "`}`",
        ),
    ] {
        let message = Memory(vec![("a.usda", layer(body))])
            .import()
            .unwrap_err()
            .to_string();
        assert!(
            message.starts_with("a.usda:3:") && message.contains(cause),
            "{message}"
        );
    }
    let remark = "def \"X\" { string def = \":}\" }";
    import(&format!("{remark}\n{}", textured("a.png"))).unwrap();
}

#[test]
fn depth_is_bounded() {
    let nested = "def \"X\" {\n".repeat(100_000);
    assert_eq!(
        codes(import(&nested).unwrap_err().diagnostics()),
        [Code::Limit]
    );
    let chain = (0..100).map(|at| {
        (
            format!("{at}.usda"),
            layer(&format!("(subLayers = [@{}.usda@])", at + 1)),
        )
    });
    let (files, mut options) = (Vec::from_iter(chain), ImportOptions::default());
    let source = Source::from_bytes("0.usda", files[0].1.clone());
    options.resolver = Arc::new(Memory(files));
    assert!(
        matdag::import(&source, &options)
            .unwrap_err()
            .to_string()
            .contains("limit of 64")
    );
}

#[test]
fn a_package_that_claims_too_much_is_refused() {
    let mut bytes = package(&[("root.usda", &layer(""))]);
    let directory = bytes.windows(4).position(|x| x == b"PK\x01\x02").unwrap();
    bytes[directory + 24..][..4].copy_from_slice(&(1u32 << 31).to_le_bytes());
    let message = Memory(vec![("a.usdz", bytes)])
        .import()
        .unwrap_err()
        .to_string();
    assert!(message.contains("larger than the limit"), "{message}");
}

#[test]
fn a_damaged_crate_file_gives_a_result_or_an_error() {
    let whole = stage("crate.usdc").bytes().to_vec();
    let read = |bytes: Vec<u8>| {
        let source = Source::from_bytes("a.usdc", bytes);
        let scene = matdag::import_scene(&source, &ImportOptions::default());
        matdag::import(&source, &ImportOptions::default()).is_ok() && scene.is_ok()
    };
    assert!(read(whole.clone()));
    assert!(
        (0..whole.len())
            .step_by(97)
            .all(|length| !read(whole[..length].to_vec()))
    );
    // Counts and offsets take eight bytes, so this makes many of them far too large.
    let refused = (0..whole.len()).step_by(5).filter(|&at| {
        let mut bytes = whole.clone();
        bytes[at] ^= 0x71;
        !read(bytes)
    });
    assert!(refused.count() > 100);
}

#[test]
fn arcs_that_keep_doubling_are_refused() {
    let levels = |level: &dyn Fn(usize) -> String| layer(&String::from_iter((0..40).map(level)));
    let doubling = |file: &str| {
        levels(&|at| {
            let arcs = format!("references = [{file}</A{0}>, {file}</B{0}>]", at + 1);
            format!("def \"A{at}\" ({arcs}) {{}}\ndef \"B{at}\" ({arcs}) {{}}\n")
        })
    };
    let children = levels(&|at| {
        let arc = format!("(references = </A{}>) {{}}", at + 1);
        format!("def \"A{at}\" {{\ndef \"x\" {arc}\ndef \"y\" {arc}\n}}\n")
    });
    let sublayers = (0..80).map(|at| {
        let next = at / 2 * 2 + 2;
        let text = format!("(subLayers = [@{next}.usda@, @{}.usda@])", next + 1);
        (format!("{at}.usda"), layer(&text))
    });
    for files in [
        vec![("a.usda".into(), doubling(""))],
        vec![("a.usda".into(), children)],
        vec![
            ("a.usda".into(), doubling("@b.usda@")),
            ("b.usda".into(), doubling("@a.usda@")),
        ],
        sublayers.collect::<Vec<(String, _)>>(),
    ] {
        let source = Source::from_bytes(&files[0].0, files[0].1.clone());
        let mut options = ImportOptions::default();
        options.resolver = Arc::new(Memory(files));
        let message = matdag::import(&source, &options).unwrap_err().to_string();
        assert!(message.contains("composition multiplies"), "{message}");
    }
}

#[test]
fn a_faulty_sublayer_of_a_reference_is_not_passed_over() {
    let files = vec![
        (
            "a.usda",
            layer(&(textured("a.png") + "def \"X\" (references = @b.usda@</X>) {}")),
        ),
        ("b.usda", layer("(subLayers = [@c.usda@])\ndef \"X\" {}")),
        ("c.usda", layer("def \"X\" {\n  float a = }\n")),
    ];
    let message = Memory(files).import().unwrap_err().to_string();
    assert!(message.starts_with("c.usda:3:"), "{message}");
}
