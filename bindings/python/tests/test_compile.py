import os
import shutil
import struct
from copy import copy
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from common import CORPUS, CRATE, FIXTURES, PAINTED, WOOD, command, printed

import matdag

quiet = pytest.mark.filterwarnings("ignore::matdag.MaterialWarning")

OWN_EXAMPLES = [
    *sorted(FIXTURES.glob("*.json")),
    *sorted(FIXTURES.glob("gallery/*.json")),
    *sorted(FIXTURES.glob("closures/*.json")),
    *sorted(FIXTURES.glob("looks/*.mtlx")),
    *sorted(FIXTURES.glob("three_ways/*")),
    *sorted(FIXTURES.glob("usd/*")),
    FIXTURES / "frozen/cooked-2.mdag",
    FIXTURES / "frozen/instance-1.json",
]


@quiet
@pytest.mark.parametrize("path", OWN_EXAMPLES, ids=lambda path: path.name)
def test_the_wgsl_is_the_commands(path: Path) -> None:
    assert matdag.compile(path).wgsl == command("compile", path).decode()


@quiet
def test_so_is_that_of_materialxs_examples() -> None:
    paths = sorted(CORPUS.rglob("*.mtlx"))
    assert len(paths) > 40, f"this test needs {CORPUS}"
    for path in paths:
        assert matdag.compile(str(path)).wgsl == command("compile", path).decode(), path


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"lighting": True}, "--lighting"),
        ({"mode": "instance"}, "--mode instance"),
        ({"optimize": False}, "--no-optimize"),
        ({"parameters": {"worn": True}}, "--set worn=true"),
        ({"hoisting": "share", "prefix": "my_"}, "--share --prefix my_"),
        ({"binding": "table", "texture_sets": 4}, "--binding table --texture-sets 4"),
        ({"sampling": "gradient"}, "--sampling gradient"),
        ({"fixed_layout": (4, 2)}, "--fixed-layout 4,2"),
        ({"view_group": 2, "material_group": 3}, "--view-group 2 --material-group 3"),
        ({"disable": ["fold", "rules"]}, "--disable fold,rules"),
    ],
)
def test_keywords_are_the_commands_flags(options: Any, flags: str) -> None:
    wgsl = matdag.compile(PAINTED, **options).wgsl
    assert wgsl == command("compile", PAINTED, *flags.split()).decode()
    assert wgsl != matdag.compile(PAINTED).wgsl


@quiet
def test_a_file_has_several_materials() -> None:
    names = command("list", CRATE).decode().split()
    assert matdag.material_names(CRATE) == list(matdag.load_all(CRATE)) == names
    assert matdag.load(CRATE, material="Steel").name == "/Crate/Looks/Steel"


def test_text_is_read_like_its_file() -> None:
    assert matdag.compile(matdag.loads(WOOD.read_text())).wgsl == matdag.compile(WOOD).wgsl
    gold = FIXTURES / "looks/gold.mtlx"
    assert matdag.loads(gold.read_bytes(), "x.mtlx").compile().wgsl == matdag.compile(gold).wgsl


def test_reflection_and_other_forms_are_the_commands() -> None:
    material, expected = matdag.compile(PAINTED), printed("reflect", PAINTED)
    assert material.reflection == expected
    assert material.hash == expected["hash"]
    assert material.library == command("compile", PAINTED, "--library").decode()
    assert material.translate("spirv") == command("compile", PAINTED, "--target", "spirv")
    vertex = command("compile", PAINTED, "--target", "glsl", "--entry", "vertex")
    assert material.translate("glsl", entry="vertex") == vertex.decode()
    material.validate()


def test_parameters_are_described() -> None:
    parameters = matdag.load(WOOD).parameters
    rings = parameters["rings"]
    assert (rings.default, rings.min, rings.max, rings.label) == (8, 1, 32, "Rings per unit")
    assert parameters["light"].default == (0.8, 0.5, 0.2)
    assert parameters["finish"].default == "polished"
    assert parameters["finish"].choices == ("raw", "polished")
    painted = matdag.compile(PAINTED).parameters
    assert painted["albedo"].files == ("paint.png",)
    assert painted["worn"].is_static


def test_a_cooked_material_is_the_same(tmp_path: Path) -> None:
    material, cooked = matdag.compile(WOOD), tmp_path / "wood.mdag"
    cooked.write_bytes(material.cook())
    assert command("compile", cooked).decode() == material.wgsl
    again = matdag.compile(cooked, parameters={"finish": "raw"})
    assert again.eval(position=[0, 0, 0])["roughness"] == np.float32(0.6)
    with pytest.raises(ValueError, match="cooked material cannot be compiled with `lighting`"):
        matdag.compile(cooked, lighting=True)


def test_an_instance_computes_its_uniforms() -> None:
    b = matdag.Builder()
    light = b.parameter("color", (1, 0.5, 0), color=True) * b.parameter("power", 1)
    lamp = b.material(emissive=light).compile().instance(power=4)
    assert struct.unpack_from("3f", lamp.uniforms) == (4, 2, 0)
    assert lamp.flush() == slice(0, len(lamp.uniforms))
    assert lamp.flush() is None

    lamp["color"] = "#00ff00"
    assert struct.unpack("3f", lamp.uniforms[lamp.flush() or slice(0)]) == (0, 4, 0)
    lamp["color"] = np.array([1, 2, 3])
    assert dict(lamp) == {"color": (1, 2, 3), "power": 4}
    del lamp["power"]
    assert lamp["power"] == 1


def test_a_child_follows_its_parent_and_a_copy_does_not() -> None:
    parent = matdag.compile(WOOD).instance(rings=2, finish="raw")
    child, twin = parent.child(rings=3), copy(parent)
    parent.update(rings=5, dark=0.5)
    child.inherit(parent)
    assert (child["rings"], child["finish"], child["dark"]) == (3, "raw", (0.5, 0.5, 0.5))
    assert twin["rings"] == 2


def test_a_switch_picks_a_variant() -> None:
    instance = matdag.compile(PAINTED).instance()
    instance["worn"] = True
    assert instance.wgsl == command("compile", PAINTED, "--set", "worn=true").decode()


def test_an_instance_is_evaluated_with_its_values_and_images(tmp_path: Path) -> None:
    instance = matdag.compile(PAINTED).instance(tint=1)
    assert instance["albedo"] == FIXTURES / "paint.png"
    before = instance.eval(uv=[0.3, 0.3])["base_color"]
    instance["albedo"] = shutil.copy(FIXTURES / "quad.png", tmp_path)
    graph = matdag.load(PAINTED, parameters={"tint": 1, "albedo": FIXTURES / "quad.png"})
    after = instance.eval(uv=[0.3, 0.3])["base_color"]
    assert after.tolist() == graph.eval(uv=[0.3, 0.3])["base_color"].tolist() != before.tolist()


def test_images_are_found_after_a_change_of_directory(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(FIXTURES)
    graph = matdag.load(PAINTED.name)
    monkeypatch.chdir(os.sep)
    assert np.ptp(graph.bake(8)["base_color"][..., 0]) > 0
