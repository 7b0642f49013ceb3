//! Passes, and the cache of their pipelines.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Weak};

use super::attributes::{self, Joined};
use super::state::State;
use super::{DriverCache, bindings, device};
use crate::backend::wgsl::{Shader, ShaderHash, coverage};
use crate::compile::Variant;
use crate::diagnostic::{Code, Diagnostic};
use crate::instance::Revision;
use crate::material::{BlendMode, Port};

/// All of a pipeline that does not come from the material: the host's code, bindings, vertices
/// and targets.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pass {
    /// WGSL with one vertex and one fragment entry point, which is put after
    /// the material's library. With `None` the material's own preview entry points are used.
    pub host: Option<String>,
    /// The host's bind groups, by index. The material's index has to be free.
    pub groups: Vec<Option<wgpu::BindGroupLayout>>,
    /// The vertex buffers. An attribute's location is its semantic's.
    pub vertex_buffers: Vec<wgpu::VertexBufferLayout<'static>>,
    /// The names of further attributes, each with its location in those buffers. The runtime moves
    /// them to where each material wants them.
    pub attributes: Vec<(String, u32)>,
    /// The formats of the colour targets. The material's blend mode applies to the first.
    pub colors: Vec<wgpu::TextureFormat>,
    /// The depth and stencil state. A material can change the test, stop the writing and add a bias.
    pub depth: Option<wgpu::DepthStencilState>,
    /// The multisampling.
    pub multisample: wgpu::MultisampleState,
    /// The primitives. A material can cull the other faces, or none. Mirrored objects need a pass
    /// with the other `front_face`.
    pub primitive: wgpu::PrimitiveState,
}

impl Pass {
    /// A pass into these colour targets that culls back faces, with no depth, bindings or vertices.
    pub fn new(colors: &[wgpu::TextureFormat]) -> Pass {
        Pass {
            host: None,
            groups: Vec::new(),
            vertex_buffers: Vec::new(),
            attributes: Vec::new(),
            colors: colors.to_vec(),
            depth: None,
            multisample: Default::default(),
            primitive: wgpu::PrimitiveState {
                cull_mode: Some(wgpu::Face::Back),
                ..Default::default()
            },
        }
    }

    /// Sets [`Pass::host`].
    pub fn with_host(mut self, wgsl: impl Into<String>) -> Pass {
        self.host = Some(wgsl.into());
        self
    }

    /// Sets one of [`Pass::groups`].
    pub fn with_group(mut self, index: u32, layout: &wgpu::BindGroupLayout) -> Pass {
        let index = index as usize;
        self.groups.resize(self.groups.len().max(index + 1), None);
        self.groups[index] = Some(layout.clone());
        self
    }

    /// Adds to [`Pass::attributes`].
    pub fn with_attribute(mut self, name: impl Into<String>, location: u32) -> Pass {
        self.attributes.push((name.into(), location));
        self
    }

    fn module<'s>(&self, shader: &'s Shader) -> Cow<'s, str> {
        let Some(host) = &self.host else {
            return shader.wgsl().into();
        };
        let code = host.lines().filter_map(|line| line.split("//").next());
        let words = code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let library =
            shader.library_with(|own| words.array_windows().any(|pair| pair == &["fn", &own.name]));
        [library.as_str(), host].join("\n").into()
    }
}

/// A pass that a [`Runtime`](super::Runtime) knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PassId {
    runtime: Revision,
    index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Key {
    pass: PassId,
    shader: ShaderHash,
    attribute_names: u128,
    state: State,
}

#[derive(Debug)]
pub(super) struct Pipelines {
    pub driver_cache: Option<DriverCache>,
    /// Tells this runtime's passes from another's.
    runtime: Revision,
    passes: Vec<Pass>,
    /// A failure is kept too, or it would be compiled again in every frame.
    made: HashMap<Key, Result<wgpu::RenderPipeline, Diagnostic>>,
    /// Instances hold the other end.
    claims: HashMap<(ShaderHash, State), Weak<()>>,
}

impl Pipelines {
    pub fn new() -> Pipelines {
        Pipelines {
            driver_cache: None,
            runtime: Revision::next(),
            passes: Vec::new(),
            made: HashMap::new(),
            claims: HashMap::new(),
        }
    }

