import { html } from "./dom.js";
import { grouped } from "./words.js";

/** @import { Child } from "./dom.js" */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => Child | Child[]} cell
 * @property {"name" | "narrow" | "figure" | "meter"} [kind]
 */

/** More rows than anyone reads would only make typing slow. */
const MOST_ROWS = 500;

/**
 * A table that scrolls under its header. The first column names each row.
 * @template Row
 * @param {string} label
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 */
export function table(label, columns, rows) {
  const titles = columns.map(({ title, kind = "" }) =>
    kind === "meter"
      ? html("th", { scope: "col", class: kind }, html("span", { class: "unseen" }, title))
      : html("th", { scope: "col", class: kind }, title),
  );
  const line = (/** @type {Row} */ row) =>
    columns.map(({ cell, kind = "" }, i) =>
      html(i === 0 ? "th" : "td", { class: kind }, ...[cell(row)].flat()),
    );
  const head = html("thead", {}, html("tr", {}, ...titles));
  const body = html(
    "tbody",
    {},
    ...rows.slice(0, MOST_ROWS).map((row) => html("tr", {}, ...line(row))),
  );
  const attributes = { class: "scroller", tabindex: 0, role: "group", "aria-label": label };
  const whole = html("div", {}, html("div", attributes, html("table", {}, head, body)));
  if (rows.length > MOST_ROWS) {
    whole.append(
      html("p", { class: "note" }, `The first ${MOST_ROWS} of ${grouped(rows.length)}.`),
    );
  }
  return whole;
}

/**
 * A name that wraps before a dot or a colon rather than in the middle of a number.
 * @param {string} name
 */
export const breakable = (name) =>
  html(
    "bdi",
    {},
    ...name
      .split(/(?=[.:/])/)
      .flatMap((piece) => [html("wbr"), piece])
      .slice(1),
  );

/**
 * A node's name over its address, or the address alone.
 * @param {{ identity: string, address: string }} node
 * @param {Child[]} beside
 * @returns {Child[]}
 */
export const nodeName = ({ identity, address }, ...beside) => [
  breakable(identity),
  ...beside.flatMap((child) => [" ", child]),
  identity === address ? "" : html("small", {}, breakable(address)),
];
