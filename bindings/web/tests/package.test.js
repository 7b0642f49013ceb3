// The package as a user has it: packed, and installed outside the checkout.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { filesIn, fixture, FIXTURES, native, panickingUsd, run, scratch, SHARED, WEB } from "./common.js";

const project = scratch();
const packed = (await run("npm", ["pack", "--silent", WEB], { cwd: project })).stdout.trim();
fs.writeFileSync(path.join(project, "package.json"), '{ "type": "module" }');
fs.writeFileSync(
  path.join(project, "both.js"),
  'export * as small from "matdag"; export * as full from "matdag/full";',
);
await run("npm", ["install", "--silent", "--offline", "--no-audit", packed], { cwd: project });

/** @type {{ small: typeof import("matdag"), full: typeof import("matdag/full") }} */
const installed = await import(pathToFileURL(path.join(project, "both.js")).href);
const [matdag, full] = [await installed.small.load(), await installed.full.load()];
const files = filesIn(FIXTURES);

/** @param {string} name @param {import("matdag").Options} options */
const compileFixture = (name, options = {}) => matdag.compile(name, fixture(name), { files, ...options });

/** @param {object} parameters @param {object} outputs */
const asset = (parameters, outputs) => JSON.stringify({ version: 1, shading_model: "standard", parameters, outputs });

/** @param {Uint8Array<ArrayBuffer>} bytes */
const floats = (bytes) => [...new Float32Array(bytes.buffer)];

/** The diagnostics that `work` throws. @param {() => unknown} work */
function refusal(work) {
  try {
    work();
  } catch (thrown) {
    if (thrown instanceof installed.small.MatdagError) return thrown.diagnostics;
    throw thrown;
  }
  assert.fail("nothing was thrown");
}

test("the compiler's wasm is under 1 MB, gzipped", (t) => {
  const { length } = gzipSync(fs.readFileSync(path.join(project, "node_modules/matdag/dist/wasm/compiler_bg.wasm")));
  t.diagnostic(`${length} bytes`);
  assert.ok(length < 1_000_000, `it has ${length} bytes`);
});

for (const [folder, wanted, least] of /** @type {const} */ ([
  [path.join(SHARED, "corpus/materialx-examples"), /\.mtlx$/, 46],
  [FIXTURES, /^((gallery|looks|closures|three_ways|materialx)\/)?\w+\.(json|mtlx|gltf)$/, 40],
])) {
  test(`the WGSL and reflection of ${path.basename(folder)} are the command line's`, async () => {
    const own = filesIn(folder);
    const sources = [...own].filter(([name]) => wanted.test(name));
    assert.ok(sources.length >= least, `only ${sources.length} files were found`);
    for (const [name, contents] of sources) {
      const [wgsl, reflection] = await Promise.all([native(folder, "compile", name), native(folder, "reflect", name)]);
      const material = matdag.compile(name, contents, { files: own });
      assert.equal(material.wgsl, wgsl, name);
      assert.deepEqual(material.reflection, JSON.parse(reflection), name);
    }
  });
}

test("USD gives the command line's WGSL, as text and as binary", async () => {
  for (const name of ["usd/crate.usda", "usd/crate.usdc"]) {
    assert.equal(full.compile(name, fixture(name), { files }).wgsl, await native(FIXTURES, "compile", name));
  }
});

test("options are the command line's flags", async () => {
  /** @type {[string, string, import("matdag").Options][]} */
  const cases = [
    ["looks/car_paint.mtlx", "--lighting", { lighting: true }],
    ["painted_metal.json", "--set worn=true --mode instance", { set: { worn: true }, mode: "instance" }],
    ["procedural.json", "--no-optimize --enable cse", { optimize: false, enable: ["cse"] }],
    ["looks/marble.mtlx", "--math strict --disable fold", { math: "strict", disable: ["fold"] }],
    ["textured.json", "--binding table --sampling gradient", { binding: "table", sampling: "gradient" }],
    ["textured.json", "--share --fixed-layout 8,4", { hoisting: "share", fixedLayout: "8,4" }],
    ["unlit.json", "--prefix m_ --view-group 2 --material-group 0", { prefix: "m_", viewGroup: 2, materialGroup: 0 }],
  ];
  for (const [name, flags, options] of cases) {
    assert.equal(
      compileFixture(name, options).wgsl,
      await native(FIXTURES, "compile", name, ...flags.split(" ")),
      flags,
    );
  }
});

