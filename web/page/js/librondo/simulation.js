/** @import { Ring } from "./ring.js" */

/**
 * @typedef {{ served: number, reachedData: number, usersLostData: number, lost: number }} Counters
 * @typedef {object} Delivery What one policy did with a request.
 * @property {number} user
 * @property {number} server -1 if there was none to send it to
 * @property {"reached" | "missed" | "lost"} outcome
 * @property {Counters} counters the policy's totals, this request included
 */

/** Holds memory in the module, and its ring, until free(). */
export class Simulation {
  #lib;
  #pointer;

  /**
   * @param {Ring} ring
   * @param {{ users: number, noticeAfter?: number }} options
   */
  constructor(ring, { users, noticeAfter = 0 }) {
    this.#lib = ring.lib;
    this.#pointer = ring.lib.make("sim_new", ring.pointer, users, noticeAfter);
  }

  free() {
    this.#lib.call("rondo_sim_free", this.#pointer);
  }

  /**
   * @param {number} server
   * @param {boolean} on
   */
  switchServer(server, on) {
    this.#lib.ask("rondo_sim_switch", this.#pointer, server, Number(on));
  }

  /** @returns {Record<string, Delivery>} by policy */
  step() {
    return this.#lib.ask("sim_step", this.#pointer);
  }

  /** @returns {Record<string, number[]>} each user's server, under "modulo" and "ring" */
  places() {
    return this.#lib.read("sim_places", this.#pointer);
  }
}
