//! The material's bind group, and the packing of its uniforms.

use super::{CompileOptions, ShaderHash};
use crate::ir::split::Split;
use crate::material::{Parameter, ParameterIndex, Sampler, TextureShape};
use crate::value::Type;

/// What a shader binds. Parameters that it does not use are absent.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layout {
    /// The bind group in which the entry points find the view (binding 0) and the object (1).
    pub view_group: u32,
    /// The bind group of everything below.
    pub material_group: u32,
    /// The bytes of the uniform buffer, a multiple of 16. With 0 there is no buffer.
    pub uniform_size: u32,
    /// The values in the buffer.
    pub slots: Vec<Slot>,
    /// The textures, from binding 1 on.
    pub textures: Vec<TextureBinding>,
    /// The samplers, after the textures. No two are equal.
    pub samplers: Vec<SamplerBinding>,
}

/// A value in the uniform buffer. Lanes are little-endian `f32`; an integer is an `i32`, and a
/// boolean a `u32` that is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slot {
    /// Its type.
    pub ty: Type,
    /// Its position in bytes.
    pub offset: u32,
}

impl Slot {
    /// Its size in bytes.
    pub const fn size(self) -> u32 {
        4 * self.ty.width() as u32
    }
}

/// A texture of filterable floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextureBinding {
    /// Its number in the material's group.
    pub binding: u32,
    /// The parameter that describes it.
    pub parameter: ParameterIndex,
    /// The dimension of its view.
    pub shape: TextureShape,
}

impl TextureBinding {
    /// `None` unless the parameter is one of these, and a texture.
    pub(crate) fn new(
        binding: u32,
        parameter: ParameterIndex,
        parameters: &[Parameter],
    ) -> Option<TextureBinding> {
        let shape = TextureShape::of(parameters.get(parameter.index())?.ty())?;
        Some(TextureBinding {
            binding,
            parameter,
            shape,
        })
    }
}

/// A filtering sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SamplerBinding {
    /// Its number in the material's group.
    pub binding: u32,
    /// Its description.
    pub sampler: Sampler,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ResourceKind {
    Buffer,
    Texture,
    Sampler,
}

/// Anything that the complete module binds.
#[derive(Clone, Copy)]
pub(crate) struct Resource {
    pub kind: ResourceKind,
    pub group: u32,
    pub binding: u32,
    /// Its number among those of its kind, for the languages that have no groups.
    pub index: u32,
}

impl Layout {
    /// The number of the uniform buffer in the material's group.
    pub const UNIFORM_BINDING: u32 = 0;

    pub(super) fn new(split: &Split, options: &CompileOptions) -> Layout {
        let mut slots: Vec<Slot> = split
            .fillings()
            .iter()
            .map(|write| Slot {
                ty: write.ty,
                offset: 0,
            })
            .collect();
        let uniform_size = pack(&mut slots);
        let textures = split.textures.iter().zip(1..);
        let samplers = split.samplers.iter().zip(1 + split.textures.len() as u32..);
        Layout {
            view_group: options.view_group,
            material_group: options.material_group,
            uniform_size,
            slots,
            textures: textures
                .filter_map(|(&parameter, binding)| {
                    TextureBinding::new(binding, parameter, &split.uniforms.parameters)
                })
                .collect(),
            samplers: samplers
                .map(|(&(sampler, _), binding)| SamplerBinding { binding, sampler })
                .collect(),
        }
    }

    /// The view, the object and then the material's resources.
    pub(crate) fn resources(&self) -> impl Iterator<Item = Resource> {
        let resource = |kind, group, binding, index| Resource {
            kind,
            group,
            binding,
            index,
        };
        let group = self.material_group;
        let buffers = [
            (self.view_group, 0),
            (self.view_group, 1),
            (group, Layout::UNIFORM_BINDING),
        ];
        let buffers = buffers
            .into_iter()
            .zip(0..2 + u32::from(self.uniform_size > 0));
        let (textures, samplers) = (self.textures.iter().zip(0..), self.samplers.iter().zip(0..));
        buffers
            .map(move |((group, binding), at)| resource(ResourceKind::Buffer, group, binding, at))
            .chain(
                textures.map(move |(x, at)| resource(ResourceKind::Texture, group, x.binding, at)),
            )
            .chain(
                samplers.map(move |(x, at)| resource(ResourceKind::Sampler, group, x.binding, at)),
            )
    }

    /// Equal for layouts that can share a bind group layout and a way of filling the buffer.
    pub fn hash(&self) -> ShaderHash {
        ShaderHash::of_layout(self)
    }
}

/// Gives each slot its offset, and returns the size. The widest go first, and scalars fill the
/// gaps that alignment leaves after vectors of three.
fn pack(slots: &mut [Slot]) -> u32 {
    let count = |width| slots.iter().filter(|slot| slot.ty.width() == width).count() as u32;
    let threes = 16 * count(4);
    let twos = threes + 16 * count(3);
    let ones = twos + 8 * count(2);
    let mut gaps = (threes + 12..twos).step_by(16);
    let mut next = [ones, twos, threes, 0];
    for slot in slots {
        let width = slot.ty.width();
        let gap = if width == 1 { gaps.next() } else { None };
        slot.offset = gap.unwrap_or_else(|| {
            let stride = slot.size().next_power_of_two();
            next[width - 1] += stride;
            next[width - 1] - stride
        });
    }
    next[0].next_multiple_of(16)
}
