//! The reflection as JSON holds it. `docs/shaders.md` describes the keys.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;

use super::{CompiledMaterial, Variant};
use crate::backend::wgsl::targets::names::{self, Pair};
use crate::backend::wgsl::{
    self, BUFFERS, Resource, ResourceKind, Shader, ShaderHash, custom_field,
};
use crate::ir::{InstructionKind, MATERIAL_IR_VERSION, Program};
use crate::material::{
    AddressMode, BlendMode, Cull, DepthTest, Domain, Extern, Filter, Layer, Parameter,
    ParameterIndex, ParameterKind, Port, Scope, ShadingModel, TextureEncoding, TextureSemantic,
    TextureShape, VertexSemantic,
};
use crate::value::{Type, Value};

#[derive(Serialize)]
struct Reflection<'a> {
    name: &'a str,
    ir_version: u32,
    domain: Domain,
    shading_model: Option<ShadingModel>,
    blend_mode: BlendMode,
    alpha_cutoff: f32,
    double_sided: bool,
    cull: Cull,
    depth_write: bool,
    depth_test: DepthTest,
    depth_bias: i32,
    depth_slope_bias: f32,
    sort_order: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_position_offset: Option<f32>,
    #[serde(flatten)]
    default_variant: Interface<'a>,
    output_hashes: BTreeMap<&'static str, ShaderHash>,
    parameters: Vec<ParameterEntry<'a>>,
    permutation_budget: Option<u32>,
    variants: Vec<VariantEntry<'a>>,
}

/// What differs between variants.
#[derive(Serialize)]
struct Interface<'a> {
    hash: ShaderHash,
    layout_hash: ShaderHash,
    layers: Vec<Layer>,
    vertex_semantics: Vec<VertexSemantic>,
    vertex_attributes: Vec<Attribute>,
    estimates: Estimates,
    opacity: Opacity<'a>,
    uniform_size: u32,
    uniforms: Vec<Uniform<'a>>,
    textures: Vec<Texture<'a>>,
    samplers: Vec<Sampler>,
    bindings: Vec<Binding>,
    vertex_bindings: &'a [u32],
    buffers: Vec<Buffer<'a>>,
    named_attributes: Vec<NamedAttribute<'a>>,
    ports: Vec<Port>,
    custom_outputs: Vec<CustomOutput<'a>>,
    externs: Vec<ExternEntry<'a>>,
    depth_semantics: Vec<VertexSemantic>,
    binding: wgsl::Binding,
    row_size: u32,
    texture_sets: u32,
    fixed_layout: Option<wgsl::FixedLayout>,
    sampling: wgsl::Sampling,
    gradients: Vec<&'a str>,
    default_uniforms: String,
    entry_points: BTreeMap<wgsl::Stage, Names>,
    glsl_pairs: Vec<Pair>,
}

#[derive(Serialize)]
struct Buffer<'a> {
    scope: Scope,
    binding: u32,
    size: u32,
    frame_size: u32,
    values: Vec<Uniform<'a>>,
}

#[derive(Serialize)]
struct NamedAttribute<'a> {
    name: &'a str,
    location: u32,
    r#type: Type,
}

#[derive(Serialize)]
struct CustomOutput<'a> {
    name: &'a str,
    field: String,
    r#type: Type,
}

#[derive(Serialize)]
struct ExternEntry<'a> {
    name: &'a str,
    inputs: Vec<ExternInput<'a>>,
    r#type: Type,
}

#[derive(Serialize)]
struct ExternInput<'a> {
    name: &'a str,
    r#type: Type,
}

impl<'a> ExternEntry<'a> {
    fn new(own: &'a Extern) -> ExternEntry<'a> {
        let input = |(name, ty): &'a (String, Type)| ExternInput { name, r#type: *ty };
        ExternEntry {
            name: &own.name,
            inputs: own.inputs.iter().map(input).collect(),
            r#type: own.ty,
        }
    }
}

#[derive(Serialize)]
struct VariantEntry<'a> {
    keys: Vec<BTreeMap<&'a str, bool>>,
    reason: &'a str,
    #[serde(flatten)]
    interface: Interface<'a>,
}

#[derive(Serialize)]
struct ParameterEntry<'a> {
    name: &'a str,
    r#type: &'static str,
    default: Option<Plain<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<&'a [String]>,
    label: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    color: bool,
    min: Option<f32>,
    max: Option<f32>,
    scope: Scope,
    #[serde(skip_serializing_if = "Option::is_none")]
    footprint: Option<f32>,
    used: bool,
    offset: Option<u32>,
    size: Option<u32>,
}

