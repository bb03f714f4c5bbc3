// Part 3: the same requests under round robin, random and the ring.
import { Ring } from "../librondo/ring.js";
import { Simulation } from "../librondo/simulation.js";
import { asInput, onPress, refs, say, select } from "../widgets/dom.js";
import { Flow } from "../widgets/flow.js";
import { Ticker } from "../widgets/motion.js";
import { serverList, SMALL_TABLE, times } from "../widgets/tokens.js";
import { counted, grouped, letter, percent } from "../widgets/words.js";

/** @import { Module } from "../librondo/module.js" */
/** @import { Counters, Delivery } from "../librondo/simulation.js" */

const TRAFFIC = { users: 8, noticeAfter: 12 };
const SERVERS = 4;
const REQUEST_EVERY_MS = 380;
const BURST = 100;

/** @type {Counters} */
const NOTHING_YET = { served: 0, reachedData: 0, usersLostData: 0, lost: 0 };

class Balancer {
  #on = times(SERVERS, () => true);
  #holders = times(TRAFFIC.users, () => -1);
  #counters = NOTHING_YET;

  /**
   * @param {HTMLElement} section
   * @param {Module} lib
   */
  constructor(section, lib) {
    this.ref = refs(section);
    this.ring = new Ring(lib, { ...SMALL_TABLE, list: serverList(SERVERS, "pool21") });
    this.simulation = new Simulation(this.ring, TRAFFIC);
    const toggle = (/** @type {number} */ server) => this.toggle(server);
    this.flow = new Flow(this.ref("flow"), { users: TRAFFIC.users, servers: SERVERS, toggle });
    this.#draw();
  }

  #step() {
    return this.simulation.step()[asInput(select(this.ref("policy"), ":checked")).value];
  }

  /** @param {Delivery} delivery */
  #record({ user, server, outcome, counters }) {
    if (outcome !== "lost") this.#holders[user] = server;
    this.#counters = counters;
  }

  #draw() {
    const { served, reachedData, usersLostData, lost } = this.#counters;
    say(this.ref("reached"), served > 0 ? percent(reachedData / served) : "–");
    say(this.ref("users-lost"), `${usersLostData} of ${TRAFFIC.users}`);
    say(this.ref("served"), grouped(served));
    say(this.ref("lost"), grouped(lost));
    this.flow.drawServers(this.#on, this.#holders);
  }

  sendOne() {
    const delivery = this.#step();
    this.flow.send(delivery, () => {
      this.#record(delivery);
      this.#draw();
    });
  }

  sendBurst() {
    this.flow.settle();
    times(BURST, () => this.#record(this.#step()));
    this.#draw();
    const { served, reachedData, lost } = this.#counters;
    say(
      this.ref("status"),
      `${grouped(reachedData)} of ${counted(served + lost, "request")} reached the right server.`,
    );
  }

  /** @param {number} server */
  toggle(server) {
    this.flow.settle();
    const on = (this.#on[server] = !this.#on[server]);
    this.simulation.switchServer(server, on);
    this.#holders = this.#holders.map((holder) => (holder === server ? -1 : holder));
    this.#draw();
    const news = on
      ? "is back, with nothing"
      : `died. The balancer notices after ${TRAFFIC.noticeAfter} requests`;
    say(this.ref("status"), `Server ${letter(server)} ${news}.`);
  }

  /** The seed stays the same, so every policy meets the same requests. */
  restart() {
    this.flow.settle();
    this.simulation.free();
    this.simulation = new Simulation(this.ring, TRAFFIC);
    this.#on.fill(true);
    this.#holders.fill(-1);
    this.#counters = NOTHING_YET;
    this.#draw();
    say(this.ref("status"), "Touch a server to switch it off.");
  }
}

/**
 * @param {HTMLElement} section
 * @param {Module} lib
 */
export function mount(section, lib) {
  const balancer = new Balancer(section, lib);
  const { ref } = balancer;
  ref("policy").addEventListener("change", () => balancer.restart());
  onPress(ref("reset"), () => balancer.restart());
  onPress(ref("burst"), () => balancer.sendBurst());
  return new Ticker(() => balancer.sendOne(), REQUEST_EVERY_MS, ref("pause"));
}
