//! `repeat` in graph assets.

use matdag::backend::cpu::Point;
use matdag::{Code, limits};
use serde_json::{Value, json};

use super::asset_errors::{check, refusal};
use super::asset_expr::assert_node;

fn asset(it: Value) -> Value {
    let (float, int) = (json!({ "type": "float" }), json!({ "type": "int" }));
    json!({
        "version": 1,
        "parameters": { "ten": { "type": "float", "default": 10 } },
        "functions": {
            "halve": { "inputs": { "state": { "type": "floats" } }, "result": { "expr": "state / 2" } },
            "small": {
                "inputs": { "state": float, "limit": { "type": "float", "default": 3 } },
                "result": { "expr": "state < limit" },
            },
            "sum": {
                "inputs": { "state": int, "index": int, "by": { "type": "float", "default": { "expr": "time()" } } },
                "result": { "expr": "state + index * by" },
            },
            "late": { "inputs": { "index": float, "end": float }, "result": { "expr": "index >= end" } },
            "fibonacci": { "inputs": { "a": float, "b": float }, "results": { "a": "b", "b": { "expr": "a + b" } } },
            "large": { "inputs": { "b": float }, "result": { "expr": "b > 20" } },
            "sums": { "inputs": { "state": float, "index": int },
                "result": { "repeat": "sum", "count": 3, "state": "state", "by": "index" } },
            "turn": { "inputs": { "state": { "type": "float2x2" } }, "result": { "expr": "float2x2([0, 1], [-1, 0]) * state" } },
            "long": { "inputs": { "state": float }, "result": { "repeat": "halve", "count": limits::LOOP_ROUNDS, "state": "state" } },
        },
        "nodes": { "it": it },
        "outputs": { "ior": "it.x" },
    })
}

#[test]
fn a_loop_gives_its_last_state() {
    let cases: [(_, &[f32]); _] = [
        (
            json!({ "repeat": "halve", "count": 3, "state": [8, 4] }),
            &[1.0, 0.5],
        ),
        (
            json!({ "repeat": "halve", "count": 0, "state": "ten" }),
            &[10.0],
        ),
        (
            json!({ "repeat": "halve", "count": 32, "until": "small", "state": "ten" }),
            &[2.5],
        ),
        // `until` is asked before the first round too.
        (
            json!({ "repeat": "halve", "count": 32, "until": "small", "state": 8, "limit": "ten" }),
            &[8.0],
        ),
        (
            json!({ "repeat": "halve", "count": 32, "until": "late", "state": 8, "end": 2 }),
            &[2.0],
        ),
        // 1 + 2 * (0 + 1 + 2 + 3)
        (json!({ "repeat": "sum", "count": 4, "state": 1 }), &[13.0]),
        // 1 1, 1 2, 2 3, 3 5, 5 8, 8 13, 13 21
        (
            json!({ "repeat": "fibonacci", "count": 99, "until": "large", "a": 1, "b": 1 }),
            &[13.0, 21.0],
        ),
        // (0 + 1 + 2) * (0 + 1 + 2 + 3)
        (json!({ "repeat": "sums", "count": 4, "state": 0 }), &[18.0]),
        (
            json!({ "repeat": "turn", "count": 3, "state": { "expr": "float2x2([1, 0], [0, 2])" } }),
            &[0.0, -1.0, 2.0, 0.0],
        ),
    ];
    let mut point = Point::default();
    point.time = 2.0;
    for (it, expected) in cases {
        let mut asset = asset(it);
        asset["outputs"] = json!({});
        assert_node(&asset, point, expected);
    }
}

#[test]
fn nested_counts_have_a_limit() {
    let it = json!({ "repeat": "long", "count": limits::LOOP_ROUNDS, "state": "ten" });
    let error = refusal(&asset(it).to_string());
    let found = error.diagnostics().iter().map(|x| (x.code(), x.node()));
    assert_eq!(Vec::from_iter(found), [(Code::Limit, Some("it"))]);
}

#[test]
fn misuse_names_the_node() {
    check(
        r#"{"version": 1, "outputs": {}, "functions": {
"same": {"inputs": {"state": {"type": "float"}}, "result": "state"},
"other": {"inputs": {"x": {"type": "float"}}, "result": "x"},
"wider": {"inputs": {"state": {"type": "float"}}, "result": "state.xx"},
"own": {"inputs": {"state": {"type": "float"}}, "result": {"repeat": "own", "count": 2, "state": 1}}},
"nodes": {
"a": {"repeat": "same", "state": 1},
"b": {"repeat": "same", "count": "a", "state": 1},
"c": {"repeat": "same", "count": 1e9, "state": 1},
"d": {"repeat": "same", "count": 2},
"e": {"repeat": "other", "count": 2, "x": 1},
"f": {"repeat": "wider", "count": 2, "state": 1},
"g": {"repeat": "same", "count": 2, "state": 1, "until": "same"},
"h": {"repeat": "same", "count": 2, "state": 1, "until": "sane"},
"i": {"repeat": "same", "count": 2, "state": 1, "index": 1}}}"#,
        &[
            "5:1 cycle",
            "7:6 missing-key a",
            "8:34 invalid-value b",
            "9:34 limit c",
            "10:17 missing-input d.state",
            "11:17 missing-input e",
            "12:6 type-mismatch f.state",
            "13:58 type-mismatch g.until",
            "14:58 unknown-name h -> same",
            "15:49 unknown-input i.index",
        ],
    );
}
