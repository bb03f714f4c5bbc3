// A circle with coloured arcs and things pinned round it. Lengths are hundredths of its width.
import { drawing, set, svg } from "./dom.js";
import { animate } from "./motion.js";
import { keyToken, times } from "./tokens.js";

/** @import { Arc, Ring } from "../librondo/ring.js" */
/** @typedef {{ server: number, turn: number }} Point */

export const RIM = 44;
export const TRACK = 35;

/** The scheme under which a server's weight is its number of points. */
export const POINTS_BY_WEIGHT = {
  scheme: "erlang-ketama",
  options: { "explicit-copies": "true", "no-expand": "true" },
};

/**
 * The distance clockwise from one turn to another.
 * @param {number} from
 * @param {number} to
 */
export const clockwise = (from, to) => (((to - from) % 1) + 1) % 1;

/**
 * Each server's points on a ring of POINTS_BY_WEIGHT, where a point is the hash of its label. The
 * ring's arcs cannot tell, since neighbours with one owner make one arc.
 * @param {Ring} ring
 * @returns {Point[]}
 */
export const pointsOf = (ring) =>
  ring
    .describe()
    .nodes.flatMap(({ address, points }, server) =>
      times(points, (copy) => ({ server, turn: ring.position(`${address}:${copy + 1}`) })),
    );

/**
 * The points in the order that a walk from `turn` meets them.
 * @param {Point[]} points
 * @param {number} turn
 */
export const pointsFrom = (points, turn) =>
  points.toSorted((a, b) => clockwise(turn, a.turn) - clockwise(turn, b.turn));

/**
 * @param {number} turn
 * @param {number} radius
 */
function xy(turn, radius) {
  const angle = turn * 2 * Math.PI;
  return `${(Math.sin(angle) * radius).toFixed(3)} ${(-Math.cos(angle) * radius).toFixed(3)}`;
}

/**
 * Drawn in halves, so that a whole circle is an arc too.
 * @param {number} start
 * @param {number} end
 * @param {number} radius
 */
export function arcPath(start, end, radius) {
  const to = (/** @type {number} */ turn) => `A${radius} ${radius} 0 0 1 ${xy(turn, radius)}`;
  return `M${xy(start, radius)}${to((start + end) / 2)}${to(end)}`;
}

export class Dial {
  #arcs = svg("g", { class: "arcs" });

  #trail = svg("path", { class: "trail", pathLength: 1, "stroke-dasharray": "1 2" });
  #walker = keyToken(-1);
  /** @type {Animation[]} */
  #walking = [];

  /** @param {HTMLElement} element */
  constructor(element, { track = true } = {}) {
    this.element = element;
    const dots = track ? times(90, (dot) => `M${xy(dot / 90, TRACK)}h0`).join("") : "";
    const guide = svg("path", { class: "guide", d: dots });
    this.face = drawing("-50 -50 100 100", this.#arcs, guide, this.#trail);
    this.#walker.classList.add("walker");
    element.prepend(this.face);
  }

  /**
   * Paths are reused, so that an arc whose server changes fades to its new tone.
   * @param {{ start: number, end: number, primary: number }[]} arcs
   */
  drawArcs(arcs, gap = 0) {
    if (this.#arcs.children.length !== arcs.length) {
      this.#arcs.replaceChildren(...arcs.map(() => svg("path")));
    }
    this.#arcs.querySelectorAll("path").forEach((path, i) => {
      const { start, end, primary } = arcs[i];
      const inset = Math.min(gap, end - start) / 2;
      set(path, { d: arcPath(start + inset, end - inset, RIM), "data-tone": primary });
    });
  }

  /**
   * Draw a ring's arcs, with the two that meet at the top as one.
   * @param {Arc[]} arcs
   */
  drawRing(arcs, gap = 0) {
    const first = { ...arcs[0], start: arcs[arcs.length - 1].start - 1 };
    this.drawArcs([first, ...arcs.slice(1, -1)], gap);
  }

  /**
   * @template {HTMLElement} T
   * @param {T} token
   * @param {number} turn
   * @param {number} radius
   */
  pin(token, turn, radius) {
    token.classList.add("pin");
    if (!token.isConnected) this.element.append(token);
    return set(token, { "--turn": turn, "--radius": radius });
  }

  /** @param {MouseEvent} event */
  turnAt(event) {
    const box = this.element.getBoundingClientRect();
    const x = event.clientX - box.left - box.width / 2;
    const y = event.clientY - box.top - box.height / 2;
    return clockwise(0, Math.atan2(x, -y) / (2 * Math.PI));
  }

  /**
   * Move the walker along the track, leaving a trail from `start`. Distances are turns past it.
   * @param {number} start
   * @param {number} from
   * @param {number} to
   * @param {() => void} arrive not called if another walk or clearWalk() comes first
   */
  walk(start, from, to, arrive = () => {}) {
    this.clearWalk();
    const ms = 350 + (to - from) * 2200;
    set(this.#trail, { d: arcPath(start, start + to, TRACK) });
    this.pin(this.#walker, start + to, TRACK);
    this.#walking = [
      animate(this.#walker, { "--turn": [start + from, start + to] }, ms),
      animate(this.#trail, { strokeDashoffset: [to > 0 ? 1 - from / to : 0, 0] }, ms),
    ];
    this.#walking[0].onfinish = arrive;
  }

  clearWalk() {
    for (const animation of this.#walking) {
      animation.onfinish = null;
      animation.finish();
    }
    this.#trail.removeAttribute("d");
    this.#walker.remove();
  }
}
