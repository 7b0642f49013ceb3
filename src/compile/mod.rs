//! From a DAG to a [`CompiledMaterial`]: permutations, shaders and reflection.

mod clock;
mod levels;
pub(crate) mod permute;
pub(crate) mod reflection;
mod warnings;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

pub use crate::backend::wgsl::CompileOptions;
pub use crate::ir::split::Hoisting;

use self::clock::Stopwatch;
use crate::backend::Backend;
use crate::backend::wgsl::{Sampling, Shader, ShaderHash};
use crate::dag::Dag;
use crate::diagnostic::{Diagnostic, Error};
use crate::ir::split::Split;
use crate::ir::{Program, lift, linearize};
use crate::material::{Domain, Output, Parameter, ParameterIndex, Properties};
use crate::value::Value;

/// Settings of static switches. A switch that is left out makes no difference.
pub type VariantKey = Vec<(ParameterIndex, bool)>;

/// The material for some settings of its static switches.
#[derive(Clone, Debug)]
pub struct Variant {
    pub(crate) keys: Vec<VariantKey>,
    pub(crate) reason: String,
    pub(crate) compile_time: Duration,
    pub(crate) ir: Program,
    pub(crate) shader: Shader,
}

impl Variant {
    /// The settings that lead here: several, if they came out the same.
    pub fn keys(&self) -> &[VariantKey] {
        &self.keys
    }

    /// Why it exists: which switches change which outputs.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// How long it took to make; zero once it has been stored, and in a browser.
    pub fn compile_time(&self) -> Duration {
        self.compile_time
    }

    /// The whole material, hoisted part included.
    pub fn ir(&self) -> &Program {
        &self.ir
    }

    /// The WGSL, with its layout, hash and estimates.
    pub fn shader(&self) -> &Shader {
        &self.shader
    }
}

/// A material or lambda, ready for an engine. `wgsl`, `ir` and `shader` are those of the first
/// variant.
#[derive(Clone, Debug)]
pub struct CompiledMaterial {
    pub(crate) variants: Vec<Variant>,
    pub(crate) hoisting: Hoisting,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl CompiledMaterial {
    /// The complete WGSL module.
    pub fn wgsl(&self) -> &str {
        self.shader().wgsl()
    }

    /// The instruction list.
    pub fn ir(&self) -> &Program {
        &self.variants[0].ir
    }

    /// The WGSL, with its layout, hash and estimates.
    pub fn shader(&self) -> &Shader {
        &self.variants[0].shader
    }

    /// The name, blend mode and the like.
    pub fn properties(&self) -> &Properties {
        self.ir().properties()
    }

    /// The parameters, used or not, sorted by name.
    pub fn parameters(&self) -> &[Parameter] {
        self.ir().parameters()
    }

    /// The variants. The first is the one for the defaults of the static switches.
    pub fn variants(&self) -> &[Variant] {
        &self.variants
    }

    /// The position in [`CompiledMaterial::variants`] for these settings of the static switches.
    pub fn variant_for(&self, is_on: impl Fn(ParameterIndex) -> bool) -> usize {
        let fits = |key: &VariantKey| key.iter().all(|&(switch, on)| is_on(switch) == on);
        let position = self
            .variants
            .iter()
            .position(|variant| variant.keys.iter().any(fits));
        position.unwrap_or(0)
    }

    /// What compiling had to say.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// A warning for each image whose file is not there, where names are relative to `folder`.
    pub fn missing_images(&self, folder: impl AsRef<std::path::Path>) -> Vec<Diagnostic> {
        let images = crate::material::image_files(self.parameters());
        crate::material::missing_images(images, folder.as_ref())
    }

    /// For each output, a hash of the per-pixel work behind it, which edits to other outputs
    /// leave alone.
    pub fn output_hashes(&self) -> impl Iterator<Item = (Output, ShaderHash)> {
        self.ir().outputs().map(|(output, value)| {
            let split = Split::of_output(self.ir(), self.hoisting, output, value);
            (output, ShaderHash::of_list(&split.steps))
        })
    }

    /// The same material with other defaults, and first the variant that those pick.
    pub(crate) fn with_defaults(&self, parameters: Arc<[Parameter]>) -> CompiledMaterial {
        let is_on = |switch: ParameterIndex| {
            parameters[switch.index()].default_value() == Some(Value::Bool(true))
        };
        let mut material = self.clone();
        material.variants[..=self.variant_for(is_on)].rotate_right(1);
        for variant in &mut material.variants {
            variant.ir.parameters = parameters.clone();
            variant.shader.uniforms.parameters = parameters.clone();
        }
        material
    }

    fn new(
        variants: Vec<Variant>,
        options: &CompileOptions,
        mut warnings: Vec<Diagnostic>,
    ) -> CompiledMaterial {
        warnings::check(&variants, &mut warnings);
        CompiledMaterial {
            variants,
            hoisting: options.hoisting,
            warnings,
        }
    }
}

impl CompileOptions {
    /// The graph that a shader is made of. A lambda has no lighting.
    pub(crate) fn lowered<'d>(&self, dag: &'d Dag) -> Result<Cow<'d, Dag>, Error> {
        let is_unlowered =
            dag.domain() == Domain::Surface && dag.port(crate::Port::Direct).is_none();
        let lit = match self.lighting && is_unlowered {
            true => Cow::Owned(dag.lower()?),
            false => Cow::Borrowed(dag),
        };
        Ok(match self.sampling {
            Sampling::Gradient => Cow::Owned(lit.differentiate()?),
            Sampling::Implicit => lit,
        })
    }

    /// A DAG's own switch can turn hoisting off. A dump records that, and so keeps its hash.
    pub(crate) fn for_dag(&self, dag: &Dag) -> Cow<'_, CompileOptions> {
        let mut options = Cow::Borrowed(self);
        if !dag.options().hoist && self.hoisting == Hoisting::Uniforms {
            options.to_mut().hoisting = Hoisting::Off;
        }
        options
    }
}

