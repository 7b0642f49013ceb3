//! The end of a material's library, which gives all libraries the same names and signatures. With
//! it a host has vertex and varying structs of its own. A complete module has no use for it.

use std::fmt::Write;

use super::gradients;
use super::outline::{self, Field, Outline};

/// What a material that has no such thing gets in its place.
const STAND_INS: [(&str, &str); 4] = [
    ("evaluate_opacity", "\nfn evaluate_opacity(in: MaterialInput) -> f32 {\n    return 1.0;\n}\n"),
    (
        "evaluate_outputs",
        "
struct MaterialOutputs {
    surface: MaterialSurface,
    depth_offset: f32,
}

fn evaluate_outputs(in: MaterialInput) -> MaterialOutputs {
    return MaterialOutputs(evaluate_material(in), 0.0);
}
",
    ),
    (
        "material_varyings_at_frame",
        "
fn material_varyings_at_frame(vertex: MaterialVertex, view: MaterialView, object: MaterialObject, frames_ago: u32) -> MaterialVaryings {
    return material_varyings(vertex, view, object);
}
",
    ),
    (
        "material_depth",
        "
fn material_depth(varyings: MaterialVaryings, depth_offset: f32, view: MaterialView) -> f32 {
    return varyings.clip_position.z;
}
",
    ),
];

/// As many vectors as a device interpolates, so that `MaterialPoint` is the same for all.
const FURTHER: usize = 16;

/// The fields that are the same all over a triangle.
const FLAT: [&str; 3] = ["instance_index", "instance_row", "object_row"];

fn lanes(field: &Field<'_>) -> &'static str {
    match field.ty {
        "f32" => ".x",
        "vec2f" => ".xy",
        "vec3f" => ".xyz",
        _ => "",
    }
}

/// A field of `MaterialVaryings`, and the field of `MaterialPoint` that holds it.
struct Passed<'a> {
    own: Field<'a>,
    further: Option<usize>,
}

impl Passed<'_> {
    fn place(&self) -> String {
        self.further
            .map_or_else(|| self.own.name.into(), |at| format!("further[{at}]"))
    }
}

fn passed<'a>(outline: &Outline<'a>) -> Vec<Passed<'a>> {
    let mut count = 0;
    let fields = outline
        .fields("MaterialVaryings")
        .filter(|own| own.name != "rows");
    Vec::from_iter(fields.map(|own| {
        let is_further = own.name.starts_with("attribute") || own.name.starts_with("interpolated");
        let further = is_further.then_some(count);
        count += usize::from(is_further);
        Passed { own, further }
    }))
}

/// The places in `MaterialPoint` that vary over a triangle, each with its type.
pub(super) fn varyings<'a>(outline: &Outline<'a>) -> Vec<(String, &'a str)> {
    let varies =
        |field: &Passed<'_>| field.own.name != "clip_position" && !FLAT.contains(&field.own.name);
    let typed = |field: Passed<'a>| {
        (
            field.place(),
            field.further.map_or(field.own.ty, |_| "vec4f"),
        )
    };
    passed(outline)
        .into_iter()
        .filter(varies)
        .map(typed)
        .collect()
}

/// The text that follows `library`, whose outline is given, without a prefix.
pub(super) fn tail(library: &str, outline: &Outline<'_>) -> String {
    if !outline.has("evaluate_material") {
        return String::new();
    }
    let passed = passed(outline);
    let count = passed.iter().filter_map(|field| field.further).count();
    let (has_offset, has_depth) = (has_offset(outline), outline.has("material_depth"));
    let offset = if has_offset {
        "evaluate_vertex(in, frames_ago).position_offset"
    } else {
        "vec3f()"
    };
    let mut code = include_str!("common.wgsl")
        .replace("$FURTHER", &count.max(FURTHER).to_string())
        .replace(
            "$DEPTH_OFFSET",
            if has_depth {
                "evaluate_outputs(in).depth_offset"
            } else {
                "0.0"
            },
        )
        .replace("$POSITION_OFFSET", offset);
    _ = write!(
        code,
        "\nconst MATERIAL_FURTHER_VARYINGS = {count};\nconst MATERIAL_OPAQUE = {};\n\
        const MATERIAL_OFFSETS_POSITION = {has_offset};\nconst MATERIAL_OFFSETS_DEPTH = {has_depth};\n",
        !outline.has("evaluate_opacity")
    );
    code.extend(
        STAND_INS
            .iter()
            .filter(|(name, _)| !outline.has(name))
            .map(|own| own.1),
    );
    place(&mut code, outline, &passed);
    resume(&mut code, outline, &passed);
    depth_vertex(&mut code, outline);
    code += "\nfn material_with_neighbours(here: MaterialInput, right: MaterialInput, below: MaterialInput) -> MaterialInput {\n    var in = here;\n";
    code += &gradients::fill(library, |input, axis| {
        format!("{}.{input} - here.{input}", ["right", "below"][axis])
    });
    code + "    return in;\n}\n"
}

fn has_offset(outline: &Outline<'_>) -> bool {
    outline
        .text_of("evaluate_vertex")
        .contains("values.position_offset")
}

fn has_rows(outline: &Outline<'_>) -> bool {
    outline
        .fields("MaterialVaryings")
        .any(|own| own.name == "rows")
}

