//! The functions of all loaded files: their signatures, and the names that calls use.

use std::cell::Cell;

use hashbrown::{HashMap, HashSet};

use super::files::File;
use super::graph::{Graph, Node};
use super::item::Shape;
use super::keys::{AssetKeys, FunctionKeys, InputKeys, members, repeated};
use super::order::Order;
use super::place::Place;
use super::problems::Problems;
use super::resolve::Scope;
use crate::diagnostic::Code;
use crate::frontend::cycle::describe_cycle;
use crate::frontend::json::Json;
use crate::limits;
use crate::material::Extern;
use crate::value::{Type, Value};

pub(super) struct Input<'d> {
    pub json: Json<'d>,
    /// `None` if the declaration is faulty.
    pub shape: Option<Shape>,
    pub default: Option<Fallback>,
}

/// What an input is when a call leaves it out.
#[derive(Clone, Copy)]
pub(super) enum Fallback {
    Literal(Value),
    /// A node of the body.
    Node,
}

pub(super) struct Function<'d> {
    pub json: Json<'d>,
    pub file: usize,
    pub inputs: Vec<Input<'d>>,
    pub nodes: Option<Json<'d>>,
    pub results: Vec<Json<'d>>,
    /// Whether a call gives its results by name, and not the only one as it is.
    pub gives_record: bool,
    /// Its signature, if it is an extern. The result is then the fallback.
    pub host: Option<Extern>,
    /// `None` for a built-in function that nothing calls.
    pub body: Option<Graph<'d>>,
}

#[derive(Default)]
pub(super) struct Library<'d> {
    pub files: &'d [File],
    by_name: Vec<HashMap<&'d str, usize>>,
    pub functions: Vec<Function<'d>>,
    /// The functions, each after those that it calls.
    pub order: Vec<usize>,
    /// The terms of all the expressions that have been read.
    pub terms: Cell<usize>,
}

impl<'d> Function<'d> {
    fn read(json: Json<'d>, file: usize, problems: &mut Problems) -> Function<'d> {
        let keys = FunctionKeys::read(json, problems);
        let inputs = members(keys.inputs, problems).map(|json| read_input(json, problems));
        let inputs = inputs.collect();
        let results = match (keys.result, keys.results) {
            (_, None) => {
                let object = Some(json).filter(|json| json.is_object());
                Vec::from_iter(problems.optional(object, |json| json.require("result")))
            }
            (only, Some(several)) => {
                if let Some(only) = only {
                    let message = format!("`{}` has both `result` and `results`", json.key());
                    problems.add(only.key_error(Code::Duplicate, message));
                }
                results(several, problems)
            }
        };
        Function {
            json,
            file,
            inputs,
            nodes: keys.nodes,
            results,
            gives_record: keys.results.is_some(),
            host: None,
            body: None,
        }
    }

    /// The names of its inputs.
    pub fn names(&self) -> impl Iterator<Item = &'d str> {
        self.inputs.iter().map(|input| input.json.key())
    }

    /// Whether its types depend on the call.
    pub fn is_generic(&self) -> bool {
        (self.inputs.iter()).any(|input| input.shape == Some(Shape::Floats))
    }

    fn calls(&self) -> impl Iterator<Item = usize> {
        self.body.iter().flat_map(Graph::calls)
    }
}

