import pickle
import random
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from common import CRATE, FIXTURES, PAINTED, WOOD

import matdag

TYPO = """{ "version": 1, "shading_model": "unlit",
  "outputs": { "surface_color": { "op": "vertex_colour" } } }"""


def test_an_error_carries_its_diagnostics() -> None:
    with pytest.raises(matdag.Error, match=r"^typo\.json:2:\d+: error\[unknown-op\]") as caught:
        matdag.loads(TYPO, "typo.json")
    (first,) = caught.value.diagnostics
    assert (first.severity, first.code, first.file) == ("error", "unknown-op", "typo.json")
    assert (first.line, first.column) == (2, TYPO.splitlines()[1].index('"vertex_colour"') + 1)
    assert first.suggestion == "vertex_color"
    assert pickle.loads(pickle.dumps(caught.value)).diagnostics == (first,)


def test_a_warning_names_the_callers_line() -> None:
    graph = matdag.loads(PAINTED.read_text(), "elsewhere/painted.json")
    with pytest.warns(matdag.MaterialWarning, match="paint.png") as caught:
        graph.eval()
    assert caught[0].filename == __file__
    assert isinstance(caught[0].message, matdag.MaterialWarning)
    assert caught[0].message.diagnostic.code == "image"


def test_a_note_is_a_kind_of_warning() -> None:
    with pytest.warns(matdag.MaterialNote, match="taking the first"):
        matdag.load(CRATE)


def test_a_broken_material_stops_no_other(tmp_path: Path) -> None:
    def material(name: str, shader: str) -> str:
        return f"""<{shader} name="s{name}" type="surfaceshader"/>
            <surfacematerial name="{name}" type="material">
            <input name="surfaceshader" type="surfaceshader" nodename="s{name}"/>
            </surfacematerial>"""

    path = tmp_path / "two.mtlx"
    both = material("bad", "nonsense") + material("good", "surface_unlit")
    path.write_text(f'<materialx version="1.39">{both}</materialx>')
    with pytest.warns(matdag.MaterialWarning, match="`bad` is left out"):
        assert list(matdag.load_all(path)) == ["good"]


def wood() -> Any:
    """Untyped, for calls that a type checker would refuse."""
    return matdag.load(WOOD)


def compiled(**options: Any) -> Any:
    return matdag.compile(PAINTED, **options)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: matdag.compile("absent.mtlx"), matdag.Error, "absent.mtlx"),
        (lambda: matdag.compile(FIXTURES), matdag.Error, "fixtures"),
        (lambda: matdag.compile(""), matdag.Error, "io"),
        (lambda: matdag.compile(FIXTURES / "paint.png"), matdag.Error, "unknown-format"),
        (lambda: compiled(lightning=True), TypeError, "Did you mean 'lighting'"),
        (lambda: compiled(math="quick"), ValueError, "`fast`, `strict`"),
        (lambda: compiled(mode="object"), ValueError, "`class` or `instance`"),
        (lambda: compiled(disable="cse"), TypeError, "str"),
        (lambda: compiled(disable=["css"]), matdag.Error, "cse"),
        (lambda: compiled(prefix="1 2"), matdag.Error, "prefix"),
        (lambda: compiled(view_group=-1), OverflowError, "out of range"),
        (lambda: compiled(fixed_layout=(1, 2, 3)), matdag.Error, "layout"),
        (lambda: compiled(material="other"), matdag.Error, "no material `other`"),
        (lambda: compiled(rules="a: x => x"), TypeError, "matdag.Rules"),
        (lambda: compiled().instance(tnit=1), matdag.Error, "did you mean `tint`"),
        (lambda: compiled().instance(tint=(1, 2)), matdag.Error, "float4"),
        (lambda: compiled().instance(wear=np.nan), matdag.Error, "nan"),
        (lambda: compiled().instance(wear=None), TypeError, "None"),
        (lambda: compiled().instance(albedo=0.5), TypeError, "paths of images"),
        (lambda: compiled().instance()["tnit"], KeyError, "tnit"),
        (lambda: compiled().translate("cg"), ValueError, "hlsl"),
        (lambda: compiled().eval(images={"albedo": np.zeros((0, 4, 3))}), matdag.Error, "image"),
        (lambda: compiled().eval(images={"albedo": np.zeros(4)}), ValueError, "height"),
        (lambda: compiled().eval(images={"wear": np.zeros((2, 2))}), matdag.Error, "wear"),
        (lambda: wood().eval(positions=[0, 0, 0]), TypeError, "Did you mean 'position'"),
        (lambda: wood().eval(uv=np.zeros((5, 3))), matdag.Error, "takes 2 numbers a point, not 3"),
        (lambda: wood().eval(uv=np.zeros((5, 0))), matdag.Error, "not 0"),
        (lambda: wood().eval(uv=np.zeros((5, 2)), time=np.zeros(4)), ValueError, "broadcast"),
        (lambda: wood().eval(uv=[[0, 0], [1e99, 0]]), matdag.Error, "finite.*at point 1"),
        (lambda: wood().eval(normal=[[0, 0, 1], [0, 0, 0]]), matdag.Error, "direction, at point 1"),
        (lambda: wood().eval(uv=["a", "b"]), TypeError, "real numbers"),
        (lambda: wood().eval(object_to_world=np.zeros((3, 4))), matdag.Error, "inverse"),
        (lambda: wood().eval(attributes={"wet": 1}), ValueError, "no vertex attribute `wet`"),
        (lambda: wood().bake(0), matdag.Error, "size"),
        (lambda: wood().bake(16384), matdag.Error, "limit"),
        (lambda: wood().bake(8, mesh=WOOD), matdag.Error, "glTF and USD"),
        (lambda: wood().picture(1 << 20), matdag.Error, "size"),
        (lambda: wood().export("wood.fbx"), matdag.Error, "glb"),
        (lambda: wood().export("wood.glb", size=0), matdag.Error, "size"),
        (lambda: wood().extract(wood().root), ValueError, "another graph"),
        (lambda: wood().explain(), matdag.Error, "provenance"),
        (lambda: matdag.export([], "none.glb"), matdag.Error, "needs a material"),
    ],
)
def test_bad_input_raises(call: Callable[[], object], error: type[Exception], words: str) -> None:
    with pytest.raises(error, match=words):
        call()


@pytest.mark.parametrize(
    "name", ["procedural.json", "looks/marble.mtlx", "three_ways/tiles.gltf", "usd/crate.usdc"]
)
def test_a_damaged_file_gives_a_material_or_an_error(name: str) -> None:
    whole, chance = (FIXTURES / name).read_bytes(), random.Random(1)
    warnings.simplefilter("ignore", matdag.MaterialWarning)
    for _ in range(25):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole))] = chance.randrange(256)
        with suppress(matdag.Error):
            assert "fn evaluate_material" in matdag.loads(bytes(damaged), name).compile().wgsl
    with pytest.raises(matdag.Error):
        matdag.loads(whole[: len(whole) // 2], name)
