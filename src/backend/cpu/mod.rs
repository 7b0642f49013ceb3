//! The CPU back end: evaluates an instruction list at many points at once.
//!
//! What is the same at all points is computed once, by the folder. The rest runs one instruction
//! at a time over a batch of points, with the widest SIMD that the processor has. Both run the
//! same definition of each op, so the bits agree on every machine.
//!
//! ```
//! use matdag::backend::cpu::{Evaluator, Point};
//! use matdag::{Dag, Op, Properties, Value, ir};
//!
//! let dag = Dag::build(Properties::new("ramp"), |b| {
//!     b.input(Op::TexCoord0).swizzle("x") * b.parameter("gain", 2.0)
//! })?;
//! let mut evaluator = Evaluator::new(&ir::linearize(&dag));
//! evaluator.set("gain", 4.0)?;
//! let values = evaluator.evaluate(&[Point::at_uv([0.25, 0.0]), Point::at_uv([0.5, 0.0])]);
//! assert_eq!(values.get(1, 0), Value::Float(2.0));
//! # Ok::<(), matdag::Error>(())
//! ```

mod attributes;
mod batch;
mod loops;
mod point;
mod sample;
mod tape;
mod texture;
mod values;

use std::sync::Arc;

use fearless_simd::Level;
use smallvec::SmallVec;

pub use attributes::Attributes;
pub use point::Point;
#[cfg(feature = "gpu")]
pub(crate) use texture::sampled_at_a_level;
pub use values::Values;
#[cfg(feature = "images")]
pub(crate) use values::interleave;

use super::Backend;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::images::{Decoder, Image, Stack};
use crate::ir::{InstructionKind, Program};
use crate::limits;
use crate::material::{Parameter, ParameterIndex, ParameterKind, Sampler, Texture};
use crate::value::{Rate, Value};
use batch::{BATCH, Batch, Column};
use tape::{Action, Step, Tape};

/// The CPU as a [`Backend`], which makes an [`Evaluator`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Cpu;

impl Backend for Cpu {
    type Output = Evaluator;

    fn generate(&self, program: &Program) -> Result<Evaluator, Error> {
        Ok(Evaluator::new(program))
    }
}

/// A material or lambda that is ready to run, with its parameter values and images. Threads can
/// share one.
#[derive(Clone, Debug)]
pub struct Evaluator {
    program: Program,
    tape: Tape,
    /// By instruction: its value, if that is the same at all points.
    uniforms: Vec<Option<Value>>,
    /// By parameter.
    images: Vec<Option<Stack>>,
    step: f32,
    level: Level,
}

impl Evaluator {
    /// The distance to a point's neighbours until [`Evaluator::set_step`] changes it.
    pub const DEFAULT_STEP: f32 = 1.0 / 1024.0;

    /// Prepares `program`, with its default parameters and no images.
    pub fn new(program: &Program) -> Evaluator {
        Evaluator {
            program: program.clone(),
            tape: Tape::new(program),
            uniforms: fold_uniforms(program),
            images: vec![None; program.parameters().len()],
            step: Evaluator::DEFAULT_STEP,
            level: Level::new(),
        }
    }