impl<'d> Library<'d> {
    /// Reads the signature of every function. `keys` has the top-level keys of each file.
    pub fn read(files: &'d [File], keys: &[AssetKeys<'d>], problems: &mut Problems) -> Library<'d> {
        let mut library = Library {
            files,
            ..Library::default()
        };
        for (file, keys) in keys.iter().enumerate() {
            let mut by_name = HashMap::new();
            let functions = members(keys.functions, problems).map(|json| (json, false));
            let externs = members(keys.externs, problems).map(|json| (json, true));
            for (json, is_extern) in functions.chain(externs) {
                if (by_name.insert(json.key(), library.functions.len())).is_some() {
                    problems.add(repeated(json));
                }
                library.functions.push(match is_extern {
                    true => Function::read_extern(json, file, problems),
                    false => Function::read(json, file, problems),
                });
            }
            library.by_name.push(by_name);
        }
        library
    }

    /// Reads the bodies of the author's functions, and of the built-in ones that they or
    /// `material` call.
    pub fn read_bodies(&mut self, material: &Graph<'d>, problems: &mut Problems) {
        if self.functions.is_empty() {
            return;
        }
        let is_authored = |&index: &usize| !self.files[self.functions[index].file].is_built_in;
        let authored = (0..self.functions.len()).rev().filter(is_authored);
        let mut unread: Vec<_> = authored.chain(material.calls()).collect();
        while let Some(index) = unread.pop() {
            let function = &self.functions[index];
            if function.body.is_some() {
                continue;
            }
            let mut scope = Scope::new(self, function.file, problems);
            for input in &function.inputs {
                match input.default {
                    Some(Fallback::Node) => scope.declare_input_with_default(input.json),
                    _ => scope.declare_input(input.json, &[]),
                }
            }
            let body = scope.resolve(function.nodes, function.results.iter().copied());
            unread.extend(body.calls());
            self.functions[index].body = Some(body);
        }
        self.sort(problems);
    }

    pub fn defines(&self, file: usize, name: &str) -> bool {
        self.by_name[file].contains_key(name)
    }

    pub fn names(&self, file: usize) -> impl ExactSizeIterator<Item = &'d str> {
        self.by_name[file].keys().copied()
    }

    /// The function that `node` of `file` calls by `name`, which stands at `call`.
    pub fn find(
        &self,
        file: usize,
        call: Place<'d>,
        name: &str,
        node: &Node<'d>,
        problems: &mut Problems,
    ) -> Option<usize> {
        let (imports, node) = (&self.files[file].imports, node.name);
        let (file, name, place) = match name.split_once('.') {
            Some((prefix, rest)) if !self.defines(file, name) => {
                let Some(&imported) = imports.get(prefix) else {
                    let message = format!("nothing is imported as `{prefix}`");
                    let error = call.error(Code::UnknownName, message).on_node(node);
                    let error = super::standard::hinting(error, rest);
                    problems.add_unknown(error, prefix, imports.keys().map(String::as_str));
                    return None;
                };
                (imported?, rest, prefix)
            }
            _ => (file, name, ""),
        };
        let found = self.by_name[file].get(name).copied();
        if found.is_none() {
            let message = match place {
                "" => format!("`{node}` calls `{name}`, which is no function of this file"),
                _ => format!("`{node}` calls `{name}`, which is no function of `{place}`"),
            };
            let error = call.error(Code::UnknownName, message).on_node(node);
            problems.add_unknown(error, name, self.names(file));
        }
        found
    }

    /// Orders the functions, and refuses calls that nest for ever or too deeply, made or not.
    fn sort(&mut self, problems: &mut Problems) {
        let functions = &self.functions;
        let calls = (0..functions.len()).flat_map(|caller| {
            functions[caller]
                .calls()
                .map(move |callee| (caller, callee))
        });
        let Order { items, cycles } = Order::new(functions.len(), calls);
        for cycle in cycles {
            let path = describe_cycle(cycle.iter().map(|&at| functions[at].json.key()));
            let json = functions[cycle[0]].json;
            let message = format!("the function `{}` is recursive: {path}", json.key());
            problems.add(json.key_error(Code::Cycle, message));
        }
        let mut depths = vec![0; functions.len()];
        for &caller in &items {
            let inner = functions[caller].calls().map(|callee| depths[callee]);
            depths[caller] = 1 + inner.max().unwrap_or(0);
            if depths[caller] == limits::NESTING + 1 {
                let (json, limit) = (functions[caller].json, limits::NESTING);
                let message = format!("the calls in `{}` nest more than {limit} deep", json.key());
                problems.add(json.key_error(Code::Limit, message));
            }
        }
        self.order = items;
    }
}

fn results<'d>(object: Json<'d>, problems: &mut Problems) -> Vec<Json<'d>> {
    let results: Vec<_> = members(Some(object), problems).collect();
    if results.is_empty() && object.is_object() {
        problems.add(object.mismatch("an object with at least one result"));
    }
    let mut seen = HashSet::new();
    for &result in &results {
        if !seen.insert(result.key()) {
            problems.add(repeated(result));
        }
    }
    results
}

pub(super) fn read_input<'d>(json: Json<'d>, problems: &mut Problems) -> Input<'d> {
    if let name @ ("op" | "call") = json.key() {
        let message = format!("an input cannot be named `{name}`: a node gives that key a meaning");
        problems.add(json.key_error(Code::InvalidValue, message));
    }
    let default = InputKeys::read(json, problems).default;
    let shape = problems.optional(Some(json).filter(|json| json.is_object()), |json| {
        let ty = json.require("type")?;
        match Shape::of_inputs().find(|shape| ty.as_str() == Some(shape.name())) {
            Some(shape) => Ok(shape),
            None => ty.one_of(&Vec::from_iter(Shape::of_inputs()), Shape::name),
        }
    });
    let default = problems.optional(default.zip(shape), |(json, shape)| {
        match shape.given(Type::Float) {
            Shape::Value(ty) if !json.is_object() && json.as_str().is_none() => {
                json.literal_of_type(ty).map(Fallback::Literal)
            }
            _ => Ok(Fallback::Node),
        }
    });
    Input {
        json,
        shape,
        default,
    }
}
