//! An instance's buffers and bind group.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use wgpu::{BindingResource, BindingType, BufferUsages, ShaderStages};

use super::globals::GlobalBuffer;
use super::objects::{GpuObject, Rows};
use super::textures::Shared;
use super::upload::{Levels, view_dimension};
use super::{Runtime, attributes, device};
use crate::backend::cpu::sampled_at_a_level;
use crate::backend::wgsl::Layout;
use crate::diagnostic::Diagnostic;
use crate::instance::{Instance, Revision};
use crate::material::{ParameterKind, Scope};

/// The layout of a material's bind group. The buffer of object parameters, if there is one, has a
/// dynamic offset.
pub fn bind_group_layout(device: &wgpu::Device, layout: &Layout) -> wgpu::BindGroupLayout {
    layout_for(device, layout, ShaderStages::NONE)
}

/// The same, visible to further stages.
pub(super) fn layout_for(
    device: &wgpu::Device,
    layout: &Layout,
    stages: ShaderStages,
) -> wgpu::BindGroupLayout {
    let buffer = |size: u32, has_dynamic_offset| BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset,
        min_binding_size: wgpu::BufferSize::new(size.into()),
    };
    let texture = |shape| BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension: view_dimension(shape),
        multisampled: false,
    };
    let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    let size = layout.uniform_size;
    let mut types =
        Vec::from_iter((size > 0).then(|| (Layout::UNIFORM_BINDING, buffer(size, false))));
    types.extend(
        layout
            .textures
            .iter()
            .map(|own| (own.binding, texture(own.shape))),
    );
    types.extend(layout.samplers.iter().map(|own| (own.binding, sampler)));
    types.extend(
        layout
            .buffers
            .iter()
            .map(|own| (own.binding, buffer(own.size(), own.scope == Scope::Object))),
    );
    let entry = |(binding, ty)| {
        let mut visibility = stages | ShaderStages::FRAGMENT;
        if layout.vertex_bindings.contains(&binding) {
            visibility |= ShaderStages::VERTEX;
        }
        wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty,
            count: None,
        }
    };
    // wgpu gives equal layouts one identity, so they need no cache here.
    device::group_layout(device, &Vec::from_iter(types.into_iter().map(entry)))
}

/// An [`Instance`], which it dereferences to, with its resources on one runtime's device.
#[derive(Debug)]
pub struct GpuInstance {
    instance: Instance,
    made: Option<Made>,
}

#[derive(Debug)]
struct Made {
    /// The revisions of the instance and of the runtime's textures at the time.
    revisions: (Revision, Revision),
    group: Group,
    _pipelines: Arc<()>,
}

impl GpuInstance {
    /// Wraps an instance. [`Runtime::prepare`] makes its resources.
    pub fn new(instance: Instance) -> GpuInstance {
        GpuInstance {
            instance,
            made: None,
        }
    }

    /// The group, with all edits uploaded, and the dynamic offset of the object's values.
    pub(super) fn synchronize(
        &mut self,
        runtime: &mut Runtime,
        object: Option<&GpuObject>,
    ) -> Result<(&Group, Option<u32>), Diagnostic> {
        let revisions = (self.instance.revision(), runtime.textures.revision());
        if self
            .made
            .as_ref()
            .is_none_or(|made| made.revisions != revisions)
        {
            self.made = Some(Made {
                revisions,
                group: Group::new(runtime, &self.instance, Levels::All)?,
                _pipelines: runtime.pipelines.claim(self.instance.variant()),
            });
        }
        let group = &mut self.made.as_mut().expect("it has just been made").group;
        let offset = group.synchronize(runtime, &mut self.instance, object)?;
        Ok((group, offset))
    }
}

impl Deref for GpuInstance {
    type Target = Instance;

    fn deref(&self) -> &Instance {
        &self.instance
    }
}

impl DerefMut for GpuInstance {
    fn deref_mut(&mut self) -> &mut Instance {
        &mut self.instance
    }
}

/// A bind group, with what it binds.
#[derive(Debug)]
pub(super) struct Group {
    pub bind_group: wgpu::BindGroup,
    /// The vertex buffer for the named attributes that a pass lacks.
    pub attribute_defaults: Option<wgpu::Buffer>,
    resources: Resources,
    /// What the uniform buffer holds. The range that a flush gives would miss what the host has flushed.
    uploaded: Vec<u8>,
}

