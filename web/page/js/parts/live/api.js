// Reading from `rondo serve`. docs/openapi.yaml describes the replies.

/**
 * @typedef {{ identity: string, address: string }} Target
 * @typedef {{ ring: string, stash: string, fingerprint: string, revision: string, scheme: string,
 *   node_count: number, automatic: boolean, saved: string, error?: string }} Listed
 * @typedef {Target & { state: string, problem: string | null, free_ram_mb: number | null,
 *   low_ram: boolean, failures: number, pressure: boolean, stale: boolean }} NodeHealth
 * @typedef {{ fingerprint: string, nodes: NodeHealth[] }} Health
 * @typedef {{ fingerprint: string, advice: string[],
 *   nodes: { share: number, intended: number }[] }} Balance
 * @typedef {{ hash: string, walk: (Target & { place: number | null, why: string })[] }} Explanation
 */

const PATIENCE_MS = 30_000;

/** What the server refused, in its own words. */
export class Refusal extends Error {
  /** @param {{ error: string, message: string }} reply */
  constructor({ error, message }) {
    super(message);
    this.kind = error;
  }
}

export class Api {
  /** Kept in memory only, and sent in a header only. */
  token = "";

  /** @param {string} path */
  async #get(path) {
    const response = await fetch(`v1/${path}`, {
      headers: this.token ? { Authorization: `Bearer ${this.token}` } : {},
      cache: "no-store",
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    const reply = await response.json();
    if (!response.ok) throw new Refusal(reply);
    return reply;
  }

  /**
   * @param {string} ring
   * @param {string} path
   */
  #of(ring, path) {
    return this.#get(`rings/${encodeURIComponent(ring)}/${path}`);
  }

  /** @returns {Promise<Listed[]>} */
  async rings() {
    return (await this.#get("rings")).rings;
  }

  /**
   * @param {string} ring
   * @returns {Promise<Health>}
   */
  health(ring) {
    return this.#of(ring, "health");
  }

  /**
   * @param {string} ring
   * @returns {Promise<Balance>}
   */
  balance(ring) {
    return this.#of(ring, "balance");
  }

  /**
   * @param {string} ring
   * @returns {Promise<Listed[]>}
   */
  async stashes(ring) {
    return (await this.#of(ring, "stashes")).stashes;
  }

  /**
   * @param {string} ring
   * @param {string} key
   * @returns {Promise<Explanation>}
   */
  explain(ring, key) {
    return this.#of(ring, `assign?reasons=true&key=${encodeURIComponent(key.toWellFormed())}`);
  }
}
