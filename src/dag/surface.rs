//! The root of a material.

use super::{Builder, Expr};
use crate::diagnostic::{Code, Diagnostic};
use crate::material::{Layer, Layers, Output};
use crate::op::Op;
use crate::value::Type;

type Written<'b> = [Option<Expr<'b>>; Output::ALL.len()];

impl Output {
    /// Whether [`Builder::surface`] takes a value of this type for the output.
    pub(crate) fn accepts(self, ty: Type) -> bool {
        ty == self.ty()
            || matches!(ty, Type::Float | Type::Int)
            || (ty, self.ty()) == (Type::Float3, Type::Float4)
    }
}

impl Builder {
    /// The root of a material: unlit if [`Output::SurfaceColor`] is written, else standard.
    ///
    /// Outputs left out have their defaults. A scalar fills a vector, a colour without alpha gets
    /// alpha 1, and weights and roughnesses are clamped. A layer that has no effect is left out.
    pub fn surface<'b>(
        &'b self,
        outputs: impl IntoIterator<Item = (Output, Expr<'b>)>,
    ) -> Expr<'b> {
        let mut written: Written<'b> = [None; _];
        for (output, value) in outputs {
            if !output.accepts(value.ty()) {
                let message = format!("`{output}` must be {}, not {}", output.ty(), value.ty());
                return self.fail(Diagnostic::error(Code::TypeMismatch, message));
            }
            if written[output as usize]
                .replace(conform(output, value))
                .is_some()
            {
                let message = format!("`{output}` is written twice");
                return self.fail(Diagnostic::error(Code::Duplicate, message));
            }
        }
        self.surface_of(&written)
    }

    /// A surface from outputs that already have their types and clamps.
    pub(crate) fn conformed_surface<'b>(
        &'b self,
        outputs: impl IntoIterator<Item = (Output, Expr<'b>)>,
    ) -> Expr<'b> {
        let mut written: Written<'b> = [None; _];
        for (output, value) in outputs {
            written[output as usize] = Some(value);
        }
        self.surface_of(&written)
    }

    fn surface_of<'b>(&'b self, written: &Written<'b>) -> Expr<'b> {
        if let Some(color) = written[Output::SurfaceColor as usize] {
            if written.iter().flatten().count() > 1 {
                let message = "`surface_color` makes a material unlit, and must be its only output";
                return self.fail(Diagnostic::error(Code::UnknownOutput, message));
            }
            return self.apply(Op::UnlitSurface, &[color]);
        }
        let differs = |output: Output| {
            written[output as usize].is_some_and(|x| x.value() != Some(output.default_value()))
        };
        let set = Output::ALL.iter().zip(written).filter(|(_, x)| x.is_some());
        let has_weight = |layer: &Layer| layer.weight().is_none_or(differs);
        let layers: Layers = set
            .filter_map(|(&output, _)| output.layer().filter(|_| differs(output)))
            .filter(has_weight)
            .collect();
        let op = Op::Surface(layers);
        let argument = |output: Output| {
            written[output as usize].unwrap_or_else(|| self.constant(output.default_value()))
        };
        let mut arguments = Vec::with_capacity(Output::ALL.len());
        arguments.extend(op.outputs().map(argument));
        self.apply(op, &arguments)
    }
}

fn conform(output: Output, value: Expr<'_>) -> Expr<'_> {
    let value = match output.ty() {
        Type::Float4 if value.ty() != Type::Float4 => value.widen(Type::Float3).extend(1.0),
        ty => value.widen(ty),
    };
    // A literal in range stays bare even with folding off, so that its layer can be seen to be off.
    let in_range = value
        .value()
        .is_some_and(|x| x.components().all(|x| (0.0..=1.0).contains(&x)));
    let value = if output.is_clamped() && !in_range {
        value.saturate()
    } else {
        value
    };
    // A colour's alpha may yet meet a cutoff.
    match output.ty() {
        Type::Float4 => value,
        _ => value.builder().settled_result(value),
    }
}
