//! A compiled material as the cooked file holds it. `sections.rs` says how these types grow.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::embedded::{self, Embedded, ImageHash, ImagePool, ImageUse};
use super::envelope::damaged;
use crate::backend::wgsl::{
    Binding, Estimates, FixedLayout, Layout, SamplerBinding, Sampling, Shader, ShaderHash, Slot,
    TextureBinding,
};
use crate::compile::{CompiledMaterial, Hoisting, Variant};
use crate::diagnostic::Diagnostic;
use crate::ir::Program;
use crate::ir::wire::WireInstruction;
use crate::material::wire::{WireInterface, WireParameter, WireProperties, WireSampler};
use crate::material::{Interface, Parameter, ParameterIndex, Properties, Scope, ShadingModel};
use crate::value::Rate;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WireMaterial<'a> {
    properties: WireProperties,
    shading_model: Option<ShadingModel>,
    parameters: Vec<WireParameter>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    images: Vec<ImageUse>,
    #[serde(default, skip_serializing_if = "WireInterface::is_empty")]
    interface: WireInterface,
    hoisting: Hoisting,
    #[serde(borrow)]
    variants: Vec<WireVariant<'a>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WireVariant<'a> {
    keys: Vec<Vec<(u32, bool)>>,
    reason: &'a str,
    ir: Vec<WireInstruction>,
    /// The hoisted part. It is stored, and not split off again, because it has to match the text.
    uniforms: Vec<WireInstruction>,
    library: &'a str,
    entry_points: &'a str,
    prefix: &'a str,
    hash: [u8; 16],
    estimates: WireEstimates,
    opacity: Option<Cow<'a, [u32]>>,
    layout: WireLayout,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WireEstimates {
    instructions: u32,
    texture_samples: u32,
    cost: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    vertex_cost: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    prepare_cost: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    light_cost: u32,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WireLayout {
    view_group: u32,
    material_group: u32,
    uniform_size: u32,
    /// One for each result of the hoisted part.
    offsets: Vec<u32>,
    textures: Vec<WireTextureBinding>,
    samplers: Vec<WireSamplerBinding>,
    /// The parameters that are read from the object, the frame and the vertex, by first use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    scoped: Vec<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    vertex_bindings: Vec<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    binding: Binding,
    #[serde(default, skip_serializing_if = "is_default")]
    texture_sets: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    fixed: Option<FixedLayout>,
    #[serde(default, skip_serializing_if = "is_default")]
    sampling: Sampling,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WireTextureBinding {
    binding: u32,
    parameter: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WireSamplerBinding {
    binding: u32,
    sampler: WireSampler,
}

impl<'a> WireMaterial<'a> {
    /// The material, and apart from it the images that it embeds.
    pub fn new(material: &'a CompiledMaterial, pool: &ImagePool) -> (Self, Vec<Embedded>) {
        let mut parameters = material.parameters().to_vec();
        let (images, embedded) = embedded::detach(&mut parameters, pool);
        let stored = WireMaterial {
            properties: material.properties().into(),
            shading_model: material.ir().shading_model(),
            parameters: WireParameter::list(&parameters),
            images,
            interface: WireInterface::new(&material.ir().interface),
            hoisting: material.hoisting,
            variants: material.variants.iter().map(WireVariant::new).collect(),
        };
        (stored, embedded)
    }

    /// The inverse of [`WireMaterial::new`], verified.
    pub fn load(
        self,
        image: impl FnMut(ImageHash) -> Result<Option<Arc<[u8]>>, Diagnostic>,
    ) -> Result<CompiledMaterial, Diagnostic> {
        if self.variants.is_empty() {
            return Err(damaged("it has no variant"));
        }
        let properties = self.properties.into();
        let mut parameters = WireParameter::load(self.parameters)?;
        let warnings = embedded::attach(Arc::make_mut(&mut parameters), &self.images, image)?;
        let interface = self.interface.load()?;
        let load = |variant: WireVariant<'_>| {
            variant.load(&properties, self.shading_model, &parameters, &interface)
        };
        let variants: Result<_, _> = self.variants.into_iter().map(load).collect();
        Ok(CompiledMaterial {
            variants: variants?,
            hoisting: self.hoisting,
            warnings,
        })
    }
}

impl<'a> WireVariant<'a> {
    fn new(variant: &'a Variant) -> WireVariant<'a> {
        let shader = &variant.shader;
        let (library, entry_points) = shader.wgsl.split_at(shader.library_len);
        let Estimates {
            instructions,
            texture_samples,
            cost,
            vertex_cost,
            prepare_cost,
            light_cost,
        } = shader.estimates;
        WireVariant {
            keys: variant
                .keys
                .iter()
                .map(|key| key.iter().map(|&(switch, on)| (switch.0, on)).collect())
                .collect(),
            reason: &variant.reason,
            ir: WireInstruction::list(&variant.ir),
            uniforms: WireInstruction::list(&shader.uniforms),
            library,
            entry_points,
            prefix: &shader.prefix,
            hash: shader.hash.0.to_le_bytes(),
            estimates: WireEstimates {
                instructions,
                texture_samples,
                cost,
                vertex_cost,
                prepare_cost,
                light_cost,
            },
            opacity: shader.opacity().map(Cow::from),
            layout: WireLayout::new(&shader.layout),
        }
    }

    fn load(
        self,
        properties: &Properties,
        shading_model: Option<ShadingModel>,
        parameters: &Arc<[Parameter]>,
        interface: &Interface,
    ) -> Result<Variant, Diagnostic> {
        let ir = WireInstruction::load(
            &self.ir,
            properties.clone(),
            shading_model,
            parameters.clone(),
            interface.clone(),
        )?;
        let uniforms = WireInstruction::load(
            &self.uniforms,
            Properties::default(),
            None,
            parameters.clone(),
            Interface::default(),
        )?;
        if uniforms
            .instructions()
            .iter()
            .any(|step| step.rate() == Rate::Varying || step.ty().width() == 0)
        {
            return Err(damaged("its hoisted part is not uniform"));
        }
        let is_switch = |&(index, _): &(u32, bool)| {
            parameters
                .get(index as usize)
                .is_some_and(Parameter::is_static_switch)
        };
        if !self.keys.iter().flatten().all(is_switch) {
            return Err(damaged("a variant's key names no static switch"));
        }
        let WireEstimates {
            instructions,
            texture_samples,
            cost,
            vertex_cost,
            prepare_cost,
            light_cost,
        } = self.estimates;
        Ok(Variant {
            keys: self
                .keys
                .iter()
                .map(|key| {
                    key.iter()
                        .map(|&(switch, on)| (ParameterIndex(switch), on))
                        .collect()
                })
                .collect(),
            reason: self.reason.to_owned(),
            compile_time: Duration::ZERO,
            shader: Shader {
                externs: ir.called_externs(),
                hosted: Default::default(),
                wgsl: [self.library, self.entry_points].concat(),
                library_len: self.library.len(),
                prefix: self.prefix.to_owned(),
                hash: ShaderHash(u128::from_le_bytes(self.hash)),
                layout: self.layout.load(&uniforms)?,
                uniforms,
                estimates: Estimates {
                    instructions,
                    texture_samples,
                    cost,
                    vertex_cost,
                    prepare_cost,
                    light_cost,
                },
                opacity: self.opacity.map(Cow::into_owned),
                map: None,
            },
            ir,
        })
    }
}

impl WireLayout {
    fn new(layout: &Layout) -> WireLayout {
        let texture = |own: &TextureBinding| WireTextureBinding {
            binding: own.binding,
            parameter: own.parameter.0,
        };
        let sampler = |own: &SamplerBinding| WireSamplerBinding {
            binding: own.binding,
            sampler: own.sampler.into(),
        };
        WireLayout {
            view_group: layout.view_group,
            material_group: layout.material_group,
            uniform_size: layout.uniform_size,
            offsets: layout.slots.iter().map(|slot| slot.offset).collect(),
            textures: layout.textures.iter().map(texture).collect(),
            samplers: layout.samplers.iter().map(sampler).collect(),
            scoped: Scope::ALL
                .iter()
                .flat_map(|&scope| layout.loads(scope))
                .map(|index| index.0)
                .collect(),
            vertex_bindings: layout.vertex_bindings.clone(),
            binding: layout.binding,
            texture_sets: layout.texture_sets,
            fixed: layout.fixed,
            sampling: layout.sampling,
        }
    }

    fn load(self, uniforms: &Program) -> Result<Layout, Diagnostic> {
        let slot = |(value, &offset)| Slot {
            ty: uniforms[value].ty(),
            offset,
        };
        let slots: Vec<_> = uniforms.results().zip(&self.offsets).map(slot).collect();
        let size = u64::from(self.uniform_size);
        let fits = |slot: &Slot| {
            slot.offset.is_multiple_of(4) && u64::from(slot.offset) + u64::from(slot.size()) <= size
        };
        // The upper bound keeps a false size from becoming an allocation.
        let is_sized = size.is_multiple_of(16) && size <= 16 * slots.len() as u64;
        if uniforms.results().count() != self.offsets.len() || !is_sized || !slots.iter().all(fits)
        {
            return Err(damaged("its uniforms do not fit their buffer"));
        }
        if self.texture_sets > crate::limits::TEXTURE_SETS {
            return Err(damaged("it has too many texture sets"));
        }
        let texture = |own: &WireTextureBinding| {
            TextureBinding::new(
                own.binding,
                ParameterIndex(own.parameter),
                uniforms.parameters(),
            )
            .ok_or_else(|| damaged("a texture binding names no texture"))
        };
        let sampler = |own: WireSamplerBinding| SamplerBinding {
            binding: own.binding,
            sampler: own.sampler.into(),
        };
        let mut layout = Layout {
            view_group: self.view_group,
            material_group: self.material_group,
            uniform_size: self.uniform_size,
            slots,
            textures: self
                .textures
                .iter()
                .map(texture)
                .collect::<Result<_, _>>()?,
            samplers: self.samplers.into_iter().map(sampler).collect(),
            buffers: Vec::new(),
            attributes: Vec::new(),
            vertex_bindings: self.vertex_bindings,
            binding: self.binding,
            texture_sets: self.texture_sets,
            fixed: self.fixed,
            sampling: self.sampling,
        };
        let parameters = uniforms.parameters();
        let scope_of = |&index: &u32| parameters.get(index as usize).map(|own| own.scope);
        if self
            .scoped
            .iter()
            .any(|index| scope_of(index).is_none_or(|scope| scope.is_material()))
        {
            return Err(damaged("a buffer names no parameter of its scope"));
        }
        for &scope in Scope::ALL {
            let loads = self
                .scoped
                .iter()
                .filter(|index| scope_of(index) == Some(scope));
            layout.add_scope(
                scope,
                &Vec::from_iter(loads.map(|&index| ParameterIndex(index))),
                parameters,
            );
        }
        Ok(layout)
    }
}
