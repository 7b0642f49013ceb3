"""Parameters, and the values that they can be given."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

Value: TypeAlias = bool | int | float | tuple[float, ...]
"""A boolean, a number or a vector."""

Setting: TypeAlias = ArrayLike | str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
"""What a parameter can be given: a number, a vector, a boolean, an enum's value, `"#rrggbb"` for a
colour, a matrix, or a texture's files. One number fills a vector."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Parameter:
    """A named input of a material."""

    name: str
    type: str
    """Such as `"float3"` or `"texture2d"`. An enum is an `"int"`."""
    default: Value | str | None = None
    """The name of an enum's value; `None` for a texture or a sampler."""
    scope: Literal["material", "object", "global", "vertex"]
    min: float | None
    max: float | None
    label: str | None
    group: str | None
    is_color: bool
    is_static: bool
    """Whether it is a static switch, which picks a variant."""
    attribute: str | None
    """The vertex attribute that it reads."""
    choices: tuple[str, ...] = ()
    """The values of an enum."""
    files: tuple[str, ...] = ()
    """The images of a texture, relative to the material's file."""

    @property
    def is_texture(self) -> bool:
        return self.type.startswith("texture")


def by_name(described: Iterable[dict[str, Any]]) -> Mapping[str, Parameter]:
    return MappingProxyType({fields["name"]: Parameter(**fields) for fields in described})


def file_names(files: object) -> list[str]:
    """One file or several, by names that hold in any folder."""
    several = files if isinstance(files, list | tuple) else [files]
    if not all(isinstance(file, str | os.PathLike) for file in several):
        raise TypeError(f"a texture takes the paths of images, not {type(files).__name__}")
    return [os.path.abspath(file) for file in several]


def as_text(parameter: Parameter | None, value: Setting) -> str:
    """The value as `--set` spells it. The library checks it against the parameter."""
    if parameter and parameter.is_texture:
        return ",".join(file_names(value))
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    numbers = np.asarray(value)
    if numbers.dtype.kind not in "biuf" or numbers.ndim > 2:
        raise TypeError(f"a parameter cannot be {value!r}")
    return ",".join(map(str, numbers.ravel(order="F").tolist()))
