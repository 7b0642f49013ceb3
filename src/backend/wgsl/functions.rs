//! The functions that evaluate a material or lambda at a pixel.

use super::body::Body;
use super::coverage;
use super::part::Part;
use super::text::{Text, type_name};
use super::vertex::Interpolated;
use crate::ir::Program;
use crate::ir::split::{Bound, Sink, Split, Step, StepKind, lane_program};
use crate::material::{BlendMode, Output, Port, identifier};
use crate::value::Type;

/// The member of `MaterialCustomOutputs` that holds a custom output: its own name, if WGSL allows.
pub(crate) fn custom_field(name: &str, position: usize) -> String {
    let is_numbered = name
        .strip_prefix("output")
        .is_some_and(|rest| rest.parse::<u32>().is_ok());
    match identifier::unfit_for_member(name) {
        None if !is_numbered => name.to_owned(),
        _ => format!("output{position}"),
    }
}

/// Whether `evaluate_outputs` gives this beside the surface.
fn is_further(sink: Sink) -> bool {
    matches!(sink, Sink::Custom(_) | Sink::Port(Port::DepthOffset))
}

/// What `evaluate_material`, `evaluate_outputs` or `evaluate_lambda` computes; `None` for all.
pub(super) fn part(body: &Body<'_>, split: &Split) -> Option<Part> {
    let is_own = |sink| !matches!(sink, Sink::Port(_)) || is_further(sink);
    let results = split
        .writes()
        .filter(|&(sink, ..)| is_own(sink))
        .map(|(_, value, _)| value);
    (split.is_structured)
        .then(|| Part::at_pixel(body.steps, &body.guards, results.collect(), |_| false))
}

pub(super) fn material(body: &mut Body<'_>, program: &Program, split: &Split, part: Option<&Part>) {
    let has_further = split.is_structured && split.writes().any(|(sink, ..)| is_further(sink));
    if has_further {
        declare_outputs(body.text, program, split);
        body.text
            .sampling_function("evaluate_outputs(in: MaterialInput) -> MaterialOutputs");
    } else {
        body.text
            .sampling_function("evaluate_material(in: MaterialInput) -> MaterialSurface");
    }
    note_rows(body.text, split);
    body.compute(part);
    surface(body, split);
    if !has_further {
        body.text.push("    return surface;\n}\n");
        return;
    }
    body.text
        .push("    var outputs: MaterialOutputs;\n    outputs.surface = surface;\n");
    for (sink, value, write) in split.writes().filter(|&(sink, ..)| is_further(sink)) {
        body.mark(write);
        match sink {
            Sink::Custom(at) => {
                let field = custom_field(&program.custom_outputs()[at as usize], at as usize);
                body.text.push("    outputs.custom.").push(&field)
            }
            _ => body.text.push("    outputs.depth_offset"),
        }
        .push(" = ");
        body.operand(value).push(";\n");
    }
    body.text.push(
        "    return outputs;
}

fn evaluate_material(in: MaterialInput) -> MaterialSurface {
    return evaluate_outputs(in).surface;
}
",
    );
}

/// `material_alpha_cutoff` takes no input, so it reads the rows of the last input.
pub(super) fn note_rows(text: &mut Text, split: &Split) {
    if text.dialect.has_tables && split.port(Port::AlphaCutoff).is_some() {
        text.push("    material_rows = vec2u(in.instance_row, in.object_row);\n");
    }
}

fn declare_outputs(text: &mut Text, program: &Program, split: &Split) {
    let has_custom = !program.custom_outputs().is_empty();
    if has_custom {
        text.push("\nstruct MaterialCustomOutputs {\n");
        for (sink, value, _) in split.writes() {
            if let Sink::Custom(at) = sink {
                let field = custom_field(&program.custom_outputs()[at as usize], at as usize);
                let ty = type_name(split.steps[value.index()].ty);
                text.push("    ")
                    .push(&field)
                    .push(": ")
                    .push(ty)
                    .push(",\n");
            }
        }
        text.push("}\n");
    }
    text.push(
        "\nstruct MaterialOutputs {\n    surface: MaterialSurface,\n    depth_offset: f32,\n",
    );
    text.push(if has_custom {
        "    custom: MaterialCustomOutputs,\n}\n"
    } else {
        "}\n"
    });
}

