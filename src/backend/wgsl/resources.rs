//! The declarations of the material's bind group.

use smallvec::SmallVec;

use super::layout::BUFFERS;
use super::text::{Dialect, Text, type_name};
use super::{Layout, Slot};
use crate::ir::split::{Bound, Split};
use crate::ir::{InstructionKind, Program, ValueId};
use crate::material::{Scope, TextureShape};
use crate::value::{Rate, Type};

/// Declares the uniforms, textures and samplers. If `mapped`, returns the position of each slot's
/// field in the text.
pub(super) fn declare(text: &mut Text, split: &Split, layout: &Layout, mapped: bool) -> Vec<usize> {
    let mut fields = vec![0; if mapped { layout.slots.len() } else { 0 }];
    let group = layout.material_group;
    let Dialect {
        has_tables,
        has_texture_sets,
        ..
    } = text.dialect;
    if layout.row_size() > 0 {
        text.push("\nstruct MaterialUniforms {\n");
        for (number, slot) in by_offset(layout.slots.iter().copied()) {
            if let Some(field) = fields.get_mut(number) {
                *field = text.source.len();
            }
            member(text, number, slot, has_tables);
            describe(text, &split.uniforms, split.fillings()[number].operands[0]);
        }
        text.push(if has_texture_sets {
            "    @align(16) textures: u32,\n}\n\n"
        } else {
            "}\n\n"
        });
        binding(text, group, Layout::UNIFORM_BINDING).push(match has_tables {
            true => "<storage> material_uniforms: array<MaterialUniforms>;\n",
            false => "<uniform> material_uniforms: MaterialUniforms;\n",
        });
    }
    for (number, texture) in layout.textures.iter().enumerate() {
        let name = &split.uniforms.parameters[texture.parameter.index()].name;
        binding(text, group, texture.binding)
            .push(" material_texture")
            .number(number);
        let ty = match texture.shape {
            TextureShape::Flat => "texture_2d<f32>",
            TextureShape::Array => "texture_2d_array<f32>",
            TextureShape::Volume => "texture_3d<f32>",
            TextureShape::Cube => "texture_cube<f32>",
        };
        match has_texture_sets {
            true => text.push(&format!(": binding_array<{ty}, {}>", layout.texture_sets)),
            false => text.push(": ").push(ty),
        };
        text.push("; // ").quoted(name).push("\n");
    }
    for (number, sampler) in layout.samplers.iter().enumerate() {
        binding(text, group, sampler.binding)
            .push(" material_sampler")
            .number(number);
        text.push(": sampler;\n");
    }
    for buffer in &layout.buffers {
        let name = if buffer.scope == Scope::Object {
            "MaterialObjectValues"
        } else {
            "MaterialGlobals"
        };
        text.push("\nstruct ").push(name).push(" {\n");
        for (number, slot) in by_offset(buffer.values.iter().map(|value| value.1)) {
            member(text, number, slot, true);
            text.quoted(&split.uniforms.parameters[buffer.values[number].0.index()].name)
                .push("\n");
        }
        let variable = BUFFERS[buffer.scope.buffer_index() as usize];
        let space = if layout.is_storage(buffer.binding) {
            "storage"
        } else {
            "uniform"
        };
        binding(text.push("}\n\n"), group, buffer.binding).push(&match buffer.scope {
            Scope::Object if has_tables => {
                format!("<{space}> material_{variable}: array<array<{name}, 2>>;\n")
            }
            _ => format!("<{space}> material_{variable}: array<{name}, 2>;\n"),
        });
    }
    fields
}

fn by_offset(slots: impl Iterator<Item = Slot>) -> SmallVec<[(usize, Slot); 32]> {
    let mut order: SmallVec<[_; 32]> = slots.enumerate().collect();
    order.sort_unstable_by_key(|(_, slot)| slot.offset);
    order
}

/// Writes a member of a uniform struct, up to the text of its comment. The elements of an array
/// lie a multiple of 16 bytes apart.
fn member(text: &mut Text, number: usize, slot: Slot, is_in_array: bool) {
    text.push(if is_in_array && slot.offset == 0 {
        "    @align(16) "
    } else {
        "    "
    });
    let ty = if slot.ty == Type::Bool {
        "u32"
    } else {
        type_name(slot.ty)
    };
    text.push("u")
        .number(number)
        .push(": ")
        .push(ty)
        .push(", // ");
}

/// Writes a use of what the host binds.
#[inline]
pub(super) fn read(text: &mut Text, bound: Bound, ty: Type, is_vertex_stage: bool) -> &mut Text {
    let (scope, number) = match bound {
        Bound::Texture(number) if text.dialect.has_texture_sets => {
            let element = "[material_uniforms[in.instance_row].textures]";
            return text.push("material_texture").number(number).push(element);
        }
        Bound::Texture(number) => return text.push("material_texture").number(number),
        Bound::Sampler(number) => return text.push("material_sampler").number(number),
        Bound::Value(Scope::Vertex, number) => return text.push("in.attribute").number(number),
        Bound::Value(scope, number) => (scope, number),
    };
    text.push(if ty == Type::Bool {
        "bool(material_"
    } else {
        "material_"
    });
    let row = match scope {
        Scope::Material if text.dialect.has_tables => "[in.instance_row]",
        Scope::Object if text.dialect.has_tables => "[in.object_row]",
        _ => "",
    };
    text.push(BUFFERS[scope.buffer_index() as usize])
        .push(row)
        .push(match scope {
            Scope::Material => ".u",
            _ if is_vertex_stage => "[frames_ago].u",
            _ => "[0].u",
        });
    text.number(number)
        .push(if ty == Type::Bool { ")" } else { "" })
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
        operands.find(|operand| operand.rate() == Rate::Uniform)
    });
    for (depth, instruction) in ancestors.take(DEPTH).enumerate() {
        if let InstructionKind::LoadParameter(index) = instruction.kind {
            text.push(if depth == 0 { "" } else { "depends on " });
            text.quoted(&uniforms.parameters[index.index()].name)
                .push("\n");
            return;
        }
    }
    text.push(if uniforms[value].rate() == Rate::Constant {
        "constant\n"
    } else {
        "computed\n"
    });
}
