//! JSON text whose keys keep their order, which an extern's inputs rely on.

use crate::value::Value;

/// The members of an object, each value as JSON.
#[derive(Default)]
pub(super) struct Object(Vec<(String, String)>);

impl Object {
    pub fn with(mut self, key: &str, json: impl ToString) -> Object {
        self.add(key, json);
        self
    }

    pub fn with_some(mut self, key: &str, json: Option<impl ToString>) -> Object {
        self.0
            .extend(json.map(|json| (quoted(key), json.to_string())));
        self
    }

    /// Adds `inner` with a line for each member, unless it has none.
    pub fn with_block(self, key: &str, inner: &Object) -> Object {
        self.with_some(key, (!inner.0.is_empty()).then(|| inner.block()))
    }

    pub fn add(&mut self, key: &str, json: impl ToString) {
        self.0.push((quoted(key), json.to_string()));
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Adds a member whose value comes later, through [`Object::fill`].
    pub fn reserve(&mut self, key: &str) -> usize {
        self.add(key, "");
        self.0.len() - 1
    }

    pub fn fill(&mut self, reserved: usize, json: String) {
        self.0[reserved].1 = json;
    }

    pub fn line(&self) -> String {
        format!("{{ {} }}", self.members().join(", "))
    }

    pub fn block(&self) -> String {
        if self.0.is_empty() {
            return "{}".into();
        }
        // No string of JSON holds a line break.
        format!(
            "{{\n  {}\n}}",
            self.members().join(",\n").replace('\n', "\n  ")
        )
    }

    fn members(&self) -> Vec<String> {
        let member = |(key, json): &(String, String)| format!("{key}: {json}");
        self.0.iter().map(member).collect()
    }
}

pub(super) fn quoted(text: impl ToString) -> String {
    serde_json::Value::String(text.to_string()).to_string()
}

pub(super) fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(", "))
}

/// The shortest spelling that reads back as the same finite float.
pub(super) fn number(x: f32) -> String {
    let text = format!("{x:?}");
    text.strip_suffix(".0").unwrap_or(&text).to_owned()
}

/// A finite value.
pub(super) fn literal(value: Value) -> String {
    match value {
        Value::Bool(x) => x.to_string(),
        Value::Int(x) => x.to_string(),
        Value::Float(x) => number(x),
        vector => list(vector.components().map(number)),
    }
}

/// Any value as an argument. JSON has no infinity and no NaN, so they are quotients.
pub(super) fn constant(value: Value) -> String {
    if value.is_finite() {
        return literal(value);
    }
    let lanes =
        |lane: fn(f32) -> f32| literal(Value::from_lanes(value.ty(), value.lanes().map(lane)));
    let dividend = lanes(|x| match x {
        _ if x.is_nan() => 0.0,
        _ if x.is_infinite() => x.signum(),
        _ => x,
    });
    let divisor = lanes(|x| f32::from(x.is_finite()));
    let quotient = Object::default().with("op", quoted("divide"));
    quotient.with("a", dividend).with("b", divisor).line()
}
