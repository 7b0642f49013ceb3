import math
import operator
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
from common import FIXTURES, PAINTED, WOOD, command

import matdag

X = np.array([-2.25, -0.5, 0.75, 1.5, 3.0], dtype=np.float32)


@pytest.mark.parametrize(
    "formula",
    [
        lambda x: x + 2 - (1 - x) * x / 4,
        lambda x: np.float32(3) / x + 2 * -x + +x,
        lambda x: x % 2 + 5 % x + x // 2 + 7 // x,
        lambda x: abs(x) ** 1.5 + 2**x,
        lambda x: (x < 1.5) & ~(x <= -0.5),
        lambda x: (x > 1.5) | (x >= 0.75) ^ (x == 3),
        lambda x: x != 0.75,
    ],
)
def test_operators_mean_what_numpys_do(formula: Callable[[Any], Any]) -> None:
    b = matdag.Builder()
    value, expected = b.values(formula(b.time())).eval(time=X)["value"], formula(X)
    assert value.dtype == expected.dtype
    np.testing.assert_allclose(value, expected, rtol=1e-6)


def test_rounding_vectors_and_lanes() -> None:
    b = matdag.Builder()
    t, p = b.time(), b.position()
    x, _, z = p
    lanes = p.zy, p[-1], p[:2], (z, 1, x), np.array([1, 0, 2]) @ p
    values = b.values(math.floor(t), math.ceil(t), math.trunc(t), round(t), *lanes)
    results = [own.tolist() for own in values.eval(time=-1.75, position=[1, 2, 3]).values()]
    assert results == [-2, -1, -1, -2, [3, 2], 3, [1, 2], [3, 1, 1], 7]


def test_a_built_graph_gives_the_shader_of_the_same_asset() -> None:
    b = matdag.Builder()
    albedo = b.texture("albedo", FIXTURES / "paint.png", semantic="base_color")
    texel = b.sample_texture2d(albedo, b.sampler("linear"), uv=b.texcoord0())
    scuffed = b.lerp(0.3, t=b.parameter("wear", 0.3) * texel.a, b=0.9)
    graph = b.material(
        "painted_metal",
        permutation_budget=2,
        base_color=texel * b.parameter("tint", (0.8, 0.1, 0.1, 1)),
        roughness=b.select(b.switch("worn", reason="Far props skip it."), scuffed, 0.3),
    )
    expected = command("compile", PAINTED, "--set", "worn=true").decode()
    assert graph.with_parameters(worn=True).compile().wgsl == expected


def test_closures_are_distilled_and_lit() -> None:
    b = matdag.Builder()
    chalk = b.oren_nayar_diffuse_bsdf(color=(0.8, 0.4, 0.2))
    graph = b.material(bsdf=chalk)
    np.testing.assert_allclose(graph.eval()["base_color"], [0.8, 0.4, 0.2, 1], atol=0.02)
    lambert = np.array([0.8, 0.4, 0.2]) * math.cos(math.pi / 4) / math.pi
    np.testing.assert_allclose(graph.eval(shade=True, light=[1, 0, 1])["direct"], lambert, 1e-5)
    assert b.material(bsdf=b.dielectric_bsdf().over(chalk)).outputs["bsdf"].op == "layer"


def test_loops_externs_choices_and_custom_outputs() -> None:
    b = matdag.Builder()
    halved, total = b.repeat(
        32, lambda i, x, total: (x / 2, total + i), b.time(), 0, until=lambda i, x, total: x < 3
    )
    custom = {
        "halved": halved,
        "total": total,
        "depth": b.extern("scene_depth", 100, at=b.screen_uv()),
        "side": b.choice("side", ["left", "right"], "right") + 0,
    }
    graph = b.material(position_offset=b.normal() * 2, custom_outputs=custom)
    values = graph.eval(time=20)
    assert [values[name].tolist() for name in custom] == [2.5, 0 + 1 + 2, 100, 1]
    assert values["position_offset"].tolist() == [0, 0, 2]
    assert "scene_depth" in graph.compile().library
    assert "halved" not in b.material().outputs


def test_nodes_are_optimised_as_they_are_made() -> None:
    b = matdag.Builder()
    assert (b.constant(2) * (1, 2, 3)).value == (2, 4, 6)
    assert (b.parameter("k", 1) * 2).rate == "uniform"
    assert repr(b.texcoord0() * 1) == "<matdag.Expr float2: varying>"
    assert b.values(b.time() * 1).root.op == "time"
    plain = matdag.Builder(optimize=False)
    assert plain.values(plain.time() * 1).root.op == "multiply"


