"""Reading and writing materials."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Unpack, cast

from . import _native
from ._diagnostics import warned
from ._graph import Graph
from ._material import Material
from ._options import (
    CompileOptions,
    FileOptions,
    LoadOptions,
    ReadOptions,
    StrPath,
    check,
    compile_options,
    import_options,
    is_instance_mode,
)


def _load(source: _native.Source, options: Mapping[str, Any]) -> Graph:
    graph = Graph(warned(source.load(import_options(options))))
    if "parameters" in options:
        graph = graph.with_parameters(options["parameters"])
    return graph.instantiate() if is_instance_mode(options) else graph


def load(path: StrPath, **options: Unpack[LoadOptions]) -> Graph:
    """Reads a graph asset, MaterialX, glTF, USD, a JSON dump or an instance asset."""
    check(options, LoadOptions.__optional_keys__)
    return _load(_native.Source.open(path), options)


def loads(
    contents: str | bytes, name: StrPath = "material.json", **options: Unpack[LoadOptions]
) -> Graph:
    """`load` for a file in memory.

    The extension of `name` tells the format, and includes and images are relative to its folder.
    """
    check(options, LoadOptions.__optional_keys__)
    data = contents.encode() if isinstance(contents, str) else contents
    return _load(_native.Source(name, data), options)


def load_all(path: StrPath, **options: Unpack[ReadOptions]) -> dict[str, Graph]:
    """All materials of a file by name, parsing it once. One that fails is a warning."""
    check(options, ReadOptions.__optional_keys__)
    graphs = warned(_native.Source.open(path).load_all(import_options(options)))
    return {graph.name(): Graph(graph) for graph in graphs}


def material_names(path: StrPath, **options: Unpack[ReadOptions]) -> list[str]:
    """The names of a file's materials, in its order. In USD a name is the prim's path."""
    check(options, ReadOptions.__optional_keys__)
    return _native.Source.open(path).material_names(import_options(options))


def compile(path: StrPath | Graph, **options: Unpack[FileOptions]) -> Material:
    """Reads a material as `load` does, and compiles it. It also takes a `.mdag` file or a graph."""
    if isinstance(path, Graph):
        return path.compile(**cast(CompileOptions, options))
    check(options, FileOptions.__optional_keys__)
    source = _native.Source.open(path)
    if cooked := source.cooked():
        if others := sorted(options.keys() - {"parameters"}):
            raise ValueError(f"a cooked material cannot be compiled with `{others[0]}`")
        return Material(cooked, None).instance(options.get("parameters")).to_material()
    graph = _load(source, options)._native
    return Material(warned(graph.compile(compile_options(options))), graph)


def export(
    graphs: Graph | Iterable[Graph],
    path: StrPath,
    *,
    size: int = 1024,
    mesh: StrPath | None = None,
) -> list[Path]:
    """`Graph.export` for any number of materials. Each of the meshes wears the one that it names.

    matdag.export(matdag.load_all("crate.usda").values(), "crate.glb", mesh="crate.usda")
    """
    if isinstance(graphs, Graph):
        return graphs.export(path, size=size, mesh=mesh)
    several = list(graphs)
    if not all(isinstance(graph, Graph) for graph in several):
        raise TypeError(
            "`export` takes graphs, such as those of `load` or `load_all(...).values()`"
        )
    scene = None if mesh is None else warned(_native.Source.open(mesh).scene(None))
    return warned(_native.export([graph._native for graph in several], path, size, scene))
