//! Hashes that are the same on every machine, and ignore names and parameter values.

use std::fmt;

use twox_hash::XxHash3_128;

use super::functions::custom_field;
use super::{Binding, CompileOptions, FixedLayout, Layout, Sampling};
use crate::ir::Program;
use crate::ir::split::{Bound, Sink, Split, Step, StepKind};
use crate::material::{Port, Scope, TextureShape};
use crate::op::Op;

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
        let mut words = Words::of_list(&split.steps);
        words.push(program.shading_model.map_or(0, |model| model as u32 + 1));
        words.push(split.blend_mode as u32);
        words.push(options.view_group);
        words.push(options.material_group);
        words.0.extend(options.prefix.bytes());
        words.choices(options.binding, options.texture_sets, options.fixed_layout);
        if options.sampling != Sampling::default() {
            words.name(options.sampling.name());
        }
        // The names that a host spells are part of the module.
        for (index, own) in program.called_externs() {
            words.push(index.0.into());
            words.name(&own.name);
        }
        for (position, name) in program.custom_outputs().iter().enumerate() {
            words.name(&custom_field(name, position));
        }
        words.finish()
    }

    pub(crate) fn of_list(steps: &[Step]) -> ShaderHash {
        Words::of_list(steps).finish()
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
        for buffer in &layout.buffers {
            words.name(buffer.scope.name());
            buffer
                .values
                .iter()
                .for_each(|(_, slot)| words.push(slot.ty as u32));
        }
        for &binding in &layout.vertex_bindings {
            words.push(!binding);
        }
        words.choices(layout.binding, layout.texture_sets, layout.fixed);
        words.finish()
    }
}

struct Words(Vec<u8>);

impl Words {
    fn of_list(list: &[Step]) -> Words {
        let mut words = Words(Vec::with_capacity(24 * list.len() + 64));
        words.push(list.len() as u32);
        for step in list {
            let (tag, detail) = match step.kind {
                StepKind::Constant(_) => (0, 0),
                StepKind::Load(
                    Bound::Value(Scope::Material, n) | Bound::Texture(n) | Bound::Sampler(n),
                ) => (1, n.into()),
                StepKind::Call(op @ Op::Extern(index)) => (2, op.seed() ^ u64::from(index.0)),
                StepKind::Call(op) => (2, op.seed()),
                StepKind::Write(Sink::Output(output)) => (3, output as u64),
                StepKind::Write(Sink::Result(position)) => (4, position.into()),
                // No material has a result, so cooked ones keep their hashes.
                StepKind::Write(Sink::Port(Port::AlphaCutoff)) => (4, 0),
                StepKind::Write(Sink::Port(port)) => (5, port as u64),
                StepKind::Write(Sink::Custom(position)) => (6, position.into()),
                StepKind::Load(Bound::Value(scope, n)) => (7, u64::from(n) << 8 | scope as u64),
            };
            words
                .0
                .extend([tag, step.ty as u8, step.operands.len() as u8]);
            words.0.extend(detail.to_le_bytes());
            if let StepKind::Constant(value) = step.kind {
                value.bits().into_iter().for_each(|bits| words.push(bits));
            }
            step.operands
                .iter()
                .for_each(|operand| words.push(operand.0));
        }
        words
    }

    #[inline]
    fn push(&mut self, word: u32) {
        self.0.extend(word.to_le_bytes());
    }

    /// The defaults add nothing, so cooked shaders keep their hashes.
    fn choices(&mut self, binding: Binding, texture_sets: u32, fixed: Option<FixedLayout>) {
        if binding != Binding::default() {
            self.name(binding.name());
            self.push(texture_sets);
        }
        if let Some(own) = fixed {
            self.0.extend([
                own.textures,
                own.arrays,
                own.volumes,
                own.cubes,
                own.samplers,
            ]);
        }
    }

    fn name(&mut self, name: &str) {
        self.push(name.len() as u32);
        self.0.extend(name.bytes());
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
