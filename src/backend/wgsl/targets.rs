//! What naga makes of the WGSL: validation, and the other shading languages.

use naga::back::{glsl, hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, ResourceBinding};

use super::layout::{Resource, ResourceKind};
use super::{Layout, Shader};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::limits;

/// One of the two entry points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EntryPoint {
    /// `material_vertex`.
    Vertex,
    /// `material_fragment`.
    Fragment,
}

/// A language that naga writes. The reflection gives the bindings in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// SPIR-V 1.0 for Vulkan, as little-endian bytes.
    SpirV,
    /// HLSL for shader model 5.1.
    Hlsl,
    /// Metal Shading Language 1.2.
    Msl,
    /// GLSL ES 3.10, which holds one entry point.
    Glsl(EntryPoint),
}

type Translation = Result<Vec<u8>, Box<dyn std::error::Error>>;

impl Shader {
    /// Has naga check the complete module, which must be within [`limits::VALIDATED_BYTES`].
    pub fn validate(&self) -> Result<(), Error> {
        self.parse().map(drop)
    }

    /// The complete module, validated, in another language.
    pub fn translate(&self, target: Target) -> Result<Vec<u8>, Error> {
        let (module, info) = self.parse()?;
        // These languages have no `override`, so each keeps its default.
        let (module, info) = naga::back::pipeline_constants::process_overrides(
            &module,
            &info,
            None,
            &Default::default(),
        )
        .map_err(|cause| failure(cause.to_string()))?;
        let (language, translation) = match target {
            Target::SpirV => ("SPIR-V", spirv(&module, &info)),
            Target::Hlsl => ("HLSL", hlsl(&module, &info, &self.layout)),
            Target::Msl => ("MSL", msl(&module, &info, &self.layout)),
            Target::Glsl(stage) => ("GLSL", glsl(&module, &info, &self.layout, stage)),
        };
        translation.map_err(|cause| {
            failure(format!(
                "the shader cannot be written as {language}: {cause}"
            ))
        })
    }

    fn parse(&self) -> Result<(Module, ModuleInfo), Error> {
        if self.wgsl.len() > limits::VALIDATED_BYTES {
            let limit = limits::VALIDATED_BYTES >> 20;
            let message = format!("naga is not given WGSL beyond the limit of {limit} MiB");
            return Err(Diagnostic::error(Code::Limit, message).into());
        }
        let invalid = |report| failure(format!("naga refuses the generated WGSL:\n{report}"));
        let module = naga::front::wgsl::parse_str(&self.wgsl)
            .map_err(|error| invalid(error.emit_to_string(&self.wgsl)))?;
        let arrays = Capabilities::TEXTURE_AND_SAMPLER_BINDING_ARRAY
            | Capabilities::TEXTURE_AND_SAMPLER_BINDING_ARRAY_NON_UNIFORM_INDEXING;
        let info = Validator::new(ValidationFlags::all(), arrays).validate(&module);
        let info = info.map_err(|error| invalid(error.emit_to_string(&self.wgsl)))?;
        Ok((module, info))
    }
}

fn failure(message: String) -> Error {
    Diagnostic::error(Code::Backend, message).into()
}

/// Maps each resource to its place in a target, which must be able to number it.
fn binding_map<T>(
    layout: &Layout,
    place: impl Fn(Resource) -> Option<T>,
) -> Result<std::collections::BTreeMap<ResourceBinding, T>, &'static str> {
    let entry = |resource: Resource| {
        let Resource { group, binding, .. } = resource;
        Some((ResourceBinding { group, binding }, place(resource)?))
    };
    let map: Option<_> = layout.resources().map(entry).collect();
    map.ok_or("a bind group or a resource has a number above 255")
}

fn spirv(module: &Module, info: &ModuleInfo) -> Translation {
    let options = spv::Options {
        // The default flags differ between debug and release builds.
        flags: spv::WriterFlags::ADJUST_COORDINATE_SPACE | spv::WriterFlags::LABEL_VARYINGS,
        force_loop_bounding: false,
        ..Default::default()
    };
    let words = spv::write_vec(module, info, &options, None)?;
    Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

fn hlsl(module: &Module, info: &ModuleInfo, layout: &Layout) -> Translation {
    let place = |resource: Resource| {
        Some(hlsl::BindTarget {
            space: resource.group.try_into().ok()?,
            register: resource.binding,
            ..Default::default()
        })
    };
    let options = hlsl::Options {
        binding_map: binding_map(layout, place)?,
        force_loop_bounding: false,
        ..Default::default()
    };
    let mut source = String::new();
    hlsl::Writer::new(&mut source, &options, &Default::default()).write(module, info, None)?;
    Ok(source.into_bytes())
}

fn msl(module: &Module, info: &ModuleInfo, layout: &Layout) -> Translation {
    let place = |resource: Resource| {
        let (mut target, slot) = (msl::BindTarget::default(), resource.index.try_into().ok()?);
        match resource.kind {
            ResourceKind::Buffer => target.buffer = Some(slot),
            ResourceKind::Texture => target.texture = Some(slot),
            ResourceKind::Sampler => target.sampler = Some(msl::BindSamplerTarget::Resource(slot)),
        }
        Some(target)
    };
    let resources = msl::EntryPointResources {
        resources: binding_map(layout, place)?,
        // naga asks for the lengths of the tables, after the other buffers.
        sizes_buffer: Some(super::BUFFERS.len() as u8),
        ..Default::default()
    };
    let entry_points = module.entry_points.iter();
    let options = msl::Options {
        lang_version: (1, 2),
        per_entry_point_map: entry_points
            .map(|entry| (entry.name.clone(), resources.clone()))
            .collect(),
        force_loop_bounding: false,
        ..Default::default()
    };
    Ok(
        msl::write_string(module, info, &options, &Default::default())?
            .0
            .into_bytes(),
    )
}

fn glsl(module: &Module, info: &ModuleInfo, layout: &Layout, stage: EntryPoint) -> Translation {
    let options = glsl::Options {
        binding_map: binding_map(layout, |resource| resource.index.try_into().ok())?,
        ..Default::default()
    };
    let shader_stage = match stage {
        EntryPoint::Vertex => naga::ShaderStage::Vertex,
        EntryPoint::Fragment => naga::ShaderStage::Fragment,
    };
    let entry = module
        .entry_points
        .iter()
        .find(|entry| entry.stage == shader_stage);
    let pipeline = glsl::PipelineOptions {
        shader_stage,
        entry_point: entry
            .ok_or("the module has no such entry point")?
            .name
            .clone(),
        multiview: None,
    };
    let mut source = String::new();
    glsl::Writer::new(
        &mut source,
        module,
        info,
        &options,
        &pipeline,
        Default::default(),
    )?
    .write()?;
    Ok(source.into_bytes())
}
