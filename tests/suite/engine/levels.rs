//! Levels of detail, from the chain to the instance.

use matdag::backend::cpu::{Evaluator, Point};
use matdag::{Closure, CompileOptions, CompiledMaterial, Dag, Instance, Op, Output, Port};
use matdag::{Properties, Source, Value};

/// A material whose roughness is `grain * share`, with a coat and a sway if `is_fine`.
fn level(share: f32, is_fine: bool) -> Dag {
    let dag = Dag::build(Properties::new("bark"), |b| {
        let roughness = b.parameter("grain", 1.0) * share;
        let coat = is_fine.then(|| (Output::Clearcoat, b.input(Op::Time).sin()));
        let surface = b.surface([(Output::Roughness, roughness)].into_iter().chain(coat));
        let bsdf = b.closure(
            Closure::OrenNayar,
            &[("color", b.input(Op::VertexColor).swizzle("r") * share)],
        );
        let sway = is_fine.then(|| (Port::PositionOffset, b.input(Op::Time).cos()));
        b.material(surface, [(Port::Bsdf, bsdf)].into_iter().chain(sway), [])
    });
    dag.unwrap()
}

fn chain() -> Dag {
    let (middle, far) = (level(0.5, false), level(0.25, false));
    (level(0.75, true).with_levels(&[(0.01, &middle), (0.1, &far)])).unwrap()
}

#[test]
fn an_instance_of_a_cooked_chain_picks_its_level_by_the_footprint() {
    let source = Source::from_text("bark.json", chain().to_asset().unwrap());
    let dag = matdag::import(&source, &Default::default()).unwrap().dag;
    for lighting in [false, true] {
        let mut options = CompileOptions::default();
        options.lighting = lighting;
        let compiled = matdag::compile(&dag, &options).unwrap();
        assert_eq!(compiled.variants().len(), 3);
        assert!(compiled.warnings().is_empty(), "{:?}", compiled.warnings());
        let mut bark = Instance::new(CompiledMaterial::from_cooked(&compiled.to_cooked()).unwrap());
        for (footprint, roughness) in [(0.0, 0.75), (0.1, 0.25), (0.01, 0.5), (0.009, 0.75)] {
            bark.set_footprint(footprint);
            let program = bark.variant().ir();
            let at = program
                .result_names()
                .position(|name| name == "roughness")
                .unwrap();
            let values = Evaluator::new(program).evaluate(&[Point::default()]);
            assert_eq!(values.get(0, at), Value::Float(roughness));
            for own in ["clearcoat", "position_offset"] {
                assert_eq!(
                    program.result_names().any(|name| name == own),
                    roughness == 0.75
                );
            }
        }
    }
}

#[test]
fn a_chain_needs_rising_footprints_and_levels_that_are_alike() {
    let (fine, plain) = (
        level(1.0, true),
        Dag::build(Properties::default(), |b| b.surface([])).unwrap(),
    );
    let refusal = |dag: &Dag, levels| dag.with_levels(levels).unwrap_err().to_string();
    let (falling, other) = ([(0.2, &fine), (0.1, &fine)], [(0.1, &plain)]);
    assert!(refusal(&fine, &falling).contains("rise"));
    assert!(refusal(&fine, &other).contains("closures"));
    assert!(refusal(&chain(), &other).contains("levels already"));
}
