//! GLSL joins a texture with one sampler, so a texture gets a copy for each further one.

use std::collections::{BTreeMap, BTreeSet};

use naga::{Expression, Function, GlobalVariable, Handle, Module, Statement, TypeInner};

use super::names::COPY_STRIDE;

type Global = Handle<GlobalVariable>;

/// The module with those copies; `None` if it needs none.
pub(super) fn split(module: &Module) -> Option<Module> {
    let entries = module.entry_points.iter().map(|entry| &entry.function);
    let functions = module.functions.iter().map(|own| own.1).chain(entries);
    let uses = Vec::from_iter(functions.map(|function| uses(module, function)));
    let keyed = |global: Global| (module.global_variables[global].binding, global);
    let mut samplers = BTreeMap::<_, BTreeSet<_>>::new();
    for &(_, texture, sampler) in uses.iter().flatten() {
        samplers
            .entry(keyed(texture))
            .or_default()
            .insert(keyed(sampler));
    }
    if samplers.values().all(|own| own.len() == 1) {
        return None;
    }
    let (mut module, mut copies) = (module.clone(), BTreeMap::new());
    for ((_, texture), samplers) in samplers {
        for ((_, sampler), number) in samplers.into_iter().zip(0_u32..).skip(1) {
            let mut copy = module.global_variables[texture].clone();
            let binding = &mut copy.binding.as_mut()?.binding;
            *binding = binding.checked_add(number.checked_mul(COPY_STRIDE)?)?;
            copies.insert(
                (texture, sampler),
                module.global_variables.append(copy, Default::default()),
            );
        }
    }
    let entries = module
        .entry_points
        .iter_mut()
        .map(|entry| &mut entry.function);
    let functions = module.functions.iter_mut().map(|own| own.1).chain(entries);
    for (function, uses) in functions.zip(uses) {
        for (mention, texture, sampler) in uses {
            if let Some(&copy) = copies.get(&(texture, sampler)) {
                // naga makes an expression of each mention of a global.
                function.expressions[mention] = Expression::GlobalVariable(copy);
            }
        }
    }
    Some(module)
}

/// Each mention of a texture in a sample, or in a call that has one sampler, with both globals.
fn uses(module: &Module, function: &Function) -> Vec<(Handle<Expression>, Global, Global)> {
    let global = |mention: Handle<Expression>| match function.expressions[mention] {
        Expression::GlobalVariable(own) => {
            Some((own, &module.types[module.global_variables[own].ty].inner))
        }
        _ => None,
    };
    let mut found = Vec::new();
    let mut note = |operands: &[Handle<Expression>]| {
        let globals = || {
            operands
                .iter()
                .filter_map(|&mention| Some((mention, global(mention)?)))
        };
        let samplers = globals().filter(|(_, own)| matches!(own.1, TypeInner::Sampler { .. }));
        if let [(_, (sampler, _))] = Vec::from_iter(samplers)[..] {
            let textures = globals().filter(|(_, own)| matches!(own.1, TypeInner::Image { .. }));
            found.extend(textures.map(|(mention, own)| (mention, own.0, sampler)));
        }
    };
    for (_, expression) in function.expressions.iter() {
        if let Expression::ImageSample { image, sampler, .. } = *expression {
            note(&[image, sampler]);
        }
    }
    let mut blocks = vec![&function.body];
    while let Some(block) = blocks.pop() {
        for statement in block.iter() {
            match statement {
                Statement::Call { arguments, .. } => note(arguments),
                Statement::Block(inner) => blocks.push(inner),
                Statement::If { accept, reject, .. } => blocks.extend([accept, reject]),
                Statement::Loop {
                    body, continuing, ..
                } => blocks.extend([body, continuing]),
                Statement::Switch { cases, .. } => {
                    blocks.extend(cases.iter().map(|case| &case.body))
                }
                _ => {}
            }
        }
    }
    found
}