/// A value as an asset spells it.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Plain<'a> {
    Bool(bool),
    Int(i32),
    Float(f32),
    Vector(Vec<f32>),
    Text(Cow<'a, str>),
    List(Cow<'a, [String]>),
}

impl Plain<'_> {
    pub fn new(value: Value) -> Self {
        match value {
            Value::Bool(x) => Plain::Bool(x),
            Value::Int(x) => Plain::Int(x),
            Value::Float(x) => Plain::Float(x),
            _ => Plain::Vector(value.components().collect()),
        }
    }
}

#[derive(Serialize)]
struct Attribute {
    semantic: VertexSemantic,
    location: u32,
    r#type: Type,
}

#[derive(Serialize)]
struct Estimates {
    instructions: u32,
    texture_samples: u32,
    cost: u32,
    hoisted_instructions: usize,
    vertex_cost: u32,
    prepare_cost: u32,
    light_cost: u32,
}

#[derive(Serialize)]
struct Opacity<'a> {
    mode: &'static str,
    bindings: Option<&'a [u32]>,
}

#[derive(Serialize)]
struct Uniform<'a> {
    r#type: Type,
    offset: u32,
    size: u32,
    parameter: Option<&'a str>,
}

#[derive(Serialize)]
struct Texture<'a> {
    name: &'a str,
    binding: u32,
    r#type: TextureShape,
    file: Option<&'a str>,
    files: &'a [String],
    embedded: bool,
    semantic: Option<TextureSemantic>,
    encoding: TextureEncoding,
    color_space: Option<&'a str>,
    fallback: [f32; 4],
}

#[derive(Serialize)]
struct Sampler {
    binding: u32,
    address_u: AddressMode,
    address_v: AddressMode,
    address_w: AddressMode,
    mag_filter: Filter,
    min_filter: Filter,
    mipmap_filter: Filter,
    anisotropy: u8,
}

#[derive(Serialize)]
struct Binding {
    name: String,
    kind: &'static str,
    group: u32,
    binding: u32,
    hlsl: String,
    msl: String,
    glsl: Option<u32>,
    hlsl_plain: String,
    names: Names,
}

/// What something is called in each language. SPIR-V keeps the names of WGSL.
#[derive(Serialize)]
struct Names {
    wgsl: String,
    hlsl: String,
    msl: String,
    glsl: Option<String>,
}

impl Names {
    fn new(wgsl: String, glsl: Option<String>) -> Names {
        let hlsl = names::renamed(&wgsl);
        Names {
            msl: hlsl.clone(),
            wgsl,
            hlsl,
            glsl,
        }
    }
}

impl CompiledMaterial {
    /// Everything that a host needs to know, for JSON. It holds no timings, so it is the same on
    /// every run.
    pub fn reflection(&self) -> impl Serialize {
        let properties = self.properties();
        Reflection {
            name: &properties.name,
            ir_version: MATERIAL_IR_VERSION,
            domain: self.ir().domain(),
            shading_model: self.ir().shading_model(),
            blend_mode: properties.blend_mode,
            alpha_cutoff: properties.alpha_cutoff,
            double_sided: properties.double_sided,
            cull: properties.cull(),
            depth_write: properties.writes_depth(),
            depth_test: properties.render_state.depth_test,
            depth_bias: properties.render_state.depth_bias,
            depth_slope_bias: properties.render_state.depth_slope_bias,
            sort_order: properties.render_state.sort_order,
            max_position_offset: properties.render_state.max_position_offset,
            default_variant: Interface::new(&self.variants[0]),
            output_hashes: self
                .output_hashes()
                .map(|(output, hash)| (output.name(), hash))
                .collect(),
            parameters: parameters(self),
            permutation_budget: properties.permutation_budget,
            variants: self.variants.iter().map(VariantEntry::new).collect(),
        }
    }
}

