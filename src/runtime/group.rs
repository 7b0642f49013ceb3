//! The material's bind group and its layout: of one shader, or of several side by side.

use std::num::NonZeroU32;

use wgpu::{BindingResource, BindingType, BufferBindingType, ShaderStages};

use super::textures::Shared;
use super::upload::view_dimension;
use super::{Runtime, device};
use crate::backend::wgsl::{Binding, Layout};
use crate::material::{Scope, TextureShape};

/// What one shader's bindings hold.
pub(super) struct Contents<'a> {
    pub uniforms: &'a wgpu::Buffer,
    pub objects: Option<&'a wgpu::Buffer>,
    pub globals: Option<&'a wgpu::Buffer>,
    /// The sets of textures, of which there is one at least. Binding arrays repeat them.
    pub sets: Vec<&'a [Shared]>,
    pub samplers: &'a [wgpu::Sampler],
}

/// What fills the bindings of a fixed layout that a shader does not use.
#[derive(Debug)]
pub(super) struct Spares {
    buffer: wgpu::Buffer,
    /// By shape.
    views: Vec<wgpu::TextureView>,
    sampler: wgpu::Sampler,
}

impl Spares {
    fn new(device: &wgpu::Device) -> Spares {
        let view = |&shape: &TextureShape| {
            let texture = device.create_texture(&wgpu::TextureDescriptor {
                label: Some("matdag"),
                size: wgpu::Extent3d {
                    depth_or_array_layers: if shape == TextureShape::Cube { 6 } else { 1 },
                    ..Default::default()
                },
                mip_level_count: 1,
                sample_count: 1,
                dimension: view_dimension(shape).compatible_texture_dimension(),
                format: wgpu::TextureFormat::Rgba8Unorm,
                usage: wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
                texture_binding_view_dimension: None,
            });
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(view_dimension(shape)),
                ..Default::default()
            })
        };
        Spares {
            buffer: device::buffer(device, 16, ANY_BINDING),
            views: TextureShape::ALL.iter().map(view).collect(),
            sampler: device.create_sampler(&Default::default()),
        }
    }
}

/// The usage of a buffer that serves either [`Binding`].
pub(super) const ANY_BINDING: wgpu::BufferUsages =
    wgpu::BufferUsages::UNIFORM.union(wgpu::BufferUsages::STORAGE);

/// What a binding is for. A fixed layout has textures and samplers that are none of the shader's.
#[derive(Clone, Copy)]
enum Purpose {
    Values(Scope),
    Texture(TextureShape, Option<usize>),
    Sampler(Option<usize>),
}

fn purposes(layout: &Layout) -> Vec<(u32, Purpose)> {
    let has_uniforms = layout.row_size() > 0 || layout.fixed.is_some();
    let mut all = Vec::from_iter(
        has_uniforms.then_some((Layout::UNIFORM_BINDING, Purpose::Values(Scope::Material))),
    );
    for scope in [Scope::Object, Scope::Global] {
        all.extend(
            layout
                .scope_binding(scope)
                .map(|at| (at, Purpose::Values(scope))),
        );
    }
    let textures = layout.textures.iter().map(|own| (own.binding, own.shape));
    let samplers = layout.samplers.iter().map(|own| own.binding);
    let places: (Vec<_>, Vec<_>) = match layout.fixed {
        Some(fixed) => (
            fixed.texture_bindings().collect(),
            fixed.sampler_bindings().collect(),
        ),
        None => (textures.clone().collect(), samplers.clone().collect()),
    };
    all.extend(places.0.into_iter().map(|(at, shape)| {
        (
            at,
            Purpose::Texture(shape, textures.clone().position(|own| own.0 == at)),
        )
    }));
    all.extend(places.1.into_iter().map(|at| {
        (
            at,
            Purpose::Sampler(samplers.clone().position(|own| own == at)),
        )
    }));
    all
}

/// Whether the group is set with an offset, which picks the object's values.
pub(super) fn has_offset(layout: &Layout) -> bool {
    layout.binding == Binding::Uniform && layout.scope_binding(Scope::Object).is_some()
}

fn size_of(layout: &Layout, scope: Scope) -> Option<wgpu::BufferSize> {
    let size = match scope {
        Scope::Material => layout.row_size(),
        _ => layout.buffer(scope)?.size(),
    };
    wgpu::BufferSize::new(size.into())
}

