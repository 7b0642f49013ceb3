//! Seeded MaterialX graphs of any size.

use std::fmt::Write;

use crate::documents::Document;

/// A standard surface whose colour comes from `nodes` math nodes. Each uses the one before it,
/// so all are live, and a literal or a random earlier one, so many are shared.
pub fn graph(nodes: usize, seed: u64) -> Document {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut body = String::from("    <position name=\"n0\" type=\"vector3\" />\n");
    for at in 1..nodes {
        let wired =
            |name, to| format!("<input name=\"{name}\" type=\"vector3\" nodename=\"n{to}\" />");
        let category =
            ["add", "multiply", "subtract", "min", "max", "sin", "cos"][random.usize(..7)];
        let inputs = match category {
            "sin" | "cos" => wired("in", at - 1),
            _ if random.bool() => {
                wired("in1", at - 1) + "\n      " + &wired("in2", random.usize(..at))
            }
            _ => {
                let [x, y, z] = [(); 3].map(|()| random.f32() + 0.5);
                let literal = format!(
                    "<input name=\"in2\" type=\"vector3\" value=\"{x:.3}, {y:.3}, {z:.3}\" />"
                );
                wired("in1", at - 1) + "\n      " + &literal
            }
        };
        let _ = writeln!(
            body,
            "    <{category} name=\"n{at}\" type=\"vector3\">\n      {inputs}\n    </{category}>"
        );
    }
    let last = nodes - 1;
    let text = format!(
        r#"<?xml version="1.0"?>
<materialx version="1.39">
  <nodegraph name="pattern">
{body}    <convert name="color" type="color3">
      <input name="in" type="vector3" nodename="n{last}" />
    </convert>
    <output name="out" type="color3" nodename="color" />
  </nodegraph>
  <standard_surface name="shader" type="surfaceshader">
    <input name="base_color" type="color3" nodegraph="pattern" output="out" />
  </standard_surface>
  <surfacematerial name="generated_{seed}" type="material">
    <input name="surfaceshader" type="surfaceshader" nodename="shader" />
  </surfacematerial>
</materialx>
"#
    );
    Document {
        path: format!("generated_{seed}.mtlx").into(),
        text,
    }
}
