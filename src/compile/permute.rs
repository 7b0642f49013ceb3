//! The permutation policy: one variant for each different outcome of the static switches.
//!
//! Switches are bound one at a time, and only while the material still reads them, so nested
//! switches cost a variant each, and an excess shows long before all combinations are tried.

use std::time::Duration;

use super::clock::Stopwatch;
use super::{CompileOptions, Hoisting, Variant, VariantKey};
use crate::backend::Backend;
use crate::backend::wgsl::{BRANCH_COST, Estimates};
use crate::dag::{Dag, NodeKind};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::ir::split::Split;
use crate::ir::{Program, linearize};
use crate::limits;
use crate::material::{Output, ParameterIndex, ParameterKind, Port};
use crate::op::Op;
use crate::value::{Type, Value};

pub(super) const ONLY_VARIANT: &str = "the only variant: no static switch changes the material";

/// A variant before its shader is written.
struct Outcome {
    keys: Vec<VariantKey>,
    ir: Program,
    /// A hash of each output's expression.
    outputs: Vec<(String, (u64, u32))>,
    time: Duration,
}

/// The variants, the default first, and warnings about switches that do not earn theirs.
pub(super) fn variants(
    dag: &Dag,
    options: &CompileOptions,
) -> Result<(Vec<Variant>, Vec<Diagnostic>), Error> {
    let outcomes = outcomes(dag, options.hoisting)?;
    let mut warnings = Vec::new();
    if outcomes.len() > 1 {
        let is_level =
            |switch: ParameterIndex| dag.parameters()[switch.index()].footprint.is_some();
        let others = live_switches(dag).filter(|&switch| !is_level(switch));
        let cheap = savings(dag, options.hoisting, others)?
            .into_iter()
            .filter(|&(saving, _)| saving < BRANCH_COST);
        warnings.extend(cheap.map(|(saving, name)| {
            let message =
                format!("the static switch `{name}` saves only about {saving} additions a pixel");
            Diagnostic::warning(Code::CheapSwitch, message)
                .with_help("a `bool` parameter would need no variant")
        }));
    }
    let reasons: Vec<String> = (0..outcomes.len())
        .map(|at| reason(dag, &outcomes, at))
        .collect();
    let variant = |(Outcome { keys, ir, time, .. }, reason)| {
        let start = Stopwatch::start();
        let shader = options.generate(&ir)?;
        Ok(Variant {
            keys,
            reason,
            compile_time: time + start.elapsed(),
            ir,
            shader,
        })
    };
    let variants: Result<_, Error> = outcomes.into_iter().zip(reasons).map(variant).collect();
    Ok((variants?, warnings))
}

impl Dag {
    /// The DAG of the variant that the defaults of the static switches pick. The switches are folded
    /// in, and are parameters no more.
    pub fn default_variant(&self) -> Result<Dag, Error> {
        let mut dag = self.clone();
        while let Some(switch) = first_switch(&dag) {
            dag = bind(&dag, switch, default_of(&dag, switch))?;
        }
        dag.retain_parameters(|parameter| !parameter.is_static_switch());
        Ok(dag)
    }
}

fn outcomes(dag: &Dag, hoisting: Hoisting) -> Result<Vec<Outcome>, Error> {
    let Some(budget) = dag.properties().permutation_budget else {
        let message = "a material with a static switch needs a `permutation_budget`";
        return Err(Diagnostic::error(Code::PermutationBudget, message).into());
    };
    let count = live_switches(dag).count();
    if count > limits::STATIC_SWITCHES {
        let message = format!(
            "the material uses {count} static switches; the limit is {}",
            limits::STATIC_SWITCHES
        );
        return Err(Diagnostic::error(Code::Limit, message).into());
    }
    let mut outcomes: Vec<Outcome> = Vec::new();
    let mut pending = vec![(dag.clone(), VariantKey::new())];
    let mut tried = 0;
    while let Some((mut bound, mut key)) = pending.pop() {
        let start = Stopwatch::start();
        while let Some(switch) = first_switch(&bound) {
            let default = default_of(dag, switch);
            pending.push((
                bind(&bound, switch, !default)?,
                [&key[..], &[(switch, !default)]].concat(),
            ));
            bound = bind(&bound, switch, default)?;
            key.push((switch, default));
        }
        key.sort_unstable();
        let ir = linearize(&bound);
        match outcomes
            .iter_mut()
            .find(|known| known.ir.instructions == ir.instructions)
        {
            Some(known) => known.keys.push(key),
            None => {
                let outputs = bound
                    .named_parts()
                    .filter(|&(_, id)| !bound.node(id).ty().is_closure())
                    .map(|(name, id)| (name.to_owned(), bound.node(id).named_hash()))
                    .collect();
                outcomes.push(Outcome {
                    keys: vec![key],
                    ir,
                    outputs,
                    time: start.elapsed(),
                });
            }
        }
        tried += 1;
        if outcomes.len() > budget as usize {
            let message = format!(
                "the static switches make more variants than the permutation budget of {budget}"
            );
            return Err(excess(
                dag,
                hoisting,
                budget as usize,
                Code::PermutationBudget,
                message,
            )?
            .into());
        }
        if tried + pending.len() > limits::VARIANTS {
            let message = format!(
                "the static switches have more than the limit of {} combinations",
                limits::VARIANTS
            );
            return Err(excess(
                dag,
                hoisting,
                limits::VARIANTS.min(budget as usize),
                Code::Limit,
                message,
            )?
            .into());
        }
    }
    Ok(outcomes)
}

