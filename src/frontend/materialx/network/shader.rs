//! Which node a shader is, and where USD's nodes differ from MaterialX's copies of them.

use std::sync::LazyLock;

use hashbrown::HashMap;

use super::{Feed, Literal, Network, Port, Shader, uv_set};
use crate::diagnostic::{Code, Diagnostic};
use crate::frontend::Import;
use crate::frontend::materialx::{Kind, lookup};

/// The names of types, as they start the words of a nodedef's name.
const TYPES: [&str; 13] = [
    "float",
    "color3",
    "color4",
    "vector2",
    "vector3",
    "vector4",
    "integer",
    "boolean",
    "matrix33",
    "matrix44",
    "string",
    "filename",
    "surfaceshader",
];

/// The standard nodes with several outputs, apart from `separate` and the translations.
const MULTI_OUTPUT: [&str; 7] = [
    "UsdUVTexture",
    "artistic_ior",
    "gltf_colorimage",
    "gltf_anisotropy_image",
    "chiang_hair_roughness",
    "flake2d",
    "flake3d",
];

/// A name without case and underscores: `ND_lama_sss` defines `LamaSSS`.
fn plain(name: &str) -> String {
    let letters = name.chars().filter(|&c| c != '_');
    letters.map(|c| c.to_ascii_lowercase()).collect()
}

impl Shader {
    /// Whether a shader is one of MaterialX or of USD, and not of one renderer.
    pub fn is_portable(id: &str) -> bool {
        id.starts_with("ND_") || id.starts_with("Usd")
    }

    /// Whether a shader reads colours that are no literals.
    pub fn may_read_colors(id: &str, inputs: &[Port]) -> bool {
        let is_file = |input: &Port| input.ty == Some("filename");
        id.contains("geom") || id.contains("Primvar") || inputs.iter().any(is_file)
    }

    /// The category and the type of the node. One that is not built in goes by its id.
    pub(super) fn node(&self) -> (&str, &'static str) {
        static CATEGORIES: LazyLock<HashMap<String, &str>> =
            LazyLock::new(|| lookup::categories().map(|x| (plain(x), x)).collect());
        let name = self.id.strip_prefix("ND_").unwrap_or(&self.id);
        let ends = name.rmatch_indices('_').map(|(at, _)| at);
        let found = std::iter::once(name.len()).chain(ends).find_map(|end| {
            let category = *CATEGORIES.get(&plain(&name[..end]))?;
            let suffix = name[end..].trim_start_matches('_');
            // What follows a category names types or a version; else this is another node.
            let more = [
                "bsdf",
                "edf",
                "vdf",
                "int",
                "matrix",
                "normal",
                "point",
                "vector",
                "displacement",
                "volume",
                "material",
            ];
            let is_signature = TYPES.iter().chain(&more).any(|ty| suffix.starts_with(ty));
            let is_version = suffix.bytes().all(|x| x.is_ascii_digit() || x == b'_');
            (Shader::is_portable(&self.id) && (is_signature || is_version))
                .then_some((category, suffix))
        });
        let (category, suffix) = found.unwrap_or((&self.id, name));
        (category, self.node_type(category, suffix))
    }

    fn node_type(&self, category: &str, suffix: &str) -> &'static str {
        let is_translation = category.contains("surface_to_");
        if MULTI_OUTPUT.contains(&category) || category.starts_with("separate") || is_translation {
            return "multioutput";
        }
        let words = suffix.rsplit('_');
        let mut named = words.filter_map(|word| TYPES.into_iter().find(|ty| word.starts_with(ty)));
        // USD's types do not tell a colour from a vector in all files, nor any closure from a string.
        let says = |word| self.id.contains(word);
        match self.output_type {
            Some("string") | None if category == "LamaSurface" => "material",
            Some("string") | None if category == "layer" || says("bsdf") => "BSDF",
            Some("string") | None if says("_edf") || category == "LamaEmission" => "EDF",
            Some("string") | None if says("_vdf") => "VDF",
            Some("string") | None if category.starts_with("Lama") => "BSDF",
            Some("string") | None if says("displacement") => "displacementshader",
            Some("string") => named.find(|&ty| ty == "string").unwrap_or("surfaceshader"),
            Some(declared) => {
                let width = |ty: &str| {
                    Kind::from_name(ty)
                        .ty()
                        .filter(|_| !ty.starts_with("matrix"))
                };
                let is_alike =
                    |&ty: &&str| width(declared).is_some() && width(ty) == width(declared);
                named.find(is_alike).unwrap_or(declared)
            }
            None => unnamed_type(category, suffix)
                .or(named.next())
                .unwrap_or("surfaceshader"),
        }
    }
}

