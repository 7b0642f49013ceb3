//! All that Bevy's pipelines take from one variant of a material, and what they cannot take.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use bevy::asset::uuid::Uuid;
use bevy::prelude::*;
use bevy::render::render_resource::{
    BindGroupLayoutDescriptor, BindingType, BufferBindingType, ShaderStages, WgpuLimits,
};
use matdag::backend::wgsl::{Binding, Sampling};
use matdag::{
    Code, Cull, DepthTest, Diagnostic, Domain, Instance, Layer, Port, ShadingModel, Variant,
};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::vertex::{DEFAULTS_BINDING, Input};
use crate::{bind_group, wgsl};

/// Materials with equal programs share their pipelines.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Program {
    pub shader: Handle<Shader>,
    pub layout: BindGroupLayoutDescriptor,
    pub inputs: Vec<Input>,
    pub is_lit: bool,
    /// Whether a pass of depth alone needs the fragment stage.
    pub shapes_depth: bool,
    pub offsets_depth: bool,
    pub cull: Cull,
    pub writes_depth: bool,
    pub depth_test: DepthTest,
    pub depth_bias: i32,
    pub depth_slope_bias_bits: u32,
    pub limits: WgpuLimits,
}

#[derive(Debug)]
pub(crate) struct HostedVariant {
    pub program: Arc<Program>,
    wgsl: String,
}

impl HostedVariant {
    /// Bevy quits at the first error of wgpu, so what wgpu would refuse is refused here.
    pub fn new(variant: &Variant, limits: &WgpuLimits) -> Result<HostedVariant, Diagnostic> {
        check_options(variant)?;
        validate(variant.shader().wgsl())?;
        let (properties, inputs) = (variant.ir().properties(), Input::all(variant));
        let wgsl = wgsl::module(variant, &inputs);
        let mut hasher = DefaultHasher::new();
        wgsl.hash(&mut hasher);
        let offsets_depth = variant.ir().port(Port::DepthOffset).is_some();
        let program = Program {
            shader: Uuid::from_u64_pair(u64::from_be_bytes(*b"matdag  "), hasher.finish()).into(),
            layout: bind_group::layout(variant.shader().layout()),
            inputs,
            is_lit: variant.ir().shading_model() == Some(ShadingModel::Standard),
            shapes_depth: offsets_depth || variant.shader().opacity().is_some(),
            offsets_depth,
            cull: properties.cull(),
            writes_depth: properties.writes_depth(),
            depth_test: properties.render_state.depth_test,
            depth_bias: properties.render_state.depth_bias,
            depth_slope_bias_bits: properties.render_state.depth_slope_bias.to_bits(),
            limits: limits.clone(),
        };
        program.check_limits(variant)?;
        Ok(HostedVariant {
            program: Arc::new(program),
            wgsl,
        })
    }

    pub fn add_shader(&self, shaders: &mut Assets<Shader>) {
        let id = self.program.shader.id();
        if !shaders.contains(id) {
            let shader = Shader::from_wgsl(self.wgsl.clone(), format!("matdag/{id}.wgsl"));
            shaders.insert(id, shader).expect("a UUID never expires");
        }
    }
}

impl Program {
    fn check_limits(&self, variant: &Variant) -> Result<(), Diagnostic> {
        let (limits, layout) = (&self.limits, variant.shader().layout());
        let attributes = self.inputs.last().map_or(0, |last| last.location + 1);
        check(
            "vertex attributes",
            attributes,
            limits.max_vertex_attributes,
        )?;
        let varyings = wgsl::varying_count(variant.shader());
        check(
            "varyings",
            varyings,
            limits.max_inter_stage_shader_variables,
        )?;
        let sizes = layout.buffers.iter().map(|buffer| buffer.size());
        let largest = sizes.fold(layout.uniform_size, u32::max);
        let most = limits.max_uniform_buffer_binding_size;
        check("bytes of uniforms", largest, most)?;
        // A fixed layout can number its samplers, which come last, that high.
        let bindings = layout.samplers.last().map_or(0, |last| last.binding + 1);
        check("bindings", bindings, DEFAULTS_BINDING)?;
        self.check_bindings(std::slice::from_ref(&self.layout))
    }