/// Compiles each variant of a material, or a lambda, whose static switches stay dynamic. The WGSL
/// is not run through naga; `Shader::validate` does that.
///
/// ```
/// use matdag::{CompileOptions, Dag, Op, Output, Properties};
///
/// let dag = Dag::build(Properties::new("glow"), |b| {
///     let brightness = b.parameter("stops", 1.0).exp2();
///     b.surface([(Output::SurfaceColor, b.input(Op::VertexColor) * brightness)])
/// })?;
/// let material = matdag::compile(&dag, &CompileOptions::default())?;
/// assert!(material.wgsl().contains("fn evaluate_material"));
/// // `exp2` runs on the CPU, which leaves one multiplication.
/// assert_eq!(material.shader().estimates().instructions, 1);
/// # Ok::<(), matdag::Error>(())
/// ```
pub fn compile(dag: &Dag, options: &CompileOptions) -> Result<CompiledMaterial, Error> {
    let (dag, options) = (&*options.lowered(dag)?, &*options.for_dag(dag));
    if dag.domain() == Domain::Surface && dag.parameters().iter().any(Parameter::is_static_switch) {
        let (variants, warnings) = permute::variants(dag, options)?;
        return Ok(CompiledMaterial::new(variants, options, warnings));
    }
    let start = Stopwatch::start();
    single_variant(linearize(dag), options, start)
}

/// Compiles an instruction list as it stands, so a static switch that it still reads is dynamic.
/// Only for [`Sampling::Gradient`] does it go through the builder again.
pub fn compile_program(
    mut program: Program,
    options: &CompileOptions,
) -> Result<CompiledMaterial, Error> {
    let start = Stopwatch::start();
    if options.sampling == Sampling::Gradient && program.needs_neighbours() {
        program = linearize(&lift(&program, &Default::default())?.differentiate()?);
    }
    single_variant(program, options, start)
}

fn single_variant(
    ir: Program,
    options: &CompileOptions,
    start: Stopwatch,
) -> Result<CompiledMaterial, Error> {
    let variant = Variant {
        shader: options.generate(&ir)?,
        keys: vec![VariantKey::new()],
        reason: permute::ONLY_VARIANT.into(),
        compile_time: start.elapsed(),
        ir,
    };
    Ok(CompiledMaterial::new(vec![variant], options, Vec::new()))
}
