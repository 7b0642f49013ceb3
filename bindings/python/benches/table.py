"""The Python package against shadewire's, and against the same evaluation in Rust.

Rivals take turns, and each time is that of the fastest round. `run` starts this.
"""

import json
import math
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import shadewire

import matdag

CHECKOUT = Path(__file__).resolve().parents[3]
MODELS = ["standard_surface", "open_pbr_surface", "gltf_pbr", "surface_unlit", "surface"]
SIDE = 1000


def seconds(job: Callable[[], object], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        job()
    return (time.perf_counter() - start) / calls


def fastest(jobs: list[Callable[[], object]], rounds: int) -> list[float]:
    best = [math.inf] * len(jobs)
    for _ in range(rounds):
        for at, job in enumerate(jobs):
            # Batches of 2 ms are long enough for the clock, and some run undisturbed.
            best[at] = min(best[at], seconds(job, max(1, math.ceil(0.002 / best[at]))))
    return best


def ours(file: str, reflects: bool) -> object:
    material = matdag.compile(file)
    return material.wgsl, reflects and material.reflection


def theirs(file: str, reflects: bool) -> object:
    with open(file, encoding="utf-8") as text:
        ir = shadewire.mtlx.to_ir(text.read(), location=file, models=MODELS)
    compiled = shadewire.wgsl.compile(ir)
    return compiled.code, reflects and compiled.reflection


def both_accept(file: str) -> bool:
    try:
        ours(file, False)
        theirs(file, False)
    except (matdag.Error, shadewire.ShadewireError):
        return False
    return True


def compiling(files: list[str], reflects: bool, rounds: int) -> str:
    jobs = ours, theirs
    races = [fastest([partial(job, file, reflects) for job in jobs], rounds) for file in files]
    ratios = [other / own for own, other in races]
    own, other = (statistics.median(times) * 1e6 for times in zip(*races, strict=True))
    what = "The same, with the reflection as dictionaries" if reflects else "File to WGSL in Python"
    return (
        f"| {what}, the examples ({len(files)} files) | shadewire {shadewire.version()}'s package "
        f"| {statistics.median(ratios):.1f}× (lowest {min(ratios):.1f}×); "
        f"{own:.0f} µs against {other:.0f} µs | {'-' if reflects else '10×'} |"
    )


def evaluating(name: str, file: Path, profile: str, rounds: int) -> str:
    steps = np.arange(SIDE, dtype=np.float32) / np.float32(SIDE)
    u, v = np.meshgrid(steps, steps)
    uv, position = np.stack([u, v], -1), np.stack([u, v, u], -1)
    job = partial(matdag.load(file).eval, uv=uv, position=position)
    first = next(iter(job().values())).sum(dtype=np.float64)

    command = ["cargo", "bench", "--quiet", "--profile", profile, "--bench", "evaluate", "--", file]
    python = points = arrays = math.inf
    for _ in range(rounds):
        rust = json.loads(subprocess.check_output([str(own) for own in command], cwd=CHECKOUT))
        if not math.isclose(rust["sum_of_first_result"], first, rel_tol=1e-9):
            sys.exit(f"{name}: Rust and Python have not computed the same")
        points = min(points, rust["seconds_from_points"])
        arrays = min(arrays, rust["seconds_from_arrays"])
        python = min(python, *(seconds(job, 1) for _ in range(3)))
    return (
        f"| `eval` of a million points from NumPy: {name} | the faster way in Rust "
        f"| {python / min(points, arrays):.2f}× the time; {python * 1e3:.0f} ms against "
        f"{arrays * 1e3:.0f} ms from arrays and {points * 1e3:.0f} ms from `Point`s | 1.3× |"
    )


def main() -> None:
    examples, profile = Path(sys.argv[1]) / "corpus/materialx-examples", sys.argv[2]
    is_trial = profile == "dev"
    warnings.simplefilter("ignore", matdag.MaterialWarning)
    files = [file for file in map(str, sorted(examples.rglob("*.mtlx"))) if both_accept(file)]
    print("| What | Against | Measured | Required |\n|---|---|---|---|")
    for reflects in False, True:
        print(compiling(files, reflects, 1 if is_trial else 15), flush=True)
    materials = {
        "rings of wood": CHECKOUT / "fixtures/procedural.json",
        "marble": examples / "StandardSurface/standard_surface_marble_solid.mtlx",
        "brick": examples / "StandardSurface/standard_surface_brick_procedural.mtlx",
    }
    for name, file in list(materials.items())[: 1 if is_trial else None]:
        print(evaluating(name, file, profile, 1 if is_trial else 5), flush=True)


if __name__ == "__main__":
    main()
