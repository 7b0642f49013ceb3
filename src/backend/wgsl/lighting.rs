//! The material's own answer to light, split so that the host's loop over lights holds only what
//! depends on the light.

use super::body::Body;
use super::part::Part;
use super::text::type_name;
use crate::depends::Depends;
use crate::ir::ValueId;
use crate::ir::split::{Bound, Split, Step, StepKind};
use crate::material::{Port, Scope};
use crate::op::Op;
use crate::value::Rate;

/// What each function computes. `prepare` hands the other two what they share with it.
pub(super) struct Lighting {
    pub prepare: Part,
    pub light: Part,
    pub environment: Part,
}

/// Whether a field of `MaterialLighting` can hold the value. What is bound needs none.
fn can_be_kept(step: &Step) -> bool {
    let is_computed = step.op().is_some() && step.rate() == Rate::Varying;
    let is_value = step.ty.width() > 0 && !step.depends.intersects(Depends::LIGHT | Depends::LOOPS);
    is_value && (is_computed || is_input(step))
}

fn is_input(step: &Step) -> bool {
    matches!(step.kind, StepKind::Load(Bound::Value(Scope::Vertex, _)))
        || step.op().is_some_and(Op::is_input)
}

impl Lighting {
    pub fn new(body: &Body<'_>, split: &Split) -> Option<Lighting> {
        let (steps, guards) = (body.steps, &body.guards);
        let of = |ports: &[Port]| Vec::from_iter(ports.iter().filter_map(|&port| split.port(port)));
        let kept = |value: ValueId| can_be_kept(&steps[value.index()]);
        let light = Part::at_pixel(steps, guards, vec![split.port(Port::Direct)?], kept);
        let mut prepared = of(&[Port::Opacity, Port::Emitted]);
        prepared.extend(light.given());
        let shared = Part::at_pixel(steps, guards, prepared.clone(), |_| false);
        // What only the environment needs waits for it, and takes no room during the loop over
        // lights, unless it has to be computed in uniform control flow.
        let environment = Part::at_pixel(
            steps,
            guards,
            of(&[Port::Ambient, Port::Transmitted]),
            |value| {
                let step = &steps[value.index()];
                let needs_pixel = step.op().is_some_and(|op| {
                    op.declaration().depends.intersects(Depends::PIXEL)
                        || matches!(op, Op::PerVertex | Op::LoopResult(_))
                });
                kept(value) && (shared.computes(value) || is_input(step) || needs_pixel)
            },
        );
        prepared.extend(environment.given());
        Some(Lighting {
            prepare: Part::at_pixel(steps, guards, prepared, |_| false),
            light,
            environment,
        })
    }

    pub fn define(&self, body: &mut Body<'_>, split: &Split) {
        let steps = body.steps;
        let mut kept = Vec::from_iter(self.light.given().chain(self.environment.given()));
        kept.sort_unstable();
        kept.dedup();
        let has_transform =
            self.light.has_transform(steps) || self.environment.has_transform(steps);

        body.text
            .push("\nstruct MaterialLighting {\n    opacity: f32,\n    emitted: vec3f,\n");
        for value in &kept {
            let ty = type_name(steps[value.index()].ty);
            body.text
                .push("    v")
                .number(value.0)
                .push(": ")
                .push(ty)
                .push(",\n");
        }
        body.text.push(if has_transform {
            "    object_to_world: mat4x3f,\n"
        } else {
            ""
        });
        let has_rows = body.text.dialect.has_tables;
        body.text
            .push(if has_rows { "    rows: vec2u,\n" } else { "" });
        body.text.push("}\n\nstruct MaterialEnvironment {\n    reflected: vec3f,\n    transmitted: vec3f,\n}\n");

        body.text
            .sampling_function("material_prepare(in: MaterialInput) -> MaterialLighting");
        body.compute(Some(&self.prepare));
        body.text.push("    return MaterialLighting(\n        ");
        term(body, split, Port::Opacity, "1.0", ",\n        ");
        term(body, split, Port::Emitted, "vec3f()", ",");
        for (at, &value) in kept.iter().enumerate() {
            body.text
                .push(if at % 12 == 0 { "\n        " } else { " " });
            body.operand(value).push(",");
        }
        body.text.push(if has_transform {
            " in.object_to_world,"
        } else {
            ""
        });
        body.text.push(if has_rows {
            " vec2u(in.instance_row, in.object_row),"
        } else {
            ""
        });
        body.text.push("\n    );\n}\n");

        body.text
            .push("\nfn material_light(lighting: MaterialLighting, direction: vec3f) -> vec3f {\n");
        body.text
            .push("    var in: MaterialInput;\n    in.light_direction = direction;\n");
        resume(body, &self.light);
        body.text.push("    return ");
        term(body, split, Port::Direct, "vec3f()", ";\n}\n");

        body.text.push(
            "\nfn material_environment(lighting: MaterialLighting) -> MaterialEnvironment {\n",
        );
        body.text.push("    var in: MaterialInput;\n");
        resume(body, &self.environment);
        body.text.push("    return MaterialEnvironment(");
        term(body, split, Port::Ambient, "vec3f()", ", ");
        term(body, split, Port::Transmitted, "vec3f()", ");\n}\n");

        body.text.push("\nfn material_emit(lighting: MaterialLighting) -> vec3f {\n    return lighting.emitted;\n}\n");
    }
}

impl Part {
    fn has_transform(&self, steps: &[Step]) -> bool {
        let mut ops = self
            .computed()
            .filter_map(|value| steps[value.index()].op());
        ops.any(Op::is_transform)
    }
}

fn term(body: &mut Body<'_>, split: &Split, port: Port, absent: &str, then: &str) {
    match split.port(port) {
        Some(value) => body.operand(value),
        None => body.text.push(absent),
    }
    .push(then);
}

/// Takes the values that `part` is given out of the struct, and computes the rest.
fn resume(body: &mut Body<'_>, part: &Part) {
    body.forget_variables();
    for value in part.given() {
        let is_field = is_input(&body.steps[value.index()]);
        body.text.push(if is_field { "    " } else { "    let " });
        body.operand(value)
            .push(" = lighting.v")
            .number(value.0)
            .push(";\n");
    }
    if part.has_transform(body.steps) {
        body.text
            .push("    in.object_to_world = lighting.object_to_world;\n");
    }
    if body.text.dialect.has_tables {
        body.text
            .push("    in.instance_row = lighting.rows.x;\n    in.object_row = lighting.rows.y;\n");
    }
    body.compute(Some(part));
}
