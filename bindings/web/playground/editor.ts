// The source's text, and the diagnostics that point into it.

import { type Diagnostic, formatDiagnostic } from "matdag/full";
import { element, make } from "./dom.js";

const text = element("text", HTMLTextAreaElement);
const lines = element("lines", HTMLPreElement);
const list = element("diagnostics", HTMLUListElement);

/** A browser takes seconds to lay out more. */
const EDITED_BYTES = 2 << 20;

function numberLines(): void {
  lines.textContent = Array.from(text.value.split("\n"), (_, at) => at + 1).join("\n");
  lines.scrollTop = text.scrollTop;
}

export function onEdit(listener: (bytes: Uint8Array) => void): void {
  text.addEventListener("scroll", () => (lines.scrollTop = text.scrollTop));
  text.addEventListener("input", () => {
    numberLines();
    listener(new TextEncoder().encode(text.value));
  });
}

export function showSource(bytes: Uint8Array): void {
  text.readOnly = bytes.length > EDITED_BYTES || bytes.includes(0);
  text.placeholder = text.readOnly ? "This file is binary, or too long to edit here." : "";
  text.value = text.readOnly ? "" : new TextDecoder().decode(bytes);
  text.scrollTop = 0;
  numberLines();
}

function goTo(line: number, column: number): void {
  const all = text.value.split("\n");
  const start = all.slice(0, line - 1).reduce((sum, own) => sum + own.length + 1, 0);
  const at = start + [...(all[line - 1] ?? "")].slice(0, column - 1).join("").length;
  text.focus();
  text.setSelectionRange(at, at + 1);
  text.scrollTop = ((line - 1) / all.length) * text.scrollHeight - text.clientHeight / 2;
}

/** A click on one whose place is in `shown`, the file in the editor, goes there. */
export function showDiagnostics(diagnostics: Diagnostic[], shown: string): void {
  const item = (diagnostic: Diagnostic) => {
    const { file, line, column, severity } = diagnostic;
    const onclick = () => file === shown && line !== null && goTo(line, column ?? 1);
    return make("li", { className: severity }, make("button", { onclick }, formatDiagnostic(diagnostic)));
  };
  list.replaceChildren(...diagnostics.map(item));
}
