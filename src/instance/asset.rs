//! Instances as files.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::{Instance, Setting};
use crate::compile::reflection::Plain;
use crate::diagnostic::Error;
use crate::files::relative_to;
use crate::frontend::instance::{Assigned, FORMAT, InstanceAsset, Lineage, VERSION};
use crate::material::{ParameterIndex, ParameterKind};
use crate::source::{Source, has_extension};
use crate::value::Value;

#[derive(Serialize)]
struct Stored<'a> {
    format: &'a str,
    version: u32,
    parent: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    material: Option<&'a str>,
    values: BTreeMap<&'a str, Plain<'a>>,
}

impl Instance {
    /// One generation for each asset, from an instance of their root.
    pub(crate) fn descend(mut self, lineage: &Lineage) -> Result<Instance, Error> {
        for asset in &lineage.assets {
            self = self.child();
            self.assign_all(asset)?;
        }
        Ok(self)
    }

    /// Sets the values of an instance asset, and does not follow its `parent`. After an error
    /// nothing has changed.
    pub fn apply_asset(&mut self, source: &Source) -> Result<(), Error> {
        self.assign_all(&InstanceAsset::read(source).map_err(|error| error.in_file(source.path()))?)
    }

    fn assign_all(&mut self, asset: &InstanceAsset) -> Result<(), Error> {
        for (index, assigned) in asset.assignments(self.parameters())? {
            let setting = match assigned {
                Assigned::Value(value) => Setting::Value(value),
                Assigned::Images(paths) => Setting::Images(paths.into()),
            };
            self.edit(ParameterIndex(index as u32), |entry| entry.own = setting);
        }
        Ok(())
    }

    /// The instance's own values as an asset that is to be saved in `folder`. `parent` is the
    /// path of a material, a cooked material or another instance asset.
    pub fn to_asset(&self, parent: impl AsRef<Path>, folder: impl AsRef<Path>) -> String {
        let (parent, folder) = (parent.as_ref(), folder.as_ref());
        let own = self
            .parameters()
            .iter()
            .zip(&self.entries)
            .filter_map(|(parameter, entry)| {
                let value = match (&entry.own, &parameter.kind) {
                    (Setting::Unset, _) => return None,
                    (Setting::Images(paths), _) => match &paths[..] {
                        [path] => Plain::Text(relative_to(path, folder).into()),
                        _ => Plain::List(
                            paths.iter().map(|path| relative_to(path, folder)).collect(),
                        ),
                    },
                    (&Setting::Value(Value::Int(index)), ParameterKind::Enum { values, .. }) => {
                        Plain::Text(values[index as usize].as_str().into())
                    }
                    (&Setting::Value(value), _) => Plain::new(value),
                };
                Some((parameter.name.as_str(), value))
            });
        let holds_one = has_extension(parent, "json") || has_extension(parent, "mdag");
        let stored = Stored {
            format: FORMAT,
            version: VERSION,
            parent: relative_to(parent, folder),
            material: (!holds_one).then_some(&self.material.properties().name),
            values: own.collect(),
        };
        serde_json::to_string_pretty(&stored).expect("all keys are strings") + "\n"
    }
}
