//! Running resolved graphs through the builder, which typechecks them.
//!
//! A value is `None` where a fault has been reported, so that its users add no further errors.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::function::{Function, Library};
use super::graph::{Argument, Callee, Graph, Node, Operand};
use super::problems::Problems;
use crate::dag::provenance::Origin;
use crate::dag::{BuildOptions, Builder, Expr, NodeId};
use crate::diagnostic::{Code, Diagnostic};
use crate::material::{Sampler, Texture};
use crate::op::Op;
use crate::value::{Type, Value};

pub(super) struct Build<'a, 'b, 'd> {
    builder: &'b Builder,
    library: &'a Library<'d>,
    pub problems: &'a mut Problems,
    /// The result type of each function that has been checked.
    result_types: Vec<Option<Type>>,
    /// Whether a call gives the function's body. If not, it gives a stand-in of its type.
    inlines: bool,
    /// The result of each function on the arguments that it has had.
    inlined: HashMap<(usize, SmallVec<[NodeId; 4]>), NodeId>,
    /// The nodes whose calls are being inlined, outermost first.
    callers: Vec<&'a Node<'d>>,
    node_limit: usize,
    nodes_made: usize,
}

/// The values of one run of a graph.
pub(super) struct Frame<'i, 'b> {
    inputs: &'i [Option<Expr<'b>>],
    pub nodes: Vec<Option<Expr<'b>>>,
}

/// Typechecks each function once, called or not, and gives their result types.
fn check_functions(library: &Library<'_>, problems: &mut Problems) -> Vec<Option<Type>> {
    if library.functions.is_empty() {
        return Vec::new();
    }
    let scratch = Builder::new(&BuildOptions::unoptimized());
    let types = vec![None; library.functions.len()];
    let mut build = Build::with_stand_ins(&scratch, library, types, problems);
    for &index in &library.order {
        let Function { inputs, body, .. } = &library.functions[index];
        let inputs = inputs
            .iter()
            .map(|input| Some(stand_in(&scratch, input.ty?)));
        let result = build.result_of(body, &inputs.collect::<Vec<_>>());
        build.result_types[index] = result.map(Expr::ty);
    }
    build.result_types
}

fn stand_in(builder: &Builder, ty: Type) -> Expr<'_> {
    match ty {
        Type::Texture2d => builder.texture("", Texture::new(None)),
        Type::Sampler => builder.sampler("", Sampler::default()),
        _ => builder.constant(Value::from_lanes(ty, [0.0; 4])),
    }
}

