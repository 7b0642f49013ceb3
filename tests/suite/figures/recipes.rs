use matdag::dag::Rule;
use matdag::experiment::{Configuration, Experiment};
use matdag::{BuildOptions, Dag, Math, Op, Properties, Type};

#[test]
fn a_recipe_makes_its_options_again() {
    let state = |x: &BuildOptions| {
        let rules = Vec::from_iter(x.rules.active(Math::Aggressive).map(Rule::name));
        (x.math, x.cse, x.fold, x.hoist, rules)
    };
    let mut switches = Vec::from_iter(Rule::built_in().iter().flat_map(|x| [x.name(), x.group()]));
    switches.extend(["cse", "fold", "hoist", "rules"].repeat(10));
    let mut rng = fastrand::Rng::with_seed(0);
    for _ in 0..100 {
        let mut options = BuildOptions::default();
        options.math = *rng.choice(Math::ALL).unwrap();
        for _ in 0..rng.u8(..8) {
            options.disable(rng.choice(&switches).unwrap()).unwrap();
            options.enable(rng.choice(&switches).unwrap()).unwrap();
        }
        let recipe = Configuration::new("x", options.clone()).recipe();
        let again = Configuration::parse(&recipe).unwrap();
        assert_eq!(state(&again.options), state(&options), "{recipe}");
    }
    let recipe = |text| Configuration::parse(text).unwrap().recipe();
    assert_eq!(recipe("x=fast,-rules"), "folding");
    assert_eq!(recipe("x=fast,-powers,-hoist"), "fast,-hoist,-powers");
}

fn measured(configurations: Vec<Configuration>) -> Experiment {
    let mut experiment = Experiment::new(configurations);
    let build = |options: &_| {
        Dag::build_with(Properties::default(), options, |b| {
            let uniform = (b.parameter("gain", 2.0) + b.constant(1.0).sqrt()).exp2();
            (b.input(Op::Time) * 1.0).max(uniform) + b.constant(2.0).sin()
        })
    };
    experiment.run("m", build).unwrap();
    experiment
}

#[test]
fn hoisting_and_folding_are_switched_apart() {
    let recipes = ["folding", "folding,-hoist", "folding,-fold", "cse"];
    let experiment = measured(recipes.map(|x| Configuration::parse(x).unwrap()).into());
    let cost = |ops: &[Op]| u64::from(ops.iter().map(|op| op.cost(Type::Float)).sum::<u32>());
    let (always, uniform) = (
        cost(&[Op::Multiply, Op::Max, Op::Add]),
        cost(&[Op::Add, Op::Exp2]),
    );
    let expected = [
        0,
        uniform,
        cost(&[Op::Sin]),
        uniform + cost(&[Op::Sin, Op::Sqrt]),
    ];
    let costs = Vec::from_iter(experiment.measurements().iter().map(|x| x.cost));
    assert_eq!(costs, expected.map(|more| always + more));
}

#[test]
fn each_group_that_is_left_out_is_compared_with_its_own_whole() {
    let wholes = ["fast", "strict,-cse"].map(|x| Configuration::parse(x).unwrap());
    let experiment = measured(
        wholes
            .iter()
            .flat_map(Configuration::leave_one_group_out)
            .collect(),
    );
    let comparisons = experiment.comparisons();
    let dearer = comparisons
        .iter()
        .filter(|x| x.figures["cost"].total.value > 1.0);
    let dearer = Vec::from_iter(dearer.map(|x| (&*x.configuration, &*x.baseline)));
    assert!(dearer.contains(&("fast,-hoist", "fast")), "{dearer:?}");
    assert!(dearer.contains(&("strict,-cse,-arithmetic", "strict,-cse")));
    assert!(!dearer.contains(&("fast,-powers", "fast")));
    let count = |name| {
        comparisons
            .iter()
            .filter(|x| x.configuration == name)
            .count()
    };
    assert_eq!([count("fast,-powers"), count("strict,-cse,-cse")], [1, 0]);
}
