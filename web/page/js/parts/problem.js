// Part 1: the same users under hash % N and on the ring, as servers come and go.
import { Ring } from "../librondo/ring.js";
import { Simulation } from "../librondo/simulation.js";
import { html, onPress, refs, say, select, set } from "../widgets/dom.js";
import { keyToken, serverButton, serverList, SMALL_TABLE, times } from "../widgets/tokens.js";
import { counted, letter, percent } from "../widgets/words.js";

/** @import { Module } from "../librondo/module.js" */

const USERS = 48;
const MOST_SERVERS = 7;
const FIRST_SERVERS = 4;

/** One policy's half of the stage: a row of users beside each server. */
class Seating {
  /** @type {number[]} */
  #places = [];
  #users = times(USERS, (user) => set(keyToken(-1), { "--user": user }));

  /**
   * @param {HTMLElement} figure
   * @param {(server: number) => void} toggle
   */
  constructor(figure, toggle) {
    this.verdict = select(figure, ".verdict");
    this.buttons = times(MOST_SERVERS, (server) =>
      set(
        serverButton(server, () => toggle(server)),
        { "--line-number": server },
      ),
    );
    select(figure, ".seating").append(...this.buttons, ...this.#users);
  }

  /**
   * @param {number[]} places each user's server
   * @param {boolean[]} on
   * @returns {number} how many moved
   */
  draw(places, on) {
    const first = this.#places.length === 0;
    const moved = places.map((server, user) => !first && server !== this.#places[user]);
    this.#places = places;

    // Those who stay sit first, so that newcomers gather at the end of the row.
    const arrivals = times(USERS, (user) => user).sort((a, b) => +moved[a] - +moved[b]);
    this.buttons.forEach((button, server) => {
      const row = arrivals.filter((user) => places[user] === server);
      const label = `Server ${letter(server)}, ${counted(row.length, "user")}`;
      set(button, { "aria-pressed": on[server], "aria-label": label });
      row.forEach((user, seat) => {
        const place = { "--line-number": server, "--seat": seat, "--seats": row.length };
        set(this.#users[user], { ...place, "data-tone": server }).classList.toggle(
          "lit",
          moved[user],
        );
      });
    });

    const count = moved.filter(Boolean).length;
    this.verdict.replaceChildren(html("b", {}, percent(count / USERS)), " moved");
    return count;
  }
}

/**
 * @param {HTMLElement} section
 * @param {Module} lib
 */
export function mount(section, lib) {
  const ref = refs(section);
  const ring = new Ring(lib, { ...SMALL_TABLE, list: serverList(MOST_SERVERS, "pool139") });
  const simulation = new Simulation(ring, { users: USERS });
  const on = times(MOST_SERVERS, (server) => server < FIRST_SERVERS);
  on.forEach((isOn, server) => simulation.switchServer(server, isOn));
  const sides = ["modulo", "ring"].map((policy) => ({
    policy,
    seating: new Seating(ref(policy), toggle),
  }));
  const running = () => on.filter(Boolean).length;

  function draw() {
    const places = simulation.places();
    set(ref("add"), { "aria-disabled": running() === MOST_SERVERS });
    set(ref("remove"), { "aria-disabled": running() === 1 });
    return sides.map(({ policy, seating }) => seating.draw(places[policy], on));
  }

  /** @param {number} server */
  function toggle(server) {
    if (on[server] && running() === 1) {
      say(ref("status"), "The last server has to stay.");
      return;
    }
    on[server] = !on[server];
    simulation.switchServer(server, on[server]);
    const [byModulo, byRing] = draw();
    say(
      ref("status"),
      `Server ${letter(server)} ${on[server] ? "joined" : "left"}. ` +
        `${byModulo} of ${USERS} users moved under hash % N, and ${byRing} on the ring.`,
    );
  }

  onPress(ref("add"), () => toggle(on.indexOf(false)));
  onPress(ref("remove"), () => toggle(on.lastIndexOf(true)));
  draw();
}
