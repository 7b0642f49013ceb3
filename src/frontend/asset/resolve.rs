//! Reading nodes and arguments, and resolving the names in them.

use hashbrown::HashMap;

use super::bind::{Arguments, Given};
use super::function::Library;
use super::graph::{Argument, Callee, Graph, Node, Operand};
use super::keys::members;
use super::order::Order;
use super::place::Place;
use super::problems::Problems;
use super::repeat;
use crate::diagnostic::{Code, Diagnostic};
use crate::formula::{Formula, SWIZZLE};
use crate::frontend::cycle::describe_cycle;
use crate::frontend::json::Json;
use crate::op::{Op, Swizzle};

/// The keys that say what a node does. The first that it has counts: the rest may name inputs.
const HEADS: [&str; 4] = ["op", "call", "repeat", "expr"];

/// The names that one body sees, and the graph being read from it.
pub(super) struct Scope<'a, 'd> {
    pub library: &'a Library<'d>,
    pub file: usize,
    pub problems: &'a mut Problems,
    names: HashMap<&'d str, Operand>,
    /// For each input, its values if it is an enum.
    enum_values: Vec<&'a [String]>,
    graph: Graph<'d>,
}

impl<'a, 'd> Scope<'a, 'd> {
    pub fn new(library: &'a Library<'d>, file: usize, problems: &'a mut Problems) -> Scope<'a, 'd> {
        Scope {
            library,
            file,
            problems,
            names: HashMap::new(),
            enum_values: Vec::new(),
            graph: Graph::default(),
        }
    }

    /// Gives the next parameter or function input the key of `json` as its name.
    pub fn declare_input(&mut self, json: Json<'d>, enum_values: &'a [String]) {
        self.declare(json, Operand::Input(self.enum_values.len() as u32));
        self.enum_values.push(enum_values);
    }

    /// [`Scope::declare_input`] for an input whose `default` is a node or a name.
    pub fn declare_input_with_default(&mut self, json: Json<'d>) {
        let callee = Callee::Input(self.enum_values.len() as u32);
        let node = self.add_node(json, json.key(), false, Some(callee));
        self.declare(json, node);
        self.enum_values.push(&[]);
    }

    fn declare(&mut self, json: Json<'d>, operand: Operand) {
        if self.names.try_insert(json.key(), operand).is_err() {
            let message = format!("the name `{}` is defined twice", json.key());
            let error = json.key_error(Code::Duplicate, message);
            self.problems.add(error.on_node(json.key()));
        }
    }

