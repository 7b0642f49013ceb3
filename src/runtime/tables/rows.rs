//! A storage buffer of equal rows, with a copy on the CPU that tells what has changed.

use super::Upload;
use crate::diagnostic::Diagnostic;
use crate::runtime::{Runtime, device};

#[derive(Debug)]
pub(super) struct Rows {
    pub buffer: wgpu::Buffer,
    row_size: usize,
    bytes: Vec<u8>,
    /// The last is taken first.
    free: Vec<u32>,
    /// It has room for all rows, so an edit allocates nothing.
    changed: Vec<u32>,
    is_changed: Vec<bool>,
}

impl Rows {
    pub fn new(device: &wgpu::Device, row_size: u32) -> Rows {
        Rows {
            buffer: device::buffer(device, 0, wgpu::BufferUsages::STORAGE),
            row_size: row_size as usize,
            bytes: Vec::new(),
            free: Vec::new(),
            changed: Vec::new(),
            is_changed: Vec::new(),
        }
    }

    pub fn take(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.is_changed.push(false);
            let count = self.is_changed.len();
            self.bytes.resize(count * self.row_size, 0);
            self.changed.reserve(count - self.changed.len());
            count as u32 - 1
        })
    }

    pub fn release(&mut self, row: u32) {
        self.free.push(row);
    }

    pub fn is_unused(&self) -> bool {
        self.free.len() == self.is_changed.len()
    }

    /// Puts `bytes` at an offset in a row, and tells whether that changed it.
    pub fn write(&mut self, row: u32, offset: usize, bytes: &[u8]) -> bool {
        let old = &mut self.bytes[row as usize * self.row_size + offset..][..bytes.len()];
        let differs = old != bytes;
        old.copy_from_slice(bytes);
        if differs && !std::mem::replace(&mut self.is_changed[row as usize], true) {
            self.changed.push(row);
        }
        differs
    }

    /// Uploads each run of changed rows, and tells whether the buffer is a new one.
    pub fn upload(&mut self, runtime: &Runtime, total: &mut Upload) -> Result<bool, Diagnostic> {
        let is_outgrown = self.bytes.len() as u64 > self.buffer.size();
        if is_outgrown {
            let (device, size) = (
                &runtime.device,
                self.is_changed.len().next_power_of_two() * self.row_size,
            );
            let buffer = device::checked(device, || {
                device::buffer(device, size as u64, wgpu::BufferUsages::STORAGE)
            })?;
            runtime.write(&buffer, &self.bytes)?;
            (self.buffer, total.bytes) = (buffer, total.bytes + self.bytes.len());
        } else {
            self.changed.sort_unstable();
            for run in self.changed.chunk_by(|a, b| a + 1 == *b) {
                let start = run[0] as usize * self.row_size;
                let bytes = &self.bytes[start..][..run.len() * self.row_size];
                runtime
                    .queue
                    .write_buffer(&self.buffer, start as u64, bytes);
                total.bytes += bytes.len();
            }
        }
        for row in self.changed.drain(..) {
            self.is_changed[row as usize] = false;
        }
        Ok(is_outgrown)
    }
}
