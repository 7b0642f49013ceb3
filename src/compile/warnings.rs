//! What compiles, but may not run as the author hopes.

use super::Variant;
use crate::backend::cpu::fold_uniforms;
use crate::backend::wgsl::Binding;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Instruction, InstructionKind, Program, ValueId};
use crate::material::{Output, Port};
use crate::value::{Type, Value};

// WebGPU's default limits.
const TEXTURES: usize = 16;
const SAMPLERS: usize = 16;
const UNIFORM_BYTES: u32 = 65_536;
const BIND_GROUPS: u32 = 4;
/// Sixteen, less one for `front_facing`.
const VARYINGS: usize = 15;
/// What every WGSL compiler must support.
const STRUCT_MEMBERS: usize = 1023;

/// Adds each kind of warning once, however many variants earn it.
pub(super) fn check(variants: &[Variant], warnings: &mut Vec<Diagnostic>) {
    warnings.extend(variants.iter().find_map(|variant| non_finite(&variant.ir)));
    warnings.extend(variants.iter().find_map(|variant| dispersion(&variant.ir)));
    for limit in [textures, samplers, uniforms, members, groups, varyings] {
        let excess = variants.iter().find_map(limit);
        warnings.extend(excess.map(|message| Diagnostic::warning(Code::ResourceLimit, message)));
    }
}

fn non_finite(program: &Program) -> Option<Diagnostic> {
    let culprit = |x: &Instruction| match x.kind {
        InstructionKind::Constant(value) if !value.is_finite() => Some(value),
        _ => None,
    };
    let (at, value) = program
        .instructions
        .iter()
        .enumerate()
        .find_map(|(at, x)| Some((at, culprit(x)?)))?;
    // A value is computed for the first write that follows it.
    let write = program.instructions[at..].iter().find(|x| x.is_write())?;
    let place = program
        .name_of_write(write.kind)
        .map_or("the result".into(), |name| format!("`{name}`"));
    let message = format!("{place} depends on the constant {value}, which is not finite");
    let help = "look for a division by zero, or a root or logarithm of a negative number";
    Some(Diagnostic::warning(Code::NonFinite, message).with_help(help))
}

/// Of what the fixed surface can say, this alone is missing from the material's own lighting.
fn dispersion(program: &Program) -> Option<Diagnostic> {
    program.port(Port::Direct)?;
    let value_of = |wanted| program.outputs().find(|&(output, _)| output == wanted);
    let needed = [
        value_of(Output::Dispersion)?,
        value_of(Output::Transmission)?,
    ];
    let defaults = fold_uniforms(program);
    let is_on = |(_, value): (_, ValueId)| defaults[value.index()] != Some(Value::Float(0.0));
    let message = "`dispersion` is not lit: all colours are refracted alike";
    (needed.into_iter().all(is_on)).then(|| Diagnostic::warning(Code::Dropped, message))
}

/// The names of the parameters that `uses` picks from the list.
fn names(program: &Program, uses: impl Fn(&Instruction) -> bool) -> String {
    const MOST: usize = 64;
    let loads = program.instructions.iter().filter(|x| uses(x));
    let mut names = loads.filter_map(|load| match load.kind {
        InstructionKind::LoadParameter(index) => {
            Some(format!("`{}`", program.parameters[index.index()].name))
        }
        _ => None,
    });
    let list = names.by_ref().take(MOST).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => list,
        more => format!("{list} and {more} more"),
    }
}

fn textures(Variant { ir, shader, .. }: &Variant) -> Option<String> {
    let count = shader.layout.textures.len();
    (count > TEXTURES).then(|| {
        let names = names(ir, |x| x.ty.is_texture());
        format!(
            "the shader needs {count} textures, and WebGPU grants {TEXTURES} by default: {names}"
        )
    })
}

fn samplers(Variant { ir, shader, .. }: &Variant) -> Option<String> {
    let count = shader.layout.samplers.len();
    (count > SAMPLERS).then(|| {
        let names = names(ir, |x| x.ty == Type::Sampler);
        format!("the shader needs {count} different samplers, and WebGPU grants {SAMPLERS} by default: {names}")
    })
}

fn uniforms(Variant { shader, .. }: &Variant) -> Option<String> {
    let size = shader.layout.uniform_size;
    (size > UNIFORM_BYTES && shader.layout.binding == Binding::Uniform).then(|| {
        let names = names(&shader.uniforms, |_| true);
        format!(
            "the uniforms take {size} bytes, and WebGPU grants {UNIFORM_BYTES} by default: {names}"
        )
    })
}

fn members(Variant { shader, .. }: &Variant) -> Option<String> {
    let count = shader.layout.slots.len();
    (count > STRUCT_MEMBERS).then(|| {
        let names = names(&shader.uniforms, |_| true);
        format!("the shader has {count} uniforms, and WGSL promises {STRUCT_MEMBERS} in a struct: {names}")
    })
}

fn groups(Variant { shader, .. }: &Variant) -> Option<String> {
    let last = shader.layout.view_group.max(shader.layout.material_group);
    (last >= BIND_GROUPS).then(|| {
        format!("bind group {last} is beyond the {BIND_GROUPS} that WebGPU grants by default")
    })
}

fn varyings(Variant { ir, shader, .. }: &Variant) -> Option<String> {
    let layout = &shader.layout;
    let is_marked = |x: &Instruction| x.op() == Some(crate::op::Op::PerVertex);
    let has_own = !layout.attributes.is_empty() || ir.instructions.iter().any(is_marked);
    let count = has_own.then(|| crate::backend::wgsl::varying_count(ir, layout))?;
    (count > VARYINGS).then(|| {
        format!("the shader interpolates {count} vectors, and WebGPU grants {VARYINGS} by default; mark fewer values `per_vertex`")
    })
}
