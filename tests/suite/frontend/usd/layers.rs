//! Layers, packages and MaterialX documents, all through a resolver.

use std::path::Path;

use super::*;

#[test]
fn an_image_is_relative_to_the_layer_that_names_it() {
    let imported = Memory(vec![
        ("shot/a.usda", layer("(subLayers = [@./parts/b.usda@])")),
        (
            "shot/parts/b.usda",
            layer("def \"Look\" (references = @../../lib/c.usd@</M>) {}"),
        ),
        ("lib/c.usd", layer(&textured("maps/oak.<UDIM>.png"))),
    ]);
    let imported = imported.import().unwrap();
    assert_eq!(
        imported.dependencies,
        ["shot/parts/b.usda", "lib/c.usd"].map(Path::new)
    );
    assert_eq!(
        textures(&imported.dag)[0].file.as_deref(),
        Some("../lib/maps/oak.<UDIM>.png")
    );
}

#[test]
fn a_package_keeps_its_layers_and_images() {
    let inner = package(&[
        ("root.usda", &layer("(subLayers = [@looks/m.usda@])")),
        ("looks/m.usda", &layer(&textured("../maps/a.png"))),
        ("maps/a.png", b"texels"),
    ]);
    let outer = package(&[
        (
            "root.usda",
            &layer("def \"L\" (references = @inner.usdz@</M>) {}"),
        ),
        ("inner.usdz", &inner),
    ]);
    let into = layer("def \"L\" (references = @p.usdz[looks/m.usda]@</M>) {}");
    for files in [
        vec![("a.usdz", inner.clone())],
        vec![("a.USDZ", outer)],
        vec![("a.usda", into), ("p.usdz", inner)],
    ] {
        let outside = files.len() - 1;
        let imported = Memory(files).import().unwrap();
        let texture = textures(&imported.dag)[0];
        assert_eq!(texture.embedded.as_deref(), Some(&b"texels"[..]));
        assert_eq!(texture.file.as_deref(), Some("maps/a.png"));
        assert_eq!(
            (imported.dependencies.len(), imported.warnings.len()),
            (outside, 0)
        );
    }
}

#[test]
fn a_materialx_document_is_referenced_and_overridden() {
    let document = r#"<materialx version="1.39"><nodegraph name="G">
        <image name="i" type="float"><input name="file" type="filename" value="a.png"/>
          <input name="default" type="float" value="25" unit="centimeter"/></image>
        <output name="o" type="float" nodename="i"/></nodegraph>
        <standard_surface name="s" type="surfaceshader"><input name="metalness" type="float" value="1"/>
          <input name="specular_roughness" type="float" nodegraph="G"/></standard_surface>
        <surfacematerial name="Tin" type="material"><input name="surfaceshader" type="surfaceshader" nodename="s"/></surfacematerial>
        </materialx>"#;
    let import = |opinions: &str| {
        let root = format!("def \"X\" (references = @lib/m.mtlx@</MaterialX>) {{\n{opinions}\n}}");
        let files = vec![("a.usda", layer(&root)), ("lib/m.mtlx", document.into())];
        Memory(files).import().unwrap()
    };
    let plain = import("");
    assert_eq!(plain.dag.properties().name, "/X/Materials/Tin");
    assert_eq!(plain.dependencies, [Path::new("lib/m.mtlx")]);
    assert_eq!(textures(&plain.dag)[0].file.as_deref(), Some("lib/a.png"));
    assert_eq!(textures(&plain.dag)[0].fallback[0], 0.25);

    let changed = import(
        "over \"Materials\" {\nover \"Tin\" {\nfloat inputs:coat = 0.5\n}\n}
        over \"NodeGraphs\" {\nover \"G\" {\nover \"i\" {\nasset inputs:file = @b.png@\nfloat inputs:default = 1\n}\n}\n}",
    );
    assert_eq!(textures(&changed.dag)[0].file.as_deref(), Some("b.png"));
    assert!(
        ["coat", "metalness"]
            .iter()
            .all(|x| parameter_names(&changed.dag).contains(x))
    );
    assert_eq!(codes(&changed.warnings), [Code::Dropped]);
}

#[test]
fn a_stage_is_read_once_for_all_its_materials_and_no_image_is() {
    struct Counting(std::sync::Mutex<Vec<std::path::PathBuf>>);
    impl matdag::Resolver for Counting {
        fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
            self.0.lock().unwrap().push(path.to_owned());
            Ok(layer(&textured("a.png")))
        }
    }
    let (resolver, mut options) = (
        Arc::new(Counting(Default::default())),
        ImportOptions::default(),
    );
    options.resolver = resolver.clone();
    let body = ["A", "B"].map(|x| format!("def \"{x}\" (references = @m.usda@</M>) {{}}\n"));
    let source = Source::from_bytes("a.usda", layer(&body.concat()));
    let built = matdag::with_materials(&source, &options, |all| {
        all.iter().flat_map(|x| x.import()).count()
    });
    assert_eq!(built.unwrap(), 2);
    assert_eq!(*resolver.0.lock().unwrap(), [Path::new("m.usda")]);
}

#[test]
fn the_root_s_variables_and_its_comments_are_understood() {
    let root = format!(
        "#usda 1.0 \r\n(expressionVariables = {{\nstring WOOD = \"oak\"\n}}) // a comment (\n{}",
        textured("`\"${WOOD}.png\"`")
    );
    let imported = Memory(vec![("a.usda", root.into())]).import().unwrap();
    assert_eq!(textures(&imported.dag)[0].file.as_deref(), Some("oak.png"));
}