    /// Refuses bind groups that together pass the device's limits for a stage.
    pub fn check_bindings(&self, groups: &[BindGroupLayoutDescriptor]) -> Result<(), Diagnostic> {
        for stage in [ShaderStages::VERTEX, ShaderStages::FRAGMENT] {
            let (mut textures, mut samplers, mut buffers) = (0, 0, 0);
            let entries = groups.iter().flat_map(|group| &group.entries);
            // Binding arrays have limits of their own.
            for entry in entries.filter(|own| own.visibility.contains(stage) && own.count.is_none())
            {
                match entry.ty {
                    BindingType::Texture { .. } => textures += 1,
                    BindingType::Sampler(_) => samplers += 1,
                    BindingType::Buffer {
                        ty: BufferBindingType::Uniform,
                        ..
                    } => buffers += 1,
                    _ => {}
                }
            }
            let limits = &self.limits;
            check(
                "textures",
                textures,
                limits.max_sampled_textures_per_shader_stage,
            )?;
            check("samplers", samplers, limits.max_samplers_per_shader_stage)?;
            check(
                "uniform buffers",
                buffers,
                limits.max_uniform_buffers_per_shader_stage,
            )?;
        }
        Ok(())
    }
}

fn check(what: &str, count: u32, limit: impl Into<u64>) -> Result<(), Diagnostic> {
    let limit = limit.into();
    if u64::from(count) <= limit {
        return Ok(());
    }
    let message = format!("the shader needs {count} {what}, and the device has {limit}");
    Err(Diagnostic::error(Code::Limit, message))
}

fn check_options(variant: &Variant) -> Result<(), Diagnostic> {
    if variant.ir().domain() != Domain::Surface {
        return Err(Diagnostic::error(
            Code::NoMaterial,
            "it is a lambda, and has no surface to draw",
        ));
    }
    let (shader, layout) = (variant.shader(), variant.shader().layout());
    let flag = match () {
        _ if !shader.prefix().is_empty() => "--prefix",
        _ if layout.binding != Binding::Uniform => "--binding table",
        _ if layout.sampling != Sampling::Implicit => "--sampling gradient",
        _ => return Ok(()),
    };
    let message = format!("Bevy cannot draw a material that was cooked with `{flag}`");
    Err(Diagnostic::error(Code::Unsupported, message).with_help("cook it without"))
}

fn validate(wgsl: &str) -> Result<(), Diagnostic> {
    let refusal = |cause| {
        Diagnostic::error(
            Code::Unsupported,
            format!("Bevy's naga refuses the shader: {cause}"),
        )
    };
    let module =
        naga::front::wgsl::parse_str(wgsl).map_err(|error| refusal(error.emit_to_string(wgsl)))?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::default());
    let checked = validator.validate(&module);
    checked
        .map(drop)
        .map_err(|error| refusal(error.emit_to_string(wgsl)))
}

/// A warning for each thing that Bevy leaves out of the material.
pub(crate) fn losses(instance: &Instance) -> Vec<Diagnostic> {
    let on = instance.layers();
    let unknown = [Layer::Sheen, Layer::Iridescence, Layer::Dispersion];
    let layers = unknown.into_iter().filter(|&layer| on.contains(layer));
    let layers = layers.map(|layer| format!("Bevy's lighting has no {layer}"));
    let externs = instance
        .shader()
        .externs()
        .filter(|own| !wgsl::defines(own));
    let externs = externs.map(|own| format!("the extern `{}` gives its fallback", own.name));
    let name = &instance.material().properties().name;
    let warning = |loss| Diagnostic::warning(Code::Dropped, format!("in `{name}`, {loss}"));
    layers.chain(externs).map(warning).collect()
}
