// Part 7: a database's partition ring, and four small rings under other names.
import { Ring } from "../librondo/ring.js";
import { arcPath, Dial, RIM } from "../widgets/dial.js";
import { html, onPress, refs, say, set, svg } from "../widgets/dom.js";
import {
  arrow,
  badge,
  serverButton,
  serverList,
  serverToken,
  SMALL_TABLE,
  times,
} from "../widgets/tokens.js";
import { counted, letter } from "../widgets/words.js";

/** @import { Module } from "../librondo/module.js" */
/** @import { Transfer } from "../librondo/ring.js" */

const PARTITIONS = 32;
const FIRST_NODES = 4;
const MOST_NODES = 8;
const GAP = 0.003;

/** Each card's servers, in the singular, and its keys. */
const CARDS = {
  cdn: {
    noun: "Edge",
    keys: ["/video/intro.mp4", "/img/logo.svg", "/js/app.js", "/fonts/serif.woff2"],
  },
  balancers: {
    noun: "Server",
    keys: ["session=7f3a9c", "session=c41e08", "session=02bd55", "session=e96f12"],
  },
  chat: { noun: "Host", keys: ["#general", "#design", "#support", "#random"] },
  deliveries: { noun: "Dispatcher", keys: ["Old Town", "Harbour", "University", "Market Square"] },
};
const CARD_SERVERS = 3;

/** @param {string} identity one from serverList() */
const serverOf = (identity) => identity.charCodeAt(0) - "a".charCodeAt(0);

/** @param {number} position */
const span = (position) => ({ start: position / PARTITIONS, end: (position + 1) / PARTITIONS });

class Database {
  #nodes = FIRST_NODES;
  #outlines = svg("g");
  /** @type {HTMLElement[]} */
  #pins = [];

  /**
   * @param {(name: string) => HTMLElement} ref
   * @param {Module} lib
   */
  constructor(ref, lib) {
    this.ref = ref;
    this.lib = lib;
    this.dial = new Dial(ref("dial"), { track: false });
    this.dial.face.append(this.#outlines);
    this.ring = this.#claim();
    this.#draw();
  }

  /** @param {Ring} [after] */
  #claim(after) {
    const list = serverList(this.#nodes, "db");
    const options = { partitions: String(PARTITIONS), spacing: "3" };
    return new Ring(this.lib, { scheme: "riak", options, list, after });
  }

  /** @param {1 | -1} change */
  resize(change) {
    const before = this.ring;
    this.#nodes += change;
    this.ring = this.#claim(before);
    before.free();
    this.#draw();
    const { transfers, least } = this.ring.plan;
    const who = change > 0 ? `${letter(this.#nodes - 1)} joined` : `${letter(this.#nodes)} left`;
    const cost =
      transfers.length === least
        ? "the fewest possible"
        : `${transfers.length - least} of them to keep neighbours apart`;
    say(
      this.ref("status"),
      `${who}: ${transfers.length} of ${PARTITIONS} partitions moved, ${cost}.`,
    );
  }

  #draw() {
    const owners = this.ring.partitionOwners().map(serverOf);
    const { transfers } = this.ring.plan;
    this.#drawDial(owners, transfers);
    const holdings = this.ring
      .describe()
      .nodes.map(({ points }, node) => html("li", {}, serverToken(node), ` ${points}`));
    this.ref("holdings").replaceChildren(...holdings);
    const moves = transfers.map(({ from, to }) =>
      html("li", {}, serverToken(serverOf(from), true), arrow(), serverToken(serverOf(to))),
    );
    this.ref("transfers").replaceChildren(
      ...(moves.length > 0 ? moves : [html("li", {}, "None yet.")]),
    );
    set(this.ref("join"), { "aria-disabled": this.#nodes === MOST_NODES });
    set(this.ref("leave"), { "aria-disabled": this.#nodes === 1 });
  }

  /**
   * @param {number[]} owners
   * @param {Transfer[]} transfers
   */
  #drawDial(owners, transfers) {
    const { dial } = this;
    const middle = (/** @type {number} */ position) => (position + 0.5) / PARTITIONS;
    dial.drawArcs(
      owners.map((primary, position) => ({ ...span(position), primary })),
      GAP,
    );
    this.#pins.forEach((pin) => pin.remove());
    this.#pins = [
      ...owners.map((owner, position) =>
        dial.pin(html("span", {}, letter(owner)), middle(position), RIM),
      ),
      ...transfers.map(({ position, from }) =>
        dial.pin(serverToken(serverOf(from), true), middle(position), RIM - 9.5),
      ),
    ];
    this.#outlines.replaceChildren(
      ...transfers.map(({ position }) => {
        const { start, end } = span(position);
        return svg("path", {
          class: "outline",
          d: arcPath(start + GAP / 2, end - GAP / 2, RIM + 5.6),
        });
      }),
    );
    const headline =
      transfers.length > 0
        ? counted(transfers.length, "transfer")
        : counted(PARTITIONS, "partition");
    const detail =
      transfers.length > 0 ? "each beside its old owner" : `on ${counted(this.#nodes, "node")}`;
    this.ref("hub").replaceChildren(html("b", {}, headline), detail);
    set(dial.element, { "aria-label": `Owners clockwise: ${owners.map(letter).join(" ")}` });
  }
}

/**
 * @param {HTMLElement} card
 * @param {Module} lib
 * @param {{ noun: string, keys: string[] }} words
 */
function mountCard(card, lib, { noun, keys }) {
  const on = times(CARD_SERVERS, () => true);
  const buttons = times(CARD_SERVERS, (s) =>
    serverButton(s, () => toggle(s), `${noun} ${letter(s)}`),
  );
  const rows = html("ul");
  const status = html("span", { role: "status" }, "Touch one to switch it off.");
  const homes = lookUp();

  function lookUp() {
    const list = serverList(
      CARD_SERVERS,
      "pool9",
      (server) => `state=${on[server] ? "up" : "down"}`,
    );
    const ring = new Ring(lib, { ...SMALL_TABLE, list });
    const primaries = ring.primaries(keys);
    ring.free();
    return primaries;
  }

  function draw() {
    const primaries = lookUp();
    const moved = keys.map((_, i) => primaries[i] !== homes[i]);
    buttons.forEach((button, server) => set(button, { "aria-pressed": on[server] }));
    rows.replaceChildren(
      ...keys.map((key, i) =>
        html(
          "li",
          {},
          html("code", {}, key),
          moved[i] ? badge("moved", "warn") : "",
          arrow(),
          serverToken(primaries[i]),
        ),
      ),
    );
    return moved.filter(Boolean).length;
  }

  /** @param {number} server */
  function toggle(server) {
    if (on.every((isOn, other) => isOn === (other === server))) {
      say(status, "The last one has to stay.");
      return;
    }
    on[server] = !on[server];
    const moved = draw();
    say(status, moved > 0 ? `${moved} of ${keys.length} moved.` : "Everything is at home.");
  }

  card.append(rows, html("div", { class: "row" }, ...buttons, status));
  draw();
}

/**
 * @param {HTMLElement} section
 * @param {Module} lib
 */
export function mount(section, lib) {
  const ref = refs(section);
  const database = new Database(ref, lib);
  onPress(ref("join"), () => database.resize(1));
  onPress(ref("leave"), () => database.resize(-1));
  Object.entries(CARDS).forEach(([name, words]) => mountCard(ref(name), lib, words));
}
