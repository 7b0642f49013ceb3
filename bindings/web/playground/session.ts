// The files that are open, and all that is shown of the chosen material.

import { type Diagnostic, type FullCompiler, type Instance, type Inspector, MatdagError } from "matdag/full";
import type { Options, Reflection, Value } from "matdag/full";
import { element, offer } from "./dom.js";
import { showDiagnostics, showSource } from "./editor.js";
import { type FileMap, materialsAmong, withStandIns } from "./files.js";
import { clearParameters, showParameters } from "./parameters.js";
import { showPreview } from "./preview/index.js";
import { Textures } from "./textures.js";

const fileChoice = element("file", HTMLSelectElement);
const materialChoice = element("material", HTMLSelectElement);
const status = element("status", HTMLSpanElement);
const lighting = element("lighting", HTMLInputElement);
const [shaderTab, wgsl] = [element("shader", HTMLDivElement), element("wgsl", HTMLPreElement)];
const [inspectorTab, frame] = [element("inspection", HTMLDivElement), element("inspector", HTMLIFrameElement)];

/** The last text that compiled, which stays on show while a later one has errors. */
interface Compiled {
  material: Reflection;
  /** The first is what is drawn. The second has no lighting, for the WGSL. */
  instances: [Instance, Instance];
}

export class Session {
  readonly #matdag: FullCompiler;
  readonly #textures = new Textures();
  /** The controls that have been moved. They hold through edits of the text. */
  readonly #edits = new Map<string, Value>();
  #files: FileMap = new Map();
  #path = "";
  #compiled?: Compiled;
  #diagnostics: Diagnostic[] = [];
  #inspector?: Inspector;
  #isInspected = false;

  constructor(matdag: FullCompiler) {
    this.#matdag = matdag;
    fileChoice.oninput = () => this.#choose(fileChoice.value);
    materialChoice.oninput = () => this.#startOver();
    lighting.oninput = () => this.showTab();
  }

  /** Files with a material among them replace the present ones. Others, such as images, join them. */
  open(files: FileMap): void {
    const [first] = materialsAmong(files);
    this.#files = first ? files : new Map([...this.#files, ...files]);
    this.#textures.forget();
    if (first) this.#choose(first);
    else this.compile();
  }

  edit(bytes: Uint8Array): void {
    this.#files.set(this.#path, bytes);
    // It may embed its images.
    if (/\.gltf$/i.test(this.#path)) this.#textures.forget();
  }

  compile(): void {
    this.#isInspected = false;
    try {
      const start = performance.now();
      this.#offerMaterials();
      const plain = this.#matdag.compile(...this.#input());
      const lit = this.#matdag.compile(...this.#input({ lighting: true }));
      status.textContent = `Compiled in ${(performance.now() - start).toFixed(0)} ms`;
      this.#diagnostics = lit.warnings;
      this.#compiled = { material: lit.reflection, instances: [lit.instance(), plain.instance()] };
      [lit, plain].forEach((material) => material.free());
      this.#edits.forEach((value, name) => this.#set(name, value));
      showParameters(this.#compiled.material.parameters, this.#compiled.instances[0], {
        change: (name, value) => {
          this.#set(name, value);
          this.#showValues();
        },
        reset: () => this.#startOver(),
      });
    } catch (thrown) {
      if (!(thrown instanceof MatdagError)) throw thrown;
      this.#diagnostics = thrown.diagnostics;
      // Its instances went with the compiler's memory.
      if (thrown.diagnostics[0]?.code === "stopped") this.#clear();
      status.textContent = this.#compiled ? "Errors. The last good material is shown." : "This does not compile.";
    }
    this.#showValues();
  }

  /** Fills the open tab. The others wait until they are opened. */
  showTab(): void {
    const instance = this.#compiled?.instances[lighting.checked ? 0 : 1];
    if (!shaderTab.hidden) wgsl.textContent = instance?.wgsl ?? "";
    if (inspectorTab.hidden || this.#isInspected) return;
    const textures = this.#compiled?.material.variants.flatMap((variant) => variant.textures) ?? [];
    const images = textures.flatMap(({ name }) => instance?.get(name) as string[]);
    this.#inspector ??= this.#matdag.inspector(frame);
    this.#inspector.show(...this.#input({ files: withStandIns(this.#files, images) }));
    this.#isInspected = true;
  }

  #input(options: Options = {}): [string, Uint8Array, Options] {
    const contents = this.#files.get(this.#path) ?? new Uint8Array();
    return [this.#path, contents, { files: this.#files, material: materialChoice.value || undefined, ...options }];
  }

  #choose(path: string): void {
    this.#path = path;
    offer(fileChoice, materialsAmong(this.#files), path);
    fileChoice.hidden = false;
    materialChoice.replaceChildren();
    showSource(this.#input()[1]);
    this.#startOver();
  }

  #startOver(): void {
    this.#edits.clear();
    this.#textures.forget();
    this.#clear();
    this.compile();
  }

  #clear(): void {
    this.#compiled = undefined;
    clearParameters();
    showPreview(null);
  }

  #offerMaterials(): void {
    materialChoice.hidden = true;
    const names = this.#matdag.list(...this.#input({ material: undefined }));
    offer(materialChoice, names.length > 1 ? names : [], materialChoice.value);
    materialChoice.hidden = names.length < 2;
  }

  /** A value that no longer fits its parameter is forgotten. */
  #set(name: string, value: Value): void {
    try {
      this.#compiled?.instances.forEach((instance) => instance.set(name, value));
      this.#edits.set(name, value);
    } catch (thrown) {
      if (!(thrown instanceof MatdagError)) throw thrown;
      this.#edits.delete(name);
    }
  }

  #showValues(): void {
    const diagnostics = [...this.#diagnostics];
    if (this.#compiled) {
      const [{ material }, [instance]] = [this.#compiled, this.#compiled.instances];
      const textures = this.#textures.of(this.#matdag, instance, this.#files);
      diagnostics.push(...[...textures.values()].flatMap(({ warnings }) => warnings));
      showPreview({ material, instance, textures });
    }
    showDiagnostics(diagnostics, this.#path);
    this.showTab();
  }
}
