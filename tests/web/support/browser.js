// Chromium, and pages that remember everything that went wrong on them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";

import axe from "axe-core";
import { chromium } from "playwright-core";

import { eventually, PATIENCE_MS } from "./programs.js";

export const DESK = { viewport: { width: 1280, height: 860 } };
export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
export const PARTS = "top problem circle balancer replicas cache pressure uses your-turn".split(
  " ",
);

export function launch() {
  const found = () =>
    execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? found(),
    args: ["--disable-gpu", "--disable-quic"],
  });
}

/** One part of the page. */
class Part {
  constructor(section) {
    this.section = section;
  }

  ref(name) {
    return this.section.locator(`[data-ref="${name}"]`);
  }

  text(name) {
    return this.ref(name).textContent();
  }

  texts(selector) {
    return this.section.locator(selector).allTextContents();
  }

  button(name) {
    return this.section.getByRole("button", { name, exact: typeof name === "string" }).first();
  }

  press(name) {
    return this.button(name).click();
  }

  /** Wait for an element's text to equal a string or match a pattern. */
  says(name, wanted) {
    const check = typeof wanted === "string" ? assert.equal : assert.match;
    return eventually(async () => check(await this.text(name), wanted));
  }

  /** The text of each cell of the table with this label. */
  rows(label) {
    const rows = this.section.getByRole("group", { name: label, exact: true }).locator("tbody tr");
    return rows.evaluateAll((all) =>
      all.map((row) => [...row.cells].map((cell) => cell.innerText.trim())),
    );
  }
}

export class Visit {
  problems = [];
  requests = [];

  /** Motion is reduced unless a test asks for it, so that nothing moves by itself. */
  static async start(browser, url, { clock = false, ...options } = {}) {
    const visit = new Visit();
    visit.context = await browser.newContext({ ...DESK, reducedMotion: "reduce", ...options });
    visit.context.setDefaultTimeout(PATIENCE_MS);
    if (clock) await visit.context.clock.install({ time: 0 });
    // Pausing later would race with the page's timers.
    if (clock === "paused") await visit.context.clock.pauseAt(3_600_000);
    visit.context.on("request", (request) => visit.requests.push(request.url()));
    visit.page = await visit.context.newPage();
    visit.page.on("pageerror", (error) => visit.problems.push(String(error)));
    visit.page.on("console", (message) => {
      if (["error", "warning"].includes(message.type())) visit.problems.push(message.text());
    });
    await visit.page.goto(url);
    return visit;
  }

  async part(id) {
    const section = this.page.locator(`#${id}`);
    await section.evaluate((element) => element.scrollIntoView());
    await this.page.locator(`#${id}[data-ready]:not(:has([aria-busy="true"]))`).waitFor();
    return new Part(section);
  }

  async checkAccess(selector = "html") {
    await this.page.evaluate(axe.source);
    const { violations } = await this.page.evaluate(
      (context) => globalThis.axe.run(context, { resultTypes: ["violations"], preload: false }),
      selector,
    );
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map(({ target }) => `${id}: ${target}`),
    );
    assert.deepEqual(found, []);
  }

  async checkFits() {
    const width = await this.page.evaluate(() => document.documentElement.scrollWidth);
    assert.ok(width <= this.page.viewportSize().width, `the page is ${width} px wide`);
  }

  /** Fails on any console message or uncaught error that `allowed` does not match. */
  async end(allowed) {
    await this.context.close();
    assert.deepEqual(
      this.problems.filter((problem) => !allowed?.test(problem)),
      [],
    );
  }
}
