//! Texture parameters, and the bytes of embedded images. No image is decoded, and no image file
//! is opened.

use std::sync::Arc;

use super::container::{Target, buffer_bytes};
use super::reader::{Reader, absence};
use crate::dag::Expr;
use crate::diagnostic::Code;
use crate::frontend::json::Json;
use crate::limits;
use crate::material::Texture;

#[derive(Default)]
pub(super) struct Images<'d, 'b> {
    declared: Vec<(Json<'d>, Texture, Expr<'b>)>,
    embedded_bytes: u64,
}

impl<'d, 'b> Reader<'_, '_, 'd, 'b> {
    /// The parameter for the glTF texture object `json`. Uses of one image that read it alike share
    /// the parameter, which has the `name` of the first.
    pub fn texture(&mut self, json: Json<'d>, name: &str, mut texture: Texture) -> Expr<'b> {
        let Some(image) = self.image_of(json) else {
            return self.builder.texture(name, texture);
        };
        let shared = self.images.declared.iter().find(|(known, read_as, _)| {
            (*known, read_as.encoding, read_as.fallback)
                == (image, texture.encoding, texture.fallback)
        });
        if let Some(&(.., parameter)) = shared {
            return parameter;
        }
        if let Err(cause) = self.locate(image, &mut texture) {
            let message = format!("`{name}` is left without its image: {cause}");
            self.warn(image, Code::Image, message);
        }
        let parameter = self.builder.texture(name, texture.clone());
        self.images.declared.push((image, texture, parameter));
        parameter
    }

    /// Extensions for other encodings each offer a `source`. The first that can be decoded is
    /// taken, the plain one before all.
    fn image_of(&mut self, texture: Json<'d>) -> Option<Json<'d>> {
        let extensions = texture
            .get("extensions")
            .into_iter()
            .flat_map(Json::children);
        let sources = std::iter::once(texture)
            .chain(extensions)
            .filter_map(|offer| {
                let source = offer.get("source").filter(|&x| absence(x).is_none())?;
                Some((offer, source))
            });
        let mut first = None;
        for (offer, source) in sources {
            let image = self.item("images", source)?;
            if is_decodable(offer, image) {
                return Some(image);
            }
            first = first.or(Some(image));
        }
        if first.is_none() {
            self.warn(texture, Code::Image, "a texture has no `source`".into());
        }
        first
    }

    /// Gives `texture` the file or the bytes of `image`. All materials share those bytes.
    fn locate(&mut self, image: Json<'d>, texture: &mut Texture) -> Result<(), String> {
        let known = self.shared.embedded.borrow().get(&image).cloned();
        let uri = image.get("uri").and_then(Json::as_str);
        let bytes = match (known, uri, image.get("bufferView")) {
            (Some(bytes), ..) => bytes,
            (_, Some(uri), _) => match Target::from_uri(uri)? {
                Target::Bytes(bytes) => bytes.into(),
                Target::File(path) => {
                    texture.file = Some(path);
                    return Ok(());
                }
            },
            (_, None, Some(view)) => self.view(view)?,
            (_, None, None) => return Err("it has no `uri` and no `bufferView`".into()),
        };
        self.images.embedded_bytes += bytes.len() as u64;
        if self.images.embedded_bytes > limits::FILE_BYTES {
            return Err(format!(
                "embedded images are limited to {} MiB in all",
                limits::FILE_BYTES >> 20
            ));
        }
        self.shared.keep(image, &bytes);
        texture.embedded = Some(bytes);
        Ok(())
    }

    fn view(&mut self, index: Json<'d>) -> Result<Arc<[u8]>, String> {
        let faulty = "its buffer view is faulty";
        let view = self.item("bufferViews", index).ok_or(faulty)?;
        let start = view.get("byteOffset").map_or(Ok(0), Json::whole::<usize>);
        let length = view.require("byteLength").and_then(Json::whole);
        let (start, length) = self.check(start).zip(self.check(length)).ok_or(faulty)?;
        let index = self.check(view.require("buffer")).ok_or(faulty)?;
        let buffer = self.item("buffers", index).ok_or(faulty)?;
        let loaded = match self.shared.buffer.take() {
            Some(loaded) if loaded.0 == buffer => loaded,
            _ => (
                buffer,
                buffer_bytes(self.import, buffer, self.shared.binary)?,
            ),
        };
        let mut kept = self.shared.buffer.borrow_mut();
        let (_, bytes) = kept.insert(loaded);
        let range = bytes.get(start..).and_then(|rest| rest.get(..length));
        range.map(Arc::from).ok_or_else(|| {
            format!(
                "its buffer view runs past the buffer's {} bytes",
                bytes.len()
            )
        })
    }
}

/// Goes by the extension that offers the image, its media type and its name.
fn is_decodable(offer: Json<'_>, image: Json<'_>) -> bool {
    let text = |key| image.get(key).and_then(Json::as_str).unwrap_or_default();
    let uri = text("uri");
    let name = match uri.strip_prefix("data:") {
        Some(data) => data.split([';', ',']).next().unwrap_or_default(),
        None => uri,
    };
    let clues = [offer.key(), text("mimeType"), name];
    let mut formats = clues
        .into_iter()
        .filter_map(|x| x.rsplit(['_', '/', '.', '-']).next());
    const FOREIGN: [&str; 7] = ["basisu", "basis", "ktx", "ktx2", "dds", "avif", "astc"];
    !formats.any(|format| FOREIGN.iter().any(|own| own.eq_ignore_ascii_case(format)))
}
