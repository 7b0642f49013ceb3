//! The driver's pipeline cache, kept in a file between runs.

use std::path::{Path, PathBuf};

use crate::cook::Envelope;
use crate::diagnostic::Error;
use crate::files::write_atomically;
use crate::source::{FileSystem, Resolver};

/// wgpu checks the length and the origin of the data, but a flipped bit would reach the driver.
const FILE: Envelope = Envelope {
    magic: *b"MDGP",
    version: 2,
};

#[derive(Debug)]
pub(super) struct DriverCache {
    pub cache: wgpu::PipelineCache,
    path: PathBuf,
}

impl DriverCache {
    /// `None` if the device has no such cache. A damaged file is as good as none.
    pub fn open(
        device: &wgpu::Device,
        folder: &Path,
        create: impl FnOnce(&wgpu::Device, &wgpu::PipelineCacheDescriptor<'_>) -> wgpu::PipelineCache,
    ) -> Option<DriverCache> {
        if !device.features().contains(wgpu::Features::PIPELINE_CACHE) {
            return None;
        }
        let path = folder.join(wgpu::util::pipeline_cache_key(&device.adapter_info())?);
        let stored = FileSystem.read(&path).unwrap_or_default();
        let descriptor = wgpu::PipelineCacheDescriptor {
            label: Some("matdag"),
            data: FILE.open(&stored).ok(),
            // Data from another driver version gives an empty cache, and no error.
            fallback: true,
        };
        let cache = create(device, &descriptor);
        Some(DriverCache { cache, path })
    }

    pub fn save(&self) -> Result<(), Error> {
        match self.cache.get_data() {
            Some(data) => write_atomically(&self.path, FILE.seal(&[&data])),
            None => Ok(()),
        }
    }
}
