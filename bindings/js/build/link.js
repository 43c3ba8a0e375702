// Does what `go build` does, but leaves out packages that a browser never runs.
//
// memberlist and pion import TLS, HTTP, DNS, RPC and templates. The linker drops their functions, but
// keeps their initialisers and all that those reach, which is an eighth of the download. It finds an
// initialiser by its name, so that is changed in a copy of the compiled package.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { go } from "./go.js";

const NEVER_RUN = new RegExp(
  "^(crypto/(ecdsa|rsa|tls|x509)|encoding/asn1|go/format|net/(http|rpc)|os/signal|text/template|" +
    "github.com/(miekg/dns|pion/(dtls|ice|interceptor|mdns|rtcp|rtp|sctp|srtp|transport|turn)))\\b",
);
/** What may be used of those all the same: a function that reads no variable, and what the compiler shares by content. */
const HARMLESS = /^net\/http\.StatusText$|\.\.stmp_\d+$|\.(stkobj|arginfo\d*|argliveinfo|opendefer|wrapinfo)$/;
/** Packages that no frame waits for. They are smaller without inlining. */
const COLD = ["github.com/hashicorp/...", "github.com/google/...", "github.com/pion/...", "log/...", "math/big", "net", "regexp/...", "vendor/..."];

/**
 * Returns the wasm of a command.
 * @param {string} command
 */
export function link(command) {
  const flags = ["-trimpath", "-buildvcs=false", ...COLD.map((pattern) => `-gcflags=${pattern}=-l`)];
  const listed = go("list", ...flags, "-deps", "-export", "-f", "{{if .Export}}{{.ImportPath}}\t{{.Export}}{{end}}", command);
  const folder = mkdtempSync(path.join(tmpdir(), "baton-"));
  try {
    const packages = listed.split("\n").map((line, i) => {
      const [name, archive] = line.split("\t");
      if (!NEVER_RUN.test(name)) return { name, archive };
      const copy = path.join(folder, `${i}.a`);
      writeFileSync(copy, readFileSync(archive, "latin1").replaceAll(`${name}..inittask`, `${name}..neverrun`), "latin1");
      return { name, archive: copy };
    });
    const [config, wasm] = [path.join(folder, "importcfg"), path.join(folder, "wasm")];
    writeFileSync(config, packages.map(({ name, archive }) => `packagefile ${name}=${archive}\n`).join(""));
    checkUnused(go("tool", "link", "-s", "-w", "-dumpdep", "-importcfg", config, "-o", wasm, packages[packages.length - 1].archive));
    return readFileSync(wasm);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/**
 * Fails if other code has come to use a package that is not initialised. The methods that a
 * type brings along do not count, since nothing makes a value of it.
 * @param {string} reasons The linker's, one "user -> symbol" a line.
 */
function checkUnused(reasons) {
  for (const line of reasons.split("\n")) {
    const [user, symbol = ""] = line.replace(/ <\w+>/g, "").split(" -> ");
    if (NEVER_RUN.test(symbol) && !HARMLESS.test(symbol) && !NEVER_RUN.test(user) && !/^(type:|go:)/.test(user)) {
      throw new Error(`${user} uses ${symbol}: take its package out of NEVER_RUN in build/link.js`);
    }
  }
}
