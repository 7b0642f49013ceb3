//! The instruction list as stored files hold it, and its JSON form.

use std::sync::{Arc, LazyLock};

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::verify::{Verifier, fault};
use super::{InstructionKind, MATERIAL_IR_VERSION, Program, ValueId};
use crate::dag::wire::WireOptions;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::material::wire::{
    WireInterface, WireParameter, WireProperties, WireValue, one_a_line, within_node_limit,
};
use crate::material::{
    Domain, Interface, Output, Parameter, ParameterIndex, Port, Properties, ShadingModel,
    VertexSemantic,
};
use crate::op::{Op, Swizzle};
use crate::source::Source;
use crate::value::Type;

/// The value of the `format` key.
pub(crate) const FORMAT: &str = "matdag-ir";

/// What an instruction holds besides its operands.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Immediate {
    Value(WireValue),
    Parameter(u32),
    Lanes(String),
    Position(u32),
    /// The name of an op, and its detail.
    Detail(String, String),
}

/// An instruction, for JSON and the cooked file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WireInstruction {
    op: String,
    #[serde(rename = "type")]
    ty: Type,
    operands: Vec<u32>,
    immediate: Option<Immediate>,
}

/// The instructions that need no immediate, by name.
static PLAIN: LazyLock<HashMap<String, InstructionKind>> = LazyLock::new(|| {
    let calls = Op::FIXED
        .iter()
        .chain(&[Op::Construct, Op::Pack, Op::PerVertex]);
    let calls = calls.map(|&op| InstructionKind::Call(op));
    let writes = Output::ALL
        .iter()
        .map(|&output| InstructionKind::Write(output));
    calls
        .chain(writes)
        .chain(
            Port::ALL
                .iter()
                .map(|&port| InstructionKind::WritePort(port)),
        )
        .map(|kind| (kind.name(), kind))
        .collect()
});

impl WireInstruction {
    pub fn list(program: &Program) -> Vec<WireInstruction> {
        let store = |instruction: &super::Instruction| WireInstruction {
            op: instruction.kind.name(),
            ty: instruction.ty,
            operands: instruction.operands.iter().map(|value| value.0).collect(),
            immediate: match instruction.kind {
                InstructionKind::Constant(value) => Some(Immediate::Value(value.into())),
                InstructionKind::LoadParameter(index) => Some(Immediate::Parameter(index.0)),
                InstructionKind::Call(Op::Swizzle(lanes)) => {
                    Some(Immediate::Lanes(lanes.to_string()))
                }
                InstructionKind::WriteResult(position) | InstructionKind::WriteCustom(position) => {
                    Some(Immediate::Position(position))
                }
                InstructionKind::Call(op) => op
                    .detail()
                    .map(|detail| Immediate::Detail(op.name().into(), detail)),
                InstructionKind::Write(_) | InstructionKind::WritePort(_) => None,
            },
        };
        program.instructions.iter().map(store).collect()
    }

    /// The inverse of [`WireInstruction::list`], verified.
    pub fn load(
        stored: &[WireInstruction],
        properties: Properties,
        shading_model: Option<ShadingModel>,
        parameters: Arc<[Parameter]>,
        interface: Interface,
    ) -> Result<Program, Diagnostic> {
        let mut verifier = Verifier::new(parameters);
        for (at, instruction) in stored.iter().enumerate() {
            let kind = instruction.kind().ok_or_else(|| {
                let op = &instruction.op;
                fault(
                    at,
                    format_args!("`{op}` is no instruction, or has the wrong immediate; it may need a newer matdag"),
                )
            })?;
            let operands = instruction.operands.iter().map(|&value| ValueId(value));
            verifier.push(kind, instruction.ty, &operands.collect::<Vec<_>>())?;
        }
        verifier.finish(properties, shading_model, interface)
    }

    fn kind(&self) -> Option<InstructionKind> {
        let kind = match &self.immediate {
            None => return PLAIN.get(&self.op).copied(),
            Some(Immediate::Value(value)) => InstructionKind::Constant((*value).into()),
            Some(Immediate::Parameter(index)) => {
                InstructionKind::LoadParameter(ParameterIndex(*index))
            }
            Some(Immediate::Lanes(letters)) => {
                InstructionKind::Call(Op::Swizzle(Swizzle::parse(letters)?))
            }
            Some(Immediate::Detail(name, detail)) => {
                let op = Op::with_detail(name, detail).filter(|op| !matches!(op, Op::Material(_)));
                InstructionKind::Call(op?)
            }
            Some(Immediate::Position(position)) if self.op == "WriteCustom" => {
                InstructionKind::WriteCustom(*position)
            }
            Some(Immediate::Position(position)) => InstructionKind::WriteResult(*position),
        };
        (kind.name() == self.op).then_some(kind)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    format: String,
    version: u32,
    /// A dump records how its DAG was built.
    #[serde(skip_serializing_if = "Option::is_none")]
    options: Option<WireOptions>,
    domain: Domain,
    shading_model: Option<ShadingModel>,
    properties: WireProperties,
    vertex_semantics: Vec<VertexSemantic>,
    #[serde(serialize_with = "one_a_line")]
    parameters: Vec<WireParameter>,
    #[serde(default, skip_serializing_if = "WireInterface::is_empty")]
    interface: WireInterface,
    #[serde(serialize_with = "one_a_line", deserialize_with = "within_node_limit")]
    instructions: Vec<WireInstruction>,
}

impl Program {
    /// The program as JSON, which [`Program::from_json`] reads back unchanged.
    pub fn to_json(&self) -> String {
        self.to_json_with(None)
    }

    pub(crate) fn to_json_with(&self, options: Option<WireOptions>) -> String {
        let document = Document {
            format: FORMAT.into(),
            version: MATERIAL_IR_VERSION,
            options,
            domain: self.domain(),
            shading_model: self.shading_model,
            properties: (&self.properties).into(),
            vertex_semantics: self.vertex_semantics.iter().collect(),
            parameters: WireParameter::list(&self.parameters),
            interface: WireInterface::new(&self.interface),
            instructions: WireInstruction::list(self),
        };
        serde_json::to_string_pretty(&document).expect("all keys are strings") + "\n"
    }

    /// Reads and verifies a program. Any version but [`MATERIAL_IR_VERSION`] is refused.
    pub fn from_json(source: &Source) -> Result<Program, Error> {
        let (program, _) = read(source).map_err(|fault| fault.in_file(source.path()))?;
        Ok(program)
    }
}

pub(crate) fn read(source: &Source) -> Result<(Program, Option<WireOptions>), Diagnostic> {
    let document: Document = source.versioned_json(FORMAT, MATERIAL_IR_VERSION)?;
    let program = WireInstruction::load(
        &document.instructions,
        document.properties.into(),
        document.shading_model,
        WireParameter::load(document.parameters)?,
        document.interface.load()?,
    )?;
    let contradicted = if document.domain != program.domain() {
        "domain"
    } else if program.vertex_semantics != document.vertex_semantics.into_iter().collect() {
        "vertex_semantics"
    } else {
        return Ok((program, document.options));
    };
    let message = format!("`{contradicted}` does not match the instructions");
    Err(Diagnostic::error(Code::Corrupt, message))
}
