//! Which primvars of a mesh become its UV sets. A material reads a set by any of several names,
//! so where a mesh has more than one of them, the material decides.

use hashbrown::{HashMap, HashSet};
use openusd::usd::Prim;

use super::Result;
use super::connections::{Connections, Producer};
use super::guard::damaged;
use super::primvar::Primvar;
use super::stage::Stage;
use super::value::spelled;
use crate::frontend::materialx::network::uv_set;

/// The names of the primvars that each material's shaders read, by the material's path.
pub(super) struct Readers(HashMap<String, HashSet<String>>);

impl Readers {
    pub fn of(stage: &Stage) -> Readers {
        let materials = stage.prims_of("Material");
        let mut read = HashMap::from_iter(materials.map(|x| (x.to_string(), HashSet::new())));
        let mut connections = Connections::new(stage, "".as_ref());
        for shader in stage.prims_of("Shader") {
            let mut around = shader.ancestors_below_root().map(|x| x.to_string());
            let Some(material) = around.find(|x| read.contains_key(x)) else {
                continue;
            };
            for input in ["inputs:varname", "inputs:geomprop"] {
                // A faulty connection is reported when the material is built.
                let producer = connections.producer(stage.usd.prim(shader).attribute(input));
                if let Ok(Some(Producer::Value(_, name))) = producer {
                    let names = read.entry_ref(&material).or_default();
                    names.extend(spelled(name));
                }
            }
        }
        Readers(read)
    }

    /// The UV sets under `material`. A name takes the set that it stands for, and those that remain
    /// fill the gaps. The first set, over which a bake goes, is there if any is.
    pub fn sets<'p>(
        &self,
        material: Option<&str>,
        primvars: &'p [(String, Primvar)],
        warn: &mut dyn FnMut(&str),
    ) -> [Option<&'p Primvar>; 4] {
        let read = material.and_then(|path| self.0.get(path));
        let is_read = |name: &str| read.is_some_and(|names| names.contains(name));
        let mut ranked = Vec::from_iter(primvars);
        ranked.sort_by_key(|&(name, _)| {
            let is_unusual = uv_set(name).is_none();
            let is_usds = !is_unusual && name.starts_with("st");
            (!is_read(name), is_unusual, !is_usds, name)
        });
        let (mut sets, mut remaining) = ([None; 4], Vec::new());
        for (name, primvar) in ranked {
            match uv_set(name).or(is_read(name).then_some(0)) {
                Some(set) if sets[set].is_none() => sets[set] = Some(primvar),
                _ => remaining.push((name, primvar)),
            }
        }
        for (name, primvar) in remaining {
            if is_read(name) {
                warn(&format!(
                    "has `{name}`, in whose place its material gets another UV set"
                ));
            }
            match sets.iter_mut().find(|set| set.is_none()) {
                Some(gap) => *gap = Some(primvar),
                None if uv_set(name).is_some() => {
                    warn(&format!("has more than four UV sets; `{name}` is left out"));
                }
                // It is a vertex attribute too.
                None => {}
            }
        }
        sets[0] = sets.into_iter().flatten().next();
        sets
    }
}

/// The names of the primvars that could be UV sets.
pub(super) fn candidates(prim: &Prim) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for name in prim.property_names().map_err(damaged)? {
        let Some(own) = name.as_str().strip_prefix("primvars:") else {
            continue;
        };
        let ty = prim.attribute(name.clone()).type_name().map_err(damaged)?;
        if ty.is_some_and(|ty| ty.as_str().starts_with("texCoord") || ty.as_str() == "float2[]") {
            found.push(own.to_owned());
        }
    }
    Ok(found)
}
