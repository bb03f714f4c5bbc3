// Part 4: the walk that finds a primary and two backups.
import { Ring } from "../librondo/ring.js";
import { Router } from "../librondo/router.js";
import {
  clockwise,
  Dial,
  POINTS_BY_WEIGHT,
  pointsFrom,
  pointsOf,
  RIM,
  TRACK,
} from "../widgets/dial.js";
import { html, onPress, refs, say, set } from "../widgets/dom.js";
import { keyToken, serverButton, serverList, serverToken, times } from "../widgets/tokens.js";
import { letter } from "../widgets/words.js";

/** @import { Module } from "../librondo/module.js" */
/** @import { Point } from "../widgets/dial.js" */
/** @import { Explanation } from "../librondo/router.js" */

/**
 * Where the walk pauses. `place` is in the key's list, or -1 if the server is skipped.
 * @typedef {{ point: Point, distance: number, place: number, reason: string }} Stop
 */

const SERVERS = 6;
const POOL = "pool25814";
const [LOW_GB, MINIMUM_GB, PLENTY_GB] = [1, 2, 8];
const STOP_RADIUS = 28.5;
const PLACES = ["Primary", "First backup", "Second backup"];

/** @type {Record<string, string>} */
const WHY = {
  owner: "the first one met",
  backup: "has RAM to spare",
  low_ram_backup: "low, but nothing else is left",
  low_ram: "low on RAM",
  repeat: "met before",
};

/**
 * Lay the router's explanation along the circle. It names each server once, so a server's other
 * point is a repeat, and a server that is taken for want of better was first passed over.
 * @param {Explanation} explanation
 * @param {Point[]} all
 * @returns {Stop[]}
 */
function stopsOf({ turn, taken, walk }, all) {
  const points = pointsFrom(all, turn);
  const firstPoint = (/** @type {number} */ node) =>
    points.findIndex((point) => point.server === node);
  const stop = (/** @type {Point} */ point, /** @type {string} */ reason, place = -1) => {
    return { point, reason, place, distance: clockwise(turn, point.turn) };
  };
  const lastResorts = taken.filter(({ reason }) => reason === "low_ram_backup");
  const searched = lastResorts.length > 0 ? walk : taken;
  const last = Math.max(...searched.map(({ node }) => firstPoint(node)));

  const outward = points.slice(0, last + 1).map((point, i) => {
    const step = walk.find(({ node }) => node === point.server);
    if (!step || firstPoint(point.server) < i) return stop(point, "repeat");
    if (step.reason === "low_ram_backup") return stop(point, "low_ram");
    return stop(point, step.reason, step.place);
  });
  const back = lastResorts.map(({ node, reason, place }) => ({
    ...stop(points[firstPoint(node)], reason, place),
    distance: outward[last].distance,
  }));
  return [...outward, ...back];
}

class Replicas {
  #keyNumber = 1;
  #low = times(SERVERS, (server) => server === 5);
  #keyToken = keyToken(-1);
  /** @type {Map<Point, HTMLElement>} */
  #marks = new Map();

  /**
   * @param {HTMLElement} section
   * @param {Module} lib
   */
  constructor(section, lib) {
    this.ref = refs(section);
    const ring = new Ring(lib, { ...POINTS_BY_WEIGHT, list: serverList(SERVERS, POOL, () => "2") });
    this.router = new Router(ring, { minFreeRam: MINIMUM_GB * 1024 });
    this.points = pointsOf(ring);
    this.dial = new Dial(this.ref("dial"));
    this.dial.drawRing(ring.arcs());

    // The gauges do the same as the buttons on the dial, so the keyboard need only visit them.
    this.buttons = this.points.map((point) => {
      const label = `Server ${letter(point.server)} has RAM to spare`;
      const button = serverButton(point.server, () => this.toggle(point.server), label);
      return { point, button: this.dial.pin(set(button, { tabindex: -1 }), point.turn, RIM) };
    });
    this.gauges = times(SERVERS, (server) => {
      const amount = html("span");
      const button = html(
        "button",
        { type: "button", class: "gauge" },
        serverToken(server),
        html("i"),
        amount,
      );
      this.ref("gauges").append(onPress(button, () => this.toggle(server)));
      return { button, amount };
    });
    this.#walk();
  }

