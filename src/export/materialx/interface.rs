//! Parameters as interface inputs, and textures as `image` nodes.

use twox_hash::XxHash3_128;

use super::Writer;
use super::graph::{BOOLEAN, Graph, INTEGER, Kind, Term, spelled};
use crate::dag::{Node, NodeKind};
use crate::files::{folder_of, relative_to};
use crate::material::{
    AddressMode, Filter, Parameter, ParameterKind, Scope, TILES_A_ROW, Texture, TextureEncoding,
    TextureShape,
};
use crate::op::color;
use crate::value::Type;
use crate::xml::escaped;

const FILENAME: Kind = Kind::Other("filename");

impl Writer<'_, '_> {
    /// The term of each parameter that is a number.
    pub(super) fn parameters(&mut self) -> Vec<Term> {
        let parameters = self.dag.parameters().iter();
        parameters
            .map(|own| self.parameter(own).unwrap_or(Term::Absent))
            .collect()
    }

    fn parameter(&mut self, parameter: &Parameter) -> Option<Term> {
        let value = parameter.default_value()?;
        let own = Kind::of(value.ty());
        if parameter.scope == Scope::Vertex {
            let inputs = [
                ("geomprop", Term::string(&parameter.name)),
                ("default", value.into()),
            ];
            return Some(self.graph.node("geompropvalue", own, inputs));
        }
        let kind = match value.ty() {
            Type::Bool => BOOLEAN,
            Type::Int => INTEGER,
            Type::Float3 | Type::Float4
                if parameter.is_color || parameter.name.contains("color") =>
            {
                Kind::Color(own.width())
            }
            _ => own,
        };
        let bound = |key, x: Option<f32>| {
            let x = x.filter(|_| kind != BOOLEAN)?;
            let x = if kind == INTEGER { x.round() } else { x };
            Some(format!(
                " {key}=\"{}\"",
                vec![spelled(x); own.width()].join(", ")
            ))
        };
        let mut attributes = described(parameter);
        attributes.extend(
            bound("uimin", parameter.min)
                .into_iter()
                .chain(bound("uimax", parameter.max)),
        );
        let name = self.names.take(&parameter.name);
        let declared = (name.clone(), Term::number(kind, value.lanes()), attributes);
        self.graph.interface.push(declared);
        Some(self.graph.convert(Term::Interface(kind, name), own))
    }

    /// The texture that a call reads, if MaterialX has its like: one image, a list of layers, or a set
    /// of tiles.
    pub(super) fn texture_of(&self, call: Node<'_>) -> Option<(usize, Texture)> {
        let NodeKind::Parameter(index) = self.operand(call, 0).kind() else {
            return None;
        };
        let ParameterKind::Texture(texture) = &self.dag.parameters()[index.index()].kind else {
            return None;
        };
        let is_set = texture.file.as_ref().is_some_and(|own| own.contains('<'));
        let is_list = texture.shape == TextureShape::Array && !texture.files.is_empty();
        (texture.shape == TextureShape::Flat || is_set || is_list)
            .then(|| (index.index(), texture.clone()))
    }

    /// A sample as four floats. If it `decodes`, the sRGB curve is undone as well.
    pub(super) fn image(&mut self, sample: Node<'_>, decodes: bool) -> Option<Term> {
        let (index, texture) = self.texture_of(sample)?;
        let NodeKind::Parameter(sampler) = self.operand(sample, 1).kind() else {
            return None;
        };
        let ParameterKind::Sampler(sampler) = self.dag.parameters()[sampler.index()].kind else {
            return None;
        };
        let (is_encoded, mut default) =
            (texture.encoding == TextureEncoding::Srgb, texture.fallback);
        if decodes && is_encoded {
            return None;
        } else if decodes {
            default[..3]
                .iter_mut()
                .for_each(|x| *x = color::srgb_to_linear(*x));
        }
        let is_srgb = decodes || is_encoded;
        let kind = if is_srgb {
            Kind::Color(4)
        } else {
            Kind::Floats(4)
        };
        let address = |mode| match mode {
            AddressMode::Repeat => Term::Absent,
            other => Term::string(other.name()),
        };
        let filter = (sampler.mag_filter == Filter::Nearest).then(|| Term::string("closest"));
        let mut uv = self.term(sample.operands()[2]);
        if texture.shape == TextureShape::Array && texture.files.is_empty() {
            let layer = self.term(sample.operands()[3]);
            uv = self.graph.on_tile(&uv, layer);
            if [sampler.address_u, sampler.address_v] != [AddressMode::Repeat; 2] {
                uv = self.graph.lossy(
                    uv,
                    "a tile of a set repeats, whatever its sampler says".into(),
                );
            }
        }
        let uv = self.graph.flip(&uv);
        let inputs = [
            ("default", Term::number(kind, default)),
            ("texcoord", self.graph.connected(uv)),
            ("uaddressmode", address(sampler.address_u)),
            ("vaddressmode", address(sampler.address_v)),
            ("filtertype", filter.unwrap_or(Term::Absent)),
        ];
        let mut chosen = Term::Absent;
        for layer in 0..texture.files.len().max(1) {
            let file = ("file", self.file(index, layer, &texture, is_srgb));
            let texel = self
                .graph
                .node("image", kind, [file].into_iter().chain(inputs.clone()));
            let texel = self.graph.convert(texel, Kind::Floats(4));
            if layer == 0 {
                chosen = texel;
                continue;
            }
            let (wanted, edge) = (self.term(sample.operands()[3]), layer as f32 - 0.5);
            chosen = match wanted.lanes() {
                Some([wanted, ..]) if wanted >= edge => texel,
                Some(_) => break,
                None => self
                    .graph
                    .choose("ifgreatereq", [wanted, edge.into(), texel, chosen]),
            };
        }
        Some(chosen)
    }

