// The small things that every part is drawn with.
import { html, onPress } from "./dom.js";
import { letter } from "./words.js";

/** @param {number} server */
export const serverToken = (server, off = false) =>
  html("span", { class: off ? "server off" : "server", "data-tone": server }, letter(server));

/**
 * A server that can be touched. The caller keeps `aria-pressed` current.
 * @param {number} server
 * @param {() => void} act
 */
export function serverButton(server, act, label = `Server ${letter(server)}`) {
  const attributes = { type: "button", class: "server", "data-tone": server, "aria-label": label };
  return onPress(html("button", attributes, letter(server)), act);
}

/** @param {number} tone -1 for none */
export const keyToken = (tone, text = "") =>
  html("span", { class: "key", "data-tone": tone, "aria-hidden": true }, text);

/**
 * @param {string} text
 * @param {"" | "good" | "warn" | "bad"} mood
 */
export const badge = (text, mood = "") => html("span", { class: `badge ${mood}` }, text);

export const arrow = () => html("span", { class: "arrow" });

/**
 * @param {number} value its length, from 0 to 1
 * @param {number} tick where its mark stands
 */
export const bar = (value, tick) =>
  html("span", { class: "bar", "--value": value, "--tick": tick });

/** A table this small builds at once, and is ample for a handful of servers. */
export const SMALL_TABLE = { options: { slots: "1024" } };

/**
 * A plain list of servers, `a.POOL` and on, whose places in it are their letters and tones.
 * Each part names a pool under which its few keys and points happen to be easy to see.
 * @param {number} count
 * @param {string} pool
 * @param {(server: number) => string} rest what follows each address
 */
export const serverList = (count, pool, rest = () => "") =>
  times(count, (server) => `${letter(server).toLowerCase()}.${pool} ${rest(server)}`).join("\n");

/**
 * @template T
 * @param {number} count
 * @param {(index: number) => T} make
 */
export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
