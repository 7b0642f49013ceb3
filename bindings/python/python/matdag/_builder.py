"""Writing a graph with Python's operators."""

from __future__ import annotations

import difflib
import functools
import numbers
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._graph import Graph
from ._options import BuildOptions, StrPath, build_options, check
from ._parameters import Value, file_names

Operand: TypeAlias = "Expr | float | np.number[Any] | NDArray[Any] | Sequence[Operand]"
"""A node, a number, a boolean, or a sequence of them that makes a vector."""

_SIGNATURES = dict(_native.Builder.signatures())


def _operator(op: str, *, reflected: bool = False) -> Callable[[Expr, Operand], Expr]:
    def apply(self: Expr, other: Operand) -> Expr:
        return self.builder.call(op, *((other, self) if reflected else (self, other)))

    return apply


def _unary(op: str) -> Callable[[Expr], Expr]:
    return lambda self: self.builder.call(op, self)


class Expr:
    """A node in a `Builder`. Operators make further nodes, and a scalar fills a vector.

    It has `+ - * / % **`, `@` for the dot product, comparisons, `& | ^ ~` on booleans, `abs`,
    `round`, `math.floor`, `math.ceil` and `math.trunc`. `x.rgb` and `x[0]` pick lanes.
    """

    __module__ = "matdag"
    __slots__ = ("_handle", "builder")
    # Makes NumPy leave `array * expr` to this class.
    __array_ufunc__ = None

    def __init__(self, builder: Builder, handle: _native.Handle) -> None:
        self.builder = builder
        self._handle = handle

    @property
    def type(self) -> str:
        """Such as `"float3"` or `"bsdf"`."""
        return self.builder._native.describe(self._handle)[0]

    @property
    def rate(self) -> str:
        """`"constant"`, `"uniform"` or `"varying"`."""
        return self.builder._native.describe(self._handle)[2]

    @property
    def value(self) -> Value | None:
        """The value, if it is known already."""
        return self.builder._native.value(self._handle)

    __add__, __radd__ = _operator("add"), _operator("add", reflected=True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", reflected=True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", reflected=True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", reflected=True)
    __mod__, __rmod__ = _operator("modulo"), _operator("modulo", reflected=True)
    __pow__, __rpow__ = _operator("pow"), _operator("pow", reflected=True)
    __matmul__, __rmatmul__ = _operator("dot"), _operator("dot", reflected=True)
    __and__, __rand__ = _operator("and"), _operator("and", reflected=True)
    __or__, __ror__ = _operator("or"), _operator("or", reflected=True)
    __xor__, __rxor__ = _operator("xor"), _operator("xor", reflected=True)
    __lt__, __gt__ = _operator("less"), _operator("less", reflected=True)
    __le__, __ge__ = _operator("less_equal"), _operator("less_equal", reflected=True)
    __neg__, __invert__, __abs__ = _unary("negate"), _unary("not"), _unary("abs")
    __floor__, __ceil__ = _unary("floor"), _unary("ceil")
    __trunc__, __round__ = _unary("trunc"), _unary("round")

    def __pos__(self) -> Expr:
        return self

    def __floordiv__(self, other: Operand) -> Expr:
        return self.builder.call("floor", self / other)

    def __rfloordiv__(self, other: Operand) -> Expr:
        return self.builder.call("floor", self.builder.call("divide", other, self))

    def __eq__(self, other: Operand) -> Expr:  # type: ignore[override]
        return self.builder.call("equal", self, other)

    def __ne__(self, other: Operand) -> Expr:  # type: ignore[override]
        return ~(self == other)

    def __bool__(self) -> bool:
        raise TypeError(
            "a node has no truth until the shader runs: use `&`, `|`, `~` and `Builder.select`"
        )

    def over(self, base: Expr) -> Expr:
        """This BSDF as a layer over `base`."""
        return self.builder.call("layer_volume" if base.type == "vdf" else "layer", self, base)

    def __getattr__(self, letters: str) -> Expr:
        if not 0 < len(letters) <= 4 or (letters.strip("xyzw") and letters.strip("rgba")):
            hint = f"; call `builder.{letters}(...)`" if letters in _SIGNATURES else ""
            raise AttributeError(f"a node has no attribute {letters!r}{hint}", name=letters)
        return Expr(self.builder, self.builder._native.swizzle(self._handle, letters))

    def _lanes(self) -> str:
        return "xyzw"[: self.builder._native.describe(self._handle)[1]]

    def __getitem__(self, lanes: int | slice) -> Expr:
        try:
            letters = self._lanes()[lanes]
        except IndexError:
            raise IndexError(f"a {self.type} has no lane {lanes}") from None
        return Expr(self.builder, self.builder._native.swizzle(self._handle, letters))

    def __iter__(self) -> Iterator[Expr]:
        return (self[lane] for lane in range(len(self._lanes())))

    def __repr__(self) -> str:
        return f"<matdag.Expr {self.type}: {self.rate if self.value is None else self.value}>"

    def _repr_png_(self) -> bytes | None:
        """A notebook shows a value over UV space, and a BSDF on a ball."""
        if self.type == "bsdf":
            return self.builder.material(bsdf=self)._repr_png_()
        return self.builder.values(self)._repr_png_() if self._lanes() else None


class Builder:
    """Makes graphs node by node, and optimises as it goes. A mistake raises at its own line.

        b = matdag.Builder()
        stripes = b.sin(b.texcoord0().x * b.parameter("count", 40)) > 0
        graph = b.material("zebra", base_color=b.select(stripes, 0.9, 0.05))

    Every op of a graph asset is a method, with its arguments in order or by name: `b.position()`,
    `b.lerp(a, b, t=0.5)`, `b.dielectric_bsdf(ior=1.45)`. `dir(b)` lists them.
    """

    __module__ = "matdag"

    def __init__(self, **options: Unpack[BuildOptions]) -> None:
        check(options, BuildOptions.__optional_keys__)
        self._native = _native.Builder(build_options(options))
        self._declared: dict[str, tuple[tuple[object, ...], Expr]] = {}
        self._externs: dict[str, object] = {}

    def _handle(self, operand: object) -> _native.Handle:
        if isinstance(operand, Expr):
            if operand.builder is not self:
                raise ValueError("the node comes from another builder")
            return operand._handle
        if isinstance(operand, list | tuple) and any(isinstance(own, Expr) for own in operand):
            return self._native.apply("construct", [self._handle(own) for own in operand])
        return self._native.constant(_literal(operand))

    def _named(self, operands: Mapping[str, Operand]) -> list[tuple[str, _native.Handle]]:
        return [(name, self._handle(operand)) for name, operand in operands.items()]

    def constant(self, value: Operand) -> Expr:
        """A number, a boolean or a vector as a node."""
        return Expr(self, self._handle(value))

    def call(self, op: str, /, *arguments: Operand, **named: Operand) -> Expr:
        """Calls an op by its name. The inputs that a closure is not given have their defaults."""
        names = _signature(op, ValueError)
        if twice := named.keys() & names[: len(arguments)]:
            raise TypeError(f"`{op}` is given `{twice.pop()}` twice")
        if _native.Builder.is_closure(op) and len(arguments) <= len(names):
            inputs = self._named({**dict(zip(names, arguments, strict=False)), **named})
            return Expr(self, self._native.closure(op, inputs))
        rest = names[len(arguments) :][: len(named)]
        if named.keys() != set(rest):
            raise TypeError(f"`{op}` takes ({', '.join(names)})")
        operands = [*arguments, *(named[name] for name in rest)]
        return Expr(self, self._native.apply(op, [self._handle(own) for own in operands]))

    def __getattr__(self, op: str) -> Callable[..., Expr]:
        names = _signature(op, AttributeError)
        method = functools.partial(self.call, op)
        method.__doc__ = f"{op}({', '.join(names)})"
        return method

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_SIGNATURES]

    def _declare(self, declare: Callable[..., _native.Handle], name: str, *details: object) -> Expr:
        """The same declaration gives the same node, so a notebook's cell can run again."""
        details = (declare.__name__, *details)
        if name not in self._declared:
            self._declared[name] = details, Expr(self, declare(name, *details[1:]))
        earlier, node = self._declared[name]
        if earlier != details:
            raise ValueError(f"the parameter `{name}` has been declared in another way")
        return node

    def parameter(
        self,
        name: str,
        default: float | Sequence[float] | NDArray[Any],
        *,
        color: bool = False,
        min: float | None = None,
        max: float | None = None,
        label: str | None = None,
        group: str | None = None,
        scope: Literal["material", "object", "global", "vertex"] = "material",
    ) -> Expr:
        """A float, a vector or a boolean that an instance can change."""
        details = _literal(default), scope, color, (min, max), label, group
        return self._declare(self._native.parameter, name, *details)

    def choice(self, name: str, values: Sequence[str], default: str | None = None) -> Expr:
        """An enum parameter. The node is the index of its value."""
        if isinstance(values, str) or not values or (default is not None and default not in values):
            raise ValueError(f"`{name}` needs a list of values, with its default among them")
        index = 0 if default is None else values.index(default)
        return self._declare(self._native.choice, name, list(values), index)

    def switch(self, name: str, default: bool = False, *, reason: str | None = None) -> Expr:
        """A boolean that is bound at compile time. The material needs a `permutation_budget`."""
        return self._declare(self._native.switch, name, default, reason)

    def texture(
        self,
        name: str,
        files: StrPath | Sequence[StrPath] = (),
        *,
        semantic: str | None = None,
        shape: Literal["texture2d", "texture2d_array", "texture3d", "texture_cube"] = "texture2d",
    ) -> Expr:
        """A texture with an image, or one for each layer. `semantic="base_color"` makes it sRGB."""
        return self._declare(self._native.texture, name, file_names(files), shape, semantic)

    def sampler(
        self,
        name: str = "sampler",
        *,
        address: Literal["repeat", "mirror", "clamp"] = "repeat",
        filter: Literal["linear", "nearest"] = "linear",
    ) -> Expr:
        """A sampler, for `sample_texture2d` and its like."""
        return self._declare(self._native.sampler, name, address, filter)

    def extern(self, name: str, fallback: Operand, /, **arguments: Operand) -> Expr:
        """Calls a function that the host's WGSL defines. Without a host it is `fallback`."""
        inputs, otherwise = self._named(arguments), self.constant(fallback)
        signature = [(key, Expr(self, own).type) for key, own in inputs], otherwise.type
        if self._externs.get(name, signature) != signature:
            raise ValueError(f"the extern `{name}` has been called with other names or types")
        call = Expr(self, self._native.call_extern(name, inputs, otherwise._handle))
        self._externs[name] = signature
        return call

    def repeat(
        self,
        count: int,
        body: Callable[..., Operand],
        /,
        *state: Operand,
        until: Callable[..., Operand] | None = None,
    ) -> tuple[Expr, ...]:
        """A loop in the shader, of at most `count` rounds. Gives the state after it.

        `body(index, *state)` gives the next state, as a tuple if there are several values, and
        `until(index, *state)` is asked before each round. Python calls each of them once.
        """

        def one_round(
            index: _native.Handle, handles: list[_native.Handle]
        ) -> tuple[_native.Handle | None, list[_native.Handle]]:
            arguments = [Expr(self, handle) for handle in [index, *handles]]
            stop = None if until is None else self._handle(until(*arguments))
            given = body(*arguments)
            values = given if len(state) > 1 and isinstance(given, tuple | list) else [given]
            return stop, [self._handle(value) for value in values]

        after = self._native.repeat(count, [self._handle(own) for own in state], one_round)
        return tuple(Expr(self, handle) for handle in after)

    def material(
        self,
        name: str = "material",
        *,
        blend_mode: str = "opaque",
        alpha_cutoff: float = 0.5,
        double_sided: bool = False,
        permutation_budget: int | None = None,
        custom_outputs: Mapping[str, Operand] | None = None,
        **outputs: Operand,
    ) -> Graph:
        """A material with the outputs of a graph asset, such as `base_color` and `roughness`.

        `surface_color` alone makes it unlit. With `bsdf`, the outputs that are left out are
        distilled from it. The builder can go on; each graph has the parameters declared so far.
        """
        written, custom = self._named(outputs), self._named(custom_outputs or {})
        properties = blend_mode, alpha_cutoff, double_sided, permutation_budget
        return Graph(self._native.material(name, written, custom, *properties))

    def values(self, first: Operand, /, *more: Operand, name: str = "values") -> Graph:
        """A lambda: a graph that gives these values, and is no material."""
        return Graph(self._native.values(name, [self._handle(own) for own in (first, *more)]))

    def __repr__(self) -> str:
        return f"<matdag.Builder with the parameters {sorted(self._declared)}>"


def _literal(value: object) -> bool | list[float]:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    lanes = value.tolist() if isinstance(value, np.ndarray) else value
    lanes = lanes if isinstance(lanes, list | tuple) else [lanes]
    if not all(isinstance(lane, numbers.Real) for lane in lanes):
        raise TypeError(f"a node is made of numbers and other nodes, not of {value!r}")
    return [float(lane) for lane in lanes]


def _signature(op: str, error: type[Exception]) -> list[str]:
    if op not in _SIGNATURES:
        hints = [
            f"; did you mean `{own}`?" for own in difflib.get_close_matches(op, _SIGNATURES, 1)
        ]
        raise error(f"there is no op `{op}`{''.join(hints)}")
    return _SIGNATURES[op]
