//! Matrix parameters. Each column is a parameter of its own: `name[0]`, `name[1]` and so on.

use super::{Parameter, ParameterIndex};
use crate::diagnostic::{Code, Diagnostic};
use crate::value::Value;

impl Parameter {
    pub(crate) fn column_name(matrix: &str, column: usize) -> String {
        format!("{matrix}[{column}]")
    }

    /// The columns of the matrix `name` in a list sorted by name; none if there is no such matrix.
    pub(crate) fn columns(parameters: &[Parameter], name: &str) -> Vec<ParameterIndex> {
        let column = |at| Parameter::find(parameters, &Parameter::column_name(name, at));
        match Parameter::find(parameters, name) {
            Some(_) => Vec::new(),
            None => (0..4).map_while(column).collect(),
        }
    }

    /// Each column of the matrix `name` with its share of `numbers`, which go column by column.
    pub(crate) fn share_out(
        parameters: &[Parameter],
        name: &str,
        numbers: &[f32],
    ) -> Result<Vec<(ParameterIndex, Value)>, Diagnostic> {
        let columns = Parameter::columns(parameters, name);
        let Some(first) = columns.first() else {
            Parameter::require(parameters, name)?;
            let message = format!("`{name}` is no matrix");
            return Err(Diagnostic::error(Code::TypeMismatch, message));
        };
        let (count, ty) = (columns.len(), parameters[first.index()].ty());
        let rows = ty.width().max(1);
        let fits = numbers.len() == count * rows
            && numbers.iter().all(|number| number.is_finite())
            && ty.is_float()
            && columns.iter().all(|at| parameters[at.index()].ty() == ty);
        if !fits {
            let message = format!("`{name}` is a matrix: {count} columns of {rows} finite numbers");
            return Err(Diagnostic::error(Code::TypeMismatch, message));
        }
        let values = numbers.chunks(rows).filter_map(Value::from_floats);
        Ok(columns.into_iter().zip(values).collect())
    }

    /// [`Parameter::share_out`] for numbers as a person types them, with or without brackets.
    pub(crate) fn parse_matrix(
        parameters: &[Parameter],
        name: &str,
        text: &str,
    ) -> Result<Vec<(ParameterIndex, Value)>, Diagnostic> {
        let words = text.split(|gap: char| gap.is_whitespace() || "[](),".contains(gap));
        let numbers = words.filter(|word| !word.is_empty()).take(17);
        let numbers = numbers.map(|number| number.parse().unwrap_or(f32::NAN));
        Parameter::share_out(parameters, name, &Vec::from_iter(numbers))
    }
}
