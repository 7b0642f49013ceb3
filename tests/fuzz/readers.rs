//! Fuzzes the reader that `READER` names; `run` starts it. A reader may refuse its input. What it
//! accepts must compile to valid WGSL or be refused with a diagnostic, evaluate, and survive storing.

#![no_main]

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use matdag::backend::cpu::{Evaluator, Point};
use matdag::{
    Code, CompileOptions, CompiledMaterial, Dag, FileSystem, ImportOptions, Instance, Resolver,
    Source, ir,
};

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").expect("set READER"));
static FIXTURES: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures");
    folder.canonicalize().unwrap()
});

/// Lets includes and imports reach the fixtures, and nothing else.
struct OnlyFixtures;

impl Resolver for OnlyFixtures {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if path.canonicalize()?.starts_with(&*FIXTURES) {
            FileSystem.read(path)
        } else {
            Err(io::ErrorKind::NotFound.into())
        }
    }
}

fn source(extension: &str, bytes: &[u8]) -> Source {
    let name = if *READER == "instance" {
        "frozen/input"
    } else {
        "input"
    };
    Source::from_bytes(
        FIXTURES.join(name).with_extension(extension),
        bytes.to_vec(),
    )
}

fn import(extension: &str, bytes: &[u8]) {
    let mut options = ImportOptions::default();
    options.resolver = Arc::new(OnlyFixtures);
    // Any change of length turns these, so each build sees each kind of input.
    if bytes.len() % 2 == 1 {
        options.build = matdag::BuildOptions::unoptimized();
    }
    options.build.provenance = bytes.len() % 3 == 1;
    let source = source(extension, bytes);
    // Text before the root means nothing to MaterialX, so it can name the output to build.
    if let ("mtlx", Some((path, _))) = (extension, source.text().split_once('<')) {
        options.output = Some(path.trim().to_owned()).filter(|path| !path.is_empty());
    }
    match matdag::import(&source, &options) {
        Ok(imported) => exercise_dag(&imported.dag),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
}

fn usd(bytes: &[u8]) {
    let extension = if bytes.starts_with(b"PK") {
        "usdz"
    } else {
        "usd"
    };
    import(extension, bytes);
    meshes(extension, bytes);
}

fn meshes(extension: &str, bytes: &[u8]) {
    let mut options = ImportOptions::default();
    options.resolver = Arc::new(OnlyFixtures);
    if let Ok(scene) = matdag::import_scene(&source(extension, bytes), &options) {
        for mesh in scene.meshes {
            let mut corners = mesh.triangles.iter().flatten();
            let count = mesh.normals.len().min(mesh.tangents.len());
            assert!(corners.all(|&x| (x as usize) < count));
        }
    }
}

fn exercise_dag(dag: &Dag) {
    let json = ir::linearize(dag).to_json();
    let loaded = ir::Program::from_json(&Source::from_text("ir.json", &json)).unwrap();
    assert_eq!(loaded.to_json(), json);
    match matdag::compile(dag, &CompileOptions::default()) {
        Ok(material) => {
            if material.shader().wgsl().len() <= matdag::limits::VALIDATED_BYTES {
                material.shader().validate().unwrap();
            }
            exercise_material(CompiledMaterial::from_cooked(&material.to_cooked()).unwrap());
        }
        Err(error) => assert!(
            error
                .diagnostics()
                .iter()
                .all(|x| x.code() != Code::Backend)
        ),
    }
}

fn exercise_material(material: CompiledMaterial) {
    for variant in material.variants() {
        Evaluator::new(variant.ir()).evaluate(&[Point::default()]);
        std::hint::black_box(variant.shader().library());
    }
    Instance::new(material).flush();
}

fn instance(bytes: &[u8]) {
    static PARENT: LazyLock<Instance> = LazyLock::new(|| {
        let cooked = std::fs::read(FIXTURES.join("frozen/cooked-1.mdag")).unwrap();
        Instance::new(CompiledMaterial::from_cooked(&cooked).unwrap())
    });
    import("json", bytes);
    let mut instance = PARENT.child();
    if instance.apply_asset(&source("json", bytes)).is_ok() {
        instance.flush();
        let saved = instance.to_asset("parent.mdag", &*FIXTURES);
        PARENT
            .child()
            .apply_asset(&source("json", saved.as_bytes()))
            .unwrap();
    }
}

/// Mends the length and checksum, or no mutation would get past the header.
fn resealed(bytes: &[u8]) -> Option<Vec<u8>> {
    let payload = bytes.get(32..)?;
    let length = (payload.len() as u64).to_le_bytes();
    let checksum = twox_hash::XxHash3_128::oneshot(payload).to_le_bytes();
    Some([&bytes[..8], &length, &checksum, payload].concat())
}

fn cooked(bytes: &[u8]) {
    for bytes in [Some(bytes), resealed(bytes).as_deref()]
        .into_iter()
        .flatten()
    {
        if let Ok(material) = CompiledMaterial::from_cooked(bytes) {
            exercise_material(material);
        }
    }
}

fn host(bytes: &[u8]) {
    static MATERIAL: LazyLock<Instance> =
        LazyLock::new(|| Instance::open(FIXTURES.join("masked.json")).unwrap().0);
    if let Ok(module) = MATERIAL.shader().module(Some(&source("wgsl", bytes))) {
        for &language in matdag::backend::wgsl::Language::ALL {
            drop(module.translate(language, None));
        }
    }
}

/// Rules and prices. Whatever they say, they must end, and give a valid shader.
fn rules(bytes: &[u8]) {
    static MATERIAL: LazyLock<Source> =
        LazyLock::new(|| Source::open(FIXTURES.join("../examples/laws/ripples.json")).unwrap());
    let (text, mut options) = (source("rules", bytes), ImportOptions::default());
    options.build.math = matdag::Math::ALL[bytes.len() % matdag::Math::ALL.len()];
    if let Ok(table) = matdag::dag::CostTable::read(&text) {
        options.build.cost_model = Some(Arc::new(table));
    } else if options.build.rules.load(&text).is_err() {
        return;
    }
    drop(
        options
            .build
            .rules
            .loaded()
            .next()
            .map(|rule| rule.verify()),
    );
    if let Ok(imported) = matdag::import(&MATERIAL, &options) {
        exercise_dag(&imported.dag);
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match READER.as_str() {
    "asset" | "dump" | "ir" => import("json", bytes),
    "materialx" => import("mtlx", bytes),
    "gltf" if bytes.starts_with(b"glTF") => import("glb", bytes),
    "gltf" => import("gltf", bytes),
    "mesh" => meshes("gltf", bytes),
    "usd" => usd(bytes),
    "instance" => instance(bytes),
    "cooked" => cooked(bytes),
    "host" => host(bytes),
    "rules" => rules(bytes),
    "container" => drop(matdag::Image::decode("", bytes)),
    other => panic!("there is no reader `{other}`"),
});

/// Replaces a word or a line by another of the text's, or a word by one of `WORDS`. Unlike a
/// change of bytes, that mostly leaves the text well-formed.
fn reworded(text: &str, seed: u32) -> Option<String> {
    const NUMBERS: &str = "0 1 2 3 5 -1 0.5 1e38 1e-45 1e39 2147483648 4294967295 true false null";
    static WORDS: LazyLock<String> =
        LazyLock::new(|| format!("{NUMBERS} {}", std::env::var("WORDS").unwrap_or_default()));
    let mut random = fastrand::Rng::with_seed(seed.into());
    let is_gap = |c: char| !c.is_alphanumeric() && !"_.-".contains(c);
    let parts: Vec<&str> = match random.u8(..5) {
        0 => text.lines().collect(),
        _ => text.split(is_gap).filter(|word| !word.is_empty()).collect(),
    };
    let old = *random.choice(&parts)?;
    let new = match random.u8(..5) {
        0 => random.choice(NUMBERS.split(' ').collect::<Vec<_>>())?,
        1 => random.choice(WORDS.split_whitespace().collect::<Vec<_>>())?,
        _ => random.choice(&parts)?,
    };
    if random.u8(..4) == 0 && !old.is_empty() {
        return Some(text.replace(old, new));
    }
    let start = old.as_ptr().addr() - text.as_ptr().addr();
    Some([&text[..start], new, &text[start + old.len()..]].concat())
}

libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    let text = str::from_utf8(&bytes[..size])
        .ok()
        .filter(|_| seed % 4 != 0);
    match text.and_then(|text| reworded(text, seed)) {
        Some(text) if text.len() <= most => {
            bytes[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(bytes, size, most),
    }
});
