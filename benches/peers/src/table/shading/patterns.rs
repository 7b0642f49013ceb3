//! Each output of a document's pattern graphs, as an unlit material.

use std::path::Path;

use quick_xml::events::{BytesStart, Event};

use crate::Result;
use crate::documents::{self, Document};

/// The name of the material that is added.
pub const MATERIAL: &str = "pattern_material";

const CONVERTIBLE: [&str; 5] = ["float", "vector2", "vector3", "vector4", "color4"];

/// A document for each output, in the files under `folder`, that can be shown as a colour.
pub fn under(folder: &Path) -> Result<Vec<Document>> {
    let mut patterns = Vec::new();
    for Document { path, text } in documents::under(folder)? {
        let Some(end) = text.rfind("</materialx>") else {
            continue;
        };
        for (ty, connection) in outputs(&text)? {
            patterns.extend(material(&ty, &connection).map(|material| Document {
                path: path.clone(),
                text: format!("{}{material}</materialx>", &text[..end]),
            }));
        }
    }
    Ok(patterns)
}

/// The type of each output that is not part of a definition, and the attributes that connect to it.
fn outputs(text: &str) -> Result<Vec<(String, String)>> {
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let (mut open, mut outputs) = (Vec::<BytesStart<'_>>::new(), Vec::new());
    loop {
        match reader.read_event()? {
            Event::Start(tag) => {
                if is_a(&tag, "output") {
                    outputs.extend(attribute(&tag, "type").zip(connection(&open, &tag)));
                }
                open.push(tag);
            }
            Event::End(_) => drop(open.pop()),
            Event::Eof => return Ok(outputs),
            _ => {}
        }
    }
}

fn connection(ancestors: &[BytesStart<'_>], output: &BytesStart<'_>) -> Option<String> {
    match ancestors {
        [_] => {
            let copied = |key| Some(format!(r#" {key}="{}""#, attribute(output, key)?));
            Some(
                ["nodename", "nodegraph", "output"]
                    .into_iter()
                    .filter_map(copied)
                    .collect(),
            )
        }
        [_, graph] if is_a(graph, "nodegraph") && attribute(graph, "nodedef").is_none() => {
            let (graph, output) = (attribute(graph, "name")?, attribute(output, "name")?);
            Some(format!(r#" nodegraph="{graph}" output="{output}""#))
        }
        _ => None,
    }
}

fn is_a(tag: &BytesStart<'_>, category: &str) -> bool {
    tag.name().as_ref() == category
}

fn attribute(tag: &BytesStart<'_>, key: &str) -> Option<String> {
    Some(tag.try_get_attribute(key).ok()??.value.into_owned())
}

fn material(ty: &str, connection: &str) -> Option<String> {
    let (convert, color) = match ty {
        "color3" => (String::new(), connection),
        _ if CONVERTIBLE.contains(&ty) => (
            format!(
                r#"<convert name="pattern_color" type="color3"><input name="in" type="{ty}"{connection}/></convert>"#
            ),
            r#" nodename="pattern_color""#,
        ),
        _ => return None,
    };
    Some(format!(
        r#"{convert}
<surface_unlit name="pattern_shader" type="surfaceshader"><input name="emission_color" type="color3"{color}/></surface_unlit>
<surfacematerial name="{MATERIAL}" type="material"><input name="surfaceshader" type="surfaceshader" nodename="pattern_shader"/></surfacematerial>"#
    ))
}
