//! The `.mdag` file. Postcard knows fields by position, so a change here needs a new version.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::envelope::{Envelope, damaged};
use crate::backend::wgsl::{
    Estimates, Layout, SamplerBinding, Shader, ShaderHash, Slot, TextureBinding,
};
use crate::compile::{CompiledMaterial, Hoisting, Variant};
use crate::diagnostic::{Diagnostic, Error};
use crate::ir::Program;
use crate::ir::wire::WireInstruction;
use crate::material::wire::{WireParameter, WireProperties};
use crate::material::{
    AddressMode, Filter, Parameter, ParameterIndex, Properties, Sampler, ShadingModel,
};
use crate::value::{Rate, Type};

/// The version of the cooked format. It holds [`MATERIAL_IR_VERSION`](crate::ir::MATERIAL_IR_VERSION) 3.
pub const COOKED_VERSION: u32 = 1;

const COOKED: Envelope = Envelope {
    magic: *b"MDAG",
    version: COOKED_VERSION,
};

#[derive(Serialize, Deserialize)]
struct WireMaterial<'a> {
    properties: WireProperties,
    shading_model: Option<ShadingModel>,
    parameters: Vec<WireParameter>,
    hoisting: Hoisting,
    #[serde(borrow)]
    variants: Vec<WireVariant<'a>>,
}

#[derive(Serialize, Deserialize)]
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
    /// Instructions, texture samples and cost.
    estimates: [u32; 3],
    opacity: Option<Cow<'a, [u32]>>,
    layout: WireLayout,
}

#[derive(Serialize, Deserialize)]
struct WireLayout {
    view_group: u32,
    material_group: u32,
    uniform_size: u32,
    /// One for each result of the hoisted part.
    offsets: Vec<u32>,
    /// Binding and parameter.
    textures: Vec<(u32, u32)>,
    /// Binding, addressing along u and v, and the mag, min and mipmap filters.
    samplers: Vec<(u32, [AddressMode; 2], [Filter; 3])>,
}

impl CompiledMaterial {
    /// The contents of a `.mdag` file. It holds no warnings and no timings.
    pub fn to_cooked(&self) -> Vec<u8> {
        COOKED.seal(&WireMaterial {
            properties: self.properties().into(),
            shading_model: self.ir().shading_model(),
            parameters: WireParameter::list(self.parameters()),
            hoisting: self.hoisting,
            variants: self.variants.iter().map(WireVariant::new).collect(),
        })
    }

    /// Loads and verifies the contents of a `.mdag` file, with no front end and no compiling.
    pub fn from_cooked(bytes: &[u8]) -> Result<CompiledMaterial, Error> {
        let stored: WireMaterial<'_> = COOKED.open(bytes)?;
        if stored.variants.is_empty() {
            return Err(damaged("it has no variant").into());
        }
        let (properties, parameters) = (
            stored.properties.into(),
            WireParameter::load(stored.parameters)?,
        );
        let load =
            |variant: WireVariant<'_>| variant.load(&properties, stored.shading_model, &parameters);
        let variants = stored
            .variants
            .into_iter()
            .map(load)
            .collect::<Result<_, _>>()?;
        Ok(CompiledMaterial {
            variants,
            hoisting: stored.hoisting,
            warnings: Vec::new(),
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
            estimates: [instructions, texture_samples, cost],
            opacity: shader.opacity().map(Cow::from),
            layout: WireLayout::new(&shader.layout),
        }
    }

    fn load(
        self,
        properties: &Properties,
        shading_model: Option<ShadingModel>,
        parameters: &Arc<[Parameter]>,
    ) -> Result<Variant, Diagnostic> {
        let ir = WireInstruction::load(
            &self.ir,
            properties.clone(),
            shading_model,
            parameters.clone(),
        )?;
        let uniforms = WireInstruction::load(
            &self.uniforms,
            Properties::default(),
            None,
            parameters.clone(),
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
        let [instructions, texture_samples, cost] = self.estimates;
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
            ir,
            shader: Shader {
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
                },
                opacity: self.opacity.map(Cow::into_owned),
                map: None,
            },
        })
    }
}

impl WireLayout {
    fn new(layout: &Layout) -> WireLayout {
        let sampler = |&SamplerBinding {
                           binding,
                           sampler: own,
                       }| {
            (
                binding,
                [own.address_u, own.address_v],
                [own.mag_filter, own.min_filter, own.mipmap_filter],
            )
        };
        WireLayout {
            view_group: layout.view_group,
            material_group: layout.material_group,
            uniform_size: layout.uniform_size,
            offsets: layout.slots.iter().map(|slot| slot.offset).collect(),
            textures: layout
                .textures
                .iter()
                .map(|own| (own.binding, own.parameter.0))
                .collect(),
            samplers: layout.samplers.iter().map(sampler).collect(),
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
        let is_texture = |&(_, index): &(u32, u32)| {
            uniforms.parameters().get(index as usize).map(Parameter::ty) == Some(Type::Texture2d)
        };
        if !self.textures.iter().all(is_texture) {
            return Err(damaged("a texture binding names no texture"));
        }
        let texture = |(binding, index)| TextureBinding {
            binding,
            parameter: ParameterIndex(index),
        };
        let sampler = |(
            binding,
            [address_u, address_v],
            [mag_filter, min_filter, mipmap_filter],
        ): (_, [_; 2], [_; 3])| SamplerBinding {
            binding,
            sampler: Sampler {
                address_u,
                address_v,
                mag_filter,
                min_filter,
                mipmap_filter,
            },
        };
        Ok(Layout {
            view_group: self.view_group,
            material_group: self.material_group,
            uniform_size: self.uniform_size,
            slots,
            textures: self.textures.into_iter().map(texture).collect(),
            samplers: self.samplers.into_iter().map(sampler).collect(),
        })
    }
}
