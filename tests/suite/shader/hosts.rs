//! A host's WGSL with a material, in every language.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use matdag::backend::wgsl::{Binding, Language, Sampling, Shader, Stage, Translation};
use matdag::cook::{CookOptions, Manifest, cook};
use matdag::{
    AddressMode, CompileOptions, CompiledMaterial, Op, Properties, Sampler, Source, Texture,
};
use serde_json::json;

use super::tools::Batch;
use super::{compile, compile_unlit, reflect, unlit};
use crate::common::{files_under, fixture, matdag, shared};

fn host(name: &str) -> Source {
    Source::open(fixture(&format!("hosts/{name}.wgsl"))).unwrap()
}

fn lit() -> CompileOptions {
    let mut options = CompileOptions::default();
    options.lighting = true;
    options
}

fn for_compute() -> CompileOptions {
    let mut options = CompileOptions::default();
    (options.binding, options.sampling) = (Binding::Table, Sampling::Gradient);
    options
}

fn material(file: PathBuf, options: &CompileOptions) -> CompiledMaterial {
    let imported = matdag::import(&Source::open(file).unwrap(), &Default::default());
    matdag::compile(&imported.unwrap().dag, options).unwrap()
}

fn texts(shader: &Shader, host: Option<&Source>, language: Language) -> Vec<Translation> {
    shader
        .module(host)
        .unwrap()
        .translate(language, None)
        .unwrap()
}

fn text(translation: &Translation) -> &str {
    std::str::from_utf8(&translation.bytes).unwrap()
}

/// One image under two samplers, and a second image.
fn two_samplers(options: &CompileOptions) -> CompiledMaterial {
    let dag = unlit(Properties::default(), |b| {
        let mut clamped = Sampler::default();
        clamped.address_u = AddressMode::ALL
            .iter()
            .copied()
            .find(|&mode| mode != clamped.address_u)
            .unwrap();
        let (first, second) = (
            b.sampler("first", Sampler::default()),
            b.sampler("second", clamped),
        );
        let [image, other] = ["image", "other"].map(|name| b.texture(name, Texture::new(None)));
        let uv = b.input(Op::TexCoord0);
        let moved = image.sample(first, uv).swizzle("xy");
        other.sample(first, image.sample(second, moved).swizzle("xy"))
    });
    compile(&dag, options)
}

#[test]
fn each_text_declares_what_its_reflection_says() {
    let paint = |options| material(fixture("painted_metal.json"), &options);
    for (material, host, count) in [
        (paint(lit()), host("forward"), 11),
        (paint(for_compute()), host("compute"), 5),
    ] {
        for language in [
            Language::Wgsl,
            Language::Hlsl,
            Language::HlslPlain,
            Language::Msl,
            Language::Glsl,
        ] {
            for own in texts(material.shader(), Some(&host), language) {
                for binding in &own.reflection.bindings {
                    let is_declared = |line: &str| {
                        let mut words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
                        line.contains(&binding.place)
                            && words.any(|word| word == binding.target_name)
                    };
                    assert!(text(&own).lines().any(is_declared), "{binding:?}");
                    assert!(
                        language == Language::Glsl
                            || binding.target_name.starts_with(&binding.name),
                        "{binding:?}"
                    );
                }
                for entry in &own.reflection.entry_points {
                    assert!(
                        text(&own).contains(&format!(" {}(", entry.target_name)),
                        "{entry:?}"
                    );
                }
                assert!(
                    language == Language::Glsl || own.reflection.bindings.len() == count,
                    "{:?}",
                    own.reflection
                );
                assert!(language == Language::Hlsl || !text(&own).contains("SamplerHeap"));
            }
        }
    }
}

