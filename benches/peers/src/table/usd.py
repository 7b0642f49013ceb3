"""Prints, for each stage, the seconds that OpenUSD takes to open it and walk its shaders."""

import functools
import sys
import timeit

from pxr import Usd, UsdShade


def walk(path: str) -> None:
    # No stage outlives its call, so none finds its layers in OpenUSD's registry.
    stage = Usd.Stage.Open(path)
    for prim in stage.Traverse(Usd.TraverseInstanceProxies()):
        if shader := UsdShade.Shader(prim):
            shader.GetIdAttr().Get()
            for port in shader.GetInputs():
                port.Get()
                port.GetAttr().GetConnections()


for stage_path in sys.argv[1:]:
    print(min(timeit.repeat(functools.partial(walk, stage_path), number=1, repeat=15)))
