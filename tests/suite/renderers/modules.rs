//! One host's WGSL, put after the libraries of many materials.

use std::collections::BTreeMap;

use matdag::backend::wgsl::{
    Binding, EntryPoint, FixedLayout, Sampling, Shader, ShaderSet, Target,
};
use matdag::{CompileOptions, Dag, ImportOptions, Source, VertexSemantic};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::{asset, options};
use crate::common::{files_under, fixture, shared};
use crate::shader::tools::Batch;

/// Skins its vertices, adds a varying, and calls all that every library has.
const FORWARD: &str = "
@group(0) @binding(0) var<uniform> view: MaterialView;
@group(0) @binding(1) var<uniform> object: MaterialObject;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) before: vec4f,
    @location(1) uv: vec2f,
    @location(2) further: vec4f,
    @location(3) @interpolate(flat) row: u32,
}

@vertex
fn skin(@location(0) position: vec3f, @location(1) bone: vec3f, @builtin(instance_index) index: u32) -> Varyings {
    var vertex: MaterialMeshVertex;
    vertex.position = position + bone;
    vertex.instance_row = index;
    let at = material_place(vertex, view, object, 0u);
    return Varyings(at.clip_position, material_place(vertex, view, object, 1u).clip_position, at.uv0, at.further[0], at.instance_row);
}

@vertex
fn depth(vertex: MaterialDepthVertex) -> @builtin(position) vec4f {
    return material_place(material_depth_vertex(vertex), view, object, 0u).clip_position;
}

@fragment
fn shadow(own: Varyings) -> @builtin(frag_depth) f32 {
    var at: MaterialPoint;
    at.clip_position = own.clip;
    at.uv0 = own.uv;
    at.further[0] = own.further;
    at.instance_row = own.row;
    let in = material_input_at(at, true, view, object);
    let offset = evaluate_depth_offset(in) + evaluate_outputs(in).surface.roughness + evaluate_position_offset(in, 1u).x;
    if evaluate_opacity(in) < material_alpha_cutoff() && !MATERIAL_OPAQUE {
        discard;
    }
    return material_depth_at(at, offset, view);
}
";

/// `$` stands for a material's number, if the library is a set.
const COMPUTE: &str = "
@group(0) @binding(0) var<storage, read_write> colors: array<vec4f>;

@compute @workgroup_size(8)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&colors) {
        return;
    }
    var vertex: MaterialMeshVertex;
    vertex.instance_row = id.x;
    let at = material_place($vertex, MaterialView(), MaterialObject(), 0u);
    let here = material_input_at($material_blend($at, at, at, colors[id.x].xyz), true, MaterialView(), MaterialObject());
    let in = material_with_neighbours($here, here, here);
    colors[id.x] = evaluate_material($in).base_color * evaluate_opacity($in);
}
";

fn validate(name: &str, wgsl: &str) {
    let module = naga::front::wgsl::parse_str(wgsl)
        .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(wgsl)));
    let verdict = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    verdict.unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(wgsl)));
}

fn materials(files: impl IntoIterator<Item = std::path::PathBuf>) -> Vec<(String, Dag)> {
    let mut dags = Vec::new();
    for file in files {
        let (source, mut options) = (Source::open(&file).unwrap(), ImportOptions::default());
        for material in matdag::material_names(&source, &options).unwrap_or_default() {
            options.material = Some(material);
            let name = file.file_name().unwrap().to_string_lossy().into_owned();
            dags.extend(matdag::import(&source, &options).map(|own| (name, own.dag)));
        }
    }
    dags.retain(|(_, dag)| dag.shading_model().is_some());
    dags
}

