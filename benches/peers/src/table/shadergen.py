"""Prints, for each file, the seconds that ShaderGen takes from text to code, or `refused`."""

import os
import sys
import timeit

import MaterialX as mx
import MaterialX.PyMaterialXGenGlsl as glsl
import MaterialX.PyMaterialXGenShader as gen

# The libraries are loaded once, and one context keeps its node implementations between runs.
search_path = mx.getDefaultDataSearchPath()
libraries = mx.createDocument()
mx.loadLibraries(mx.getDefaultDataLibraryFolders(), search_path, libraries)
generator = glsl.WgslShaderGenerator.create()
colors = gen.DefaultColorManagementSystem.create(generator.getTarget())
colors.loadLibrary(libraries)
generator.setColorManagementSystem(colors)
context = gen.GenContext(generator)
context.registerSourceCodeSearchPath(search_path)


def generate(text: str, folder: str) -> object:
    document = mx.createDocument()
    mx.readFromXmlString(document, text, mx.FileSearchPath(folder))
    document.setDataLibrary(libraries)
    material = gen.findRenderableElements(document)[0]
    return generator.generate("material", material, context).getSourceCode("pixel")


for path in sys.argv[1:]:
    with open(path, encoding="utf-8") as file:
        text = file.read()
    try:
        print(min(timeit.repeat(lambda: generate(text, os.path.dirname(path)), number=1, repeat=7)))
    except Exception:
        print("refused")
