//! A glTF document's lists and its one buffer.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use base64::Engine;
use serde_json::{Value as Json, json};
use twox_hash::XxHash3_128;

use crate::diagnostic::{Code, Diagnostic};
use crate::material::{AddressMode, Filter, Sampler};

#[derive(Default)]
pub(in crate::export) struct Document {
    lists: BTreeMap<&'static str, Vec<Json>>,
    pub(super) extensions: BTreeSet<&'static str>,
    buffer: Vec<u8>,
    /// The view of each run of bytes, by its hash, so that a shared image or mesh is stored once.
    views: HashMap<(u128, Option<u32>), usize>,
    known: HashMap<(&'static str, String), usize>,
}

impl Document {
    pub(super) fn push(&mut self, list: &'static str, item: Json) -> usize {
        let list = self.lists.entry(list).or_default();
        list.push(item);
        list.len() - 1
    }

    /// The index of `item`, which is added unless it is there.
    pub(super) fn intern(&mut self, list: &'static str, item: Json) -> usize {
        let key = (list, item.to_string());
        let known = self.known.get(&key).copied();
        let index = known.unwrap_or_else(|| self.push(list, item));
        *self.known.entry(key).or_insert(index)
    }

    pub(super) fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        let key = (XxHash3_128::oneshot(bytes), target);
        if let Some(&index) = self.views.get(&key) {
            return index;
        }
        let mut view =
            json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        let index = self.push("bufferViews", view);
        *self.views.entry(key).or_insert(index)
    }

    /// `image` is a PNG or JPEG file.
    pub(super) fn texture(&mut self, image: &[u8], sampler: Sampler) -> usize {
        let wrap = |mode| match mode {
            AddressMode::Repeat => 10497,
            AddressMode::Clamp => 33071,
            AddressMode::Mirror => 33648,
        };
        let linear = |filter| u32::from(filter == Filter::Linear);
        let sampler = json!({
            "wrapS": wrap(sampler.address_u),
            "wrapT": wrap(sampler.address_v),
            "magFilter": 9728 + linear(sampler.mag_filter),
            "minFilter": 9984 + linear(sampler.min_filter) + 2 * linear(sampler.mipmap_filter),
        });
        let image = json!({ "bufferView": self.view(image, None), "mimeType": media_type(image) });
        let (source, sampler) = (
            self.intern("images", image),
            self.intern("samplers", sampler),
        );
        self.intern("textures", json!({ "source": source, "sampler": sampler }))
    }

    fn json(&self, uri: Option<String>) -> Json {
        let mut root = json!(self.lists);
        root["asset"] = json!({ "version": "2.0", "generator": "matdag" });
        root["scene"] = 0.into();
        if !self.extensions.is_empty() {
            root["extensionsUsed"] = json!(self.extensions);
        }
        if !self.buffer.is_empty() {
            root["buffers"] = json!([{ "byteLength": self.buffer.len() }]);
            if let Some(uri) = uri {
                root["buffers"][0]["uri"] = uri.into();
            }
        }
        root
    }

    pub fn into_text(self) -> Vec<u8> {
        let data = base64::engine::general_purpose::STANDARD.encode(&self.buffer);
        let uri = format!("data:application/octet-stream;base64,{data}");
        format!("{:#}\n", self.json(Some(uri))).into_bytes()
    }

    pub fn into_binary(self) -> Result<Vec<u8>, Diagnostic> {
        let mut text = self.json(None).to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let mut file = b"glTF\x02\0\0\0\0\0\0\0".to_vec();
        for (tag, chunk) in [(b"JSON", text), (b"BIN\0", self.buffer)] {
            if !chunk.is_empty() {
                file.extend((chunk.len() as u32).to_le_bytes());
                file.extend(tag);
                file.extend(chunk);
            }
        }
        let length = u32::try_from(file.len())
            .map_err(|_| Diagnostic::error(Code::Limit, "a `.glb` file holds at most 4 GiB"))?;
        file[8..12].copy_from_slice(&length.to_le_bytes());
        Ok(file)
    }
}

/// `None` for an image that glTF cannot hold.
pub(super) fn media_type(file: &[u8]) -> Option<&'static str> {
    match image::guess_format(file).ok()? {
        format @ (image::ImageFormat::Png | image::ImageFormat::Jpeg) => {
            Some(format.to_mime_type())
        }
        _ => None,
    }
}

/// By way of text, since 0.1 as an `f64` would be written with 17 digits.
pub(super) fn number(x: f32) -> Json {
    json!(
        x.to_string()
            .parse::<f64>()
            .ok()
            .filter(|x| x.is_finite())
            .unwrap_or(0.0)
    )
}

/// A number, or a list of several.
pub(super) fn numbers(lanes: &[f32]) -> Json {
    match lanes {
        &[x] => number(x),
        _ => lanes.iter().copied().map(number).collect(),
    }
}
