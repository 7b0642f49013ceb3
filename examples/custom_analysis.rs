//! Walks a DAG, runs one of petgraph's algorithms on it, and swaps the cost model and the schedule.
//!
//! `cargo run --example custom_analysis -- fixtures/procedural.json`

use std::collections::HashMap;
use std::sync::Arc;

use matdag::dag::{CostModel, Node, PixelCost};
use matdag::ir::{self, Schedule};
use matdag::petgraph::algo::dominators;
use matdag::{Error, ImportOptions, Op, Rate, Source, Type};

/// A GPU on which a vector costs no more than a scalar.
#[derive(Debug)]
struct VectorMachine;

impl CostModel for VectorMachine {
    fn cost(&self, op: Op, _: Type, rate: Rate) -> u32 {
        if rate == Rate::Varying {
            op.cost(Type::Float)
        } else {
            0
        }
    }
}

/// Starts with the operand that waits for the longest run of texture samples.
#[derive(Debug)]
struct SamplesFirst;

impl Schedule for SamplesFirst {
    fn priority(&self, node: Node<'_>, operands: &[u32]) -> u32 {
        operands.iter().max().unwrap_or(&0) + u32::from(node.op().is_some_and(Op::is_sample))
    }
}

fn main() -> Result<(), Error> {
    let file = std::env::args()
        .nth(1)
        .unwrap_or("fixtures/procedural.json".into());
    let dag = matdag::import(&Source::open(&file)?, &ImportOptions::default())?.dag;

    // What would go away with each output? The cost of all the nodes that it dominates.
    let dominators = dominators::simple_fast(&dag, dag.root().id());
    let mut retained = HashMap::new();
    for node in dag.nodes() {
        let total: &mut u32 = retained.entry(node.id()).or_default();
        *total += node
            .op()
            .map_or(0, |op| PixelCost.cost(op, node.ty(), node.rate()));
        let total = *total;
        if let Some(dominator) = dominators.immediate_dominator(node.id()) {
            *retained.entry(dominator).or_default() += total;
        }
    }
    for (output, id) in dag.outputs() {
        println!(
            "{output:20} {:5} of {}",
            retained[&id],
            dag.cost(&PixelCost)
        );
    }

    let mut options = dag.options().clone();
    options.cost_model = Some(Arc::new(VectorMachine));
    println!(
        "cost on a vector machine: {}",
        dag.rebuild(&options)?.cost(&VectorMachine)
    );

    let [usual, eager] = [ir::linearize(&dag), ir::linearize_with(&dag, &SamplesFirst)];
    println!(
        "peak live values: {}, or {} with samples first",
        usual.peak_live_values(),
        eager.peak_live_values()
    );
    Ok(())
}
