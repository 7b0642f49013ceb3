"""NumPy's arrays on their way to and from the evaluator."""

import math
from collections.abc import Mapping
from typing import Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._parameters import Parameter

Arrays: TypeAlias = dict[str, NDArray[Any]]
Images: TypeAlias = Mapping[str, ArrayLike]
Floats: TypeAlias = NDArray[np.float32]


class Points(TypedDict, total=False):
    """Where a material is evaluated, in world space. A vector's lanes are the last axis."""

    uv: ArrayLike
    """The origin is at the top left."""
    uv1: ArrayLike
    uv2: ArrayLike
    uv3: ArrayLike
    screen_uv: ArrayLike
    position: ArrayLike
    normal: ArrayLike
    tangent: ArrayLike
    """Three lanes, or four with the handedness."""
    color: ArrayLike
    """Three lanes, or four with alpha."""
    color1: ArrayLike
    view: ArrayLike
    """The position of the camera."""
    camera_forward: ArrayLike
    camera_up: ArrayLike
    light: ArrayLike
    """The direction to a light."""
    time: ArrayLike
    frame: ArrayLike
    front_facing: ArrayLike
    instance_index: ArrayLike
    object_to_world: ArrayLike
    """A 4 by 4 or 3 by 4 matrix whose last column is the origin."""


_SCALARS = frozenset(["time", "frame", "front_facing", "instance_index"])
_DTYPES: dict[str, type] = {"bool": np.bool_, "int": np.int32}


def _with_lanes(name: str, given: object, is_scalar: bool) -> Floats:
    array = np.asarray(given)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"`{name}` takes real numbers, not {array.dtype}")
    # What overflows is refused as infinite.
    with np.errstate(over="ignore"):
        floats = array.astype(np.float32, copy=False)
    return floats[..., np.newaxis] if is_scalar or floats.ndim == 0 else floats


def _field(name: str, given: object) -> Floats:
    array = _with_lanes(name, given, name in _SCALARS)
    if name != "object_to_world":
        return array
    if array.shape[-2:] not in [(4, 4), (3, 4)]:
        raise ValueError(f"`object_to_world` takes matrices, not the shape {array.shape}")
    return array.swapaxes(-1, -2).reshape(*array.shape[:-2], 4 * array.shape[-2])


def _attribute(name: str, given: object, parameters: Mapping[str, Parameter]) -> Floats:
    types = {own.type for own in parameters.values() if own.attribute == name}
    if not types:
        raise ValueError(f"the material has no vertex attribute `{name}`")
    return _with_lanes(name, given, types == {"float"})


def _rows(arrays: Mapping[str, Floats], shape: tuple[int, ...]) -> list[tuple[str, Floats]]:
    """A row for each point, or one for all. Contiguous 32-bit floats are not copied."""
    rows = []
    for name, array in arrays.items():
        width = array.shape[-1]
        whole = array if array.size == width else np.broadcast_to(array, (*shape, width))
        flat = whole.reshape(math.prod(whole.shape[:-1]), width)
        rows.append((name, np.require(flat, requirements=("C", "A"))))
    return rows


def evaluate(
    evaluator: _native.Evaluator,
    points: Mapping[str, object],
    attributes: Mapping[str, ArrayLike],
    parameters: Mapping[str, Parameter],
) -> Arrays:
    fields = {name: _field(name, given) for name, given in points.items()}
    named = {name: _attribute(name, given, parameters) for name, given in attributes.items()}
    shapes = {name: array.shape[:-1] for name, array in [*fields.items(), *named.items()]}
    try:
        shape = np.broadcast_shapes(*shapes.values())
    except ValueError:
        raise ValueError(f"the points do not broadcast to one shape: {shapes}") from None
    flat = evaluator.evaluate(math.prod(shape), _rows(fields, shape), _rows(named, shape))
    return results(evaluator, flat, shape)


def results(evaluator: _native.Evaluator, flat: list[Floats], shape: tuple[int, ...]) -> Arrays:
    """Views of the evaluator's results, by name. One that is uniform is not repeated in memory."""
    count = len(flat)
    names = evaluator.names() or (["value"] if count == 1 else [f"value{n}" for n in range(count)])
    arrays: Arrays = {}
    for name, (ty, width), numbers in zip(names, evaluator.types(), flat, strict=True):
        lanes = (width,) if width > 1 else ()
        typed: NDArray[Any] = numbers.astype(_DTYPES.get(ty, np.float32), copy=False)
        if typed.size == math.prod(shape) * width:
            arrays[name] = typed.reshape(shape + lanes)
        else:
            arrays[name] = np.broadcast_to(typed.reshape(lanes), shape + lanes)
    return arrays


def layers(images: Images | None) -> list[tuple[str, list[NDArray[Any]]]]:
    """For each texture, its layers as RGBA."""
    return [(name, list(_rgba(name, image))) for name, image in (images or {}).items()]


def _rgba(name: str, image: ArrayLike) -> NDArray[Any]:
    array: NDArray[Any] = np.asarray(image)
    if array.dtype.kind == "f":
        array = array.astype(np.float32, copy=False)
    elif array.dtype not in (np.uint8, np.uint16):
        raise TypeError(f"the image of `{name}` must be uint8, uint16 or float, not {array.dtype}")
    if array.ndim == 2:
        array = array[..., np.newaxis]
    if array.ndim not in (3, 4) or array.shape[-1] not in (1, 3, 4):
        raise ValueError(
            f"the image of `{name}` must be ([layers,] height, width, 1 or 3 or 4 channels),"
            f" not {array.shape}"
        )
    if array.shape[-1] < 4:
        opaque = 1 if array.dtype.kind == "f" else np.iinfo(array.dtype).max
        rgba = np.full((*array.shape[:-1], 4), opaque, array.dtype)
        rgba[..., :3] = array
        array = rgba
    return np.require(array if array.ndim == 4 else array[np.newaxis], requirements=("C", "A"))
