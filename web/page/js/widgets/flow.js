// Users on the left, a balancer in the middle, servers on the right, and requests flying between.
import { drawing, html, set, svg } from "./dom.js";
import { animate } from "./motion.js";
import { keyToken, serverButton, times } from "./tokens.js";

/** @import { Delivery } from "../librondo/simulation.js" */
/** @typedef {{ x: number, y: number }} Spot from 0 to 1 across and down */

const BALANCER = { x: 0.39, y: 0.5 };
const FLIGHT_MS = 1700;
const SAMPLES = 24;

/**
 * The spots along an S-shaped wire.
 * @param {Spot} from
 * @param {Spot} to
 */
const wire = (from, to) =>
  times(SAMPLES + 1, (sample) => {
    const along = sample / SAMPLES;
    const across = along ** 3 * (10 - 15 * along + 6 * along ** 2);
    return { x: from.x + (to.x - from.x) * along, y: from.y + (to.y - from.y) * across };
  });

/** @param {Spot[]} spots */
const wirePath = (spots) =>
  svg("path", { d: `M${spots.map(({ x, y }) => `${x} ${y}`).join("L")}` });

/** @param {number} user */
const userToken = (user) => keyToken(user, String(user + 1));

export class Flow {
  /** @type {Set<() => void>} How to land each request that is in the air. */
  #landings = new Set();

  /**
   * @param {HTMLElement} element
   * @param {{ users: number, servers: number, toggle: (server: number) => void }} options
   */
  constructor(element, { users, servers, toggle }) {
    this.element = element;
    this.users = times(users, (user) => {
      const spot = { x: 0.035, y: (user + 0.5) / users };
      this.#place(userToken(user), spot);
      return wire(spot, BALANCER);
    });
    this.#place(html("span", { class: "switch" }, "Balancer"), BALANCER);
    this.servers = times(servers, (server) => {
      const spot = { x: 0.75, y: (server + 0.5) / servers };
      const spots = wire(BALANCER, spot);
      const button = this.#place(
        serverButton(server, () => toggle(server)),
        spot,
      );
      const held = this.#place(html("span", { class: "held" }), spot);
      return { spot, spots, button, held, path: wirePath(spots) };
    });
    const paths = [...this.users.map(wirePath), ...this.servers.map(({ path }) => path)];
    element.prepend(drawing("0 0 1 1", ...paths));
  }

  /**
   * @param {HTMLElement} piece
   * @param {Spot} spot
   */
  #place(piece, { x, y }) {
    piece.classList.add("piece");
    return this.element.appendChild(set(piece, { "--x": x, "--y": y }));
  }

  /**
   * @param {boolean[]} on
   * @param {number[]} holders the server that has each user's data, or -1
   */
  drawServers(on, holders) {
    this.servers.forEach(({ button, held, path }, server) => {
      set(button, { "aria-pressed": on[server] });
      path.classList.toggle("off", !on[server]);
      held.replaceChildren(
        ...holders.flatMap((at, user) => (at === server ? userToken(user) : [])),
      );
    });
  }

  /**
   * @param {Delivery} delivery
   * @param {() => void} arrive
   */
  send({ user, server, outcome }, arrive) {
    const target = this.servers[server];
    const spots = [...this.users[user], ...(target?.spots.slice(1) ?? [])];
    const end = spots[spots.length - 1];
    const token = this.#place(userToken(user), end);
    token.classList.add("request");
    const frames = spots.map(({ x, y }) => ({ left: `${x * 100}%`, top: `${y * 100}%` }));
    const flight = animate(token, frames, FLIGHT_MS, "linear");
    const land = () => {
      flight.onfinish = null;
      this.#landings.delete(land);
      token.remove();
      arrive();
    };
    this.#landings.add(land);
    flight.onfinish = () => {
      land();
      const mark = this.#place(html("i", { class: `mark ${outcome}` }), end);
      animate(mark, { opacity: [1, 1, 1, 0] }, 900, "linear").onfinish = () => mark.remove();
    };
  }

  /** Land every request at once, oldest first. */
  settle() {
    this.#landings.forEach((land) => land());
  }
}
