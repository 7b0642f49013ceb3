"""Comparing configurations of the optimiser."""

import json
import math
import os
from collections.abc import Iterable, Sequence
from typing import Any, Literal, Unpack

from . import _native
from ._diagnostics import warned
from ._graph import Graph
from ._options import (
    ExperimentOptions,
    StrPath,
    build_options,
    check,
    compile_options,
    import_options,
    is_instance_mode,
)


class Experiment(list[dict[str, Any]]):
    """A flat record for each material and configuration, as `pandas.DataFrame` takes them.

    `print` shows the totals, and a notebook shows the chart.
    """

    __module__ = "matdag"

    def __init__(self, native: _native.Experiment) -> None:
        super().__init__(json.loads(native.report("records")))
        self._native = native

    def report(self, format: Literal["table", "csv", "json", "svg"] = "table") -> str:
        """The experiment as `matdag experiment` writes it."""
        return self._native.report(format)

    def _repr_svg_(self) -> str:
        return self.report("svg")

    def __str__(self) -> str:
        return self.report()


def experiment(
    materials: StrPath | Graph | Iterable[StrPath | Graph],
    configurations: Sequence[str] = (),
    *,
    leave_one_out: Literal["rules", "groups"] | None = None,
    points: int = 64,
    seed: int = 0,
    tolerance: float = 1e-3,
    **options: Unpack[ExperimentOptions],
) -> Experiment:
    """Compiles files, folders and graphs under each configuration, and measures what it gains.

    A configuration is `none`, `cse`, `folding`, `strict`, `fast` or `aggressive`, with any changes:
    `"fast,-finish"`, or with a name `"mine=fast,+pythagoras"`. The default is the first five.
    `leave_one_out` compares each with itself less one rule, or one group, at a time. An error
    over `tolerance`, at so many random `points`, is blamed on a rule.

    A material that cannot be read is left out with a warning. A graph has been optimised already,
    unless it was made with `optimize=False`.
    """
    check(options, ExperimentOptions.__optional_keys__)
    if not 0 < points < 1 << 16 or not 0 <= tolerance < math.inf:
        raise ValueError("`points` must be from 1 to 65535, and `tolerance` finite and not below 0")
    settings = build_options(options), compile_options(options), is_instance_mode(options)
    native = _native.Experiment(configurations, leave_one_out, *settings, points, seed, tolerance)
    for material in [materials] if isinstance(materials, str | os.PathLike | Graph) else materials:
        if isinstance(material, Graph):
            native.run_graph(material._native)
        else:
            warned(native.run_path(material, import_options(options)))
    return Experiment(native)
