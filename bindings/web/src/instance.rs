//! Parameter values, and the bytes of their buffers.

use matdag::{Code, Diagnostic, ParameterKind, Scope, ScopedValues, Value};
use wasm_bindgen::prelude::*;

use crate::boundary::{Result, json};
use crate::material::Material;

#[wasm_bindgen]
pub struct Instance(pub(crate) matdag::Instance);

#[wasm_bindgen]
impl Instance {
    pub fn set(&mut self, name: &str, text: &str) -> Result<()> {
        Ok(self.0.set_from_text(name, text)?)
    }

    pub fn reset(&mut self, name: &str) -> Result<()> {
        Ok(self.0.reset(name)?)
    }

    /// The value as reflection spells a default, but a texture's is always a list.
    pub fn get(&self, name: &str) -> Result<String> {
        let handle = self.0.handle(name)?;
        let parameters = self.0.material().parameters();
        let kind = parameters.iter().find(|x| x.name == name).map(|x| &x.kind);
        Ok(match (self.0.value(handle), kind) {
            (Some(Value::Int(at)), Some(ParameterKind::Enum { values, .. })) => {
                json(&values[at as usize])
            }
            (Some(Value::Bool(x)), _) => json(x),
            (Some(Value::Int(x)), _) => json(x),
            (Some(Value::Float(x)), _) => json(x),
            (Some(vector), _) => json(Vec::from_iter(vector.components())),
            (None, _) => json(self.0.images(handle)),
        })
    }

    pub fn uniforms(&mut self) -> Vec<u8> {
        self.0.flush();
        self.0.uniforms().into()
    }

    pub fn scoped_uniforms(&self, scope: &str) -> Result<Vec<u8>> {
        let unknown = || Diagnostic::error(Code::Usage, format!("there is no scope `{scope}`"));
        let (scope, mut bytes) = (Scope::from_name(scope).ok_or_else(unknown)?, Vec::new());
        (self.0).scoped_uniforms(scope, &ScopedValues::default(), &mut bytes)?;
        Ok(bytes)
    }

    /// Its place among the material's variants.
    pub fn variant(&self) -> Option<usize> {
        let mut variants = self.0.material().variants().iter();
        variants.position(|variant| std::ptr::eq(variant, self.0.variant()))
    }

    pub fn wgsl(&self) -> JsValue {
        self.0.shader().wgsl().into()
    }

    pub fn library(&self, externs: Option<Vec<String>>) -> String {
        let is_defined = |name| externs.as_ref().is_none_or(|names| names.contains(&name));
        (self.0.shader()).library_with(|own| is_defined(own.name.clone()))
    }

    pub fn replace_material(&mut self, material: &Material) -> Vec<String> {
        self.0 = self.0.clone().with_image_folder(&material.image_folder);
        self.0.replace_material(material.compiled.clone())
    }
}
