//! Uniform hoisting: the split of a list by rate, into a CPU part and a pixel program.

mod lane;
mod opacity;
mod order;

use smallvec::SmallVec;

pub(crate) use lane::lane_program;

use super::{Instruction, InstructionKind, Operands, Program, ValueId, VertexSemantics};
use crate::material::{BlendMode, Output, ParameterIndex, ParameterKind, Sampler};
use crate::named_enum::named_enum;
use crate::value::{Rate, Type, Value};
use order::Order;

named_enum! {
    /// What leaves the shader, to be computed on the CPU when an instance changes.
    #[derive(Default)]
    pub enum Hoisting {
        /// Nothing: each parameter is a uniform.
        Off = "off",
        /// Every expression that depends on parameters alone; none of a DAG that was built without
        /// [folding](crate::BuildOptions::fold).
        #[default]
        Uniforms = "uniforms",
        /// Also constant outputs and the alpha cutoff, so that more materials share a shader.
        Share = "share",
    }
}

impl Hoisting {
    /// Whether the pixel program would read this value from a slot.
    fn takes(self, instruction: &Instruction) -> bool {
        instruction.rate == Rate::Uniform && (self != Hoisting::Off || instruction.op().is_none())
    }
}

/// A list in two parts. Everything is numbered by first use, in an order that depends on the
/// pixel program alone, so materials that differ only on the CPU have equal pixel programs.
pub(crate) struct Split {
    /// What runs for each pixel. Here `LoadParameter(n)` reads the `n`th slot, texture or sampler,
    /// as its type says. A masked material ends by writing its alpha cutoff as result 0.
    pub pixel: Vec<Instruction>,
    /// The lambda whose results fill the slots.
    pub uniforms: Program,
    pub textures: Vec<ParameterIndex>,
    /// No two are equal. Each comes with its load.
    pub samplers: Vec<(Sampler, ValueId)>,
    /// The place in `pixel` of each value of the whole list that has one.
    pub places: Vec<Option<ValueId>>,
    /// The material's own, or opaque where that has been proved.
    pub blend_mode: BlendMode,
}

impl Split {
    pub fn new(program: &Program, hoisting: Hoisting) -> Split {
        let mut splitter = Splitter::new(program, hoisting);
        for (at, write) in program
            .instructions
            .iter()
            .enumerate()
            .filter(|(_, x)| x.is_write())
        {
            splitter.write(write.kind, write.operands[0]);
            splitter.places[at] = Some(ValueId(splitter.pixel.len() as u32 - 1));
        }
        let blend_mode = match hoisting {
            // A proof rests on values that the materials which share a shader need not have.
            Hoisting::Share => program.properties.blend_mode,
            _ => opacity::needed_blend_mode(program),
        };
        if program.shading_model.is_some() && blend_mode.has_cutoff() {
            splitter.write_cutoff(program.properties.alpha_cutoff);
        }
        splitter.finish(blend_mode)
    }

    /// The writes of the CPU part, one for each slot.
    pub fn fillings(&self) -> &[Instruction] {
        let list = &self.uniforms.instructions;
        &list[list.partition_point(|x| !x.is_write())..]
    }

    /// The split of what one output needs.
    pub fn of_output(
        program: &Program,
        hoisting: Hoisting,
        output: Output,
        value: ValueId,
    ) -> Split {
        let mut splitter = Splitter::new(program, hoisting);
        splitter.write(InstructionKind::Write(output), value);
        splitter.finish(BlendMode::Opaque)
    }
}

/// What fills a slot.
enum Filling {
    Computed(ValueId),
    Literal(Value),
}

struct Splitter<'p> {
    program: &'p Program,
    hoisting: Hoisting,
    order: Order<'p>,
    pixel: Vec<Instruction>,
    places: Vec<Option<ValueId>>,
    stack: Vec<ValueId>,
    slots: SmallVec<[Filling; 32]>,
    textures: Vec<ParameterIndex>,
    samplers: Vec<(Sampler, ValueId)>,
}

