//! USD stages. OpenUSD wrote `crate.usdc` from `crate.usda`; the values are worked out by hand.

mod faults;
mod layers;
mod meshes;
mod networks;

use std::sync::Arc;

use matdag::backend::cpu::Point;
use matdag::{Code, Dag, Error, ImportOptions, Imported, ParameterKind, Source, Texture};

use crate::common::fixture;
use crate::common::surfaces::{Memory, assert_outputs, parameter_names};

fn stage(name: &str) -> Source {
    Source::open(fixture("usd").join(name)).unwrap()
}

fn taking(material: &str) -> ImportOptions {
    let mut options = ImportOptions::default();
    options.material = Some(material.to_owned());
    options
}

fn layer(body: &str) -> Vec<u8> {
    format!("#usda 1.0\n{body}").into()
}

/// A material `/M` whose surface is the shader `/M/S`, with more prims and properties beside that.
fn material(id: &str, inputs: &str, more: &str) -> String {
    format!(
        "def Material \"M\" {{\ntoken outputs:surface.connect = </M/S.outputs:out>\n{}\n{more}\n}}\n",
        shader("S", id, &format!("token outputs:out\n{inputs}"))
    )
}

fn shader(name: &str, id: &str, properties: &str) -> String {
    format!("def Shader \"{name}\" {{\nuniform token info:id = \"{id}\"\n{properties}\n}}\n")
}

/// A material `/M` whose colour is this image.
fn textured(file: &str) -> String {
    material(
        "UsdPreviewSurface",
        "color3f inputs:diffuseColor.connect = </M/T.outputs:rgb>",
        &shader(
            "T",
            "UsdUVTexture",
            &format!("asset inputs:file = @{file}@\nfloat3 outputs:rgb"),
        ),
    )
}

fn import(body: &str) -> Result<Imported, Error> {
    Memory(vec![("a.usda", layer(body))]).import()
}

fn textures(dag: &Dag) -> Vec<&Texture> {
    let textures = dag.parameters().iter().filter_map(|x| match &x.kind {
        ParameterKind::Texture(texture) => Some(texture),
        _ => None,
    });
    textures.collect()
}

fn codes(diagnostics: &[matdag::Diagnostic]) -> Vec<Code> {
    diagnostics.iter().map(matdag::Diagnostic::code).collect()
}

fn package(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        std::io::Write::write_all(&mut archive, bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
#[ignore = "needs ../shared"]
fn every_material_of_the_kit_is_listed_and_compiles_with_its_images() {
    let kit = crate::common::shared("usd");
    let index = std::fs::read_to_string(kit.join("index.tsv")).unwrap();
    let rows = Vec::from_iter(
        index
            .lines()
            .skip(1)
            .map(|line| Vec::from_iter(line.split('\t'))),
    );
    assert_eq!(rows.len(), 239);
    for rows in rows.chunk_by(|a, b| a[0] == b[0]) {
        let source = Source::open(kit.join(rows[0][0])).unwrap();
        let check = |materials: &matdag::Materials<'_>| {
            let names = Vec::from_iter(materials.iter().map(|x| x.name()));
            assert_eq!(
                names,
                Vec::from_iter(rows.iter().map(|row| row[1])),
                "{}",
                rows[0][0]
            );
            for (material, row) in materials.iter().zip(rows) {
                let dag = material.import().unwrap().dag;
                matdag::compile(&dag, &Default::default()).unwrap();
                let files = textures(&dag)
                    .into_iter()
                    .filter_map(|x| x.file.as_ref()?.rsplit('/').next());
                let files = Vec::from_iter(std::collections::BTreeSet::from_iter(files));
                assert_eq!(files.join(","), row[3], "{row:?}");
            }
        };
        matdag::with_materials(&source, &ImportOptions::default(), check).unwrap();
    }
    for (file, name) in [("basic", "USD_Plastic"), ("basicTextured", "Tiled_Brass")] {
        let source = Source::open(kit.join(format!("real/MaterialXTest/{file}.usda"))).unwrap();
        matdag::import(&source, &taking(name)).unwrap();
    }
}
