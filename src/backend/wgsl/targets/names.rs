//! How naga names and numbers resources. It is here for the reflection, which works without naga.

use std::collections::BTreeSet;

use crate::backend::wgsl::{Layout, ResourceKind};
use crate::ir::{InstructionKind, Program, ValueId};
use crate::material::ParameterKind;

/// The copies of a texture for further samplers are this far apart: beyond WebGPU's bindings.
pub(crate) const COPY_STRIDE: u32 = 1000;

impl ResourceKind {
    pub(crate) const fn name(self) -> &'static str {
        match self {
            ResourceKind::Buffer => "buffer",
            ResourceKind::Texture => "texture",
            ResourceKind::Sampler => "sampler",
        }
    }
}

/// A generated name as HLSL and MSL have it.
pub(crate) fn renamed(name: &str) -> String {
    let mut letters = Vec::from_iter(name.chars());
    letters.dedup_by(|a, b| (*a, *b) == ('_', '_'));
    letters.extend(name.ends_with(char::is_numeric).then_some('_'));
    String::from_iter(letters)
}

/// A variable of GLSL, without the `_vs`, `_fs` or `_cs` of its stage.
pub(crate) fn glsl_stem(group: u32, binding: u32) -> String {
    format!("_group_{group}_binding_{binding}")
}

pub(crate) fn register(class: char, group: u32, binding: u32) -> String {
    match group {
        0 => format!("register({class}{binding})"),
        _ => format!("register({class}{binding}, space{group})"),
    }
}

pub(crate) fn heap_element(group: u32, binding: u32) -> String {
    format!("nagaSamplerHeap[nagaGroup{group}SamplerIndexArray[{binding}]]")
}

/// A texture unit of GLSL, which joins a texture with a sampler.
#[derive(serde::Serialize)]
pub(crate) struct Pair {
    name: String,
    unit: u32,
    texture: u32,
    sampler: Option<u32>,
}

/// A texture keeps its own unit with its first sampler. Further pairs follow all textures.
pub(crate) fn pairs(program: &Program, layout: &Layout) -> Vec<Pair> {
    let parameter = |value: &ValueId| match program[*value].kind {
        InstructionKind::LoadParameter(index) => Some(index),
        _ => None,
    };
    let sampled = |operands: &[ValueId]| {
        let mut parameters = operands.iter().map(parameter);
        let (texture, sampler) = (parameters.next()??, parameters.next()??);
        let ParameterKind::Sampler(sampler) = &program.parameters[sampler.index()].kind else {
            return None;
        };
        let texture = layout
            .textures
            .iter()
            .find(|own| own.parameter == texture)?;
        let sampler = layout.samplers.iter().find(|own| own.sampler == *sampler)?;
        Some((texture.binding, sampler.binding))
    };
    let instructions = program.instructions.iter();
    let used = BTreeSet::from_iter(instructions.filter_map(|own| sampled(own.operands())));
    let pair = |texture: u32, sampler, copy: u32, unit| Pair {
        name: glsl_stem(layout.material_group, texture + copy * COPY_STRIDE),
        unit,
        texture,
        sampler,
    };
    let samplers = |texture| used.range((texture, 0)..(texture + 1, 0)).map(|own| own.1);
    let textures = || layout.textures.iter().map(|own| own.binding);
    let firsts = textures()
        .zip(0..)
        .map(|(own, unit)| pair(own, samplers(own).next(), 0, unit));
    let further = BTreeSet::from_iter(textures())
        .into_iter()
        .flat_map(|texture| {
            samplers(texture)
                .zip(0..)
                .skip(1)
                .map(move |(sampler, copy)| (texture, sampler, copy))
        });
    let further = further.zip(layout.textures.len() as u32..);
    let further =
        further.map(|((texture, sampler, copy), unit)| pair(texture, Some(sampler), copy, unit));
    firsts.chain(further).collect()
}
