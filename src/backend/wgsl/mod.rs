//! The WGSL back end. `docs/shaders.md` describes the module that it writes.

mod body;
mod common;
pub(crate) mod coverage;
mod entry_points;
mod estimates;
mod externs;
mod functions;
pub(crate) mod gradients;
mod guards;
mod hash;
mod helpers;
mod layout;
mod lighting;
mod loops;
mod options;
mod outline;
mod part;
mod prefix;
mod resources;
mod set;
mod shader;
mod shortcuts;
mod stages;
pub(crate) mod targets;
mod text;
mod types;
mod vertex;

pub use estimates::Estimates;
pub(crate) use functions::custom_field;
pub(crate) use guards::BRANCH_COST;
pub use hash::ShaderHash;
pub(crate) use layout::{BUFFERS, Resource, ResourceKind};
pub use layout::{Layout, NamedAttribute, SamplerBinding, ScopeBuffer, Slot, TextureBinding};
pub use options::{Binding, FixedLayout, Sampling};
pub use set::ShaderSet;
pub use shader::Shader;
#[cfg(feature = "naga")]
pub use targets::{EntryPoint, ShaderModule, Target, Translation};
pub use targets::{Language, Stage, TargetBinding, TargetEntryPoint, TargetReflection};

use super::Backend;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::ir::Program;
use crate::ir::split::{Hoisting, Split};
use crate::limits;
use body::Body;
use lighting::Lighting;
use part::Part;
use prefix::prefixed;
use shader::SourceMap;
use stages::Stages;
use text::{Dialect, Text};
use vertex::Interpolated;

/// How WGSL is written. As a [`Backend`], it turns one instruction list into a [`Shader`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CompileOptions {
    /// What is computed on the CPU.
    pub hoisting: Hoisting,
    /// The bind group of the view and the object, which only the entry points use.
    pub view_group: u32,
    /// The bind group of the material's uniforms, textures and samplers.
    pub material_group: u32,
    /// Where the values of the instance and the object are.
    pub binding: Binding,
    /// With [`Binding::Table`], each texture is a binding array of this length, and a row names its
    /// element. That is no part of WebGPU. With 0, the instances of a draw share their textures.
    pub texture_sets: u32,
    /// The bind group layout that every material is to have, in place of its own.
    pub fixed_layout: Option<FixedLayout>,
    /// Where derivatives come from. For gradients, [`compile`](crate::compile)
    /// [differentiates](crate::Dag::differentiate) the material first.
    pub sampling: Sampling,
    /// Goes in front of every module-scope name.
    pub prefix: String,
    /// Whether [`Shader::line_of`] and [`Shader::slot_of`] have answers.
    pub line_map: bool,
    /// Whether a material's own answer to light is added: [`compile`](crate::compile)
    /// [lowers](crate::Dag::lower) it first. An instruction list is compiled as it stands.
    pub lighting: bool,
}

impl Default for CompileOptions {
    fn default() -> CompileOptions {
        CompileOptions {
            hoisting: Hoisting::default(),
            view_group: 0,
            material_group: 1,
            binding: Binding::default(),
            texture_sets: 0,
            fixed_layout: None,
            sampling: Sampling::default(),
            prefix: String::new(),
            line_map: false,
            lighting: false,
        }
    }
}

impl CompileOptions {
    fn check(&self) -> Result<(), Diagnostic> {
        let prefix = &self.prefix;
        let is_identifier = prefix
            .bytes()
            .all(|x| x.is_ascii_alphanumeric() || x == b'_')
            && !prefix.starts_with(|first: char| first.is_ascii_digit())
            && !prefix.starts_with("__");
        let message = if !is_identifier {
            format!(
                "the prefix `{prefix}` must be ASCII letters, digits and `_`, and not start with a digit or `__`"
            )
        } else if self.view_group == self.material_group {
            format!(
                "the view and the material cannot both be in bind group {}",
                self.view_group
            )
        } else if self.texture_sets > 0
            && (self.binding != Binding::Table || self.fixed_layout.is_some())
        {
            "texture sets need the binding `table`, and do not go with a fixed layout".into()
        } else if self.texture_sets > limits::TEXTURE_SETS {
            format!("a table has at most {} texture sets", limits::TEXTURE_SETS)
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(Code::InvalidValue, message))
    }
}

