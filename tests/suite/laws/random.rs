//! Whatever a law says, it is refused or it gives a well-formed material.

use fastrand::Rng;
use matdag::{ImportOptions, Math, Source, ir};

use crate::common::fixture;

/// Each `#` is an argument.
const CALLS: &str = "(#+#) (#*#) (#*#) (#-#) (#/#) (-#) (#<#) (!#) (#).x (#).xyz [#,#] sin(#) abs(#) \
    saturate(#) max(#,#) lerp(#,#,#) select(#,#,#) dot(#,#) length(#) to_float(#) ddx(#) \
    sample_texture2d(#,#,#) texture2d_size(#) perlin2d(#)";
const CONDITIONS: &str = ";;; if x is varying; if x in 0..1; assumes nothing; assumes finite";

const LOOPED: &str = r#"{
  "version": 1,
  "functions": {
    "wave": {
      "inputs": { "state": { "type": "float" }, "index": { "type": "int" }, "x": { "type": "float" } },
      "result": { "expr": "state + abs(sin(x * (index + 1))) * ddx(x)" }
    },
    "is_full": { "inputs": { "state": { "type": "float" } }, "result": { "expr": "state > 0.5" } }
  },
  "outputs": {
    "roughness": { "repeat": "wave", "count": 8, "until": "is_full", "state": 0, "x": { "expr": "position().x" } }
  }
}"#;

fn formula(leaves: &[&str], depth: usize, rng: &mut Rng) -> String {
    if depth == 0 {
        return (*rng.choice(leaves).unwrap()).into();
    }
    let call = rng.choice(Vec::from_iter(CALLS.split(' '))).unwrap();
    let part = |x| match x {
        '#' => formula(leaves, rng.usize(..depth), rng),
        _ => String::from(x),
    };
    call.chars().map(part).collect()
}

#[test]
fn random_laws_give_well_formed_materials() {
    let materials = [
        Source::open(fixture("painted_metal.json")).unwrap(),
        Source::open(fixture("gallery/water.json")).unwrap(),
        Source::from_text("looped.json", LOOPED),
    ];
    let (rng, mut rewritten) = (&mut Rng::with_seed(5), 0);
    for material in materials.iter().cycle().take(150) {
        let mut options = ImportOptions::default();
        options.build.math = *rng.choice(Math::ALL).unwrap();
        options.build.provenance = true;
        let mut text = String::new();
        for n in 0..16 {
            let left = formula(&["x", "x", "y", "z"], rng.usize(1..3), rng);
            let right = formula(&["x", "x", "y", "0", "2", "true"], rng.usize(..3), rng);
            let condition = rng.choice(Vec::from_iter(CONDITIONS.split(';'))).unwrap();
            let line = format!("random{n}: {left} => {right}{condition}\n");
            if options
                .build
                .rules
                .load(&Source::from_text("new", &line))
                .is_ok()
            {
                text += &line;
            }
        }
        let dag = matdag::import(material, &options).expect(&text).dag;
        rewritten += usize::from(dag.rewrites().any(|x| x.starts_with("random")));
        // Reading a list verifies it.
        let list = Source::from_text("list.json", ir::linearize(&dag).to_json());
        ir::Program::from_json(&list).expect(&text);
        matdag::compile(&dag, &Default::default()).expect(&text);
    }
    assert!(rewritten > 30, "{rewritten}");
}