impl<'a, 'b, 'd> Build<'a, 'b, 'd> {
    /// Checks the library. Only a faultless one is inlined, so inlining finds no faults but size.
    pub fn new(
        builder: &'b Builder,
        library: &'a Library<'d>,
        node_limit: usize,
        problems: &'a mut Problems,
    ) -> Build<'a, 'b, 'd> {
        let types = check_functions(library, problems);
        Build {
            inlines: problems.is_empty(),
            node_limit,
            ..Build::with_stand_ins(builder, library, types, problems)
        }
    }

    fn with_stand_ins(
        builder: &'b Builder,
        library: &'a Library<'d>,
        result_types: Vec<Option<Type>>,
        problems: &'a mut Problems,
    ) -> Build<'a, 'b, 'd> {
        Build {
            builder,
            library,
            problems,
            result_types,
            inlines: false,
            inlined: HashMap::new(),
            callers: Vec::new(),
            node_limit: usize::MAX,
            nodes_made: 0,
        }
    }

    /// Builds every node of `graph`.
    pub fn run<'i>(
        &mut self,
        graph: &'a Graph<'d>,
        inputs: &'i [Option<Expr<'b>>],
    ) -> Frame<'i, 'b> {
        let mut frame = Frame {
            inputs,
            nodes: vec![None; graph.nodes.len()],
        };
        for &at in &graph.order {
            let node = &graph.nodes[at];
            if !self.has_room_for(node) {
                break;
            }
            self.builder
                .enter(|| self.origin(node, at < graph.named_count));
            frame.nodes[at] = self.node(node, graph.arguments_of(node), &frame);
            self.builder.leave(frame.nodes[at]);
        }
        frame
    }

    fn result_of(&mut self, body: &'a Graph<'d>, inputs: &[Option<Expr<'b>>]) -> Option<Expr<'b>> {
        let frame = self.run(body, inputs);
        self.argument(body.results.first()?, "result", &frame)
    }

    fn has_room_for(&mut self, node: &Node<'d>) -> bool {
        let had_room = self.nodes_made <= self.node_limit;
        // Provenance stores the path of calls with each node.
        let records_path = self.builder.options().provenance;
        self.nodes_made += 1 + usize::from(records_path) * self.callers.len();
        let has_room = self.nodes_made <= self.node_limit;
        if had_room && !has_room {
            let Node { json, name, .. } = *self.callers.first().copied().unwrap_or(node);
            let limit = self.node_limit;
            let message = format!("with `{name}` inlined, the graph has more than {limit} nodes");
            self.problems
                .add(json.key_error(Code::Limit, message).on_node(name));
        }
        has_room
    }

    fn origin(&self, node: &Node<'d>, is_named: bool) -> Origin {
        let mut path: Vec<&str> = self.callers.iter().map(|caller| caller.name).collect();
        path.push(node.name);
        let mut name = path.join("/");
        if !is_named && node.json.key() != node.name {
            name = format!("{name}/{}", node.json.key());
        }
        Origin {
            name,
            location: Some(node.json.key_location()),
        }
    }

    fn node(
        &mut self,
        node: &'a Node<'d>,
        arguments: &[Argument<'d>],
        frame: &Frame<'_, 'b>,
    ) -> Option<Expr<'b>> {
        let values = arguments
            .iter()
            .map(|argument| self.argument(argument, node.name, frame));
        let values: SmallVec<[Option<Expr<'b>>; 5]> = values.collect();
        match node.callee? {
            Callee::Op(op) => self.op(node, op, arguments, &values),
            Callee::Function(function) => self.call(node, function, arguments, values),
        }
    }

    fn op(
        &mut self,
        node: &Node<'d>,
        op: Op,
        arguments: &[Argument<'d>],
        values: &[Option<Expr<'b>>],
    ) -> Option<Expr<'b>> {
        let mut values: SmallVec<[Expr<'b>; 5]> = values.iter().copied().collect::<Option<_>>()?;
        if op == Op::NormalDecode && values[0].ty() == Type::Float4 {
            values[0] = values[0].swizzle("rgb");
        }
        let called = self.builder.try_apply(op, &values).map_err(|error| {
            let message = format!("in `{}`, {error}", node.name);
            let error = match error.argument().map(|at| arguments[at].json) {
                Some(json) => json.hinting_at_commas(
                    json.error(Code::TypeMismatch, message).on_input(json.key()),
                ),
                None => node.json.error(Code::TypeMismatch, message),
            };
            error.on_node(node.name)
        });
        self.problems.check(called)
    }

    fn call(
        &mut self,
        node: &'a Node<'d>,
        index: usize,
        arguments: &[Argument<'d>],
        mut values: SmallVec<[Option<Expr<'b>>; 5]>,
    ) -> Option<Expr<'b>> {
        let function = &self.library.functions[index];
        for ((value, input), argument) in values.iter_mut().zip(&function.inputs).zip(arguments) {
            *value = self.problems.optional(value.zip(input.ty), |(value, ty)| {
                let widened = Some(value.widen(ty)).filter(|value| value.ty() == ty);
                widened.ok_or_else(|| mismatch(argument, node.name, ty, value.ty()))
            });
        }
        if !self.inlines {
            return Some(stand_in(self.builder, self.result_types[index]?));
        }
        let ids = values.iter().map(|value| value.map(Expr::id));
        let key = (index, ids.collect::<Option<_>>()?);
        if let Some(&result) = self.inlined.get(&key) {
            return Some(self.builder.expr(result));
        }
        self.callers.push(node);
        let result = self.result_of(&function.body, &values);
        self.callers.pop();
        self.inlined.insert(key, result?.id());
        result
    }

    /// The value of an argument of the node or output `user`.
    pub fn argument(
        &mut self,
        argument: &Argument<'d>,
        user: &str,
        frame: &Frame<'_, 'b>,
    ) -> Option<Expr<'b>> {
        let value = match argument.operand? {
            Operand::Literal(value) => self.builder.constant(value),
            Operand::Node(node) => frame.nodes[node as usize]?,
            Operand::Input(input) => frame.inputs[input as usize]?,
            Operand::InputIs(input, value) => frame.inputs[input as usize]?.equal(value as f32),
        };
        let Some(swizzle) = argument.swizzle else {
            return Some(value);
        };
        let json = argument.json;
        let picked = self
            .builder
            .try_apply(Op::Swizzle(swizzle), &[value])
            .map_err(|_| {
                let (text, ty) = (json.as_str().unwrap_or_default(), value.ty());
                let message =
                    format!("in `{user}`, `{text}` picks lanes that a {ty} does not have");
                json.error(Code::TypeMismatch, message)
                    .on_node(user)
                    .on_input(json.key())
            });
        self.problems.check(picked)
    }
}

/// The error for an argument of the wrong type.
pub(super) fn mismatch(
    argument: &Argument<'_>,
    user: &str,
    wanted: Type,
    found: Type,
) -> Diagnostic {
    let (json, input) = (argument.json, argument.json.key());
    let message = format!("`{input}` of `{user}` must be {wanted}, not {found}");
    json.hinting_at_commas(
        json.error(Code::TypeMismatch, message)
            .on_node(user)
            .on_input(input),
    )
}