/// `value`, which has the type of `field`, as a `vec4f`.
fn padded(value: &str, field: &Field<'_>) -> String {
    let zeros = lanes(field)
        .strip_prefix('.')
        .map_or(0, |lanes| 4 - lanes.len());
    format!("vec4f({value}{})", ", 0.0".repeat(zeros))
}

/// Defines `material_place`: the vertex stage, between the common structs.
fn place(code: &mut String, outline: &Outline<'_>, passed: &[Passed<'_>]) {
    *code += "\nfn material_place(vertex: MaterialMeshVertex, view: MaterialView, object: MaterialObject, frames_ago: u32) -> MaterialPoint {\n    var own: MaterialVertex;\n";
    for field in outline.fields("MaterialVertex") {
        let name = field.name;
        _ = match name.strip_prefix("attribute") {
            Some(at) => writeln!(
                code,
                "    own.{name} = vertex.named[{at}]{};",
                lanes(&field)
            ),
            None => writeln!(code, "    own.{name} = vertex.{name};"),
        };
    }
    let is_moved = outline.has("material_moved");
    let at_rest = if is_moved { "_at_rest" } else { "" };
    _ = writeln!(
        code,
        "    var out = material_varyings{at_rest}(own, view, object);"
    );
    if has_rows(outline) {
        *code += "    out.rows = vec2u(vertex.instance_row, vertex.object_row);\n";
    }
    if is_moved {
        *code += "    out = material_moved(out, view, object, frames_ago);\n";
    }
    *code += "    var at: MaterialPoint;\n";
    for field in passed
        .iter()
        .filter(|field| !FLAT.contains(&field.own.name))
    {
        let value = format!("out.{}", field.own.name);
        let value = if field.further.is_some() {
            padded(&value, &field.own)
        } else {
            value
        };
        _ = writeln!(code, "    at.{} = {value};", field.place());
    }
    code.extend(FLAT.map(|name| format!("    at.{name} = vertex.{name};\n")));
    *code += "    return at;\n}\n";
}

/// Defines the ways from points to a pixel: `material_blend` and `material_varyings_of`.
fn resume(code: &mut String, outline: &Outline<'_>, passed: &[Passed<'_>]) {
    *code += "\nfn material_blend(a: MaterialPoint, b: MaterialPoint, c: MaterialPoint, weights: vec3f) -> MaterialPoint {\n    var at = a;\n";
    for field in passed
        .iter()
        .filter(|field| !FLAT.contains(&field.own.name))
    {
        let x = field.place();
        _ = writeln!(
            code,
            "    at.{x} = a.{x} * weights.x + b.{x} * weights.y + c.{x} * weights.z;"
        );
    }
    *code += "    return at;\n}\n\nfn material_varyings_of(at: MaterialPoint) -> MaterialVaryings {\n    var own: MaterialVaryings;\n";
    for field in passed {
        let lanes = field.further.map_or("", |_| lanes(&field.own));
        _ = writeln!(
            code,
            "    own.{} = at.{}{lanes};",
            field.own.name,
            field.place()
        );
    }
    if has_rows(outline) {
        *code += "    own.rows = vec2u(at.instance_row, at.object_row);\n";
    }
    *code += "    return own;\n}\n";
}

/// The attributes in `MaterialVertex` on which depth and opacity depend.
pub(super) fn depth_attributes<'a>(
    outline: &Outline<'a>,
) -> impl Iterator<Item = Field<'a>> + use<'a> {
    let mut read = Vec::from_iter(outline::inputs(outline.text_of("evaluate_opacity")));
    let outputs = outline.text_of("evaluate_outputs");
    read.extend(outline::inputs_behind(outputs, &["outputs.depth_offset"]));
    let is_interpolated = read.iter().any(|input| input.starts_with("interpolated"));
    let results = ["values.position_offset", "values.interpolated"];
    let results = &results[..1 + usize::from(is_interpolated)];
    read.extend(outline::inputs_behind(
        outline.text_of("evaluate_vertex"),
        results,
    ));
    let mut needed = vec!["position"];
    for input in read {
        let input = gradients::SUFFIXES
            .iter()
            .fold(input, |input, end| input.trim_end_matches(end));
        needed.push(input.trim_start_matches("object_"));
        // The tangent is set at a right angle to the normal.
        needed.extend((input == "tangent").then_some("normal"));
    }
    outline
        .fields("MaterialVertex")
        .filter(move |field| field.name != FLAT[0] && needed.contains(&field.name))
}

/// Defines `MaterialDepthVertex`, and its way into the common struct.
fn depth_vertex(code: &mut String, outline: &Outline<'_>) {
    *code += "\nstruct MaterialDepthVertex {\n";
    code.extend(depth_attributes(outline).flat_map(|field| [field.line, "\n"]));
    *code += "    @builtin(instance_index) instance_index: u32,\n}\n\nfn material_depth_vertex(own: MaterialDepthVertex) -> MaterialMeshVertex {\n    var vertex: MaterialMeshVertex;\n";
    for field in depth_attributes(outline) {
        let (name, value) = (field.name, format!("own.{}", field.name));
        _ = match name.strip_prefix("attribute") {
            Some(at) => writeln!(code, "    vertex.named[{at}] = {};", padded(&value, &field)),
            None => writeln!(code, "    vertex.{name} = {value};"),
        };
    }
    code.extend(FLAT.map(|name| format!("    vertex.{name} = own.instance_index;\n")));
    *code += "    return vertex;\n}\n";
}