    pub fn add_pass(&mut self, pass: Pass) -> PassId {
        let known = self.passes.iter().position(|known| *known == pass);
        let index = known.unwrap_or_else(|| {
            self.passes.push(pass);
            self.passes.len() - 1
        });
        PassId {
            runtime: self.runtime,
            index,
        }
    }

    /// The id must be one of this runtime's.
    pub fn pass(&self, id: PassId) -> &Pass {
        &self.passes[id.index]
    }

    pub fn len(&self) -> usize {
        self.made.values().flatten().count()
    }

    /// While it is held, the variant's pipelines count as used.
    pub fn claim(&mut self, variant: &Variant) -> Arc<()> {
        let key = (
            variant.shader().hash(),
            State::new(variant.ir().properties()),
        );
        let known = self.claims.entry(key).or_default();
        let claim = known.upgrade().unwrap_or_default();
        *known = Arc::downgrade(&claim);
        claim
    }

    /// Drops the pipelines that nothing claims, and counts them.
    pub fn free_unused(&mut self) -> usize {
        let before = self.len();
        self.claims.retain(|_, claim| claim.strong_count() > 0);
        (self.made).retain(|key, _| self.claims.contains_key(&(key.shader, key.state)));
        before - self.len()
    }

    pub fn get(
        &mut self,
        device: &wgpu::Device,
        variant: &Variant,
        pass: PassId,
        stages: wgpu::ShaderStages,
    ) -> Result<wgpu::RenderPipeline, Diagnostic> {
        let (shader, properties) = (variant.shader(), variant.ir().properties());
        let key = Key {
            pass,
            shader: shader.hash(),
            attribute_names: attributes::hash_of_names(variant),
            state: State::new(properties),
        };
        if pass.runtime != self.runtime {
            return Err(Diagnostic::error(
                Code::Device,
                "the pass belongs to another runtime",
            ));
        }
        let cache = self.driver_cache.as_ref().map(|driver| &driver.cache);
        let create = || {
            create(
                device,
                &self.passes[pass.index],
                variant,
                key,
                stages,
                cache,
            )
        };
        self.made.entry(key).or_insert_with(create).clone()
    }
}

fn create(
    device: &wgpu::Device,
    pass: &Pass,
    variant: &Variant,
    key: Key,
    stages: wgpu::ShaderStages,
    cache: Option<&wgpu::PipelineCache>,
) -> Result<wgpu::RenderPipeline, Diagnostic> {
    let shader = variant.shader();
    let group = shader.layout().material_group;
    if group >= device.limits().max_bind_groups
        || pass.groups.get(group as usize).is_some_and(Option::is_some)
    {
        return Err(Diagnostic::error(
            Code::Device,
            format!("the material is compiled for bind group {group}, which is not free"),
        ));
    }
    let module = device::checked(device, || {
        let source = wgpu::ShaderSource::Wgsl(pass.module(shader));
        device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("matdag"),
            source,
        })
    })?;

    let targets = key.state.targets(pass);
    let attributes = Joined::new(pass, variant);
    let buffers = attributes.layouts(pass);
    let multisample = key.state.multisample(pass);
    let multisampled = [shader.prefix(), coverage::MULTISAMPLED].concat();
    let is_masked_instead = key.state.blend_mode == BlendMode::AlphaToCoverage
        && shader.opacity().is_some()
        && !multisample.alpha_to_coverage_enabled;
    let constants = is_masked_instead.then_some((&*multisampled, 0.0));
    // Depth alone needs a fragment stage only to cut holes, or to be moved.
    let has_fragment = !targets.is_empty()
        || shader.opacity().is_some()
        || variant.ir().port(Port::DepthOffset).is_some();

    device::checked(device, || {
        let groups = pass
            .clone()
            .with_group(
                group,
                &bindings::layout_for(device, shader.layout(), stages),
            )
            .groups;
        let bind_group_layouts = &Vec::from_iter(groups.iter().map(Option::as_ref));
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts,
            ..Default::default()
        });
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&key.shader.to_string()),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            primitive: key.state.primitive(pass),
            depth_stencil: key.state.depth(pass),
            multisample,
            fragment: has_fragment.then(|| wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: constants.as_slice(),
                    ..Default::default()
                },
                targets: &targets,
            }),
            multiview_mask: None,
            cache,
        })
    })
}
