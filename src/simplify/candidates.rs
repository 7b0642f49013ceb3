//! The edits that are worth a trial.

use std::array;

use fastrand::Rng;

use super::bake::{self, Baked};
use super::cases::{self, Effort};
use super::edit::{Change, Edit, Purpose, Rebuild};
use super::subject::Subject;
use super::{lobes, vertex};
use crate::backend::cpu::Evaluator;
use crate::dag::{Builder, Dag, Node, NodeId};
use crate::depends::Depends;
use crate::diagnostic::Error;
use crate::ir::linearize;
use crate::limits;
use crate::material::{Layer, Output};
use crate::op::{OCTAVES, Op};
use crate::value::{Lanes, Rate, Type, Value};

/// A trial rebuilds the whole material, so a larger one has fewer nodes tried: about this many
/// divided by its size.
const WORK: usize = 200_000;
const FEWEST_NODES: usize = 16;
/// Stands for the cost of a closure, which is not known until it is lowered.
const CLOSURE_COST: f32 = 100.0;
/// The least work that is worth a varying, and the least that is worth an image.
const VARYING_COST: f32 = 16.0;
const IMAGE_COST: f32 = 150.0;
const MOST_BAKES: usize = 8;
/// A mean this near to 0 or 1 is also tried as that, which lets the builder fold more.
const NEAR: f32 = 0.2;

/// What is known of a value's finite lanes.
pub(super) struct Summary {
    pub mean: Lanes,
    pub low: Lanes,
    pub high: Lanes,
}

impl Summary {
    pub fn of(values: impl Iterator<Item = Lanes> + Clone) -> Summary {
        let lane = |at: usize| values.clone().map(move |x| x[at]).filter(|x| x.is_finite());
        let mean = |at| lane(at).map(f64::from).sum::<f64>() / lane(at).count().max(1) as f64;
        Summary {
            mean: array::from_fn(|at| mean(at) as f32),
            low: array::from_fn(|at| lane(at).reduce(f32::min).unwrap_or(0.0)),
            high: array::from_fn(|at| lane(at).reduce(f32::max).unwrap_or(0.0)),
        }
    }
}

pub(super) fn find(subject: &Subject<'_>, rng: &mut Rng) -> Result<Vec<Edit>, Error> {
    let (dag, drawn) = (&subject.dag, subject.drawn());
    let shares = cost_shares(dag, &drawn);
    let share = |node: Node<'_>| shares[node.id().index()];
    let mut nodes = drawn;
    let most = (WORK / nodes.len()).max(FEWEST_NODES);
    nodes.retain(|&node| {
        let is_call = node.op().is_some() && !subject.host.is_frozen(node.id());
        is_call && (share(node) > 0.0 || node.ty() == Type::Surface)
    });
    nodes.sort_by(|&a, &b| share(b).total_cmp(&share(a)));
    nodes.truncate(most);

    let sources = bake::sources(dag);
    let mut watched = Vec::new();
    for &node in &nodes {
        watched.extend([node.id(), sources[node.id().index()]]);
        watched.extend(octaves_of(node));
    }
    watched.retain(|&id| is_value(dag.node(id)));
    watched.sort_unstable();
    watched.dedup();
    let summaries = summarize(subject, &watched, rng)?;
    let seen = |id: NodeId| Some(&summaries[watched.binary_search(&id).ok()?]);

    let movable = vertex::movable(dag);
    let mut edits = Vec::new();
    for &node in &nodes {
        let mut changes = parts_to_drop(subject, node);
        changes.extend(seen(node.id()).into_iter().flat_map(|x| constants(node, x)));
        let is_movable = movable[node.id().index()] && node.depends().intersects(Depends::VERTEX);
        if is_movable && node.ty().is_float() && share(node) >= VARYING_COST {
            changes.push(Change::AtVertices);
        }
        if let Some(octaves) = octaves_of(node).and_then(seen) {
            let fewer = 1..(octaves.high[0] as u32).min(limits::OCTAVES);
            changes.extend(fewer.clone().map(Change::Octaves));
            changes.extend(fewer.filter(|_| is_movable).map(Change::OctavesAtVertices));
        }
        let node = node.id();
        edits.extend(changes.into_iter().map(|change| Edit { node, change }));
    }
    if let Some(size) = subject.options.bake {
        nodes.retain(|&node| share(node) >= IMAGE_COST);
        let names = (1..).map(|number| format!("baked_{number}"));
        let is_free = |name: &String| !dag.parameters().iter().any(|x| x.name.starts_with(name));
        for (node, name) in patterns(dag, &nodes, &sources)
            .into_iter()
            .zip(names.filter(is_free))
        {
            let source = sources[node.index()];
            let range = seen(source).expect("a coordinate is watched");
            let baked = Baked::new(subject, name, node, (source, range), size)?;
            let change = Change::Bake(Box::new(baked));
            edits.push(Edit { node, change });
        }
    }
    Ok(edits)
}

