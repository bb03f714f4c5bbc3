// Loads each part when it first comes into view, and tells it when it is on and off screen.
import { servedByRondo } from "./host.js";
import { Module } from "./librondo/module.js";
import { markCurrentPart, offerThemes } from "./masthead.js";
import { html } from "./widgets/dom.js";

/**
 * What a part's `mount(section, lib)` may return. A part that moves by itself does so only
 * between `show(true)` and `show(false)`.
 * @typedef {{ show(onScreen: boolean): void } | void} Part
 */

const lib = Module.load();

/**
 * @param {HTMLElement} section
 * @returns {Promise<Part>}
 */
async function mount(section) {
  try {
    const [{ mount }, loaded] = await Promise.all([
      import(`./parts/${section.dataset.part}.js`),
      lib,
    ]);
    const part = await mount(section, loaded);
    section.dataset.ready = "";
    return part;
  } catch (error) {
    section.append(html("p", { class: "fault", role: "alert" }, `This could not start: ${error}`));
  }
}

/** @param {HTMLElement} section */
function watch(section) {
  /** @type {Promise<Part> | undefined} */
  let part;
  let inView = false;
  const update = async () => {
    if (inView) part ??= mount(section);
    (await part)?.show(inView && !document.hidden);
  };
  const notice = (/** @type {IntersectionObserverEntry[]} */ entries) => {
    inView = entries[entries.length - 1].isIntersecting;
    update();
  };
  // The margins leave out what is behind the masthead, and a part's empty top.
  new IntersectionObserver(notice, { rootMargin: "-64px 0px" }).observe(section);
  document.addEventListener("visibilitychange", update);
}

/** The browser scrolls neither to a link with state, `#part?…`, nor to a part that was hidden. */
function followLink() {
  const [id, state] = location.hash.slice(1).split("?");
  if (state !== undefined || id === "live") {
    document.getElementById(id)?.scrollIntoView();
  }
}

for (const element of document.querySelectorAll("[data-served]")) {
  element.toggleAttribute("hidden", !servedByRondo);
}
const sections = [...document.querySelectorAll("section")];
followLink();
addEventListener("hashchange", followLink);
sections.forEach(watch);
markCurrentPart(sections);
offerThemes();
