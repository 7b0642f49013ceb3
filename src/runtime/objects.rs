//! The buffer of object parameters. An instance has one, with a row for each object that wears it.

use std::collections::HashMap;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Weak};

use super::group::ANY_BINDING;
use super::{Runtime, device};
use crate::diagnostic::Diagnostic;
use crate::instance::{Instance, ScopedValues};
use crate::material::Scope;

/// One object's [`ScopedValues`], which it dereferences to. They serve every instance that the
/// object is drawn with. Dropping it frees its rows in their buffers.
#[derive(Debug, Default)]
pub struct GpuObject {
    values: ScopedValues,
    identity: Arc<()>,
}

impl Deref for GpuObject {
    type Target = ScopedValues;

    fn deref(&self) -> &ScopedValues {
        &self.values
    }
}

impl DerefMut for GpuObject {
    fn deref_mut(&mut self) -> &mut ScopedValues {
        &mut self.values
    }
}

/// The first row has the instance's own values.
#[derive(Debug)]
pub(super) struct Rows {
    pub buffer: wgpu::Buffer,
    stride: usize,
    /// What the buffer holds.
    uploaded: Vec<u8>,
    /// By the address of an object's identity, which the `Weak` keeps from being given out again.
    taken: HashMap<usize, (Weak<()>, usize)>,
    /// Offsets, like those in `taken`.
    free: Vec<usize>,
    scratch: Vec<u8>,
}

impl Rows {
    pub fn new(device: &wgpu::Device, size: u32) -> Rows {
        let stride = size.next_multiple_of(device.limits().min_uniform_buffer_offset_alignment);
        Rows {
            buffer: device::buffer(device, stride.into(), ANY_BINDING),
            stride: stride as usize,
            uploaded: vec![0; stride as usize],
            taken: HashMap::new(),
            free: Vec::new(),
            scratch: Vec::new(),
        }
    }

    /// Uploads the object's row if it has changed, and gives its offset. It may replace the buffer.
    pub fn synchronize(
        &mut self,
        runtime: &Runtime,
        instance: &Instance,
        object: Option<&GpuObject>,
    ) -> Result<u32, Diagnostic> {
        let none = ScopedValues::default();
        let values = object.map_or(&none, |object| &object.values);
        instance.pack_scope(Scope::Object, values, &mut self.scratch)?;
        let offset = object.map_or(Ok(0), |object| self.offset_of(runtime, &object.identity))?;
        let row = &mut self.uploaded[offset..][..self.scratch.len()];
        if *row != *self.scratch {
            runtime.write_at(&self.buffer, offset, &self.scratch)?;
            row.copy_from_slice(&self.scratch);
        }
        Ok(offset as u32)
    }

    fn offset_of(&mut self, runtime: &Runtime, object: &Arc<()>) -> Result<usize, Diagnostic> {
        let address = Arc::as_ptr(object).addr();
        if let Some(&(_, offset)) = self.taken.get(&address) {
            return Ok(offset);
        }
        if self.free.is_empty() {
            let gone = self
                .taken
                .extract_if(|_, (owner, _)| owner.strong_count() == 0);
            self.free.extend(gone.map(|(_, (_, offset))| offset));
            // With a few rows to spare, each further object would search them all again.
            if self.free.len() <= self.taken.len() / 2 {
                self.grow(runtime)?;
            }
        }
        let offset = self.free.pop().expect("the buffer has grown");
        self.taken.insert(address, (Arc::downgrade(object), offset));
        Ok(offset)
    }

    /// Draws that were prepared earlier keep the old buffer, which stays as it is.
    fn grow(&mut self, runtime: &Runtime) -> Result<(), Diagnostic> {
        let (device, old) = (&runtime.device, self.uploaded.len());
        let create = || device::buffer(device, 2 * old as u64, ANY_BINDING);
        let buffer = device::checked(device, create)?;
        runtime.write(&buffer, &self.uploaded)?;
        self.buffer = buffer;
        self.uploaded.resize(2 * old, 0);
        self.free.extend((old..2 * old).step_by(self.stride).rev());
        Ok(())
    }
}
