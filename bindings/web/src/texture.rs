//! Decoded textures.

use matdag::TextureData;
use wasm_bindgen::prelude::*;

use crate::boundary::{Result, json};
use crate::files::{Files, Folder};
use crate::instance::Instance;

#[wasm_bindgen]
pub struct Texture {
    data: TextureData,
    warnings: Vec<matdag::Diagnostic>,
}

#[wasm_bindgen]
impl Texture {
    #[wasm_bindgen(constructor)]
    pub fn new(instance: &Instance, name: &str, folder: Folder) -> Result<Texture> {
        let (data, warnings) = instance.0.texture_data(name, &Files::new(folder))?;
        Ok(Texture { data, warnings })
    }

    pub fn description(&self) -> String {
        json(serde_json::json!({
            "type": self.data.shape(),
            "format": self.data.format(),
            "size": self.data.size(),
            "warnings": self.warnings,
        }))
    }

    pub fn into_levels(self) -> Vec<JsValue> {
        let copy = |level: &Vec<u8>| JsValue::from(level.clone());
        self.data.levels().iter().map(copy).collect()
    }
}
