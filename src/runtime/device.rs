//! A device with no window, its errors as diagnostics, and reading back from it.

use crate::diagnostic::{Code, Diagnostic, Error};

/// A device for tools and tests. An engine passes its own to [`Runtime::new`](super::Runtime::new).
#[derive(Clone, Debug)]
pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    name: String,
}

impl Gpu {
    /// Opens the fastest adapter, with WebGPU's default limits. `WGPU_BACKEND` and
    /// `WGPU_POWER_PREF` change the choice.
    pub fn headless() -> Result<Gpu, Error> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| {
            Diagnostic::error(Code::Device, "there is no Vulkan, Metal or DirectX 12 adapter").with_help(
                "install your GPU's driver, or the software renderer lavapipe: `apt install \
                 libvulkan1 mesa-vulkan-drivers`, or `dnf install vulkan-loader mesa-vulkan-drivers`",
            )
        })?;
        let welcome = wgpu::Features::FLOAT32_FILTERABLE
            | wgpu::Features::PIPELINE_CACHE
            | wgpu::Features::TEXTURE_COMPRESSION_BC
            | wgpu::Features::TIMESTAMP_QUERY
            | super::bindings::TEXTURE_SETS;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & welcome,
            required_limits: wgpu::Limits {
                max_binding_array_elements_per_shader_stage: adapter
                    .limits()
                    .max_binding_array_elements_per_shader_stage,
                ..wgpu::Limits::default().or_worse_values_from(&adapter.limits())
            },
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(failure)?;
        Ok(Gpu {
            device,
            queue,
            name: adapter.get_info().name,
        })
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// Its queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// The adapter's name.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// Runs `work`, and catches the errors that wgpu would otherwise panic with.
pub(super) fn checked<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let scopes = [OutOfMemory, Internal, Validation].map(|filter| device.push_error_scope(filter));
    let result = work();
    // Scopes must be popped last first, and all of them.
    let errors: Vec<_> = scopes
        .into_iter()
        .rev()
        .filter_map(|scope| pollster::block_on(scope.pop()))
        .collect();
    errors
        .into_iter()
        .next()
        .map_or(Ok(result), |error| Err(failure(error)))
}

pub(super) fn failure(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(
        Code::Device,
        format!("the device reports: {}", cause.to_string().trim()),
    )
}

/// Submits what `record` encodes, and waits until it has run.
pub(super) fn run(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    record: impl FnOnce(&mut wgpu::CommandEncoder),
) -> Result<(), Diagnostic> {
    checked(device, || {
        let mut encoder = device.create_command_encoder(&Default::default());
        record(&mut encoder);
        queue.submit([encoder.finish()]);
    })?;
    device
        .poll(wgpu::PollType::wait_indefinitely())
        .map(drop)
        .map_err(failure)
}

/// The `size` bytes that `copy` puts into the buffer that it is given.
pub(super) fn read_back(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    size: u64,
    copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
) -> Result<Vec<u8>, Diagnostic> {
    let staging = checked(device, || {
        buffer(device, size, wgpu::BufferUsages::MAP_READ)
    })?;
    run(device, queue, |encoder| {
        copy(encoder, &staging);
        // A failure to map shows when the range is asked for.
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., drop);
    })?;
    Ok(staging.get_mapped_range(..).map_err(failure)?.to_vec())
}

/// A buffer that can be written to.
pub(super) fn buffer(device: &wgpu::Device, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("matdag"),
        size,
        usage: usage | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

pub(super) fn texture(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    mip_level_count: u32,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some("matdag"),
        size: wgpu::Extent3d {
            width,
            height,
            depth_or_array_layers: 1,
        },
        mip_level_count,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

pub(super) fn buffer_entry(
    binding: u32,
    visibility: wgpu::ShaderStages,
    ty: wgpu::BufferBindingType,
    has_dynamic_offset: bool,
    size: u64,
) -> wgpu::BindGroupLayoutEntry {
    let ty = wgpu::BindingType::Buffer {
        ty,
        has_dynamic_offset,
        min_binding_size: wgpu::BufferSize::new(size),
    };
    wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty,
        count: None,
    }
}

pub(super) fn group_layout(
    device: &wgpu::Device,
    entries: &[wgpu::BindGroupLayoutEntry],
) -> wgpu::BindGroupLayout {
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some("matdag"),
        entries,
    })
}

pub(super) fn bind_group<'r>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = (u32, wgpu::BindingResource<'r>)>,
) -> wgpu::BindGroup {
    let entries: Vec<_> = resources
        .into_iter()
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
        .collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some("matdag"),
        layout,
        entries: &entries,
    })
}

pub(super) fn module(device: &wgpu::Device, wgsl: &str) -> wgpu::ShaderModule {
    device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some("matdag"),
        source: wgpu::ShaderSource::Wgsl(wgsl.into()),
    })
}

/// A pipeline for one triangle that covers its target, with no vertex buffer and no depth test.
pub(super) fn covering_pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    fragment: &str,
    groups: &[&wgpu::BindGroupLayout],
    color: wgpu::TextureFormat,
    depth: Option<wgpu::TextureFormat>,
) -> wgpu::RenderPipeline {
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &Vec::from_iter(groups.iter().copied().map(Some)),
        ..Default::default()
    });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("matdag"),
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: depth.map(|format| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(false),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(fragment),
            compilation_options: Default::default(),
            targets: &[Some(color.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}
