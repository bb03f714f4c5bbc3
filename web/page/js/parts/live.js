// The live view: the rings of the `rondo serve` that sent this page.
import { asInput, html, refs, say, select } from "../widgets/dom.js";
import { Ticker } from "../widgets/motion.js";
import { Api, Refusal } from "./live/api.js";
import * as views from "./live/views.js";

/** @import { Balance, Listed } from "./live/api.js" */

const ASK_EVERY_MS = 1500;
const PANELS = ["unlock", "empty", "overview", "nodes", "details"];

/**
 * Replace a box's content if it has changed, keeping its scroll position and the focus.
 * @param {HTMLElement} box
 * @param {HTMLElement[]} content
 */
function redraw(box, content) {
  const same =
    box.children.length === content.length &&
    content.every((each, i) => each.isEqualNode(box.children[i]));
  if (same) return;
  const old = box.querySelector(".scroller");
  const [top, focused] = [old?.scrollTop ?? 0, old === document.activeElement];
  box.replaceChildren(...content);
  const scroller = box.querySelector(".scroller");
  if (scroller instanceof HTMLElement) {
    scroller.scrollTop = top;
    if (focused) scroller.focus({ preventScroll: true });
  }
}

/** @param {string} message */
const fault = (message) => [html("p", { class: "fault" }, message)];

class Live {
  api = new Api();
  /** @type {Balance & { ring: string, revision: string } | undefined} */
  #balance;
  #asking = false;
  #askAgain = false;

  /** @param {HTMLElement} section */
  constructor(section) {
    this.ref = refs(section);
    this.stage = select(section, ".stage");
  }

  /** @param {string[]} names */
  #showOnly(...names) {
    PANELS.forEach((name) => (this.ref(name).hidden = !names.includes(name)));
  }

  /** Without a token, asking again would only be refused again. */
  tick() {
    if (this.ref("unlock").hidden && !this.#asking) this.refresh();
  }

  /** One round of questions at a time, so that an old answer never overwrites a new one. */
  async refresh() {
    this.#askAgain = true;
    if (this.#asking) return;
    this.#asking = true;
    while (this.#askAgain) {
      this.#askAgain = false;
      await this.#drawAll().then(
        () => this.#report("Up to date. This view follows the server by itself.", false),
        (error) => this.#fail(error),
      );
    }
    this.#asking = false;
  }

  /**
   * @param {string} status
   * @param {boolean} outdated
   */
  #report(status, outdated) {
    say(this.ref("status"), status);
    this.stage.classList.toggle("outdated", outdated);
  }

  /** @param {Error} error */
  #fail(error) {
    if (error instanceof Refusal && error.kind === "unauthorized") {
      this.#showOnly("unlock");
      this.#report(
        this.api.token ? "That is not the token." : "This server needs its token.",
        false,
      );
    } else {
      this.#report(
        `What you see may be out of date. The server could not be read: ${error.message}`,
        true,
      );
    }
  }

  async #drawAll() {
    const rings = await this.api.rings();
    const chooser = asInput(this.ref("rings"));
    const ring = rings.find((each) => each.ring === chooser.value) ?? rings[0];
    if (!ring) return this.#showOnly("empty");
    redraw(
      chooser,
      rings.map((each) => html("option", { value: each.ring }, each.ring)),
    );
    chooser.value = ring.ring;
    if (ring.error) {
      redraw(this.ref("facts"), []);
      redraw(this.ref("nodes"), fault(ring.error));
      return this.#showOnly("overview", "nodes");
    }
    await Promise.all([
      this.#drawNodes(ring),
      this.#drawStashes(ring),
      this.#drawExplanation(ring),
    ]);
    this.#showOnly("overview", "nodes", "details");
  }

  /**
   * Shares are work for the server, and change only with the ring.
   * @param {Listed} listed
   */
  async #drawNodes(listed) {
    const { ring, revision } = listed;
    if (this.#balance?.ring !== ring || this.#balance.revision !== revision) {
      this.#balance = { ...(await this.api.balance(ring)), ring, revision };
    }
    const health = await this.api.health(ring);
    if (health.fingerprint !== this.#balance.fingerprint) {
      this.#balance = undefined; // the ring changed between the two; the next round has both
      return;
    }
    redraw(this.ref("facts"), views.facts(listed, health));
    redraw(this.ref("nodes"), views.nodes(health, this.#balance));
  }

  /** @param {Listed} listed */
  async #drawStashes({ ring }) {
    await this.#drawOrRefusal("stashes", this.api.stashes(ring).then(views.stashes));
  }

  /** @param {Listed} listed */
  async #drawExplanation({ ring }) {
    const key = asInput(this.ref("key")).value;
    await this.#drawOrRefusal("explanation", this.api.explain(ring, key).then(views.explanation));
  }

  /**
   * @param {string} name
   * @param {Promise<HTMLElement[]>} content
   */
  async #drawOrRefusal(name, content) {
    try {
      redraw(this.ref(name), await content);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      redraw(this.ref(name), fault(error.message));
    }
  }
}

/** @param {HTMLElement} section */
export function mount(section) {
  const live = new Live(section);
  const ticker = new Ticker(() => live.tick(), ASK_EVERY_MS);
  live.ref("rings").addEventListener("change", () => live.refresh());
  live.ref("key").addEventListener("input", () => live.refresh());
  live.ref("unlock").addEventListener("submit", (event) => {
    event.preventDefault();
    live.api.token = asInput(select(section, '[name="token"]')).value.trim();
    live.refresh();
  });
  return {
    show(/** @type {boolean} */ onScreen) {
      ticker.show(onScreen);
      if (onScreen) live.tick();
    },
  };
}
