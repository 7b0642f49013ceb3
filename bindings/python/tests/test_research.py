from pathlib import Path

import numpy as np
import pandas
import pytest
from common import CHECKOUT, WOOD, command, printed

import matdag

LAWS = CHECKOUT / "examples/laws"
PYTHAGORAS = "pythagoras: sin(x) * sin(x) + cos(x) * cos(x) => 1"


def circle(b: matdag.Builder) -> matdag.Graph:
    t = b.time()
    return b.values(b.sin(t) * b.sin(t) + b.cos(t) * b.cos(t), name="circle")


def test_a_rule_from_text_rewrites() -> None:
    rules = matdag.Rules(PYTHAGORAS)
    assert [(rule.name, rule.group) for rule in rules] == [("pythagoras", "python")]
    assert circle(matdag.Builder()).root.op == "add"
    assert circle(matdag.Builder(rules=rules)).root.value == 1
    assert circle(matdag.Builder(rules=[rules], disable=["pythagoras"])).root.op == "add"
    assert circle(matdag.Builder()).rebuild(rules=rules).root.value == 1


def test_files_of_rules_and_costs_are_the_commands() -> None:
    ripples, rules, costs = (
        LAWS / "ripples.json",
        LAWS / "trigonometry.rules",
        LAWS / "mobile.costs",
    )
    wgsl = matdag.compile(ripples, rules=matdag.Rules.load(rules), cost_model=costs).wgsl
    assert wgsl == command("compile", ripples, "--rules", rules, "--cost-model", costs).decode()
    assert wgsl != matdag.compile(ripples).wgsl
    assert [rule.name for rule in matdag.Rules.built_in()] == [
        rule["name"] for rule in printed("rules", "--format=json")
    ]


def test_a_false_law_and_a_malformed_one_are_named() -> None:
    verdicts = matdag.Rules(f"{PYTHAGORAS}\nwrong: sin(x) => x").verify()
    assert {own.rule: own.finding for own in verdicts} == {"pythagoras": "holds", "wrong": "false"}
    with pytest.raises(matdag.Error, match=r"mine\.rules:2:"):
        matdag.Rules(f"{PYTHAGORAS}\nbroken: sin(x) +", "mine")


def test_pandas_takes_an_experiment() -> None:
    frame = pandas.DataFrame(matdag.experiment(WOOD, points=8))
    expected = pandas.DataFrame(printed("experiment", WOOD, "--points=8", "--format=records"))
    assert frame["configuration"].tolist() == ["none", "cse", "folding", "strict", "fast"]
    assert frame.drop(columns="compile_us").equals(expected.drop(columns="compile_us"))


def test_an_experiment_measures_a_new_rule_on_a_built_graph() -> None:
    graph, recipes = circle(matdag.Builder(optimize=False)), ["fast,-pythagoras", "new=fast"]
    without, new = results = matdag.experiment(graph, recipes, rules=matdag.Rules(PYTHAGORAS))
    assert (without["pythagoras"], new["pythagoras"], new["instructions"]) == (0, 1, 0)
    assert "pythagoras" in str(results)
    assert "<svg" in results._repr_svg_()


def test_an_experiment_goes_on_past_a_broken_file(tmp_path: Path) -> None:
    broken = tmp_path / "broken.mtlx"
    broken.write_text("<materialx")
    with pytest.warns(matdag.MaterialWarning, match="left out.*broken.mtlx"):
        assert len(matdag.experiment([tmp_path, WOOD], ["fast"], points=1)) == 1
    with pytest.warns(matdag.MaterialWarning), pytest.raises(matdag.Error, match="broken"):
        matdag.experiment(broken)
    with pytest.raises(matdag.Error, match="did you mean `fast`"):
        matdag.experiment(WOOD, ["fats"])


def test_simplify_drops_a_faint_noise_and_keeps_a_strong_one() -> None:
    b = matdag.Builder()
    faint, strong = b.cell3d(b.position() * 9) * 0.002, b.perlin3d(b.position() * 4) * 0.5
    graph = b.material(roughness=0.5 + strong + faint)
    result = graph.simplify(0.005)
    ops = {node.op for node in result.graph.nodes}
    assert "perlin3d" in ops
    assert "cell3d" not in ops
    assert result.levels[0].cost < result.original_cost

    position = np.random.default_rng(1).uniform(-1, 1, (500, 3))
    before, after = (own.eval(position=position)["roughness"] for own in (graph, result.graph))
    assert 0 < abs(before - after).mean() <= 0.005
    assert str(result.original_cost) in str(result)
    assert result.report
    with pytest.raises(matdag.Error):
        graph.simplify(-1)
