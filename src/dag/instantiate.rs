//! Changing parameter defaults, and baking them in.

use std::path::Path;
use std::sync::Arc;

use super::Dag;
use crate::diagnostic::{Diagnostic, Error};
use crate::files::relative_to;
use crate::material::{Parameter, ParameterKind};
use crate::value::Value;

impl Dag {
    /// Changes the default of a parameter or static switch. An enum takes its index.
    pub fn set_default(&mut self, name: &str, value: impl Into<Value>) -> Result<(), Error> {
        Ok(self.parameter_mut(name)?.set_default(value.into())?)
    }

    /// [`Dag::set_default`] from text as a person types it: `0.5`, `1,0,0`, `true`, the name of an
    /// enum's value, or a texture's file.
    pub fn set_default_from_text(&mut self, name: &str, text: &str) -> Result<(), Error> {
        if Parameter::columns(&self.parameters, name).is_empty() {
            return Ok(self.parameter_mut(name)?.set_default_from_text(text)?);
        }
        for (column, value) in Parameter::parse_matrix(&self.parameters, name, text)? {
            Arc::make_mut(&mut self.parameters)[column.index()].set_default(value)?;
        }
        Ok(())
    }

    /// Makes the textures' files, which are relative to the folder `from`, relative to `to`. Call
    /// it before saving a dump away from its source.
    pub fn rebase_images(&mut self, from: &Path, to: &Path) {
        self.rename_images(|file| relative_to(&from.join(file), to));
    }

    pub(crate) fn rename_images(&mut self, rename: impl Fn(&str) -> String) {
        for parameter in Arc::make_mut(&mut self.parameters) {
            if let ParameterKind::Texture(texture) = &mut parameter.kind
                && let Some(file) = &mut texture.file
            {
                *file = rename(file);
            }
        }
    }

    fn parameter_mut(&mut self, name: &str) -> Result<&mut Parameter, Diagnostic> {
        let index = Parameter::require(&self.parameters, name)?;
        Ok(&mut Arc::make_mut(&mut self.parameters)[index.index()])
    }

    /// The material instance: every default, static switches included, is folded in, and only
    /// textures and samplers remain as parameters.
    pub fn instantiate(&self) -> Result<Dag, Error> {
        let mut dag = self.specialize(Parameter::default_value)?;
        dag.retain_parameters(|parameter| parameter.default_value().is_none());
        Ok(dag)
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
    }
}
