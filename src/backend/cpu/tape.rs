//! Lowering an instruction list to steps on columns, each of which holds one lane of one value
//! for a whole batch of points.
//!
//! Swizzles and constructors only rename lanes, so they leave no step. Neither does a lane that
//! nothing reads.

use std::array;

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::ir::{InstructionKind, Program, ValueId};
use crate::limits;
use crate::material::{ParameterIndex, Scope};
use crate::op::Op;
use crate::op::texture::Access;
use crate::value::{Rate, Type};

/// While lowering, a lane that is written once. On the finished tape, a column.
pub(super) type LaneId = u32;

#[derive(Clone, Copy, Debug)]
pub(super) enum Action {
    Zero,
    /// Repeats a lane of a value that is the same at all points.
    Fill(ValueId, u8),
    /// Reads an input of the points.
    Load(Op),
    /// Moves a vector between each point's object space and world space.
    Transform(Op),
    /// A lanewise op takes one input for each argument, and other ops take four.
    Call(Op),
    /// Filters the first level of one image.
    Sample {
        texture: ParameterIndex,
        sampler: ParameterIndex,
    },
    /// Any other op on a texture.
    Read {
        access: Access,
        texture: ParameterIndex,
        sampler: Option<ParameterIndex>,
    },
    /// The difference between the points of a quad that lie this far apart in the batch.
    Difference(u8),
    /// Hands its input to the caller, as this plane of the results.
    Emit(u32),
    /// Reads a named vertex attribute of the points.
    Attribute(ParameterIndex),
    Copy,
    /// Runs the next `length` steps, the last of which is its `End`, at most `count` times.
    Loop {
        count: u32,
        depth: usize,
        length: usize,
    },
    /// Repeats the number of the round of the loop at this depth.
    Round(usize),
    /// Overwrites its first input, which is a lane of a loop's state, with its second.
    Assign,
    /// Ends the loop if its input holds at all points.
    Leave,
    /// Its inputs are what the next round reads again, so they keep their columns until here.
    End,
}

impl Action {
    /// Whether it does more than make its outputs.
    fn has_effect(self) -> bool {
        matches!(
            self,
            Action::Emit(_) | Action::Loop { .. } | Action::Assign | Action::Leave | Action::End
        )
    }
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub action: Action,
    pub inputs: SmallVec<[LaneId; 4]>,
    /// A step reads all its inputs before it writes, so they may share columns with these.
    pub outputs: [Option<LaneId>; 4],
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tape {
    pub steps: Vec<Step>,
    pub columns: usize,
    /// The lanes of all varying results.
    pub planes: usize,
    /// Whether a step takes a difference, so that each point needs its neighbours.
    pub in_quads: bool,
}

impl Tape {
    pub fn new(program: &Program) -> Tape {
        let mut lowering = Lowering {
            program,
            lanes: vec![None; program.instructions().len()],
            tape: Tape::default(),
            lanes_made: 0,
            states: HashMap::new(),
            open_loops: [ValueId(0); _],
        };
        lowering.push(Action::Zero, []);
        for (value, instruction) in (0..).map(ValueId).zip(program.instructions()) {
            if instruction.rate() == Rate::Varying && !instruction.depends().is_in_loop() {
                lowering.lower(value);
            }
        }
        let mut tape = lowering.tape;
        tape.assign_columns(lowering.lanes_made);
        super::loops::measure(&mut tape.steps);
        tape.in_quads = tape
            .steps
            .iter()
            .any(|step| matches!(step.action, Action::Difference(_)));
        tape
    }

    /// Walks backwards: a lane takes a column at its last use, and frees it where it is made.
    fn assign_columns(&mut self, lanes: LaneId) {
        let mut column_of = vec![None; lanes as usize];
        let (mut free, mut columns) = (Vec::new(), 0);
        self.steps.reverse();
        self.steps.retain_mut(|step| {
            step.outputs = step.outputs.map(|lane| column_of[lane? as usize]);
            free.extend(step.outputs.iter().flatten());
            if step.outputs == [None; 4] && !step.action.has_effect() {
                return false;
            }
            for input in &mut step.inputs {
                *input = *column_of[*input as usize].get_or_insert_with(|| {
                    free.pop().unwrap_or_else(|| {
                        columns += 1;
                        columns - 1
                    })
                });
            }
            true
        });
        self.steps.reverse();
        self.columns = columns as usize;
    }
}

/// The output of the first step.
pub(super) const ZERO: LaneId = 0;

pub(super) struct Lowering<'a> {
    pub program: &'a Program,
    /// By value. A uniform has none until a varying instruction uses it.
    pub lanes: Vec<Option<[LaneId; 4]>>,
    pub tape: Tape,
    pub lanes_made: LaneId,
    /// The state of each loop.
    pub states: HashMap<ValueId, Vec<[LaneId; 4]>>,
    /// By depth.
    pub open_loops: [ValueId; limits::LOOP_DEPTH as usize],
}

