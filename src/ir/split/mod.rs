//! Uniform hoisting: the split of a list into what the CPU computes and the steps of a shader.

mod hoisted;
mod lane;
mod opacity;
mod order;
mod ranges;
mod step;

use smallvec::SmallVec;

pub(crate) use lane::lane_program;
pub(crate) use ranges::ranges;
pub(crate) use step::{Bound, Sink, Step, StepKind};

use super::{Instruction, InstructionKind, Operands, Program, ValueId};
use crate::depends::Depends;
use crate::material::{BlendMode, Output, ParameterIndex, ParameterKind, Port, Sampler, Scope};
use crate::named_enum::named_enum;
use crate::value::{Rate, Type};
use hoisted::Filling;
use order::Order;

named_enum! {
    /// What leaves the shader, to be computed on the CPU when an instance changes.
    #[derive(Default)]
    pub enum Hoisting {
        /// Nothing: each parameter is a uniform.
        Off = "off",
        /// Every expression that depends on parameters alone; none of a DAG that was built without
        /// [that switch](crate::BuildOptions::hoist).
        #[default]
        Uniforms = "uniforms",
        /// Also constant outputs and the alpha cutoff, so that more materials share a shader.
        Share = "share",
    }
}

impl Hoisting {
    /// Whether the pixel program would read this value from a slot.
    fn takes(self, instruction: &Instruction) -> bool {
        instruction.rate() == Rate::Uniform && (self != Hoisting::Off || instruction.op().is_none())
    }
}

/// A list in two parts. Everything is numbered by first use, in an order that depends on the
/// shader's steps alone, so materials that differ only on the CPU have equal ones.
pub(crate) struct Split {
    /// What the shader computes, in all its stages.
    pub steps: Vec<Step>,
    /// The lambda whose results fill the slots.
    pub uniforms: Program,
    pub textures: Vec<ParameterIndex>,
    /// No two are equal. Each comes with its load.
    pub samplers: Vec<(Sampler, ValueId)>,
    /// By scope. Those of the material are read through slots.
    loaded: [Vec<ParameterIndex>; Scope::ALL.len()],
    /// The place in `steps` of each value of the whole list that has one.
    pub places: Vec<Option<ValueId>>,
    /// The material's own, or opaque where that has been proved.
    pub blend_mode: BlendMode,
    /// Whether the steps are more than one plain function of a pixel.
    pub is_structured: bool,
    /// The steps that write, in order.
    writes: SmallVec<[ValueId; 32]>,
}

impl Split {
    pub fn new(program: &Program, hoisting: Hoisting) -> Split {
        let blend_mode = match hoisting {
            // A proof rests on values that the materials which share a shader need not have.
            Hoisting::Share => program.properties.blend_mode,
            _ => opacity::needed_blend_mode(program),
        };
        let mut lacks_cutoff = program.shading_model.is_some() && blend_mode.has_cutoff();
        let mut splitter = Splitter::new(program, hoisting);
        for (at, write) in program.instructions.iter().enumerate() {
            let sink = match write.kind {
                InstructionKind::Write(output) => Sink::Output(output),
                InstructionKind::WritePort(Port::AlphaCutoff)
                    if !std::mem::take(&mut lacks_cutoff) =>
                {
                    continue;
                }
                InstructionKind::WritePort(port) => Sink::Port(port),
                InstructionKind::WriteCustom(position) => Sink::Custom(position),
                InstructionKind::WriteResult(position) => Sink::Result(position),
                InstructionKind::Constant(_)
                | InstructionKind::LoadParameter(_)
                | InstructionKind::Call(_) => continue,
            };
            splitter.is_structured |= matches!(sink, Sink::Port(_) | Sink::Custom(_))
                || write.depends.intersects(Depends::STRUCTURE);
            splitter.places[at] = Some(splitter.write(sink, write.operands[0]));
        }
        if lacks_cutoff {
            splitter.write_cutoff(program.properties.alpha_cutoff);
        }
        splitter.finish(blend_mode)
    }

    /// The split of what one output needs.
    pub fn of_output(
        program: &Program,
        hoisting: Hoisting,
        output: Output,
        value: ValueId,
    ) -> Split {
        let mut splitter = Splitter::new(program, hoisting);
        splitter.write(Sink::Output(output), value);
        splitter.finish(BlendMode::Opaque)
    }

    /// The writes of the CPU part, one for each slot.
    pub fn fillings(&self) -> &[Instruction] {
        let list = &self.uniforms.instructions;
        &list[list.partition_point(|x| !x.is_write())..]
    }

    /// The parameters that the shader reads from the object, the frame or the vertex.
    pub fn loaded(&self, scope: Scope) -> &[ParameterIndex] {
        &self.loaded[scope as usize]
    }

    /// Each sink with its value, and the step that writes it.
    pub fn writes(&self) -> impl Iterator<Item = (Sink, ValueId, ValueId)> {
        self.writes
            .iter()
            .filter_map(|&write| match self.steps[write.index()] {
                Step {
                    kind: StepKind::Write(sink),
                    operands,
                    ..
                } => Some((sink, operands[0], write)),
                _ => None,
            })
    }

    pub fn port(&self, port: Port) -> Option<ValueId> {
        self.writes()
            .find_map(|(sink, value, _)| (sink == Sink::Port(port)).then_some(value))
    }
}

