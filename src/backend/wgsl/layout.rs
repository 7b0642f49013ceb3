//! The material's bind group, and the packing of its uniforms.

use super::{Binding, CompileOptions, FixedLayout, Sampling, ShaderHash};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::split::{Bound, Split};
use crate::material::{Parameter, ParameterIndex, Sampler, Scope, TextureShape, VertexSemantic};
use crate::value::Type;

/// What a shader binds. Parameters that it does not use are absent.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layout {
    /// The bind group in which the entry points find the view (binding 0) and the object (1).
    pub view_group: u32,
    /// The bind group of everything below.
    pub material_group: u32,
    /// The bytes of the uniform buffer, a multiple of 16. With 0 there is no buffer.
    pub uniform_size: u32,
    /// The values in the buffer.
    pub slots: Vec<Slot>,
    /// The textures, from binding 1 on.
    pub textures: Vec<TextureBinding>,
    /// The samplers, after the textures. No two are equal.
    pub samplers: Vec<SamplerBinding>,
    /// The buffers of the object's parameters and of the global ones, after the samplers.
    pub buffers: Vec<ScopeBuffer>,
    /// The named vertex attributes.
    pub attributes: Vec<NamedAttribute>,
    /// The bindings of the material's group that the vertex stage uses, in order.
    pub vertex_bindings: Vec<u32>,
    /// Whether the uniforms and the object's values are rows of storage buffers.
    pub binding: Binding,
    /// The length of the binding array of each texture, or 0 if they are single.
    pub texture_sets: u32,
    /// The bind group layout that it shares with all materials. That numbers the bindings.
    pub fixed: Option<FixedLayout>,
    /// Whether the host gives the derivatives of the inputs.
    pub sampling: Sampling,
}

/// A uniform buffer that holds the values of one scope twice: for this frame, and then for the
/// one before, which only the position offset reads.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScopeBuffer {
    /// [`Scope::Object`] or [`Scope::Global`].
    pub scope: Scope,
    /// Its number in the material's group.
    pub binding: u32,
    /// The bytes of one frame, a multiple of 16.
    pub frame_size: u32,
    /// Each parameter with its place in a frame.
    pub values: Vec<(ParameterIndex, Slot)>,
}

impl ScopeBuffer {
    /// Its size in bytes.
    pub const fn size(&self) -> u32 {
        2 * self.frame_size
    }
}

/// A parameter of [`Scope::Vertex`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NamedAttribute {
    /// Its location in the vertex stage, after those of the [`VertexSemantic`]s.
    pub location: u32,
    /// The parameter that gives its name, type and default.
    pub parameter: ParameterIndex,
}

/// A value in the uniform buffer. Lanes are little-endian `f32`; an integer is an `i32`, and a
/// boolean a `u32` that is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slot {
    /// Its type.
    pub ty: Type,
    /// Its position in bytes.
    pub offset: u32,
}

impl Slot {
    /// Its size in bytes.
    pub const fn size(self) -> u32 {
        4 * self.ty.width() as u32
    }
}

/// A texture of filterable floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextureBinding {
    /// Its number in the material's group.
    pub binding: u32,
    /// The parameter that describes it.
    pub parameter: ParameterIndex,
    /// The dimension of its view.
    pub shape: TextureShape,
}

impl TextureBinding {
    /// `None` unless the parameter is one of these, and a texture.
    pub(crate) fn new(
        binding: u32,
        parameter: ParameterIndex,
        parameters: &[Parameter],
    ) -> Option<TextureBinding> {
        let shape = TextureShape::of(parameters.get(parameter.index())?.ty())?;
        Some(TextureBinding {
            binding,
            parameter,
            shape,
        })
    }
}

/// A filtering sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SamplerBinding {
    /// Its number in the material's group.
    pub binding: u32,
    /// Its description.
    pub sampler: Sampler,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ResourceKind {
    Buffer,
    Texture,
    Sampler,
}

/// Anything that the complete module binds.
#[derive(Clone, Copy)]
pub(crate) struct Resource {
    pub kind: ResourceKind,
    pub group: u32,
    pub binding: u32,
    /// Its number among those of its kind, for the languages that have no groups.
    pub index: u32,
}

/// The names of the buffers, by their [`Resource::index`].
pub(crate) const BUFFERS: [&str; 5] = ["view", "object", "uniforms", "object_values", "globals"];

impl Layout {
    /// The number of the uniform buffer in the material's group.
    pub const UNIFORM_BINDING: u32 = 0;

