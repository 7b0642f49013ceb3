//! What the WGSL back end gives.

use super::{Layout, ShaderHash};
use crate::ir::split::Split;
use crate::ir::{Instruction, InstructionKind, Program, ValueId};

/// A WGSL module, with what a host needs to feed it.
#[derive(Clone, Debug)]
pub struct Shader {
    pub(crate) wgsl: String,
    pub(crate) library_len: usize,
    pub(crate) prefix: String,
    pub(crate) hash: ShaderHash,
    pub(crate) layout: Layout,
    pub(crate) uniforms: Program,
    pub(crate) estimates: Estimates,
    pub(crate) opacity: Option<Vec<u32>>,
    pub(crate) map: Option<SourceMap>,
}

impl Shader {
    /// The complete module.
    pub fn wgsl(&self) -> &str {
        &self.wgsl
    }

    /// The module without its entry points and their bindings, for a host to add its own.
    pub fn library(&self) -> &str {
        &self.wgsl[..self.library_len]
    }

    /// What stands in front of every module-scope name.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    /// Shaders with equal hashes differ only in comments, and can stand in for each other.
    pub fn hash(&self) -> ShaderHash {
        self.hash
    }

    /// The material's bind group.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The hoisted part: a lambda of the material's parameters whose results fill
    /// [`Layout::slots`], in order.
    pub fn uniforms(&self) -> &Program {
        &self.uniforms
    }

    /// What a pixel costs.
    pub fn estimates(&self) -> Estimates {
        self.estimates
    }

    /// The bindings that `evaluate_opacity` uses. An opaque material has no such function, and
    /// needs none in a depth or shadow pass.
    pub fn opacity(&self) -> Option<&[u32]> {
        self.opacity.as_deref()
    }

    /// The line, counted from 1, on which an instruction of the whole list is computed, declared
    /// as a uniform or first used. Needs [`line_map`](super::CompileOptions::line_map).
    pub fn line_of(&self, value: ValueId) -> Option<u32> {
        *self.map.as_ref()?.lines.get(value.index())?
    }

    /// The index in [`Layout::slots`] through which a value of the whole list reaches the shader.
    /// Needs [`line_map`](super::CompileOptions::line_map).
    pub fn slot_of(&self, value: ValueId) -> Option<usize> {
        *self.map.as_ref()?.slots.get(value.index())?
    }
}

/// The work for one pixel, with every branch taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Estimates {
    /// Operations, not counting loads, constants and writes.
    pub instructions: u32,
    /// Those that sample a texture.
    pub texture_samples: u32,
    /// Their total [`Op::cost`](crate::Op::cost).
    pub cost: u32,
}

impl Estimates {
    pub(crate) fn new(pixel: &[Instruction]) -> Estimates {
        let mut estimates = Estimates::default();
        for instruction in pixel {
            if let Some(op) = instruction.op().filter(|op| !op.is_input()) {
                estimates.instructions += 1;
                estimates.texture_samples += u32::from(op.is_sample());
                estimates.cost = estimates.cost.saturating_add(op.cost(instruction.ty));
            }
        }
        estimates
    }
}

/// Where the values of the whole list went.
#[derive(Clone, Debug)]
pub(crate) struct SourceMap {
    lines: Vec<Option<u32>>,
    slots: Vec<Option<usize>>,
}

impl SourceMap {
    /// `offsets` are positions in `source` by pixel instruction, and `fields` by slot.
    pub(super) fn new(
        source: &str,
        split: &Split,
        offsets: &[Option<usize>],
        fields: &[usize],
    ) -> SourceMap {
        let line_ends: Vec<usize> = source.match_indices('\n').map(|(at, _)| at).collect();
        let slot = |place: &Option<ValueId>| {
            let instruction = &split.pixel[(*place)?.index()];
            match instruction.kind {
                InstructionKind::LoadParameter(slot) if instruction.ty.width() > 0 => {
                    Some(slot.index())
                }
                _ => None,
            }
        };
        let line = |place: &Option<ValueId>| {
            let field = slot(place).map(|slot| fields[slot]);
            let offset = field.or(offsets[(*place)?.index()])?;
            Some(line_ends.partition_point(|&end| end < offset) as u32 + 1)
        };
        SourceMap {
            lines: split.places.iter().map(line).collect(),
            slots: split.places.iter().map(slot).collect(),
        }
    }
}
