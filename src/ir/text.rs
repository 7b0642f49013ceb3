//! The instruction list as text, one line an instruction.

use std::fmt::{self, Display, Formatter};

use super::{InstructionKind, MATERIAL_IR_VERSION, Program, ValueId};
use crate::material::{AddressMode, Parameter, ParameterKind};

impl InstructionKind {
    /// The instruction's name in the specification, such as `LoadTexCoord0` or `WriteBaseColor`.
    pub fn name(&self) -> String {
        match self {
            InstructionKind::Constant(_) => "Constant".into(),
            InstructionKind::LoadParameter(_) => "LoadParameter".into(),
            InstructionKind::Call(op) if op.is_input() => {
                format!("Load{}", op.declaration().variant)
            }
            InstructionKind::Call(op) => op.declaration().variant.into(),
            InstructionKind::Write(output) => write_of(output.name()),
            InstructionKind::WritePort(port) => write_of(port.name()),
            InstructionKind::WriteResult(_) => "WriteResult".into(),
            InstructionKind::WriteCustom(_) => "WriteCustom".into(),
        }
    }
}

fn write_of(name: &str) -> String {
    let words = name.split('_');
    words.fold("Write".into(), |name, word| {
        name + &word[..1].to_uppercase() + &word[1..]
    })
}

impl Program {
    /// One instruction as it stands in the text form.
    pub(crate) fn instruction_text(&self, value: ValueId) -> impl Display {
        fmt::from_fn(move |f| {
            let instruction = &self[value];
            if !instruction.is_write() {
                write!(f, "{value}: {} = ", instruction.ty)?;
            }
            f.write_str(&instruction.kind.name())?;
            match instruction.kind {
                InstructionKind::Constant(constant) => write!(f, " {constant}")?,
                InstructionKind::LoadParameter(index) => {
                    write!(f, " {:?}", self.parameters[index.index()].name)?
                }
                InstructionKind::Call(crate::op::Op::Swizzle(swizzle)) => write!(f, ".{swizzle}")?,
                InstructionKind::WriteResult(position) => write!(f, ".{position}")?,
                InstructionKind::WriteCustom(at) => {
                    write!(f, ".{:?}", self.custom_outputs()[at as usize])?
                }
                InstructionKind::Call(crate::op::Op::Extern(index)) => {
                    write!(f, ".{}", self.externs()[index.index()].name)?
                }
                InstructionKind::Call(op) if let Some(detail) = op.detail() => {
                    write!(f, ".{detail}")?
                }
                InstructionKind::Call(_)
                | InstructionKind::Write(_)
                | InstructionKind::WritePort(_) => {}
            }
            for (at, &operand) in instruction.operands.iter().enumerate() {
                f.write_str(if at == 0 { " " } else { ", " })?;
                match self[operand].kind {
                    InstructionKind::LoadParameter(index) if self[operand].ty.width() == 0 => {
                        write!(f, "{:?}", self.parameters[index.index()].name)?;
                    }
                    _ => write!(f, "{operand}")?,
                }
            }
            Ok(())
        })
    }

    /// The lines of the text form that come before the instructions.
    pub(crate) fn header_text(&self) -> impl Display {
        fmt::from_fn(|f| self.write_header(f))
    }

    fn write_header(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let properties = &self.properties;
        writeln!(f, "material_ir {MATERIAL_IR_VERSION} {:?}", properties.name)?;
        writeln!(f, "domain {}", self.domain())?;
        if let Some(model) = self.shading_model {
            writeln!(f, "shading_model {model}")?;
            write!(f, "blend_mode {}", properties.blend_mode)?;
            if properties.blend_mode.has_cutoff() {
                write!(f, " cutoff {:?}", properties.alpha_cutoff)?;
            }
            if properties.double_sided {
                f.write_str(" double_sided")?;
            }
            writeln!(f, "{}", properties.render_state)?;
        }
        f.write_str("vertex_semantics")?;
        self.vertex_semantics
            .iter()
            .try_for_each(|semantic| write!(f, " {semantic}"))?;
        writeln!(f)?;
        self.parameters
            .iter()
            .try_for_each(|parameter| writeln!(f, "parameter {parameter}"))
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_header(f)?;
        (0..self.instructions.len() as u32)
            .try_for_each(|at| writeln!(f, "{}", self.instruction_text(ValueId(at))))
    }
}

/// One line: the quoted name, the type and the default.
impl Display for Parameter {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: ", self.name)?;
        if !self.scope.is_material() {
            write!(f, "{} ", self.scope)?;
        }
        match &self.kind {
            ParameterKind::Value(value) => write!(f, "{} = {value}", value.ty()),
            ParameterKind::Enum { values, default } => write!(f, "enum {values:?} = {default}"),
            ParameterKind::StaticSwitch { default, .. } => write!(f, "static_switch = {default}"),
            ParameterKind::Sampler(sampler) => {
                write!(
                    f,
                    "sampler {} {} {}",
                    sampler.address_u, sampler.address_v, sampler.mag_filter
                )?;
                if sampler.address_w != AddressMode::Repeat {
                    write!(f, " address_w={}", sampler.address_w)?;
                }
                if sampler.anisotropy > 1 {
                    write!(f, " anisotropy={}", sampler.anisotropy)?;
                }
                Ok(())
            }
            ParameterKind::Texture(texture) => {
                write!(f, "{} {}", texture.shape, texture.encoding)?;
                texture
                    .semantic
                    .map_or(Ok(()), |semantic| write!(f, " {semantic}"))?;
                match texture.names() {
                    [] => Ok(()),
                    [file] => write!(f, " = {file:?}"),
                    files => write!(f, " = {files:?}"),
                }
            }
        }
    }
}
