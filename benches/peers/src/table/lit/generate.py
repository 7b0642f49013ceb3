"""MODE LAMPS FILE...: prints MaterialX's cheapest lit shader for each file, with what it binds."""

import json
import re
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import MaterialX as mx
import MaterialX.PyMaterialXGenGlsl as glsl
import MaterialX.PyMaterialXGenShader as gen

EMPTY = "#version 450\nlayout(location = 0) out vec4 color;\nvoid main() { color = vec4(1.0); }\n"


def make_context(is_instance: bool) -> tuple[Any, Any, Any]:
    search_path = mx.getDefaultDataSearchPath()
    libraries = mx.createDocument()
    mx.loadLibraries(mx.getDefaultDataLibraryFolders(), search_path, libraries)
    generator = glsl.WgslShaderGenerator.create()
    colors = gen.DefaultColorManagementSystem.create(generator.getTarget())
    colors.loadLibrary(libraries)
    generator.setColorManagementSystem(colors)
    context = gen.GenContext(generator)
    context.registerSourceCodeSearchPath(search_path)
    options = context.getOptions()
    options.hwSpecularEnvironmentMethod = gen.SPECULAR_ENVIRONMENT_PREFILTER
    options.hwMaxActiveLightSources = 8
    options.targetColorSpaceOverride = "lin_rec709"
    if is_instance:
        options.shaderInterfaceType = gen.SHADER_INTERFACE_REDUCED
    light = libraries.getNodeDef("ND_directional_light")
    gen.HwShaderGenerator.bindLightShader(light, 1, context)
    return libraries, generator, context


def glslang(code: str, folder: Path, *flags: str) -> tuple[str, float]:
    """What it prints, and the seconds that it takes at best."""
    (folder / "shader.frag").write_text(code)
    command = ["glslangValidator", "-V", *flags, "shader.frag", "-o", "shader.spv"]
    printed, best = "", float("inf")
    for _ in range(1 if flags else 2):
        start = time.perf_counter()
        printed = subprocess.check_output(command, cwd=folder, text=True)
        best = min(best, time.perf_counter() - start)
    return printed, best


def values_of(stage: Any) -> dict[str, list[float]]:
    values: dict[str, list[float]] = {}
    for block in stage.getUniformBlocks().values():
        for port in (block[at] for at in range(block.size())):
            text = port.getValueString().replace("true", "1").replace("false", "0")
            if re.fullmatch(r"[-+\d.e, ]+", text):
                values[port.getVariable()] = [float(number) for number in text.split(",")]
    return values | {"u_viewPosition": [0, 0, 3], "u_envRadianceMips": [3]}


def fill(
    reflection: str, values: dict[str, list[float]], lamps: list[list[float]]
) -> dict[str, Any]:
    """The uniform blocks that glslang reports, with these values in them."""
    entry = r"^(\S+): offset (-?\d+), type (\w+), size (\d+), index (-?\d+), binding (-?\d+)"
    entries = re.findall(entry, reflection.split("Buffer variable")[0], re.MULTILINE)
    blocks = {
        index: (int(binding), bytearray(-(-int(size) // 16) * 16))
        for _, _, kind, size, index, binding in entries
        if kind == "ffffffff"
    }
    lamp_count = None
    for name, offset, kind, _, index, _ in entries:
        if name == "u_numActiveLightSources":
            lamp_count = (blocks[index][0], int(offset))
            continue
        elements = [values[name]] if name in values and int(offset) >= 0 else []
        if name.startswith("u_lightData."):
            ones = [1.0] * (3 if name.endswith("color") else 1)
            is_direction = name.endswith("direction")
            elements = [[-x for x in lamp] if is_direction else ones for lamp in lamps]
        for at, element in enumerate(elements):
            data, is_integer = blocks[index][1], kind == "1404"
            numbers = [int(x) if is_integer else x for x in element]
            layout = f"<{len(numbers)}{'i' if is_integer else 'f'}"
            struct.pack_into(layout, data, int(offset) + at * len(data) // len(lamps), *numbers)
    buffers = [(binding, list(data)) for binding, data in blocks.values()]
    return {"buffers": buffers, "lamp_count": lamp_count}


def main() -> None:
    libraries, generator, context = make_context(sys.argv[1] == "Instance")

    def generate(path: Path) -> tuple[Any, float]:
        text, start = path.read_text(encoding="utf-8"), time.perf_counter()
        document = mx.createDocument()
        mx.readFromXmlString(document, text, mx.FileSearchPath(str(path.parent)))
        document.setDataLibrary(libraries)
        shader = generator.generate("material", gen.findRenderableElements(document)[0], context)
        return shader, time.perf_counter() - start

    def describe(path: Path, folder: Path, start_up: float) -> dict[str, Any]:
        shader, generating = min((generate(path) for _ in range(2)), key=lambda run: run[1])
        code = shader.getSourceCode("pixel")
        _, compiling = glslang(code, folder)
        reflection, _ = glslang(code, folder, "-l", "-q")
        words = (folder / "shader.spv").read_bytes()
        inputs = code.split("in VertexData")[1].split("}")[0]
        values = values_of(shader.getStage("pixel"))

        def bindings(kind: str) -> list[int]:
            return [int(x) for x in re.findall(rf"binding=(\d+)\) uniform {kind} ", code)]

        filled = fill(reflection, values, json.loads(sys.argv[2]))
        # wgpu closes the gaps between bindings, and cannot tell a shader that it passes through.
        declared = {int(x) for x in re.findall(r"binding=(\d+)", code)}
        used = {*dict(filled["buffers"]), *bindings("texture2D"), *bindings("sampler")}
        filled["buffers"] += [(x, [0] * 16) for x in range(max(declared) + 1) if x not in used]
        return filled | {
            "seconds": generating + max(compiling - start_up, 0),
            "spirv": struct.unpack(f"<{len(words) // 4}I", words),
            "varyings": [(name, int(n)) for n, name in re.findall(r"vec(\d) (\w+);", inputs)],
            "textures": bindings("texture2D"),
            "samplers": bindings("sampler"),
        }

    with tempfile.TemporaryDirectory() as folder:
        # An engine would link glslang, and not start it for each shader.
        start_up = min(glslang(EMPTY, Path(folder))[1] for _ in range(3))
        for name in sys.argv[3:]:
            try:
                described = describe(Path(name), Path(folder), start_up)
            except (LookupError, mx.Exception, subprocess.CalledProcessError):
                described = None
            print("\nshader", json.dumps(described), flush=True)


main()