@pytest.mark.parametrize(
    ("mistake", "error", "words"),
    [
        (lambda b: b.texcoord0() + b.position(), matdag.Error, "float2"),
        (lambda b: b.texcoord0().z, matdag.Error, "float2"),
        (lambda b: b.texcoord0()[2], IndexError, "no lane 2"),
        (lambda b: b.time().sin(), AttributeError, r"builder\.sin"),
        (lambda b: b.sine(1), AttributeError, "did you mean `sin"),
        (lambda b: b.sin(1, 2), matdag.Error, "sin"),
        (lambda b: b.sin(), matdag.Error, "sin"),
        (lambda b: b.lerp(1, t=2), TypeError, r"takes \(a, b, t\)"),
        (lambda b: b.sin(1, x=2), TypeError, "twice"),
        (lambda b: b.sheen_bsdf(colour=1), matdag.Error, "did you mean `color`"),
        (lambda b: b.time() + "1", TypeError, "numbers"),
        (lambda b: b.time() + math.inf, ValueError, "finite"),
        (lambda b: b.constant([1, 2, 3, 4, 5]), ValueError, "1 to 4"),
        (lambda b: b.construct(), matdag.Error, "construct"),
        (lambda b: b.time() + matdag.Builder().time(), ValueError, "another builder"),
        (lambda b: 0 < b.time() < 1, TypeError, "no truth"),
        (lambda b: (b.parameter("k", 1), b.parameter("k", 2)), ValueError, "another way"),
        (lambda b: b.parameter("k", True, scope="vertex"), matdag.Error, "scope"),
        (lambda b: b.texture("k", ["a.png", "b.png"]), matdag.Error, "one image"),
        (lambda b: b.material(colour=1), TypeError, "base_color"),
        (lambda b: b.material(roughness=(1, 2)), matdag.Error, "must be float"),
        (lambda b: b.material(bsdf=1), matdag.Error, "must be bsdf"),
        (lambda b: b.material(base_color=b.light_direction()), matdag.Error, "light"),
        (lambda b: b.material(custom_outputs={"roughness": 1}), matdag.Error, "roughness"),
        (lambda b: b.material(custom_outputs={"x": b.sheen_bsdf()}), matdag.Error, "x|bsdf"),
        (lambda b: b.values(b.sheen_bsdf()), matdag.Error, "closure"),
        (lambda b: b.values(1, b.sheen_bsdf()), matdag.Error, "bsdf"),
        (lambda b: b.repeat(1 << 30, lambda i, x: x, 1), matdag.Error, "limit"),
        (lambda b: b.repeat(3, lambda i, x: (x, x), 1), matdag.Error, "float"),
        (lambda b: b.repeat(3, lambda i, x: 1 / 0, 1), ZeroDivisionError, "zero"),
        (lambda b: b.extern("no name", 1), matdag.Error, "no name"),
        (lambda b: (b.extern("f", 1), b.extern("f", 1, x=1)), ValueError, "other names or types"),
    ],
)
def test_a_mistake_raises_at_once_and_building_goes_on(
    mistake: Callable[[Any], object], error: type[Exception], words: str
) -> None:
    b = matdag.Builder()
    with pytest.raises(error, match=words):
        mistake(b)
    (doubled,) = b.repeat(3, lambda _, x: x * 2, b.time())
    assert b.values(doubled).eval(time=1)["value"] == 8


def test_a_builder_can_move_to_another_thread() -> None:
    b = matdag.Builder()
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(operator.mul, b.time(), 2).result().type == "float"


def test_a_deep_graph_needs_no_stack() -> None:
    b = matdag.Builder()
    x = b.time()
    for _ in range(5000):
        x = b.sin(x)
    assert len(b.values(x).root.walk()) == 5001


def test_a_dag_is_walked() -> None:
    graph = matdag.load(WOOD, provenance=True)
    assert [node.index for node in graph.nodes] == list(range(len(graph.nodes)))
    assert set(graph.root.walk()) == set(graph.nodes)
    for node in graph.nodes:
        assert list(node.arguments.values()) == node.operands
        assert all(own.index < node.index and node in own.users for own in node.operands)

    (grain,) = (node for node in graph.nodes if "grain" in node.origins)
    assert (grain.kind, grain.op, grain.type) == ("call", "smoothstep", "float")
    assert grain.arguments["high"].value == 1
    assert {node.parameter for node in grain.walk()} == {None, "rings"}
    assert grain in graph.outputs["base_color"].walk()
    assert repr(grain).startswith(f"<matdag.Node n{grain.index}: float = smoothstep(low: n")
    cut, named = graph.extract(grain), matdag.load(WOOD, output="grain")
    assert cut.root.structural_hash == named.root.structural_hash
    assert graph.explain("grain") == command("explain", WOOD, "grain").decode()
    assert graph.dump("dot") == command("dump", WOOD, "--format=dot", "--provenance").decode()
