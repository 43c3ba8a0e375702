// A round in Chromium, on a desktop and on a phone, against the real server and its bots.
// Run it through test/isolated.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

assert.ok(process.env.ROYALE_ISOLATED, "a browser's WebRTC must not reach a real network: run this with test/isolated");

const NAME = "<i>Ann</i>";
let server, browser, address;

before(async () => {
  server = spawn(process.execPath, ["serve.mjs", "--bots", "2", "--seconds", "25"], { stdio: ["ignore", "pipe", "inherit"] });
  for await (const line of createInterface(server.stdout)) if ((address = line.match(/http:\S+/)?.[0])) break;
  assert.ok(address, "the server did not start");
  browser = await chromium.launch({
    executablePath: process.env.BATON_CHROMIUM ?? "/usr/bin/chromium",
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--no-proxy-server"],
  });
});

after(async () => {
  await browser?.close();
  if (server.kill()) await once(server, "exit");
});

/** Opens the game. With no GPU, it is drawn with few pixels and few frames. */
async function open(t, device) {
  const page = await browser.newPage({ deviceScaleFactor: 0.25, ...device });
  const errors = [];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => errors.push(error));
  await page.addInitScript(() => {
    const request = requestAnimationFrame;
    window.requestAnimationFrame = (draw) => setTimeout(() => request(draw), 60);
    addEventListener("load", async () => (window.game = await import("/page/main.js")));
  });
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(`${address}?fast`);
  return page;
}

const until = async (page, condition, argument) => (await page.waitForFunction(condition, argument, { polling: 100 })).jsonValue();

test("a player joins a quick match, plays, reloads and sees the round won", async (t) => {
  const page = await open(t, { viewport: { width: 800, height: 500 } });
  await page.fill("#code", "CCCCCC");
  await page.click("#join");
  await page.getByText("No room has that code").waitFor();
  await page.fill("#nickname", NAME);
  await page.click("#play");
  const name = await until(page, () => window.game.player?.avatar && window.game.player.room.name);
  assert.equal(await page.textContent("#board .me span"), NAME);
  await page.locator("#board").getByText("Waffle bot").waitFor();

  await page.keyboard.down("KeyW");
  await until(page, () => window.game.player.avatar?.vel[2] > 3);
  await page.keyboard.up("KeyW");
  await page.mouse.click(400, 300);
  await until(page, () => document.pointerLockElement !== null);
  await page.mouse.down();
  await until(page, () => window.game.player.avatar?.json?.end);
  await page.mouse.up();

  const code = await page.textContent("#room");
  await page.reload();
  await until(page, () => window.game?.player?.room.peers.length === 3);
  assert.deepEqual(await page.evaluate(() => [window.game.player.room.name, window.game.player.room.code]), [name, code]);

  const { number } = await until(page, () => {
    const round = window.game.player.room.values.get("round");
    return round.end && /win/.test(document.getElementById("headline").textContent) && round;
  });
  await until(page, (last) => window.game.player.room.values.get("round").number > last && window.game.player.avatar?.mine, number);
});

test("a phone makes a private room, plays by touch, and a friend joins with the code", async (t) => {
  const page = await open(t, { viewport: { width: 390, height: 720 }, hasTouch: true, isMobile: true });
  await page.tap("#create");
  await until(page, () => window.game.player?.avatar?.mine);
  for (const id of ["#fire", "#jump", "#stick", "#health", "#map", "#room"]) {
    const { x, y, width, height } = await page.locator(id).boundingBox();
    assert.ok(x >= 0 && y >= 0 && x + width <= 390 && y + height <= 720, `${id} is off the screen`);
  }

  const devtools = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
  const button = await page.locator("#fire").boundingBox();
  const firing = { id: 1, x: button.x + 40, y: button.y + 40 };
  await touch("touchStart", { id: 0, x: 80, y: 580 }, firing);
  await touch("touchMove", { id: 0, x: 80, y: 500 }, firing);
  await until(page, () => window.game.player.avatar?.vel[2] > 3 && window.game.player.avatar.json?.end);
  await touch("touchEnd");
  await until(page, () => window.game.player.avatar?.gait.vel[2] === 0);

  const friend = spawn(process.execPath, ["bots.mjs", "ws://127.0.0.1:7411/royale", "--count", "1", "--code", await page.textContent("#room")]);
  t.after(() => friend.kill());
  await page.locator("#board").getByText("Pickle bot").waitFor();
});