/// The type of a node whose id does not end in MaterialX's name for it.
fn unnamed_type(category: &str, suffix: &str) -> Option<&'static str> {
    Some(match (category, suffix) {
        ("UsdPrimvarReader", "int") => "integer",
        ("extract" | "dotproduct" | "magnitude" | "distance" | "determinant", _) => "float",
        ("UsdPrimvarReader", "float2") | ("UsdTransform2d", _) => "vector2",
        ("UsdPrimvarReader", "float3" | "normal" | "point" | "vector") | ("normalmap", _) => {
            "vector3"
        }
        ("UsdPrimvarReader", "float4") => "vector4",
        ("UsdPrimvarReader", "matrix") => "matrix44",
        _ => return None,
    })
}

impl Network {
    fn text_of<'n>(&'n self, port: &'n Port) -> Option<&'n str> {
        match &port.feed {
            Feed::Literal(literal) => Some(&literal.text),
            Feed::Interface(at) => Some(&self.interface[*at].1.text),
            Feed::Output { .. } => None,
        }
    }

    /// Spells out what USD leaves to the renderer. Gives the unusual names of texture coordinates.
    pub(super) fn follow_usd(&mut self, import: &mut Import<'_>) -> Vec<String> {
        let mut gives_color = vec![false; self.shaders.len()];
        for port in self
            .shaders
            .iter()
            .flat_map(|x| &x.inputs)
            .chain(&self.roots)
        {
            if let Feed::Output { shader, .. } = port.feed {
                gives_color[shader] |= port.ty.is_some_and(|ty| ty.starts_with("color"));
            }
        }
        let mut uv_names = Vec::new();
        for (at, gives_color) in gives_color.into_iter().enumerate() {
            let shader = &self.shaders[at];
            let text = |name: &str| self.text_of(shader.inputs.iter().find(|x| x.name == name)?);
            let fixed = |name: &str, ty, text: &str| Port {
                name: name.into(),
                ty: Some(ty),
                feed: Feed::Literal(Literal {
                    ty,
                    text: text.into(),
                    color_space: None,
                }),
            };
            let (mut removed, mut added) = (Vec::new(), None);
            match shader.id.as_str() {
                // `auto` goes by the image, which importing never opens; its use says nearly the same.
                "UsdUVTexture" if text("sourceColorSpace").is_none_or(|x| x == "auto") => {
                    let is_named = shader
                        .color_space
                        .as_ref()
                        .is_some_and(|x| !x.starts_with("lin_rec709"));
                    let space = if gives_color { "auto" } else { "raw" };
                    removed.push("sourceColorSpace");
                    added = (!is_named).then(|| fixed("sourceColorSpace", "string", space));
                }
                "UsdPreviewSurface" => {
                    // Blender writes this input, which the shader does not have, at its own default.
                    removed.extend((text("specular") == Some("0.5")).then_some("specular"));
                    let is_displaced = shader.inputs.iter().any(|x| x.name == "displacement")
                        && text("displacement").is_none_or(|x| x.parse() != Ok(0.0_f32));
                    if is_displaced && !self.surface_displaces {
                        removed.push("displacement");
                        let message = "`displacement` is left out, since the material's \
                            `outputs:displacement` is not connected to this shader";
                        import.report(
                            Diagnostic::warning(Code::Dropped, message)
                                .on_node(format!("{}/{}", self.name, shader.name)),
                        );
                    }
                    if let Some(mode @ ("transparent" | "presence")) = text("opacityMode") {
                        removed.push("opacityMode");
                        added = Some(fixed(
                            "opacityMode",
                            "integer",
                            if mode == "presence" { "1" } else { "0" },
                        ));
                    }
                }
                "UsdPrimvarReader_float2"
                | "ND_UsdPrimvarReader_vector2"
                | "ND_geompropvalue_vector2" => {
                    let name = text("varname").or_else(|| text("geomprop"));
                    if let Some(name) = name.filter(|x| !x.is_empty() && uv_set(x).is_none()) {
                        let message =
                            format!("the primvar `{name}` is taken to be the first UV set");
                        import.report(
                            Diagnostic::warning(Code::Ambiguous, message)
                                .on_node(format!("{}/{}", self.name, shader.name)),
                        );
                        uv_names.push(name.to_owned());
                    }
                }
                _ => {}
            }
            let inputs = &mut self.shaders[at].inputs;
            inputs.retain(|input| !removed.contains(&&*input.name));
            inputs.extend(added);
        }
        uv_names.sort();
        uv_names.dedup();
        uv_names
    }
}
