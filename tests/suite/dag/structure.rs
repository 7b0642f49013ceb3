//! The DAG's structure: node kinds, edges, sharing, temporaries and depth.

use matdag::dag::{NodeKind, View};
use matdag::petgraph::algo::{dominators, is_cyclic_directed, toposort};
use matdag::{
    BuildOptions, Builder, Code, Dag, Expr, Layer, Op, Output, Properties, Rate, Sampler, Texture,
    Type, Value, ir,
};

use crate::common::on_a_small_stack;

fn lambda(root: impl FnOnce(&Builder) -> Expr<'_>) -> Dag {
    Dag::build(Properties::default(), root).unwrap()
}

fn mistake(root: impl FnOnce(&Builder) -> Expr<'_>) -> (Code, String) {
    let error = Dag::build(Properties::default(), root).unwrap_err();
    let diagnostic = &error.diagnostics()[0];
    (diagnostic.code(), diagnostic.message().to_owned())
}

/// `atan2(cos(s), exp(s))` with the shared `s = sin(time)`.
fn diamond(b: &Builder) -> Expr<'_> {
    let shared = b.input(Op::Time).sin();
    shared.cos().atan2(shared.exp())
}

fn kinds<'d>(nodes: impl Iterator<Item = matdag::dag::Node<'d>>) -> Vec<NodeKind> {
    nodes.map(|node| node.kind()).collect()
}

#[test]
fn edges_go_from_user_to_definition_with_name_and_index() {
    let dag = lambda(|b| {
        b.input(Op::Position)
            .lerp(b.parameter("to", [1.0, 2.0, 3.0]), 0.25)
    });
    let edges: Vec<_> = dag
        .root()
        .arguments()
        .map(|edge| {
            (
                edge.index,
                edge.name,
                dag.node(edge.node).kind(),
                dag.node(edge.node).ty(),
            )
        })
        .collect();
    let to = dag.find_parameter("to").unwrap();
    assert_eq!(
        edges,
        [
            (0, "a", NodeKind::Call(Op::Position), Type::Float3),
            (1, "b", NodeKind::Parameter(to), Type::Float3),
            (2, "t", NodeKind::Constant(Value::Float(0.25)), Type::Float),
        ]
    );
    assert_eq!(dag.parameters()[to.index()].name, "to");
    assert!(
        dag.root()
            .operands()
            .iter()
            .all(|&leaf| dag.node(leaf).operands().is_empty())
    );
}

#[test]
fn only_the_root_has_no_user() {
    let dag = lambda(|b| {
        b.input(Op::Frame).tan();
        diamond(b)
    });
    let unused = dag.nodes().filter(|node| dag.users(node.id()).is_empty());
    assert_eq!(kinds(unused), [NodeKind::Call(Op::Atan2)]);
    assert_eq!(dag.nodes().len(), 5);
}

#[test]
fn a_call_has_the_highest_rate_of_its_arguments() {
    let b = Builder::new(&BuildOptions::unoptimized());
    let (two, gain) = (b.constant(2.0), b.parameter("gain", 1.0));
    assert_eq!(two.sin().rate(), Rate::Constant);
    assert_eq!((two * gain).rate(), Rate::Uniform);
    assert_eq!((gain * b.input(Op::Time)).rate(), Rate::Varying);
    let texture = b.texture("t", Texture::new(None));
    let texel = texture.sample(b.sampler("s", Sampler::default()), [0.5, 0.5]);
    assert_eq!(texel.rate(), Rate::Varying);
}

#[test]
fn equal_calls_are_one_node_in_either_operand_order() {
    let b = Builder::default();
    let (x, y) = (b.input(Op::Time), b.input(Op::Frame));
    assert_eq!(x + y, y + x);
    assert_eq!((x * y).sin(), (y * x).sin());
    assert_ne!(x - y, y - x);
    let (p, q) = (b.parameter("p", 1.0), b.parameter("q", 1.0));
    assert_eq!(p * q, q * p);
    assert_ne!(p.sin(), q.sin());
}

#[test]
fn constants_intern_by_type_and_bits() {
    let b = Builder::default();
    assert_eq!(b.constant(1.5), b.constant(1.5));
    assert_eq!(b.constant(f32::NAN), b.constant(-f32::NAN));
    assert_ne!(b.constant(0.0), b.constant(-0.0));
    assert_ne!(b.constant(1.0), b.constant(1));
    assert_ne!(b.constant(0.0), b.constant([0.0, 0.0]));
}

#[test]
fn calls_on_constants_fold_as_they_are_made() {
    let b = Builder::default();
    let folded = (b.constant([3.0, 4.0]).length() * 2.0).extend(1.0);
    assert_eq!(folded.value(), Some(Value::Float2([10.0, 1.0])));
}

#[test]
fn there_are_no_temporaries_unless_asked_for() {
    let dag = lambda(diamond);
    assert!(dag.temporaries().is_empty());
    assert!(
        !dag.nodes()
            .any(|node| matches!(node.kind(), NodeKind::Temporary(_)))
    );
}

