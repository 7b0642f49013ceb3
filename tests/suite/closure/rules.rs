//! The rules for closures fire on their laws, and both sides answer light alike.

use matdag::dag::Rule;
use matdag::{BuildOptions, Builder, Closure, Dag, Expr, Op, Type};

use super::{material_with, seen, shade};
use crate::common::{algebra, assert_near};

/// One side of a law. A BSDF lies over another, so that its throughput shows.
fn side(text: &str, options: &BuildOptions) -> Dag {
    fn variable<'b>(b: &'b Builder, name: &str) -> Expr<'b> {
        match name {
            "f" => b.closure(Closure::Dielectric, &[("transmits", b.constant(true))]),
            "g" => b.closure(Closure::Sheen, &[]),
            "e" => b.closure(Closure::UniformEdf, &[]),
            _ => b.input(Op::TexCoord0).lane(0) + 0.3,
        }
    }
    material_with(options, |b| {
        match *algebra::parse(b, text, |name| variable(b, name))
            .last()
            .unwrap()
        {
            bsdf if bsdf.ty() == Type::Bsdf => bsdf.over(b.closure(Closure::Burley, &[])),
            edf => edf,
        }
    })
}

#[test]
fn every_closure_rule_obeys_its_laws() {
    let mut traced = BuildOptions::default();
    traced.provenance = true;
    let rules = Rule::built_in()
        .iter()
        .filter(|rule| rule.group() == "closures");
    let laws = Vec::from_iter(rules.flat_map(|rule| rule.laws().map(|law| (rule.name(), law))));
    assert!(laws.len() > 10);
    for (name, law) in laws {
        let sides = <[&str; 2]>::from(law.split_once(" => ").unwrap());
        let [left, right] = sides.map(|text| side(text, &traced));
        assert!(
            left.rewrites().any(|fired| fired == name),
            "{law} does not fire"
        );
        assert_eq!(
            left.root().structural_hash(),
            right.root().structural_hash(),
            "{law}"
        );
        let [left, right] =
            sides.map(|text| shade(&side(text, &BuildOptions::unoptimized()), seen(70.0, -60.0)));
        assert_near(&left.0, &right.0, 1e-5);
    }
}

#[test]
fn an_opaque_lobe_of_weight_0_still_hides_what_is_below() {
    let b = Builder::default();
    let unlit = b.closure(Closure::OrenNayar, &[("weight", b.constant(0.0))]);
    assert_eq!(
        unlit.over(b.closure(Closure::Sheen, &[])),
        b.closure(Closure::BlackBsdf, &[])
    );
}

#[test]
fn closures_of_two_types_do_not_combine() {
    let b = Builder::default();
    let (bsdf, edf) = (
        b.closure(Closure::Sheen, &[]),
        b.closure(Closure::UniformEdf, &[]),
    );
    let error = |op, arguments: &[_]| b.try_apply(op, arguments).unwrap_err().to_string();
    assert_eq!(
        error(Op::Add, &[bsdf, edf]),
        "`b` of `closure_add` must be bsdf, not edf"
    );
    assert_eq!(
        error(Op::Multiply, &[bsdf, bsdf]),
        "`b` of `closure_multiply` must be float3, not bsdf"
    );
    assert!(error(Op::Sin, &[edf]).contains("not edf"));
}