impl<'p> Splitter<'p> {
    fn new(program: &'p Program, hoisting: Hoisting) -> Splitter<'p> {
        let count = program.instructions.len();
        Splitter {
            program,
            hoisting,
            order: Order::new(program, hoisting),
            pixel: Vec::with_capacity(count + 2),
            places: vec![None; count],
            stack: Vec::with_capacity(32),
            slots: SmallVec::new(),
            textures: Vec::new(),
            samplers: Vec::new(),
        }
    }

    fn write(&mut self, kind: InstructionKind, value: ValueId) {
        let Instruction { ty, rate, .. } = self.program[value];
        // A slot for each output, or two that happen to be equal would change the shader.
        let place = if self.hoisting == Hoisting::Share && rate != Rate::Varying {
            self.slot(ty, Filling::Computed(value))
        } else {
            self.compute(value)
        };
        self.places[value.index()].get_or_insert(place);
        push_write(&mut self.pixel, kind, place);
    }

    fn write_cutoff(&mut self, cutoff: f32) {
        let place = match self.hoisting {
            Hoisting::Share => self.slot(Type::Float, Filling::Literal(cutoff.into())),
            _ => push_constant(&mut self.pixel, cutoff.into()),
        };
        push_write(&mut self.pixel, InstructionKind::WriteResult(0), place);
    }

    fn compute(&mut self, start: ValueId) -> ValueId {
        self.stack.push(start);
        while let Some(&value) = self.stack.last() {
            let instruction = &self.program[value];
            if self.places[value.index()].is_some() {
                self.stack.pop();
            } else if self.hoisting.takes(instruction) {
                self.places[value.index()] = Some(self.load(value));
            } else {
                let mut operands = self.order.operands(instruction);
                let missing = operands.iter().filter(|x| self.places[x.index()].is_none());
                if let Some(next) = self.order.first(missing.copied()) {
                    self.stack.push(next);
                    continue;
                }
                for operand in &mut *operands {
                    *operand = self.places[operand.index()].expect("no operand is missing");
                }
                let copy = Instruction {
                    operands,
                    ..*instruction
                };
                self.places[value.index()] = Some(push(&mut self.pixel, copy));
            }
        }
        self.places[start.index()].expect("the stack is empty")
    }

    fn load(&mut self, value: ValueId) -> ValueId {
        let Instruction { kind, ty, .. } = self.program[value];
        let InstructionKind::LoadParameter(index) = kind else {
            return self.slot(ty, Filling::Computed(value));
        };
        match self.program.parameters[index.index()].kind {
            ParameterKind::Texture(_) => {
                self.textures.push(index);
                push(&mut self.pixel, load(ty, self.textures.len() - 1))
            }
            ParameterKind::Sampler(sampler) => self.sampler(sampler),
            _ => self.slot(ty, Filling::Computed(value)),
        }
    }

    /// Equal samplers are one value, as they would be had the author declared only one.
    fn sampler(&mut self, sampler: Sampler) -> ValueId {
        if let Some(&(_, place)) = self.samplers.iter().find(|(own, _)| *own == sampler) {
            return place;
        }
        let place = push(&mut self.pixel, load(Type::Sampler, self.samplers.len()));
        self.samplers.push((sampler, place));
        place
    }

    fn slot(&mut self, ty: Type, filling: Filling) -> ValueId {
        self.slots.push(filling);
        push(&mut self.pixel, load(ty, self.slots.len() - 1))
    }

    fn finish(self, blend_mode: BlendMode) -> Split {
        let instructions = fill_slots(&self.program.instructions, &self.slots);
        Split {
            uniforms: Program {
                properties: Default::default(),
                shading_model: None,
                parameters: self.program.parameters.clone(),
                vertex_semantics: VertexSemantics::required(None, &[]),
                instructions,
            },
            pixel: self.pixel,
            textures: self.textures,
            samplers: self.samplers,
            places: self.places,
            blend_mode,
        }
    }
}

/// The part of `whole` that the slots need, followed by a write for each.
fn fill_slots(whole: &[Instruction], slots: &[Filling]) -> Vec<Instruction> {
    const NEEDED: Option<ValueId> = Some(ValueId(0));
    let mut places: Vec<Option<ValueId>> = vec![None; whole.len()];
    for slot in slots {
        if let Filling::Computed(value) = slot {
            places[value.index()] = NEEDED;
        }
    }
    let mut count = slots.len() + 1;
    for (at, instruction) in whole.iter().enumerate().rev() {
        if places[at].is_some() {
            count += 1;
            for operand in instruction.operands() {
                places[operand.index()] = NEEDED;
            }
        }
    }
    let mut list = Vec::with_capacity(count);
    for (at, instruction) in whole.iter().enumerate() {
        if places[at].is_some() {
            let mut operands = instruction.operands;
            for operand in &mut *operands {
                *operand = places[operand.index()].expect("operands are needed too");
            }
            places[at] = Some(push(
                &mut list,
                Instruction {
                    operands,
                    ..*instruction
                },
            ));
        }
    }
    let value = |slot: &Filling| match *slot {
        Filling::Computed(value) => places[value.index()].expect("slots are needed"),
        Filling::Literal(value) => push_constant(&mut list, value),
    };
    let values: SmallVec<[ValueId; 32]> = slots.iter().map(value).collect();
    for (&value, position) in values.iter().zip(0..) {
        push_write(&mut list, InstructionKind::WriteResult(position), value);
    }
    list
}

fn load(ty: Type, number: usize) -> Instruction {
    Instruction {
        kind: InstructionKind::LoadParameter(ParameterIndex(number as u32)),
        ty,
        rate: Rate::Uniform,
        operands: Operands::NONE,
    }
}

#[inline]
fn push(list: &mut Vec<Instruction>, instruction: Instruction) -> ValueId {
    list.push(instruction);
    ValueId(list.len() as u32 - 1)
}

fn push_constant(list: &mut Vec<Instruction>, value: Value) -> ValueId {
    let constant = Instruction {
        kind: InstructionKind::Constant(value),
        ty: value.ty(),
        rate: Rate::Constant,
        operands: Operands::NONE,
    };
    push(list, constant)
}

fn push_write(list: &mut Vec<Instruction>, kind: InstructionKind, value: ValueId) {
    let Instruction { ty, rate, .. } = list[value.index()];
    let operands = Operands::one(value);
    list.push(Instruction {
        kind,
        ty,
        rate,
        operands,
    });
}