impl<'a> VariantEntry<'a> {
    fn new(variant: &'a Variant) -> VariantEntry<'a> {
        let setting = |&(switch, on): &(ParameterIndex, bool)| (name_of(&variant.ir, switch), on);
        VariantEntry {
            keys: variant
                .keys
                .iter()
                .map(|key| key.iter().map(setting).collect())
                .collect(),
            reason: &variant.reason,
            interface: Interface::new(variant),
        }
    }
}

impl<'a> Interface<'a> {
    fn new(Variant { ir, shader, .. }: &'a Variant) -> Interface<'a> {
        let layout = &shader.layout;
        let attribute = |semantic: VertexSemantic| Attribute {
            semantic,
            location: semantic.location(),
            r#type: semantic.ty(),
        };
        let uniforms = layout
            .slots
            .iter()
            .zip(slot_parameters(shader))
            .map(|(slot, parameter)| Uniform {
                r#type: slot.ty,
                offset: slot.offset,
                size: slot.size(),
                parameter: parameter.map(|index| name_of(ir, index)),
            });
        let textures = layout.textures.iter().filter_map(|bound| {
            Texture::new(&ir.parameters[bound.parameter.index()], bound.binding)
        });
        let samplers = layout.samplers.iter().map(|bound| Sampler {
            binding: bound.binding,
            address_u: bound.sampler.address_u,
            address_v: bound.sampler.address_v,
            mag_filter: bound.sampler.mag_filter,
            min_filter: bound.sampler.min_filter,
            mipmap_filter: bound.sampler.mipmap_filter,
            address_w: bound.sampler.address_w,
            anisotropy: bound.sampler.anisotropy,
        });
        let buffers = layout.buffers.iter().map(|buffer| Buffer {
            scope: buffer.scope,
            binding: buffer.binding,
            size: buffer.size(),
            frame_size: buffer.frame_size,
            values: Vec::from_iter(buffer.values.iter().map(|&(index, slot)| Uniform {
                r#type: slot.ty,
                offset: slot.offset,
                size: slot.size(),
                parameter: Some(name_of(ir, index)),
            })),
        });
        let named_attributes = layout.attributes.iter().map(|own| NamedAttribute {
            name: name_of(ir, own.parameter),
            location: own.location,
            r#type: ir.parameters[own.parameter.index()].ty(),
        });
        let (mut ports, mut custom_outputs) = (Vec::new(), Vec::new());
        for write in &ir.instructions {
            match write.kind {
                InstructionKind::WritePort(port) => ports.push(port),
                InstructionKind::WriteCustom(at) => {
                    let name = &ir.custom_outputs()[at as usize];
                    let field = custom_field(name, at as usize);
                    custom_outputs.push(CustomOutput {
                        name,
                        field,
                        r#type: write.ty,
                    });
                }
                _ => {}
            }
        }
        let entry_point = |stage| {
            let name = format!("{}material_{stage}", shader.prefix);
            (stage, Names::new(name, Some("main".into())))
        };
        let defaults = crate::instance::default_uniforms(shader, &ir.parameters);
        Interface {
            default_uniforms: Vec::from_iter(defaults.iter().map(|byte| format!("{byte:02x}")))
                .concat(),
            entry_points: [wgsl::Stage::Vertex, wgsl::Stage::Fragment]
                .map(entry_point)
                .into(),
            glsl_pairs: names::pairs(ir, layout),
            vertex_bindings: &layout.vertex_bindings,
            buffers: buffers.collect(),
            named_attributes: named_attributes.collect(),
            ports,
            custom_outputs,
            externs: shader.externs().map(ExternEntry::new).collect(),
            depth_semantics: shader.depth_semantics().iter().collect(),
            binding: layout.binding,
            row_size: layout.row_size(),
            texture_sets: layout.texture_sets,
            fixed_layout: layout.fixed,
            sampling: layout.sampling,
            gradients: shader.gradients().collect(),
            hash: shader.hash,
            layout_hash: layout.hash(),
            layers: ir.layers().iter().collect(),
            vertex_semantics: ir.vertex_semantics.iter().collect(),
            vertex_attributes: ir.vertex_semantics.iter().map(attribute).collect(),
            estimates: Estimates {
                instructions: shader.estimates.instructions,
                texture_samples: shader.estimates.texture_samples,
                cost: shader.estimates.cost,
                vertex_cost: shader.estimates.vertex_cost,
                prepare_cost: shader.estimates.prepare_cost,
                light_cost: shader.estimates.light_cost,
                hoisted_instructions: shader
                    .uniforms
                    .instructions
                    .iter()
                    .filter_map(|x| x.op())
                    .count(),
            },
            opacity: Opacity {
                mode: match ir.properties.blend_mode {
                    _ if shader.opacity().is_none() => "opaque",
                    mode if mode.blends() => "blended",
                    _ => "masked",
                },
                bindings: shader.opacity(),
            },
            uniform_size: layout.uniform_size,
            uniforms: uniforms.collect(),
            textures: textures.collect(),
            samplers: samplers.collect(),
            bindings: layout
                .resources()
                .map(|resource| Binding::new(resource, shader))
                .collect(),
        }
    }
}

impl<'a> Texture<'a> {
    fn new(parameter: &'a Parameter, binding: u32) -> Option<Texture<'a>> {
        let ParameterKind::Texture(texture) = &parameter.kind else {
            return None;
        };
        Some(Texture {
            name: &parameter.name,
            binding,
            r#type: texture.shape,
            file: texture.file.as_deref(),
            files: &texture.files,
            embedded: texture.embedded.is_some(),
            semantic: texture.semantic,
            encoding: texture.encoding,
            color_space: texture.color_space.as_deref(),
            fallback: texture.fallback,
        })
    }
}

impl Binding {
    fn new(resource: Resource, Shader { prefix, layout, .. }: &Shader) -> Binding {
        let Resource {
            kind,
            group,
            binding,
            index,
        } = resource;
        let class = match kind {
            ResourceKind::Buffer
                if group == layout.material_group && layout.is_storage(binding) =>
            {
                't'
            }
            ResourceKind::Buffer => 'b',
            ResourceKind::Texture => 't',
            ResourceKind::Sampler => 's',
        };
        let name = match kind {
            ResourceKind::Buffer => format!("{prefix}material_{}", BUFFERS[index as usize]),
            _ => format!("{prefix}material_{}{index}", kind.name()),
        };
        let register = names::register(class, group, binding);
        // GLSL joins each texture with its sampler.
        let glsl = (kind != ResourceKind::Sampler).then_some(index);
        Binding {
            names: Names::new(name.clone(), glsl.map(|_| names::glsl_stem(group, binding))),
            name,
            kind: kind.name(),
            group,
            binding,
            hlsl: match kind {
                ResourceKind::Sampler => names::heap_element(group, binding),
                _ => register.clone(),
            },
            hlsl_plain: register,
            msl: format!("{}({index})", kind.name()),
            glsl,
        }
    }
}

fn name_of(program: &Program, index: ParameterIndex) -> &str {
    &program.parameters[index.index()].name
}

fn loaded(kind: InstructionKind) -> Option<ParameterIndex> {
    match kind {
        InstructionKind::LoadParameter(index) => Some(index),
        _ => None,
    }
}

/// For each slot, the parameter that it holds unchanged.
fn slot_parameters(shader: &Shader) -> impl Iterator<Item = Option<ParameterIndex>> {
    shader
        .uniforms
        .results()
        .map(|value| loaded(shader.uniforms[value].kind))
}

fn parameters(material: &CompiledMaterial) -> Vec<ParameterEntry<'_>> {
    let mut entries: Vec<_> = material
        .parameters()
        .iter()
        .map(ParameterEntry::new)
        .collect();
    for Variant { ir, keys, .. } in &material.variants {
        let loads = ir.instructions.iter().filter_map(|x| loaded(x.kind));
        let switches = keys.iter().flatten().map(|&(switch, _)| switch);
        loads
            .chain(switches)
            .for_each(|index| entries[index.index()].used = true);
    }
    let shader = material.shader();
    for (slot, parameter) in shader.layout.slots.iter().zip(slot_parameters(shader)) {
        if let Some(entry) = parameter.map(|index| &mut entries[index.index()]) {
            (entry.offset, entry.size) = (Some(slot.offset), Some(slot.size()));
        }
    }
    entries
}

impl<'a> ParameterEntry<'a> {
    fn new(parameter: &'a Parameter) -> ParameterEntry<'a> {
        let ty = parameter.ty().name();
        let (r#type, default, values) = match &parameter.kind {
            ParameterKind::Value(value) => (ty, Some(Plain::new(*value)), None),
            ParameterKind::Enum { values, default } => (
                "enum",
                Some(Plain::Text(Cow::from(&values[*default as usize]))),
                Some(&values[..]),
            ),
            ParameterKind::StaticSwitch { default, .. } => {
                ("static_switch", Some(Plain::Bool(*default)), None)
            }
            ParameterKind::Texture(texture) if !texture.files.is_empty() => {
                (ty, Some(Plain::List(Cow::from(&texture.files))), None)
            }
            ParameterKind::Texture(texture) => (
                ty,
                texture.file.as_ref().map(Cow::from).map(Plain::Text),
                None,
            ),
            ParameterKind::Sampler(_) => (ty, None, None),
        };
        ParameterEntry {
            name: &parameter.name,
            r#type,
            default,
            values,
            label: parameter.label.as_deref(),
            group: parameter.group.as_deref(),
            color: parameter.is_color,
            min: parameter.min,
            max: parameter.max,
            scope: parameter.scope,
            footprint: parameter.footprint,
            used: false,
            offset: None,
            size: None,
        }
    }
}
