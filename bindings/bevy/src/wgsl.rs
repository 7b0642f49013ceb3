//! The module that Bevy compiles: a material's library, and `host.wgsl` fitted to it.

use bevy::pbr::MATERIAL_BIND_GROUP_INDEX;
use matdag::backend::wgsl::Shader;
use matdag::{BlendMode, Extern, Type, Variant};

use crate::vertex::{DEFAULTS_BINDING, Input};

/// The varyings that `HostVaryings` has whatever the material, and the locations that it takes.
const ALWAYS_PASSED: [&str; 2] = ["from_camera", "uv0"];
const FIRST_FREE_LOCATION: u32 = 5;

/// Whether `host.wgsl` has this extern.
pub(crate) fn defines(own: &Extern) -> bool {
    own.name == "scene_depth"
        && own.ty == Type::Float
        && matches!(own.inputs[..], [(_, Type::Float2)])
}

pub(crate) fn module(variant: &Variant, inputs: &[Input]) -> String {
    let shader = variant.shader();
    let mut text = library(shader, |_| false);
    if shader.externs().any(defines) {
        let defined = library(shader, defines);
        text = format!("#ifdef HOST_SCENE_DEPTH\n{defined}#else\n{text}#endif\n");
    }
    let (mut attributes, mut reads) = (String::new(), String::new());
    let named = shader.layout().attributes.len();
    if named > 0 {
        text += &format!(
            "@group({MATERIAL_BIND_GROUP_INDEX}) @binding({DEFAULTS_BINDING}) var<uniform> host_defaults: array<vec4f, {named}>;\n"
        );
        reads.extend((0..named).map(|at| format!("vertex.named[{at}] = host_defaults[{at}];\n")));
    }
    for input in inputs {
        let (
            Input {
                location,
                place,
                ty,
                ..
            },
            flag,
        ) = (input, input.flag());
        attributes +=
            &format!("#ifdef {flag}\n@location({location}) input{location}: {ty},\n#endif\n");
        reads += &format!("#ifdef {flag}\nvertex.{place} = own.input{location};\n#endif\n");
    }
    let (mut varyings, mut sends, mut receives) = (String::new(), String::new(), String::new());
    for (location, (place, ty)) in further_varyings(shader) {
        varyings += &format!("@location({location}) passed{location}: {ty},\n");
        sends += &format!("out.passed{location} = at.{place};\n");
        receives += &format!("at.{place} = own.passed{location};\n");
    }
    let adds = variant.ir().properties().blend_mode == BlendMode::Additive;
    let host = include_str!("host.wgsl")
        .replace("$ATTRIBUTES", &attributes)
        .replace("$READS", &reads)
        .replace("$VARYINGS", &varyings)
        .replace("$SENDS", &sends)
        .replace("$RECEIVES", &receives)
        .replace("$ADDS", &adds.to_string());
    text + &host + include_str!("lighting.wgsl")
}

/// The most that a pass can need. `front_facing` counts as one.
pub(crate) fn varying_count(shader: &Shader) -> u32 {
    FIRST_FREE_LOCATION + further_varyings(shader).count() as u32 + 1
}

fn further_varyings(shader: &Shader) -> impl Iterator<Item = (u32, (String, &str))> {
    let varyings = shader.varyings().into_iter();
    (FIRST_FREE_LOCATION..).zip(varyings.filter(|(place, _)| !ALWAYS_PASSED.contains(&&**place)))
}

/// Comments go, since they hold authors' text and Bevy's preprocessor reads them. Bevy also has a
/// bind group of its own for materials, and cannot set an `override`.
fn library(shader: &Shader, is_defined: fn(&Extern) -> bool) -> String {
    let text = shader.library_with(is_defined);
    let code = text.lines().filter_map(|line| line.split("//").next());
    let group = |number| format!("@group({number})");
    let (own, bevys) = (
        shader.layout().material_group,
        MATERIAL_BIND_GROUP_INDEX as u32,
    );
    String::from_iter(code.flat_map(|line| [line, "\n"]))
        .replace(&group(own), &group(bevys))
        .replace(
            "override material_multisampled = true",
            "const material_multisampled = HOST_COVERS",
        )
}
