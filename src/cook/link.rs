//! A cooked instance that holds only its differences, and names the cooked file of its parent.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::envelope::damaged;
use crate::compile::CompiledMaterial;
use crate::diagnostic::Diagnostic;
use crate::material::wire::WireValue;
use crate::material::{Parameter, ParameterKind};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Link {
    /// A file in the same folder, which holds a whole material.
    pub parent: String,
    /// The checksum in that file's header. The differences fit no other.
    pub checksum: [u8; 16],
    name: String,
    /// By the position of the parameter.
    differences: Vec<(u32, Difference)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Difference {
    Value(WireValue),
    Files(Vec<String>),
}

/// A cooked material that instances can be linked to.
pub(super) struct Parent {
    pub file: String,
    pub checksum: [u8; 16],
    pub material: CompiledMaterial,
}

impl Link {
    /// The link, and the material that it gives. `None` if `own` differs in more than its defaults,
    /// as it does when they are folded in.
    pub fn new(own: &CompiledMaterial, parent: &Parent) -> Option<(Link, CompiledMaterial)> {
        let difference = |parameter: &Parameter| match &parameter.kind {
            ParameterKind::Texture(texture) => Some(Difference::Files(texture.names().to_vec())),
            _ => Some(Difference::Value(parameter.default_value()?.into())),
        };
        let pairs = own.parameters().iter().zip(parent.material.parameters());
        let changed = (0..).zip(pairs).filter(|(_, (own, other))| own != other);
        let differences = changed.map(|(at, (own, _))| Some((at, difference(own)?)));
        let link = Link {
            parent: parent.file.clone(),
            checksum: parent.checksum,
            name: own.properties().name.clone(),
            differences: differences.collect::<Option<_>>()?,
        };
        let linked = link.apply(&parent.material).ok()?;
        let is_same = linked.parameters() == own.parameters()
            && linked.properties() == own.properties()
            && linked.shader().hash() == own.shader().hash()
            && linked.ir().instructions() == own.ir().instructions();
        is_same.then_some((link, linked))
    }

    pub fn apply(&self, parent: &CompiledMaterial) -> Result<CompiledMaterial, Diagnostic> {
        let mut parameters = parent.parameters().to_vec();
        for (at, difference) in &self.differences {
            let parameter = parameters.get_mut(*at as usize);
            let parameter = parameter.ok_or_else(|| damaged("a value belongs to no parameter"))?;
            let fits = match difference {
                Difference::Value(value) => parameter.set_default((*value).into()),
                Difference::Files(files) => parameter.set_files(files.iter().cloned()),
            };
            fits.map_err(|error| damaged(error.message()))?;
        }
        let mut material = parent.with_defaults(Arc::from(parameters));
        for variant in &mut material.variants {
            variant.ir.properties.name.clone_from(&self.name);
        }
        Ok(material)
    }
}
