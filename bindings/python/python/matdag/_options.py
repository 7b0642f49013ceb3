"""The keyword arguments that several calls share."""

import difflib
import os
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from . import _native
from ._parameters import Setting
from ._rules import Rules

StrPath: TypeAlias = str | os.PathLike[str]


class RuleOptions(TypedDict, total=False):
    """What is added to the optimiser."""

    rules: Rules | Sequence[Rules]
    """Rules beside the built-in ones."""
    cost_model: StrPath
    """A file with the prices of ops."""


class BuildOptions(RuleOptions, total=False):
    """What the optimiser may do."""

    optimize: bool
    """`False` switches off CSE, folding, hoisting and all rules."""
    math: Literal["fast", "strict", "aggressive"]
    """What rules may assume about floats."""
    disable: Sequence[str]
    """Switches off `"cse"`, `"fold"`, `"hoist"`, all `"rules"`, groups or single rules."""
    enable: Sequence[str]
    """Switches them back on."""
    provenance: bool
    """Records what became of each authored node, for `Graph.explain` and `Node.origins`."""


class FormatOptions(TypedDict, total=False):
    """What some file formats leave open."""

    search_paths: Sequence[StrPath]
    """Folders with MaterialX includes and definitions, before `MATERIALX_SEARCH_PATH`."""
    variants: Mapping[str, str]
    """For sets of USD variants, the one to select."""
    srgb_textures: bool
    """Decodes MaterialX's sRGB images by texture format, and not in the shader."""


class ReadOptions(BuildOptions, FormatOptions, total=False):
    """How a file is read."""

    lighting: bool
    """Says that its own lighting will be used, so what the fixed surface loses is no warning."""


class LoadOptions(ReadOptions, total=False):
    """How a material is read."""

    material: str
    """The one to take from a file with several."""
    output: str
    """Takes one value in its place: a node of a graph asset, or a MaterialX output."""
    parameters: Mapping[str, Setting]
    """New defaults, as in `Graph.with_parameters`."""
    mode: Literal["class", "instance"]
    """Whether parameters stay editable, or are baked in."""


class RendererOptions(TypedDict, total=False):
    """What suits a shader to its renderer."""

    hoisting: Literal["uniforms", "off", "share"]
    """What is computed on the CPU; `"share"` adds constant outputs."""
    binding: Literal["uniform", "table"]
    """Where an instance's values are: in a uniform buffer, or in a row of a storage buffer."""
    texture_sets: int
    """With tables, makes each texture a binding array of this length."""
    fixed_layout: tuple[int, int] | tuple[int, int, int, int, int]
    """One layout for all materials: so many textures, [arrays, volumes, cubes,] and samplers."""
    sampling: Literal["implicit", "gradient"]
    """Where derivatives come from: neighbouring pixels, or the host."""
    prefix: str
    """Goes in front of every module-scope name."""
    view_group: int
    material_group: int


class CompileOptions(RendererOptions, total=False):
    """How a shader is written."""

    lighting: bool
    """Adds the material's own answer to light."""


class FileOptions(LoadOptions, RendererOptions, total=False):
    """How a file becomes a shader. `lighting` is as in `CompileOptions`."""


class ExperimentOptions(RuleOptions, FormatOptions, CompileOptions, total=False):
    """What all the configurations of an experiment share."""

    mode: Literal["class", "instance"]


def check(options: Collection[str], known: frozenset[str]) -> None:
    """Refuses a keyword that is not `known`, as Python would."""
    for name in options:
        if name not in known:
            hints = [
                f". Did you mean {own!r}?" for own in difflib.get_close_matches(name, known, 1)
            ]
            raise TypeError(f"unexpected keyword argument {name!r}{''.join(hints)}")


def pick(options: Mapping[str, Any], names: frozenset[str]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in names}


def build_options(options: Mapping[str, Any]) -> _native.BuildOptions:
    own = pick(options, BuildOptions.__optional_keys__)
    if "rules" in own:
        sets = own["rules"] if isinstance(own["rules"], list | tuple) else [own["rules"]]
        if not all(isinstance(rules, Rules) for rules in sets):
            raise TypeError("rules come from `matdag.Rules(text)` or `matdag.Rules.load(path)`")
        own["rules"] = [rules._source for rules in sets]
    return _native.BuildOptions(**own)


_IMPORT = FormatOptions.__optional_keys__ | {"material", "output", "lighting"}


def import_options(options: Mapping[str, Any]) -> _native.ImportOptions:
    own = pick(options, _IMPORT)
    if "variants" in own:
        own["variants"] = [f"{name}={choice}" for name, choice in dict(own["variants"]).items()]
    return _native.ImportOptions(build_options(options), **own)


def compile_options(options: Mapping[str, Any]) -> _native.CompileOptions:
    return _native.CompileOptions(**pick(options, CompileOptions.__optional_keys__))


def is_instance_mode(options: Mapping[str, Any]) -> bool:
    mode: str = options.get("mode", "class")
    if mode not in ("class", "instance"):
        raise ValueError(f"mode: unknown variant `{mode}`, expected `class` or `instance`")
    return mode == "instance"