/// The error for too many variants, which names the switches that save the least.
fn excess(
    dag: &Dag,
    hoisting: Hoisting,
    allowed: usize,
    code: Code,
    message: String,
) -> Result<Diagnostic, Error> {
    let savings = savings(dag, hoisting, live_switches(dag))?;
    let affordable = allowed.checked_ilog2().unwrap_or(0) as usize;
    let spare = &savings[..savings.len().saturating_sub(affordable)];
    let names: Vec<String> = spare.iter().map(|(_, name)| format!("`{name}`")).collect();
    let advice = if allowed == 0 {
        "a budget is at least 1".into()
    } else {
        format!("give up {}", names.join(", "))
    };
    let help = "a `bool` parameter stays dynamic, and needs no variant";
    Ok(Diagnostic::error(code, format!("{message}; {advice}")).with_help(help))
}

/// What each of these switches saves at best over a dynamic boolean, the least first.
fn savings(
    dag: &Dag,
    hoisting: Hoisting,
    switches: impl Iterator<Item = ParameterIndex>,
) -> Result<Vec<(u32, &str)>, Error> {
    let cost = |dag: &Dag| {
        // A layer also costs the host its lighting.
        let lighting = BRANCH_COST * dag.layers().iter().count() as u32;
        Estimates::new(&Split::new(&linearize(dag), hoisting).steps)
            .cost
            .saturating_add(lighting)
    };
    let dynamic = cost(dag);
    let mut savings = Vec::new();
    for switch in switches {
        let least = cost(&bind(dag, switch, false)?).min(cost(&bind(dag, switch, true)?));
        savings.push((
            dynamic.saturating_sub(least),
            dag.parameters()[switch.index()].name.as_str(),
        ));
    }
    savings.sort_unstable();
    Ok(savings)
}

/// The switches that the root reaches. The condition of a select comes before its arms.
fn live_switches(dag: &Dag) -> impl Iterator<Item = ParameterIndex> {
    dag.nodes().filter_map(|node| match node.kind() {
        NodeKind::Parameter(index) if dag.parameters()[index.index()].is_static_switch() => {
            Some(index)
        }
        _ => None,
    })
}

fn first_switch(dag: &Dag) -> Option<ParameterIndex> {
    live_switches(dag).next()
}

fn default_of(dag: &Dag, switch: ParameterIndex) -> bool {
    dag.parameters()[switch.index()].default_value() == Some(Value::Bool(true))
}

/// Binds one switch. The arms that it rules out go even with the optimiser off, so that the
/// budget means the same in every mode.
fn bind(dag: &Dag, switch: ParameterIndex, on: bool) -> Result<Dag, Error> {
    dag.rebuild_with(dag.options(), |builder, node, operands| match node.kind() {
        NodeKind::Parameter(index) if index == switch => Some(builder.constant(on)),
        NodeKind::Call(Op::Select) => {
            let holds = operands[0].value()? == Value::Bool(true);
            Some(operands[if holds { 1 } else { 2 }].widen(node.ty()))
        }
        NodeKind::Call(op) if node.ty() == Type::Bool => {
            let values: Option<Vec<Value>> =
                operands.iter().map(|operand| operand.value()).collect();
            Some(builder.constant(op.fold(Type::Bool, &values?)?))
        }
        _ => None,
    })
}

fn reason(dag: &Dag, outcomes: &[Outcome], at: usize) -> String {
    if outcomes.len() == 1 {
        return ONLY_VARIANT.into();
    }
    let (default, outcome) = (&outcomes[0], &outcomes[at]);
    let decisive = outcome.keys[0]
        .iter()
        .filter(|&&(switch, on)| at == 0 || on != default_of(dag, switch));
    let decisive = decisive.map(|&(switch, on)| (&dag.parameters()[switch.index()], on));
    let settings: Vec<String> = decisive
        .clone()
        .map(|(switch, on)| format!("`{}` = {on}", switch.name))
        .collect();
    let settings = settings.join(", ");
    if at == 0 {
        return format!("the default: {settings}");
    }
    let hash = |outcome: &Outcome, name: &str| {
        let mut outputs = outcome.outputs.iter();
        outputs.find_map(|(own, hash)| (own == name).then_some(*hash))
    };
    let outputs = Output::ALL.iter().map(|output| output.name());
    let names = outputs.chain(Port::ALL.iter().map(|port| port.name()));
    let names = names.chain(dag.custom_outputs().map(|(name, _)| name));
    let changed = names.filter(|name| hash(default, name) != hash(outcome, name));
    let changed: Vec<&str> = changed.collect();
    let mut reason = format!("{settings} changes {}", changed.join(", "));
    for (switch, _) in decisive {
        if let ParameterKind::StaticSwitch {
            reason: Some(authored),
            ..
        } = &switch.kind
        {
            reason += &format!(" ({authored})");
        }
    }
    reason
}
