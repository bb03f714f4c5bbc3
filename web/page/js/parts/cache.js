// Part 5: the router's cache as a drawer.
import { Ring } from "../librondo/ring.js";
import { Router } from "../librondo/router.js";
import { html, onPress, refs, say, set } from "../widgets/dom.js";
import { animate } from "../widgets/motion.js";
import { badge, serverList, serverToken, SMALL_TABLE } from "../widgets/tokens.js";
import { letter } from "../widgets/words.js";

/** @import { Module } from "../librondo/module.js" */
/** @import { CacheEntry } from "../librondo/router.js" */

const CHATS = ["#family", "#work", "#books", "#recipes", "#travel", "#music"];
const ROOM = 4;
const SERVERS = 5;
const SLIDE_MS = 450;

class Drawer {
  /** @type {Map<string, HTMLElement>} */
  #cards = new Map();

  /** @param {HTMLElement} list */
  constructor(list) {
    this.list = list;
  }

  /**
   * @param {CacheEntry[]} entries
   * @param {HTMLElement} [news] a badge for the first
   * @returns {string[]} the keys that fell out
   */
  draw(entries, news) {
    const gone = [...this.#cards].filter(([key]) => entries.every((entry) => entry.key !== key));
    for (const [key, card] of gone) {
      this.#cards.delete(key);
      set(card, { "aria-hidden": true });
      const fall = { opacity: [1, 0], translate: ["0 0", "0 2.5rem"] };
      animate(card, fall, SLIDE_MS).onfinish = () => card.remove();
    }
    const tops = new Map([...this.#cards.values()].map((card) => [card, card.offsetTop]));
    const cards = entries.map(({ key, nodes }, place) => {
      const card = this.#cards.get(key) ?? html("li");
      this.#cards.set(key, card);
      const servers = [...nodes].map((node) => serverToken(node));
      card.replaceChildren(html("span", {}, key), (place === 0 && news) || "", ...servers);
      return set(card, { "--place": place });
    });
    this.list.prepend(...cards);
    for (const card of cards) {
      const top = tops.get(card);
      const entrance = { opacity: [0, 1], translate: ["0 -1.5rem", "0 0"] };
      const slide = { translate: [`0 ${(top ?? 0) - card.offsetTop}px`, "0 0"] };
      animate(card, top === undefined ? entrance : slide, SLIDE_MS);
    }
    return gone.map(([key]) => key);
  }
}

/**
 * @param {HTMLElement} section
 * @param {Module} lib
 */
export function mount(section, lib) {
  const ref = refs(section);
  const rings = [SERVERS, SERVERS + 1].map(
    (count) => new Ring(lib, { ...SMALL_TABLE, list: serverList(count, "pool1") }),
  );
  const router = new Router(rings[0], { cacheEntries: ROOM });
  const drawer = new Drawer(ref("drawer"));
  let grown = false;

  /** @param {HTMLElement} [news] */
  function draw(news) {
    const { entries, ...counters } = router.cache();
    Object.entries(counters).forEach(([name, count]) => say(ref(name), count));
    return drawer.draw(entries, news);
  }

  /** @param {string} chat */
  function pick(chat) {
    const { cached } = router.assign(chat);
    const [evicted] = draw(cached ? badge("hit", "good") : badge("miss", "warn"));
    const outcome = cached ? "was in the drawer: a hit." : "had to be worked out: a miss.";
    say(ref("status"), `${chat} ${outcome}${evicted ? ` ${evicted} fell out.` : ""}`);
  }

  function changeServers() {
    grown = !grown;
    router.setRing(rings[Number(grown)]);
    draw();
    say(ref("change"), grown ? "Remove a server" : "Add a server");
    const change = `Server ${letter(SERVERS)} ${grown ? "joined" : "left"}`;
    say(ref("status"), `${change}, so a new epoch begins with an empty drawer.`);
  }

  for (const chat of CHATS) {
    ref("chats").append(onPress(html("button", { type: "button" }, chat), () => pick(chat)));
  }
  onPress(ref("change"), changeServers);
  CHATS.slice(0, 2).forEach((chat) => router.assign(chat));
  draw();
}
