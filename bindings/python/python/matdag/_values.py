"""What can be asked of a graph, a material and an instance alike."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _points
from ._diagnostics import warned
from ._options import StrPath, check
from ._parameters import Parameter
from ._points import Arrays, Images, Points

_TERMS = ["direct", "ambient", "transmitted", "emitted", "opacity"]


class Evaluable(ABC):
    """Something that has values at points, and a picture."""

    def __init__(self) -> None:
        self._evaluators: dict[bool, _native.Evaluator] = {}

    @property
    @abstractmethod
    def parameters(self) -> Mapping[str, Parameter]:
        """The parameters by name, used or not."""

    @abstractmethod
    def _native_graph(self) -> _native.Graph: ...

    def _evaluator(self, images: Images | None, shade: bool = False) -> _native.Evaluator:
        """It is kept, so that files are decoded once."""
        if images or shade not in self._evaluators:
            evaluator = warned(self._native_graph().evaluator(shade, _points.layers(images)))
            return evaluator if images else self._evaluators.setdefault(shade, evaluator)
        return self._evaluators[shade]

    def _bake_options(
        self, size: int, samples: int, mesh: StrPath | None, padding: int
    ) -> _native.BakeOptions:
        name = self._native_graph().name()
        scene = None if mesh is None else warned(_native.Source.open(mesh).scene(name))
        return _native.BakeOptions(size, samples, padding, scene)

    def eval(
        self,
        *,
        shade: bool = False,
        attributes: Mapping[str, ArrayLike] | None = None,
        images: Images | None = None,
        **points: Unpack[Points],
    ) -> Arrays:
        """The outputs at some points, by name. A lambda has `value`, or `value0`, `value1`, ...

        The fields of `Points` and the named vertex `attributes` broadcast against each other, apart
        from the last axis of a vector. So `uv` of shape `(h, w, 2)` and one `time` give a
        `base_color` of `(h, w, 4)` and a `roughness` of `(h, w)`. Contiguous `float32` is read in
        place. An output that is the same everywhere is a read-only view of one value.

        `shade` gives the five terms of the answer to each point's `light` and to a white sky.
        `images` gives textures arrays of `([layers,] height, width[, channels])` in place of files.
        """
        check(points, Points.__optional_keys__)
        evaluator = self._evaluator(images, shade)
        arrays = _points.evaluate(evaluator, points, attributes or {}, self.parameters)
        return {name: arrays[name] for name in _TERMS} if shade else arrays

    def bake(
        self,
        size: int = 1024,
        *,
        samples: int = 1,
        mesh: StrPath | None = None,
        padding: int = 16,
        images: Images | None = None,
    ) -> Arrays:
        """The outputs over UV space, as linear arrays of `(size, size[, lanes])` from the top left.

        A texel is the mean of `samples` by `samples` points. With `mesh`, a glTF or USD file, they
        lie on its triangles; values continue `padding` texels past a seam, and are NaN beyond.
        """
        evaluator = self._evaluator(images)
        flat = warned(evaluator.bake(self._bake_options(size, samples, mesh, padding)))
        return _points.results(evaluator, flat, (size, size))

    def bake_to(
        self,
        folder: StrPath,
        size: int = 1024,
        *,
        format: Literal["png8", "png16", "exr"] = "png8",
        samples: int = 1,
        mesh: StrPath | None = None,
        padding: int = 16,
        images: Images | None = None,
    ) -> Path:
        """Bakes into image files and a graph asset that uses them, whose path it gives."""
        options = self._bake_options(size, samples, mesh, padding)
        return warned(self._evaluator(images).bake_to(folder, format, options))

    def picture(self, size: int = 192, *, images: Images | None = None) -> NDArray[np.uint8]:
        """The material on a lit ball, or a lambda over UV space: sRGB of `(size, size, 3)`."""
        rgba = warned(self._native_graph().picture(size, _points.layers(images)))
        return rgba.reshape(size, size, 4)[..., :3].copy()

    def _repr_png_(self) -> bytes:
        """What a notebook shows."""
        return warned(self._native_graph().png())
