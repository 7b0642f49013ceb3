//! An instance's buffers and bind group.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use wgpu::{BufferUsages, Features, ShaderStages};

use super::globals::GlobalBuffer;
use super::group::{self, ANY_BINDING, Contents};
use super::objects::{GpuObject, Rows};
use super::textures::Shared;
use super::upload::Levels;
use super::{Runtime, attributes, device};
use crate::backend::cpu::sampled_at_a_level;
use crate::backend::wgsl::Layout;
use crate::diagnostic::{Code, Diagnostic};
use crate::instance::{Instance, Revision};
use crate::material::{ParameterKind, Scope};

pub(super) const TEXTURE_SETS: Features = Features::TEXTURE_BINDING_ARRAY
    .union(Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING);

/// The layout of a material's bind group. The buffer of object parameters, if there is one, has a
/// dynamic offset, unless it is a table.
pub fn bind_group_layout(device: &wgpu::Device, layout: &Layout) -> wgpu::BindGroupLayout {
    layout_for(device, layout, ShaderStages::NONE)
}

/// The same, visible to further stages.
pub(super) fn layout_for(
    device: &wgpu::Device,
    layout: &Layout,
    stages: ShaderStages,
) -> wgpu::BindGroupLayout {
    group::layout_of(device, [(layout, 0)], stages)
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
    objects: Option<Rows>,
    borrowed: Borrowed,
}

/// What an instance binds of the runtime's, and may share with others.
#[derive(Debug)]
pub(super) struct Borrowed {
    pub textures: Vec<Shared>,
    pub samplers: Vec<wgpu::Sampler>,
    pub globals: Option<Arc<GlobalBuffer>>,
}

impl Borrowed {
    /// What is sampled at a level has all its levels in any case.
    pub fn new(
        runtime: &mut Runtime,
        instance: &Instance,
        levels: Levels,
    ) -> Result<Borrowed, Diagnostic> {
        let (layout, program) = (instance.shader().layout(), instance.variant().ir());
        if layout.texture_sets > 0 && !runtime.has_texture_sets() {
            let message = "the material has texture sets, and the device has no binding arrays";
            return Err(
                Diagnostic::error(Code::Device, message).with_help("compile it without them")
            );
        }
        let globals = runtime.global_buffer(instance)?;
        let (device, textures) = (&runtime.device, &mut runtime.textures);
        let levels = |is_at_a_level| if is_at_a_level { Levels::All } else { levels };
        let at_a_level = Vec::from_iter(sampled_at_a_level(program));
        device::checked(device, || Borrowed {
            textures: Vec::from_iter(layout.textures.iter().map(|own| {
                textures.view(
                    instance,
                    own.parameter,
                    levels(at_a_level.contains(&own.parameter)),
                )
            })),
            samplers: Vec::from_iter(layout.samplers.iter().map(|own| {
                let mut kinds = at_a_level
                    .iter()
                    .map(|x| &program.parameters()[x.index()].kind);
                let is_at_a_level = kinds.any(|kind| *kind == ParameterKind::Sampler(own.sampler));
                textures.sampler(own.sampler, levels(is_at_a_level))
            })),
            globals,
        })
    }
}

impl Runtime {
    /// Whether the device can index textures, as [`texture_sets`](crate::CompileOptions::texture_sets) need.
    pub fn has_texture_sets(&self) -> bool {
        self.device.features().contains(TEXTURE_SETS)
    }

    /// The vertex buffer with the instance's values of its named attributes, if it has any.
    pub(super) fn attribute_defaults(&self, instance: &Instance) -> Option<wgpu::Buffer> {
        let defaults = attributes::defaults(instance);
        (!defaults.is_empty()).then(|| {
            let buffer = device::buffer(&self.device, defaults.len() as u64, BufferUsages::VERTEX);
            self.queue.write_buffer(&buffer, 0, &defaults);
            buffer
        })
    }
}

impl Group {
    /// A shader that reads tables gets ones with a single row.
    pub fn new(
        runtime: &mut Runtime,
        instance: &Instance,
        levels: Levels,
    ) -> Result<Group, Diagnostic> {
        let borrowed = Borrowed::new(runtime, instance, levels)?;
        let (device, layout) = (&runtime.device, instance.shader().layout());
        device::checked(device, || {
            let resources = Resources {
                uniforms: device::buffer(device, layout.row_size().into(), ANY_BINDING),
                objects: layout
                    .buffer(Scope::Object)
                    .map(|own| Rows::new(device, own.size())),
                borrowed,
            };
            Group {
                bind_group: resources.bind(runtime, layout),
                attribute_defaults: runtime.attribute_defaults(instance),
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
        let layout = instance.shader().layout();
        let has_offset = group::has_offset(layout);
        let Some(rows) = &mut self.resources.objects else {
            return Ok(has_offset.then_some(0));
        };
        if object.is_some() && !has_offset {
            let message = "the objects of a material with the binding `table` belong in `Tables`";
            return Err(Diagnostic::error(Code::Usage, message));
        }
        let size = rows.buffer.size();
        let offset = rows.synchronize(runtime, instance, object);
        if rows.buffer.size() != size {
            self.bind_group =
                device::checked(&runtime.device, || self.resources.bind(runtime, layout))?;
        }
        Ok(has_offset.then_some(offset?))
    }
}

impl Resources {
    fn bind(&self, runtime: &Runtime, layout: &Layout) -> wgpu::BindGroup {
        let contents = Contents {
            uniforms: &self.uniforms,
            objects: self.objects.as_ref().map(|rows| &rows.buffer),
            globals: self.borrowed.globals.as_ref().map(|shared| &shared.buffer),
            sets: vec![&self.borrowed.textures],
            samplers: &self.borrowed.samplers,
        };
        runtime.bind(&[(layout, 0, contents)])
    }
}