test("includes and search folders come from the files", () => {
  const document = (/** @type {string} */ body) => `<materialx version="1.39">${body}</materialx>`;
  const given = {
    "vendor/deep/glow.mtlx": document(`
      <nodedef name="ND_glow" node="glow"><output name="out" type="color3"/></nodedef>
      <nodegraph name="NG_glow" nodedef="ND_glow">
        <constant name="c" type="color3"><input name="value" type="color3" value="0.125, 0.25, 0.375"/></constant>
        <output name="out" type="color3" nodename="c"/>
      </nodegraph>`),
    "./parts/shader.mtlx": document(`<glow name="glow" type="color3"/>
      <surface_unlit name="shader" type="surfaceshader">
        <input name="emission_color" type="color3" nodename="glow"/>
      </surface_unlit>`),
  };
  const text = document(`<xi:include href="../parts/shader.mtlx"/>
    <surfacematerial name="lamp" type="material">
      <input name="surfaceshader" type="surfaceshader" nodename="shader"/>
    </surfacematerial>`);
  const options = { files: given, searchPaths: ["vendor"] };
  const material = matdag.compile("looks/lamp.mtlx", text, { ...options, mode: "instance" });
  assert.match(material.wgsl, /0\.125f?, 0\.25f?, 0\.375/);
  assert.equal(material.dependencies.length, 2);
  assert.deepEqual(matdag.list("looks/lamp.mtlx", text, options), ["lamp"]);
  assert.match(refusal(() => matdag.compile("looks/lamp.mtlx", text, { files: given }))[0]?.message ?? "", /glow/);
  assert.match(JSON.stringify(refusal(() => matdag.compile("looks/lamp.mtlx", text))), /shader\.mtlx/);
});

test("an instance asset finds images in another folder", () => {
  const text = '{ "format": "matdag-instance", "version": 1, "parent": "../painted_metal.json", "values": {} }';
  const instance = matdag.compile("props/door.json", text, { files }).instance();
  assert.deepEqual(
    full.texture(full.compile("props/door.json", text, { files }).instance(), "albedo", files).warnings,
    [],
  );
  assert.deepEqual(instance.get("albedo"), ["props/../paint.png"]);
});

test("an instance computes what is hoisted", () => {
  const parameters = {
    color: { type: "float3", default: [1, 0.5, 0] },
    stops: { type: "float", default: 0 },
    fade: { type: "float", scope: "object", default: 1 },
  };
  const outputs = { emissive: { expr: "color * pow(2, stops)" }, roughness: "fade" };
  const instance = matdag.compile("glow.json", asset(parameters, outputs)).instance();
  assert.deepEqual(floats(instance.uniforms()).slice(0, 3), [1, 0.5, 0]);
  instance.set("stops", 3);
  instance.set("color", new Float32Array([0.25, 1, 2]));
  instance.set("fade", 0.75);
  assert.deepEqual(floats(instance.uniforms()).slice(0, 3), [2, 8, 16]);
  assert.equal(floats(instance.scopedUniforms("object"))[0], 0.75);
  instance.reset("color");
  assert.deepEqual([instance.get("color"), instance.get("stops")], [[1, 0.5, 0], 3]);

  const edited = asset({ stops: parameters.stops }, { roughness: { expr: "stops / 4" } });
  assert.deepEqual(instance.replaceMaterial(matdag.compile("glow.json", edited)), ["fade"]);
  assert.equal(floats(instance.uniforms())[0], 0.75);
});

test("a static switch picks another variant", async () => {
  const instance = compileFixture("painted_metal.json").instance();
  instance.set("worn", true);
  const worn = ["painted_metal.json", "--set", "worn=true"];
  assert.deepEqual(instance.variant.keys, [{ worn: true }]);
  assert.equal(instance.wgsl, await native(FIXTURES, "compile", ...worn));
  assert.equal(instance.library(), await native(FIXTURES, "compile", ...worn, "--library"));
});

test("a texture has its mip levels, or else its fallback texel", () => {
  const instance = full.compile("painted_metal.json", fixture("painted_metal.json")).instance();
  const png = fixture("paint.png");
  const [width, height] = [png.readUInt32BE(16), png.readUInt32BE(20)];
  const { format, size, levels } = full.texture(instance, "albedo", files);
  assert.deepEqual([format, size], ["rgba8unorm-srgb", [width, height, 1]]);
  assert.deepEqual([levels[0]?.length, levels.at(-1)?.length], [4 * width * height, 4]);
  const damaged = full.texture(instance, "albedo", { "paint.png": png.subarray(0, 60) });
  assert.deepEqual([damaged.size, damaged.warnings.map(({ code }) => code)], [[1, 1, 1], ["image"]]);
});

