"""A material before it is compiled."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal, Unpack

from . import _native
from ._diagnostics import warned
from ._material import Material
from ._native import Node
from ._options import BuildOptions, CompileOptions, StrPath, build_options, check, compile_options
from ._parameters import Parameter, Setting, as_text, by_name
from ._values import Evaluable

Range = tuple[float, float]


class Graph(Evaluable):
    """The optimised DAG of a material, or of a lambda, which gives plain values.

    It comes from `matdag.load` or a `Builder`, and never changes: methods give new graphs.
    """

    __module__ = "matdag"

    def __init__(self, native: _native.Graph) -> None:
        super().__init__()
        self._native = native

    @property
    def name(self) -> str:
        """The authored name."""
        return self._native.name()

    @property
    def path(self) -> Path | None:
        """The file that it was read from."""
        return self._native.path()

    @property
    def is_material(self) -> bool:
        """Whether it is a material, and no lambda."""
        return self._native.is_material()

    @cached_property
    def parameters(self) -> Mapping[str, Parameter]:
        """The parameters by name, used or not."""
        return by_name(self._native.parameters())

    @cached_property
    def nodes(self) -> Sequence[Node]:
        """The nodes that the root reaches, each after its operands."""
        return tuple(self._native.nodes())

    @property
    def root(self) -> Node:
        """The last node, which reaches all others."""
        return self._native.root()

    @cached_property
    def outputs(self) -> Mapping[str, Node]:
        """The node of each of a material's outputs, ports and custom outputs."""
        return MappingProxyType(dict(self._native.outputs()))

    def with_parameters(
        self, values: Mapping[str, Setting] | None = None, /, **more: Setting
    ) -> Graph:
        """The graph with other defaults."""
        given = {**(values or {}), **more}.items()
        texts = [(name, as_text(self.parameters.get(name), value)) for name, value in given]
        return Graph(self._native.with_defaults(texts))

    def instantiate(self) -> Graph:
        """The graph with the defaults of its parameters baked in."""
        return Graph(self._native.instantiate())

    def lower(self) -> Graph:
        """The material with the arithmetic of its lighting in place of its closures."""
        return Graph(self._native.lower())

    def rebuild(self, **options: Unpack[BuildOptions]) -> Graph:
        """The graph built again under these options, such as further `rules`."""
        check(options, BuildOptions.__optional_keys__)
        return Graph(self._native.rebuild(build_options(options)))

    def extract(self, node: Node) -> Graph:
        """The lambda that computes one of its nodes."""
        return Graph(self._native.extract(node))

    def compile(self, **options: Unpack[CompileOptions]) -> Material:
        """Writes the shader of each variant."""
        check(options, CompileOptions.__optional_keys__)
        return Material(warned(self._native.compile(compile_options(options))), self._native)

    def export(self, path: StrPath, *, size: int = 1024, mesh: StrPath | None = None) -> list[Path]:
        """Writes `.mtlx`, `.gltf`, `.glb` or a graph asset, `.json`. Gives the files written.

        For glTF, what is no factor or plain texture is baked at `size`. It is put on a sphere, or
        on the geometry of `mesh`, a glTF or USD file.
        """
        scene = None if mesh is None else warned(_native.Source.open(mesh).scene(self.name))
        return warned(_native.export([self._native], path, size, scene))

    def simplify(
        self,
        max_error: float = 0.03,
        *,
        lit: bool = False,
        levels: int = 1,
        error_growth: float | None = None,
        footprint: float = 0.0,
        fixed: Sequence[str] = (),
        bake: int | None = None,
        vertex_spacing: float | None = None,
        uv: tuple[Range, Range] | None = None,
        position: tuple[Range, Range, Range] | None = None,
        time: Range | None = None,
        seed: int = 0,
    ) -> Simplified:
        """A cheaper graph, whose outputs differ by at most `max_error` in the mean.

        `lit` bounds the lit result instead. `footprint` is the size of a pixel. `levels` makes a
        chain of levels of detail, each with `error_growth` times the bound of the one before.
        Parameters stay editable unless they are `fixed`. `bake` lets costly patterns become images
        of that size, and `vertex_spacing`, the length of the mesh's edges, lets smooth work move
        to its vertices. The bound holds within `uv`, `position` and `time`, which have a
        `(low, high)` for each axis. The same `seed` gives the same graph.
        """
        bounds = max_error, lit, levels, error_growth, footprint
        ranges = uv, position, time
        options = _native.SimplifyOptions(*bounds, fixed, bake, vertex_spacing, *ranges, seed)
        return Simplified(warned(_native.Simplified.search(self._native, options)))

    def dump(
        self,
        format: Literal["text", "tree", "dot", "json"] = "text",
        *,
        stage: Literal["dag", "ir"] = "dag",
    ) -> str:
        """The DAG, or its instruction list, as `matdag dump` writes it."""
        return self._native.dump(stage, format)

    def explain(self, node: str | None = None) -> str:
        """What became of an authored node, or what each costs. It needs `provenance=True`."""
        return self._native.explain(node)

    def _native_graph(self) -> _native.Graph:
        return self._native

    def __repr__(self) -> str:
        kind = "material" if self.is_material else "lambda"
        counts = f"{self._native.node_count()} nodes, {len(self.parameters)} parameters"
        return f"<matdag.Graph {self.name!r}: a {kind} of {counts}>"


@dataclass(frozen=True, slots=True)
class Level:
    """One level of detail."""

    graph: Graph = field(repr=False)
    cost: int
    footprint: float
    """The size of a pixel from which it serves."""
    mean_error: float
    worst_error: float


class Simplified:
    """What `Graph.simplify` found. `print` shows which authored nodes went, and what each saved."""

    __module__ = "matdag"

    def __init__(self, native: _native.Simplified) -> None:
        self._native = native
        self.graph = Graph(native.graph())
        """The cheaper graph, with all its levels."""
        self.levels = tuple(Level(Graph(own), cost, *rest) for own, cost, rest in native.levels())
        """From the finest to the coarsest."""
        self.original_cost = native.original_cost()

    @cached_property
    def report(self) -> dict[str, Any]:
        """The report as data."""
        report: dict[str, Any] = json.loads(self._native.json())
        return report

    def chart(self) -> str:
        """Cost against error, with pictures, as SVG."""
        return self._native.chart()

    def _repr_svg_(self) -> str:
        return self.chart()

    def __str__(self) -> str:
        return self._native.text()

    def __repr__(self) -> str:
        costs = ", ".join(str(level.cost) for level in self.levels)
        return f"<matdag.Simplified {self.graph.name!r}: cost {self.original_cost} to {costs}>"
