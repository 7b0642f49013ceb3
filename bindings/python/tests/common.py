"""The examples, and the `matdag` command that the package is compared with."""

import json
import subprocess
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).resolve().parents[1]
CHECKOUT = PACKAGE.parents[1]
FIXTURES = CHECKOUT / "fixtures"
CORPUS = CHECKOUT.parent / "shared/corpus/materialx-examples"
PAINTED = FIXTURES / "painted_metal.json"
WOOD = FIXTURES / "procedural.json"
CRATE = FIXTURES / "usd/crate.usda"
CUBE = FIXTURES / "meshes/cube.gltf"


def command(*arguments: object) -> bytes:
    """What the `matdag` on the path prints."""
    run = subprocess.run(["matdag", *map(str, arguments)], capture_output=True, check=False)
    assert run.returncode == 0, run.stderr.decode()
    return run.stdout


def printed(*arguments: object) -> Any:
    return json.loads(command(*arguments))
