//! Real materials and our fixtures, in every language and before every validator.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use matdag::backend::wgsl::{EntryPoint, Shader, Target};
use matdag::{ImportOptions, Op, Source};

use super::tools::Batch;
use crate::common::{files_under, fixture, shared};

const TARGETS: [Target; 5] = [
    Target::SpirV,
    Target::Hlsl,
    Target::Msl,
    Target::Glsl(EntryPoint::Vertex),
    Target::Glsl(EntryPoint::Fragment),
];

/// The different shaders of all materials in these files that import, with their files' names.
fn shaders(files: impl IntoIterator<Item = PathBuf>) -> Vec<(String, Shader)> {
    let mut shaders = BTreeMap::new();
    for file in files {
        let (source, mut options) = (Source::open(&file).unwrap(), ImportOptions::default());
        for material in matdag::material_names(&source, &options).unwrap_or_default() {
            options.material = Some(material);
            let Ok(imported) = matdag::import(&source, &options) else {
                continue;
            };
            let compiled = matdag::compile(&imported.dag, &Default::default());
            for variant in compiled
                .map_err(|error| error.in_file(&file))
                .unwrap()
                .variants()
            {
                let name = file.file_name().unwrap().to_string_lossy().into_owned();
                shaders.insert(variant.shader().hash(), (name, variant.shader().clone()));
            }
        }
    }
    shaders.into_values().collect()
}

fn materials_under(folder: &Path) -> Vec<(String, Shader)> {
    shaders(
        ["mtlx", "gltf", "glb"]
            .into_iter()
            .flat_map(|extension| files_under(folder, extension)),
    )
}

fn fixtures() -> Vec<(String, Shader)> {
    shaders(files_under(&fixture(""), "json"))
}

fn translations(shaders: &[(String, Shader)], target: Target, extension: &str) -> Batch {
    let mut batch = Batch::new();
    for (name, shader) in shaders {
        let translation = shader
            .translate(target)
            .map_err(|error| error.in_file(name));
        batch.add(&format!("{name}.{extension}"), translation.unwrap());
    }
    batch
}

#[test]
fn fixtures_compile_to_every_target() {
    let shaders = fixtures();
    assert!(shaders.len() >= 10);
    for (name, shader) in shaders {
        for target in TARGETS {
            assert!(!shader.translate(target).unwrap().is_empty(), "{name}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_brick_converts_its_colour_on_the_cpu() {
    let brick = "corpus/materialx-examples/StandardSurface/standard_surface_brick_procedural.mtlx";
    let (_, shader) = &shaders([shared(brick)])[0];
    let mut hoisted = shader.uniforms().instructions().iter();
    assert!(hoisted.any(|instruction| instruction.op() == Some(Op::RgbToHsv)));
    assert!(!shader.wgsl().contains("rgb_to_hsv"));
}

#[test]
#[ignore = "needs ../shared and Chromium"]
fn the_corpus_passes_tint_and_compiles_to_every_target() {
    let mut batch = Batch::new();
    let corpus = materials_under(&shared("corpus"));
    assert!(corpus.len() >= 100, "only {} shaders", corpus.len());
    for (name, shader) in corpus.into_iter().chain(fixtures()) {
        for target in TARGETS {
            shader
                .translate(target)
                .map_err(|error| error.in_file(&name))
                .unwrap();
        }
        batch.add(&format!("{name}.wgsl"), shader.wgsl());
    }
    batch.passes_tint();
}

#[test]
#[ignore = "needs ../shared, spirv-val and glslangValidator"]
fn the_other_targets_pass_their_validators() {
    let mut shaders = materials_under(&shared("corpus/materialx-examples"));
    shaders.extend(fixtures());
    let tool = |line: &'static str| {
        move || {
            let mut words = line.split(' ');
            let mut command = Command::new(words.next().unwrap());
            command.args(words);
            command
        }
    };
    translations(&shaders, Target::SpirV, "spv")
        .passes(tool("spirv-val --target-env vulkan1.0"), 1);
    translations(&shaders, Target::Glsl(EntryPoint::Vertex), "vert")
        .passes(tool("glslangValidator"), 100);
    translations(&shaders, Target::Glsl(EntryPoint::Fragment), "frag")
        .passes(tool("glslangValidator"), 100);
    let hlsl = translations(&shaders, Target::Hlsl, "hlsl");
    hlsl.passes(
        tool("glslangValidator -D -V -o /dev/null -S vert -e material_vertex"),
        1,
    );
    hlsl.passes(
        tool("glslangValidator -D -V -o /dev/null -S frag -e material_fragment"),
        1,
    );
}
