"""Compiled materials and their instances."""

import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, overload

from . import _native
from ._options import StrPath
from ._parameters import Parameter, Setting, Value, as_text, by_name
from ._values import Evaluable


class Material(Evaluable):
    """A compiled material or lambda, from `matdag.compile` or `Graph.compile`.

    Its shader is that of the variant which the defaults of its static switches pick.
    """

    __module__ = "matdag"

    def __init__(self, native: _native.Material, graph: _native.Graph | None) -> None:
        super().__init__()
        self._native = native
        self._graph = graph

    @property
    def name(self) -> str:
        """The authored name."""
        return self._native.name()

    @property
    def wgsl(self) -> str:
        """The complete WGSL module."""
        return self._native.wgsl()

    @property
    def library(self) -> str:
        """The module without its entry points, for an engine to add its own."""
        return self._native.library()

    @property
    def hash(self) -> str:
        """Equal for materials that can share a shader."""
        return self._native.hash()

    @cached_property
    def reflection(self) -> dict[str, Any]:
        """Parameters, bindings, variants and costs, as `matdag reflect` prints them."""
        reflection: dict[str, Any] = json.loads(self._native.reflection())
        return reflection

    @cached_property
    def parameters(self) -> Mapping[str, Parameter]:
        """The parameters by name, used or not."""
        return by_name(self._native.parameters())

    def validate(self) -> None:
        """Has naga check the module, which takes far longer than compiling it."""
        self._native.validate()

    @overload
    def translate(
        self, target: Literal["spirv"], *, entry: str = ..., host: StrPath | None = ...
    ) -> bytes: ...

    @overload
    def translate(
        self,
        target: Literal["wgsl", "hlsl", "msl", "glsl"],
        *,
        entry: str = ...,
        host: StrPath | None = ...,
    ) -> str: ...

    def translate(
        self, target: str, *, entry: str = "fragment", host: StrPath | None = None
    ) -> str | bytes:
        """The validated module in another language.

        GLSL holds only the one `entry` point. `host` is WGSL with an engine's own entry points.
        """
        source = None if host is None else _native.Source.open(host)
        code = self._native.translate(target, entry, source)
        return code if target == "spirv" else code.decode()

    def cook(self) -> bytes:
        """The contents of a `.mdag` file, which an engine loads without compiling."""
        return self._native.cook()

    def instance(
        self, values: Mapping[str, Setting] | None = None, /, **more: Setting
    ) -> "Instance":
        """An instance with these values, and otherwise the defaults."""
        instance = Instance(self._native.instance(), self)
        instance.update(values, **more)
        return instance

    def _native_graph(self) -> _native.Graph:
        return self._graph or self._native.lift()

    def __repr__(self) -> str:
        return f"<matdag.Material {self.name!r}: {len(self.parameters)} parameters, {self.hash}>"


class Instance(Evaluable, Mapping[str, Any]):
    """Values for a material's parameters, by name, and the bytes of its uniform buffer.

    An edit compiles nothing. A parameter has the instance's own value, else the parent's, else the
    default; `del instance[name]` forgets the instance's own.
    """

    __module__ = "matdag"

    def __init__(self, native: _native.Instance, material: Material) -> None:
        super().__init__()
        self._native = native
        self._material = material
        self._dirty: slice | None = None

    @property
    def material(self) -> Material:
        """The compiled material."""
        return self._material

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        """The material's parameters."""
        return self._material.parameters

    @property
    def wgsl(self) -> str:
        """The module of the variant that its static switches pick."""
        return self._native.wgsl()

    @property
    def uniforms(self) -> bytes:
        """The contents of the uniform buffer, for the present values."""
        self._compute()
        return self._native.uniforms()

    def flush(self) -> slice | None:
        """The part of `uniforms` that has changed since the last flush; at first all of it."""
        self._compute()
        dirty, self._dirty = self._dirty, None
        return dirty

    def _compute(self) -> None:
        if changed := self._native.flush():
            earlier = self._dirty or slice(*changed)
            # Another variant may have a shorter buffer.
            stop = min(max(earlier.stop, changed[1]), len(self._native.uniforms()))
            self._dirty = slice(min(earlier.start, changed[0]), stop)

    def __getitem__(self, name: str) -> Value | str | Path | tuple[Path, ...] | None:
        """A texture gives the path of its image, or those of its layers; an enum its name."""
        parameter = self.parameters[name]
        if parameter.is_texture:
            images = self._native.images(name)
            return images[0] if len(images) == 1 else tuple(images) or None
        value = self._native.value(name)
        return parameter.choices[value] if parameter.choices and isinstance(value, int) else value

    def __setitem__(self, name: str, value: Setting) -> None:
        self._native.set(name, as_text(self.parameters.get(name), value))
        self._evaluators.clear()

    def __delitem__(self, name: str) -> None:
        self._native.reset(self.parameters[name].name)
        self._evaluators.clear()

    def __iter__(self) -> Iterator[str]:
        return iter(self.parameters)

    def __len__(self) -> int:
        return len(self.parameters)

    def update(self, values: Mapping[str, Setting] | None = None, /, **more: Setting) -> None:
        """Sets several parameters."""
        for name, value in {**(values or {}), **more}.items():
            self[name] = value

    def child(self, values: Mapping[str, Setting] | None = None, /, **more: Setting) -> "Instance":
        """An instance of this instance, with these values of its own."""
        child = Instance(self._native.child(), self._material)
        child.update(values, **more)
        return child

    def inherit(self, parent: "Instance") -> None:
        """Takes the present values of `parent` where it has none of its own."""
        if parent is not self:
            self._native.inherit(parent._native)
            self._evaluators.clear()

    def to_material(self) -> Material:
        """The material with the present values as its defaults. Nothing is compiled."""
        graph = self._material._graph
        return Material(self._native.to_material(), graph and graph.with_values_of(self._native))

    def _native_graph(self) -> _native.Graph:
        return self.to_material()._native_graph()

    def __copy__(self) -> "Instance":
        copy = Instance(self._native.copy(), self._material)
        copy._dirty = slice(0, len(copy.uniforms))
        return copy

    def __repr__(self) -> str:
        return f"<matdag.Instance of {self._material.name!r}: {dict(self)}>"
