// Trying a change of servers under a scheme.
import { RondoError } from "../../librondo/module.js";
import { Ring } from "../../librondo/ring.js";

/** @import { Module } from "../../librondo/module.js" */
/** @import { Diff } from "../../librondo/ring.js" */

/**
 * @typedef {{ scheme: string, options: Record<string, string> }} Side
 * @typedef {{ now: string, after: string, keys: string[], sides: Side[] }} Trial
 * @typedef {{ key: string, now: string, after: string }} Lookup
 * @typedef {{ diff: Diff, most: number, lookups: Lookup[], warnings: string[] }} Findings
 * @typedef {Findings | { refusal: string }} Outcome
 */

const MOST_MOVES = 50;

/**
 * @param {Ring} now
 * @param {Ring} after
 * @param {string[]} keys
 * @returns {Findings}
 */
function compare(now, after, keys) {
  const [before, later] = [now, after].map((ring) => {
    const { nodes, warnings } = ring.describe();
    const primaries = keys.length > 0 ? [...ring.primaries(keys)] : [];
    return { owners: primaries.map((node) => nodes[node].identity), warnings };
  });
  return {
    diff: now.diff(after, MOST_MOVES),
    most: after.balance().most,
    lookups: keys.map((key, i) => ({ key, now: before.owners[i], after: later.owners[i] })),
    warnings: [...new Set([...later.warnings, ...after.plan.warnings])],
  };
}

/**
 * @param {Module} lib
 * @param {Trial} trial
 * @returns {Outcome[]} one for each side
 */
export function runTrial(lib, { now, after, keys, sides }) {
  return sides.map((side) => {
    /** @type {Ring[]} */
    const rings = [];
    try {
      rings.push(new Ring(lib, { ...side, list: now, source: "now.txt" }));
      rings.push(new Ring(lib, { ...side, list: after, source: "after.txt", after: rings[0] }));
      return compare(rings[0], rings[1], keys);
    } catch (error) {
      if (error instanceof RondoError) return { refusal: error.message };
      throw error;
    } finally {
      rings.forEach((ring) => ring.free());
    }
  });
}
