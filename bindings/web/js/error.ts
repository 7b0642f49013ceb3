/** One problem, with its place in the author's terms. */
export interface Diagnostic {
  severity: "error" | "warning" | "note";
  /** Its kind, such as `unknown-op`. */
  code: string;
  message: string;
  file: string | null;
  /** From 1. */
  line: number | null;
  /** In characters, from 1. */
  column: number | null;
  node: string | null;
  input: string | null;
  /** The name that was probably meant. */
  suggestion: string | null;
  help: string | null;
}

/** A diagnostic as one line of text. */
export function formatDiagnostic(diagnostic: Diagnostic): string {
  const { severity, code, message, file, line, column, suggestion, help } = diagnostic;
  const place = [file, line, column].filter((part) => part !== null).join(":");
  return [
    place && `${place}: `,
    `${severity}[${code}]: ${message}`,
    suggestion && `; did you mean \`${suggestion}\`?`,
    help && ` (${help})`,
  ].join("");
}

/** What bad input throws. */
export class MatdagError extends Error {
  override readonly name = "MatdagError";

  /** @param diagnostics The errors, and the warnings that were found beside them. */
  constructor(
    readonly diagnostics: Diagnostic[],
    options?: ErrorOptions,
  ) {
    super(diagnostics.map(formatDiagnostic).join("\n"), options);
  }
}
