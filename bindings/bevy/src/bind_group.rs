//! The material's bind group, whose layout is its own and not its type's.

use std::collections::HashMap;

use bevy::ecs::system::SystemParamItem;
use bevy::ecs::system::lifetimeless::{SRes, SResMut};
use bevy::pbr::{MaterialBindGroupAllocators, RenderMaterialBindings};
use bevy::prelude::*;
use bevy::render::erased_render_asset::ExtractedAssets;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderDevice;
use bevy::render::texture::{FallbackImage, GpuImage};
use matdag::Filter;
use matdag::backend::wgsl::Layout;

use crate::material::MatdagMaterial;
use crate::pipeline::PipelineKey;
use crate::textures::view_dimension;
use crate::vertex::DEFAULTS_BINDING;

const LABEL: &str = "matdag";
const FILTERABLE: TextureSampleType = TextureSampleType::Float { filterable: true };

pub(crate) fn layout(layout: &Layout) -> BindGroupLayoutDescriptor {
    let uniform = BindingType::Buffer {
        ty: BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let own = (layout.uniform_size > 0).then_some(Layout::UNIFORM_BINDING);
    let defaults = (!layout.attributes.is_empty()).then_some(DEFAULTS_BINDING);
    let buffers = layout.buffers.iter().map(|buffer| buffer.binding);
    let buffers = buffers
        .chain(own)
        .chain(defaults)
        .map(|binding| (binding, uniform));
    let textures = layout.textures.iter().map(|texture| {
        let ty = BindingType::Texture {
            sample_type: FILTERABLE,
            view_dimension: view_dimension(texture.shape),
            multisampled: false,
        };
        (texture.binding, ty)
    });
    let filtering = BindingType::Sampler(SamplerBindingType::Filtering);
    let samplers = layout.samplers.iter().map(|own| (own.binding, filtering));
    let entry = |(binding, ty)| BindGroupLayoutEntry {
        binding,
        visibility: match binding == DEFAULTS_BINDING || layout.vertex_bindings.contains(&binding) {
            true => ShaderStages::VERTEX_FRAGMENT,
            false => ShaderStages::FRAGMENT,
        },
        ty,
        count: None,
    };
    let entries = buffers.chain(textures).chain(samplers).map(entry);
    BindGroupLayoutDescriptor::new(LABEL, &Vec::from_iter(entries))
}

impl AsBindGroup for MatdagMaterial {
    type Data = Option<PipelineKey>;
    type Param = (
        SRes<RenderAssets<GpuImage>>,
        SRes<FallbackImage>,
        SResMut<Samplers>,
    );

    fn label() -> &'static str {
        LABEL
    }

    fn bind_group_data(&self) -> Option<PipelineKey> {
        Some(self.packed.as_ref()?.key.clone())
    }

    fn bind_group_layout_entries(_: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        Vec::new()
    }

    fn unprepared_bind_group(
        &self,
        _: &BindGroupLayout,
        _: &RenderDevice,
        _: &mut SystemParamItem<'_, '_, Self::Param>,
        _: bool,
    ) -> Result<UnpreparedBindGroup, AsBindGroupError> {
        Err(AsBindGroupError::CreateBindGroupDirectly)
    }

    fn as_bind_group(
        &self,
        _: &BindGroupLayoutDescriptor,
        device: &RenderDevice,
        pipelines: &PipelineCache,
        (images, blank, samplers): &mut SystemParamItem<'_, '_, Self::Param>,
    ) -> Result<PreparedBindGroup, AsBindGroupError> {
        let packed = self
            .packed
            .as_ref()
            .ok_or(AsBindGroupError::RetryNextUpdate)?;
        let mut bindings = Vec::new();
        for (texture, name, image) in &packed.textures {
            let mut image = images.get(image).ok_or(AsBindGroupError::RetryNextUpdate)?;
            let dimension = view_dimension(texture.shape);
            if !fits(image, dimension, device) {
                error!(
                    "`{name}` is white, since its image is no filterable {}",
                    texture.shape
                );
                image = blank_of(blank, dimension);
            }
            let view = OwnedBindingResource::TextureView(dimension, image.texture_view.clone());
            bindings.push((texture.binding, view));
        }
        for own in &packed.samplers {
            let sampler = samplers.get(own.sampler, device);
            let sampler = OwnedBindingResource::Sampler(SamplerBindingType::Filtering, sampler);
            bindings.push((own.binding, sampler));
        }
        for (binding, contents) in &packed.buffers {
            let buffer = device.create_buffer_with_data(&BufferInitDescriptor {
                label: Some(LABEL),
                contents,
                usage: BufferUsages::UNIFORM,
            });
            bindings.push((*binding, OwnedBindingResource::Buffer(buffer)));
        }
        let entries = Vec::from_iter(bindings.iter().map(|(binding, own)| BindGroupEntry {
            binding: *binding,
            resource: own.get_binding(),
        }));
        let layout = pipelines.get_bind_group_layout(&packed.key.program.layout);
        Ok(PreparedBindGroup {
            bind_group: device.create_bind_group(LABEL, &layout, &entries),
            bindings: BindingResources(bindings),
        })
    }
}

