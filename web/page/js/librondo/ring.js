import { bytes } from "./module.js";

/** @import { Module } from "./module.js" */

/**
 * A place on the circle is a turn: 0 at the top, up to 1 clockwise. Node -1 is no node.
 * @typedef {{ start: number, end: number, owner: number, primary: number }} Arc
 * @typedef {{ identity: string, address: string, points: number }} RingNode
 * @typedef {{ name: string, value: string, help: string }} Option
 * @typedef {{ name: string, partitioned: boolean, options: Option[] }} Scheme
 * @typedef {{ most: number, shares: { intended: number, exact: number }[] }} Balance
 * @typedef {{ position: number, from: string, to: string }} Transfer
 * @typedef {{ least: number, transfers: Transfer[], warnings: string[] }} Plan
 *
 * @typedef {object} Diff
 * @property {number} moved
 * @property {number} least
 * @property {{ from: string, to: string, share: number }[]} moves
 * @property {{ identity: string, address: string, joins: boolean, leaves: boolean,
 *   before: number, after: number }[]} nodes
 *
 * @typedef {object} Recipe
 * @property {string} list a plain server list
 * @property {string} [source] what messages call the list
 * @property {string} [scheme]
 * @property {Record<string, string>} [options]
 * @property {Ring} [after] the ring whose partitions a claim starts from
 */

/**
 * @param {Module} lib
 * @returns {Scheme[]}
 */
export const schemes = (lib) => lib.ask("list_schemes").schemes;

/** Holds memory in the module until free(). */
export class Ring {
  /**
   * @param {Module} lib
   * @param {Recipe} recipe
   */
  constructor(lib, { list, source, scheme = "rondo", options = {}, after }) {
    this.lib = lib;
    const draft = lib.make("rondo_draft_new", scheme);
    try {
      for (const [name, value] of Object.entries(options)) {
        lib.ask("rondo_draft_set_option", draft, name, value);
      }
      lib.ask("rondo_draft_read_list", draft, bytes(list), source ?? 0);
      const owners = after && lib.call("rondo_draft_owners", after.#draft());
      if (owners) lib.ask("rondo_draft_set_owners", draft, owners);
      /** @type {Plan} */
      this.plan = { least: 0, transfers: [], warnings: [], ...lib.ask("draft_claim", draft) };
      this.pointer = lib.make("rondo_ring_build", draft);
    } finally {
      lib.call("rondo_draft_free", draft);
    }
  }

  #draft() {
    return this.lib.call("rondo_ring_draft", this.pointer);
  }

  free() {
    this.lib.call("rondo_ring_release", this.pointer);
  }

  /** @returns {{ nodes: RingNode[], warnings: string[] }} */
  describe() {
    return this.lib.read("ring_describe", this.pointer);
  }

  /**
   * @param {string} key
   * @returns {number} a turn
   */
  position(key) {
    return this.lib.read("ring_position", this.pointer, bytes(key)).turn;
  }

  /**
   * @param {string[]} keys without line feeds
   * @returns {Uint16Array} the index of each key's primary
   */
  primaries(keys) {
    const lines = bytes(`${keys.join("\n")}\n`);
    return this.lib.ask("ring_primaries", this.pointer, lines, keys.length).nodes;
  }

  /** @returns {Arc[]} */
  arcs() {
    return this.lib.ask("ring_arcs", this.pointer).arcs;
  }

  /** @returns {string[]} */
  partitionOwners() {
    return this.lib.read("ring_partition_owners", this.pointer).owners;
  }

  /** @returns {Balance} */
  balance() {
    return this.lib.ask("ring_balance", this.pointer);
  }

  /**
   * @param {Ring} after
   * @param {number} mostMoves
   * @returns {Diff}
   */
  diff(after, mostMoves) {
    return this.lib.ask("ring_diff", this.pointer, after.pointer, mostMoves);
  }
}