/// Fills the variable `surface`.
fn surface(body: &mut Body<'_>, split: &Split) {
    body.text.push("    var surface = material_defaults();\n");
    let mut written = 0;
    for (sink, value, write) in split.writes() {
        if let Sink::Output(output) = sink
            && split.steps[value.index()].kind != StepKind::Constant(output.default_value())
        {
            written |= output.bit();
            let field = if output == Output::SurfaceColor {
                Output::BaseColor
            } else {
                output
            };
            body.mark(write);
            body.text
                .push("    surface.")
                .push(field.name())
                .push(" = ");
            body.operand(value).push(";\n");
        }
    }
    for normal in [Output::Normal, Output::ClearcoatNormal] {
        body.text.push("    surface.world_").push(normal.name());
        if written & normal.bit() == 0 {
            body.text.push(" = in.normal;\n");
        } else {
            body.text
                .push(" = normalize(")
                .helper("tangent_to_world", Type::Float3);
            body.text
                .push("tangent_to_world(surface.")
                .push(normal.name());
            body.text.push(", in.normal, in.tangent));\n");
        }
    }
}

/// Defines `material_alpha_cutoff`, and returns what it reads.
pub(super) fn alpha_cutoff(body: &mut Body<'_>, split: &Split) -> Vec<Bound> {
    body.text.push("\nfn material_alpha_cutoff() -> f32 {\n");
    body.text.push(coverage::before_cutoff(split.blend_mode));
    let Some(cutoff) = split.port(Port::AlphaCutoff) else {
        body.text
            .push("    return ")
            .push(coverage::implied_cutoff(split.blend_mode))
            .push(";\n}\n");
        return Vec::new();
    };
    if body.text.dialect.has_tables {
        body.text.push("    var in: MaterialInput;\n    in.instance_row = material_rows.x;\n    in.object_row = material_rows.y;\n");
    }
    let part = Part::at_pixel(body.steps, &body.guards, vec![cutoff], |_| false);
    body.compute(Some(&part));
    body.text.push("    return ");
    body.operand(cutoff).push(";\n}\n");
    loads(split.steps.as_slice(), &part).collect()
}

pub(super) fn loads(steps: &[Step], part: &Part) -> impl Iterator<Item = Bound> {
    part.computed()
        .filter_map(|value| match steps[value.index()].kind {
            StepKind::Load(bound) => Some(bound),
            _ => None,
        })
}

pub(super) fn lambda(body: &mut Body<'_>, split: &Split, part: Option<&Part>) {
    let count = split.writes().count().max(1);
    let signature = format!("evaluate_lambda(in: MaterialInput) -> array<vec4f, {count}>");
    body.text.sampling_function(&signature);
    body.compute(part);
    body.text
        .push("    var results: array<vec4f, ")
        .number(count)
        .push(">;\n");
    for (position, (_, value, write)) in split.writes().enumerate() {
        let ty = split.steps[value.index()].ty;
        let padding = [", 0.0, 0.0, 0.0", ", 0.0, 0.0", ", 0.0", ""][ty.width() - 1];
        let (open, close) = if ty.is_float() {
            ("", "")
        } else {
            ("f32(", ")")
        };
        body.mark(write);
        body.text
            .push("    results[")
            .number(position)
            .push("] = vec4f(")
            .push(open);
        body.operand(value).push(close).push(padding).push(");\n");
    }
    body.text.push("    return results;\n}\n");
}

/// Defines `evaluate_opacity`, unless the material is opaque, and returns what it reads.
pub(super) fn opacity(
    text: &mut Text,
    split: &Split,
    interpolated: &Interpolated,
) -> Option<Vec<Bound>> {
    if split.blend_mode == BlendMode::Opaque {
        return None;
    }
    let (_, color, _) = split.writes().next()?;
    let (alpha, sources) = lane_program(&split.steps, color, 3);
    let interpolated = interpolated.renumbered(&sources);
    let result = alpha.last()?.operands[0];
    text.sampling_function("evaluate_opacity(in: MaterialInput) -> f32");
    note_rows(text, split);
    let mut body = Body::new(text, &alpha, &interpolated);
    let part = Part::at_pixel(&alpha, &body.guards, vec![result], |_| false);
    body.compute(Some(&part));
    body.text.push("    return ");
    body.operand(result).push(";\n}\n");
    Some(loads(&alpha, &part).collect())
}
