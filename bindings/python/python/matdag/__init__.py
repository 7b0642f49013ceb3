"""A material compiler: graph assets, MaterialX, glTF and USD in; WGSL and reflection out.

    import matdag

    wgsl = matdag.compile("marble.mtlx").wgsl

`load` reads a file as a `Graph`, and a `Builder` makes one with Python's operators. A graph can be
walked, evaluated, baked, simplified, exported and compiled. A compiled `Material` has the shader,
and its `Instance` the bytes of a uniform buffer.

Bad input raises `Error`. Warnings go through the `warnings` module, as `MaterialWarning`.
"""

from ._builder import Builder, Expr, Operand
from ._diagnostics import Diagnostic, Error, MaterialNote, MaterialWarning
from ._experiment import Experiment, experiment
from ._files import compile, export, load, load_all, loads, material_names
from ._graph import Graph, Level, Simplified
from ._material import Instance, Material
from ._native import VERSION as __version__
from ._native import Node
from ._options import BuildOptions, CompileOptions, LoadOptions
from ._parameters import Parameter, Setting, Value
from ._points import Points
from ._rules import Rule, Rules, Verdict

__all__ = [
    "BuildOptions",
    "Builder",
    "CompileOptions",
    "Diagnostic",
    "Error",
    "Experiment",
    "Expr",
    "Graph",
    "Instance",
    "Level",
    "LoadOptions",
    "Material",
    "MaterialNote",
    "MaterialWarning",
    "Node",
    "Operand",
    "Parameter",
    "Points",
    "Rule",
    "Rules",
    "Setting",
    "Simplified",
    "Value",
    "Verdict",
    "__version__",
    "compile",
    "experiment",
    "export",
    "load",
    "load_all",
    "loads",
    "material_names",
]
