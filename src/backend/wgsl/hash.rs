//! Hashes that are the same on every machine, and ignore names and parameter values.

use std::fmt;

use twox_hash::XxHash3_128;

use super::{CompileOptions, Layout};
use crate::ir::split::Split;
use crate::ir::{Instruction, InstructionKind, Program};
use crate::material::TextureShape;

/// A 128-bit hash, shown as 32 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShaderHash(pub(crate) u128);

impl ShaderHash {
    /// Covers everything in a module but its comments.
    pub(super) fn of_shader(
        program: &Program,
        split: &Split,
        options: &CompileOptions,
    ) -> ShaderHash {
        let mut words = Words::of_list(&split.pixel);
        words.push(program.shading_model.map_or(0, |model| model as u32 + 1));
        words.push(split.blend_mode as u32);
        words.push(options.view_group);
        words.push(options.material_group);
        words.0.extend(options.prefix.bytes());
        words.finish()
    }

    pub(crate) fn of_list(pixel: &[Instruction]) -> ShaderHash {
        Words::of_list(pixel).finish()
    }

    pub(super) fn of_layout(layout: &Layout) -> ShaderHash {
        let mut words = Words(Vec::new());
        words.push(layout.material_group);
        words.push(layout.textures.len() as u32);
        words.push(layout.samplers.len() as u32);
        for slot in &layout.slots {
            words.push(slot.ty as u32);
            words.push(slot.offset);
        }
        for texture in layout
            .textures
            .iter()
            .filter(|x| x.shape != TextureShape::Flat)
        {
            words.push(texture.binding);
            words.push(texture.shape as u32);
        }
        words.finish()
    }
}

struct Words(Vec<u8>);

impl Words {
    fn of_list(list: &[Instruction]) -> Words {
        let mut words = Words(Vec::with_capacity(24 * list.len() + 64));
        words.push(list.len() as u32);
        for instruction in list {
            let (tag, detail) = match instruction.kind {
                InstructionKind::Constant(_) => (0, 0),
                InstructionKind::LoadParameter(number) => (1, number.0.into()),
                InstructionKind::Call(op) => (2, op.seed()),
                InstructionKind::Write(output) => (3, output as u64),
                InstructionKind::WriteResult(position) => (4, position.into()),
            };
            words
                .0
                .extend([tag, instruction.ty as u8, instruction.operands.len() as u8]);
            words.0.extend(detail.to_le_bytes());
            if let InstructionKind::Constant(value) = instruction.kind {
                value.bits().into_iter().for_each(|bits| words.push(bits));
            }
            instruction
                .operands()
                .iter()
                .for_each(|operand| words.push(operand.0));
        }
        words
    }

    #[inline]
    fn push(&mut self, word: u32) {
        self.0.extend(word.to_le_bytes());
    }

    fn finish(self) -> ShaderHash {
        ShaderHash(XxHash3_128::oneshot(&self.0))
    }
}

impl From<ShaderHash> for u128 {
    fn from(hash: ShaderHash) -> u128 {
        hash.0
    }
}

impl fmt::Display for ShaderHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl fmt::Debug for ShaderHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl serde::Serialize for ShaderHash {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for ShaderHash {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u128::from_str_radix(&String::deserialize(deserializer)?, 16)
            .map(ShaderHash)
            .map_err(|_| serde::de::Error::custom("a shader hash is 32 hexadecimal digits"))
    }
}
