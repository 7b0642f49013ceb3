//! Reading nodes and arguments, and resolving the names in them.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::function::Library;
use super::graph::{Argument, Callee, Graph, Node, Operand};
use super::keys::{members, repeated};
use super::order::Order;
use super::problems::Problems;
use crate::diagnostic::{Code, Diagnostic};
use crate::frontend::cycle::describe_cycle;
use crate::frontend::json::Json;
use crate::op::{Op, Swizzle};

/// The names that one body sees, and the graph being read from it.
pub(super) struct Scope<'a, 'd> {
    library: &'a Library<'d>,
    file: usize,
    problems: &'a mut Problems,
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
            let node = self.add_node(json, json.key());
            self.declare(json, node);
        }
        self.graph.named_count = self.graph.nodes.len();
        for json in results {
            let result = self.argument(json, json.key());
            self.graph.results.push(result);
        }
        // Inline nodes join the end of the list as they are met.
        let mut at = 0;
        while let Some(&Node { json, name, .. }) = self.graph.nodes.get(at) {
            let first = self.graph.arguments.len();
            self.graph.nodes[at].callee = self.call(json, name);
            self.graph.nodes[at].arguments = first..self.graph.arguments.len();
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

    fn add_node(&mut self, json: Json<'d>, name: &'d str) -> Operand {
        self.graph.nodes.push(Node {
            json,
            name,
            callee: None,
            arguments: 0..0,
        });
        Operand::Node(self.graph.nodes.len() as u32 - 1)
    }

    fn check<T>(&mut self, node: &str, result: Result<T, Diagnostic>) -> Option<T> {
        self.problems
            .check(result.map_err(|error| error.on_node(node)))
    }

    /// Reads what the node `json` calls, and adds its arguments to the graph.
    fn call(&mut self, json: Json<'d>, node: &'d str) -> Option<Callee> {
        self.check(node, json.object())?;
        let head = match (json.get("op"), json.get("call")) {
            (None, Some(call)) => call,
            _ => self.check(node, json.require("op"))?,
        };
        let callee = if head.key() == "call" {
            let function = self.library.find(self.file, head, node, self.problems);
            function.map(Callee::Function)
        } else {
            self.check(node, op(head, json)).map(Callee::Op)
        };
        let Some(callee) = callee else {
            // The arguments may have faults of their own.
            for member in json
                .children()
                .filter(|member| ![head.key(), "lanes"].contains(&member.key()))
            {
                let argument = self.argument(member, node);
                self.graph.arguments.push(argument);
            }
            return None;
        };
        self.arguments(json, node, head, callee);
        Some(callee)
    }

    fn arguments(&mut self, json: Json<'d>, node: &'d str, head: Json<'d>, callee: Callee) {
        let library = self.library;
        let mut keys: SmallVec<[&str; 8]> = match callee {
            Callee::Op(op) => input_names(op).collect(),
            Callee::Function(function) => {
                let inputs = library.functions[function].inputs.iter();
                inputs.map(|input| input.json.key()).collect()
            }
        };
        let mut count = keys.len();
        keys.extend(matches!(callee, Callee::Op(Op::Swizzle(_))).then_some("lanes"));
        keys.push(head.key());
        let takes = |keys: &[&str]| match keys[..keys.len() - 1].join("`, `").as_str() {
            "" => format!("{} takes no inputs", head.text().replace('"', "`")),
            inputs => format!("{} takes `{inputs}`", head.text().replace('"', "`")),
        };
        let mut given: SmallVec<[Option<Json<'d>>; 8]> = smallvec::smallvec![None; keys.len()];
        for member in json.children() {
            let key = member.key();
            let error = match keys.iter().position(|&known| known == key) {
                Some(at) if given[at].replace(member).is_some() => repeated(member),
                Some(_) => continue,
                None => member
                    .key_error(
                        Code::UnknownInput,
                        format!("`{node}` has no input named `{key}`"),
                    )
                    .suggesting(key, keys.iter().copied())
                    .with_help(takes(&keys)),
            };
            self.problems.add(error.on_node(node).on_input(key));
        }
        if let Callee::Op(Op::Construct) = callee {
            count = (2..count)
                .rfind(|&at| given[at].is_some())
                .map_or(2, |last| last + 1);
        }
        for (at, &key) in keys[..count].iter().enumerate() {
            let argument = given[at].map(|member| self.argument(member, node));
            let argument = argument.unwrap_or_else(|| {
                let default = match callee {
                    Callee::Function(function) => library.functions[function].inputs[at].default,
                    Callee::Op(_) => None,
                };
                if default.is_none() {
                    let error = head.error(
                        Code::MissingInput,
                        format!("`{node}` lacks its input `{key}`"),
                    );
                    self.problems
                        .add(error.on_node(node).on_input(key).with_help(takes(&keys)));
                }
                Argument {
                    json: head,
                    operand: default.map(Operand::Literal),
                    swizzle: None,
                }
            });
            self.graph.arguments.push(argument);
        }
    }

    fn argument(&mut self, json: Json<'d>, node: &'d str) -> Argument<'d> {
        let (operand, swizzle) = if json.is_object() {
            (Some(self.add_node(json, node)), None)
        } else if let Some(reference) = json.as_str() {
            let found = self.reference(json, reference, node);
            found.map_or((None, None), |(operand, swizzle)| (Some(operand), swizzle))
        } else {
            let literal = json.literal().map_err(|error| error.on_input(json.key()));
            (self.check(node, literal).map(Operand::Literal), None)
        };
        Argument {
            json,
            operand,
            swizzle,
        }
    }

    /// Resolves `name`, `name.swizzle` or `enum.value`. A name may have dots of its own.
    fn reference(
        &mut self,
        json: Json<'d>,
        text: &str,
        node: &str,
    ) -> Option<(Operand, Option<Swizzle>)> {
        if let Some(&operand) = self.names.get(text) {
            return Some((operand, None));
        }
        let error = |code, message| json.error(code, message).on_node(node).on_input(json.key());
        let (name, suffix) = text.rsplit_once('.').unwrap_or((text, ""));
        let swizzle = Swizzle::parse(suffix);
        match self.names.get(name) {
            Some(&Operand::Input(input))
                if let values @ [_, ..] = self.enum_values[input as usize] =>
            {
                if let Some(index) = values.iter().position(|value| value == suffix) {
                    return Some((Operand::InputIs(input, index as u32), None));
                }
                let error = error(
                    Code::UnknownName,
                    format!("`{name}` has no value `{suffix}`"),
                );
                self.problems
                    .add_unknown(error, suffix, values.iter().map(String::as_str));
            }
            Some(&operand) if swizzle.is_some() => return Some((operand, swizzle)),
            Some(_) => {
                let message = format!("`{suffix}` in `{text}` is not {SWIZZLE}");
                self.problems.add(error(Code::InvalidValue, message));
            }
            None => {
                let name = if swizzle.is_some() { name } else { text };
                let error = error(
                    Code::UnknownName,
                    format!("`{node}` uses `{name}`, which is not defined"),
                );
                let error = match name {
                    "editor" => error.with_help("a key named `editor` is ignored everywhere"),
                    _ if Op::from_name(name).is_some_and(Op::is_input) => {
                        error.with_help(format!("write `{{ \"op\": \"{name}\" }}`"))
                    }
                    _ if name.parse::<f32>().is_ok() => error.with_help("a number has no quotes"),
                    _ => json.hinting_at_commas(error),
                };
                self.problems
                    .add_unknown(error, name, self.names.keys().copied());
            }
        }
        None
    }
}

const SWIZZLE: &str = "one to four letters from `xyzw` or `rgba`";

/// The op that the string `head` of the node `json` names.
fn op(head: Json<'_>, json: Json<'_>) -> Result<Op, Diagnostic> {
    let name = head.string()?;
    if name == "swizzle" {
        let lanes = json.require("lanes")?;
        let swizzle = Swizzle::parse(lanes.string()?).ok_or_else(|| lanes.mismatch(SWIZZLE))?;
        return Ok(Op::Swizzle(swizzle));
    }
    let op = Op::from_name(name).filter(|op| !matches!(op, Op::UnlitSurface | Op::Tuple));
    op.ok_or_else(|| {
        let names = Op::FIXED.iter().map(|op| op.name());
        let error = head.error(Code::UnknownOp, format!("there is no op `{name}`"));
        error.suggesting(name, names.chain(["swizzle", "construct"]))
    })
}

pub(super) fn input_names<'n>(op: Op) -> impl Iterator<Item = &'n str> {
    (0..).map_while(move |index| op.argument_name(index))
}