fn fits(image: &GpuImage, dimension: TextureViewDimension, device: &RenderDevice) -> bool {
    let texture = &image.texture_descriptor;
    let implied = match texture.dimension {
        TextureDimension::D1 => TextureViewDimension::D1,
        TextureDimension::D2 if texture.array_layer_count() > 1 => TextureViewDimension::D2Array,
        TextureDimension::D2 => TextureViewDimension::D2,
        TextureDimension::D3 => TextureViewDimension::D3,
    };
    let stated = image
        .texture_view_descriptor
        .as_ref()
        .and_then(|view| view.dimension);
    stated.unwrap_or(implied) == dimension
        && texture.sample_count == 1
        && texture.usage.contains(TextureUsages::TEXTURE_BINDING)
        && image
            .view_format()
            .sample_type(None, Some(device.features()))
            == Some(FILTERABLE)
}

fn blank_of(blank: &FallbackImage, dimension: TextureViewDimension) -> &GpuImage {
    match dimension {
        TextureViewDimension::D2Array => &blank.d2_array,
        TextureViewDimension::Cube => &blank.cube,
        TextureViewDimension::D3 => &blank.d3,
        _ => &blank.d2,
    }
}

/// Each sampler is made once, since a device has only some thousands.
#[derive(Resource, Debug, Default)]
pub struct Samplers(HashMap<matdag::Sampler, Sampler>);

impl Samplers {
    fn get(&mut self, own: matdag::Sampler, device: &RenderDevice) -> Sampler {
        let address = |mode| match mode {
            matdag::AddressMode::Mirror => AddressMode::MirrorRepeat,
            matdag::AddressMode::Clamp => AddressMode::ClampToEdge,
            _ => AddressMode::Repeat,
        };
        let filter = |filter| match filter {
            Filter::Nearest => FilterMode::Nearest,
            _ => FilterMode::Linear,
        };
        let create = || {
            device.create_sampler(&SamplerDescriptor {
                address_mode_u: address(own.address_u),
                address_mode_v: address(own.address_v),
                address_mode_w: address(own.address_w),
                mag_filter: filter(own.mag_filter),
                min_filter: filter(own.min_filter),
                mipmap_filter: match own.mipmap_filter {
                    Filter::Nearest => MipmapFilterMode::Nearest,
                    _ => MipmapFilterMode::Linear,
                },
                anisotropy_clamp: own.anisotropy.into(),
                ..default()
            })
        };
        self.0.entry(own).or_insert_with(create).clone()
    }
}

/// Bevy frees the last bind group of an edited material only if it has made that itself.
pub(crate) fn free_outdated(
    edited: Res<ExtractedAssets<MeshMaterial3d<MatdagMaterial>>>,
    mut bindings: ResMut<RenderMaterialBindings>,
    mut allocators: ResMut<MaterialBindGroupAllocators>,
) {
    for (id, _) in &edited.extracted {
        let id = id.untyped();
        if let (Some(binding), Some(allocator)) =
            (bindings.remove(&id), allocators.get_mut(&id.type_id()))
        {
            allocator.free(binding);
        }
    }
}
