// Part 2: keys travel clockwise to their servers, and more points even out the shares.
import { Ring } from "../librondo/ring.js";
import {
  clockwise,
  Dial,
  POINTS_BY_WEIGHT,
  pointsFrom,
  pointsOf,
  RIM,
  TRACK,
} from "../widgets/dial.js";
import { asInput, html, onPress, refs, say, set } from "../widgets/dom.js";
import { animate } from "../widgets/motion.js";
import { bar, keyToken, serverButton, serverList, serverToken, times } from "../widgets/tokens.js";
import { counted, letter, percent } from "../widgets/words.js";

/** @import { Module } from "../librondo/module.js" */
/** @import { Point } from "../widgets/dial.js" */

const SERVERS = 5;
const POOL = "pool20920";
const POINT_COUNTS = [1, 2, 3, 5, 10, 20, 40, 80, 160];
const MOST_LETTERED_POINTS = 5;
const MOST_KEYS = 40;
const CANDIDATE_KEYS = 1000;

class Circle {
  #on = times(SERVERS, () => true);
  /** @type {{ name: string, token: HTMLElement, server: number }[]} */
  #keys = [];
  /** @type {Point[]} */
  #points = [];
  /** @type {HTMLElement[]} */
  #marks = [];

  /**
   * @param {HTMLElement} section
   * @param {Module} lib
   */
  constructor(section, lib) {
    this.lib = lib;
    this.ref = refs(section);
    this.slider = set(asInput(this.ref("points")), { max: POINT_COUNTS.length - 1 });
    this.dial = new Dial(this.ref("dial"));
    this.ring = this.#build(1);
    this.candidates = times(CANDIDATE_KEYS, (number) => {
      const name = `key-${number + 1}`;
      return { name, turn: this.ring.position(name) };
    });

    // A server's first point stays where it is however many more it gets, so its button does too.
    const firstPoints = pointsOf(this.ring);
    this.servers = times(SERVERS, (server) => {
      const button = serverButton(server, () => this.toggle(server));
      this.dial.pin(button, firstPoints[server].turn, RIM);
      const row = { token: serverToken(server), bar: bar(0, 0), share: html("span") };
      this.ref("shares").append(html("li", { "data-tone": server }, ...Object.values(row)));
      return { button, ...row };
    });
    this.rebuild();
  }

  /** @param {number} points */
  #build(points) {
    const list = serverList(SERVERS, POOL, (s) => `${points} state=${this.#on[s] ? "up" : "down"}`);
    return new Ring(this.lib, { ...POINTS_BY_WEIGHT, list });
  }

  /** @returns {number} how many of the keys changed server */
  rebuild() {
    const points = POINT_COUNTS[this.slider.valueAsNumber];
    say(this.ref("point-count"), points);
    set(this.slider, { "aria-valuetext": counted(points, "point") });
    const ring = this.#build(points);
    this.ring.free();
    this.ring = ring;
    this.#points = pointsOf(ring).filter(({ server }) => this.#on[server]);
    this.dial.drawRing(ring.arcs());
    this.#drawPoints(points <= MOST_LETTERED_POINTS);
    this.dial.clearWalk();
    this.#drawShares();
    this.ref("hub").replaceChildren("Touch an empty spot to add a key");
    return this.#keys.filter((key) => this.#settle(key)).length;
  }

  /** @param {boolean} lettered false when there are too many, and the arcs alone must show them */
  #drawPoints(lettered) {
    this.#marks.forEach((mark) => mark.remove());
    this.#marks = (lettered ? this.#points : []).map(({ server, turn }) =>
      this.dial.pin(set(serverToken(server), { "aria-hidden": true }), turn, RIM),
    );
    set(this.dial.element, { "--band": lettered ? 2 : 4 });
  }

  #drawShares() {
    const { most, shares } = this.ring.balance();
    const scale = Math.max(0.5, ...shares.map((share) => share.exact));
    this.servers.forEach((row, server) => {
      const { exact, intended } = shares[server];
      set(row.button, { "aria-pressed": this.#on[server] });
      row.token.classList.toggle("off", !this.#on[server]);
      set(row.bar, { "--value": exact / scale, "--tick": intended / scale });
      say(row.share, this.#on[server] ? percent(exact, 1) : "off");
    });
    const spread = `The tick marks a fair share. The busiest server has ${most.toFixed(2)} times that.`;
    say(this.ref("spread"), most > 0 ? spread : "Every server is off, so keys have nowhere to go.");
  }

  /** @param {string} name */
  #serverOf(name) {
    return this.#on.includes(true) ? this.ring.primaries([name])[0] : -1;
  }

  /**
   * Give a key its server's tone and letter.
   * @param {{ name: string, token: HTMLElement, server: number }} key
   * @returns {boolean} whether it had another server before
   */
  #settle(key) {
    const server = this.#serverOf(key.name);
    const moved = server !== key.server;
    key.server = server;
    say(set(key.token, { "data-tone": server }), server < 0 ? "?" : letter(server));
    key.token.classList.toggle("lit", moved);
    return moved;
  }

  /** @param {number} server */
  toggle(server) {
    this.#on[server] = !this.#on[server];
    const moved = this.rebuild();
    const keys = this.#keys.length;
    const effect =
      keys > 0 ? `${moved} of ${counted(keys, "key")} moved.` : "Only its stretch changes hands.";
    say(
      this.ref("status"),
      `Server ${letter(server)} is ${this.#on[server] ? "on" : "off"}. ${effect}`,
    );
  }

  /**
   * No one can choose a key's hash, so a touch takes the unused key that hashes nearest to it.
   * @param {number} [touched] a turn; without one, the next key in order
   */
  addKey(touched) {
    const unused = this.candidates.filter(({ name }) =>
      this.#keys.every((key) => key.name !== name),
    );
    if (touched !== undefined) {
      const distance = (/** @type {number} */ turn) =>
        Math.abs(clockwise(touched - 0.5, turn) - 0.5);
      unused.sort((a, b) => distance(a.turn) - distance(b.turn));
    }
    const { name, turn } = unused[0];
    const server = this.#serverOf(name);
    const key = { name, server, token: this.dial.pin(keyToken(-1), turn, TRACK) };
    if (this.#keys.length === MOST_KEYS) this.#keys.shift()?.token.remove();
    this.#keys.forEach((older) => this.#settle(older));
    this.#keys.push(key);
    animate(key.token, { scale: [0, 1] }, 300);
    this.ref("hub").replaceChildren(html("b", {}, name));

    const point = pointsFrom(this.#points, turn).at(0);
    const arrive = () => {
      this.#settle(key);
      if (point) this.ref("hub").append("belongs to", serverToken(server));
      say(
        this.ref("status"),
        `${name} ${point ? `went to server ${letter(server)}` : "found no server"}.`,
      );
    };
    this.dial.walk(turn, 0, point ? clockwise(turn, point.turn) : 1, arrive);
  }

  clearKeys() {
    this.#keys.splice(0).forEach((key) => key.token.remove());
    this.rebuild();
    say(this.ref("status"), "Touch a server to switch it off.");
  }
}

/**
 * @param {HTMLElement} section
 * @param {Module} lib
 */
export function mount(section, lib) {
  const circle = new Circle(section, lib);
  circle.slider.addEventListener("input", () => circle.rebuild());
  circle.dial.face.addEventListener("click", (event) => circle.addKey(circle.dial.turnAt(event)));
  onPress(circle.ref("add"), () => circle.addKey());
  onPress(circle.ref("clear"), () => circle.clearKeys());
}
