import { bytes } from "./module.js";

/** @import { Ring } from "./ring.js" */

/**
 * @typedef {{ node: number, place: number, reason: string }} Step `place` is -1 if skipped
 * @typedef {{ turn: number, taken: Step[], walk: Step[] }} Explanation
 * @typedef {{ lowRam: boolean, pressure: boolean, failuresLeftMs: number[] }} Health
 * @typedef {{ key: string, nodes: Uint16Array }} CacheEntry
 * @typedef {{ epoch: number, hits: number, misses: number, evictions: number,
 *   entries: CacheEntry[] }} Cache
 */

/** @param {number} ms */
const time = (ms) => BigInt(Math.floor(ms));

/** Holds memory in the module, and its ring, until free(). */
export class Router {
  #lib;
  #pointer;

  /** @param {Ring} ring */
  constructor(ring, { minFreeRam = 0, hysteresis = 0, cacheEntries = 0 }) {
    this.#lib = ring.lib;
    this.#pointer = ring.lib.make("router_new", ring.pointer, minFreeRam, hysteresis, cacheEntries);
  }

  free() {
    this.#lib.call("rondo_router_free", this.#pointer);
  }

  /** @param {Ring} ring */
  setRing(ring) {
    this.#lib.ask("rondo_router_set_ring", this.#pointer, ring.pointer);
  }

  /**
   * @param {string} key
   * @returns {{ nodes: Uint16Array, cached: boolean }}
   */
  assign(key) {
    return this.#lib.ask("router_assign", this.#pointer, bytes(key));
  }

  /**
   * @param {string} key
   * @returns {Explanation}
   */
  explain(key) {
    return this.#lib.ask("router_explain", this.#pointer, bytes(key));
  }

  /**
   * @param {number} node
   * @param {number} freeMb
   */
  reportRam(node, freeMb) {
    this.#lib.call("rondo_router_report_ram", this.#pointer, node, freeMb, time(0));
  }

  /**
   * @param {number} node
   * @param {number} nowMs
   */
  recordFailure(node, nowMs) {
    this.#lib.call("rondo_router_record_failure", this.#pointer, node, time(nowMs));
  }

  /**
   * @param {number} node
   * @returns {Health}
   */
  health(node, nowMs = 0) {
    return this.#lib.read("router_health", this.#pointer, node, time(nowMs));
  }

  /** @returns {Cache} */
  cache() {
    return this.#lib.ask("router_cache", this.#pointer);
  }
}