#[test]
fn the_reflection_without_naga_agrees_with_naga() {
    let mut prefixed = CompileOptions::default();
    prefixed.prefix = "my__".into();
    let shapes = material(fixture("texture_shapes.json"), &Default::default());
    for material in [
        two_samplers(&prefixed),
        shapes,
        material(fixture("gallery/water.json"), &for_compute()),
    ] {
        let reflection = reflect(&material);
        for (language, place, name) in [
            (Language::Hlsl, "hlsl", "hlsl"),
            (Language::HlslPlain, "hlsl_plain", "hlsl"),
            (Language::Msl, "msl", "msl"),
        ] {
            let own = texts(material.shader(), None, language)
                .remove(0)
                .reflection;
            assert!(own.bindings.len() > 2);
            for binding in own.bindings {
                let mut listed = reflection["bindings"].as_array().unwrap().iter();
                let listed = listed
                    .find(|listed| listed["name"] == binding.name)
                    .unwrap();
                assert_eq!(
                    (&listed[place], &listed["names"][name]),
                    (&json!(binding.place), &json!(binding.target_name))
                );
            }
            for entry in own.entry_points {
                assert_eq!(
                    reflection["entry_points"][entry.stage.name()][name],
                    entry.target_name
                );
            }
        }
        let fragment = texts(material.shader(), None, Language::Glsl)
            .remove(1)
            .reflection;
        for own in fragment
            .bindings
            .iter()
            .filter(|own| own.name.contains("texture"))
        {
            let pair = json!({
                "name": own.target_name.strip_suffix("_fs"),
                "unit": own.slot,
                "texture": own.binding,
                "sampler": own.sampler.map(|[_, binding]| binding),
            });
            assert!(
                reflection["glsl_pairs"].as_array().unwrap().contains(&pair),
                "{pair}"
            );
        }
    }
}

#[test]
fn an_image_under_two_samplers_has_two_units_in_glsl() {
    let material = two_samplers(&Default::default());
    let fragment = texts(material.shader(), None, Language::Glsl).remove(1);
    let pairs = fragment
        .reflection
        .bindings
        .iter()
        .filter_map(|own| Some((own.binding, own.sampler?[1], own.slot)));
    assert_eq!(Vec::from_iter(pairs), [(1, 3, 0), (1, 4, 2), (2, 3, 1)]);
    for name in ["1", "1001", "2"] {
        assert_eq!(
            text(&fragment)
                .matches(&format!("(_group_1_binding_{name}_fs,"))
                .count(),
            1
        );
    }
}

#[test]
fn texture_sets_are_refused_where_there_are_no_binding_arrays() {
    let mut options = for_compute();
    options.texture_sets = 4;
    let material = two_samplers(&options);
    let module = material.shader().module(None).unwrap();
    for &language in Language::ALL {
        let refusal = module
            .translate(language, None)
            .err()
            .map(|error| error.to_string());
        let expected = matches!(language, Language::Msl | Language::Glsl).then_some(true);
        assert_eq!(
            refusal.map(|text| text.contains("texture sets")),
            expected,
            "{language}"
        );
    }
}

#[test]
fn the_reflection_has_the_default_uniforms() {
    let material =
        compile_unlit(|b| b.parameter("color", [1.0, 0.5, 0.0, 0.25]) * b.parameter("power", 2.0));
    assert_eq!(
        reflect(&material)["default_uniforms"],
        "000000400000803f000000000000003f"
    );
}

#[test]
fn a_fault_of_the_host_names_its_file_and_line() {
    let material = two_samplers(&Default::default());
    let entry = "@fragment fn f() -> @location(0) vec4f {";
    for (wgsl, line) in [
        (format!("// é\n{entry}\n return colour;\n}}"), 3),
        (
            format!(
                "/* a;\n */ diagnostic(off, derivative_uniformity);\r\n{entry}\r\n return 1u;\r\n}}"
            ),
            4,
        ),
        ("\nenable nothing;".into(), 2),
        ("\n\nfn evaluate_material() {}".into(), 3),
        (format!("{entry}\n return vec4f();"), 2),
        (
            "\n@vertex fn f() -> @location(0) vec4f { return vec4f(); }".into(),
            2,
        ),
    ] {
        let error = material
            .shader()
            .module(Some(&Source::from_text("pass.wgsl", &wgsl)))
            .unwrap_err();
        let message = error.to_string();
        let is_placed = message.starts_with(&format!("pass.wgsl:{line}:"));
        assert!(is_placed, "{wgsl}\n{message}");
    }
    let empty = material
        .shader()
        .module(Some(&Source::from_text("pass.wgsl", "")));
    assert!(empty.unwrap_err().to_string().contains("no `@vertex`"));
}

