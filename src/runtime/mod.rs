//! Drawing instances with wgpu: buffers, textures, bind groups and pipelines.
//!
//! The host keeps its own device, meshes and lighting. [`Scene`], [`Mesh`] and [`Canvas`] stand in
//! for them in a program that has none.
//!
//! ```no_run
//! use matdag::Instance;
//! use matdag::runtime::{Camera, Canvas, Gpu, GpuInstance, Mesh, Object, Pass, Runtime, Scene};
//!
//! let gpu = Gpu::headless()?;
//! let mut runtime = Runtime::new(gpu.device(), gpu.queue());
//! let canvas = Canvas::new(&gpu, 512, 512, Canvas::SRGB)?;
//! let (sphere, mut scene) = (Mesh::sphere(gpu.device()), Scene::new(gpu.device(), gpu.queue()));
//! let lighting = std::fs::read_to_string("examples/lighting.wgsl").unwrap();
//! let lit = runtime.add_pass(canvas.pass(&scene).with_host(lighting));
//!
//! let mut paint = GpuInstance::new(Instance::open("fixtures/painted_metal.json")?.0);
//! paint.set("wear", 0.8)?;
//! let draw = runtime.prepare(&mut paint, lit)?;
//!
//! scene.update(&Camera::looking_at([0.0, 0.0, 4.0], [0.0; 3], 0.6, 1.0), &[Object::default()]);
//! canvas.draw(|pass| {
//!     draw.bind(pass);
//!     scene.bind(pass, 0, 0);
//!     sphere.draw(pass);
//! })?;
//! matdag::write_atomically("paint.png", canvas.read()?.encode()?)?;
//! # Ok::<(), matdag::Error>(())
//! ```

mod attributes;
mod bindings;
mod canvas;
mod clock;
mod device;
mod driver_cache;
mod environment;
mod evaluate;
mod globals;
mod group;
mod mesh;
mod objects;
mod pipelines;
mod point_host;
mod preview;
mod scene;
mod state;
mod tables;
mod textures;
mod upload;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use bindings::{GpuInstance, bind_group_layout};
pub use canvas::Canvas;
pub use device::Gpu;
pub use environment::Environment;
pub use mesh::Mesh;
pub use objects::GpuObject;
pub use pipelines::{Pass, PassId};
pub use preview::{DrawOptions, DrawTimer, PreviewOptions, Previewer, Shape};
pub use scene::{Camera, Object, Scene};
pub use tables::{BatchKey, InstanceKey, ObjectKey, Place, Tables, Upload};
pub use wgpu;

use crate::backend::wgsl::Layout;
use crate::compile::Variant;
use crate::diagnostic::{Diagnostic, Error};
use crate::images::{Decoder, Image, Loaded, Stack};
use crate::material::{TextureEncoding, TextureShape};
use crate::source::Resolver;
use driver_cache::DriverCache;
use globals::Globals;
use pipelines::Pipelines;
use textures::Textures;

/// The pipelines, textures and samplers that the instances on one device share.
#[derive(Debug)]
pub struct Runtime {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: Pipelines,
    textures: Textures,
    globals: Globals,
    spares: OnceLock<group::Spares>,
    /// The stages that see every binding of a material, besides those that its shader needs.
    stages: wgpu::ShaderStages,
}

/// What an instance is drawn with in one pass.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Draw {
    /// The pipeline. Sorting draws by it saves changes of state.
    pub pipeline: wgpu::RenderPipeline,
    /// The index of the material's bind group.
    pub group: u32,
    /// That bind group.
    pub bind_group: wgpu::BindGroup,
    /// Its dynamic offset, if the material has parameters of object scope.
    pub offset: Option<u32>,
    /// If the material has named attributes, the slot and the vertex buffer of their defaults.
    pub attribute_defaults: Option<(u32, wgpu::Buffer)>,
}

impl Draw {
    /// Sets the pipeline, the material's bind group and the defaults of its attributes.
    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(self.group, &self.bind_group, self.offset.as_slice());
        if let Some((slot, buffer)) = &self.attribute_defaults {
            pass.set_vertex_buffer(*slot, buffer.slice(..));
        }
    }
}

