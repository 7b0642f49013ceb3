//! The host that evaluates a shader at points: its WGSL, and the inputs that it reads.

use super::evaluate::QUADS_PER_ROW;
use crate::backend::cpu::{Attributes, Evaluator, Point};
use crate::backend::wgsl::{custom_field, gradients};
use crate::compile::Variant;
use crate::instance::Instance;
use crate::ir::{Instruction, InstructionKind};
use crate::material::{Output, Port};
use crate::op::Op;
use crate::value::{Lanes, Type, Value};

/// The object's transform comes before the inputs.
const MATRIX_COLUMNS: usize = 4;

pub(super) struct Inputs<'a> {
    variant: &'a Variant,
    /// Only those that it reads, since a cooked shader may be older than the others.
    ops: Vec<(Op, Type)>,
    /// The name and default of each named attribute.
    named: Vec<(&'a str, Value)>,
    attributes: &'a Attributes,
}

impl<'a> Inputs<'a> {
    pub fn new(instance: &'a Instance, attributes: &'a Attributes) -> Inputs<'a> {
        let variant = instance.variant();
        let program = variant.ir();
        let calls = program
            .instructions()
            .iter()
            .filter_map(|x| Some((x.op()?, x.ty())));
        let mut ops = vec![(Op::Normal, Type::Float3), (Op::Tangent, Type::Float4)];
        for input in calls.filter(|(op, _)| op.is_input()) {
            if !ops.contains(&input) {
                ops.push(input);
            }
        }
        let named = variant
            .shader()
            .layout()
            .attributes
            .iter()
            .filter_map(|own| {
                let parameter = &program.parameters()[own.parameter.index()];
                Some((parameter.name.as_str(), instance.value(&parameter.name)?))
            });
        Inputs {
            variant,
            ops,
            named: named.collect(),
            attributes,
        }
    }

    /// The transform and the inputs at the four corners of the quad of the point at `index`.
    pub fn quad(&self, index: usize, point: &Point) -> impl Iterator<Item = Lanes> {
        let step = Evaluator::DEFAULT_STEP;
        let neighbours =
            [(step, 0.0), (0.0, step), (step, step)].map(|(du, dv)| point.shifted(du, dv));
        std::iter::once(*point)
            .chain(neighbours)
            .flat_map(move |at| {
                let matrix = at.object_to_world.map(|[x, y, z]| [x, y, z, 0.0]);
                let inputs = self.ops.iter().map(move |&(input, _)| at.input(input));
                let named = self
                    .named
                    .iter()
                    .map(move |&(name, default)| self.attributes.lanes(name, default)(index));
                matrix.into_iter().chain(inputs).chain(named)
            })
    }

    pub fn host(&self, free_group: u32) -> String {
        let fields = self
            .ops
            .iter()
            .map(|&(op, ty)| (op.declaration().wgsl.to_owned(), ty));
        let named = self
            .named
            .iter()
            .enumerate()
            .map(|(at, (_, default))| (format!("in.attribute{at}"), default.ty()));
        let mut fill =
            "in.object_to_world = mat4x3f(at[0].xyz, at[1].xyz, at[2].xyz, at[3].xyz);\n"
                .to_owned();
        for ((field, ty), at) in fields.chain(named).zip(MATRIX_COLUMNS..) {
            let test = if ty == Type::Bool { " != 0.0" } else { "" };
            fill += &format!("{field} = at[{at}].{}{test};\n", &"xyzw"[..ty.width()]);
        }
        let count = MATRIX_COLUMNS + self.ops.len() + self.named.len();
        include_str!("evaluate.wgsl")
            .replace("$INPUT_COUNT", &count.to_string())
            .replace("$INPUTS", &fill)
            .replace("$FREE_GROUP", &free_group.to_string())
            .replace(
                "$RESULT_COUNT",
                &self.variant.ir().results().count().to_string(),
            )
            .replace("$QUADS_PER_ROW", &QUADS_PER_ROW.to_string())
            .replace("$EVALUATE", &self.evaluation())
            .replace('$', self.variant.shader().prefix())
    }

    /// The statements that end with the array `values`. A point is a vertex and a pixel at once.
    fn evaluation(&self) -> String {
        let program = self.variant.ir();
        let has = |wanted: fn(&Instruction) -> bool| program.instructions().iter().any(wanted);
        let mut code = String::new();
        if has(|x| x.op() == Some(Op::PerVertex)) {
            code += "in.interpolated = $evaluate_vertex(in, 0u).interpolated;\n";
        }
        if self.variant.shader().gradients().next().is_some() {
            code += &gradients::from_neighbours(self.variant.shader().library());
        }
        if program.shading_model().is_none() {
            return code + "let values = $evaluate_lambda(in);";
        }
        code += match has(|x| {
            matches!(
                x.kind(),
                InstructionKind::WriteCustom(_) | InstructionKind::WritePort(Port::DepthOffset)
            )
        }) {
            true => "let outputs = $evaluate_outputs(in);\nlet surface = outputs.surface;\n",
            false => "let surface = $evaluate_material(in);\n",
        };
        if program.port(Port::Direct).is_some() {
            code += "let lighting = $material_prepare(in);\nlet environment = $material_environment(lighting);\n";
        }
        let value = |write: &Instruction| {
            let value = match write.kind() {
                InstructionKind::Write(Output::SurfaceColor) => "surface.base_color".into(),
                InstructionKind::Write(output) => format!("surface.{output}"),
                InstructionKind::WritePort(port) => port_value(port)?.into(),
                InstructionKind::WriteCustom(at) => {
                    let field = custom_field(&program.custom_outputs()[at as usize], at as usize);
                    format!("outputs.custom.{field}")
                }
                _ => return None,
            };
            let conversion = if write.ty().is_float() { "" } else { "f32" };
            Some(format!(
                "vec4f({conversion}({value}){})",
                ", 0.0".repeat(4 - write.ty().width())
            ))
        };
        let values: Vec<String> = program.instructions().iter().filter_map(value).collect();
        code + &format!("let values = array({});", values.join(", "))
    }
}

fn port_value(port: Port) -> Option<&'static str> {
    Some(match port {
        Port::PositionOffset => "$evaluate_vertex(in, 0u).position_offset",
        Port::DepthOffset => "outputs.depth_offset",
        Port::AlphaCutoff => "$material_alpha_cutoff()",
        Port::Opacity => "lighting.opacity",
        Port::Direct => "$material_light(lighting, in.light_direction)",
        Port::Ambient => "environment.reflected",
        Port::Transmitted => "environment.transmitted",
        Port::Emitted => "$material_emit(lighting)",
        Port::Bsdf | Port::Edf => return None,
    })
}
