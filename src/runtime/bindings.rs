//! An instance's uniform buffer and bind group.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::textures::Shared;
use super::upload::{Levels, view_dimension};
use super::{Runtime, device};
use crate::backend::cpu::sampled_at_a_level;
use crate::backend::wgsl::Layout;
use crate::diagnostic::Diagnostic;
use crate::instance::{Instance, Revision};
use crate::material::ParameterKind;

/// The layout of a material's bind group.
pub fn bind_group_layout(device: &wgpu::Device, layout: &Layout) -> wgpu::BindGroupLayout {
    layout_for(device, layout, wgpu::ShaderStages::NONE)
}

/// The same, visible to further stages.
pub(super) fn layout_for(
    device: &wgpu::Device,
    layout: &Layout,
    stages: wgpu::ShaderStages,
) -> wgpu::BindGroupLayout {
    let visibility = wgpu::ShaderStages::FRAGMENT | stages;
    let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty,
        count: None,
    };
    let texture = |shape| wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension: view_dimension(shape),
        multisampled: false,
    };
    let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    let size = u64::from(layout.uniform_size);
    let uniforms = device::buffer_entry(
        Layout::UNIFORM_BINDING,
        visibility,
        wgpu::BufferBindingType::Uniform,
        false,
        size,
    );
    let mut entries = Vec::from_iter((size > 0).then_some(uniforms));
    entries.extend(
        layout
            .textures
            .iter()
            .map(|own| entry(own.binding, texture(own.shape))),
    );
    entries.extend(
        layout
            .samplers
            .iter()
            .map(|own| entry(own.binding, sampler)),
    );
    // wgpu gives equal layouts one identity, so they need no cache here.
    device::group_layout(device, &entries)
}

/// An [`Instance`], which it dereferences to, with its resources on one runtime's device.
#[derive(Debug)]
pub struct GpuInstance {
    instance: Instance,
    resources: Option<Resources>,
}

#[derive(Debug)]
struct Resources {
    /// The revisions of the instance and of the runtime's textures when this was made.
    made_for: (Revision, Revision),
    group: Group,
    /// What the buffer holds. The range that a flush gives would miss what the host has flushed.
    uploaded: Vec<u8>,
    _pipelines: Arc<()>,
}

/// A bind group, with its uniform buffer.
#[derive(Debug)]
pub(super) struct Group {
    pub buffer: wgpu::Buffer,
    pub bind_group: wgpu::BindGroup,
    /// Held so that they count as used.
    _textures: Vec<Shared>,
}

impl GpuInstance {
    /// Wraps an instance. [`Runtime::prepare`] makes its resources.
    pub fn new(instance: Instance) -> GpuInstance {
        GpuInstance {
            instance,
            resources: None,
        }
    }

    pub(super) fn synchronize(
        &mut self,
        runtime: &mut Runtime,
    ) -> Result<wgpu::BindGroup, Diagnostic> {
        let wanted = (self.instance.revision(), runtime.textures.revision());
        let resources = match &mut self.resources {
            Some(resources) if resources.made_for == wanted => resources,
            stale => stale.insert(Resources {
                made_for: wanted,
                group: create(runtime, &self.instance, Levels::All)?,
                uploaded: Vec::new(),
                _pipelines: runtime.pipelines.claim(self.instance.variant()),
            }),
        };
        self.instance.flush();
        if resources.uploaded != self.instance.uniforms() {
            runtime.write(&resources.group.buffer, self.instance.uniforms())?;
            self.instance.uniforms().clone_into(&mut resources.uploaded);
        }
        Ok(resources.group.bind_group.clone())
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

/// An unfilled uniform buffer, and a bind group with it and the instance's textures. What is
/// sampled at a level has all its levels in any case.
pub(super) fn create(
    runtime: &mut Runtime,
    instance: &Instance,
    levels: Levels,
) -> Result<Group, Diagnostic> {
    use wgpu::BindingResource::{Sampler, TextureView};
    let (layout, program) = (instance.shader().layout(), instance.variant().ir());
    let (device, textures) = (&runtime.device, &mut runtime.textures);
    let levels = |is_at_a_level| if is_at_a_level { Levels::All } else { levels };
    let at_a_level = Vec::from_iter(sampled_at_a_level(program));
    device::checked(device, || {
        let size = u64::from(layout.uniform_size);
        let buffer = device::buffer(device, size, wgpu::BufferUsages::UNIFORM);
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

        let mut resources = Vec::new();
        resources.extend((size > 0).then(|| (Layout::UNIFORM_BINDING, buffer.as_entire_binding())));
        let bound = layout.textures.iter().zip(&views);
        resources.extend(bound.map(|(own, view)| (own.binding, TextureView(view))));
        let bound = layout.samplers.iter().zip(&samplers);
        resources.extend(bound.map(|(own, sampler)| (own.binding, Sampler(sampler))));
        let group_layout = layout_for(device, layout, runtime.stages);
        Group {
            bind_group: device::bind_group(device, &group_layout, resources),
            buffer,
            _textures: views,
        }
    })
}
