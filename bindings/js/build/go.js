import { execFileSync } from "node:child_process";

/**
 * Runs the go command for js/wasm, and returns what it prints.
 * @param {string[]} args
 */
export function go(...args) {
  const env = { ...process.env, GOOS: "js", GOARCH: "wasm" };
  return execFileSync("go", args, { env, encoding: "utf8", maxBuffer: 2 ** 30, stdio: ["ignore", "pipe", "inherit"] }).trim();
}
