//! The asset: a compiled material, and the values that a game has set on it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bevy::prelude::*;
use matdag::{Code, Diagnostic, Error, Instance, Properties, Type};

use crate::program::HostedVariant;
use crate::update::Packed;
use crate::value::ParameterValue;

/// A material for `MeshMaterial3d`. Load it with the asset server, or make a
/// [child](MatdagMaterial::child_of) of one.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct MatdagMaterial {
    #[dependency]
    pub(crate) parent: Option<Handle<MatdagMaterial>>,
    /// What the file or the parent gives.
    pub(crate) base: Option<Look>,
    pub(crate) edits: Edits,
    /// The base with the edits.
    pub(crate) look: Option<Look>,
    /// Whether it has just been read, and lacks the edits of the material that it replaces.
    pub(crate) is_fresh: bool,
    pub(crate) packed: Option<Packed>,
}

pub(crate) type Edits = BTreeMap<String, ParameterValue>;

impl MatdagMaterial {
    pub(crate) fn loaded(look: Look) -> MatdagMaterial {
        MatdagMaterial {
            parent: None,
            edits: Edits::new(),
            look: Some(look.child()),
            base: Some(look),
            is_fresh: true,
            packed: None,
        }
    }

    /// A material that follows `parent` in all that it does not set itself, through edits and
    /// reloads. The parent need not be loaded yet.
    pub fn child_of(parent: Handle<MatdagMaterial>) -> MatdagMaterial {
        MatdagMaterial {
            parent: Some(parent),
            base: None,
            edits: Edits::new(),
            look: None,
            is_fresh: false,
            packed: None,
        }
    }

    /// Sets a parameter, which keeps the value when the file is reloaded. A wrong name or type is
    /// an error; a child whose parent is still loading logs it later.
    pub fn set(&mut self, name: &str, value: impl Into<ParameterValue>) -> Result<(), Error> {
        let value = value.into();
        if let Some(look) = &mut self.look {
            look.set(name, &value)?;
        }
        self.edits.insert(name.into(), value);
        Ok(())
    }

    /// [`MatdagMaterial::set`] in a chain of calls. An error is logged.
    pub fn with(mut self, name: &str, value: impl Into<ParameterValue>) -> MatdagMaterial {
        if let Err(error) = self.set(name, value) {
            error!("{error}");
        }
        self
    }

    /// Returns a parameter to the file's value, or the parent's.
    pub fn reset(&mut self, name: &str) {
        self.edits.remove(name);
        self.apply_edits();
    }

    /// The present values, and through them the parameters, the WGSL and the reflection. A child
    /// has none until its parent is loaded.
    pub fn instance(&self) -> Option<&Instance> {
        Some(&self.look.as_ref()?.instance)
    }

    pub(crate) fn properties(&self) -> Option<&Properties> {
        Some(self.instance()?.material().properties())
    }

    pub(crate) fn revision(&self) -> Option<Revision> {
        Some(self.look.as_ref()?.revision)
    }

    /// Makes the look anew. An edit that no longer fits is dropped, with a warning.
    pub(crate) fn apply_edits(&mut self) {
        let Some(base) = &self.base else {
            return;
        };
        let look = self.look.insert(base.child());
        self.edits.retain(|name, value| {
            let material = &base.instance.material().properties().name;
            let warn = |error: &Error| warn!("`{material}` drops the value of `{name}`: {error}");
            look.set(name, value).inspect_err(warn).is_ok()
        });
    }
}

/// A material with a value for each parameter, and an image for each texture.
#[derive(Clone, Debug)]
pub(crate) struct Look {
    pub instance: Instance,
    pub images: BTreeMap<String, Handle<Image>>,
    /// One for each variant of the instance's material.
    pub variants: Arc<[HostedVariant]>,
    pub revision: Revision,
}

impl Look {
    pub fn variant(&self) -> &HostedVariant {
        let all = self.instance.material().variants();
        let position = all.element_offset(self.instance.variant());
        &self.variants[position.expect("it is one of the material's variants")]
    }

    fn child(&self) -> Look {
        Look {
            instance: self.instance.child(),
            images: self.images.clone(),
            variants: self.variants.clone(),
            revision: Revision::next(),
        }
    }

    fn set(&mut self, name: &str, value: &ParameterValue) -> Result<(), Error> {
        let instance = &mut self.instance;
        let key = instance.handle(name)?;
        match value {
            ParameterValue::Value(value) => instance.set(key, *value)?,
            ParameterValue::Choice(choice) => instance.set_enum(key, choice)?,
            ParameterValue::Color(color) => match instance.value(key).map(|own| own.ty()) {
                Some(Type::Float3) => instance.set(key, color.to_f32_array_no_alpha())?,
                _ => instance.set(key, color.to_f32_array())?,
            },
            ParameterValue::Image(image) => {
                let refusal = || format!("`{name}` is no texture, and cannot take an image");
                let own = self.images.get_mut(name);
                *own.ok_or_else(|| Diagnostic::error(Code::TypeMismatch, refusal()))? =
                    image.clone();
            }
        }
        self.revision = Revision::next();
        Ok(())
    }
}

/// Looks with one revision are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Revision(u64);

impl Revision {
    pub fn next() -> Revision {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Revision(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
