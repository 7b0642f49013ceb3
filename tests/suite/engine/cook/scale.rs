//! Work and memory follow the materials. Allocations are counted, since times would be noisy.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use matdag::{CompiledMaterial, ParameterKind, Source};
use serde_json::json;

use super::*;

fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(length as u64).fill(&mut bytes);
    bytes
}

/// A glTF file whose materials all show `image`, and each get a warning.
fn gltf(materials: usize, image: &[u8]) -> String {
    let texture = json!({ "baseColorTexture": { "index": 0 } });
    let material =
        |at| json!({ "name": format!("m{at}"), "pbrMetallicRoughness": texture, "odd": 1 });
    let primitive = |at| json!({ "material": at, "attributes": {} });
    let file = json!({
        "asset": { "version": "2.0" },
        "images": [{ "uri": format!("data:image/png;base64,{}", BASE64_STANDARD.encode(image)) }],
        "textures": [{ "source": 0 }],
        "materials": Vec::from_iter((0..materials).map(material)),
        "meshes": [{ "primitives": Vec::from_iter((0..materials).map(primitive)) }],
    });
    file.to_string()
}

fn materialx(materials: usize) -> String {
    let material = |at| {
        format!(
            r#"<surface_unlit name="s{at}" type="surfaceshader"><input name="emission" type="float" value="{at}"/></surface_unlit>
            <surfacematerial name="m{at}" type="material"><input name="surfaceshader" type="surfaceshader" nodename="s{at}"/></surfacematerial>"#
        )
    };
    format!(
        r#"<materialx version="1.39">{}</materialx>"#,
        String::from_iter((0..materials).map(material))
    )
}

fn embedded(material: &CompiledMaterial) -> Option<Arc<[u8]>> {
    material
        .parameters()
        .iter()
        .find_map(|parameter| match &parameter.kind {
            ParameterKind::Texture(texture) => texture.embedded.clone(),
            _ => None,
        })
}

#[test]
fn ten_times_the_materials_take_ten_times_the_memory_traffic() {
    let files: [fn(usize) -> Source; 2] = [
        |count| Source::from_text("a.gltf", gltf(count, &noise(count * 100))),
        |count| Source::from_text("a.mtlx", materialx(count)),
    ];
    for file in files {
        let [few, many] = [100, 1000].map(|count| {
            let source = file(count);
            let cook = || {
                assert_eq!(
                    cook::cook_source(&source, &Default::default())
                        .materials
                        .len(),
                    count
                )
            };
            allocation_counter::measure(cook).bytes_total
        });
        assert!(many < 11 * few, "{few} {many}");
    }
}

