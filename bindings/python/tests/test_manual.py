import re
import shutil
from pathlib import Path
from typing import Any

import pytest
from common import FIXTURES, PACKAGE, command

import matdag


@pytest.mark.filterwarnings("ignore::matdag.MaterialWarning")
def test_the_manuals_examples_run(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    shutil.copytree(FIXTURES, tmp_path / "fixtures")
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (PACKAGE / "README.md").read_text(), re.DOTALL)
    assert examples
    names: dict[str, Any] = {}
    for example in examples:
        exec(example, names)


def test_the_package_is_typed_and_of_the_commands_version() -> None:
    folder = Path(matdag.__file__).parent
    assert (folder / "py.typed").exists()
    assert (folder / "_native.pyi").exists()
    assert command("--version").decode().split() == ["matdag", matdag.__version__]