    /// The program, with the parameter values that have been set.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Gives a parameter another value.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Result<(), Error> {
        let index = Parameter::require(self.program.parameters(), name)?.index();
        Arc::make_mut(&mut self.program.parameters)[index].set_default(value.into())?;
        self.uniforms = fold_uniforms(&self.program);
        Ok(())
    }

    /// [`Evaluator::set`] for each of these that the program has, with values that are known to fit.
    pub(crate) fn set_all<'n>(&mut self, values: impl Iterator<Item = (&'n str, Value)>) {
        for (name, value) in values {
            if let Some(index) = Parameter::find(self.program.parameters(), name) {
                let parameter = &mut Arc::make_mut(&mut self.program.parameters)[index.index()];
                parameter.set_default(value).expect("the value fits");
            }
        }
        self.uniforms = fold_uniforms(&self.program);
    }

    /// The images of a texture, which other evaluators can share.
    pub(crate) fn stack(&self, name: &str) -> Option<&Stack> {
        self.images[Parameter::find(self.program.parameters(), name)?.index()].as_ref()
    }

    /// Binds images as they are, if the program has the texture.
    pub(crate) fn set_stack(&mut self, name: &str, stack: Option<Stack>) {
        if let Some(index) = Parameter::find(self.program.parameters(), name) {
            self.images[index.index()] = stack;
        }
    }

    /// Binds an image to a texture parameter, as its only layer or on each of its faces. Without
    /// one, samples give the fallback texel.
    pub fn set_image(&mut self, name: &str, image: impl Into<Arc<Image>>) -> Result<(), Error> {
        let (index, texture) = self.texture(name)?;
        self.bind(index, Stack::uniform(texture.shape, image.into()));
        Ok(())
    }

    /// Binds an image for each layer, slice or face. All are scaled to the size of the largest.
    pub fn set_images(
        &mut self,
        name: &str,
        images: impl IntoIterator<Item = impl Into<Arc<Image>>>,
    ) -> Result<(), Error> {
        let (index, texture) = self.texture(name)?;
        let images = Vec::from_iter(images.into_iter().map(|image| Some(image.into())));
        texture.shape.check_count(name, images.len())?;
        self.bind(index, Stack::new(texture, images)?);
        Ok(())
    }

    fn texture(&self, name: &str) -> Result<(ParameterIndex, &Texture), Diagnostic> {
        let index = Parameter::require(self.program.parameters(), name)?;
        let parameter = &self.program.parameters[index.index()];
        let ParameterKind::Texture(texture) = &parameter.kind else {
            let message = format!("`{name}` is {}, and cannot be an image", parameter.ty());
            return Err(Diagnostic::error(Code::TypeMismatch, message));
        };
        Ok((index, texture))
    }

    fn bind(&mut self, index: ParameterIndex, mut stack: Stack) {
        if texture::sampled_at_a_level(&self.program).any(|own| own == index) {
            stack = stack.mipmapped(Decoder::of(self.bound(index).0));
        }
        self.images[index.index()] = Some(stack);
    }

    /// Binds the images that `other`, which is of the same material, has under the same names.
    #[cfg(feature = "inspector")]
    pub(crate) fn adopt_images(&mut self, other: &Evaluator) {
        for (parameter, stack) in other.program.parameters().iter().zip(&other.images) {
            if let (Some(stack), Ok((index, _))) = (stack, self.texture(&parameter.name)) {
                self.bind(index, stack.clone());
            }
        }
    }

    fn bound(&self, index: ParameterIndex) -> (&Texture, Option<&Stack>) {
        match &self.program.parameters[index.index()].kind {
            ParameterKind::Texture(texture) => (texture, self.images[index.index()].as_ref()),
            _ => unreachable!("a program is well typed"),
        }
    }

    /// Loads the image of each texture that is sampled and has none yet; files are relative to
    /// `folder`. Returns a warning for each that cannot be read.
    #[cfg(feature = "images")]
    #[must_use = "the warnings should be shown"]
    pub fn load_images(
        &mut self,
        folder: &std::path::Path,
        resolver: &dyn crate::Resolver,
    ) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        let mut loaded = std::collections::HashMap::new();
        let read = self.tape.steps.iter().filter_map(|step| match step.action {
            Action::Sample { texture, .. } | Action::Read { texture, .. } => Some(texture),
            _ => None,
        });
        for index in Vec::from_iter(read) {
            let (texture, None) = self.bound(index) else {
                continue;
            };
            let paths = texture.paths(folder);
            // Layers are made to fit each other by way of the texture's encoding and fallback.
            let layered = (texture.shape != crate::TextureShape::Flat).then_some(index);
            let key = (
                paths.clone(),
                texture.embedded.as_ref().map(Arc::as_ptr),
                layered,
            );
            let stack = loaded.entry(key).or_insert_with(|| {
                crate::images::Loaded::read(texture, &paths, resolver, &mut warnings)
                    .map(|loaded| loaded.decoded())
            });
            if let Some(stack) = stack {
                self.bind(index, stack.clone());
            }
        }
        warnings
    }

    /// Sets the size of a pixel in UV space. `ddx` and `ddy` are the changes towards
    /// [`Point::shifted`] by this much.
    pub fn set_step(&mut self, step: f32) {
        self.step = step;
    }

    /// The program's results at each point.
    pub fn evaluate(&self, points: &[Point]) -> Values {
        self.evaluate_with(points, &Attributes::default())
    }

    /// The same, at points that have named vertex attributes.
    pub fn evaluate_with(&self, points: &[Point], attributes: &Attributes) -> Values {
        let shifted =
            |at: usize, [du, dv]: [f32; 2]| points[at].shifted(du * self.step, dv * self.step);
        self.evaluate_among(points, attributes, &shifted)
    }

    /// The same, where `neighbour` gives the point some pixels from the one at an index.
    pub(crate) fn evaluate_among(
        &self,
        points: &[Point],
        attributes: &Attributes,
        neighbour: &dyn Fn(usize, [f32; 2]) -> Point,
    ) -> Values {
        let results = self.program.results().map(|value| {
            let instruction = &self.program[value];
            let uniform =
                self.uniforms[value.index()].filter(|_| instruction.rate() != Rate::Varying);
            (instruction.ty(), uniform)
        });
        let mut planes: Vec<_> = (0..self.tape.planes)
            .map(|_| Vec::with_capacity(points.len()))
            .collect();
        let mut columns = vec![Column::ZERO; self.tape.columns];
        let mut run = |points: &[Point], first| {
            let mut run = Run {
                points,
                first,
                attributes,
                columns: &mut columns,
                planes: &mut planes,
                rounds: [0; _],
            };
            self.run(&self.tape.steps, &mut run);
        };
        if self.tape.in_quads {
            // The point itself is not shifted by zero, which would turn -0 into 0.
            let quad = |at: usize| {
                let [right, below, across] =
                    [[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(|by| neighbour(at, by));
                [points[at], right, below, across]
            };
            let mut quads = Vec::with_capacity(BATCH);
            for first in (0..points.len()).step_by(BATCH / 4) {
                quads.clear();
                quads.extend((first..points.len()).take(BATCH / 4).flat_map(quad));
                run(&quads, first);
            }
        } else {
            for (at, points) in points.chunks(BATCH).enumerate() {
                run(points, at * BATCH);
            }
        }
        Values::new(points.len(), results, planes)
    }

    /// Tells whether it reached the end, as it does unless all points leave a loop.
    fn run(&self, mut steps: &[Step], run: &mut Run<'_>) -> bool {
        let points = run.points;
        let settings = |sampler: ParameterIndex| -> Sampler {
            match self.program.parameters[sampler.index()].kind {
                ParameterKind::Sampler(sampler) => sampler,
                _ => unreachable!("a program is well typed"),
            }
        };
        while let Some(step) = steps.split_off_first() {
            let mut batch = Batch {
                level: self.level,
                step,
                columns: run.columns,
            };
            match step.action {
                Action::Zero => batch.fill(0.0),
                Action::Fill(value, lane) => {
                    let value = self.uniforms[value.index()].expect("only uniforms are filled in");
                    batch.fill(value.lanes()[usize::from(lane)]);
                }
                Action::Load(input) => batch.load(input, points),
                Action::Transform(op) => batch.transform(op, points),
                Action::Call(op) => op.run(batch),
                Action::Sample { texture, sampler } => {
                    let (texture, stack) = self.bound(texture);
                    let image = stack.map(|stack| &*stack.levels()[0][0]);
                    batch.sample(texture, image, settings(sampler))
                }
                Action::Read {
                    access,
                    texture,
                    sampler,
                } => {
                    let (texture, stack) = self.bound(texture);
                    batch.read(
                        access,
                        texture,
                        stack,
                        sampler.map(settings).unwrap_or_default(),
                    )
                }
                Action::Attribute(index) => {
                    let parameter = &self.program.parameters[index.index()];
                    let default = parameter.default_value().expect("an attribute is a value");
                    let lanes = run.attributes.lanes(&parameter.name, default);
                    let corners = if self.tape.in_quads { 4 } else { 1 };
                    batch.generate(|at| lanes(run.first + at / corners));
                }
                Action::Copy => batch.store(0, &Column(*batch.input(0))),
                Action::Assign => batch.columns[step.inputs[0] as usize] = Column(*batch.input(1)),
                Action::Round(depth) => batch.fill(run.rounds[depth] as f32),
                Action::Leave if !batch.input(0)[..points.len()].contains(&0.0) => return false,
                Action::Leave | Action::End => {}
                Action::Loop {
                    count,
                    depth,
                    length,
                } => {
                    let body = steps.split_off(..length).expect("a loop has its steps");
                    (0..count).all(|round| {
                        run.rounds[depth] = round;
                        self.run(body, run)
                    });
                }
                Action::Difference(apart) => batch.difference(apart.into()),
                Action::Emit(plane) => {
                    let (plane, lane) = (
                        &mut run.planes[plane as usize],
                        &batch.input(0)[..points.len()],
                    );
                    if self.tape.in_quads {
                        plane.extend(lane.iter().step_by(4));
                    } else {
                        plane.extend_from_slice(lane);
                    }
                }
            }
        }
        true
    }
}

/// A batch on its way along the tape.
struct Run<'a> {
    points: &'a [Point],
    /// The index of its first point among all.
    first: usize,
    attributes: &'a Attributes,
    columns: &'a mut [Column],
    planes: &'a mut [Vec<f32>],
    /// The round of the loop at each depth.
    rounds: [u32; limits::LOOP_DEPTH as usize],
}

/// By instruction: its value with the defaults of the parameters, unless it varies.
pub(crate) fn fold_uniforms(program: &Program) -> Vec<Option<Value>> {
    let mut values: Vec<Option<Value>> = Vec::with_capacity(program.instructions().len());
    for instruction in program.instructions() {
        let value = match instruction.kind() {
            InstructionKind::Constant(value) => Some(value),
            InstructionKind::LoadParameter(index) => {
                program.parameters[index.index()].default_value()
            }
            InstructionKind::Call(op) if instruction.rate() != Rate::Varying => {
                let operands = instruction.operands().iter();
                let arguments: SmallVec<[Value; 4]> = operands
                    .filter_map(|operand| values[operand.index()])
                    .collect();
                op.fold(instruction.ty(), &arguments)
            }
            _ => None,
        };
        values.push(value);
    }
    values
}