#[test]
fn each_of_all_materials_is_the_one_that_its_name_gives() {
    let broken = materialx(3).replace(r#"value="1""#, r#"value="one""#);
    for source in [
        Source::from_text("a.mtlx", broken),
        Source::from_text("a.gltf", gltf(3, b"image")),
        Source::open(fixture("painted_metal.json")).unwrap(),
    ] {
        let cooked = |result: Result<matdag::Imported, matdag::Error>| {
            let material = result.and_then(|own| matdag::compile(&own.dag, &Default::default()));
            material
                .map(|own| own.to_cooked())
                .map_err(|error| error.to_string())
        };
        let mut options = matdag::ImportOptions::default();
        let names = matdag::with_materials(&source, &options.clone(), |materials| {
            for material in materials.iter() {
                options.material = Some(material.name().into());
                options.build = Default::default();
                assert_eq!(
                    cooked(material.import()),
                    cooked(matdag::import(&source, &options))
                );
                options.build = matdag::BuildOptions::unoptimized();
                let plain = material.import_with(&options.build);
                assert_eq!(cooked(plain), cooked(matdag::import(&source, &options)));
            }
            Vec::from_iter(materials.iter().map(|material| material.name().to_owned()))
        });
        assert_eq!(
            names.unwrap(),
            matdag::material_names(&source, &Default::default()).unwrap()
        );
    }
}

#[test]
fn an_image_that_materials_share_is_stored_and_loaded_once() {
    let (project, image) = (Project(tempfile::tempdir().unwrap()), noise(1 << 20));
    project.write("scene.gltf", gltf(8, &image));
    project.write(
        "child.json",
        r#"{ "format": "matdag-instance", "version": 1, "parent": "scene.gltf" }"#,
    );
    project.cook("first");
    let report = project.cook("out");
    assert!(compiled(&report).is_empty() && project.contents("first") == project.contents("out"));
    let stored: usize = project.contents("out").values().map(Vec::len).sum();
    assert!(stored < image.len() * 5 / 4, "{stored}");

    fs::remove_dir_all(project.path("src")).unwrap();
    let manifest = Manifest::open(project.path("out")).unwrap();
    let [a, b] =
        ["m0", "child"].map(|name| embedded(manifest.load(name).unwrap().material()).unwrap());
    assert!(*a == *image && Arc::ptr_eq(&a, &b));
    let file = project.path("out/scene-m7.mdag");
    assert!(embedded(Instance::open(&file).unwrap().0.material()) == Some(a));

    let alone = CompiledMaterial::from_cooked(&fs::read(&file).unwrap()).unwrap();
    assert_eq!(alone.warnings()[0].code(), Code::Image);
    assert!(alone.missing_images(project.path("out")).is_empty());
    let beside = files_under(&project.path("out"), "image");
    fs::write(&beside[0], "other").unwrap();
    assert_eq!(
        Instance::open(&file).unwrap_err().diagnostics()[0].code(),
        Code::Corrupt
    );
}

#[test]
fn a_cooked_file_holds_the_images_that_are_its_alone_or_that_it_got_in_memory() {
    let (project, image) = (Project(tempfile::tempdir().unwrap()), noise(1000));
    project.write("one.gltf", gltf(1, &image));
    project.cook("out");
    let two = cook::cook_source(
        &Source::from_text("two.gltf", gltf(2, &image)),
        &Default::default(),
    );
    for bytes in [
        &fs::read(project.path("out/one-m0.mdag")).unwrap(),
        two.materials[1].bytes(),
    ] {
        let material = CompiledMaterial::from_cooked(bytes).unwrap();
        assert_eq!(embedded(&material).as_deref(), Some(&image[..]));
    }
}

#[test]
fn a_cook_writes_as_it_goes_and_its_report_holds_no_large_source() {
    let project = Project(tempfile::tempdir().unwrap());
    let text = gltf(1, &noise(300_000));
    (0..6).for_each(|at| project.write(&format!("{at}.gltf"), &text));
    let out = project.path("out");
    let progress = |done, _| assert!(files_under(&out, "mdag").len() >= done);
    let report = cook::cook(&[project.path("src")], &out, &Default::default(), progress).unwrap();
    for file in report.files {
        let place = file.diagnostics[0].location().unwrap();
        assert_eq!(
            (place.line(), place.column()),
            (1, text.find("\"odd\"").unwrap() + 1)
        );
        assert!(place.source().text().is_empty());
    }
}

#[test]
fn a_resolver_can_serve_the_search_path_from_memory() {
    use matdag::FolderEntry::{File, Folder};
    use std::{io, path::Path};
    struct Archive;
    impl matdag::Resolver for Archive {
        fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
            assert_eq!(path, Path::new("packed/inner/own.mtlx"));
            let text = r#"<materialx version="1.39"><nodedef name="ND_own" node="own"><output name="out" type="float"/></nodedef>
                <nodegraph name="NG" nodedef="ND_own"><output name="out" type="float" value="1"/></nodegraph></materialx>"#;
            Ok(text.into())
        }

        fn list(&self, folder: &Path) -> io::Result<Vec<matdag::FolderEntry>> {
            Ok(vec![match folder.ends_with("inner") {
                true => File(folder.join("own.mtlx")),
                false => Folder(folder.join("inner")),
            }])
        }
    }
    let text = materialx(2)
        .replace(r#"value="0""#, r#"nodename="o""#)
        .replace(r#"value="1""#, r#"nodename="o""#)
        .replace(
            "</materialx>",
            r#"<own name="o" type="float"/></materialx>"#,
        );
    let mut options = CookOptions::default();
    (options.import.resolver, options.import.search_paths) =
        (Arc::new(Archive), vec!["packed".into()]);
    let cooked = cook::cook_source(&Source::from_text("a.mtlx", text), &options);
    assert_eq!(cooked.materials.len(), 2, "{:?}", cooked.diagnostics);
    assert_eq!(cooked.dependencies, [Path::new("packed/inner/own.mtlx")]);
}