/// Reads every scope, and has a branch, a cutoff and a value of the vertex stage.
const EVERYTHING: &str = r#""blend_mode": "masked", "alpha_cutoff": "cut",
    "parameters": {
        "cut": { "type": "float" }, "mapped": { "type": "bool" }, "map": { "type": "texture2d" }, "s": { "type": "sampler" },
        "wet": { "type": "float2", "scope": "vertex" }, "fade": { "type": "float", "scope": "object" },
        "wind": { "type": "float3", "scope": "global" } },
    "outputs": {
        "base_color": { "expr": "select(mapped, sample_texture2d(map, s, wet + per_vertex(sin(texcoord1()))), fade)" },
        "position_offset": { "expr": "wind * fade * cut" }, "depth_offset": "fade" }"#;

fn own_materials() -> Vec<(String, Dag)> {
    let names = ["painted_metal.json", "unlit.json", "masked.json"].map(fixture);
    let mut dags = materials(
        names
            .into_iter()
            .chain(files_under(&fixture("gallery"), "json")),
    );
    dags.push(("everything".into(), asset(EVERYTHING)));
    dags
}

fn shader(dag: &Dag, options: &CompileOptions) -> Shader {
    matdag::compile(dag, options).unwrap().shader().clone()
}

fn hosted(shader: &Shader, host: &str) -> String {
    shader.library_with(|_| false) + &host.replace('$', "")
}

#[test]
fn one_host_serves_every_material_in_any_stage() {
    for (name, dag) in own_materials() {
        validate(&name, &hosted(&shader(&dag, &Default::default()), FORWARD));
        let explicit = shader(&dag, &options(Binding::Table, Sampling::Gradient));
        validate(&name, &hosted(&explicit, COMPUTE));
        explicit.validate().unwrap();
        let implicit = ["dpdx", "dpdy", "textureSample(", "textureSampleBias("];
        assert!(
            !implicit
                .iter()
                .any(|call| explicit.library().contains(call)),
            "{name}"
        );
    }
}

#[test]
fn tables_reach_the_other_targets_and_lighting() {
    let mut options = options(Binding::Table, Sampling::Gradient);
    options.lighting = true;
    let lit = shader(&asset(EVERYTHING), &options);
    for target in [
        Target::SpirV,
        Target::Hlsl,
        Target::Msl,
        Target::Glsl(EntryPoint::Fragment),
    ] {
        assert!(!lit.translate(target).unwrap().is_empty());
    }
    options.texture_sets = 4;
    shader(&asset(EVERYTHING), &options).validate().unwrap();
    options.binding = Binding::Uniform;
    assert!(matdag::compile(&asset(EVERYTHING), &options).is_err());
}

#[test]
fn a_shader_names_the_derivatives_and_the_attributes_that_it_needs() {
    use VertexSemantic::{Position, TexCoord0, TexCoord1};
    let explicit = options(Binding::Uniform, Sampling::Gradient);
    let everything = shader(&asset(EVERYTHING), &explicit);
    let wanted = [
        "attribute0_ddx",
        "attribute0_ddy",
        "interpolated_ddx[0]",
        "interpolated_ddy[0]",
    ];
    assert_eq!(Vec::from_iter(everything.gradients()), wanted);
    assert_eq!(
        Vec::from_iter(everything.depth_semantics().iter()),
        [Position, TexCoord1]
    );
    let cases = [
        ("normal_mapped.json", &[Position][..]),
        ("masked.json", &[Position, TexCoord0]),
    ];
    for (name, semantics) in cases {
        let own = shader(&materials([fixture(name)])[0].1, &explicit);
        assert_eq!(
            Vec::from_iter(own.depth_semantics().iter()),
            semantics,
            "{name}"
        );
    }
}

#[test]
fn each_choice_has_its_own_hash_and_survives_cooking() {
    let mut choices = vec![CompileOptions::default(); 3];
    choices[1].sampling = Sampling::Gradient;
    choices[2].fixed_layout = Some(FixedLayout::default());
    choices.extend([0, 8].map(|sets| {
        let mut table = options(Binding::Table, Sampling::Implicit);
        table.texture_sets = sets;
        table
    }));
    let mut hashes = std::collections::BTreeSet::new();
    for choice in choices {
        let material = matdag::compile(&asset(EVERYTHING), &choice).unwrap();
        assert!(hashes.insert(material.shader().hash()));
        let loaded = matdag::CompiledMaterial::from_cooked(&material.to_cooked()).unwrap();
        assert_eq!(loaded.shader().layout(), material.shader().layout());
    }
}