test("bad input throws the command line's diagnostics", async () => {
  const text = asset({}, { roughness: { op: "tme" } });
  fs.writeFileSync(path.join(project, "typo.json"), text);
  const failure = await native(project, "compile", "typo.json", "--message-format", "json").catch((own) => own);
  assert.deepEqual(
    refusal(() => matdag.compile("typo.json", text)),
    [JSON.parse(failure.stderr)],
  );
  assert.throws(() => matdag.compile("typo.json", text), /typo\.json:1:\d+: error\[unknown-op\].*did you mean `time`/);
});

test("wrong arguments throw, and harm nothing", () => {
  const material = compileFixture("painted_metal.json");
  const instance = material.instance();
  const codes = [
    () => instance.set("wera", 1),
    () => instance.set("wear", [1, 2]),
    () => instance.set("wear", NaN),
    () => compileFixture("unlit.json", { disable: ["nothing"] }),
    // @ts-expect-error There is no such option.
    () => compileFixture("unlit.json", { lightning: true }),
    () => compileFixture("unlit.json", { viewGroup: -1 }),
    () => matdag.compile("notes.txt", ""),
  ].map((work) => refusal(work)[0]?.code);
  assert.deepEqual(codes, [
    "unknown-name",
    "type-mismatch",
    "type-mismatch",
    "unknown-name",
    "usage",
    "usage",
    "unknown-format",
  ]);
  // @ts-expect-error The contents are missing.
  assert.throws(() => matdag.compile("a.json"), TypeError);
  // @ts-expect-error A file holds no number.
  assert.throws(() => compileFixture("unlit.json", { files: { "b.json": 7 } }), TypeError);
  material.free();
  assert.throws(() => material.wgsl, Error);
  assert.equal(instance.get("wear"), 0.3);
});

test("damaged files compile or throw, and the compiler goes on", () => {
  let seed = 1;
  const random = (/** @type {number} */ end) => (seed = (seed * 48271) % 2147483647) % end;
  for (const name of [
    "functions.json",
    "looks/marble.mtlx",
    "three_ways/tiles.gltf",
    "usd/crate.usda",
    "usd/crate.usdc",
  ]) {
    const before = full.compile(name, fixture(name), { files }).wgsl;
    let refusals = 0;
    for (let round = 0; round < 200; round++) {
      const bytes = fixture(name);
      bytes[random(bytes.length)] = random(256);
      try {
        full.compile(name, bytes, { files }).free();
      } catch (thrown) {
        assert.ok(thrown instanceof installed.full.MatdagError, `${name}, round ${round}: ${thrown}`);
        refusals++;
      }
    }
    assert.ok(refusals > 0, name);
    assert.equal(full.compile(name, fixture(name), { files }).wgsl, before);
  }
});

test("a panic is an exception, which ends only the earlier objects", () => {
  const compile = () => full.compile("unlit.json", fixture("unlit.json"));
  const earlier = compile();
  const { wgsl } = earlier;
  const [stop] = refusal(() => full.compile("damaged.usdc", panickingUsd()));
  assert.deepEqual([stop?.code, stop?.message.includes("out of bounds")], ["stopped", true]);
  const later = compile();
  assert.throws(() => earlier.wgsl, /started afresh/);
  earlier.free();
  assert.equal(later.wgsl, wgsl);
});

test("the README's example prints what it says", async () => {
  const readme = fs.readFileSync(path.join(project, "node_modules/matdag/README.md"), "utf8");
  const example = /```js\n(.*?)```/s.exec(readme)?.[1] ?? "";
  fs.writeFileSync(path.join(project, "example.js"), example);
  const { stdout } = await run("node", ["example.js"], { cwd: project, env: { ...process.env, NO_COLOR: "1" } });
  assert.deepEqual(stdout.trim().split("\n"), example.match(/(?<=; \/\/ ).*/g));
});

test("the types describe what is reflected", async () => {
  const names = ["gallery/water.json", "gallery/wind_foliage.json", "texture_shapes.json", "looks/marble.mtlx"];
  const reflections = names.map((name) => compileFixture(name, { lighting: true }).reflection);
  const program = `import { load, type Reflection } from "matdag";
    import * as full from "matdag/full";
    export const reflections: Reflection[] = ${JSON.stringify(reflections, null, 1)};
    export const bytes: Uint8Array = (await load()).compile("a.json", "").instance().uniforms();
    export const compiler: full.Compiler = await full.load();`;
  fs.writeFileSync(path.join(project, "typed.ts"), program);
  const tsc = [path.join(WEB, "node_modules/typescript/bin/tsc"), "--strict", "--noEmit", "--skipDefaultLibCheck"];
  const result = await run("node", [...tsc, "--module", "nodenext", "typed.ts"], { cwd: project }).catch((own) => own);
  assert.equal(result.stdout, "");
});