    /// Reads the object `nodes`, and the arguments `results` that refer to them.
    pub fn resolve(
        mut self,
        nodes: Option<Json<'d>>,
        results: impl IntoIterator<Item = Json<'d>>,
    ) -> Graph<'d> {
        for json in members(nodes, self.problems) {
            let node = self.add_node(json, json.key(), false, None);
            self.declare(json, node);
        }
        self.graph.named_count = self.graph.nodes.len();
        for json in results {
            let owner = Node::new(json, json.key(), true, None);
            let result = self.argument(json, &owner);
            self.graph.results.push(result);
        }
        // Inline nodes join the end of the list as they are met.
        let mut at = 0;
        while let Some(node) = self.graph.nodes.get(at) {
            if node.part.is_none() {
                let node = node.clone();
                let mut arguments = Arguments::new();
                self.graph.nodes[at].callee = self.read(&node, &mut arguments);
                self.graph.nodes[at].arguments = self.add_arguments(&arguments);
            }
            at += 1;
        }
        let mut graph = self.graph;
        let Order { items, cycles } = Order::new(graph.nodes.len(), graph.uses());
        for cycle in cycles {
            let named = cycle.iter().filter(|&&at| at < graph.named_count);
            let path = describe_cycle(named.map(|&at| graph.nodes[at].name));
            let Node { json, name, .. } = graph.nodes[cycle[0]];
            let error = json.key_error(Code::Cycle, format!("`{name}` depends on itself: {path}"));
            self.problems.add(error.on_node(name));
        }
        graph.order = items;
        graph
    }

    fn add_node(
        &mut self,
        json: Json<'d>,
        name: &'d str,
        is_inline: bool,
        callee: Option<Callee>,
    ) -> Operand {
        let node = Node::new(json, name, is_inline, callee);
        self.graph.nodes.push(node);
        Operand::Node(self.graph.nodes.len() as u32 - 1)
    }

    fn add_arguments(&mut self, arguments: &[Argument<'d>]) -> std::ops::Range<usize> {
        let first = self.graph.arguments.len();
        self.graph.arguments.extend_from_slice(arguments);
        first..self.graph.arguments.len()
    }

    /// Adds a node that is one step of `owner`, and gives it as an argument.
    pub fn add_part(
        &mut self,
        owner: &Node<'d>,
        place: Place<'d>,
        callee: Option<Callee>,
        arguments: &[Argument<'d>],
    ) -> Argument<'d> {
        let node = Node {
            part: Some(place),
            callee,
            arguments: self.add_arguments(arguments),
            ..*owner
        };
        self.graph.nodes.push(node);
        let operand = Operand::Node(self.graph.nodes.len() as u32 - 1);
        Argument::new(place, "", Some(operand))
    }

    pub fn check<T>(&mut self, node: &Node<'d>, result: Result<T, Diagnostic>) -> Option<T> {
        self.problems
            .check(result.map_err(|error| error.on_node(node.name)))
    }

    /// Reads what the object of `node` calls, and its arguments.
    fn read(&mut self, node: &Node<'d>, arguments: &mut Arguments<'d>) -> Option<Callee> {
        let json = node.json;
        if let Some(Callee::Input(_)) = node.callee {
            arguments.push(self.argument(json.get("default")?, node));
            return node.callee;
        }
        self.check(node, json.object())?;
        let head = match HEADS.iter().find_map(|key| json.get(key)) {
            Some(head) => head,
            None => {
                let help = format!("a node has one of the keys `{}`", HEADS.join("`, `"));
                let op = json.require("op").map_err(|error| error.with_help(help));
                self.check(node, op)?
            }
        };
        let name = self.check(node, head.string());
        let place = Place::Value(head);
        let (callee, settings): (_, &[_]) = match (head.key(), name) {
            ("expr", _) => {
                arguments.extend(name.and_then(|text| self.formula(head, text, node)));
                self.refuse_other_keys(node, head);
                return (!arguments.is_empty()).then_some(Callee::Same);
            }
            (_, None) => (None, &[]),
            ("repeat", _) => (
                self.repeat(node, head).map(Callee::Repeat),
                repeat::SETTINGS,
            ),
            ("call", Some(name)) => {
                let function = self
                    .library
                    .find(self.file, place, name, node, self.problems);
                (function.map(Callee::Function), &["call"])
            }
            (_, Some("swizzle")) => (self.check(node, swizzle(json)), &["op", "lanes"]),
            (_, Some("with_fallback")) => (Some(Callee::WithFallback), &["op"]),
            (_, Some(name)) => (self.check(node, op(place, name)).map(Callee::Op), &["op"]),
        };
        let members = json.children();
        let Some(callee) = callee else {
            // The arguments may have faults of their own.
            let is_argument = |key| key != head.key() && !settings.contains(&key);
            for member in members.filter(|member| is_argument(member.key())) {
                arguments.push(self.argument(member, node));
            }
            return None;
        };
        let given = members.map(Given::Member);
        self.bind(node, place, callee, settings, given, arguments);
        Some(callee)
    }

    pub fn argument(&mut self, json: Json<'d>, node: &Node<'d>) -> Argument<'d> {
        let operand = if json.is_object() {
            Some(self.add_node(json, node.name, true, None))
        } else if let Some(reference) = json.as_str() {
            return self.reference(json, reference, node);
        } else {
            let literal = json.literal().map_err(|error| error.on_input(json.key()));
            self.check(node, literal).map(Operand::Literal)
        };
        Argument::new(Place::Value(json), json.key(), operand)
    }

    /// Resolves a name with up to three members, as in `call.result.rgb`. A name may have dots of
    /// its own, and the longest counts.
    fn reference(&mut self, json: Json<'d>, text: &'d str, node: &Node<'d>) -> Argument<'d> {
        let (place, input) = (Place::Value(json), json.key());
        let dots = text.rmatch_indices('.').map(|(at, _)| at).take(3);
        let mut ends = [text.len()].into_iter().chain(dots);
        let Some((end, operand)) = ends.find_map(|end| Some((end, self.named(&text[..end])?)))
        else {
            let name = match text.rsplit_once('.') {
                Some((name, lanes)) if Swizzle::parse(lanes).is_some() => name,
                _ => text,
            };
            let error = unknown_name(place, name, node).on_input(input);
            let is_formula = |text| Formula::parse(text).is_ok_and(|x| x.terms().len() > 1);
            let error = match name {
                _ if Op::from_name(name).is_some_and(Op::is_input) => {
                    error.with_help(format!("write `{{ \"op\": \"{name}\" }}`"))
                }
                _ if name.parse::<f32>().is_ok() => error.with_help("a number has no quotes"),
                _ if name.contains([' ', '(', '*', '+']) && is_formula(text) => {
                    error.with_help("a formula goes in `{ \"expr\": ... }`")
                }
                _ => json.hinting_at_commas(error),
            };
            self.add_unknown_name(error, name);
            return Argument::new(place, input, None);
        };
        let whole = Argument::new(place, input, Some(operand));
        let members = text[end..].split('.').skip(1);
        members.fold(whole, |of, member| self.pick(of, member, place, node))
    }

    pub fn named(&self, name: &str) -> Option<Operand> {
        self.names.get(name).copied()
    }

    pub fn add_unknown_name(&mut self, error: Diagnostic, name: &str) {
        self.problems
            .add_unknown(error, name, self.names.keys().copied());
    }

    /// A member of `of`, written at `place`. Only an enum's are known before the types are.
    pub fn pick(
        &mut self,
        of: Argument<'d>,
        member: &'d str,
        place: Place<'d>,
        node: &Node<'d>,
    ) -> Argument<'d> {
        let (operand, member) = match (of.operand, of.member) {
            (Some(Operand::Input(input)), None)
                if let values @ [_, ..] = self.enum_values[input as usize] =>
            {
                let index = values.iter().position(|value| value == member);
                if index.is_none() {
                    let text = place.text();
                    let name = text.rsplit_once('.').map_or(text, |(name, _)| name);
                    let message = format!("`{name}` has no value `{member}`");
                    let error = about(place.error(Code::UnknownName, message), node, of.input);
                    let values = values.iter().map(String::as_str);
                    self.problems.add_unknown(error, member, values);
                }
                (index.map(|at| Operand::InputIs(input, at as u32)), None)
            }
            (operand, None) => (operand, Some(member)),
            (_, Some(_)) => {
                let picked = self.add_part(node, of.place, Some(Callee::Same), &[of]);
                (picked.operand, Some(member))
            }
        };
        Argument {
            place,
            operand,
            member,
            ..of
        }
    }
}

