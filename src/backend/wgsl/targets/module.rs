//! A module that naga has read and validated.

use std::error::Error as Cause;

use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};
use naga::{Module, ShaderStage, Span};

use super::host::Joined;
use super::writers::Writer;
use super::{Language, Stage, TargetReflection, pairs, places};
use crate::backend::wgsl::Shader;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::limits;
use crate::source::Source;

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

/// A module in one language.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Translation {
    /// The text, or the words of SPIR-V.
    pub bytes: Vec<u8>,
    /// Its entry points and resources.
    pub reflection: TargetReflection,
}

/// A valid module with entry points, which [`Shader::module`] gives.
#[derive(Debug)]
pub struct ShaderModule<'s> {
    text: Text<'s>,
    module: Module,
    info: ModuleInfo,
}

#[derive(Debug)]
struct Text<'s> {
    shader: &'s Shader,
    joined: Option<Joined>,
}

impl Shader {
    /// Has naga check the complete module, which must be within [`limits::VALIDATED_BYTES`].
    pub fn validate(&self) -> Result<(), Error> {
        self.module(None).map(drop)
    }

    /// The complete module, validated, in another language.
    pub fn translate(&self, target: Target) -> Result<Vec<u8>, Error> {
        let (language, entry) = match target {
            Target::SpirV => (Language::SpirV, None),
            Target::Hlsl => (Language::Hlsl, None),
            Target::Msl => (Language::Msl, None),
            Target::Glsl(EntryPoint::Vertex) => (Language::Glsl, Some("vertex")),
            Target::Glsl(EntryPoint::Fragment) => (Language::Glsl, Some("fragment")),
        };
        Ok(self
            .module(None)?
            .translate(language, entry)?
            .remove(0)
            .bytes)
    }

    /// The library and the WGSL of a `host` as one module; without a host, the complete module. An
    /// extern that the host does not define is its fallback.
    pub fn module(&self, host: Option<&Source>) -> Result<ShaderModule<'_>, Error> {
        let text = Text {
            shader: self,
            joined: host.map(|host| Joined::new(self, host)),
        };
        if text.wgsl().len() > limits::VALIDATED_BYTES {
            let limit = limits::VALIDATED_BYTES >> 20;
            let message = format!("naga is not given WGSL beyond the limit of {limit} MiB");
            return Err(text.error(Code::Limit, message));
        }
        let module = naga::front::wgsl::parse_str(text.wgsl()).map_err(|error| {
            let parts = Vec::from_iter([error.message()].into_iter().chain(error.notes()));
            let spans = error.labels().map(|label| label.0);
            text.refusal(parts.join("; "), spans, error.emit_to_string(text.wgsl()))
        })?;
        let info = validator().validate(&module).map_err(|error| {
            // naga gives an entry point no span.
            let entry = match (error.as_inner(), &text.joined) {
                (ValidationError::EntryPoint { name, .. }, Some(joined)) => joined.function(name),
                _ => None,
            };
            // The last span is the narrowest.
            let labels = error.spans().map(|label| label.0);
            let spans = Vec::from_iter(entry.map(Span::from).into_iter().chain(labels));
            let report = error.emit_to_string(text.wgsl());
            text.refusal(
                with_causes(error.as_inner()),
                spans.into_iter().rev(),
                report,
            )
        })?;
        if module.entry_points.is_empty() {
            let message = "the host has no `@vertex`, `@fragment` or `@compute` function";
            return Err(text.error(Code::MissingOutput, message.into()));
        }
        Ok(ShaderModule { text, module, info })
    }
}

/// What WebGPU has, with its optional features that all targets share, and binding arrays.
fn validator() -> Validator {
    let capabilities = Capabilities::default()
        | Capabilities::DUAL_SOURCE_BLENDING
        | Capabilities::CLIP_DISTANCES
        | Capabilities::PRIMITIVE_INDEX
        | Capabilities::SHADER_FLOAT16
        | Capabilities::TEXTURE_AND_SAMPLER_BINDING_ARRAY
        | Capabilities::TEXTURE_AND_SAMPLER_BINDING_ARRAY_NON_UNIFORM_INDEXING;
    Validator::new(ValidationFlags::all(), capabilities)
}

