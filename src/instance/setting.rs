//! What an instance holds for one parameter, and how a caller names that parameter.

use std::path::PathBuf;
use std::sync::Arc;

use twox_hash::XxHash3_128;

use crate::diagnostic::{Code, Diagnostic};
use crate::material::{Parameter, ParameterIndex, ParameterKind};
use crate::value::Value;

/// A parameter that has been looked up. It serves every instance of the material; with another
/// material it either names the same parameter or is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ParameterHandle {
    index: ParameterIndex,
    name_hash: u64,
}

impl ParameterHandle {
    pub(super) fn new(index: ParameterIndex, name: &str) -> ParameterHandle {
        ParameterHandle {
            index,
            name_hash: name_hash(name),
        }
    }
}

fn name_hash(name: &str) -> u64 {
    XxHash3_128::oneshot(name.as_bytes()) as u64
}

/// What a setter takes to name a parameter: a `&str` or a [`ParameterHandle`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum ParameterKey<'a> {
    /// The parameter's name.
    Name(&'a str),
    /// The result of an earlier look-up.
    Handle(ParameterHandle),
}

impl<'a, T: AsRef<str> + ?Sized> From<&'a T> for ParameterKey<'a> {
    fn from(name: &'a T) -> ParameterKey<'a> {
        ParameterKey::Name(name.as_ref())
    }
}

impl From<ParameterHandle> for ParameterKey<'_> {
    fn from(handle: ParameterHandle) -> Self {
        ParameterKey::Handle(handle)
    }
}

impl ParameterKey<'_> {
    pub(super) fn find(
        self,
        parameters: &[Parameter],
        entries: &[Entry],
    ) -> Result<ParameterIndex, Diagnostic> {
        match self {
            ParameterKey::Name(name) => Parameter::require(parameters, name),
            ParameterKey::Handle(ParameterHandle { index, name_hash }) => {
                match entries.get(index.index()) {
                    Some(entry) if entry.name_hash == name_hash => Ok(index),
                    _ => Err(Diagnostic::error(
                        Code::UnknownName,
                        "the handle belongs to another material",
                    )
                    .with_help("look the parameter up again")),
                }
            }
        }
    }
}

/// A value that has been checked against its parameter.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Setting {
    #[default]
    Unset,
    Value(Value),
    Images(Arc<[PathBuf]>),
}

impl Setting {
    pub fn value(parameter: &Parameter, value: Value) -> Result<Setting, Diagnostic> {
        Setting::check_finite(&parameter.name, value)?;
        parameter.accepts(value).map(|()| Setting::Value(value))
    }

    /// The optimiser has assumed that parameters are finite.
    pub fn check_finite(name: &str, value: Value) -> Result<(), Diagnostic> {
        if value.is_finite() {
            return Ok(());
        }
        let message = format!("`{name}` must be finite, and cannot be `{value}`");
        Err(Diagnostic::error(Code::InvalidValue, message))
    }

    pub fn choice(parameter: &Parameter, name: &str) -> Result<Setting, Diagnostic> {
        match parameter.kind {
            ParameterKind::Enum { .. } => parameter.parse_value(name).map(Setting::Value),
            _ => Err(parameter.refusal(name)),
        }
    }

    pub fn images(parameter: &Parameter, paths: Arc<[PathBuf]>) -> Result<Setting, Diagnostic> {
        let ParameterKind::Texture(texture) = &parameter.kind else {
            let first = paths.first().map(|path| path.to_string_lossy());
            return Err(parameter.refusal(&first.unwrap_or_default()));
        };
        texture.shape.check_count(&parameter.name, paths.len())?;
        Ok(Setting::Images(paths))
    }

    /// The same setting for another material's parameter, if it fits. An enum goes by the name of
    /// its value, whose index may have changed.
    pub fn convert(&self, from: &Parameter, to: &Parameter) -> Option<Setting> {
        match (self, &from.kind, &to.kind) {
            (Setting::Unset, ..) => Some(Setting::Unset),
            (Setting::Images(_), ..) => (from.ty() == to.ty()).then(|| self.clone()),
            (
                &Setting::Value(Value::Int(index)),
                ParameterKind::Enum { values: old, .. },
                ParameterKind::Enum { values: new, .. },
            ) => {
                let index = new.iter().position(|name| *name == old[index as usize])?;
                Some(Setting::Value(Value::Int(index as i32)))
            }
            (_, ParameterKind::Enum { .. }, _) | (_, _, ParameterKind::Enum { .. }) => None,
            (&Setting::Value(value), ..) => Setting::value(to, value).ok(),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    name_hash: u64,
    pub own: Setting,
    pub inherited: Setting,
}

impl Entry {
    pub fn new(parameter: &Parameter) -> Entry {
        Entry {
            name_hash: name_hash(&parameter.name),
            own: Setting::Unset,
            inherited: Setting::Unset,
        }
    }

    pub fn current(&self) -> &Setting {
        match self.own {
            Setting::Unset => &self.inherited,
            _ => &self.own,
        }
    }

    pub fn value(&self, parameter: &Parameter) -> Option<Value> {
        match *self.current() {
            Setting::Value(value) => Some(value),
            _ => parameter.default_value(),
        }
    }

    /// Turns a parent's entry into its child's.
    pub fn pass_down(&mut self) {
        self.inherited = self.current().clone();
        self.own = Setting::Unset;
    }
}
