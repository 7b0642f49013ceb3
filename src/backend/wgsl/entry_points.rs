//! The entry points of the complete module. The fragment is a preview, and no part of the material.

use super::gradients;
use super::resources::binding;
use super::text::Text;
use crate::ir::Program;
use crate::ir::split::Split;
use crate::material::{BlendMode, Port, ShadingModel};

/// The material's own lighting, under a lamp at the camera and the fallback environment.
const LIT: &str = "    let lighting = material_prepare(in);
    let environment = material_environment(lighting);
    let lamp = material_light(lighting, -in.view_direction);
    let color = lamp + environment.reflected + environment.transmitted + material_emit(lighting);
";

pub(super) fn define(text: &mut Text, program: &Program, split: &Split, group: u32) {
    text.push("\n");
    binding(text, group, 0).push("<uniform> material_view: MaterialView;\n");
    binding(text, group, 1).push(
        "<uniform> material_object: MaterialObject;

@vertex
fn material_vertex(vertex: MaterialVertex) -> MaterialVaryings {
    return material_varyings(vertex, material_view, material_object);
}
",
    );
    let has_depth = split.port(Port::DepthOffset).is_some();
    if has_depth {
        text.push("\nstruct MaterialFragment {\n    @location(0) color: vec4f,\n    @builtin(frag_depth) depth: f32,\n}\n");
    }
    text.push("\n@fragment\nfn material_fragment(varyings: MaterialVaryings, @builtin(front_facing) front_facing: bool) -> ");
    text.push(if has_depth {
        "MaterialFragment"
    } else {
        "@location(0) vec4f"
    });
    let derivatives = text
        .dialect
        .has_gradients
        .then(|| gradients::from_neighbours(&text.source));
    text.push(if derivatives.is_some() {
        " {\n    var"
    } else {
        " {\n    let"
    });
    text.push(" in = material_input(varyings, front_facing, material_view, material_object);\n");
    text.push(&derivatives.unwrap_or_default());
    let Some(model) = program.shading_model else {
        text.push("    return evaluate_lambda(in)[0];\n}\n");
        return;
    };
    text.push(match has_depth {
        true => "    let outputs = evaluate_outputs(in);\n    let surface = outputs.surface;\n",
        false => "    let surface = evaluate_material(in);\n",
    });
    let is_lit = split.port(Port::Direct).is_some();
    text.push(if is_lit { LIT } else { "" });
    if split.blend_mode.has_cutoff() || split.blend_mode == BlendMode::Dithered {
        text.push(
            "    if surface.base_color.a < material_alpha_cutoff() {\n        discard;\n    }\n",
        );
    }
    text.push(if has_depth {
        "    return MaterialFragment(vec4f("
    } else {
        "    return vec4f("
    });
    text.push(match model {
        _ if is_lit => "color, ",
        ShadingModel::Standard => "surface.base_color.rgb + surface.emissive, ",
        ShadingModel::Unlit => "surface.base_color.rgb, ",
    });
    text.push(if split.blend_mode.writes_alpha() {
        "surface.base_color.a)"
    } else {
        "1.0)"
    });
    if has_depth {
        text.push(", material_depth(varyings, outputs.depth_offset, material_view))");
    }
    text.push(";\n}\n");
}