#[test]
fn an_extern_in_a_comment_is_not_defined() {
    let material = material(fixture("looks/gold.mtlx"), &lit());
    let wgsl = format!(
        "/* /* */ fn environment_irradiance */ // fn environment_irradiance\n{}",
        host("forward").text()
    );
    let whole = texts(
        material.shader(),
        Some(&Source::from_text("pass.wgsl", wgsl)),
        Language::Wgsl,
    );
    assert!(text(&whole[0]).contains("return environment_radiance("));
    assert!(!text(&whole[0]).contains("return environment_irradiance("));
}

#[test]
fn the_commands_take_a_host() {
    let with_host = [
        "fixtures/masked.json",
        "--host",
        "fixtures/hosts/shadow.wgsl",
        "--target",
        "glsl",
    ];
    let run = |command, flags: &[&str]| matdag([&[command], &with_host[..], flags].concat());
    assert!(run("compile", &[]).stdout.contains("discard"));
    assert!(
        run("compile", &["--entry", "place"])
            .stdout
            .contains("gl_Position")
    );
    assert!(
        run("compile", &["--entry", "compute"])
            .stderr
            .contains("`place`, `cut`")
    );
    let reflection: serde_json::Value = serde_json::from_str(&run("reflect", &[]).stdout).unwrap();
    assert_eq!(
        reflection["translations"][1]["entry_points"],
        json!([{"name": "cut", "target_name": "main", "stage": "fragment"}])
    );

    let out = tempfile::tempdir().unwrap();
    let depfile = run(
        "cook",
        &["-o", out.path().to_str().unwrap(), "--depfile", "-"],
    );
    assert!(depfile.stdout.contains("shadow.wgsl"), "{}", depfile.stderr);
    assert_eq!(files_under(&out.path().join("shaders"), "frag").len(), 1);
}

#[test]
fn a_cook_writes_each_shader_for_each_pass_and_target() {
    let folder = tempfile::tempdir().unwrap();
    let (out, mut options) = (folder.path().join("out"), CookOptions::default());
    (options.compile, options.cache) = (lit(), Some(folder.path().join("cache")));
    options.targets = vec![Language::SpirV, Language::Glsl];
    let mut run = |second: Source| {
        options.hosts = vec![host("forward"), second];
        cook(&[fixture("painted_metal.json")], &out, &options, |_, _| {})
    };
    let mut cached =
        |second| Vec::from_iter(run(second).unwrap().files.iter().map(|own| own.cached));
    assert_eq!(cached(host("shadow")), [false; 3]);
    assert_eq!(cached(host("shadow")), [true; 3]);
    let edited = Source::from_text(
        "shadow.wgsl",
        host("shadow").text().replace("fn cut", "fn trim"),
    );
    assert_eq!(cached(edited.clone()), [true, true, false]);

    let manifest = Manifest::open(&out).unwrap();
    assert_eq!(manifest.shaders().len(), 2);
    for listed in manifest.shaders() {
        let stem = format!("shaders/{}.", listed.hash);
        let files = Vec::from_iter(
            listed
                .translations
                .iter()
                .map(|own| own.file.replace(&stem, "")),
        );
        assert_eq!(
            files,
            [
                "forward.spv",
                "forward.place.vert",
                "forward.shade.frag",
                "shadow.spv",
                "shadow.place.vert",
                "shadow.trim.frag"
            ]
        );
        let instance = manifest.load(&listed.file).unwrap();
        let shader = instance.material().variants()[listed.variant].shader();
        assert_eq!(
            fs::read(out.join(&listed.translations[3].file)).unwrap(),
            texts(shader, Some(&edited), Language::SpirV)[0].bytes
        );
    }

    let broken = run(Source::from_text("broken.wgsl", "\nfn")).unwrap();
    assert!(!broken.succeeded());
    assert_eq!(broken.files[2].diagnostics.len(), 1);
    assert!(run(host("forward")).is_err());
}

