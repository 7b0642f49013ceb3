//! A material's network of shaders, flattened into one of MaterialX nodes.

use hashbrown::HashMap;
use openusd::sdf;
use openusd::usd::{Attribute, Prim};

use super::connections::{Connections, Producer};
use super::guard::damaged;
use super::stage::Stage;
use super::value::{text_of, type_of};
use super::{Result, referenced};
use crate::dag::Dag;
use crate::diagnostic::{Code, Diagnostic};
use crate::frontend::Import;
use crate::frontend::materialx::network::{Feed, Literal, Network, Port, Shader};

/// `None` after an error has been reported.
pub(super) fn build(
    import: &mut Import<'_>,
    stage: &Stage,
    path: &sdf::Path,
) -> Result<Option<Dag>> {
    let material = stage.usd.prim(path);
    let mut translation = Translation::new(Connections::new(stage, stage.files().folder()), path);
    if let Some(document) = referenced::document(stage, &material)? {
        return referenced::build(import, stage, &material, document);
    }
    let outputs = match import.output() {
        Some(output) => vec![translation.attribute_at(output)?],
        None => translation.terminals(&material)?,
    };
    let mut roots = Vec::new();
    for output in outputs {
        let valueless = || Diagnostic::error(Code::MissingInput, "the output has no value");
        roots.push(translation.port(output)?.ok_or_else(valueless)?);
    }
    let network = translation.finish(import, roots)?;
    let options = referenced::options(import, stage);
    Ok(import.within(import.source, &options, |import| network.build(import)))
}

pub(super) struct Translation<'s> {
    pub connections: Connections<'s>,
    material: &'s sdf::Path,
    network: Network,
    /// The positions in the network, by the path of a shader or of an interface's input.
    known: HashMap<sdf::Path, usize>,
    /// For each shader of the network, the first output that was asked of it.
    outputs: Vec<sdf::Path>,
}

