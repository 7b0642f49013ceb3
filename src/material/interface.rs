//! What a material asks of its host and hands to it by name: externs and custom outputs.

use super::identifier;
use super::{Output, Port};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::value::Type;

/// A function that the host's WGSL defines under this name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extern {
    /// The name of the function, which no prefix changes.
    pub name: String,
    /// The name and type of each argument, in order.
    pub inputs: Vec<(String, Type)>,
    /// The type of its result.
    pub ty: Type,
}

/// A position in the owner's list of externs, which is sorted by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExternIndex(pub(crate) u16);

impl ExternIndex {
    /// The position as a number.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl Extern {
    /// The extern with this signature.
    pub fn new<N: Into<String>>(
        name: impl Into<String>,
        inputs: impl IntoIterator<Item = (N, Type)>,
        ty: Type,
    ) -> Extern {
        let inputs = inputs.into_iter().map(|(name, ty)| (name.into(), ty));
        Extern {
            name: name.into(),
            inputs: inputs.collect(),
            ty,
        }
    }

    pub(crate) fn check(&self) -> Result<(), Diagnostic> {
        let Extern { name, inputs, ty } = self;
        let mut types = inputs.iter().map(|input| input.1).chain([*ty]);
        let (code, message) = if let Some(cause) = identifier::unfit_for_function(name) {
            let message = format!("`{name}` cannot name a function of the host's WGSL: {cause}");
            (Code::InvalidValue, message)
        } else if let Some(ty) = types.find(|ty| ty.width() == 0) {
            let message = format!("the extern `{name}` cannot take or give a {ty}");
            (Code::TypeMismatch, message)
        } else if inputs.len() > limits::CARRIED_VALUES {
            let limit = limits::CARRIED_VALUES;
            let message = format!("the extern `{name}` has more than the limit of {limit} inputs");
            (Code::Limit, message)
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(code, message))
    }
}

/// The names that a DAG or an instruction list owns, besides those of its parameters.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Interface {
    /// Used or not, sorted by name.
    pub externs: Vec<Extern>,
    /// Sorted. They name the last operands of the root.
    pub custom_outputs: Vec<String>,
}

impl Interface {
    pub fn check(&self) -> Result<(), Diagnostic> {
        self.externs.iter().try_for_each(Extern::check)?;
        let externs = self.externs.iter().map(|own| &own.name).collect();
        check_names("extern", externs)?;
        check_names("custom output", self.custom_outputs.iter().collect())?;
        let mut names = self.custom_outputs.iter();
        names.try_for_each(|name| Interface::check_custom_output(name))
    }

    pub fn check_custom_output(name: &str) -> Result<(), Diagnostic> {
        if Output::from_name(name).is_none() && Port::from_name(name).is_none() {
            return Ok(());
        }
        let message = format!("`{name}` is built in, and cannot name a custom output");
        Err(Diagnostic::error(Code::Duplicate, message))
    }
}

fn check_names(kind: &str, names: Vec<&String>) -> Result<(), Diagnostic> {
    let limit = limits::HOST_NAMES;
    let (code, message) = match names.windows(2).find(|pair| pair[0] >= pair[1]) {
        Some([a, b]) if a == b => (Code::Duplicate, format!("two {kind}s are named `{a}`")),
        Some(pair) => (
            Code::Corrupt,
            format!("{kind} `{}` is out of order", pair[1]),
        ),
        None if names.len() > limit => (Code::Limit, format!("over the limit of {limit} {kind}s")),
        None => return Ok(()),
    };
    Err(Diagnostic::error(code, message))
}
