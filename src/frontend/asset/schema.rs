//! The JSON Schema of graph assets, made from the reader's records and the table of ops.

use std::fmt::Display;

use serde_json::{Map, json};

use super::bind::input_names;
use super::keys::{
    AssetKeys, EnumKeys, ExternKeys, FunctionKeys, InputKeys, MatrixKeys, SamplerKeys, SwitchKeys,
    TextureKeys, ValueKeys,
};
use crate::material::{Output, Port};
use crate::op::Op;

pub(super) type Schema = serde_json::Value;

/// The JSON Schema (draft 7) of graph assets, for editors. It knows keys, ops and their inputs;
/// names and types are checked by [`import`](crate::import).
///
/// ```
/// assert!(matdag::asset_schema().contains("sample_texture2d"));
/// ```
pub fn asset_schema() -> String {
    let parameters = [
        ValueKeys::schema(),
        MatrixKeys::schema(),
        requiring(&["values"], EnumKeys::schema()),
        TextureKeys::schema(),
        SamplerKeys::schema(),
        SwitchKeys::schema(),
    ];
    let outputs = Output::ALL.iter().map(|output| {
        let description = format!("{}; by default {}.", output.ty(), output.default_value());
        (output.name(), description, defined("argument"))
    });
    let ports =
        Port::AUTHORED.map(|port| (port.name(), port.ty().to_string(), defined("argument")));
    let numbers = json!({ "type": "array", "items": number(), "minItems": 1, "maxItems": 4 });
    let mut function = FunctionKeys::schema();
    function["oneOf"] = json!([{ "required": ["result"] }, { "required": ["results"] }]);
    let mut schema = requiring(&["version"], AssetKeys::schema());
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("matdag graph asset");
    schema["definitions"] = json!({
        "literal": any_of([boolean(), number(), numbers]),
        "argument": any_of([defined("literal"), text(), defined("node")]),
        "node": node(),
        "parameter": any_of(parameters.map(|keys| requiring(&["type"], keys))),
        "function": function,
        "extern": requiring(&["type", "fallback"], ExternKeys::schema()),
        "input": requiring(&["type"], InputKeys::schema()),
        "outputs": record(outputs.chain(ports)),
    });
    format!("{schema:#}\n")
}

/// An expression, a loop, or a call of a function, or of an op with exactly that op's inputs.
fn node() -> Schema {
    let fixed = Op::FIXED.iter().map(|&op| {
        let inputs: Vec<_> = input_names(op).collect();
        (op.name(), inputs.len(), inputs)
    });
    let structural = [
        ("construct", 2, input_names(Op::Construct).collect()),
        ("per_vertex", 1, vec!["x"]),
        ("with_fallback", 2, vec!["x", "fallback"]),
        ("swizzle", 2, vec!["x", "lanes"]),
    ];
    let closures = crate::Closure::ALL.iter().map(|&closure| {
        (
            closure.name(),
            0,
            input_names(Op::Closure(closure)).collect(),
        )
    });
    let ops: Vec<_> = fixed.chain(closures).chain(structural).collect();
    let names: Vec<_> = ops.iter().map(|&(name, ..)| name).collect();
    let rules = ops.iter().map(|(name, required, inputs)| {
        let shape = |key| if key == "lanes" { text() } else { defined("argument") };
        let keys = inputs.iter().map(|&key| (key, "", shape(key)));
        let keys = record(keys.chain([("op", "", text())]));
        json!({ "if": { "properties": { "op": exactly(*name) } }, "then": requiring(&inputs[..*required], keys) })
    });
    let op = json!({ "properties": { "op": one_of(&names) }, "required": ["op"], "allOf": rules.collect::<Schema>() });
    let mut call = map_of(defined("argument"));
    call["properties"]["call"] = text();
    let expr = record([("expr", "Infix text, such as `a * sin(time())`.", text())]);
    let mut repeat = requiring(&["count"], map_of(defined("argument")));
    repeat["properties"]["repeat"] = text();
    repeat["properties"]["until"] = text();
    repeat["properties"]["count"] =
        json!({ "type": "integer", "minimum": 0, "maximum": crate::limits::LOOP_ROUNDS });
    let heads = [("expr", expr), ("repeat", repeat), ("call", call)];
    // The first head that a node has counts, as in the reader: the others may name its inputs.
    let other = heads.into_iter().fold(
        json!(false),
        |other, (head, node)| json!({ "if": { "required": [head] }, "then": node, "else": other }),
    );
    let is_other = ["call", "repeat", "expr"].map(|head| json!({ "required": [head] }));
    json!({ "type": "object", "if": any_of(is_other), "then": other, "else": op })
}

/// An object with only these keys, each with its description and schema.
pub(super) fn record<'k>(
    keys: impl IntoIterator<Item = (&'k str, impl AsRef<str>, Schema)>,
) -> Schema {
    let mut object = map_of(json!(false));
    for (key, description, mut schema) in keys {
        if !description.as_ref().is_empty() {
            schema["description"] = json!(description.as_ref().trim());
        }
        object["properties"][key] = schema;
    }
    object
}

fn requiring(keys: &[&str], mut object: Schema) -> Schema {
    let earlier = object["required"].as_array().cloned().unwrap_or_default();
    object["required"] = keys.iter().map(|&key| json!(key)).chain(earlier).collect();
    object
}

pub(super) fn map_of(values: Schema) -> Schema {
    json!({ "type": "object", "properties": { "editor": Map::new() }, "additionalProperties": values })
}

pub(super) fn list_of(items: Schema) -> Schema {
    json!({ "type": "array", "items": items })
}

pub(super) fn any_of<const N: usize>(choices: [Schema; N]) -> Schema {
    json!({ "anyOf": choices.as_slice() })
}

pub(super) fn one_of(names: &[impl Display]) -> Schema {
    json!({ "enum": names.iter().map(ToString::to_string).collect::<Schema>() })
}

pub(super) fn exactly(value: impl Into<Schema>) -> Schema {
    json!({ "const": value.into() })
}

pub(super) fn defined(name: &str) -> Schema {
    json!({ "$ref": format!("#/definitions/{name}") })
}

pub(super) fn text() -> Schema {
    json!({ "type": "string" })
}

pub(super) fn number() -> Schema {
    json!({ "type": "number" })
}

pub(super) fn count() -> Schema {
    json!({ "type": "integer", "minimum": 1 })
}

pub(super) fn boolean() -> Schema {
    json!({ "type": "boolean" })
}