#[derive(Debug)]
struct Resources {
    uniforms: wgpu::Buffer,
    textures: Vec<Shared>,
    samplers: Vec<wgpu::Sampler>,
    objects: Option<Rows>,
    globals: Option<Arc<GlobalBuffer>>,
}

impl Group {
    /// What is sampled at a level has all its levels in any case.
    pub fn new(
        runtime: &mut Runtime,
        instance: &Instance,
        levels: Levels,
    ) -> Result<Group, Diagnostic> {
        let (layout, program) = (instance.shader().layout(), instance.variant().ir());
        let globals = runtime.global_buffer(instance)?;
        let (device, textures) = (&runtime.device, &mut runtime.textures);
        let levels = |is_at_a_level| if is_at_a_level { Levels::All } else { levels };
        let at_a_level = Vec::from_iter(sampled_at_a_level(program));
        let defaults = attributes::defaults(instance);
        device::checked(device, || {
            let views = Vec::from_iter(layout.textures.iter().map(|own| {
                textures.view(
                    instance,
                    own.parameter,
                    levels(at_a_level.contains(&own.parameter)),
                )
            }));
            let samplers = Vec::from_iter(layout.samplers.iter().map(|own| {
                let mut kinds = at_a_level
                    .iter()
                    .map(|x| &program.parameters()[x.index()].kind);
                let is_at_a_level = kinds.any(|kind| *kind == ParameterKind::Sampler(own.sampler));
                textures.sampler(own.sampler, levels(is_at_a_level))
            }));
            let resources = Resources {
                uniforms: device::buffer(device, layout.uniform_size.into(), BufferUsages::UNIFORM),
                textures: views,
                samplers,
                objects: layout
                    .buffer(Scope::Object)
                    .map(|own| Rows::new(device, own.size())),
                globals,
            };
            Group {
                bind_group: resources.bind(device, layout, runtime.stages),
                attribute_defaults: (!defaults.is_empty()).then(|| {
                    let buffer =
                        device::buffer(device, defaults.len() as u64, BufferUsages::VERTEX);
                    runtime.queue.write_buffer(&buffer, 0, &defaults);
                    buffer
                }),
                resources,
                uploaded: Vec::new(),
            }
        })
    }

    /// Uploads what has changed, and gives the dynamic offset, if the group has one.
    pub fn synchronize(
        &mut self,
        runtime: &Runtime,
        instance: &mut Instance,
        object: Option<&GpuObject>,
    ) -> Result<Option<u32>, Diagnostic> {
        instance.flush();
        if self.uploaded != instance.uniforms() {
            runtime.write(&self.resources.uniforms, instance.uniforms())?;
            instance.uniforms().clone_into(&mut self.uploaded);
        }
        let Some(rows) = &mut self.resources.objects else {
            return Ok(None);
        };
        let size = rows.buffer.size();
        let offset = rows.synchronize(runtime, instance, object);
        if rows.buffer.size() != size {
            let (device, layout) = (&runtime.device, instance.shader().layout());
            let bind = || self.resources.bind(device, layout, runtime.stages);
            self.bind_group = device::checked(device, bind)?;
        }
        offset.map(Some)
    }
}

impl Resources {
    fn bind(
        &self,
        device: &wgpu::Device,
        layout: &Layout,
        stages: ShaderStages,
    ) -> wgpu::BindGroup {
        let mut entries = Vec::new();
        if layout.uniform_size > 0 {
            entries.push((Layout::UNIFORM_BINDING, self.uniforms.as_entire_binding()));
        }
        for (own, view) in layout.textures.iter().zip(&self.textures) {
            entries.push((own.binding, BindingResource::TextureView(view)));
        }
        for (own, sampler) in layout.samplers.iter().zip(&self.samplers) {
            entries.push((own.binding, BindingResource::Sampler(sampler)));
        }
        let objects = self.objects.as_ref().map(|rows| &rows.buffer);
        let globals = self.globals.as_ref().map(|shared| &shared.buffer);
        for (scope, buffer) in [(Scope::Object, objects), (Scope::Global, globals)] {
            if let Some((own, buffer)) = layout.buffer(scope).zip(buffer) {
                let size = wgpu::BufferSize::new(own.size().into());
                let part = wgpu::BufferBinding {
                    buffer,
                    offset: 0,
                    size,
                };
                entries.push((own.binding, BindingResource::Buffer(part)));
            }
        }
        device::bind_group(device, &layout_for(device, layout, stages), entries)
    }
}