#[test]
fn temporaries_split_the_dag_into_trees() {
    let mut options = BuildOptions::default();
    options.use_temporaries = true;
    let dag = Dag::build_with(Properties::default(), &options, diamond).unwrap();
    let [shared] = *dag.temporaries() else {
        panic!("one call is shared")
    };
    assert_eq!(dag.node(shared).op(), Some(Op::Sin));
    for &user in dag.root().operands() {
        let temporary = dag.node(dag.node(user).operands()[0]);
        assert_eq!(
            (temporary.kind(), temporary.ty()),
            (NodeKind::Temporary(0), Type::Float)
        );
        let edge = temporary.arguments().next().unwrap();
        assert_eq!((edge.name, edge.node), ("expr", shared));
    }
    let view = |view| kinds(dag.walk(dag.root().id(), view));
    let [atan2, cos, exp, sin, time] =
        [Op::Atan2, Op::Cos, Op::Exp, Op::Sin, Op::Time].map(NodeKind::Call);
    assert_eq!(view(View::Tree), [atan2, cos, NodeKind::Temporary(0), exp]);
    assert_eq!(view(View::Dag), [atan2, cos, sin, time, exp]);
    assert_eq!(ir::linearize(&dag), ir::linearize(&lambda(diamond)));
}

#[test]
fn petgraph_runs_on_the_dag_itself() {
    let dag = lambda(diamond);
    let find = |op| dag.nodes().find(|node| node.op() == Some(op)).unwrap().id();
    assert!(!is_cyclic_directed(&dag));
    let order = toposort(&dag, None).unwrap();
    assert_eq!((order[0], order[4]), (dag.root().id(), find(Op::Time)));
    let dominators = dominators::simple_fast(&dag, dag.root().id());
    assert_eq!(
        dominators.immediate_dominator(find(Op::Sin)),
        Some(dag.root().id())
    );
    assert_eq!(
        dominators.immediate_dominator(find(Op::Time)),
        Some(find(Op::Sin))
    );
}

#[test]
fn a_material_its_instance_and_its_lambdas_are_one_structure() {
    let material = Dag::build(Properties::new("coat"), |b| {
        let wear = b.parameter("wear", 0.25);
        b.surface([
            (Output::Roughness, wear * 2.0),
            (Output::Clearcoat, 0.25 - wear),
        ])
    })
    .unwrap();
    assert!(material.layers().contains(Layer::Clearcoat));

    let instance = material.instantiate().unwrap();
    let roughness = instance.node(instance.output(Output::Roughness).unwrap());
    assert_eq!(roughness.kind(), NodeKind::Constant(Value::Float(0.5)));
    assert!(instance.parameters().is_empty());
    assert!(!instance.layers().contains(Layer::Clearcoat));

    let lambda = material
        .lambda(material.output(Output::Roughness).unwrap())
        .unwrap();
    assert_eq!(
        (lambda.root().ty(), lambda.root().rate()),
        (Type::Float, Rate::Uniform)
    );
    assert_eq!(lambda.shading_model(), None);
}

#[test]
fn the_first_mistake_is_returned_at_the_end() {
    assert_eq!(
        mistake(|b| (b.input(Op::Position) + b.input(Op::TexCoord0)).swizzle("q")),
        (
            Code::TypeMismatch,
            "`b` of `add` must be float3, not float2".into()
        )
    );
    assert_eq!(
        mistake(|b| b.parameter("p", 1.0) + b.parameter("p", 2.0)),
        (Code::Duplicate, "two parameters are named `p`".into())
    );
    assert_eq!(
        mistake(|b| b.surface([(Output::Metallic, b.input(Op::Normal))])),
        (
            Code::TypeMismatch,
            "`metallic` must be float, not float3".into()
        )
    );
    let (ours, theirs) = (Builder::default(), Builder::default());
    let root = (ours.input(Op::Time) + theirs.input(Op::Frame)).id();
    assert!(ours.finish(root, Properties::default()).is_err());
}

/// The number of instructions of `root`, built, linearized and dropped on a 256 KiB stack.
fn instructions_on_a_small_stack(root: fn(&Builder) -> Expr<'_>) -> usize {
    on_a_small_stack(move || {
        ir::linearize(&lambda(root).with_temporaries())
            .instructions()
            .len()
    })
}

#[test]
fn a_chain_of_a_million_nodes_needs_no_stack() {
    let count =
        instructions_on_a_small_stack(|b| (0..1_000_000).fold(b.input(Op::Time), |x, _| x.sin()));
    assert_eq!(count, 1_000_002);
}

#[test]
fn a_hundred_levels_of_double_use_take_linear_time() {
    let count =
        instructions_on_a_small_stack(|b| (0..100).fold(b.input(Op::Time), |x, _| x.atan2(x)));
    assert_eq!(count, 102);
}