/// The layout of a group that holds these layouts, each from its first binding on.
pub(super) fn layout_of<'a>(
    device: &wgpu::Device,
    members: impl IntoIterator<Item = (&'a Layout, u32)>,
    stages: ShaderStages,
) -> wgpu::BindGroupLayout {
    let mut entries = Vec::new();
    for (layout, first) in members {
        for (binding, purpose) in purposes(layout) {
            let is_for_vertices =
                layout.fixed.is_some() || layout.vertex_bindings.contains(&binding);
            let ty = match purpose {
                Purpose::Values(scope) => BindingType::Buffer {
                    ty: match layout.is_storage(binding) {
                        true => BufferBindingType::Storage { read_only: true },
                        false => BufferBindingType::Uniform,
                    },
                    has_dynamic_offset: scope == Scope::Object && has_offset(layout),
                    min_binding_size: size_of(layout, scope).filter(|_| layout.fixed.is_none()),
                },
                Purpose::Texture(shape, _) => BindingType::Texture {
                    sample_type: wgpu::TextureSampleType::Float { filterable: true },
                    view_dimension: view_dimension(shape),
                    multisampled: false,
                },
                Purpose::Sampler(_) => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            };
            entries.push(wgpu::BindGroupLayoutEntry {
                binding: first + binding,
                visibility: stages
                    | if is_for_vertices {
                        ShaderStages::VERTEX_FRAGMENT
                    } else {
                        ShaderStages::FRAGMENT
                    },
                ty,
                count: NonZeroU32::new(layout.texture_sets)
                    .filter(|_| matches!(purpose, Purpose::Texture(..))),
            });
        }
    }
    // wgpu gives equal layouts one identity, so they need no cache here.
    device::group_layout(device, &entries)
}

/// A resource, or the elements of a binding array, which wgpu only borrows.
enum Bound<'a> {
    One(BindingResource<'a>),
    Array(Vec<&'a wgpu::TextureView>),
}

impl Runtime {
    /// The group of that layout.
    pub(super) fn bind(&self, members: &[(&Layout, u32, Contents<'_>)]) -> wgpu::BindGroup {
        let mut bound = Vec::new();
        for (layout, first, contents) in members {
            let each = purposes(layout).into_iter();
            bound.extend(each.map(|(binding, purpose)| {
                (first + binding, self.resource(layout, contents, purpose))
            }));
        }
        let entries = bound.iter().map(|(binding, bound)| match bound {
            Bound::One(resource) => (*binding, resource.clone()),
            Bound::Array(views) => (*binding, BindingResource::TextureViewArray(views)),
        });
        let layouts = members.iter().map(|&(layout, first, _)| (layout, first));
        device::bind_group(
            &self.device,
            &layout_of(&self.device, layouts, self.stages),
            entries,
        )
    }

    fn resource<'a>(
        &'a self,
        layout: &Layout,
        contents: &Contents<'a>,
        purpose: Purpose,
    ) -> Bound<'a> {
        let spares = || self.spares.get_or_init(|| Spares::new(&self.device));
        Bound::One(match purpose {
            Purpose::Values(scope) => {
                let buffer = match scope {
                    Scope::Object => contents.objects,
                    Scope::Global => contents.globals,
                    _ => Some(contents.uniforms),
                };
                match buffer.zip(size_of(layout, scope)) {
                    Some((buffer, size)) => BindingResource::Buffer(wgpu::BufferBinding {
                        buffer,
                        offset: 0,
                        size: (layout.binding == Binding::Uniform).then_some(size),
                    }),
                    None => spares().buffer.as_entire_binding(),
                }
            }
            Purpose::Texture(_, Some(at)) if layout.texture_sets > 0 => {
                let sets = contents
                    .sets
                    .iter()
                    .cycle()
                    .take(layout.texture_sets as usize);
                return Bound::Array(sets.map(|&set| &*set[at]).collect());
            }
            Purpose::Texture(_, Some(at)) => BindingResource::TextureView(&contents.sets[0][at]),
            Purpose::Texture(shape, None) => {
                BindingResource::TextureView(&spares().views[shape as usize])
            }
            Purpose::Sampler(at) => BindingResource::Sampler(
                at.map_or_else(|| &spares().sampler, |at| &contents.samplers[at]),
            ),
        })
    }
}
