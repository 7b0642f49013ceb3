import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist", "site", "target"] },
  js.configs.recommended,
  typescript.configs.strict,
  // The type checker knows which names exist.
  { rules: { "no-undef": "off" } },
);