/// Each material with each host, before spirv-val and glslang.
fn pass_real_compilers(files: Vec<PathBuf>) {
    let mut modules = BTreeMap::new();
    for (pass, options) in [
        ("forward", lit()),
        ("shadow", Default::default()),
        ("compute", for_compute()),
    ] {
        let own = (pass != "forward").then(|| ("two_samplers".into(), two_samplers(&options)));
        let name = |file: &PathBuf| file.file_name().unwrap().to_string_lossy().into_owned();
        let read = files
            .iter()
            .map(|file| (name(file), material(file.clone(), &options)));
        modules.extend(
            read.chain(own)
                .map(|own| ((pass, own.1.shader().hash()), own)),
        );
    }
    let mut batches = BTreeMap::<String, Batch>::new();
    for ((pass, _), (name, material)) in modules {
        let module = material.shader().module(Some(&host(pass)));
        let module = module.unwrap_or_else(|error| panic!("{name}: {error}"));
        for language in [
            Language::SpirV,
            Language::Glsl,
            Language::HlslPlain,
            Language::Msl,
        ] {
            for own in module
                .translate(language, None)
                .unwrap_or_else(|error| panic!("{name}: {error}"))
            {
                for entry in &own.reflection.entry_points {
                    let (stage, entry) = (entry.stage, &entry.target_name);
                    let short = &stage.name()[..4];
                    let (line, extension) = match language {
                        Language::SpirV if stage != Stage::Vertex => {
                            ("spirv-val --target-env vulkan1.0".into(), "spv")
                        }
                        Language::Glsl => ("glslangValidator".into(), short),
                        Language::HlslPlain => (
                            format!(
                                "glslangValidator -D -V -Od -o /dev/null -S {short} -e {entry}"
                            ),
                            "hlsl",
                        ),
                        _ => continue,
                    };
                    batches
                        .entry(line)
                        .or_insert_with(Batch::new)
                        .add(&format!("{pass}.{name}.{extension}"), &own.bytes);
                }
            }
        }
    }
    for (line, batch) in batches {
        let words = Vec::from_iter(line.split(' '));
        let command = || {
            let mut command = Command::new(words[0]);
            command.args(&words[1..]);
            command
        };
        batch.passes(command, if words.len() == 1 { 100 } else { 1 });
    }
}

#[test]
#[ignore = "needs spirv-val and glslangValidator"]
fn lit_fixtures_pass_real_compilers() {
    let files = [
        "masked.json",
        "looks/car_paint.mtlx",
        "looks/glass.mtlx",
        "closures/lacquer.json",
    ];
    pass_real_compilers(files.map(fixture).into());
}

#[test]
#[ignore = "needs ../shared, spirv-val and glslangValidator"]
fn lit_examples_pass_real_compilers() {
    pass_real_compilers(files_under(&shared("corpus/materialx-examples"), "mtlx"));
}

#[test]
fn a_cook_refuses_hosts_that_would_share_a_file() {
    let (out, mut options) = (tempfile::tempdir().unwrap(), CookOptions::default());
    let named = |name| Source::from_text(name, host("shadow").text());
    options.hosts = vec![named("a.plain.wgsl"), named("A.wgsl")];
    let mut run = |targets: &[Language]| {
        options.targets = targets.into();
        cook(
            &[fixture("vertex_color.json")],
            out.path(),
            &options,
            |_, _| {},
        )
    };
    let error = run(&[Language::Hlsl, Language::HlslPlain]).unwrap_err();
    assert!(error.to_string().contains("would be one file"), "{error}");
    assert!(run(&[Language::HlslPlain]).is_ok());
}
