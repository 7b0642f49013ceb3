import io
import json
import multiprocessing
import shutil
import sys
import threading
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from common import CRATE, CUBE, FIXTURES, PAINTED, WOOD, command, printed

import matdag

quiet = pytest.mark.filterwarnings("ignore::matdag.MaterialWarning")
POINTS = FIXTURES / "conformance/points.json"


@quiet
@pytest.mark.parametrize("shade", [False, True])
@pytest.mark.parametrize("name", ["bumpy.json", "looks/marble.mtlx", "gallery/hologram.json"])
def test_values_are_the_commands_to_the_bit(name: str, shade: bool) -> None:
    points = json.loads(POINTS.read_text())
    columns: Any = {key: [point[key] for point in points] for key in points[0]}
    values = matdag.load(FIXTURES / name).eval(shade=shade, **columns)
    expected = printed("eval", FIXTURES / name, "--points", POINTS, *["--shade"] * shade)
    assert values.keys() == expected[0].keys()
    for key, array in values.items():
        rows = np.array([point[key] for point in expected], dtype=np.float32)
        np.testing.assert_array_equal(array.reshape(rows.shape), rows, key)


def test_points_broadcast() -> None:
    b = matdag.Builder()
    graph = b.material(emissive=(b.texcoord0() * b.time(), 1), roughness=0.25)
    uv, times = np.random.default_rng(1).random((3, 700, 2)), np.array([[1], [2], [4]])
    values = graph.eval(uv=uv[:, ::-1], time=times)
    expected = uv[:, ::-1].astype(np.float32) * times[..., np.newaxis]
    np.testing.assert_array_equal(values["emissive"][..., :2], expected)
    assert values["roughness"].shape == (3, 700)
    assert values["roughness"].strides == (0, 0)
    assert values["roughness"][2, 699] == 0.25
    assert graph.eval(uv=np.zeros((0, 2)))["emissive"].shape == (0, 3)
    assert graph.eval()["roughness"].shape == ()


def test_numpy_allocates_nothing_for_contiguous_floats() -> None:
    b = matdag.Builder()
    graph, uv = b.values(b.texcoord0() * 2), np.ones((100_000, 2), np.float32)
    tracemalloc.start()
    value = graph.eval(uv=uv, time=1)["value"]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < uv.nbytes / 4
    assert (value == 2).all()
    assert value.flags.writeable


def test_attributes_and_matrices() -> None:
    b = matdag.Builder()
    wet, flow = b.parameter("wet", 0.5, scope="vertex"), b.parameter("flow", (0, 0), scope="vertex")
    graph = b.values(wet * flow, b.object_origin())
    matrix = np.eye(4)
    matrix[:3, 3] = 1, 2, 3
    values = graph.eval(attributes={"wet": [1, 2], "flow": [3, 4]}, object_to_world=matrix)
    assert values["value0"].tolist() == [[3, 4], [6, 8]]
    assert values["value1"].tolist() == [[1, 2, 3]] * 2


def test_an_array_is_an_image() -> None:
    b = matdag.Builder()
    graph = b.values(b.sample_texture2d(b.texture("map"), b.sampler(), b.texcoord0()))
    image = np.random.default_rng(1).integers(256, size=(4, 4, 3), dtype=np.uint8)
    baked = graph.bake(4, images={"map": image})["value"]
    np.testing.assert_allclose(baked[..., :3], image / 255, atol=1e-6)
    grey = graph.eval(uv=[0.25, 0.5], images={"map": [[0.5, 2.0]]})["value"]
    assert grey.tolist() == [0.5, 0.5, 0.5, 1]


def test_a_bake_has_the_values_at_the_texels_centres() -> None:
    b = matdag.Builder()
    baked = b.material(emissive=(b.texcoord0(), 0), metallic=1).bake(32)
    centres = (np.arange(32) + 0.5) / 32
    np.testing.assert_array_equal(
        baked["emissive"][..., :2], np.dstack(np.meshgrid(centres, centres))
    )
    np.testing.assert_array_equal(baked["metallic"], np.ones((32, 32)))


def test_a_bake_on_a_mesh_lies_on_its_faces() -> None:
    b = matdag.Builder()
    normals = b.values(b.normal()).bake(32, mesh=CUBE, padding=0)["value"].reshape(-1, 3)
    seen = {tuple(own) for own in normals[~np.isnan(normals[:, 0])].round(3).tolist()}
    assert len(seen) == 6