/// By index, the cost of a node and of what it needs, where users share that equally.
fn cost_shares(dag: &Dag, drawn: &[Node<'_>]) -> Vec<f32> {
    let (mut shares, mut users) = (vec![0.0; dag.arena_len()], vec![0.0; dag.arena_len()]);
    for operand in drawn.iter().flat_map(|node| node.operands()) {
        users[operand.index()] += 1.0;
    }
    for node in drawn {
        let own = match node.op() {
            Some(Op::Closure(_)) => CLOSURE_COST,
            Some(op) if node.rate() == Rate::Varying => op.cost(node.ty()) as f32,
            _ => 0.0,
        };
        let rounds = match node.op() {
            Some(Op::Repeat(own)) => own.count() as f32,
            _ => 1.0,
        };
        let operands = node.operands().iter().map(|id| id.index());
        let below: f32 = operands.map(|at| shares[at] / users[at]).sum();
        shares[node.id().index()] = own + rounds * below;
    }
    shares
}

/// Whether the node has one value at a point.
fn is_value(node: Node<'_>) -> bool {
    node.ty().width() > 0 && !node.depends().is_in_loop()
}

fn octaves_of(node: Node<'_>) -> Option<NodeId> {
    node.op()?.is_fractal().then(|| node.operands()[OCTAVES])
}

fn summarize(
    subject: &Subject<'_>,
    nodes: &[NodeId],
    rng: &mut Rng,
) -> Result<Vec<Summary>, Error> {
    if nodes.is_empty() {
        return Ok(Vec::new());
    }
    let builder = Builder::new(&subject.trial_options());
    let mut rebuild = Rebuild::new(subject, &builder, Purpose::Result);
    rebuild.run(&[]);
    let copies = Vec::from_iter(nodes.iter().map(|&id| rebuild.copy_of(id)));
    let root = builder.apply(Op::Tuple, &copies).id();
    let evaluator = Evaluator::new(&linearize(&builder.finish(root, Default::default())?));
    let cases = cases::draw(subject, Effort::Search, 0.0, rng);
    let values = crate::parallel::map(&cases, |x| subject.evaluate(&mut evaluator.clone(), x));
    Ok(crate::parallel::map(
        &Vec::from_iter(0..nodes.len()),
        |&result| {
            let places = values
                .iter()
                .flat_map(|x| (0..x.len()).map(move |at| (x, at)));
            let lanes = Vec::from_iter(places.map(|(own, at)| own.get(at, result).lanes()));
            Summary::of(lanes.iter().copied())
        },
    ))
}

/// The mean, to four digits, and the round value near it.
fn constants(node: Node<'_>, seen: &Summary) -> Vec<Change> {
    let round = seen.mean.map(|x| f32::from(x > 0.5));
    let is_near = (0..4).all(|at| (round[at] - seen.mean[at]).abs() < NEAR);
    let mean = seen.mean.map(|x| format!("{x:.3e}").parse().unwrap_or(x));
    let mut values = Vec::new();
    values.extend((is_near || node.ty() == Type::Bool).then_some(round));
    values.extend((node.ty().is_float() && mean != round).then_some(mean));
    let constant = |lanes| Change::Constant(Value::from_lanes(node.ty(), lanes));
    values.into_iter().map(constant).collect()
}

/// The terms, branches, rounds, lobes and layers that the node could do without.
fn parts_to_drop(subject: &Subject<'_>, node: Node<'_>) -> Vec<Change> {
    let dag = &subject.dag;
    let keeping = |places: &[usize]| {
        let fits = |&at: &usize| {
            let ty = node.operands().get(at).map(|&id| dag.node(id).ty());
            ty == Some(node.ty()) || (ty == Some(Type::Float) && node.ty().is_float())
        };
        Vec::from_iter(places.iter().copied().filter(fits).map(Change::Operand))
    };
    match node.op() {
        Some(Op::Closure(lobe)) if lobe.is_lobe() => lobes::changes(dag, node),
        Some(Op::Add | Op::Multiply | Op::Min | Op::Max | Op::Lerp | Op::Closure(_)) => {
            keeping(&[0, 1])
        }
        Some(Op::Subtract | Op::Pow) => keeping(&[0]),
        Some(Op::Select) => keeping(&[1, 2]),
        Some(Op::IfLess) => keeping(&[2, 3]),
        Some(Op::Repeat(own)) => {
            let mut counts = Vec::from_iter((1..8).map(|eighths| own.count() * eighths / 8));
            counts.retain(|&count| count > 0);
            counts.dedup();
            Vec::from_iter(counts.into_iter().map(|x| Change::Rounds(x as u16)))
        }
        Some(op @ Op::Surface(_)) => {
            // A thin volume can absorb much, so its thickness does not tell whether it shows.
            let weight = |output: Output| output.layer().filter(|&x| x != Layer::Volume)?.weight();
            let outputs = op.outputs().zip(node.operands()).enumerate();
            let weights = outputs.filter(|&(_, (output, &id))| {
                weight(output) == Some(output) && !subject.host.is_frozen(id)
            });
            Vec::from_iter(weights.map(|(at, (own, _))| Change::Argument(at, own.default_value())))
        }
        _ => Vec::new(),
    }
}

/// The nodes to bake, from `nodes`, which have the costliest first: the largest pattern on each
/// coordinate, and single noises, which are smoother and so survive better.
fn patterns(dag: &Dag, nodes: &[Node<'_>], sources: &[NodeId]) -> Vec<NodeId> {
    let source = |node: Node<'_>| sources[node.id().index()];
    let is_pattern = |node: &Node<'_>| {
        let is_varying = node.rate() == Rate::Varying && node.ty().is_float();
        is_varying && source(*node) != node.id() && bake::is_coordinate(dag, source(*node))
    };
    let mut is_inside = vec![false; dag.arena_len()];
    let mut found = Vec::from_iter(nodes.iter().copied().filter(is_pattern));
    for operand in found.iter().flat_map(|node| node.operands()) {
        is_inside[operand.index()] = true;
    }
    let is_noise = |node: Node<'_>| {
        node.op()
            .is_some_and(|x| x.cost(node.ty()) as f32 >= IMAGE_COST)
    };
    found.retain(|&node| !is_inside[node.id().index()] || is_noise(node));
    found.into_iter().take(MOST_BAKES).map(Node::id).collect()
}
