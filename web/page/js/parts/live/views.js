// Drawing the server's replies.
import { html } from "../../widgets/dom.js";
import { nodeName, table } from "../../widgets/table.js";
import { badge, bar } from "../../widgets/tokens.js";
import { finePercent, grouped } from "../../widgets/words.js";

/** @import { Balance, Explanation, Health, Listed, NodeHealth } from "./api.js" */

/** @type {Record<string, "good" | "warn" | "bad">} */
const MOODS = { up: "good", draining: "warn", down: "bad" };

/** @param {NodeHealth} node */
const isTroubled = (node) => node.state !== "up" || node.low_ram || node.pressure || node.stale;

/** @param {NodeHealth} node */
function condition(node) {
  const badges = [
    badge(node.state, MOODS[node.state]),
    node.pressure && badge("pressure", "bad"),
    node.low_ram && badge("low RAM", "warn"),
    node.stale && badge("stale"),
    node.problem !== null && html("small", { class: "problem" }, node.problem),
  ];
  return badges.flatMap((each) => (each ? [each, " "] : []));
}

/**
 * @param {Listed} ring
 * @param {Health} health
 */
export function facts(ring, { fingerprint, nodes }) {
  const up = nodes.filter(({ state }) => state === "up").length;
  return [
    ["Scheme", ring.scheme],
    ["Nodes up", `${grouped(up)} of ${grouped(nodes.length)}`],
    ["Fingerprint", fingerprint],
  ].map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value)));
}

/**
 * Nodes in trouble come first.
 * @param {Health} health
 * @param {Balance} balance of the same ring
 */
export function nodes(health, balance) {
  const scale =
    balance.nodes.reduce((most, { share, intended }) => Math.max(most, share, intended), 0) || 1;
  const rows = health.nodes
    .map((node, i) => ({ ...balance.nodes[i], ...node }))
    .sort((a, b) => +isTroubled(b) - +isTroubled(a));
  const ram = (/** @type {number | null} */ mb) => (mb === null ? "–" : `${grouped(mb)} MB`);
  const shown = table(
    "Nodes",
    [
      { title: "Node", kind: "name", cell: (node) => nodeName(node) },
      {
        title: "Bar",
        kind: "meter",
        cell: (node) => bar(node.share / scale, node.intended / scale),
      },
      { title: "Share", kind: "figure", cell: (node) => finePercent(node.share) },
      { title: "Free RAM", kind: "figure", cell: (node) => ram(node.free_ram_mb) },
      { title: "State", kind: "narrow", cell: condition },
    ],
    rows,
  );
  shown.dataset.tone = "1";
  return [shown, ...balance.advice.map((advice) => html("p", { class: "caution" }, advice))];
}

/** @param {Listed[]} listed oldest first */
export function stashes(listed) {
  if (listed.length === 0) return [html("p", { class: "note" }, "None saved.")];
  const when = (/** @type {string} */ time) =>
    new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  const shown = table(
    "Stashes",
    [
      {
        title: "Name",
        kind: "name",
        cell: (s) => [s.stash, html("small", {}, s.error ?? s.fingerprint)],
      },
      {
        title: "Saved",
        kind: "narrow",
        cell: (s) =>
          s.error
            ? badge("damaged", "bad")
            : [`${when(s.saved)} `, s.automatic ? badge("automatic") : ""],
      },
      { title: "Nodes", kind: "figure", cell: (s) => (s.error ? "–" : grouped(s.node_count)) },
    ],
    listed.toReversed(),
  );
  return [shown];
}

/** @param {Explanation} reply */
export function explanation({ hash, walk }) {
  const role = (/** @type {number | null} */ place) =>
    place === null ? badge("skipped") : badge(place === 0 ? "primary" : `backup ${place}`, "good");
  const shown = table(
    "The key’s walk",
    [
      { title: "Node", kind: "name", cell: (step) => nodeName(step) },
      { title: "Why", cell: (step) => [role(step.place), ` ${step.why}`] },
    ],
    walk,
  );
  shown.append(html("p", { class: "note" }, "The key hashes to ", html("code", {}, hash), "."));
  return [shown];
}