def same_files(one: Path, other: Path) -> bool:
    files = [{file.name: file.read_bytes() for file in own.iterdir()} for own in (one, other)]
    return bool(files[0]) and files[0] == files[1]


@quiet
def test_baked_files_are_the_commands(tmp_path: Path) -> None:
    asset = matdag.load(WOOD).bake_to(tmp_path / "ours", 16, format="png16", samples=2)
    command("bake", WOOD, "-o", tmp_path / "cli", *["--size=16", "--format=png16", "--samples=2"])
    assert asset == tmp_path / "ours/procedural.baked.json"
    assert same_files(tmp_path / "ours", tmp_path / "cli")


@quiet
@pytest.mark.parametrize("name", ["out.mtlx", "out.gltf", "out.glb", "out.json"])
def test_exported_files_are_the_commands(name: str, tmp_path: Path) -> None:
    for _ in range(2):
        written = matdag.load(PAINTED).export(tmp_path / "ours" / name, size=8)
    command("export", PAINTED, "-o", tmp_path / "cli" / name, "--size=8")
    assert written[-1] == tmp_path / "ours" / name
    assert same_files(tmp_path / "ours", tmp_path / "cli")


@quiet
def test_a_stage_is_exported_with_its_geometry(tmp_path: Path) -> None:
    matdag.export(matdag.load_all(CRATE).values(), tmp_path / "ours/out.glb", mesh=CRATE, size=8)
    command("export", CRATE, "-o", tmp_path / "cli/out.glb", "--size=8")
    assert same_files(tmp_path / "ours", tmp_path / "cli")


def test_an_export_spares_its_source(tmp_path: Path) -> None:
    source = shutil.copy(WOOD, tmp_path)
    with pytest.raises(matdag.Error, match="overwrite"):
        matdag.load(source).export(source)
    assert Path(source).read_bytes() == WOOD.read_bytes()


def test_a_picture_follows_an_instance() -> None:
    b = matdag.Builder()
    paint = b.oren_nayar_diffuse_bsdf(color=b.parameter("tint", (0.8, 0.05, 0.05)))
    instance = b.material(bsdf=paint).compile().instance()
    assert instance.picture(9).shape == (9, 9, 3)
    assert instance.picture(9)[4, 4].argmax() == 0
    instance["tint"] = 0.05, 0.05, 0.8
    assert instance.picture(9)[4, 4].argmax() == 2


def test_a_notebook_gets_a_png() -> None:
    b = matdag.Builder()
    for shown in b.material(surface_color=(1, 0, 0)).compile(), b.texcoord0():
        png = io.BytesIO(shown._repr_png_() or b"")
        assert png.read(8) == b"\x89PNG\r\n\x1a\n"
        assert png.read(16)[8:] == (192).to_bytes(4) * 2
    assert b.sampler()._repr_png_() is None


def long_chain() -> matdag.Graph:
    b = matdag.Builder()
    x = b.texcoord0().x
    for _ in range(300):
        x = b.sin(x)
    return b.material(roughness=x)


@pytest.mark.parametrize(
    "call",
    [
        lambda graph, uv: graph.eval(uv=uv),
        lambda graph, _: graph.bake(8),
        lambda graph, _: graph.compile(),
    ],
)
def test_a_long_call_lets_other_threads_run(call: Callable[[matdag.Graph, Any], object]) -> None:
    graph, uv, ticks, done = long_chain(), np.zeros((64, 2), np.float32), [0], threading.Event()

    def tick() -> None:
        while not done.is_set():
            ticks[0] += 1
            time.sleep(0)

    # With no forced switches, the other thread runs only while this one has let go of the GIL.
    call(graph, uv)
    interval, other = sys.getswitchinterval(), threading.Thread(target=tick)
    sys.setswitchinterval(1000)
    try:
        other.start()
        before = ticks[0]
        has_run = any(call(graph, uv) and ticks[0] > before for _ in range(200))
    finally:
        done.set()
        sys.setswitchinterval(interval)
        other.join()
    assert has_run


def bake_sum() -> float:
    return float(matdag.load(PAINTED).bake(40)["base_color"].sum())


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_can_bake() -> None:
    expected = bake_sum()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(bake_sum).get(timeout=120) == expected
