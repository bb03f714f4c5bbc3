// The form, and the link that holds the same state: #your-turn?scheme=…&now=…
import { asInput, html, select } from "../../widgets/dom.js";
import { times } from "../../widgets/tokens.js";

/** @import { Option, Scheme } from "../../librondo/ring.js" */
/** @import { Trial } from "./trial.js" */

export const LINK_START = "#your-turn?";

/** @param {number} count */
const example = (count) =>
  times(count, (i) => `10.0.0.${i + 1}:11211${i === 2 ? " 2" : ""}\n`).join("");

const EXAMPLE = {
  scheme: "ketama",
  now: example(4),
  after: example(5),
  keys: "user:1\nuser:2\nuser:3\ncart:1042\n",
};

/**
 * @param {Option} option
 * @param {string | null} text
 */
function optionField({ name, value, help }, text) {
  if (!value) {
    const box = html("input", { type: "checkbox", name, value: "true", title: help });
    box.checked = text === "true";
    return html("label", { class: "tick" }, box, name);
  }
  const input = html("input", {
    name,
    value: text ?? "",
    placeholder: "default",
    title: help,
    autocapitalize: "off",
  });
  return html("label", { class: "field" }, name, input);
}

export class Form {
  #form;
  #options;
  #schemes;
  #nowWas = "";

  /**
   * @param {HTMLElement} form
   * @param {HTMLElement} options where the chosen scheme's options go
   * @param {Scheme[]} schemes the default first
   */
  constructor(form, options, schemes) {
    this.#form = /** @type {HTMLFormElement} */ (form);
    this.#options = options;
    this.#schemes = schemes;
    this.#field("scheme").append(...schemes.map(({ name }) => html("option", {}, name)));
    this.#field("now").addEventListener("input", () => this.#mirror());
    this.#field("scheme").addEventListener("input", () => this.#showOptions(new URLSearchParams()));
  }

  /** @param {string} name */
  #field(name) {
    return asInput(select(this.#form, `[name="${name}"]`));
  }

  /** The second list follows the first until the reader makes a change of their own in it. */
  #mirror() {
    const [now, after] = [this.#field("now"), this.#field("after")];
    if (after.value === this.#nowWas || after.value === EXAMPLE.after) after.value = now.value;
    this.#nowWas = now.value;
  }

  /** @param {URLSearchParams} values */
  #showOptions(values) {
    const { options = [] } =
      this.#schemes.find(({ name }) => name === this.#field("scheme").value) ?? {};
    this.#options.replaceChildren(
      ...options.map((option) => optionField(option, values.get(option.name))),
    );
  }

  /** @param {string} hash a link's; what it leaves out comes from the example */
  fill(hash) {
    const values = new URLSearchParams(
      hash.startsWith(LINK_START) ? hash.slice(LINK_START.length) : "",
    );
    for (const [name, text] of Object.entries(EXAMPLE)) {
      this.#field(name).value = values.get(name) ?? text;
    }
    this.#nowWas = this.#field("now").value;
    this.#field("scheme").value ||= EXAMPLE.scheme;
    this.#showOptions(values);
  }

  /** @returns {Record<string, string>} every field but the options that are left blank */
  #values() {
    const fields = [...new FormData(this.#form)].map(([name, text]) => [name, String(text)]);
    return Object.fromEntries(fields.filter(([name, text]) => text !== "" || name in EXAMPLE));
  }

  hash() {
    return LINK_START + new URLSearchParams(this.#values());
  }

  /** @returns {Trial} the chosen scheme beside rondo, or ketama if rondo is the choice */
  trial() {
    const { scheme, now, after, keys, ...options } = this.#values();
    const own = this.#schemes[0].name;
    const chosen = { scheme, options };
    const sides =
      scheme === own
        ? [{ scheme: "ketama", options: {} }, chosen]
        : [chosen, { scheme: own, options: {} }];
    return { now, after, sides, keys: keys.split(/\r?\n/).filter((key) => key !== "") };
  }
}
