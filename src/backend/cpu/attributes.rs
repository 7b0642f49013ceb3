//! Named vertex attributes at a list of points.

use std::collections::BTreeMap;

use crate::material::Parameter;
use crate::value::{Lanes, Value};

/// The values that parameters of [`Scope::Vertex`](crate::Scope::Vertex) have at each point. Where
/// there is none, a parameter has its default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes(BTreeMap<String, Vec<Option<Value>>>);

impl Attributes {
    /// Gives an attribute its value at the point of this index. A scalar fills a vector, and lanes
    /// that a vector lacks are those of the default.
    pub fn set(&mut self, name: &str, point: usize, value: impl Into<Value>) {
        let name = Parameter::attribute_name(name);
        if !self.0.contains_key(name) {
            self.0.insert(name.to_owned(), Vec::new());
        }
        let values = self.0.get_mut(name).expect("it has been inserted");
        values.resize(values.len().max(point + 1), None);
        values[point] = Some(value.into());
    }

    /// The lanes of an attribute, by the index of a point.
    pub(crate) fn lanes(&self, name: &str, default: Value) -> impl Fn(usize) -> Lanes {
        let values = self
            .0
            .get(Parameter::attribute_name(name))
            .map_or(&[][..], Vec::as_slice);
        move |point| match values.get(point) {
            Some(Some(value)) => value.filling(default),
            _ => default.lanes(),
        }
    }
}
