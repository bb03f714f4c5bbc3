// Part 8: a change to the reader's own servers, under two schemes side by side.
import { schemes as listSchemes } from "../librondo/ring.js";
import { onPress, refs, say, set } from "../widgets/dom.js";
import { finePercent } from "../widgets/words.js";
import { commands } from "./your-turn/commands.js";
import { Form, LINK_START } from "./your-turn/form.js";
import { results } from "./your-turn/results.js";

/** @import { Module } from "../librondo/module.js" */
/** @import { Outcome, Trial } from "./your-turn/trial.js" */

const TYPING_PAUSE_MS = 150;

/** Runs one trial at a time. A new one cuts short the last, however large that was. */
class Runner {
  /** @type {Worker | undefined} */
  #worker;
  #busy = false;

  /**
   * @param {Trial} trial
   * @param {(outcomes: Outcome[]) => void} done
   */
  run(trial, done) {
    if (this.#busy || !this.#worker) {
      this.#worker?.terminate();
      this.#worker = new Worker(new URL("./your-turn/worker.js", import.meta.url), {
        type: "module",
      });
    }
    this.#busy = true;
    this.#worker.onmessage = ({ data }) => {
      this.#busy = false;
      done(data);
    };
    this.#worker.onerror = ({ message }) =>
      done(trial.sides.map(() => ({ refusal: `This could not be worked out. ${message ?? ""}` })));
    this.#worker.postMessage(trial);
  }
}

/**
 * @param {HTMLElement} link
 * @param {string} text
 */
function offerDownload(link, text) {
  URL.revokeObjectURL(link.getAttribute("href") ?? "");
  set(link, { href: URL.createObjectURL(new Blob([text], { type: "text/plain" })) });
}

/**
 * @param {string} scheme
 * @param {Outcome} outcome
 */
const verdict = (scheme, outcome) =>
  "diff" in outcome
    ? `${scheme} moves ${finePercent(outcome.diff.moved)} of keys.`
    : `${scheme}: ${outcome.refusal}.`;

/**
 * @param {HTMLElement} section
 * @param {Module} lib
 */
export function mount(section, lib) {
  const ref = refs(section);
  const schemes = listSchemes(lib);
  const form = new Form(ref("form"), ref("options"), schemes);
  const runner = new Runner();
  let typing = 0;

  function update() {
    const trial = form.trial();
    const names = trial.sides.map(({ scheme }) => scheme);
    say(ref("commands"), commands(trial, schemes));
    offerDownload(ref("save-now"), trial.now);
    offerDownload(ref("save-after"), trial.after);
    set(ref("results"), { "aria-busy": true });
    runner.run(trial, (outcomes) => {
      set(ref("results"), { "aria-busy": typing !== 0 }).replaceChildren(
        ...results(names, outcomes),
      );
      say(ref("status"), outcomes.map((outcome, side) => verdict(names[side], outcome)).join(" "));
    });
  }

  function edited() {
    set(ref("results"), { "aria-busy": true });
    clearTimeout(typing);
    typing = setTimeout(() => {
      typing = 0;
      history.replaceState(null, "", form.hash());
      update();
    }, TYPING_PAUSE_MS);
  }

  function followLink() {
    form.fill(location.hash);
    update();
  }

  /**
   * Browsers offer no clipboard to a page that came over plain HTTP from another machine.
   * @param {string} text
   * @param {string} otherwise
   */
  async function copy(text, otherwise) {
    try {
      await navigator.clipboard.writeText(text);
      say(ref("status"), "Copied.");
    } catch {
      say(ref("status"), `The browser would not copy. ${otherwise}`);
    }
  }

  ref("form").addEventListener("input", edited);
  ref("form").addEventListener("submit", (event) => event.preventDefault());
  addEventListener("hashchange", () => location.hash.startsWith(LINK_START) && followLink());
  onPress(ref("copy-commands"), () => copy(ref("commands").innerText, "Select them above."));
  onPress(ref("copy-link"), () => {
    history.replaceState(null, "", form.hash());
    copy(location.href, "The link is in the address bar.");
  });
  followLink();
}
