//! Joining a material's named vertex attributes to those of a pass.

use twox_hash::XxHash3_128;
use wgpu::{VertexAttribute, VertexBufferLayout, VertexFormat};

use super::Pass;
use crate::compile::Variant;
use crate::instance::Instance;
use crate::material::Parameter;

/// The room of each attribute in the buffer of defaults.
const DEFAULT_BYTES: u64 = 16;

/// The name and location of each attribute that the shader reads.
fn wanted(variant: &Variant) -> impl Iterator<Item = (&str, u32)> {
    let attributes = variant.shader().layout().attributes.iter();
    attributes.map(|own| {
        (
            &*variant.ir().parameters()[own.parameter.index()].name,
            own.location,
        )
    })
}

/// Tells apart the pipelines of one shader, whose own hash ignores names.
pub(super) fn hash_of_names(variant: &Variant) -> u128 {
    wanted(variant).fold(0, |hash, (name, _)| {
        hash.rotate_left(1) ^ XxHash3_128::oneshot(name.as_bytes())
    })
}

/// One vertex with the instance's value of each attribute, which stands in where a pass has none.
pub(super) fn defaults(instance: &Instance) -> Vec<u8> {
    let values = wanted(instance.variant()).filter_map(|(name, _)| instance.value(name));
    super::bytes_of(values.flat_map(|value| value.lanes()))
}

/// The attributes of each of the pass's vertex buffers, and then those of the buffer of defaults.
pub(super) struct Joined(Vec<Vec<VertexAttribute>>);

impl Joined {
    pub fn new(pass: &Pass, variant: &Variant) -> Joined {
        let moved = |attribute: &VertexAttribute| {
            let mut names = pass.attributes.iter();
            let Some((name, _)) = names.find(|(_, at)| *at == attribute.shader_location) else {
                return Some(*attribute);
            };
            let (_, shader_location) = wanted(variant).find(|(own, _)| {
                Parameter::attribute_name(own) == Parameter::attribute_name(name)
            })?;
            Some(VertexAttribute {
                shader_location,
                ..*attribute
            })
        };
        let of_buffer =
            |buffer: &VertexBufferLayout<'_>| buffer.attributes.iter().filter_map(moved).collect();
        let mut buffers: Vec<Vec<_>> = pass.vertex_buffers.iter().map(of_buffer).collect();
        let is_missing = |default: &VertexAttribute| {
            let mut supplied = buffers.iter().flatten();
            supplied.all(|own| own.shader_location != default.shader_location)
        };
        let defaults = wanted(variant)
            .zip(0..)
            .map(|((_, shader_location), at)| VertexAttribute {
                format: VertexFormat::Float32x4,
                offset: at * DEFAULT_BYTES,
                shader_location,
            });
        buffers.push(defaults.filter(is_missing).collect());
        Joined(buffers)
    }

    pub fn layouts(&self, pass: &Pass) -> Vec<Option<VertexBufferLayout<'_>>> {
        let steps = pass
            .vertex_buffers
            .iter()
            .map(|own| (own.array_stride, own.step_mode));
        let has_defaults = self.0.last().is_some_and(|defaults| !defaults.is_empty());
        let constant = has_defaults.then_some((0, wgpu::VertexStepMode::Instance));
        let buffers = steps.chain(constant).zip(&self.0);
        let layouts = buffers.map(
            |((array_stride, step_mode), attributes)| VertexBufferLayout {
                array_stride,
                step_mode,
                attributes,
            },
        );
        layouts.map(Some).collect()
    }
}