/// Names the node and, if there is one, its input.
pub(super) fn about(error: Diagnostic, node: &Node<'_>, input: &str) -> Diagnostic {
    match input {
        "" => error.on_node(node.name),
        _ => error.on_node(node.name).on_input(input),
    }
}

pub(super) fn unknown_name(place: Place<'_>, name: &str, node: &Node<'_>) -> Diagnostic {
    let message = format!("`{}` uses `{name}`, which is not defined", node.name);
    let error = place.error(Code::UnknownName, message).on_node(node.name);
    match name {
        "editor" => error.with_help("a key named `editor` is ignored everywhere"),
        _ => error,
    }
}

fn swizzle(json: Json<'_>) -> Result<Callee, Diagnostic> {
    let lanes = json.require("lanes")?;
    let swizzle = Swizzle::parse(lanes.string()?).ok_or_else(|| lanes.mismatch(SWIZZLE))?;
    Ok(Callee::Op(Op::Swizzle(swizzle)))
}

/// The op that an author can call by `name`.
pub(super) fn op_named(name: &str) -> Option<Op> {
    Op::from_name(name).filter(|op| !matches!(op, Op::UnlitSurface | Op::Tuple | Op::Pack))
}

pub(super) fn op_names<'n>() -> impl Iterator<Item = &'n str> {
    let closures = crate::Closure::ALL.iter().map(|closure| closure.name());
    let fixed = Op::FIXED.iter().map(|op| op.name());
    fixed.chain(closures).chain(["construct", "per_vertex"])
}

fn op(place: Place<'_>, name: &str) -> Result<Op, Diagnostic> {
    op_named(name).ok_or_else(|| {
        let error = place.error(Code::UnknownOp, format!("there is no op `{name}`"));
        error.suggesting(name, op_names().chain(["swizzle"]))
    })
}