struct Splitter<'p> {
    program: &'p Program,
    hoisting: Hoisting,
    order: Order<'p>,
    steps: Vec<Step>,
    places: Vec<Option<ValueId>>,
    stack: Vec<ValueId>,
    slots: SmallVec<[Filling; 32]>,
    textures: Vec<ParameterIndex>,
    samplers: Vec<(Sampler, ValueId)>,
    loaded: [Vec<ParameterIndex>; Scope::ALL.len()],
    is_structured: bool,
    writes: SmallVec<[ValueId; 32]>,
}

impl<'p> Splitter<'p> {
    fn new(program: &'p Program, hoisting: Hoisting) -> Splitter<'p> {
        let count = program.instructions.len();
        Splitter {
            program,
            hoisting,
            order: Order::new(program, hoisting),
            steps: Vec::with_capacity(count + 2),
            places: vec![None; count],
            stack: Vec::with_capacity(32),
            slots: SmallVec::new(),
            textures: Vec::new(),
            samplers: Vec::new(),
            loaded: Default::default(),
            is_structured: false,
            writes: SmallVec::new(),
        }
    }

    fn write(&mut self, sink: Sink, value: ValueId) -> ValueId {
        let instruction = &self.program[value];
        // A slot for each output, or two that happen to be equal would change the shader.
        let place = if self.hoisting == Hoisting::Share && instruction.rate() != Rate::Varying {
            self.slot(instruction.ty, Filling::Computed(value))
        } else {
            self.compute(value)
        };
        self.places[value.index()].get_or_insert(place);
        self.push_write(sink, place)
    }

    fn write_cutoff(&mut self, cutoff: f32) {
        let place = match self.hoisting {
            Hoisting::Share => self.slot(Type::Float, Filling::Literal(cutoff.into())),
            _ => Step::constant(cutoff.into()).onto(&mut self.steps),
        };
        self.push_write(Sink::Port(Port::AlphaCutoff), place);
    }

    fn push_write(&mut self, sink: Sink, place: ValueId) -> ValueId {
        let write = Step::write(sink, place, &self.steps).onto(&mut self.steps);
        self.writes.push(write);
        write
    }

    fn compute(&mut self, start: ValueId) -> ValueId {
        self.stack.push(start);
        while let Some(&value) = self.stack.last() {
            if self.places[value.index()].is_some() {
                self.stack.pop();
                continue;
            }
            let instruction = &self.program[value];
            let Instruction { ty, depends, .. } = *instruction;
            let place = match instruction.kind {
                InstructionKind::Constant(constant) => {
                    Step::constant(constant).onto(&mut self.steps)
                }
                InstructionKind::LoadParameter(index) => self.parameter(index, value),
                InstructionKind::Call(op) if !self.hoisting.takes(instruction) => {
                    let mut operands = self.order.operands(instruction);
                    let missing = operands.iter().filter(|x| self.places[x.index()].is_none());
                    if let Some(next) = self.order.first(missing.copied()) {
                        self.stack.push(next);
                        continue;
                    }
                    for operand in &mut *operands {
                        *operand = self.places[operand.index()].expect("no operand is missing");
                    }
                    let kind = StepKind::Call(op);
                    Step {
                        kind,
                        ty,
                        depends,
                        operands,
                    }
                    .onto(&mut self.steps)
                }
                _ => self.slot(ty, Filling::Computed(value)),
            };
            self.places[value.index()] = Some(place);
        }
        self.places[start.index()].expect("the stack is empty")
    }

    fn parameter(&mut self, index: ParameterIndex, value: ValueId) -> ValueId {
        let (parameter, ty) = (
            &self.program.parameters[index.index()],
            self.program[value].ty,
        );
        let append = |list: &mut Vec<ParameterIndex>| {
            list.push(index);
            list.len() as u32 - 1
        };
        let bound = match (&parameter.kind, parameter.scope) {
            (ParameterKind::Texture(_), _) => Bound::Texture(append(&mut self.textures)),
            (&ParameterKind::Sampler(sampler), _) => return self.sampler(sampler),
            (_, Scope::Material) => return self.slot(ty, Filling::Computed(value)),
            (_, scope) => Bound::Value(scope, append(&mut self.loaded[scope as usize])),
        };
        self.load(ty, bound)
    }

    /// Equal samplers are one value, as they would be had the author declared only one.
    fn sampler(&mut self, sampler: Sampler) -> ValueId {
        if let Some(&(_, place)) = self.samplers.iter().find(|(own, _)| *own == sampler) {
            return place;
        }
        let place = self.load(Type::Sampler, Bound::Sampler(self.samplers.len() as u32));
        self.samplers.push((sampler, place));
        place
    }

    fn slot(&mut self, ty: Type, filling: Filling) -> ValueId {
        self.slots.push(filling);
        self.load(
            ty,
            Bound::Value(Scope::Material, self.slots.len() as u32 - 1),
        )
    }

    fn load(&mut self, ty: Type, bound: Bound) -> ValueId {
        let depends = match bound {
            Bound::Value(scope, _) => scope.depends(),
            Bound::Texture(_) | Bound::Sampler(_) => Depends::MATERIAL,
        };
        let (kind, operands) = (StepKind::Load(bound), Operands::NONE);
        Step {
            kind,
            ty,
            depends,
            operands,
        }
        .onto(&mut self.steps)
    }

    fn finish(self, blend_mode: BlendMode) -> Split {
        Split {
            uniforms: hoisted::lambda(self.program, &self.slots),
            steps: self.steps,
            textures: self.textures,
            samplers: self.samplers,
            loaded: self.loaded,
            places: self.places,
            blend_mode,
            is_structured: self.is_structured,
            writes: self.writes,
        }
    }
}
