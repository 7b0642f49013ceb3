//! A cost model as a file.

use std::sync::Arc;

use matdag::dag::{CostModel, CostTable, PixelCost};
use matdag::{BuildOptions, Error, Math, Op, Rate, Source, Type};

use super::lambda;

fn table(text: &str) -> Result<CostTable, Error> {
    CostTable::read(&Source::from_text("mine.costs", text))
}

#[test]
fn an_empty_table_is_the_built_in_model() {
    let table = table("# Nothing.").unwrap();
    for &op in Op::FIXED {
        for (ty, rate) in [(Type::Float3, Rate::Varying), (Type::Float, Rate::Uniform)] {
            assert_eq!(
                table.cost(op, ty, rate),
                PixelCost.cost(op, ty, rate),
                "{op}"
            );
        }
    }
}

#[test]
fn a_price_covers_so_many_lanes() {
    let table = table("sin: 10\ndot: 7.0\nlanes: 2\ninstruction: 0").unwrap();
    let cost = |op, ty| table.cost(op, ty, Rate::Varying);
    assert_eq!(
        [Type::Float, Type::Float2, Type::Float3].map(|ty| cost(Op::Sin, ty)),
        [10, 10, 20]
    );
    assert_eq!(
        [cost(Op::Dot, Type::Float), cost(Op::Add, Type::Float4)],
        [7, 2]
    );
}

#[test]
fn the_table_decides_whether_finishing_is_kept() {
    let is_factored = |text| {
        let mut options = BuildOptions::default();
        (options.math, options.provenance) = (Math::Aggressive, true);
        options.cost_model = Some(Arc::new(table(text).unwrap()));
        lambda("x * y + x * z", &options)
            .rewrites()
            .any(|x| x == "factor")
    };
    assert!(is_factored("multiply: 1\ninstruction: 0"));
    assert!(!is_factored("multiply: 0\ninstruction: 0"));
}

#[test]
fn each_fault_has_its_line_and_cause() {
    let error = table("sine: 1\ncos: 1.5\ntan: -1\nexp: 1\nexp: 2\nlanes: 0\nlog 3").unwrap_err();
    let causes = [
        ("1:1", "did you mean `sin`"),
        ("2:6", "whole number"),
        ("3:6", "from 0 to 1000000"),
        ("5:1", "twice"),
        ("6:8", "from 1 to 4"),
        ("7:1", "`op: price`"),
    ];
    assert_eq!(error.diagnostics().len(), causes.len());
    for (fault, (place, cause)) in error.diagnostics().iter().zip(causes) {
        let shown = fault.to_string();
        assert!(
            shown.starts_with(&format!("mine.costs:{place}:")) && shown.contains(cause),
            "{shown}"
        );
    }
}
