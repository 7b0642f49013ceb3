//! What gives a shading attribute its value, through the ports of node graphs and the material.

use std::path::Path;

use hashbrown::HashMap;
use openusd::sdf::{self, Value};
use openusd::usd::Attribute;

use super::Result;
use super::guard::damaged;
use super::stage::Stage;
use super::value::{metadata, spelled, text_of, type_of, value_of};
use crate::diagnostic::{Code, Diagnostic};
use crate::frontend::materialx::network::Literal;
use crate::limits;

pub(super) enum Producer {
    /// The output of a shader.
    Output(sdf::Path),
    /// The attribute that holds the value: the one that was asked about, or one of an interface.
    Value(Attribute, Value),
}

pub(super) struct Connections<'s> {
    pub stage: &'s Stage,
    /// What the names of images are to be relative to.
    pub folder: &'s Path,
    pub warnings: Vec<Diagnostic>,
    /// The colour space that each prim has or inherits.
    color_spaces: HashMap<sdf::Path, Option<String>>,
}

impl<'s> Connections<'s> {
    pub fn new(stage: &'s Stage, folder: &'s Path) -> Connections<'s> {
        Connections {
            stage,
            folder,
            warnings: Vec::new(),
            color_spaces: HashMap::new(),
        }
    }

    pub fn warn(&mut self, path: &sdf::Path, code: Code, message: String) {
        if self.warnings.len() < limits::PROBLEMS {
            let warning = Diagnostic::warning(code, message);
            self.warnings
                .push(warning.on_node(path.prim_path().as_str()));
        }
    }

    /// A shader's output if the connections lead to one; else the value that is furthest along.
    pub fn producer(&mut self, attribute: Attribute) -> Result<Option<Producer>> {
        let mut chain = vec![attribute];
        while let Some(last) = chain.last() {
            let Some(target) = last.connections().map_err(damaged)?.into_iter().next() else {
                break;
            };
            let owner = self.stage.usd.prim(target.prim_path());
            if !owner.is_valid().map_err(damaged)? || !owner.is_active().map_err(damaged)? {
                let message = format!(
                    "`{}` is connected to `{target}`, which is not there",
                    last.path()
                );
                self.warn(last.path(), Code::UnknownName, message);
                break;
            }
            let is_shader = owner
                .type_name()
                .map_err(damaged)?
                .is_some_and(|x| x.as_str() == "Shader");
            if is_shader && target.property_suffix().starts_with(".outputs:") {
                return Ok(Some(Producer::Output(target)));
            } else if chain.len() == limits::NESTING {
                let message =
                    format!("`{target}` is connected to itself, or through too many ports");
                return Err(Diagnostic::error(Code::Cycle, message));
            }
            chain.push(self.stage.usd.attribute(target));
        }
        for attribute in chain.into_iter().rev() {
            if let Some((value, is_animated)) = value_of(&attribute)? {
                if is_animated {
                    let message = format!(
                        "`{}` is animated; its first value is taken",
                        attribute.path()
                    );
                    self.warn(attribute.path(), Code::Dropped, message);
                }
                return Ok(Some(Producer::Value(attribute, value)));
            }
        }
        Ok(None)
    }

    /// `None` with a warning if MaterialX has no such type.
    pub fn literal(&mut self, attribute: &Attribute, value: Value) -> Result<Option<Literal>> {
        let text = match value {
            Value::AssetPath(asset) => Some(self.stage.file_name(&asset, self.folder)),
            value => spelled(value),
        };
        let Some((ty, text)) = type_of(attribute)?.zip(text) else {
            let message = format!(
                "`{}` has a type that no node takes, and is left out",
                attribute.path()
            );
            self.warn(attribute.path(), Code::Dropped, message);
            return Ok(None);
        };
        let is_color = ty.starts_with("color");
        let mut color_space = None;
        if is_color || ty == "filename" {
            color_space = metadata(attribute, "colorSpace")?.filter(|name| !name.is_empty());
        }
        if is_color && color_space.is_none() {
            color_space = self.color_space(&attribute.path().prim_path())?;
        }
        Ok(Some(Literal {
            ty,
            text,
            color_space,
        }))
    }

    /// The colour space that `ColorSpaceAPI` gives a prim or the nearest around it.
    pub fn color_space(&mut self, prim: &sdf::Path) -> Result<Option<String>> {
        let (mut found, mut asked) = (None, Vec::new());
        for path in prim.ancestors_below_root() {
            if let Some(known) = self.color_spaces.get(&path) {
                found = known.clone();
                break;
            }
            let name = self.stage.usd.prim(&path).attribute("colorSpace:name");
            found = text_of(&name)?.filter(|name| !name.is_empty());
            asked.push(path);
            if found.is_some() {
                break;
            }
        }
        let known = asked.into_iter().map(|path| (path, found.clone()));
        self.color_spaces.extend(known);
        Ok(found)
    }
}
