//! The instances that one draw can serve: their rows, their textures and their bind group.

use std::sync::Arc;

use super::Upload;
use super::rows::Rows;
use crate::backend::wgsl::{Layout, ShaderHash};
use crate::diagnostic::Diagnostic;
use crate::instance::Instance;
use crate::material::Scope;
use crate::runtime::bindings::Borrowed;
use crate::runtime::group::Contents;
use crate::runtime::state::State;
use crate::runtime::textures::Shared;
use crate::runtime::{Runtime, attributes, device};

/// All that the instances of a batch have in common.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Kind {
    shader: ShaderHash,
    state: State,
    attributes: (u128, Vec<u8>),
    /// None if the shader picks them by row.
    textures: Vec<Shared>,
    samplers: Vec<wgpu::Sampler>,
    globals: Option<wgpu::Buffer>,
}

impl Kind {
    pub fn new(instance: &Instance, borrowed: &Borrowed) -> Kind {
        let (variant, has_sets) = (
            instance.variant(),
            instance.shader().layout().texture_sets > 0,
        );
        Kind {
            shader: variant.shader().hash(),
            state: State::new(variant.ir().properties()),
            attributes: (
                attributes::hash_of_names(variant),
                attributes::defaults(instance),
            ),
            textures: if has_sets {
                Vec::new()
            } else {
                borrowed.textures.clone()
            },
            samplers: borrowed.samplers.clone(),
            globals: borrowed
                .globals
                .as_ref()
                .map(|shared| shared.buffer.clone()),
        }
    }
}

#[derive(Debug)]
struct Set {
    textures: Vec<Shared>,
    users: usize,
}

#[derive(Debug)]
pub(super) struct Batch {
    pub kind: Kind,
    /// Its first instance, which stands for all in what they have in common.
    pub example: Instance,
    pub instances: Rows,
    pub objects: Rows,
    /// Its textures are in the sets.
    borrowed: Borrowed,
    sets: Vec<Option<Set>>,
    /// `None` while it is out of date.
    pub bind_group: Option<wgpu::BindGroup>,
    pub attribute_defaults: Option<wgpu::Buffer>,
    _pipelines: Arc<()>,
}

impl Batch {
    pub fn new(
        runtime: &mut Runtime,
        kind: Kind,
        instance: &Instance,
        borrowed: Borrowed,
    ) -> Result<Batch, Diagnostic> {
        let (layout, claim) = (
            instance.shader().layout(),
            runtime.pipelines.claim(instance.variant()),
        );
        let device = &runtime.device;
        device::checked(device, || Batch {
            kind,
            example: instance.clone(),
            instances: Rows::new(device, layout.row_size()),
            objects: Rows::new(
                device,
                layout.buffer(Scope::Object).map_or(0, |own| own.size()),
            ),
            borrowed,
            sets: Vec::new(),
            bind_group: None,
            attribute_defaults: runtime.attribute_defaults(instance),
            _pipelines: claim,
        })
    }

    pub fn layout(&self) -> &Layout {
        self.example.shader().layout()
    }

    /// The number of the set of these textures, unless there is no room for it.
    pub fn take_set(&mut self, textures: &[Shared]) -> Option<u32> {
        let room = self.layout().texture_sets.max(1) as usize;
        let known = self
            .sets
            .iter()
            .position(|set| set.as_ref().is_some_and(|set| set.textures == textures));
        let free = || {
            self.sets
                .iter()
                .position(|set| set.as_ref().is_none_or(|set| set.users == 0))
        };
        let at = known
            .or_else(free)
            .or((self.sets.len() < room).then_some(self.sets.len()))?;
        self.sets.resize_with(self.sets.len().max(at + 1), || None);
        if known.is_none() {
            (self.sets[at], self.bind_group) = (None, None);
        }
        self.sets[at]
            .get_or_insert_with(|| Set {
                textures: textures.to_vec(),
                users: 0,
            })
            .users += 1;
        Some(at as u32)
    }

    pub fn release_set(&mut self, number: u32) {
        self.sets[number as usize]
            .iter_mut()
            .for_each(|set| set.users -= 1);
    }

    /// Brings the buffers and the bind group up to date. The batch must have an instance.
    pub fn upload(&mut self, runtime: &Runtime, total: &mut Upload) -> Result<(), Diagnostic> {
        for set in &mut self.sets {
            if set.take_if(|set| set.users == 0).is_some() {
                self.bind_group = None;
            }
        }
        for rows in [&mut self.instances, &mut self.objects] {
            if rows.upload(runtime, total)? {
                self.bind_group = None;
            }
        }
        if self.bind_group.is_none() {
            let bind = || runtime.bind(&[(self.layout(), 0, self.contents())]);
            self.bind_group = Some(device::checked(&runtime.device, bind)?);
            total.rebound = true;
        }
        Ok(())
    }

    pub fn contents(&self) -> Contents<'_> {
        let any = self.sets.iter().flatten().next();
        let sets = self.sets.iter().filter_map(|set| set.as_ref().or(any));
        Contents {
            uniforms: &self.instances.buffer,
            objects: Some(&self.objects.buffer),
            globals: self.borrowed.globals.as_ref().map(|shared| &shared.buffer),
            sets: sets.map(|set| &set.textures[..]).collect(),
            samplers: &self.borrowed.samplers,
        }
    }
}
