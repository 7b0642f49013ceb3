//! The graph asset that puts baked images back together as a material.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::is_normal;
use super::map::Map;
use crate::material::{BlendMode, Output, Properties, ShadingModel, TextureSemantic};
use crate::source::Source;
use crate::value::Value;

/// What tells the bake of a material from that of a namesake.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Origin {
    /// The way from the asset to the material's file.
    pub baked_from: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Asset {
    version: u32,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    editor: Option<Origin>,
    shading_model: ShadingModel,
    blend_mode: BlendMode,
    #[serde(skip_serializing_if = "Option::is_none")]
    alpha_cutoff: Option<f32>,
    double_sided: bool,
    #[serde(flatten)]
    render_state: BTreeMap<&'static str, Json>,
    parameters: BTreeMap<String, Json>,
    nodes: BTreeMap<String, Json>,
    outputs: BTreeMap<Output, Json>,
}

impl Asset {
    pub fn new(properties: &Properties, shading_model: ShadingModel) -> Asset {
        Asset {
            version: 1,
            name: properties.name.clone(),
            editor: None,
            shading_model,
            blend_mode: properties.blend_mode,
            alpha_cutoff: (properties.blend_mode.has_cutoff()).then_some(properties.alpha_cutoff),
            double_sided: properties.double_sided,
            render_state: (properties.render_state.settings())
                .filter(|&(key, _)| key != "cull" || !properties.double_sided)
                .collect(),
            parameters: BTreeMap::new(),
            nodes: BTreeMap::new(),
            outputs: BTreeMap::new(),
        }
    }

    pub fn add_value(&mut self, output: Output, value: Value) {
        self.outputs
            .insert(output, literal(&value.lanes()[..value.ty().width()]));
    }

    /// `ending` is what follows the stem in the name of the image.
    pub fn add_map(&mut self, map: &Map, ending: &str) {
        let (output, width) = (map.output, map.output.ty().width());
        let (texture, texel) = (format!("{output}_map"), format!("{output}_texel"));
        let sample = json!({ "op": "sample_texture2d", "texture": texture, "sampler": "sampler", "uv": { "op": "texcoord0" } });
        let declaration = json!({ "type": "texture2d", "file": ending, "semantic": semantic(output), "encoding": map.encoding });
        self.parameters
            .insert("sampler".into(), json!({ "type": "sampler" }));
        self.parameters.insert(texture, declaration);
        let channels = format!("{texel}.{}", &"rgba"[..width]);
        self.nodes.insert(texel, sample);
        let value = if is_normal(output) {
            json!({ "op": "normal_decode", "x": channels, "scale": 1 })
        } else if (map.low, map.high) == ([0.0; 4], [1.0; 4]) {
            json!(channels)
        } else {
            json!({ "op": "lerp", "a": literal(&map.low[..width]), "b": literal(&map.high[..width]), "t": channels })
        };
        self.outputs.insert(output, value);
    }

    /// Whether `earlier` is a bake of the same material.
    pub fn replaces(&self, earlier: &Source, origin: &Origin) -> bool {
        #[derive(Deserialize)]
        struct Header {
            name: String,
            #[serde(default)]
            editor: Origin,
        }
        serde_json::from_str::<Header>(earlier.text())
            .is_ok_and(|header| header.name == self.name && header.editor == *origin)
    }

    pub fn to_bytes(&self, stem: &str, origin: &Origin) -> Vec<u8> {
        let mut asset = self.clone();
        asset.editor = origin.baked_from.is_some().then(|| origin.clone());
        for declaration in asset.parameters.values_mut() {
            if let Some(Json::String(file)) = declaration.get_mut("file") {
                file.insert_str(0, stem);
            }
        }
        let mut bytes = serde_json::to_vec_pretty(&asset).expect("all keys are strings");
        bytes.push(b'\n');
        bytes
    }
}

fn semantic(output: Output) -> TextureSemantic {
    match output {
        Output::BaseColor | Output::SurfaceColor => TextureSemantic::BaseColor,
        Output::Emissive => TextureSemantic::Emissive,
        Output::AmbientOcclusion => TextureSemantic::AmbientOcclusion,
        _ if is_normal(output) => TextureSemantic::Normal,
        _ => TextureSemantic::Data,
    }
}

fn literal(lanes: &[f32]) -> Json {
    // By way of text, since 0.1 as an `f64` would be written with 17 digits.
    let number = |x: &f32| json!(x.to_string().parse::<f64>().ok());
    match lanes {
        [x] => number(x),
        _ => lanes.iter().map(number).collect(),
    }
}
