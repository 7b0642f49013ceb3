//! Graph assets that are written from a DAG.

use std::path::Path;

use matdag::{BuildOptions, Dag, Op, Output, Properties, Source};

use super::{Loaded, distance, examples, points};
use crate::common::random_graph::{Graph, seeds};
use crate::common::surfaces::import;
use crate::common::{files_under, fixture, matdag, shared};

fn written_and_read(dag: &Dag) -> Dag {
    let text = dag.to_asset().unwrap();
    let imported = matdag::import(&Source::from_text("a.json", &*text), &Default::default());
    imported
        .unwrap_or_else(|error| panic!("{error}\n{text}"))
        .dag
}

#[track_caller]
fn assert_survives(own: &Loaded) {
    let (dag, again) = (&own.dag, &written_and_read(&own.dag));
    let name = &dag.properties().name;
    assert_eq!(again.parameters(), dag.parameters(), "{name}");
    assert_eq!(again.externs(), dag.externs(), "{name}");
    assert_eq!(again.properties().blend_mode, dag.properties().blend_mode);
    assert_eq!(again.properties().cull(), dag.properties().cull());
    let [lit, lit_again] = [dag, again].map(|dag| dag.lower().unwrap());
    let [expected, found] = [lit, lit_again].map(|dag| own.values(&dag, &points()));
    assert_eq!(found.len(), expected.len(), "{name}");
    for ((output, expected), (same, found)) in expected.iter().zip(&found) {
        assert_eq!(output, same, "{name}");
        assert!(distance(expected, found) < 1e-3, "{name}: {output}");
    }
}

#[test]
fn every_fixture_keeps_its_parameters_its_surface_and_its_lighting() {
    for path in examples() {
        assert_survives(&Loaded::open(&path));
    }
}

#[test]
#[ignore = "needs the corpus in ../shared"]
fn so_does_every_example_of_the_corpus() {
    let files = files_under(&shared("corpus/materialx-examples"), "mtlx");
    assert!(files.len() > 40);
    for path in files {
        let imported = matdag::import(&Source::open(&path).unwrap(), &Default::default());
        let mut dag = imported.unwrap().dag;
        // The corpus lacks some images, so all give way to one.
        let textures = dag.parameters().iter().filter(|own| own.ty().is_texture());
        for name in Vec::from_iter(textures.map(|own| own.name.clone())) {
            dag.set_default_from_text(&name, "paint.png").unwrap();
        }
        assert_survives(&Loaded::built(dag));
    }
}

#[test]
fn a_random_graph_comes_back_node_for_node() {
    for seed in seeds(60) {
        let dag = Graph::awkward(seed).material(&BuildOptions::unoptimized());
        let mut options = matdag::ImportOptions::default();
        options.build = BuildOptions::unoptimized();
        let again = matdag::import(
            &Source::from_text("a.json", dag.to_asset().unwrap()),
            &options,
        );
        let [expected, found] = [dag, again.unwrap().dag].map(|dag| {
            let evaluator = matdag::backend::cpu::Evaluator::new(&matdag::ir::linearize(&dag));
            format!("{:?}", Vec::from_iter(evaluator.evaluate(&points()).at(3)))
        });
        assert_eq!(found, expected, "seed {seed}");
    }
}

#[test]
fn loops_in_loops_and_names_like_those_of_nodes_survive() {
    let dag = Dag::build(Properties::new("\"nested\"\n"), |b| {
        let steps: Vec<_> = (0..40)
            .map(|at| b.parameter(format!("add_{at}"), 0.01))
            .collect();
        let outer = b.repeat(3, &[b.input(Op::TexCoord0).swizzle("x"), b.constant(0.0)]);
        let inner = b.repeat(4, &[outer.state()[0]]);
        let next = inner.state()[0] * 0.5 + outer.index() * steps[3] + inner.index() * 0.1;
        let until = b.parameter("count", 0.9).less(inner.state()[0]);
        let x = inner.end(Some(until), &[next])[0];
        let sum = outer.state()[1] + x;
        b.surface([(Output::Emissive, outer.end(None, &[x, sum])[1] + steps[0])])
    });
    assert_survives(&Loaded::built(dag.unwrap()));
}

#[test]
fn a_call_of_an_extern_can_have_a_fallback_of_its_own() {
    let asset = |roughness: &str| {
        format!(
            r#"{{ "version": 1, "externs": {{ "wet": {{ "type": "float", "fallback": 0.25 }} }},
                "outputs": {{ "roughness": {{ "expr": "{roughness}" }} }} }}"#
        )
    };
    let dag = import("a.json", &asset("wet() + with_fallback(wet(), 0.5)")).dag;
    let own = Loaded::built(dag);
    let values = own.values(&own.dag, &points()[..1]);
    assert!(values.contains(&("roughness".into(), vec![0.75])));
    assert_survives(&own);

    let source = Source::from_text("a.json", asset("with_fallback(time(), 0.5)"));
    let error = matdag::import(&source, &Default::default()).unwrap_err();
    assert!(
        error.to_string().contains("must be the call of an extern"),
        "{error}"
    );
}

#[test]
fn the_command_keeps_images_within_reach() {
    let folder = tempfile::tempdir().unwrap();
    let (source, out) = (
        fixture("three_ways/tiles.mtlx"),
        folder.path().join("tiles.json"),
    );
    let run = matdag([Path::new("export"), &source, Path::new("-o"), &out]);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    let [expected, found] = [source, out].map(|path| {
        let imported = matdag::import(&Source::open(&path).unwrap(), &Default::default());
        let own = Loaded {
            dag: imported.unwrap().dag,
            folder: path.parent().unwrap().into(),
        };
        own.values(&own.dag, &points())
    });
    for (expected, found) in expected.iter().zip(&found) {
        assert!(distance(&expected.1, &found.1) < 1e-3, "{}", found.0);
    }
}
