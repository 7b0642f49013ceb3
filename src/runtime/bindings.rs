//! An instance's uniform buffer and bind group.

use std::ops::{Deref, DerefMut};

use super::mipmaps::Levels;
use super::{Runtime, device};
use crate::backend::wgsl::Layout;
use crate::diagnostic::Diagnostic;
use crate::instance::{Instance, Revision};

/// The layout of a material's bind group.
pub fn bind_group_layout(device: &wgpu::Device, layout: &Layout) -> wgpu::BindGroupLayout {
    let visibility = wgpu::ShaderStages::FRAGMENT;
    let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty,
        count: None,
    };
    let texture = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension: wgpu::TextureViewDimension::D2,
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
            .map(|own| entry(own.binding, texture)),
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
    buffer: wgpu::Buffer,
    /// What the buffer holds. The range that a flush gives would miss what the host has flushed.
    uploaded: Vec<u8>,
    bind_group: wgpu::BindGroup,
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
            stale => {
                let (buffer, bind_group) = create(runtime, &self.instance, Levels::All)?;
                stale.insert(Resources {
                    made_for: wanted,
                    buffer,
                    uploaded: Vec::new(),
                    bind_group,
                })
            }
        };
        self.instance.flush();
        if resources.uploaded != self.instance.uniforms() {
            runtime.write(&resources.buffer, self.instance.uniforms())?;
            self.instance.uniforms().clone_into(&mut resources.uploaded);
        }
        Ok(resources.bind_group.clone())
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

/// An unfilled uniform buffer, and a bind group with it and the instance's textures.
pub(super) fn create(
    runtime: &mut Runtime,
    instance: &Instance,
    levels: Levels,
) -> Result<(wgpu::Buffer, wgpu::BindGroup), Diagnostic> {
    use wgpu::BindingResource::{Sampler, TextureView};
    let Runtime {
        device, textures, ..
    } = runtime;
    let layout = instance.shader().layout();
    device::checked(device, || {
        let buffer = device::buffer(
            device,
            layout.uniform_size.into(),
            wgpu::BufferUsages::UNIFORM,
        );
        let views = layout
            .textures
            .iter()
            .map(|own| (own.binding, textures.view(instance, own.parameter, levels)));
        let views: Vec<_> = views.collect();
        let samplers = layout
            .samplers
            .iter()
            .map(|own| (own.binding, textures.sampler(own.sampler, levels)));
        let samplers: Vec<_> = samplers.collect();
        let uniforms = (layout.uniform_size > 0)
            .then(|| (Layout::UNIFORM_BINDING, buffer.as_entire_binding()));
        let resources = uniforms
            .into_iter()
            .chain(
                views
                    .iter()
                    .map(|(binding, view)| (*binding, TextureView(view))),
            )
            .chain(
                samplers
                    .iter()
                    .map(|(binding, sampler)| (*binding, Sampler(sampler))),
            );
        let bind_group = device::bind_group(device, &bind_group_layout(device, layout), resources);
        (buffer, bind_group)
    })
}
