"""Has MaterialX validate each document and generate a shader for each of its materials."""

import sys

import MaterialX as mx
from MaterialX import PyMaterialXGenGlsl as glsl
from MaterialX import PyMaterialXGenShader as gen


def main(paths: list[str]) -> int:
    search_path = mx.getDefaultDataSearchPath()
    library = mx.createDocument()
    mx.loadLibraries(mx.getDefaultDataLibraryFolders(), search_path, library)
    generator = glsl.GlslShaderGenerator.create()
    colors = gen.DefaultColorManagementSystem.create(generator.getTarget())
    colors.loadLibrary(library)
    generator.setColorManagementSystem(colors)
    faults = []
    for path in paths:
        document = mx.createDocument()
        mx.readFromXmlFile(document, path)
        document.setDataLibrary(library)
        is_valid, message = document.validate()
        if not is_valid or not document.getMaterialNodes():
            faults.append(f"{path}: {message[:600]}")
            continue
        for material in document.getMaterialNodes():
            context = gen.GenContext(generator)
            context.registerSourceCodeSearchPath(search_path)
            try:
                generator.generate(material.getName(), material, context)
            except (LookupError, RuntimeError, mx.Exception) as fault:
                faults.append(f"{path}: {fault}")
    print("\n".join(faults) or f"{len(paths)} valid")
    return len(faults)


if __name__ == "__main__":
    sys.exit(min(main(sys.argv[1:]), 1))