    pub(super) fn new(split: &Split, options: &CompileOptions) -> Result<Layout, Diagnostic> {
        let mut slots: Vec<Slot> = split
            .fillings()
            .iter()
            .map(|write| Slot {
                ty: write.ty,
                offset: 0,
            })
            .collect();
        let uniform_size = pack(&mut slots);
        let textures = split.textures.iter().zip(1..);
        let samplers = split.samplers.iter().zip(1 + split.textures.len() as u32..);
        let mut layout = Layout {
            view_group: options.view_group,
            material_group: options.material_group,
            uniform_size,
            slots,
            textures: textures
                .filter_map(|(&parameter, binding)| {
                    TextureBinding::new(binding, parameter, &split.uniforms.parameters)
                })
                .collect(),
            samplers: samplers
                .map(|(&(sampler, _), binding)| SamplerBinding { binding, sampler })
                .collect(),
            buffers: Vec::new(),
            attributes: Vec::new(),
            vertex_bindings: Vec::new(),
            binding: options.binding,
            texture_sets: if split.textures.is_empty() {
                0
            } else {
                options.texture_sets
            },
            fixed: options.fixed_layout,
            sampling: options.sampling,
        };
        if let Some(fixed) = options.fixed_layout {
            layout.fit_into(fixed)?;
        }
        for &scope in Scope::ALL {
            layout.add_scope(scope, split.loaded(scope), &split.uniforms.parameters);
        }
        Ok(layout)
    }

    /// Moves the textures and samplers to their places in a fixed layout.
    fn fit_into(&mut self, fixed: FixedLayout) -> Result<(), Diagnostic> {
        let fit = |kind: &str, own: Vec<&mut u32>, places: Vec<u32>| {
            let (count, room) = (own.len(), places.len());
            own.into_iter()
                .zip(places)
                .for_each(|(own, place)| *own = place);
            let excess = || {
                format!(
                    "the shader has {count} bindings of type {kind}, and the fixed layout has {room}"
                )
            };
            (count <= room)
                .then_some(())
                .ok_or_else(|| Diagnostic::error(Code::Limit, excess()))
        };
        for &shape in TextureShape::ALL {
            let own = self.textures.iter_mut().filter(|own| own.shape == shape);
            let places = fixed.texture_bindings().filter(|place| place.1 == shape);
            fit(
                shape.ty().name(),
                own.map(|own| &mut own.binding).collect(),
                places.map(|place| place.0).collect(),
            )?;
        }
        let own = self.samplers.iter_mut().map(|own| &mut own.binding);
        fit(
            Type::Sampler.name(),
            own.collect(),
            fixed.sampler_bindings().collect(),
        )
    }

    /// The bytes of an instance's row in a table: its uniforms and then, with texture sets, the
    /// number of its set as a `u32`. With 0 there is no table.
    pub const fn row_size(&self) -> u32 {
        self.uniform_size + if self.texture_sets > 0 { 16 } else { 0 }
    }

    /// Whether a binding of the material's group is a storage buffer. The tables are, and so are the
    /// globals beside binding arrays, whose group can hold no uniform buffer.
    pub fn is_storage(&self, binding: u32) -> bool {
        let holds = |scope| self.scope_binding(scope) == Some(binding);
        let has_rows = binding == Layout::UNIFORM_BINDING || holds(Scope::Object);
        self.binding == Binding::Table && has_rows || self.texture_sets > 0 && holds(Scope::Global)
    }

    /// The binding of a scope's buffer. A fixed layout has one, used or not.
    pub(crate) fn scope_binding(&self, scope: Scope) -> Option<u32> {
        let fixed = self.fixed.map(|_| scope as u32);
        fixed.or_else(|| Some(self.buffer(scope)?.binding))
    }

    /// One more than the highest binding that it can have.
    pub(super) fn binding_count(&self) -> u32 {
        let own = 1 + self.textures.len() + self.samplers.len() + self.buffers.len();
        self.fixed
            .map_or(own as u32, |fixed| fixed.sampler_bindings().end)
    }