impl Lowering<'_> {
    pub fn push(
        &mut self,
        action: Action,
        inputs: impl IntoIterator<Item = LaneId>,
    ) -> [LaneId; 4] {
        let outputs = array::from_fn(|lane| self.lanes_made + lane as LaneId);
        self.lanes_made += 4;
        self.tape.steps.push(Step {
            action,
            inputs: inputs.into_iter().collect(),
            outputs: outputs.map(Some),
        });
        outputs
    }

    /// The lanes of a value; those beyond its width are zero.
    pub fn lanes_of(&mut self, value: ValueId) -> [LaneId; 4] {
        let width = self.program[value].ty().width();
        let lanes = self.lanes[value.index()].unwrap_or_else(|| {
            array::from_fn(|lane| {
                if lane < width {
                    self.push(Action::Fill(value, lane as u8), [])[0]
                } else {
                    ZERO
                }
            })
        });
        self.lanes[value.index()] = Some(lanes);
        array::from_fn(|lane| if lane < width { lanes[lane] } else { ZERO })
    }

    fn read(
        &mut self,
        access: Access,
        operands: &[ValueId],
        arguments: &[[LaneId; 4]],
    ) -> [LaneId; 4] {
        let parameter = |at: usize| match self.program[*operands.get(at)?].kind() {
            InstructionKind::LoadParameter(index) => Some(index),
            _ => None,
        };
        let texture = parameter(0).expect("only a parameter has the type of a texture");
        let sampler = parameter(1).filter(|_| access != Access::Load);
        let ty = self.program[operands[0]].ty();
        let rest = &arguments[1 + usize::from(sampler.is_some())..];
        let mut inputs = rest.first().copied().unwrap_or([ZERO; 4]);
        match (access, sampler) {
            (Access::Level, _) => inputs[3] = rest[rest.len() - 1][0],
            (_, Some(sampler)) if ty == Type::Texture2d => {
                return self.push(Action::Sample { texture, sampler }, [inputs[0], inputs[1]]);
            }
            _ => {}
        }
        if ty == Type::Texture2dArray && access != Access::Size {
            inputs[2] = rest[1][0];
        }
        self.push(
            Action::Read {
                access,
                texture,
                sampler,
            },
            inputs,
        )
    }

    pub fn lower(&mut self, value: ValueId) {
        self.lanes[value.index()] = match self.program[value].kind() {
            InstructionKind::LoadParameter(index) => {
                let is_attribute = self.program.parameters[index.index()].scope == Scope::Vertex;
                // The object's and the frame's values are the same at all points.
                let lanes = is_attribute.then(|| self.push(Action::Attribute(index), []));
                Some(lanes.unwrap_or_else(|| self.lanes_of(value)))
            }
            InstructionKind::Call(Op::Repeat(_)) => {
                self.repeat(value);
                None
            }
            _ => Some(self.compute(value)),
        };
    }

    fn compute(&mut self, value: ValueId) -> [LaneId; 4] {
        let instruction = &self.program[value];
        let (program, operands) = (self.program, instruction.operands());
        let arguments: SmallVec<[[LaneId; 4]; 5]> =
            operands.iter().map(|&value| self.lanes_of(value)).collect();
        let widths = operands.iter().map(|&value| program[value].ty().width());
        let width = instruction.ty().width();
        let Some(op) = instruction.op() else {
            for &lane in &arguments[0][..width] {
                self.push(Action::Emit(self.tape.planes as u32), [lane]);
                self.tape.planes += 1;
            }
            return [ZERO; 4];
        };
        let mut each_lane = |action| {
            let inputs = |lane| {
                arguments
                    .iter()
                    .zip(widths.clone())
                    .map(move |(lanes, width)| lanes[if width == 1 { 0 } else { lane }])
            };
            let mut result = [ZERO; 4];
            for lane in 0..width {
                let twin = (0..lane).find(|&earlier| inputs(earlier).eq(inputs(lane)));
                result[lane] =
                    twin.map_or_else(|| self.push(action, inputs(lane))[0], |twin| result[twin]);
            }
            result
        };
        match op {
            Op::Swizzle(swizzle) => pad(swizzle.lanes().map(|lane| arguments[0][lane])),
            Op::Construct => pad(arguments
                .iter()
                .zip(widths)
                .flat_map(|(lanes, width)| &lanes[..width])
                .copied()),
            _ if op.is_transform() => self.push(Action::Transform(op), arguments[0]),
            Op::PerVertex | Op::Extern(_) => arguments[0],
            Op::Pack => [ZERO; 4],
            Op::LoopState(x) => self.states[&self.open_loops[usize::from(x.depth.0)]][x.position()],
            Op::LoopResult(x) => self.states[&operands[0]][x.position()],
            Op::LoopIndex(depth) => self.push(Action::Round(depth.0.into()), []),
            Op::Ddx => each_lane(Action::Difference(1)),
            Op::Ddy => each_lane(Action::Difference(2)),
            _ if op.is_input() => self.push(Action::Load(op), []),
            _ if let Some(access) = op.access() => self.read(access, operands, &arguments),
            _ if op.is_lanewise() => each_lane(Action::Call(op)),
            _ => self.push(Action::Call(op), arguments.iter().flatten().copied()),
        }
    }
}

fn pad(mut lanes: impl Iterator<Item = LaneId>) -> [LaneId; 4] {
    array::from_fn(|_| lanes.next().unwrap_or(ZERO))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{BuildOptions, Builder, Dag, Expr, Properties, ir};

    fn tape(root: impl FnOnce(&Builder) -> Expr<'_>) -> Tape {
        let dag = Dag::build_with(Properties::default(), &BuildOptions::unoptimized(), root);
        Tape::new(&ir::linearize(&dag.unwrap()))
    }

    #[test]
    fn a_long_chain_needs_two_columns() {
        let chain = tape(|b| (0..1000).fold(b.input(Op::Time), |x, k| x.sin() + k as f32));
        assert_eq!(chain.columns, 2);
    }

    #[test]
    fn uniforms_and_unread_lanes_leave_no_arithmetic() {
        let tape = tape(|b| (b.input(Op::Position) * b.parameter("k", 2.0).sin()).swizzle("y"));
        let calls = tape
            .steps
            .iter()
            .filter(|step| matches!(step.action, Action::Call(_)));
        assert_eq!(calls.count(), 1);
    }
}
