// One scheme's column of results.
import { html } from "../../widgets/dom.js";
import { breakable, nodeName, table } from "../../widgets/table.js";
import { arrow, badge, bar } from "../../widgets/tokens.js";
import { finePercent, grouped } from "../../widgets/words.js";

/** @import { Diff } from "../../librondo/ring.js" */
/** @import { Findings, Lookup, Outcome } from "./trial.js" */

const MOST_WARNINGS = 3;

/** @param {Findings} findings */
function figures({ diff, most }) {
  const rows = [
    ["of keys move", finePercent(diff.moved)],
    ["is the least possible", finePercent(diff.least)],
    ["busiest over fair share", `${most.toFixed(2)}×`],
  ].map(([what, value]) => html("div", {}, html("dt", {}, what), html("dd", {}, value)));
  return html("dl", { class: "counters three" }, ...rows);
}

/**
 * Servers that join or leave come first, since in a long list they are what one looks for.
 * @param {string} scheme
 * @param {Diff["nodes"]} nodes
 * @param {number} tone
 * @param {number} scale the share that fills a bar
 */
function shares(scheme, nodes, tone, scale) {
  const rows = nodes.toSorted((a, b) => +(b.joins || b.leaves) - +(a.joins || a.leaves));
  const news = (/** @type {Diff["nodes"][0]} */ { joins, leaves }) =>
    joins ? [badge("joins", "good")] : leaves ? [badge("leaves", "bad")] : [];
  const shown = table(
    `Shares under ${scheme}`,
    [
      {
        title: `Servers (${grouped(nodes.length)})`,
        kind: "name",
        cell: (node) => nodeName(node, ...news(node)),
      },
      { title: "Bar", kind: "meter", cell: (node) => bar(node.after / scale, node.before / scale) },
      {
        title: "Now",
        kind: "figure",
        cell: (node) => (node.joins ? "–" : finePercent(node.before)),
      },
      {
        title: "After",
        kind: "figure",
        cell: (node) => (node.leaves ? "–" : finePercent(node.after)),
      },
    ],
    rows,
  );
  shown.dataset.tone = String(tone);
  return shown;
}

/**
 * @param {string} from
 * @param {string} to
 */
const journey = (from, to) => [
  html("span", { class: "former" }, breakable(from || "–")),
  " ",
  html("span", { class: "onward" }, arrow(), " ", breakable(to || "–")),
];

/**
 * @param {string} scheme
 * @param {Lookup[]} rows
 */
const lookups = (scheme, rows) =>
  table(
    `Keys under ${scheme}`,
    [
      { title: "Key", kind: "narrow", cell: ({ key }) => breakable(key) },
      {
        title: "Server",
        cell: ({ now, after }) => (now === after ? breakable(now) : journey(now, after)),
      },
    ],
    rows,
  );

/**
 * @param {string} scheme
 * @param {Diff["moves"]} rows
 */
const moves = (scheme, rows) =>
  table(
    `Largest moves under ${scheme}`,
    [
      { title: "Largest moves", cell: ({ from, to }) => journey(from, to) },
      { title: "Keys", kind: "figure", cell: ({ share }) => finePercent(share) },
    ],
    rows,
  );

/**
 * @param {string[]} schemes
 * @param {Outcome[]} outcomes
 */
export function results(schemes, outcomes) {
  const nodes = outcomes.flatMap((outcome) => ("diff" in outcome ? outcome.diff.nodes : []));
  const scale = nodes.reduce((most, node) => Math.max(most, node.before, node.after), 0) || 1;
  return outcomes.map((outcome, side) => {
    const scheme = schemes[side];
    const column = html("div", { class: "result" }, html("h3", {}, scheme));
    if ("refusal" in outcome) {
      column.append(html("p", { class: "fault" }, outcome.refusal));
      return column;
    }
    const warnings = outcome.warnings.slice(0, MOST_WARNINGS);
    column.append(
      figures(outcome),
      shares(scheme, outcome.diff.nodes, side, scale),
      ...(outcome.lookups.length > 0 ? [lookups(scheme, outcome.lookups)] : []),
      ...(outcome.diff.moves.length > 0 ? [moves(scheme, outcome.diff.moves)] : []),
      ...warnings.map((warning) => html("p", { class: "caution" }, warning)),
    );
    return column;
  });
}
