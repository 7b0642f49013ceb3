//! The functions that stand between a material and the externs of its host. They follow the rest
//! of the library, so one text serves a host that defines an extern and one that does not.

use std::fmt::Write;

use super::text::type_name;
use crate::material::{Extern, ExternIndex};

/// The function of each extern, which calls the host's if `is_defined`, and else gives the fallback.
pub(super) fn adapters(
    externs: &[(ExternIndex, Extern)],
    is_defined: impl Fn(&Extern) -> bool,
) -> String {
    let mut code = String::new();
    for (index, own) in externs {
        let (number, ty) = (index.index(), type_name(own.ty));
        // Names with our stem, which no extern has.
        let names = Vec::from_iter((0..own.inputs.len()).map(|at| format!("material_{at}")));
        _ = write!(code, "\nfn material_extern{number}(material_fallback: {ty}");
        for (name, &(_, ty)) in names.iter().zip(&own.inputs) {
            _ = write!(code, ", {name}: {}", type_name(ty));
        }
        let result = match is_defined(own) {
            true => format!("{}({})", own.name, names.join(", ")),
            false => "material_fallback".into(),
        };
        _ = writeln!(code, ") -> {ty} {{\n    return {result};\n}}");
    }
    code
}
