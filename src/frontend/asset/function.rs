//! The functions of all loaded files: their signatures, and the names that calls use.

use hashbrown::HashMap;

use super::files::File;
use super::graph::Graph;
use super::keys::{AssetKeys, FunctionKeys, InputKeys, members, repeated};
use super::order::Order;
use super::problems::Problems;
use super::resolve::Scope;
use crate::diagnostic::Code;
use crate::frontend::cycle::describe_cycle;
use crate::frontend::json::Json;
use crate::limits;
use crate::value::{Type, Value};

/// An integer or enum is passed as a float, as arithmetic takes it.
pub(super) const INPUT_TYPES: &[Type] = &[
    Type::Float,
    Type::Float2,
    Type::Float3,
    Type::Float4,
    Type::Bool,
    Type::Texture2d,
    Type::Sampler,
];

pub(super) struct Input<'d> {
    pub json: Json<'d>,
    /// `None` if the declaration is faulty.
    pub ty: Option<Type>,
    pub default: Option<Value>,
}

pub(super) struct Function<'d> {
    pub json: Json<'d>,
    pub inputs: Vec<Input<'d>>,
    pub body: Graph<'d>,
}

#[derive(Default)]
pub(super) struct Library<'d> {
    files: &'d [File],
    by_name: Vec<HashMap<&'d str, usize>>,
    pub functions: Vec<Function<'d>>,
    /// The functions, each after those that it calls.
    pub order: Vec<usize>,
}

impl<'d> Library<'d> {
    /// Reads every function. `keys` has the top-level keys of each file.
    pub fn read(files: &'d [File], keys: &[AssetKeys<'d>], problems: &mut Problems) -> Library<'d> {
        let mut library = Library {
            files,
            ..Library::default()
        };
        let mut bodies = Vec::new();
        for (file, keys) in keys.iter().enumerate() {
            let mut by_name = HashMap::new();
            for json in members(keys.functions, problems) {
                if by_name.insert(json.key(), bodies.len()).is_some() {
                    problems.add(repeated(json));
                }
                let keys = FunctionKeys::read(json, problems);
                let inputs = members(keys.inputs, problems).map(|json| input(json, problems));
                library.functions.push(Function {
                    json,
                    inputs: inputs.collect(),
                    body: Graph::default(),
                });
                bodies.push((file, keys.nodes));
            }
            library.by_name.push(by_name);
        }
        for (index, (file, nodes)) in bodies.into_iter().enumerate() {
            let function = &library.functions[index];
            let result = Some(function.json).filter(|json| json.is_object());
            let result = problems.optional(result, |json| json.require("result"));
            let mut scope = Scope::new(&library, file, problems);
            for input in &function.inputs {
                scope.declare_input(input.json, &[]);
            }
            library.functions[index].body = scope.resolve(nodes, result);
        }
        if !library.functions.is_empty() {
            library.sort(problems);
        }
        library
    }

    /// The function that the string `call` names in `file`.
    pub fn find(
        &self,
        file: usize,
        call: Json<'d>,
        node: &str,
        problems: &mut Problems,
    ) -> Option<usize> {
        let name = problems.check(call.string().map_err(|error| error.on_node(node)))?;
        let imports = &self.files[file].imports;
        let (file, name, place) = match name.split_once('.') {
            Some((prefix, rest)) if !self.by_name[file].contains_key(name) => {
                let Some(&imported) = imports.get(prefix) else {
                    let error = call.error(
                        Code::UnknownName,
                        format!("nothing is imported as `{prefix}`"),
                    );
                    problems.add_unknown(
                        error.on_node(node),
                        prefix,
                        imports.keys().map(String::as_str),
                    );
                    return None;
                };
                (imported?, rest, prefix)
            }
            _ => (file, name, ""),
        };
        let functions = &self.by_name[file];
        if !functions.contains_key(name) {
            let message = match place {
                "" => format!("`{node}` calls `{name}`, which is no function of this file"),
                _ => format!("`{node}` calls `{name}`, which is no function of `{place}`"),
            };
            let error = call.error(Code::UnknownName, message).on_node(node);
            problems.add_unknown(error, name, functions.keys().copied());
        }
        functions.get(name).copied()
    }

    /// Orders the functions, and refuses calls that nest for ever or too deeply.
    fn sort(&mut self, problems: &mut Problems) {
        let functions = &self.functions;
        let calls = (0..functions.len()).flat_map(|caller| {
            functions[caller]
                .body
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
            let Function { json, body, .. } = &functions[caller];
            depths[caller] = 1 + body.calls().map(|callee| depths[callee]).max().unwrap_or(0);
            if depths[caller] == limits::NESTING + 1 {
                let (name, limit) = (json.key(), limits::NESTING);
                let message = format!("the calls in `{name}` nest more than {limit} deep");
                problems.add(json.key_error(Code::Limit, message));
            }
        }
        self.order = items;
    }
}

fn input<'d>(json: Json<'d>, problems: &mut Problems) -> Input<'d> {
    if let name @ ("op" | "call") = json.key() {
        let message = format!("an input cannot be named `{name}`: a node gives that key a meaning");
        problems.add(json.key_error(Code::InvalidValue, message));
    }
    let default = InputKeys::read(json, problems).default;
    let ty = problems.optional(Some(json).filter(|json| json.is_object()), |json| {
        json.require("type")?.one_of(INPUT_TYPES, Type::name)
    });
    let default = problems.optional(default.zip(ty), |(json, ty)| json.literal_of_type(ty));
    Input { json, ty, default }
}
