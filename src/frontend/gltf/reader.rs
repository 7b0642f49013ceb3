//! Reading the keys of one material, and warning of those that nothing asked for.

use hashbrown::HashSet;

use super::image::Images;
use super::shared::Shared;
use crate::dag::{Builder, Expr};
use crate::diagnostic::{Code, Diagnostic};
use crate::frontend::Import;
use crate::frontend::json::Json;
use crate::limits;
use crate::material::{Parameter, ParameterKind, Sampler};
use crate::value::{Type, Value};

/// Extensions that change nothing about a material's look.
const METADATA: &[&str] = &["KHR_xmp", "KHR_xmp_json_ld"];

pub(super) struct Reader<'r, 'i, 'd, 'b> {
    pub import: &'r mut Import<'i>,
    pub builder: &'b Builder,
    pub root: Json<'d>,
    pub shared: &'r Shared<'d>,
    pub images: Images<'d, 'b>,
    pub samplers: Vec<(Sampler, Expr<'b>)>,
    /// Each object that has been read, with the keys that were looked for in it.
    pub asked: Vec<(Json<'d>, Vec<&'static str>)>,
}

impl<'d, 'b> Reader<'_, '_, 'd, 'b> {
    pub fn check<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|error| self.import.report(error)).ok()
    }

    pub fn warn(&mut self, json: Json<'_>, code: Code, message: String) {
        self.import
            .report(Diagnostic::warning(code, message).at(json.key_location()));
    }

    /// Marks keys of `object` as known.
    pub fn accept(&mut self, object: Json<'d>, keys: &[&'static str]) {
        match self.asked.iter_mut().rfind(|(known, _)| *known == object) {
            Some((_, asked)) => asked.extend(keys),
            None => {
                self.check(object.object());
                self.asked.push((object, keys.into()));
                // Any object may have extensions.
                if object.key() != "extensions"
                    && let Some(extensions) = self.get(object, "extensions")
                {
                    self.accept(extensions, METADATA);
                }
            }
        }
    }

    /// A member of an object, either of which may be absent. So does what exporters write for none.
    pub fn get(
        &mut self,
        object: impl Into<Option<Json<'d>>>,
        key: &'static str,
    ) -> Option<Json<'d>> {
        let object = object.into()?;
        self.accept(object, &[key]);
        object.get(key).filter(|&member| absence(member).is_none())
    }

    /// [`Reader::get`], converted by `read`.
    pub fn read<T>(
        &mut self,
        object: impl Into<Option<Json<'d>>>,
        key: &'static str,
        read: impl FnOnce(Json<'d>) -> Result<T, Diagnostic>,
    ) -> Option<T> {
        let member = self.get(object, key)?;
        self.check(read(member))
    }

    pub fn extension(&mut self, object: Json<'d>, name: &'static str) -> Option<Json<'d>> {
        let extensions = self.get(object, "extensions");
        self.read(extensions, name, Json::object)
    }

    /// The item of the top-level array `list` that the number `index` names.
    pub fn item(&mut self, list: &'static str, index: Json<'d>) -> Option<Json<'d>> {
        let item = self.shared.named(list, index);
        self.check(item)
    }

    /// An authored number or vector as a parameter, named by its key after `prefix`.
    pub fn parameter(
        &mut self,
        object: impl Into<Option<Json<'d>>>,
        prefix: &str,
        key: &'static str,
        ty: Type,
    ) -> Option<Expr<'b>> {
        let json = self.get(object, key)?;
        let default = match json.literal() {
            Ok(color)
                if matches!(
                    (color.ty(), ty),
                    (Type::Float3, Type::Float4) | (Type::Float4, Type::Float3)
                ) =>
            {
                let [r, g, b, _] = color.lanes();
                let message = format!("`{key}` should be {ty}; only its first three numbers count");
                self.warn(json, Code::TypeMismatch, message);
                Value::from_lanes(ty, [r, g, b, 1.0])
            }
            _ => self.check(json.literal_of_type(ty))?,
        };
        let name = if prefix.is_empty() {
            key.to_owned()
        } else {
            [prefix, key].join("/")
        };
        let mut parameter = Parameter::new(name, ParameterKind::Value(default));
        // Each of glTF's factors with three lanes is a colour.
        parameter.is_color = ty == Type::Float3;
        Some(self.builder.declare(parameter))
    }

    /// Reports the members that were passed over. An extension that the file requires is an error.
    pub fn report_unread(&mut self) {
        let required = self
            .root
            .get("extensionsRequired")
            .into_iter()
            .flat_map(Json::children);
        let required: HashSet<_> = required.filter_map(Json::as_str).collect();
        for (object, asked) in std::mem::take(&mut self.asked) {
            let mut seen = Vec::new();
            for member in object.children().filter(|_| object.is_object()) {
                let (key, is_extension) = (member.key(), object.key() == "extensions");
                let problem = if seen.contains(&key) {
                    Diagnostic::warning(
                        Code::Duplicate,
                        format!("`{key}` is given twice; the last holds"),
                    )
                } else if asked.contains(&key) {
                    seen.push(key);
                    let Some(what) = absence(member) else {
                        continue;
                    };
                    Diagnostic::warning(
                        Code::InvalidValue,
                        format!("`{key}` {what}, and is taken as absent"),
                    )
                } else if !is_extension {
                    Diagnostic::warning(
                        Code::UnknownKey,
                        format!("unknown key `{key}`, which is ignored"),
                    )
                    .suggesting(key, asked.iter().copied())
                } else if required.contains(key) {
                    Diagnostic::error(
                        Code::Unsupported,
                        format!("the file requires the unknown extension `{key}`"),
                    )
                } else {
                    Diagnostic::warning(
                        Code::Dropped,
                        format!("the extension `{key}` is unknown, and is left out"),
                    )
                };
                self.import.report(problem.at(member.key_location()));
                if self.import.diagnostics.len() > limits::PROBLEMS {
                    let message =
                        format!("the material has more than {} problems", limits::PROBLEMS);
                    return self.import.report(Diagnostic::error(Code::Limit, message));
                }
            }
        }
    }
}

/// Whether a member is what some exporter writes in place of leaving it out, against the schema.
pub(super) fn absence(member: Json<'_>) -> Option<&'static str> {
    let number = |json: Json<'_>| json.text().parse::<f32>().ok();
    let is_unset = |json: Json<'_>| json.text() == "null" || number(json) == Some(-1.0);
    match member.key() {
        _ if member.text() == "null" => Some("is null"),
        "attenuationDistance" => number(member)
            .is_some_and(|distance| distance <= 0.0 || distance.is_infinite())
            .then_some("is no finite distance above 0"),
        "magFilter" | "minFilter" | "wrapS" | "wrapT" => number(member)
            .is_some_and(|x| x <= 0.0)
            .then_some("names no setting"),
        "texCoord" | "sampler" | "source" => is_unset(member).then_some("is -1"),
        "extensions" => (member.text() == "[]").then_some("is an empty list"),
        key if key.ends_with("Texture") && member.is_object() => member
            .get("index")
            .is_none_or(is_unset)
            .then_some("names no texture"),
        _ => None,
    }
}
