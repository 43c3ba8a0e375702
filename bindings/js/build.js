// Builds dist/: the wasm, Go's loader as a module, and the licences of what is linked. It needs Go.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { go } from "./build/go.js";
import { link } from "./build/link.js";
import { rewrite } from "./build/rewrite.js";

process.chdir(fileURLToPath(new URL(".", import.meta.url)));

mkdirSync("dist", { recursive: true });
const wasm = rewrite(link("./wasm"));
writeFileSync("dist/baton.wasm", wasm);

// The loader writes to the global object. Inside a function, that can be one of our own.
const root = go("env", "GOROOT");
writeFileSync(
  "dist/go.js",
  `// @ts-nocheck
export const wasmSize = ${wasm.length};
export function install(globalThis, setTimeout) {
const fs = { writeSync: (fd, bytes) => globalThis.fs.writeSync(fd, bytes) };
${readFileSync(path.join(root, "lib/wasm/wasm_exec.js"), "utf8")}
}
`,
);

const modules = go("list", "-deps", "-f", "{{with .Module}}{{.Path}}\t{{.Dir}}{{end}}", "./wasm").split("\n").filter(Boolean);
const notices = [...new Set(modules).add(`Go\t${root}`)].flatMap((line) => {
  const [name, folder] = line.split("\t");
  const files = readdirSync(folder).filter((file) => /^(LICENSE|NOTICE)(\.\w+)?$/.test(file));
  return files.map((file) => `==== ${name}\n\n${readFileSync(path.join(folder, file), "utf8")}`);
});
writeFileSync("dist/LICENSES.txt", notices.sort().join("\n"));
