//! The values of parameters that an object or the whole frame owns.

use std::collections::BTreeMap;

use super::Instance;
use super::setting::Setting;
use super::uniforms::store;
use crate::diagnostic::{Diagnostic, Error};
use crate::material::Scope;
use crate::value::Value;

/// Values by name, for the parameters of one object or for the globals, whatever the material.
/// Each is kept for this frame and the one before, for motion vectors.
///
/// ```
/// use matdag::{Dag, Instance, Output, Parameter, ParameterKind, Properties, Scope, ScopedValues};
///
/// let dag = Dag::build(Properties::new("ghost"), |b| {
///     let fade = Parameter::new("fade", ParameterKind::Value(1.0.into()));
///     b.surface([(Output::Roughness, b.declare(fade.with_scope(Scope::Object)))])
/// })?;
/// let ghost = Instance::new(matdag::compile(&dag, &Default::default())?);
/// let (mut object, mut bytes) = (ScopedValues::default(), Vec::new());
/// object.set("fade", 0.25)?;
/// ghost.scoped_uniforms(Scope::Object, &object, &mut bytes)?;
/// assert_eq!(bytes[..4], 0.25_f32.to_le_bytes());
/// # Ok::<(), matdag::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScopedValues {
    /// This frame's value and the last one's.
    values: BTreeMap<String, [Value; 2]>,
}

impl ScopedValues {
    /// Sets this frame's value; an enum takes its index. The first one also stands for the frame
    /// before. Its type is checked when it meets a material.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Result<(), Error> {
        let value = value.into();
        Setting::check_finite(name, value)?;
        match self.values.get_mut(name) {
            Some([now, _]) => *now = value,
            None => _ = self.values.insert(name.to_owned(), [value; 2]),
        }
        Ok(())
    }

    /// This frame's value, if one was set.
    pub fn get(&self, name: &str) -> Option<Value> {
        self.values.get(name).map(|[now, _]| *now)
    }

    /// Makes the present values those of the frame before.
    pub fn next_frame(&mut self) {
        (self.values.values_mut()).for_each(|[now, before]| *before = *now);
    }
}

impl Instance {
    /// Replaces `bytes` by the contents of the shader's [buffer](crate::backend::wgsl::Layout::buffer)
    /// for `scope`, or by nothing if it has none. Where `values` has none, the instance's applies.
    pub fn scoped_uniforms(
        &self,
        scope: Scope,
        values: &ScopedValues,
        bytes: &mut Vec<u8>,
    ) -> Result<(), Error> {
        Ok(self.pack_scope(scope, values, bytes)?)
    }

    pub(crate) fn pack_scope(
        &self,
        scope: Scope,
        values: &ScopedValues,
        bytes: &mut Vec<u8>,
    ) -> Result<(), Diagnostic> {
        bytes.clear();
        let Some(buffer) = self.shader().layout().buffer(scope) else {
            return Ok(());
        };
        bytes.resize(buffer.size() as usize, 0);
        for (index, slot) in &buffer.values {
            let parameter = &self.parameters()[index.index()];
            let frames = match values.values.get(&parameter.name) {
                Some(frames) => frames.map(Some),
                None => [self.entries[index.index()].value(parameter); 2],
            };
            for (value, start) in frames.into_iter().flatten().zip([0, buffer.frame_size]) {
                parameter.accepts(value)?;
                store(value, &mut bytes[(start + slot.offset) as usize..]);
            }
        }
        Ok(())
    }
}
