//! The instance asset: a parent, and values for some of its parameters.
//!
//! Importing one gives the parent's material with those values as its defaults.

use std::path::{Path, PathBuf};

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::Import;
use super::cycle::describe_cycle;
use crate::dag::Dag;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::files::{folder_of, resolved, way_to};
use crate::limits;
use crate::material::{Parameter, ParameterKind};
use crate::source::{Location, Source};
use crate::value::{Type, Value};

pub(crate) const FORMAT: &str = "matdag-instance";
pub(crate) const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored<'s> {
    #[serde(rename = "format")]
    _format: String,
    #[serde(rename = "version")]
    _version: serde::de::IgnoredAny,
    #[serde(rename = "editor")]
    _editor: Option<serde::de::IgnoredAny>,
    name: Option<String>,
    parent: String,
    material: Option<String>,
    #[serde(borrow, default, deserialize_with = "members")]
    values: Vec<(String, &'s RawValue)>,
}

/// An object's members in order, repeated keys included.
fn members<'s, D: Deserializer<'s>>(
    deserializer: D,
) -> Result<Vec<(String, &'s RawValue)>, D::Error> {
    struct Members;
    impl<'s> Visitor<'s> for Members {
        type Value = Vec<(String, &'s RawValue)>;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("an object of parameter values")
        }

        fn visit_map<A: MapAccess<'s>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let entries = std::iter::from_fn(|| map.next_entry().transpose());
            let members: Vec<_> = entries.take(limits::NODES + 1).collect::<Result<_, _>>()?;
            if members.len() > limits::NODES {
                let message = format!("there are more than the limit of {} values", limits::NODES);
                return Err(serde::de::Error::custom(message));
            }
            Ok(members)
        }
    }
    deserializer.deserialize_map(Members)
}

/// An instance asset whose values have not met their parameters yet.
pub(crate) struct InstanceAsset {
    name: Option<String>,
    parent: PathBuf,
    material: Option<String>,
    values: Vec<(String, Location)>,
}

/// A value of an instance asset that fits its parameter.
pub(crate) enum Assigned {
    Value(Value),
    Images(Vec<PathBuf>),
}

impl InstanceAsset {
    pub fn recognizes(source: &Source) -> bool {
        #[derive(Deserialize)]
        struct Header {
            format: String,
        }
        // The error of an asset that does not parse should still come from this reader.
        let says_so = || match serde_json::from_str::<Header>(source.text()) {
            Ok(header) => header.format == FORMAT,
            Err(error) => !error.is_data(),
        };
        source.has_extension("json") && source.text().contains(FORMAT) && says_so()
    }

    pub fn read(source: &Source) -> Result<InstanceAsset, Diagnostic> {
        let stored: Stored<'_> = source.versioned_json(FORMAT, VERSION)?;
        let locate = |(name, value): (String, &RawValue)| (name, source.locate_slice(value.get()));
        Ok(InstanceAsset {
            name: stored.name,
            parent: beside(source, &stored.parent),
            material: stored.material,
            values: stored.values.into_iter().map(locate).collect(),
        })
    }

    /// Each value with the position of its parameter, or every problem.
    pub fn assignments(&self, parameters: &[Parameter]) -> Result<Vec<(usize, Assigned)>, Error> {
        let (mut assigned, mut problems) = (Vec::new(), Vec::new());
        let mut seen = vec![false; parameters.len()];
        for (name, place) in &self.values {
            if problems.len() == limits::PROBLEMS {
                break;
            }
            if name == "editor" && Parameter::find(parameters, name).is_none() {
                continue;
            }
            let result = read_member(parameters, name, place).and_then(|values| {
                let is_repeated = |(at, _): &(usize, _)| std::mem::replace(&mut seen[*at], true);
                if values.iter().any(is_repeated) {
                    let message = format!("`{name}` is given twice");
                    return Err(Diagnostic::error(Code::Duplicate, message));
                }
                Ok(values)
            });
            match result {
                Ok(values) => assigned.extend(values),
                Err(problem) => problems.push(problem.at(place.clone())),
            }
        }
        if problems.is_empty() {
            Ok(assigned)
        } else {
            Err(Error::new(problems))
        }
    }
}

fn beside(source: &Source, file: &str) -> PathBuf {
    folder_of(source.path()).join(file.replace('\\', "/"))
}

/// The value of the parameter `name`, or of each column of that matrix.
fn read_member(
    parameters: &[Parameter],
    name: &str,
    place: &Location,
) -> Result<Vec<(usize, Assigned)>, Diagnostic> {
    if Parameter::columns(parameters, name).is_empty() {
        let index = Parameter::require(parameters, name)?.index();
        return Ok(vec![(index, read_value(&parameters[index], place)?)]);
    }
    let text = &place.source().text()[place.span()];
    let columns = Parameter::parse_matrix(parameters, name, text)?.into_iter();
    let assigned = columns.map(|(at, value)| (at.index(), Assigned::Value(value)));
    Ok(assigned.collect())
}