    /// Lays out the parameters that a shader `loads` from one scope other than the material's.
    pub(crate) fn add_scope(
        &mut self,
        scope: Scope,
        loads: &[ParameterIndex],
        parameters: &[Parameter],
    ) {
        if scope == Scope::Vertex {
            let attributes = loads.iter().zip(VertexSemantic::ALL.len() as u32..);
            self.attributes
                .extend(attributes.map(|(&parameter, location)| NamedAttribute {
                    location,
                    parameter,
                }));
        } else if !loads.is_empty() {
            let slot = |index: &ParameterIndex| Slot {
                ty: parameters[index.index()].ty(),
                offset: 0,
            };
            let mut slots: Vec<Slot> = loads.iter().map(slot).collect();
            self.buffers.push(ScopeBuffer {
                scope,
                binding: self
                    .scope_binding(scope)
                    .unwrap_or_else(|| self.binding_count()),
                frame_size: pack(&mut slots),
                values: loads.iter().copied().zip(slots).collect(),
            });
        }
    }

    /// The inverse of [`Layout::add_scope`].
    pub(crate) fn loads(&self, scope: Scope) -> Vec<ParameterIndex> {
        match self.buffer(scope) {
            Some(buffer) => buffer.values.iter().map(|value| value.0).collect(),
            None if scope == Scope::Vertex => self.attributes.iter().map(|x| x.parameter).collect(),
            None => Vec::new(),
        }
    }

    /// The buffer of the object's parameters or of the global ones, if the shader reads any.
    pub fn buffer(&self, scope: Scope) -> Option<&ScopeBuffer> {
        self.buffers.iter().find(|buffer| buffer.scope == scope)
    }

    /// The bindings behind these loads, in order.
    pub(super) fn bindings(&self, loads: impl IntoIterator<Item = Bound>) -> Vec<u32> {
        let binding = |bound| match bound {
            Bound::Texture(n) => Some(self.textures[n as usize].binding),
            Bound::Sampler(n) => Some(self.samplers[n as usize].binding),
            Bound::Value(Scope::Material, _) => Some(Layout::UNIFORM_BINDING),
            Bound::Value(scope, _) => self.buffer(scope).map(|buffer| buffer.binding),
        };
        let mut bindings: Vec<u32> = loads.into_iter().filter_map(binding).collect();
        if self.texture_sets > 0
            && self
                .textures
                .iter()
                .any(|own| bindings.contains(&own.binding))
        {
            bindings.push(Layout::UNIFORM_BINDING);
        }
        bindings.sort_unstable();
        bindings.dedup();
        bindings
    }

    /// The view, the object and then the material's resources.
    pub(crate) fn resources(&self) -> impl Iterator<Item = Resource> {
        let resource = |kind, group, binding, index| Resource {
            kind,
            group,
            binding,
            index,
        };
        let group = self.material_group;
        let buffers = [
            (self.view_group, 0),
            (self.view_group, 1),
            (group, Layout::UNIFORM_BINDING),
        ];
        let buffers = buffers
            .into_iter()
            .zip(0..2 + u32::from(self.row_size() > 0));
        let (textures, samplers) = (self.textures.iter().zip(0..), self.samplers.iter().zip(0..));
        buffers
            .map(move |((group, binding), at)| resource(ResourceKind::Buffer, group, binding, at))
            .chain(
                textures.map(move |(x, at)| resource(ResourceKind::Texture, group, x.binding, at)),
            )
            .chain(
                samplers.map(move |(x, at)| resource(ResourceKind::Sampler, group, x.binding, at)),
            )
            .chain(self.buffers.iter().map(move |x| {
                resource(
                    ResourceKind::Buffer,
                    group,
                    x.binding,
                    x.scope.buffer_index(),
                )
            }))
    }

    /// Equal for layouts that can share a bind group layout and a way of filling the buffer.
    pub fn hash(&self) -> ShaderHash {
        ShaderHash::of_layout(self)
    }
}

impl Scope {
    /// The place of its buffer in [`BUFFERS`].
    pub(super) const fn buffer_index(self) -> u32 {
        2 + self as u32
    }
}

/// Gives each slot its offset, and returns the size. The widest go first, and scalars fill the
/// gaps that alignment leaves after vectors of three.
fn pack(slots: &mut [Slot]) -> u32 {
    let count = |width| slots.iter().filter(|slot| slot.ty.width() == width).count() as u32;
    let threes = 16 * count(4);
    let twos = threes + 16 * count(3);
    let ones = twos + 8 * count(2);
    let mut gaps = (threes + 12..twos).step_by(16);
    let mut next = [ones, twos, threes, 0];
    for slot in slots {
        let width = slot.ty.width();
        let gap = if width == 1 { gaps.next() } else { None };
        slot.offset = gap.unwrap_or_else(|| {
            let stride = slot.size().next_power_of_two();
            next[width - 1] += stride;
            next[width - 1] - stride
        });
    }
    next[0].next_multiple_of(16)
}