impl Runtime {
    /// A runtime on the host's device. It needs no optional feature, but float images keep all
    /// their bits only with `FLOAT32_FILTERABLE`, and blocks stay compressed only with
    /// `TEXTURE_COMPRESSION_BC`.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Runtime {
        Runtime {
            device: device.clone(),
            queue: queue.clone(),
            pipelines: Pipelines::new(),
            textures: Textures::new(device, queue),
            globals: Globals::default(),
            spares: OnceLock::new(),
            stages: wgpu::ShaderStages::NONE,
        }
    }

    /// Creates pipelines through the driver's cache, starting from what
    /// [`Runtime::save_pipeline_cache`] has left in `folder` for this adapter. It does nothing
    /// unless the device has the feature `PIPELINE_CACHE`, which Vulkan offers.
    ///
    /// The driver trusts that data, so wgpu's call is `unsafe`, and is left to the host in `create`.
    /// Damage is caught by a checksum; the host vouches that no stranger writes to `folder`.
    ///
    /// ```no_run
    /// # use matdag::runtime::{Gpu, Runtime};
    /// # let gpu = Gpu::headless()?;
    /// let runtime = Runtime::new(gpu.device(), gpu.queue())
    ///     // SAFETY: only `save_pipeline_cache` writes to this folder.
    ///     .with_pipeline_cache("pipelines", |device, saved| unsafe { device.create_pipeline_cache(saved) });
    /// // Draw, and before the program ends:
    /// runtime.save_pipeline_cache()?;
    /// # Ok::<(), matdag::Error>(())
    /// ```
    pub fn with_pipeline_cache(
        mut self,
        folder: impl AsRef<Path>,
        create: impl FnOnce(&wgpu::Device, &wgpu::PipelineCacheDescriptor<'_>) -> wgpu::PipelineCache,
    ) -> Runtime {
        self.pipelines.driver_cache = DriverCache::open(&self.device, folder.as_ref(), create);
        self
    }

    /// Writes the driver's cache to its folder, if there is one.
    pub fn save_pipeline_cache(&self) -> Result<(), Error> {
        let cache = self.pipelines.driver_cache.as_ref();
        cache.map_or(Ok(()), DriverCache::save)
    }

    /// Reads images through `resolver`, and not from the file system.
    pub fn with_resolver(mut self, resolver: Arc<dyn Resolver>) -> Runtime {
        self.textures.resolver = resolver;
        self
    }

    /// Makes the materials' bind groups visible to these stages too, such as a compute shader
    /// that shades a visibility buffer. Call it before anything is drawn.
    pub fn with_stages(mut self, stages: wgpu::ShaderStages) -> Runtime {
        self.stages = stages;
        self
    }

    /// The layout of a material's bind group in this runtime, for a pipeline of the host's own.
    pub fn bind_group_layout(&self, layout: &Layout) -> wgpu::BindGroupLayout {
        bindings::layout_for(&self.device, layout, self.stages)
    }

    /// Uploads what has changed in `instance`, and gives the bind group of that layout. If it has
    /// a dynamic offset, 0 gives the instance's own values.
    pub fn bind_group(&mut self, instance: &mut GpuInstance) -> Result<wgpu::BindGroup, Error> {
        Ok(instance.synchronize(self, None)?.0.bind_group.clone())
    }

    /// Registers a pass. Equal passes get one id, and share their pipelines.
    pub fn add_pass(&mut self, pass: Pass) -> PassId {
        self.pipelines.add_pass(pass)
    }

    /// Uploads what has changed in `instance`, and gives what to draw it with. An edit of a value
    /// costs a buffer write, and one of a texture a bind group. Neither creates a pipeline.
    ///
    /// An instance has one buffer, so all its draws in one submission show its last values.
    pub fn prepare(&mut self, instance: &mut GpuInstance, pass: PassId) -> Result<Draw, Error> {
        self.draw(instance, None, pass)
    }

    /// The same for one of the objects that wear `instance`, with its values for the parameters
    /// of object scope. All of them share the instance's bind group, and only a changed row of
    /// its buffer is uploaded.
    pub fn prepare_object(
        &mut self,
        instance: &mut GpuInstance,
        object: &GpuObject,
        pass: PassId,
    ) -> Result<Draw, Error> {
        self.draw(instance, Some(object), pass)
    }

    fn draw(
        &mut self,
        instance: &mut GpuInstance,
        object: Option<&GpuObject>,
        pass: PassId,
    ) -> Result<Draw, Error> {
        let pipeline = self.pipeline(instance.variant(), pass)?;
        let group = instance.shader().layout().material_group;
        let (bound, offset) = instance.synchronize(self, object)?;
        let slot = self.pipelines.pass(pass).vertex_buffers.len() as u32;
        Ok(Draw {
            pipeline,
            group,
            bind_group: bound.bind_group.clone(),
            offset,
            attribute_defaults: bound
                .attribute_defaults
                .clone()
                .map(|buffer| (slot, buffer)),
        })
    }

    /// The pipeline for a variant, created on first use. Call it ahead of time to prewarm; it
    /// loads no image.
    pub fn pipeline(
        &mut self,
        variant: &Variant,
        pass: PassId,
    ) -> Result<wgpu::RenderPipeline, Error> {
        Ok(self
            .pipelines
            .get(&self.device, variant, pass, self.stages)?)
    }

    /// The number of pipelines created so far.
    pub fn pipeline_count(&self) -> usize {
        self.pipelines.len()
    }

    /// Uploads an image with mipmaps, in a format that decodes as `encoding` says.
    pub fn upload(
        &mut self,
        image: &Image,
        encoding: TextureEncoding,
    ) -> Result<wgpu::TextureView, Error> {
        let stack = Stack::uniform(TextureShape::Flat, Arc::new(image.clone()));
        let decoder = match encoding {
            TextureEncoding::Linear => Decoder::Nothing,
            TextureEncoding::Srgb => Decoder::Format,
        };
        Ok(device::checked(&self.device, || {
            (self.textures).upload(Loaded::Images(stack), decoder, upload::Levels::All)
        })?)
    }

    /// Makes `path` stand for the host's own texture, in instances old and new. Its format has to
    /// decode as the texture parameter's `encoding` says. The path is the one that
    /// [`Instance::image`](crate::Instance::image) gives.
    pub fn insert_texture(&mut self, path: impl Into<PathBuf>, view: wgpu::TextureView) {
        self.textures.insert(path.into(), view);
    }

    /// Drops the texture of `path`, whether inserted or loaded. An instance that still uses it has
    /// the file read again, which is how an edited image is reloaded.
    pub fn forget_texture(&mut self, path: impl AsRef<Path>) {
        self.textures.forget(path.as_ref());
    }

    /// Frees the pipelines and the loaded textures that no [`GpuInstance`] was last prepared
    /// with, prewarmed pipelines included, and gives their number. Inserted textures stay.
    pub fn free_unused(&mut self) -> usize {
        self.pipelines.free_unused() + self.textures.free_unused()
    }

    /// The warnings since the last call: images that are missing, unreadable or too large.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.textures.warnings)
    }

    /// On a lost device a buffer is made without complaint, and the first write to it fails.
    fn write(&self, buffer: &wgpu::Buffer, bytes: &[u8]) -> Result<(), Diagnostic> {
        self.write_at(buffer, 0, bytes)
    }

    fn write_at(
        &self,
        buffer: &wgpu::Buffer,
        offset: usize,
        bytes: &[u8],
    ) -> Result<(), Diagnostic> {
        device::checked(&self.device, || {
            self.queue.write_buffer(buffer, offset as u64, bytes)
        })
    }
}

fn bytes_of(floats: impl IntoIterator<Item = f32>) -> Vec<u8> {
    floats.into_iter().flat_map(f32::to_le_bytes).collect()
}

/// Compiles the engine guide's examples.
#[cfg(doctest)]
#[doc = include_str!("../../docs/engine.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/renderers.md")]
struct Renderers;
