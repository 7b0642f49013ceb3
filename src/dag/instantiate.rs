//! Changing parameter defaults, and baking them in.

use std::path::Path;
use std::sync::Arc;

use hashbrown::HashMap;

use super::{Builder, Dag, Expr, NodeKind};
use crate::diagnostic::{Diagnostic, Error};
use crate::files::relative_to;
use crate::material::{Parameter, ParameterKind, Texture};
use crate::value::Value;

impl Dag {
    /// Changes the default of a parameter or static switch. An enum takes its index.
    pub fn set_default(&mut self, name: &str, value: impl Into<Value>) -> Result<(), Error> {
        Ok(self.parameter_mut(name)?.set_default(value.into())?)
    }

    /// [`Dag::set_default`] from text as a person types it: `0.5`, `1,0,0`, `true`, the name of an
    /// enum's value, or a texture's file. Commas part the files of an array, a volume or a cube.
    pub fn set_default_from_text(&mut self, name: &str, text: &str) -> Result<(), Error> {
        if Parameter::columns(&self.parameters, name).is_empty() {
            return Ok(self.parameter_mut(name)?.set_default_from_text(text)?);
        }
        for (column, value) in Parameter::parse_matrix(&self.parameters, name, text)? {
            Arc::make_mut(&mut self.parameters)[column.index()].set_default(value)?;
        }
        Ok(())
    }

    /// Takes the defaults and images of those `parameters` whose name and type it has too, such as
    /// those of [`Instance::to_material`](crate::Instance::to_material).
    pub fn set_defaults(&mut self, parameters: &[Parameter]) {
        for from in parameters {
            if let Ok(own) = self.parameter_mut(&from.name)
                && own.ty() == from.ty()
            {
                match (from.default_value(), &mut own.kind, &from.kind) {
                    // An enum keeps its default if it has no value of that index.
                    (Some(value), ..) => _ = own.set_default(value),
                    (None, ParameterKind::Texture(own), ParameterKind::Texture(from)) => {
                        (own.file, own.files) = (from.file.clone(), from.files.clone());
                        own.embedded = from.embedded.clone();
                    }
                    _ => {}
                }
            }
        }
    }

    /// Makes the textures' files, which are relative to the folder `from`, relative to `to`. Call
    /// it before saving a dump away from its source.
    pub fn rebase_images(&mut self, from: &Path, to: &Path) {
        self.rename_images(|file| relative_to(&from.join(file), to));
    }

    pub(crate) fn rename_images(&mut self, rename: impl Fn(&str) -> String) {
        for parameter in Arc::make_mut(&mut self.parameters) {
            if let ParameterKind::Texture(texture) = &mut parameter.kind {
                for file in texture.file.iter_mut().chain(&mut texture.files) {
                    *file = rename(file);
                }
            }
        }
    }

    #[cfg(feature = "usd")]
    pub(crate) fn textures_mut(&mut self) -> impl Iterator<Item = &mut Texture> {
        let parameters = Arc::make_mut(&mut self.parameters).iter_mut();
        parameters.filter_map(|parameter| match &mut parameter.kind {
            ParameterKind::Texture(texture) => Some(texture),
            _ => None,
        })
    }

    fn parameter_mut(&mut self, name: &str) -> Result<&mut Parameter, Diagnostic> {
        let index = Parameter::require(&self.parameters, name)?;
        Ok(&mut Arc::make_mut(&mut self.parameters)[index.index()])
    }

    /// The material instance: every default, static switches included, is folded in, and only
    /// textures, samplers and the parameters of other [scopes](crate::Scope) remain. Of textures that read one file alike, only the
    /// first remains.
    pub fn instantiate(&self) -> Result<Dag, Error> {
        let twins = self.twin_textures();
        let baked = |own: &Parameter| own.default_value().filter(|_| own.scope.is_material());
        let mut dag = self.rebuild_with(&self.options, |builder, node, _| {
            let NodeKind::Parameter(index) = node.kind() else {
                return None;
            };
            let parameter = &self.parameters[index.index()];
            match twins.get(&*parameter.name) {
                Some(&first) => Some(builder.declared(first)),
                None => Some(builder.constant(baked(parameter)?)),
            }
        })?;
        dag.retain_parameters(|x| baked(x).is_none() && !twins.contains_key(&*x.name));
        Ok(dag)
    }

    /// For each texture that reads the file of an earlier one alike, the position of that one.
    fn twin_textures(&self) -> HashMap<&str, usize> {
        let (mut readers, mut twins) = (HashMap::<_, Vec<usize>>::new(), HashMap::new());
        for (at, parameter) in self.parameters.iter().enumerate() {
            if let ParameterKind::Texture(Texture {
                file: Some(file), ..
            }) = &parameter.kind
            {
                let earlier = readers.entry(file).or_default();
                match earlier
                    .iter()
                    .find(|&&x| self.parameters[x].kind == parameter.kind)
                {
                    Some(&first) => drop(twins.insert(&*parameter.name, first)),
                    None => earlier.push(at),
                }
            }
        }
        twins
    }

    /// Drops parameters from the list. The root must not reach any of them.
    pub(crate) fn retain_parameters(&mut self, keep: impl Fn(&Parameter) -> bool) {
        let kept: Arc<[Parameter]> = self
            .parameters
            .iter()
            .filter(|p| keep(p))
            .cloned()
            .collect();
        for &id in &self.order {
            if let super::arena::Body::Parameter(old, _) = self.arena[id].body {
                let new = Parameter::find(&kept, &self.parameters[old.index()].name);
                self.arena
                    .renumber_parameter(id, new.expect("a dropped parameter is unused"));
            }
        }
        self.parameters = kept;
        // They may read a parameter that is gone.
        if let Some(provenance) = &mut self.provenance {
            provenance.unreached.clear();
        }
    }
}

impl Builder {
    /// The parameter that was declared at this position.
    fn declared(&self, position: usize) -> Expr<'_> {
        self.expr(self.parameters.borrow()[position].1)
    }
}