impl Backend for CompileOptions {
    type Output = Shader;

    fn generate(&self, program: &Program) -> Result<Shader, Error> {
        self.check()?;
        if self.sampling == Sampling::Gradient && program.needs_neighbours() {
            let message = "the list needs neighbouring pixels; differentiate its DAG first";
            return Err(Diagnostic::error(Code::Stage, message).into());
        }
        let split = Split::new(program, self.hoisting);
        let mut layout = Layout::new(&split, self)?;
        if layout.attributes.len() > limits::NAMED_ATTRIBUTES {
            let (count, limit) = (layout.attributes.len(), limits::NAMED_ATTRIBUTES);
            let message =
                format!("the shader reads {count} named vertex attributes; the limit is {limit}");
            return Err(Diagnostic::error(Code::Limit, message).into());
        }
        let interpolated = Interpolated::new(&split);
        let externs = program.called_externs();
        let mut text = Text::with_capacity(6400 + 48 * split.steps.len());
        text.dialect = Dialect::of(&layout);

        types::declare(&mut text, program, &split, &interpolated);
        let fields = resources::declare(&mut text, &split, &layout, self.line_map);
        let mut body = Body::new(&mut text, &split.steps, &interpolated);
        if self.line_map {
            body.offsets = vec![None; split.steps.len()];
        }
        let pixel = functions::part(&body, &split);
        let estimate = |part: &Part| Estimates::of(&split.steps, part.computed());
        let mut estimates = pixel
            .as_ref()
            .map_or_else(|| Estimates::new(&split.steps), estimate);
        let mut cutoff = Vec::new();
        if program.shading_model.is_some() {
            functions::material(&mut body, program, &split, pixel.as_ref());
            cutoff = functions::alpha_cutoff(&mut body, &split);
        } else {
            functions::lambda(&mut body, &split, pixel.as_ref());
        }
        if split.is_structured
            && let Some(part) = vertex::part(&body, &split)
        {
            vertex::define(&mut body, &split, &part);
            layout.vertex_bindings = layout.bindings(functions::loads(&split.steps, &part));
            estimates.vertex_cost = estimate(&part).cost;
        }
        if split.is_structured
            && let Some(lighting) = Lighting::new(&body, &split)
        {
            lighting.define(&mut body, &split);
            let once = [&lighting.prepare, &lighting.environment].map(|part| estimate(part).cost);
            estimates.prepare_cost = once[0].saturating_add(once[1]);
            estimates.light_cost = estimate(&lighting.light).cost;
        }
        let offsets = body.offsets;
        let opacity = functions::opacity(&mut text, &split, &interpolated);
        let opacity = opacity.map(|loads| layout.bindings(loads.into_iter().chain(cutoff)));
        Stages::new(program, &split).define(&mut text, program, &split, &layout, &interpolated);
        text.define_helpers();
        let mut library_len = text.source.len();
        text.push(&externs::adapters(&externs, |_| false));
        entry_points::define(&mut text, program, &split, self.view_group);

        let map = self
            .line_map
            .then(|| SourceMap::new(&text.source, &split, &offsets, &fields));
        let mut wgsl = text.source;
        if !self.prefix.is_empty() {
            let (library, entry_points) = wgsl.split_at(library_len);
            let library = prefixed(library, &self.prefix);
            library_len = library.len();
            wgsl = library + &prefixed(entry_points, &self.prefix);
        }
        Ok(Shader {
            wgsl,
            library_len,
            prefix: self.prefix.clone(),
            hash: ShaderHash::of_shader(program, &split, self),
            estimates,
            externs,
            hosted: Default::default(),
            layout,
            uniforms: split.uniforms,
            opacity,
            map,
        })
    }
}

/// The number of values that pass from the vertex stage of a program to its pixels.
pub(crate) fn varying_count(program: &Program, layout: &Layout) -> usize {
    let split = Split::new(program, Hoisting::Off);
    Stages::new(program, &split).varyings()
        + layout.attributes.len()
        + usize::from(layout.binding == Binding::Table)
        + Interpolated::new(&split).vectors
}
