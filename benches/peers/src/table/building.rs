//! Building DAGs in code: speed, growth and memory.

use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use fidget_core::Context;
use matdag::{Builder, Dag, Expr, Op, Properties, ir};

use super::Row;
use crate::Result;
use crate::timing::{fastest, job};

/// Which earlier values a call uses.
#[derive(Clone, Copy, Debug)]
enum Shape {
    /// The one before, and an input.
    Chain,
    /// The one before, and the one above it in a grid 100 wide.
    Mesh,
    /// The one before, and any earlier one. Each call is made twice.
    Sharing,
}

const SHAPES: [Shape; 3] = [Shape::Chain, Shape::Mesh, Shape::Sharing];
const INPUTS: usize = 2;

#[derive(Clone, Copy)]
enum Function {
    Add,
    Subtract,
    Multiply,
    Max,
    Sin,
}

/// A call on the value before it and on the value at `other`.
struct Step {
    function: Function,
    other: u32,
}

struct Script {
    steps: Vec<Step>,
    repeats: usize,
}

impl Script {
    fn new(shape: Shape, nodes: usize) -> Script {
        use Function::*;
        let mut random = fastrand::Rng::with_seed(7);
        let step = |at: usize| Step {
            // In this order no step undoes the one before, so each makes a node.
            function: [Add, Multiply, Sin, Subtract, Max, Sin][at % 6],
            other: match shape {
                Shape::Chain => at % INPUTS,
                Shape::Mesh => at.saturating_sub(100),
                Shape::Sharing => random.usize(..at - 1),
            } as u32,
        };
        let repeats = if matches!(shape, Shape::Sharing) {
            2
        } else {
            1
        };
        Script {
            steps: (INPUTS..nodes).map(step).collect(),
            repeats,
        }
    }

    fn play<T: Copy>(&self, inputs: [T; INPUTS], mut call: impl FnMut(Function, T, T) -> T) -> T {
        let mut values = Vec::with_capacity(INPUTS + self.steps.len());
        values.extend(inputs);
        let mut last = inputs[INPUTS - 1];
        for &Step { function, other } in &self.steps {
            let (a, b) = (last, values[other as usize]);
            (0..self.repeats).for_each(|_| last = call(function, a, b));
            values.push(last);
        }
        last
    }

    fn ours<'b>(&self, builder: &'b Builder) -> Expr<'b> {
        let inputs = [Op::Time, Op::Frame].map(|op| builder.input(op));
        self.play(inputs, |function, a, b| match function {
            Function::Add => a + b,
            Function::Subtract => a - b,
            Function::Multiply => a * b,
            Function::Max => a.max(b),
            Function::Sin => a.sin(),
        })
    }

    fn fidget(&self) -> Context {
        let mut context = Context::new();
        let inputs = [context.x(), context.y()];
        self.play(inputs, |function, a, b| {
            let made = match function {
                Function::Add => context.add(a, b),
                Function::Subtract => context.sub(a, b),
                Function::Multiply => context.mul(a, b),
                Function::Max => context.max(a, b),
                Function::Sin => context.sin(a),
            };
            made.expect("the operands are from this context")
        });
        context
    }

    fn dag(&self) -> Dag {
        Dag::build(Properties::default(), |builder| self.ours(builder)).expect("all are floats")
    }
}

pub fn against_fidget(_: &Path) -> Result<Vec<Row>> {
    let row = |shape| {
        let script = Script::new(shape, 10_000);
        let mut ours = job(|| script.ours(&Builder::default()).id());
        let [ours, theirs] = fastest([&mut ours, &mut job(|| script.fidget())]);
        let millions = (script.steps.len() * script.repeats) as f64 / ours / 1e6;
        Row {
            what: format!("Building 10⁴ scalar nodes: {shape:?}"),
            against: "fidget-core 0.5",
            measured: format!(
                "{:.2}×; {millions:.0} million calls a second",
                theirs / ours
            ),
            required: "1×",
        }
    };
    Ok(SHAPES.map(row).into())
}

/// Each size runs in fresh processes. In one process the allocator would hand the small sizes
/// memory that is mapped already, and no freed memory may hide the growth.
pub fn scaling(_: &Path) -> Result<Vec<Row>> {
    const RUNS: usize = 7;
    let run = |shape: Shape, nodes: usize| -> Result<[f64; 2]> {
        let child = Command::new(std::env::current_exe()?)
            .args(["--build", &format!("{shape:?}"), &nodes.to_string()])
            .output()?;
        let printed = String::from_utf8(child.stdout)?;
        let (seconds, bytes) = printed.trim().split_once(' ').ok_or("a run failed")?;
        Ok([seconds.parse()?, bytes.parse()?])
    };
    let row = |shape| {
        let (mut times, mut bytes) = ([f64::INFINITY; 3], 0.0);
        for _ in 0..RUNS {
            for (best, nodes) in times.iter_mut().zip([10_000, 100_000, 1_000_000]) {
                let seconds;
                [seconds, bytes] = run(shape, nodes)?;
                *best = best.min(seconds);
            }
        }
        let [small, medium, large] = times;
        Ok(Row {
            what: format!("Building and linearizing 10⁴, 10⁵ and 10⁶ nodes: {shape:?}"),
            against: "ourselves",
            measured: format!(
                "{:.1}× and {:.1}× the time; {:.0} ms for 10⁶; {bytes:.0} bytes a node",
                medium / small,
                large / medium,
                large * 1e3
            ),
            required: "15×; 128 bytes",
        })
    };
    SHAPES.into_iter().map(row).collect()
}

/// Prints the seconds to build and linearize a DAG, and the resident bytes of each of its nodes.
pub fn print_one_build(name: &str, nodes: usize) -> Result<()> {
    let shape = SHAPES
        .into_iter()
        .find(|shape| format!("{shape:?}") == name)
        .ok_or("there is no such shape")?;
    let resident = || {
        memory_stats::memory_stats()
            .map(|now| now.physical_mem as f64)
            .ok_or("memory cannot be measured here")
    };
    // Loads the code, which would otherwise flatter the growth from the smallest size.
    black_box(ir::linearize(&Script::new(shape, 500).dag()));
    let script = Script::new(shape, nodes);
    let before = resident()?;
    let start = Instant::now();
    let dag = script.dag();
    let building = start.elapsed();
    let bytes = (resident()? - before) / dag.nodes().len() as f64;
    let start = Instant::now();
    let _program = black_box(ir::linearize(&dag));
    println!("{} {bytes}", (building + start.elapsed()).as_secs_f64());
    Ok(())
}