fn read_value(parameter: &Parameter, place: &Location) -> Result<Assigned, Diagnostic> {
    let text = &place.source().text()[place.span()];
    let value = match (serde_json::from_str(text), &parameter.kind) {
        (Ok(serde_json::Value::String(file)), ParameterKind::Texture(_)) => {
            return Ok(Assigned::Images(vec![beside(place.source(), &file)]));
        }
        (Ok(serde_json::Value::Array(_)), ParameterKind::Texture(texture)) => {
            let files: Vec<String> =
                serde_json::from_str(text).map_err(|_| parameter.refusal(text))?;
            texture.shape.check_count(&parameter.name, files.len())?;
            let paths = files.iter().map(|file| beside(place.source(), file));
            return Ok(Assigned::Images(paths.collect()));
        }
        (Ok(serde_json::Value::String(name)), ParameterKind::Enum { .. }) => {
            parameter.parse_value(&name)
        }
        (Ok(serde_json::Value::String(hex)), _) if parameter.is_color => {
            parameter.parse_value(&hex)
        }
        // Some writers spell every number as a float.
        (Ok(serde_json::Value::Number(number)), _) if parameter.ty() == Type::Int => {
            parameter.parse_value(&number.as_f64().unwrap_or(f64::NAN).to_string())
        }
        (Ok(serde_json::Value::Array(_)), _) => {
            parameter.parse_value(&text.split_whitespace().collect::<String>())
        }
        _ => parameter.parse_value(text),
    };
    value.map(Assigned::Value)
}

/// An instance asset with its ancestors.
pub(crate) struct Lineage {
    /// The material that they all go back to.
    pub root: Source,
    /// The oldest first.
    pub assets: Vec<InstanceAsset>,
}

impl Lineage {
    /// Follows parents from `source`, which may itself be the root.
    pub fn trace(
        source: &Source,
        mut read: impl FnMut(&Path) -> std::io::Result<Source>,
    ) -> Result<Lineage, Diagnostic> {
        let (mut root, mut assets) = (source.clone(), Vec::new());
        let mut visited: Vec<Source> = Vec::new();
        while InstanceAsset::recognizes(&root) {
            let fail =
                |code, message: String| Diagnostic::error(code, message).in_file(root.path());
            let same = |other: &Source| resolved(other.path()) == resolved(root.path());
            if let Some(first) = visited.iter().position(same) {
                let cycle = describe_cycle(visited[first..].iter().map(|x| x.path().display()));
                let message = format!("the instance is its own ancestor: {cycle}");
                return Err(fail(Code::Cycle, message));
            }
            if visited.len() == limits::INCLUDE_DEPTH {
                return Err(fail(
                    Code::Limit,
                    format!(
                        "an instance can have at most {} ancestors",
                        limits::INCLUDE_DEPTH
                    ),
                ));
            }
            let asset = InstanceAsset::read(&root).map_err(|error| error.in_file(root.path()))?;
            let parent = read(&asset.parent).map_err(|cause| {
                fail(
                    Code::Io,
                    format!(
                        "cannot read the parent `{}`: {cause}",
                        asset.parent.display()
                    ),
                )
            })?;
            visited.push(std::mem::replace(&mut root, parent));
            assets.push(asset);
        }
        assets.reverse();
        Ok(Lineage { root, assets })
    }

    /// The material to take from the root's file.
    pub fn material(&self) -> Option<String> {
        self.assets.iter().find_map(|asset| asset.material.clone())
    }
}

pub(super) fn import(import: &mut Import<'_>) -> Option<Dag> {
    let source = import.source;
    let lineage = Lineage::trace(source, |path| import.read(path))
        .map_err(|error| import.report(error))
        .ok()?;
    let stem = source.stem();
    let name = lineage.assets.last()?.name.as_deref().unwrap_or(&stem);
    import.choose([name].into_iter())?;
    build(import, &lineage, name)
        .map_err(|error| import.diagnostics.extend(error.into_diagnostics()))
        .ok()
}

fn build(import: &mut Import<'_>, lineage: &Lineage, name: &str) -> Result<Dag, Error> {
    let mut options = import.options.clone();
    options.material = lineage.material();
    let parent = super::import(&lineage.root, &options)?;
    import.diagnostics.extend(parent.warnings);
    import.dependencies.extend(parent.dependencies);

    // Images are named relative to the file that was imported.
    let folder = import.identify(folder_of(import.source.path()));
    let rebase = |path: &Path| way_to(&import.identify(path), &folder);
    let mut dag = parent.dag;
    dag.rename_images(|file| rebase(&folder_of(lineage.root.path()).join(file)));
    let (properties, parameters) = dag.describe_mut();
    properties.name = name.to_owned();
    for asset in &lineage.assets {
        for (index, assigned) in asset.assignments(parameters)? {
            match assigned {
                Assigned::Value(value) => parameters[index].set_default(value)?,
                Assigned::Images(paths) => {
                    parameters[index].set_files(paths.iter().map(|path| rebase(path)))?
                }
            }
        }
    }
    Ok(dag)
}