  /** @param {number} server */
  toggle(server) {
    this.#low[server] = !this.#low[server];
    this.#walk();
  }

  toggleAll() {
    this.#low.fill(this.#low.includes(false));
    this.#walk();
  }

  nextKey() {
    this.#keyNumber++;
    this.#walk();
  }

  #reportRam() {
    this.gauges.forEach(({ button, amount }, server) => {
      const free = this.#low[server] ? LOW_GB : PLENTY_GB;
      this.router.reportRam(server, free * 1024);
      set(button, { "aria-pressed": !this.router.health(server).lowRam });
      say(amount, `${free} GB`);
    });
    for (const { point, button } of this.buttons) {
      set(button, { "aria-pressed": !this.#low[point.server] }).classList.remove("taken");
    }
    say(this.ref("starve"), this.#low.includes(false) ? "Starve them all" : "Refill them all");
  }

  #walk() {
    this.#reportRam();
    const key = `chat-${this.#keyNumber}`;
    const explanation = this.router.explain(key);
    const stops = stopsOf(explanation, this.points);
    const chosen = html(
      "span",
      { class: "row" },
      ...PLACES.map(() => html("span", { class: "server off" })),
    );
    this.#marks.forEach((mark) => mark.remove());
    this.ref("steps").replaceChildren();
    this.ref("hub").replaceChildren(html("b", {}, key), chosen);
    this.dial.pin(this.#keyToken, explanation.turn, TRACK);

    const visit = (/** @type {number} */ i) => {
      const stop = stops[i];
      if (!stop) {
        const [primary, ...backups] = explanation.taken.map(({ node }) => letter(node));
        const list = `${key}: primary ${primary}, backups ${backups.join(" and ")}.`;
        say(this.ref("status"), `${list} Touch a server to change its RAM.`);
        return;
      }
      this.dial.walk(explanation.turn, stops[i - 1]?.distance ?? 0, stop.distance, () => {
        this.#mark(stop);
        this.#tell(stop, stops[i - 1]);
        chosen.children[stop.place]?.replaceWith(serverToken(stop.point.server));
        visit(i + 1);
      });
    };
    visit(0);
  }

  /** @param {Stop} stop */
  #mark({ point, place }) {
    const taken = place >= 0;
    const attributes = { class: taken ? "stop taken" : "stop", "aria-hidden": true };
    this.#marks.get(point)?.remove();
    const mark = html("span", attributes, taken ? String(place + 1) : "×");
    this.#marks.set(point, this.dial.pin(mark, point.turn, STOP_RADIUS));
    this.buttons.find((each) => each.point === point)?.button.classList.toggle("taken", taken);
  }

  /**
   * Add a line to the list. Servers that are skipped one after another for one reason share it.
   * @param {Stop} stop
   * @param {Stop} [previous]
   */
  #tell({ point, place, reason }, previous) {
    const token = serverToken(point.server, place < 0);
    const steps = this.ref("steps");
    if (place < 0 && previous?.reason === reason) {
      steps.lastElementChild?.firstElementChild?.append(token);
      return;
    }
    const what = place < 0 ? "Skipped" : html("b", {}, PLACES[place]);
    const words = html("span", {}, what, `: ${WHY[reason]}`);
    steps.append(html("li", {}, html("span", {}, token), " ", words));
  }
}

/**
 * @param {HTMLElement} section
 * @param {Module} lib
 */
export function mount(section, lib) {
  const replicas = new Replicas(section, lib);
  onPress(replicas.ref("next"), () => replicas.nextKey());
  onPress(replicas.ref("starve"), () => replicas.toggleAll());
}
