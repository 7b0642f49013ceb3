//! Static switches and their budget.

use matdag::{
    BuildOptions, Builder, Code, CompiledMaterial, Dag, Diagnostic, Expr, Op, Output, Parameter,
    ParameterKind, Properties,
};

use super::{compile, sample};

pub fn switch<'b>(b: &'b Builder, name: &str) -> Expr<'b> {
    let kind = ParameterKind::StaticSwitch {
        default: false,
        reason: None,
    };
    b.declare(Parameter::new(name, kind))
}

fn budgeted(budget: u32, color: impl FnOnce(&Builder) -> Expr<'_>) -> Dag {
    let mut properties = Properties::default();
    properties.permutation_budget = Some(budget);
    super::unlit(properties, color)
}

fn reasons(material: &CompiledMaterial) -> Vec<&str> {
    material
        .variants()
        .iter()
        .map(|variant| variant.reason())
        .collect()
}

fn refusal(dag: &Dag) -> Diagnostic {
    matdag::compile(dag, &Default::default())
        .unwrap_err()
        .diagnostics()[0]
        .clone()
}

#[test]
fn each_variant_says_which_switch_changed_what() {
    let mut properties = Properties::default();
    properties.permutation_budget = Some(4);
    let dag = Dag::build(properties, |b| {
        let reason = Some("Far props skip it.".into());
        let glow = b.declare(Parameter::new(
            "glow",
            ParameterKind::StaticSwitch {
                default: true,
                reason,
            },
        ));
        b.surface([
            (
                Output::Emissive,
                glow.select(sample(b, "light").swizzle("rgb"), 0.0),
            ),
            (
                Output::Roughness,
                switch(b, "worn").select(sample(b, "wear").lane(0), 0.5),
            ),
        ])
    });
    let mut dag = dag.unwrap();
    let material = compile(&dag, &Default::default());
    assert_eq!(
        reasons(&material),
        [
            "the default: `glow` = true, `worn` = false",
            "`glow` = false changes emissive (Far props skip it.)",
            "`worn` = true changes roughness",
            "`glow` = false, `worn` = true changes roughness, emissive (Far props skip it.)",
        ]
    );
    let samples = |material: &CompiledMaterial, at: usize| {
        material.variants()[at].shader().estimates().texture_samples
    };
    assert_eq!(samples(&material, material.variant_for(|_| true)), 2);
    assert_eq!(samples(&material, material.variant_for(|_| false)), 0);
    assert!(material.warnings().is_empty());
    assert!(
        material
            .variants()
            .iter()
            .all(|x| !x.compile_time().is_zero())
    );

    dag.set_default("worn", true).unwrap();
    assert_eq!(samples(&compile(&dag, &Default::default()), 0), 2);
}

#[test]
fn variants_that_come_out_the_same_are_merged() {
    let dag = budgeted(2, |b| {
        switch(b, "unused");
        b.apply(Op::And, &[switch(b, "a"), switch(b, "b")])
            .select(sample(b, "map"), 0.0)
    });
    for dag in [dag.rebuild(&BuildOptions::unoptimized()).unwrap(), dag] {
        let material = compile(&dag, &Default::default());
        assert_eq!(material.variants().len(), 2);
        let name =
            |index: matdag::ParameterIndex| material.parameters()[index.index()].name.as_str();
        assert_eq!(material.variant_for(|switch| name(switch) != "unused"), 1);
        assert_eq!(material.variant_for(|switch| name(switch) != "a"), 0);
        assert_eq!(material.variant_for(|switch| name(switch) != "b"), 0);
    }
}

#[test]
fn nested_switches_cost_one_variant_each() {
    let dag = budgeted(41, |b| {
        (0..40).fold(b.input(Op::Time), |rest, at| {
            switch(b, &format!("s{at}")).select(b.constant(at as f32), rest)
        })
    });
    assert_eq!(
        matdag::compile(&dag, &Default::default())
            .unwrap()
            .variants()
            .len(),
        41
    );
}

#[test]
fn over_budget_names_the_switches_that_save_least() {
    let error = refusal(&budgeted(3, |b| {
        switch(b, "costly").select(sample(b, "map"), 1.0)
            * switch(b, "trivial").select(b.input(Op::Time), 2.0)
    }));
    assert_eq!(error.code(), Code::PermutationBudget);
    assert_eq!(
        error.message(),
        "the static switches make more variants than the permutation budget of 3; give up `trivial`"
    );
}

#[test]
fn a_switch_needs_a_budget() {
    let dag = super::unlit(Properties::default(), |b| switch(b, "on").select(1.0, 0.0));
    assert_eq!(refusal(&dag).code(), Code::PermutationBudget);
}

#[test]
fn forty_switches_are_refused_whatever_the_budget() {
    let forty = |budget| {
        budgeted(budget, |b| {
            (0..40).fold(b.input(Op::Time), |x, at| {
                switch(b, &format!("s{at}")).select(x + at as f32, x.sin())
            })
        })
    };
    assert_eq!(refusal(&forty(8)).code(), Code::PermutationBudget);
    assert_eq!(refusal(&forty(u32::MAX)).code(), Code::Limit);
}

#[test]
fn a_switch_that_saves_little_gets_a_warning() {
    let material = compile(
        &budgeted(2, |b| {
            switch(b, "lift").select(b.input(Op::Time) + 1.0, 0.0)
        }),
        &Default::default(),
    );
    let [warning] = material.warnings() else {
        panic!()
    };
    assert_eq!(warning.code(), Code::CheapSwitch);
    assert!(warning.message().contains("`lift`"));
}