#[test]
fn a_fixed_layout_numbers_the_bindings_or_says_what_it_lacks() {
    let mut options = CompileOptions::default();
    options.fixed_layout = Some("2,1,0,0,3".parse().unwrap());
    let fixed = shader(&asset(EVERYTHING), &options);
    let layout = fixed.layout();
    let buffers = Vec::from_iter(layout.buffers.iter().map(|own| own.binding));
    assert_eq!(
        (
            buffers,
            layout.textures[0].binding,
            layout.samplers[0].binding
        ),
        (vec![1, 2], 3, 6)
    );
    fixed.validate().unwrap();
    options.fixed_layout = Some("0,1".parse().unwrap());
    let refusal = matdag::compile(&asset(EVERYTHING), &options)
        .unwrap_err()
        .to_string();
    assert!(
        refusal.contains("1 bindings of type texture2d, and the fixed layout has 0"),
        "{refusal}"
    );
    assert!("8".parse::<FixedLayout>().is_err());
}

fn set_module(prefix: &str) -> String {
    let mut options = options(Binding::Table, Sampling::Gradient);
    options.prefix = prefix.into();
    let mut dags = own_materials();
    dags.push((
        "again".into(),
        asset(&EVERYTHING.replace("float2", "float")),
    ));
    let shaders = Vec::from_iter(dags.iter().map(|(_, dag)| shader(dag, &options)));
    let set = ShaderSet::with_externs(&shaders, |_| false).unwrap();
    let stems = ["material_", "Material", "evaluate_"].iter();
    let host = stems.fold(COMPUTE.replace('$', "id.y, "), |host, stem| {
        host.replace(stem, &format!("{prefix}{stem}"))
    });
    set.library().to_owned() + &host.replace(&format!("evaluate_{prefix}"), "evaluate_")
}

#[test]
fn many_materials_fit_in_one_module() {
    let module = set_module("");
    validate("set", &module);
    validate("prefixed set", &set_module("p_"));
    assert_eq!(module.matches("struct MaterialSurface ").count(), 1);
    let bindings = module
        .lines()
        .filter_map(|line| line.strip_prefix("@group(1) @binding(")?.split(')').next());
    let bindings = Vec::from_iter(bindings.map(|number| number.parse::<u32>().unwrap()));
    assert!(bindings.len() > 30 && bindings.is_sorted_by(|a, b| a < b));
    assert!(ShaderSet::new([]).is_err());
}

#[test]
#[ignore = "needs ../shared and Chromium"]
fn every_example_passes_tint_in_a_compute_shader() {
    let mut dags = materials(files_under(&shared("corpus/materialx-examples"), "mtlx"));
    assert!(dags.len() >= 65);
    let mut batch = Batch::new();
    for (name, dag) in own_materials() {
        for binding in [Binding::Uniform, Binding::Table] {
            batch.add(
                &format!("{name}.wgsl"),
                hosted(
                    &shader(&dag, &options(binding, Sampling::Implicit)),
                    FORWARD,
                ),
            );
        }
        dags.push((name, dag));
    }
    let explicit = dags.iter().map(|(name, dag)| {
        (
            name,
            shader(dag, &options(Binding::Table, Sampling::Gradient)),
        )
    });
    for (name, shader) in BTreeMap::from_iter(explicit.map(|own| (own.1.hash(), own))).values() {
        batch.add(&format!("{name}.compute.wgsl"), hosted(shader, COMPUTE));
    }
    let mut lit = options(Binding::Table, Sampling::Implicit);
    lit.lighting = true;
    batch.add("lit.wgsl", shader(&asset(EVERYTHING), &lit).wgsl());
    batch.add("set.wgsl", set_module(""));
    batch.passes_tint();
}
