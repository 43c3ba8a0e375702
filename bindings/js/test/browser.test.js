// Chromium and Firefox. A browser cannot be kept to loopback, so these run only in the
// network namespace that .ci/npm makes, which has no way out.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createReadStream, mkdtempSync, rmSync } from "node:fs";
import http from "node:http";
import { networkInterfaces, tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import puppeteer from "puppeteer-core";
import * as vite from "vite";
import { near, startNative, startSignal, until, yard } from "./support.js";

const addresses = Object.values(networkInterfaces()).flat().filter(({ family, internal }) => family === "IPv4" && !internal);
const isolated = { skip: !process.env.BATON_IN_NAMESPACE && "run .ci/npm for the tests in browsers" };
if (!isolated.skip) assert.deepEqual(addresses.map(({ address }) => address), ["192.0.2.2"]);

const settings = {
  chromium: {
    // These would keep a hidden tab's timers from slowing as they do for a player.
    ignoreDefaultArgs: ["--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding"],
    // In the namespace every user is root, as whom Chromium has no sandbox.
    args: ["--no-sandbox", "--no-proxy-server", "--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-features=WebRtcHideLocalIpsWithMdns"],
  },
  "firefox-esr": {
    browser: "firefox",
    extraPrefsFirefox: { "media.peerconnection.ice.obfuscate_host_addresses": false },
  },
};
const browsers = {};
const errors = [];
after(() => Promise.all(Object.values(browsers).map((browser) => browser.close())));

async function open(t, name, url) {
  const executablePath = execFileSync("which", [name], { encoding: "utf8" }).trim();
  browsers[name] ??= await puppeteer.launch({ executablePath, timeout: 120_000, ...settings[name] });
  const page = await browsers[name].newPage();
  page.on("pageerror", (error) => errors.push(error));
  page.on("console", (message) => t.diagnostic(`${name}: ${message.text()}`));
  t.after(() => page.isClosed() || page.close());
  await page.goto(url, { timeout: 120_000 });
  return page;
}

async function serve(t, answer) {
  const server = http.createServer(answer).listen(0, "127.0.0.1");
  t.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

/** Serves a page that has the package from a script tag. That comes from another origin, which knows no type for wasm. */
async function servePage(t) {
  const folder = new URL(".", import.meta.resolve("@baton/baton/package.json"));
  const cdn = await serve(t, ({ url }, response) => {
    response.writeHead(200, { "Access-Control-Allow-Origin": "*", "Content-Type": url.endsWith(".js") ? "text/javascript" : "text/plain" });
    createReadStream(new URL(`.${url}`, folder)).pipe(response);
  });
  const html = `<!doctype html><link rel="icon" href="data:,">
    <script>const globals = Object.getOwnPropertyNames(window); const game = { stages: new Set() };</script>
    <script type="module">
      import * as baton from "${cdn}/src/index.js";
      game.baton = baton;
      game.join = async (url, name) => {
        const room = (game[name] = await baton.join(url, { name, scene: "yard.json", onProgress: ({ stage }) => game.stages.add(stage) }));
        (function frame() { room.update(); requestAnimationFrame(frame); })();
      };
    </script>`;
  return serve(t, ({ url }, response) => {
    response.setHeader("Content-Type", url === "/" ? "text/html" : "application/json");
    response.end(url === "/" ? html : JSON.stringify(yard));
  });
}

const join = (page, url, name) => page.evaluate(`game.join("${url}", "${name}")`);
const drive = (page, name, controls) => page.evaluate(`game.${name}.enter("car"), game.${name}.drive("car", ${JSON.stringify(controls)})`);

/** Waits until a page's room and a native peer have one resting world. */
const agree = (page, name, native) =>
  until(async () => {
    const seen = await page.evaluate(`Object.fromEntries(game.${name}.objects.map((o) => [o.name, { owner: o.owner, pos: o.shown.pos }]))`);
    return (await native.state()).objects.every(({ name: object, owner, pos, vel }) => {
      const apart = Math.hypot(...pos.map((x, i) => x - seen[object].pos[i]));
      return owner === seen[object].owner && apart < 0.004 && Math.hypot(...vel) < 0.02;
    });
  });

test("Chromium and Firefox play from a script tag, alone and with a native peer", isolated, async (t) => {
  const [url, site] = [`${await startSignal(t)}/yard`, await servePage(t)];
  const [chromium, firefox] = await Promise.all([open(t, "chromium", site), open(t, "firefox-esr", site)]);
  await Promise.all([join(chromium, url, "red"), join(firefox, url, "fox")]);
  await drive(firefox, "fox", { throttle: 0.5 });
  await until(() => chromium.evaluate(`game.red.object("car").owner === "fox" && game.red.object("car").shown.pos[2] > 3`));
  await drive(firefox, "fox", { brake: 1 });

  const native = await startNative(t, url);
  await Promise.all([agree(chromium, "red", native), agree(firefox, "fox", native)]);

  for (const [page, name] of [[chromium, "red"], [firefox, "fox"]]) {
    await join(page, `${url}2`, `${name}2`);
    assert.deepEqual(await page.evaluate(`[game.${name}.code, game.${name}2.code, game.${name}2.object("car").pos[2] < 1]`), ["yard", "yard2", true]);
    await page.evaluate(`game.${name}2.leave()`);
    assert.deepEqual(await page.evaluate(`[...game.stages].sort()`), ["connect", "scene", "wasm"]);
    assert.deepEqual(await page.evaluate(`Object.getOwnPropertyNames(window).filter((name) => !globals.includes(name))`), []);
    assert.deepEqual(await page.evaluate(`game.baton.listRooms("${url}")`), []);
    assert.equal(await page.evaluate(`game.baton.join("${url}", { name: "native" }).catch((error) => error.code)`), "name_taken");
  }
});

// Firefox may end the process of a site's last tab before that has run anything, so its page is only left.
for (const [browser, leave] of Object.entries({ chromium: (page) => page.close(), "firefox-esr": (page) => page.goto("about:blank") })) {
  test(`a page that ends in ${browser} says goodbye`, isolated, async (t) => {
    const url = `${await startSignal(t)}/yard`;
    const page = await open(t, browser, await servePage(t));
    await join(page, url, "red");
    const native = await startNative(t, url);
    await until(() => native.saw("joined", { peer: "red" }) && page.evaluate("game.red.peers.length === 2"));
    let report;
    const listener = await serve(t, (request, response) => response.end((report = request.url)));
    await page.evaluate(`addEventListener("pagehide", () => navigator.sendBeacon("${listener}/closed=" + game.red.closed))`);

    const start = performance.now();
    await leave(page);
    await until(() => native.saw("left", { peer: "red" }));
    t.diagnostic(`the native peer saw it leave after ${Math.round(performance.now() - start)} ms`);
    assert.equal(await until(() => report), "/closed=true");
  });
}

test("a hidden tab keeps its car and hands over the rest, and a frozen one drags nothing back", isolated, async (t) => {
  const url = `${await startSignal(t)}/yard`;
  const page = await open(t, "chromium", await servePage(t));
  const devtools = await page.createCDPSession();
  const { windowId } = await devtools.send("Browser.getWindowForTarget");
  async function hide(hidden) {
    await devtools.send("Browser.setWindowBounds", { windowId, bounds: { windowState: hidden ? "minimized" : "normal" } });
    await until(async () => hidden === (await page.evaluate("document.hidden")));
  }
  await join(page, url, "red");
  await drive(page, "red", { brake: 1 });
  const native = await startNative(t, url);
  await until(async () => (await native.state()).hosts.includes("red"));

  await hide(true);
  await until(async () => (await native.state()).objects.every(({ name, owner }) => owner === (name === "car" ? "red" : "native")));
  await page.evaluate(`game.timers = 0, setInterval(() => game.timers++, 20), 0`);
  await setTimeout(6000); // over twice what a silent peer is given
  assert.ok((await page.evaluate("game.timers")) < 100, "the tab's own timers are slowed");
  const { owner, held } = await native.object("car");
  assert.deepEqual([owner, held, native.saw("owner", { object: "car", owner: "native" })], ["red", true, undefined]);

  await devtools.send("Page.setWebLifecycleState", { state: "frozen" });
  await until(async () => (await native.object("car")).owner === "native");
  native.send({ op: "grab", object: "car" });
  native.send({ op: "set", object: "car", pos: [-20, 0.7, 0], teleport: true });
  native.send({ op: "release", object: "car" });
  await devtools.send("Page.setWebLifecycleState", { state: "active" });
  await hide(false);
  await until(async () => (await native.state()).hosts.includes("red"));
  await agree(page, "red", native);
  near((await native.object("car")).pos, [-20, 0.7, 0], 0.2);
});

test("the example with Rapier and three.js plays under Vite, served and built", isolated, async (t) => {
  const url = `${await startSignal(t)}/rapier`;
  const outDir = mkdtempSync(path.join(tmpdir(), "baton-"));
  t.after(() => rmSync(outDir, { recursive: true }));
  const where = { host: "127.0.0.1", port: 0 };
  const config = { root: fileURLToPath(new URL("../example", import.meta.url)), logLevel: "error", server: where, preview: where, build: { outDir } };
  await vite.build(config);
  const servers = [await (await vite.createServer(config)).listen(), await vite.preview(config)];
  t.after(() => Promise.all(servers.map((server) => server.close())));

  let native;
  for (const server of servers) {
    const page = await open(t, "chromium", `${server.resolvedUrls.local[0]}?room=${url}`);
    const status = () => page.evaluate(`document.querySelector("p").textContent`);
    await until(async () => (await status()).includes("Here:"));
    native ??= await startNative(t, url);
    await page.keyboard.down("ArrowUp");
    const [player] = await until(async () => (await status()).includes("native") && (await status()).match(/player-\w+/));
    await until(async () => (await native.object(`${player}-1`))?.pos[2] < 2);
    await page.close();
    await until(() => native.saw("left", { peer: player }));
  }
});

test("no page threw", isolated, () => assert.deepEqual(errors, []));
