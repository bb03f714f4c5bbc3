// The commands that repeat a trial in a terminal.

/** @import { Scheme } from "../../librondo/ring.js" */
/** @import { Side, Trial } from "./trial.js" */

/** @param {string} word */
const quoted = (word) =>
  /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/**
 * @param {Side} side
 * @param {Scheme} scheme
 * @param {string[]} keys
 * @returns {string[][]}
 */
function commandsFor({ options }, scheme, keys) {
  const flags = scheme.options
    .filter(({ name }) => name in options)
    .flatMap(({ name, value }) => (value ? [`--${name}`, options[name]] : [`--${name}`]));
  const how = ["--scheme", scheme.name, ...flags];
  const operands = keys.some((key) => key.startsWith("-")) ? ["--", ...keys] : keys;
  const look = (/** @type {string[]} */ ring) => [
    ["balance", ...ring],
    ...(keys.length > 0 ? [["lookup", ...ring, ...operands]] : []),
  ];
  if (!scheme.partitioned) {
    return [["diff", "now.txt", "after.txt", ...how], ...look(["--servers", "after.txt", ...how])];
  }
  // Owners of partitions depend on history, so they need a store.
  const store = ["--store", "trial-store"];
  return [
    ["ring", "create", "trial", ...store, "--servers", "now.txt", ...how],
    ["ring", "apply", "trial", ...store, "--servers", "after.txt"],
    ...look(["--ring", "trial", ...store]),
  ];
}

/**
 * @param {Trial} trial
 * @param {Scheme[]} schemes
 */
export const commands = ({ sides, keys }, schemes) =>
  sides
    .flatMap((side) =>
      schemes
        .filter(({ name }) => name === side.scheme)
        .flatMap((scheme) => commandsFor(side, scheme, keys)),
    )
    .map((words) => `rondo ${words.map(quoted).join(" ")}`)
    .join("\n");
