//! The materials and meshes of glTF 2.0 files. A material asks of a mesh only whether it has colours.

mod accessor;
mod container;
mod image;
mod mesh;
mod reader;
mod sample;
mod shared;
mod surface;
pub(crate) mod terms;

use hashbrown::HashSet;

use super::Import;
use super::json::{Document, Json};
use crate::dag::provenance::Origin;
use crate::dag::{Builder, Dag};
use crate::diagnostic::{Code, Diagnostic};
use crate::material::{BlendMode, Properties};
use crate::source::Source;
use container::Glb;
use image::Images;
pub(super) use mesh::scene;
use reader::Reader;
use shared::Shared;

/// Keys that never bear on a material, and can hold most of a file.
const IGNORED: &[&str] = &[
    "extras",
    "accessors",
    "animations",
    "nodes",
    "scenes",
    "skins",
    "targets",
];

/// The name of glTF's default material, which a file has if it has meshes and no other.
const DEFAULT_NAME: &str = "default";

pub(super) fn import(import: &mut Import<'_>) -> Option<Dag> {
    let (document, binary) = parse(import, IGNORED)
        .map_err(|error| import.report(error))
        .ok()?;
    let root = document.root();
    let materials = (root.get("materials")).map(|json| json.array()?.within_node_limit());
    let materials = materials
        .transpose()
        .map_err(|error| import.report(error))
        .ok()?;
    let materials: Vec<_> = materials.into_iter().flat_map(Json::children).collect();
    let (mut names, shared) = (unique_names(&materials), Shared::new(root, binary));
    if names.is_empty() && !shared.users(None).is_empty() {
        names.push(DEFAULT_NAME.into());
    }
    import.offer(names.iter().map(String::as_str), |import, index| {
        let (name, Some(&material)) = (&names[index], materials.get(index)) else {
            let empty = Source::from_text(import.source.path(), "{}");
            let empty = Document::parse(&empty, &[]).ok()?;
            return build(
                import,
                root,
                &Shared::new(root, binary),
                (None, empty.root()),
                DEFAULT_NAME,
            );
        };
        build(import, root, &shared, (Some(index), material), name)
    })
}

fn build<'d>(
    import: &mut Import<'_>,
    root: Json<'d>,
    shared: &Shared<'d>,
    (index, material): (Option<usize>, Json<'d>),
    name: &str,
) -> Option<Dag> {
    let builder = Builder::new(&import.options.build);
    let mut reader = Reader {
        import,
        builder: &builder,
        root,
        shared,
        images: Images::default(),
        samplers: Vec::new(),
        asked: Vec::new(),
    };
    let material = reader.check(material.object())?;
    let properties = properties(&mut reader, material, name.to_owned());
    let has_vertex_colors = has_vertex_colors(&mut reader, index);
    builder.enter(|| Origin {
        name: properties.name.clone(),
        location: Some(material.location()),
    });
    let outputs = surface::outputs(&mut reader, material, has_vertex_colors);
    reader.report_unread();
    let surface = builder.surface(outputs);
    builder.leave([surface]);
    let root = match &reader.import.options.output {
        None => surface,
        Some(wanted) => {
            let names = || {
                surface
                    .op()
                    .into_iter()
                    .flat_map(|op| op.outputs())
                    .map(|output| output.name())
            };
            let at = names().position(|name| name == wanted).ok_or_else(|| {
                Diagnostic::error(
                    Code::UnknownOutput,
                    format!("the material has no output `{wanted}`"),
                )
                .suggesting(wanted, names())
            });
            surface.argument(reader.check(at)?)?
        }
    }
    .id();
    import.finish(builder, root, properties)
}

/// The file's JSON, and its binary chunk.
fn parse<'s>(
    import: &mut Import<'s>,
    ignored: &[&str],
) -> Result<(Document, Option<&'s [u8]>), Diagnostic> {
    let source = import.source;
    let (text, binary) = if source.has_extension("glb") {
        let Glb { json, binary } = Glb::read(source.bytes())?;
        // Some writers pad the chunk with zeros in place of spaces.
        let padding = json.iter().rev().take_while(|&&byte| byte == 0).count();
        let text = Source::decode(source.path().into(), &json[..json.len() - padding]);
        import.diagnostics.extend(text.decoding_warning());
        (text, binary)
    } else if source.text().starts_with("glTF") {
        let error = Diagnostic::error(Code::UnknownFormat, "the file is binary glTF");
        return Err(error.with_help("give it the extension .glb"));
    } else {
        (source.clone(), None)
    };
    let document = Document::parse(&text, ignored)?;
    let version = document.root().require("asset")?.require("version")?;
    if version.text().trim_matches('"').split('.').next() != Some("2") {
        let message = format!(
            "the file is glTF {}; this release reads 2.0",
            version.text()
        );
        return Err(version.error(Code::Version, message));
    }
    Ok((document, binary))
}

/// glTF allows absent and equal names. Those get the material's index appended.
fn unique_names(materials: &[Json<'_>]) -> Vec<String> {
    let authored = materials.iter().map(|material| {
        material
            .get("name")
            .and_then(Json::as_str)
            .filter(|name| !name.is_empty())
    });
    let reserved: HashSet<&str> = authored.clone().flatten().collect();
    let mut taken = HashSet::new();
    let unique = |(index, authored): (usize, Option<&str>)| {
        let mut name = authored.unwrap_or("material").to_owned();
        let mut is_free = authored.is_some() && !taken.contains(&name);
        while !is_free {
            name = format!("{name}_{index}");
            is_free = !reserved.contains(&*name) && !taken.contains(&name);
        }
        taken.insert(name.clone());
        name
    };
    authored.enumerate().map(unique).collect()
}

fn properties<'d>(
    reader: &mut Reader<'_, '_, 'd, '_>,
    material: Json<'d>,
    name: String,
) -> Properties {
    const MODES: [(&str, BlendMode); 3] = [
        ("OPAQUE", BlendMode::Opaque),
        ("MASK", BlendMode::Masked),
        ("BLEND", BlendMode::Blend),
    ];
    let default = Properties::new(name);
    reader.accept(material, &["name"]);
    let mode = reader.read(material, "alphaMode", |json| {
        let is_meant =
            |(name, _): &(&str, _)| json.as_str().is_some_and(|x| x.eq_ignore_ascii_case(name));
        let meant = MODES.into_iter().find(is_meant);
        meant.map_or_else(|| json.one_of(&MODES, |(name, _)| name), Ok)
    });
    Properties {
        blend_mode: mode.map_or(default.blend_mode, |(_, mode)| mode),
        alpha_cutoff: reader
            .read(material, "alphaCutoff", Json::float)
            .unwrap_or(default.alpha_cutoff),
        double_sided: reader.read(material, "doubleSided", Json::boolean) == Some(true),
        ..default
    }
}

/// Whether a primitive that uses the material, in any variant, has colours. `None` is the
/// default material.
fn has_vertex_colors(reader: &mut Reader<'_, '_, '_, '_>, material: Option<usize>) -> bool {
    let users = reader.shared.users(material).iter();
    let attributes = users.filter_map(|primitive| primitive.get("attributes"));
    let (colored, plain): (Vec<_>, Vec<_>) =
        attributes.partition(|all| all.get("COLOR_0").is_some());
    if let ([_, ..], [plain, ..]) = (&colored[..], &plain[..]) {
        let message =
            "the material is tinted by `COLOR_0`, which this primitive lacks; give it white";
        reader.warn(*plain, Code::Ambiguous, message.into());
    }
    !colored.is_empty()
}
