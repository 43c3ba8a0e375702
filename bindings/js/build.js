// Builds dist/: the wasm, Go's loader as a module, and the licences of what is linked. It needs Go.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL(".", import.meta.url)));

/** @param {string[]} args */
function go(...args) {
  const env = { ...process.env, GOOS: "js", GOARCH: "wasm" };
  return execFileSync("go", args, { env, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }).trim();
}

mkdirSync("dist", { recursive: true });
go("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", "dist/baton.wasm", "./wasm");

// The loader writes to the global object. Inside a function, that can be one of our own.
const root = go("env", "GOROOT");
writeFileSync(
  "dist/go.js",
  `export const wasmSize = ${statSync("dist/baton.wasm").size};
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
