//! Literals, names of enums and parameters, between Rust and Python.

use matdag::{Parameter, ParameterKind, Value};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use pyo3::{IntoPyObjectExt, types::PyDict};
use serde::de::{DeserializeOwned, IntoDeserializer, value};

/// The variant of one of the library's enums that the argument `key` spells.
pub fn named<T: DeserializeOwned>(key: &str, name: &str) -> PyResult<T> {
    T::deserialize(name.into_deserializer())
        .map_err(|cause: value::Error| PyValueError::new_err(format!("{key}: {cause}")))
}

/// A value as Python gives it.
#[derive(FromPyObject)]
pub enum Literal {
    Bool(bool),
    Floats(Vec<f32>),
}

impl Literal {
    pub fn value(self) -> PyResult<Value> {
        match self {
            Literal::Bool(on) => Ok(on.into()),
            Literal::Floats(lanes) => Value::from_floats(&lanes)
                .filter(|_| lanes.iter().all(|x| x.is_finite()))
                .ok_or_else(|| {
                    PyValueError::new_err(format!(
                        "a value is 1 to 4 finite 32-bit floats, not {lanes:?}"
                    ))
                }),
        }
    }
}

/// The shortest decimal that gives `x`, so that Python shows 0.8 and not 0.800000011920929.
pub fn decimal(x: f32) -> f64 {
    x.to_string().parse().expect("Rust reads what it writes")
}

pub fn to_python(py: Python<'_>, value: Value) -> PyResult<Bound<'_, PyAny>> {
    match value {
        Value::Bool(on) => on.into_bound_py_any(py),
        Value::Int(x) => x.into_bound_py_any(py),
        Value::Float(x) => decimal(x).into_bound_py_any(py),
        vector => Ok(PyTuple::new(py, vector.components().map(decimal))?.into_any()),
    }
}

/// For each parameter, the fields of Python's `Parameter`.
pub fn describe<'py>(py: Python<'py>, all: &[Parameter]) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let describe = |parameter: &Parameter| {
        let fields = PyDict::new(py);
        fields.set_item("name", &parameter.name)?;
        fields.set_item("type", parameter.ty().name())?;
        fields.set_item("scope", parameter.scope.name())?;
        fields.set_item("label", &parameter.label)?;
        fields.set_item("group", &parameter.group)?;
        fields.set_item("min", parameter.min.map(decimal))?;
        fields.set_item("max", parameter.max.map(decimal))?;
        fields.set_item("is_color", parameter.is_color)?;
        fields.set_item("is_static", parameter.is_static_switch())?;
        fields.set_item("attribute", parameter.attribute())?;
        if let Some(value) = parameter.default_value() {
            fields.set_item("default", to_python(py, value)?)?;
        }
        match &parameter.kind {
            ParameterKind::Enum { values, default } => {
                fields.set_item("default", &values[*default as usize])?;
                fields.set_item("choices", PyTuple::new(py, values)?)?;
            }
            ParameterKind::Texture(texture) => {
                let files = Vec::from_iter(texture.file.iter().chain(&texture.files));
                fields.set_item("files", PyTuple::new(py, files)?)?;
            }
            _ => {}
        }
        Ok(fields)
    };
    all.iter().map(describe).collect()
}