impl<'s> Translation<'s> {
    pub fn new(connections: Connections<'s>, material: &'s sdf::Path) -> Translation<'s> {
        Translation {
            connections,
            material,
            network: Network::new(material.as_str()),
            known: HashMap::new(),
            outputs: Vec::new(),
        }
    }

    /// The surface for MaterialX; else the universal one; else any whose shader we know. Then the
    /// displacement that goes with it, if that is a node of MaterialX.
    fn terminals(&mut self, material: &Prim) -> Result<Vec<Attribute>> {
        let names = material.property_names().map_err(damaged)?;
        let outputs = names
            .iter()
            .filter_map(|name| name.as_str().strip_prefix("outputs:"));
        let (mut surfaces, others): (Vec<_>, Vec<_>) =
            outputs.partition(|x| x.ends_with("surface"));
        surfaces.sort_by_key(|&name| (name != "mtlx:surface", name != "surface", name));
        let mut foreign = None;
        for name in surfaces {
            let output = |name: &str| material.attribute(format!("outputs:{name}"));
            let Some(Producer::Output(shader)) = self.connections.producer(output(name))? else {
                continue;
            };
            let id = shader_id(&material.stage().prim(shader.prim_path()))?;
            if !Shader::is_portable(&id) {
                foreign = foreign.or(Some((shader.prim_path(), id)));
                continue;
            }
            let mut terminals = vec![output(name)];
            let context = |name: &str| name.rsplit_once(':').map(|(x, _)| x.to_owned());
            for other in others
                .iter()
                .filter(|other| context(other) == context(name))
            {
                let Some(Producer::Output(own)) = self.connections.producer(output(other))? else {
                    continue;
                };
                let id = shader_id(&material.stage().prim(own.prim_path()))?;
                if own.prim_path() == shader.prim_path() {
                    self.network.surface_displaces |= other.ends_with("displacement");
                } else if other.ends_with("displacement") && id.starts_with("ND_") {
                    terminals.push(output(other));
                } else {
                    let message =
                        format!("`outputs:{other}` cannot be represented, and is left out");
                    self.connections
                        .warn(material.path(), Code::Dropped, message);
                }
            }
            return Ok(terminals);
        }
        let path = material.path();
        let Some((shader, id)) = foreign else {
            let error = Diagnostic::error(
                Code::MissingInput,
                format!("`{path}` has no surface shader"),
            );
            let cause = self.connections.warnings.first().map(Diagnostic::message);
            return Err(cause.into_iter().fold(error, Diagnostic::with_help));
        };
        let message = format!(
            "`{path}` has only the shader `{shader}`, a `{id}`, which is for another renderer"
        );
        let help = "export it with MaterialX or UsdPreviewSurface too";
        Err(Diagnostic::error(Code::Unsupported, message).with_help(help))
    }

    /// The attribute at a path such as `Texture.outputs:rgb`, which may be relative to the material.
    fn attribute_at(&self, output: &str) -> Result<Attribute> {
        let path = match output.starts_with('/') {
            true => output.to_owned(),
            false => format!("{}/{output}", self.material),
        };
        let path = sdf::Path::new(&path)
            .ok()
            .filter(sdf::Path::is_property_path);
        let attribute = path.map(|path| self.connections.stage.usd.attribute(path));
        attribute
            .filter(|x| matches!(x.type_name(), Ok(Some(_))))
            .ok_or_else(|| {
                Diagnostic::error(
                    Code::UnknownOutput,
                    format!("there is no attribute at `{output}`"),
                )
                .with_help("name one such as `Texture.outputs:rgb`")
            })
    }

    /// The path of a prim as seen from the material.
    fn name(&self, prim: &sdf::Path) -> String {
        let inside = prim.as_str().strip_prefix(self.material.as_str());
        let name = inside.and_then(|rest| rest.strip_prefix('/').or(rest.is_empty().then_some("")));
        name.unwrap_or(prim.as_str()).to_owned()
    }

    /// What an attribute is given, unless that is nothing.
    pub fn port(&mut self, attribute: Attribute) -> Result<Option<Port>> {
        let path = attribute.path().clone();
        let name = path
            .property_suffix()
            .split_once(':')
            .map_or("", |(_, name)| name);
        let is_output = path.property_suffix().starts_with(".outputs:");
        let owner = attribute.prim();
        let producer = match is_output
            && owner
                .type_name()
                .map_err(damaged)?
                .is_some_and(|x| x.as_str() == "Shader")
        {
            true => Some(Producer::Output(path.clone())),
            false => self.connections.producer(attribute.clone())?,
        };
        let feed = match producer {
            None => return Ok(None),
            Some(Producer::Output(output)) => {
                let shader = *self.known.entry(output.prim_path()).or_insert_with(|| {
                    self.outputs.push(output.clone());
                    self.outputs.len() - 1
                });
                let output = output
                    .property_suffix()
                    .trim_start_matches(".outputs:")
                    .to_owned();
                Feed::Output { shader, output }
            }
            Some(Producer::Value(holder, _))
                if self.known.contains_key(holder.path()) && *holder.path() != path =>
            {
                Feed::Interface(self.known[holder.path()])
            }
            Some(Producer::Value(holder, value)) => {
                match self.connections.literal(&holder, value)? {
                    None => return Ok(None),
                    Some(literal) if *holder.path() == path => Feed::Literal(literal),
                    Some(literal) => Feed::Interface(self.interface(holder.path(), literal)),
                }
            }
        };
        let ty = match &feed {
            Feed::Literal(literal) => Some(literal.ty),
            _ => type_of(&attribute)?,
        };
        Ok(Some(Port {
            name: name.to_owned(),
            ty,
            feed,
        }))
    }

    fn interface(&mut self, input: &sdf::Path, literal: Literal) -> usize {
        let own = input
            .property_suffix()
            .split_once(':')
            .map_or("", |(_, name)| name);
        let name = match self.name(&input.prim_path()) {
            owner if owner.is_empty() => own.to_owned(),
            owner => format!("{owner}/{own}"),
        };
        self.network.interface.push((name, literal));
        self.known
            .insert(input.clone(), self.network.interface.len() - 1);
        self.network.interface.len() - 1
    }

    /// The ports of a prim's inputs.
    pub fn inputs(&mut self, prim: &Prim) -> Result<Vec<Port>> {
        let names = prim.property_names().map_err(damaged)?.into_iter();
        let inputs = names.filter(|name| name.as_str().starts_with("inputs:"));
        inputs
            .filter_map(|name| self.port(prim.attribute(name)).transpose())
            .collect()
    }

    /// Adds every shader that the ports so far lead to.
    pub fn finish(mut self, import: &mut Import<'_>, roots: Vec<Port>) -> Result<Network> {
        let usd = &self.connections.stage.usd;
        while let Some(output) = self.outputs.get(self.network.shaders.len()).cloned() {
            let prim = usd.prim(output.prim_path());
            let id = shader_id(&prim)?;
            let inputs = self.inputs(&prim)?;
            let reads_colors = Shader::may_read_colors(&id, &inputs);
            let color_space = reads_colors.then(|| self.connections.color_space(prim.path()));
            self.network.shaders.push(Shader {
                name: self.name(prim.path()),
                id,
                output_type: type_of(&usd.attribute(output))?,
                color_space: color_space.transpose()?.flatten(),
                inputs,
            });
        }
        self.connections
            .warnings
            .into_iter()
            .for_each(|x| import.report(x));
        self.network.roots = roots;
        Ok(self.network)
    }
}

/// The name of a shader's definition; for one that is source code, of its function or file.
fn shader_id(shader: &Prim) -> Result<String> {
    if let Some(id) = text_of(&shader.attribute("info:id"))? {
        return Ok(id);
    }
    let names = shader.property_names().map_err(damaged)?;
    for suffix in [":subIdentifier", ":sourceAsset"] {
        let name = names.iter().find(|name| name.as_str().ends_with(suffix));
        if let Some(id) = name
            .map(|x| text_of(&shader.attribute(x.clone())))
            .transpose()?
            .flatten()
        {
            return Ok(id);
        }
    }
    Ok("nameless".into())
}
