// Prints the errors that Khronos's validator finds in each file.
const { readFileSync } = require("node:fs");
const { validateBytes } = require("gltf-validator");

(async () => {
  const paths = process.argv.slice(2);
  for (const path of paths) {
    const { issues } = await validateBytes(new Uint8Array(readFileSync(path)), { maxIssues: 0 });
    for (const error of issues.messages.filter((own) => own.severity === 0).slice(0, 5)) {
      console.log(`${path}: ${error.pointer}: ${error.message}`);
      process.exitCode = 1;
    }
  }
  if (!process.exitCode) console.log(`${paths.length} valid`);
})();