    fn file(&mut self, index: usize, layer: usize, texture: &Texture, is_srgb: bool) -> Term {
        if let Some(known) = self.files.get(&(index, layer, is_srgb)) {
            return known.clone();
        }
        let (parameter, job) = (&self.dag.parameters()[index], &mut *self.job);
        let folder = folder_of(job.path);
        let file = match (
            &texture.embedded,
            texture.paths(&job.options.image_folder).get(layer),
        ) {
            (Some(bytes), _) => {
                // Named after its contents, an image can only replace its like.
                let format = image::guess_format(bytes).ok();
                let own = texture
                    .file
                    .as_deref()
                    .and_then(|own| own.trim_end_matches(']').rsplit_once('.'));
                let own = own
                    .map(|own| own.1)
                    .filter(|own| own.chars().all(|c| c.is_ascii_alphanumeric()));
                let extension = format
                    .map(|own| own.extensions_str()[0])
                    .or(own)
                    .unwrap_or("bin");
                let name = format!(
                    "image-{:016x}.{extension}",
                    XxHash3_128::oneshot(bytes) as u64
                );
                let (path, files) = (folder.join(&name), &mut job.exported.files);
                if files.iter().all(|own| own.0 != path) {
                    files.push((path, bytes.to_vec()));
                }
                name
            }
            (None, Some(path)) => relative_to(path, folder),
            (None, None) => String::new(),
        };
        let mut attributes = described(parameter);
        if is_srgb {
            attributes += " colorspace=\"srgb_texture\"";
        }
        // The raw texel of a decoded image is made first and seldom used, so it yields its name.
        let is_raw = !is_srgb && texture.color_space.as_deref() == Some("srgb_texture");
        let name = self.names.take(&format!(
            "{}{}",
            parameter.name,
            if is_raw { "_raw" } else { "" }
        ));
        self.graph
            .interface
            .push((name.clone(), Term::Text(FILENAME, file), attributes));
        let term = Term::Interface(FILENAME, name);
        self.files.insert((index, layer, is_srgb), term.clone());
        term
    }
}

impl Graph {
    /// `uv`, moved by whole tiles onto that of `layer`: MaterialX picks a tile by the UVs alone.
    fn on_tile(&mut self, uv: &Term, layer: Term) -> Term {
        let layer = self.binary("max", layer, 0.0);
        let layer = self.binary("add", layer, 0.5);
        let rows = self.binary("divide", &layer, TILES_A_ROW);
        let row = self.unary("floor", rows);
        let column = self.affine(&row, -TILES_A_ROW, layer);
        // Rows count upwards, against `uv`.
        let lanes = vec![
            self.unary("floor", column),
            self.binary("multiply", row, -1.0),
        ];
        let (wanted, own) = (self.combine(lanes), self.unary("floor", uv));
        let way = self.binary("subtract", wanted, own);
        self.binary("add", uv, way)
    }
}

fn described(parameter: &Parameter) -> String {
    let texts = [("uiname", &parameter.label), ("uifolder", &parameter.group)];
    let attribute = |(key, text): (&str, &Option<String>)| {
        Some(format!(" {key}=\"{}\"", escaped(text.as_ref()?)))
    };
    texts.into_iter().filter_map(attribute).collect()
}
