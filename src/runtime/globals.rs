//! The buffers of global parameters. Instances that read the same ones share a buffer.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use super::group::ANY_BINDING;
use super::{Runtime, device};
use crate::diagnostic::{Diagnostic, Error};
use crate::instance::{Instance, ScopedValues};
use crate::material::{Parameter, Scope};
use crate::value::{Type, Value};

/// The name and type of each value, which give their places, and the bytes of their defaults.
type Contents = (Vec<(String, Type)>, Vec<u8>);

#[derive(Debug, Default)]
pub(super) struct Globals {
    values: ScopedValues,
    buffers: HashMap<Contents, Weak<GlobalBuffer>>,
}

#[derive(Debug)]
pub(super) struct GlobalBuffer {
    pub buffer: wgpu::Buffer,
    /// One of its users, which knows how to fill it.
    reader: Instance,
}

fn globals_of(instance: &Instance) -> impl Iterator<Item = &Parameter> {
    let buffer = instance.shader().layout().buffer(Scope::Global);
    let values = buffer.into_iter().flat_map(|buffer| &buffer.values);
    values.map(|(index, _)| &instance.material().parameters()[index.index()])
}

impl Runtime {
    /// Sets the global parameter of this name in all materials, present and future, with no need
    /// to prepare them again. Until then each instance has its own value.
    pub fn set_global(&mut self, name: &str, value: impl Into<Value>) -> Result<(), Error> {
        let value = value.into();
        let mut affected = Vec::new();
        for shared in self.globals.buffers.values().filter_map(Weak::upgrade) {
            let parameter = globals_of(&shared.reader).find(|own| own.name == name);
            if parameter
                .map(|own| own.accepts(value))
                .transpose()?
                .is_some()
            {
                affected.push(shared);
            }
        }
        self.globals.values.set(name, value)?;
        Ok(affected.iter().try_for_each(|shared| self.fill(shared))?)
    }

    /// Makes the present globals those of the frame before, from which motion vectors start.
    pub fn next_frame(&mut self) -> Result<(), Error> {
        self.globals.values.next_frame();
        let mut buffers = self.globals.buffers.values().filter_map(Weak::upgrade);
        Ok(buffers.try_for_each(|shared| self.fill(&shared))?)
    }

    /// The filled buffer for an instance, if it reads a global.
    pub(super) fn global_buffer(
        &mut self,
        instance: &Instance,
    ) -> Result<Option<Arc<GlobalBuffer>>, Diagnostic> {
        let mut defaults = Vec::new();
        instance.pack_scope(Scope::Global, &ScopedValues::default(), &mut defaults)?;
        if defaults.is_empty() {
            return Ok(None);
        }
        let size = defaults.len() as u64;
        let names = globals_of(instance).map(|own| (own.name.clone(), own.ty()));
        let contents = (names.collect(), defaults);
        if let Some(known) = self.globals.buffers.get(&contents).and_then(Weak::upgrade) {
            return Ok(Some(known));
        }
        let create = || device::buffer(&self.device, size, ANY_BINDING);
        let shared = Arc::new(GlobalBuffer {
            buffer: device::checked(&self.device, create)?,
            reader: instance.clone(),
        });
        self.fill(&shared)?;
        let buffers = &mut self.globals.buffers;
        buffers.retain(|_, buffer| buffer.strong_count() > 0);
        buffers.insert(contents, Arc::downgrade(&shared));
        Ok(Some(shared))
    }

    fn fill(&self, shared: &GlobalBuffer) -> Result<(), Diagnostic> {
        let mut bytes = Vec::new();
        (shared.reader).pack_scope(Scope::Global, &self.globals.values, &mut bytes)?;
        self.write(&shared.buffer, &bytes)
    }
}
