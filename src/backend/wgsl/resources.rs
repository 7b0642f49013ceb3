//! The declarations of the material's bind group.

use smallvec::SmallVec;

use super::Layout;
use super::text::{Text, type_name};
use crate::ir::split::Split;
use crate::ir::{InstructionKind, Program, ValueId};
use crate::material::TextureShape;
use crate::value::{Rate, Type};

/// Declares the uniforms, textures and samplers. If `mapped`, returns the position of each slot's
/// field in the text.
pub(super) fn declare(text: &mut Text, split: &Split, layout: &Layout, mapped: bool) -> Vec<usize> {
    let mut fields = vec![0; if mapped { layout.slots.len() } else { 0 }];
    let group = layout.material_group;
    if !layout.slots.is_empty() {
        let mut order: SmallVec<[(u32, u32); 32]> = layout
            .slots
            .iter()
            .map(|slot| slot.offset)
            .zip(0..)
            .collect();
        order.sort_unstable();
        text.push("\nstruct MaterialUniforms {\n");
        for (_, number) in order {
            if let Some(field) = fields.get_mut(number as usize) {
                *field = text.source.len();
            }
            let filling = &split.fillings()[number as usize];
            let ty = if filling.ty == Type::Bool {
                "u32"
            } else {
                type_name(filling.ty)
            };
            text.push("    u")
                .number(number)
                .push(": ")
                .push(ty)
                .push(", // ");
            describe(text, &split.uniforms, filling.operands[0]);
        }
        text.push("}\n\n");
        binding(text, group, Layout::UNIFORM_BINDING).push("<uniform> ");
        text.push("material_uniforms: MaterialUniforms;\n");
    }
    for (number, texture) in layout.textures.iter().enumerate() {
        let name = &split.uniforms.parameters[texture.parameter.index()].name;
        binding(text, group, texture.binding)
            .push(" material_texture")
            .number(number);
        text.push(match texture.shape {
            TextureShape::Flat => ": texture_2d<f32>; // ",
            TextureShape::Array => ": texture_2d_array<f32>; // ",
            TextureShape::Volume => ": texture_3d<f32>; // ",
            TextureShape::Cube => ": texture_cube<f32>; // ",
        });
        text.quoted(name).push("\n");
    }
    for (number, sampler) in layout.samplers.iter().enumerate() {
        binding(text, group, sampler.binding)
            .push(" material_sampler")
            .number(number);
        text.push(": sampler;\n");
    }
    fields
}

/// Starts the declaration of a resource.
pub(super) fn binding(text: &mut Text, group: u32, binding: u32) -> &mut Text {
    text.push("@group(")
        .number(group)
        .push(") @binding(")
        .number(binding)
        .push(") var")
}

/// Ends a slot's comment with a parameter that it is, or that it comes from.
fn describe(text: &mut Text, uniforms: &Program, value: ValueId) {
    /// Keeps the search short however long the expression is.
    const DEPTH: usize = 32;
    let ancestors = std::iter::successors(Some(&uniforms[value]), |instruction| {
        let mut operands = instruction
            .operands()
            .iter()
            .map(|&operand| &uniforms[operand]);
        operands.find(|operand| operand.rate == Rate::Uniform)
    });
    for (depth, instruction) in ancestors.take(DEPTH).enumerate() {
        if let InstructionKind::LoadParameter(index) = instruction.kind {
            text.push(if depth == 0 { "" } else { "depends on " });
            text.quoted(&uniforms.parameters[index.index()].name)
                .push("\n");
            return;
        }
    }
    text.push(if uniforms[value].rate == Rate::Constant {
        "constant\n"
    } else {
        "computed\n"
    });
}
