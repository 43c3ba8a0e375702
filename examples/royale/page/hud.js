// The words, the bars and the map over the picture.

import { intoStorm } from "../game/round.js";
import { WEAPONS, all, nickname, playerOf, statusOf } from "../game/world.js";
import { element, make } from "./dom.js";
import { colourOf } from "./models.js";

/** @import { RoomObject, Vec3 } from "@baton/baton" */
/** @import { Player } from "../game/player.js" */
/** @import { RoundNow } from "../game/round.js" */

/** @type {(id: string, text: string) => void} */
function write(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/** @param {number} seconds */
const clock = (seconds) => new Date(Math.ceil(seconds) * 1000).toISOString().slice(15, 19);

/** @param {string} peer */
function coloured(peer) {
  const name = make("b", nickname(peer));
  name.style.color = `color-mix(in srgb, ${colourOf(peer)} 70%, white)`;
  return name;
}

export class Hud {
  #health = 0;
  #news = { text: "", until: 0 };

  /** @param {Player} player */
  constructor(player) {
    const { room } = player;
    this.player = player;
    write("room", room.code);
    room.on("value", ({ key, value, player: peer }) => {
      if (key === "out" && peer) this.#announce(peer, typeof value?.by === "string" ? value.by : "");
      if (key === "kills" || key === "wins") this.#showScores();
    });
    for (const kind of /** @type {const} */ (["joined", "left"])) room.on(kind, () => this.#showScores());
    this.#showScores();
  }

  /** @type {(round: RoundNow, watched: RoomObject | undefined, yaw: number, locked: boolean) => void} */
  update(round, watched, yaw, locked) {
    const { room, avatar, freeSeat } = this.player;
    const inStorm = Boolean(avatar && round.running && intoStorm(round, avatar.pos) > 0);
    const [headline, subline] = this.#banner(round, watched, inStorm);
    write("headline", headline);
    write("subline", subline);
    write("alive", `${all(room, "player").length} alive`);
    const left = round.seconds - round.age;
    write("storm", round.calmFor > 0 ? `Storm in ${clock(round.calmFor)}` : `Storm closing ${clock(Math.max(0, left))}`);
    write("action", avatar?.parent ? "Get out" : freeSeat?.seat === 0 ? "Drive" : "Ride along");
    document.body.classList.toggle("storm", inStorm);
    element("sights").classList.toggle("locked", locked);
    element("use").hidden = !freeSeat && !avatar?.parent;
    element("vitals").hidden = element("sights").hidden = !avatar;
    if (watched) this.#drawMap(round, watched.shown.pos, yaw);

    const { health, weapon } = avatar ? statusOf(avatar) : { health: 0, weapon: 0 };
    if (health < this.#health) element("flash").animate({ opacity: [1, 0] }, 500);
    this.#health = health;
    element("bar").style.width = `${health}%`;
    write("points", String(health));
    write("weapon", WEAPONS[weapon].name);
  }

  /** @type {(round: RoundNow, watched: RoomObject | undefined, inStorm: boolean) => [string, string]} */
  #banner(round, watched, inStorm) {
    const { room, avatar } = this.player;
    if (round.age < 0) return [`Round ${round.number}`, `Dropping in ${Math.ceil(-round.age)}`];
    if (round.end) {
      const result = round.winner === room.name ? "You win!" : round.winner ? `${nickname(round.winner)} wins!` : "The storm wins";
      return [result, `Next round in ${Math.max(1, Math.ceil(round.nextIn))}`];
    }
    const news = room.time < this.#news.until ? this.#news.text : "";
    if (!avatar && round.secondChancesFor > 0) return [news, "Dropping in…"];
    if (!avatar) return [news, `You play in the next round.${watched ? ` Watching ${nickname(playerOf(watched))}.` : ""}`];
    if (inStorm) return ["You are in the storm!", "Run for the green circle on the map"];
    if (news) return ["", news];
    if (matchMedia("(pointer: fine)").matches && !document.pointerLockElement) return ["", "Click to aim"];
    if (round.secondChancesFor < 0 && round.secondChancesFor > -3) return ["", "No more second chances"];
    if (room.peers.length === 1 && round.calmFor > 0) return ["", `Friends can join with the code ${room.code}`];
    return ["", ""];
  }

  /** @type {(victim: string, killer: string) => void} */
  #announce(victim, killer) {
    const { room } = this.player;
    const line = make("li", killer ? coloured(killer) : "The storm", " got ", coloured(victim));
    element("feed").replaceChildren(...[...element("feed").children].slice(-2), line);
    setTimeout(() => line.remove(), 6000);
    if (killer === room.name) this.#news = { text: `You got ${nickname(victim)}!`, until: room.time + 2 };
    if (victim === room.name) this.#news = { text: `${killer ? nickname(killer) : "The storm"} got you`, until: room.time + 3 };
  }

  /** Lists the best few, and this player. */
  #showScores() {
    const { room } = this.player;
    const rows = room.peers
      .map((peer) => ({ peer, wins: Number(room.playerValues(peer).get("wins") ?? 0), kills: Number(room.playerValues(peer).get("kills") ?? 0) }))
      .sort((a, b) => b.wins - a.wins || b.kills - a.kills)
      .filter(({ peer }, place) => place < 4 || peer === room.name);
    element("board").replaceChildren(...rows.map(({ peer, wins, kills }) => {
      const row = make("li", make("span", nickname(peer)), make("b", wins ? `★${wins}` : ""), make("b", String(kills)));
      return Object.assign(row, { className: peer === room.name ? "me" : "" });
    }));
  }

  /** The map shows 80 m round the player, and turns with the camera. @type {(round: RoundNow, pos: Vec3, yaw: number) => void} */
  #drawMap(round, [x, , z], yaw) {
    const { room } = this.player;
    const pen = /** @type {CanvasRenderingContext2D} */ (/** @type {HTMLCanvasElement} */ (element("map")).getContext("2d"));
    /** @type {(at: Vec3, radius: number, colour: string) => void} */
    const disc = (at, radius, colour) => {
      pen.fillStyle = colour;
      pen.beginPath();
      pen.arc(at[0] - x, at[2] - z, radius, 0, 2 * Math.PI);
      pen.fill();
    };
    pen.setTransform(new DOMMatrix().translate(128, 128).scale(1.6).rotate(180 + (yaw * 180) / Math.PI));
    disc([x, 0, z], 120, "#8a3fe0");
    disc(round.centre, round.safeRadius, "#7ccb4e");
    for (const car of all(room, "car")) if (car.inInterest) disc(car.shown.pos, 2.5, "#23204a");
    for (const other of all(room, "player")) if (other.inInterest && !other.mine) disc(other.shown.pos, 3.5, "#ff4d5e");
    pen.resetTransform();
    Object.assign(pen, { fillStyle: "white" }).fill(new Path2D("M128 112l12 28-12-7-12 7z"));
  }
}