fn with_causes(error: &(dyn Cause + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    Vec::from_iter(chain.map(ToString::to_string)).join(": ")
}

pub(super) fn stage_of(entry: &naga::EntryPoint) -> Stage {
    match entry.stage {
        ShaderStage::Vertex => Stage::Vertex,
        ShaderStage::Fragment => Stage::Fragment,
        // The validator lets no other stage pass.
        _ => Stage::Compute,
    }
}

impl Text<'_> {
    fn wgsl(&self) -> &str {
        self.joined
            .as_ref()
            .map_or(self.shader.wgsl(), |joined| &joined.text)
    }

    fn error(&self, code: Code, message: String) -> Error {
        self.in_host(Diagnostic::error(code, message))
    }

    fn in_host(&self, error: Diagnostic) -> Error {
        match &self.joined {
            Some(joined) => error.in_file(joined.host.path()).into(),
            None => error.into(),
        }
    }

    /// Points at the first of `spans` that is the host's, or else quotes naga's `report`.
    fn refusal(
        &self,
        message: String,
        mut spans: impl Iterator<Item = Span>,
        report: String,
    ) -> Error {
        let Some(joined) = &self.joined else {
            return self.error(
                Code::Backend,
                format!("naga refuses the generated WGSL:\n{report}"),
            );
        };
        match spans.find_map(|span| joined.locate(span.to_range()?)) {
            Some(place) => Diagnostic::error(Code::Backend, message).at(place).into(),
            None => self.error(
                Code::Backend,
                format!("the host does not fit the material's library:\n{report}"),
            ),
        }
    }
}

impl ShaderModule<'_> {
    /// The module in a language: one text, but in GLSL one for each entry point. There, `entry`
    /// picks one, by its name or its stage.
    pub fn translate(
        &self,
        language: Language,
        entry: Option<&str>,
    ) -> Result<Vec<Translation>, Error> {
        let entries = match entry {
            _ if language != Language::Glsl => vec![0],
            Some(entry) => vec![self.find(entry)?],
            None => Vec::from_iter(0..self.module.entry_points.len()),
        };
        self.write(language, &entries).map_err(|cause| {
            let message = format!(
                "the shader cannot be written as {language}: {}",
                with_causes(&*cause)
            );
            self.text.error(Code::Backend, message)
        })
    }

    fn find(&self, wanted: &str) -> Result<usize, Error> {
        let entries = &self.module.entry_points;
        if let Some(at) = entries.iter().position(|entry| entry.name == wanted) {
            return Ok(at);
        }
        let staged = (0..entries.len()).filter(|&at| stage_of(&entries[at]).name() == wanted);
        let error = match Vec::from_iter(staged)[..] {
            [at] => return Ok(at),
            [] => Diagnostic::error(
                Code::UnknownName,
                format!("there is no entry point `{wanted}`"),
            ),
            _ => Diagnostic::error(
                Code::Ambiguous,
                format!("there are several {wanted} entry points"),
            ),
        };
        let names = Vec::from_iter(entries.iter().map(|entry| format!("`{}`", entry.name)));
        Err(self
            .text
            .in_host(error.with_help(format!("name one of {}", names.join(", ")))))
    }

    fn write(
        &self,
        language: Language,
        entries: &[usize],
    ) -> Result<Vec<Translation>, Box<dyn Cause>> {
        let split = (language == Language::Glsl).then(|| pairs::split(&self.module));
        let split = match split.flatten() {
            Some(module) => Some((validator().validate(&module)?, module)),
            None => None,
        };
        let (module, info) = split
            .as_ref()
            .map_or((&self.module, &self.info), |own| (&own.1, &own.0));
        let places = places::of(module, self.text.shader.layout());
        let is_refused = |own: &&places::Place| match language {
            Language::Wgsl | Language::SpirV => false,
            Language::Hlsl | Language::HlslPlain => own.is_array && own.class == 's',
            Language::Msl | Language::Glsl => own.is_array,
        };
        if let Some(own) = places.iter().find(is_refused) {
            return Err(format!(
                "`{}` is a binding array, such as texture sets make",
                own.name
            )
            .into());
        }
        if language == Language::Wgsl {
            let writer = Writer {
                module,
                info,
                places: &places,
                language,
            };
            return Ok(vec![writer.as_in_wgsl(self.text.wgsl().into())]);
        }
        // These languages have no `override`, so each keeps its default.
        let (module, info) = naga::back::pipeline_constants::process_overrides(
            module,
            info,
            None,
            &Default::default(),
        )?;
        let writer = Writer {
            module: &module,
            info: &info,
            places: &places,
            language,
        };
        let write = |&entry: &usize| match language {
            Language::Glsl => writer.glsl(entry),
            Language::Msl => writer.msl(self.text.joined.is_some()),
            Language::Hlsl | Language::HlslPlain => writer.hlsl(),
            Language::SpirV | Language::Wgsl => writer.spirv(),
        };
        entries.iter().map(write).collect()
    }
}
