// The page as a whole: access, size of screen, motion, and what it loads and when.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { DESK, launch, PARTS, PHONE, Visit } from "./support/browser.js";
import { eventually, Rondo, serveSite } from "./support/programs.js";

const [browser, site, rondo] = [await launch(), await serveSite(), new Rondo()];
const server = await rondo.serve();
after(async () => {
  await Promise.all([browser.close(), site.close(), server.close()]);
  rondo.remove();
});

/** What to press in each part, so that its other states are checked too. */
const PRESSES = {
  problem: ["Add a server"],
  circle: ["Add a key", "Server B"],
  balancer: ["Send 100", "Server A"],
  replicas: ["Starve them all"],
  cache: ["#work"],
  pressure: ["Record a failure", "Record a failure", "Record a failure"],
  uses: ["A node joins", "Edge A"],
};

// Each theme and each size, from a static host and under the server's security policy.
for (const [name, url, options] of [
  ["a desk in the light", server.url, { ...DESK, colorScheme: "light" }],
  ["a phone in the dark", site.url, { ...PHONE, colorScheme: "dark" }],
]) {
  test(`${name}: every part works by keyboard, fits, and satisfies axe`, async () => {
    const visit = await Visit.start(browser, url, options);
    for (const id of PARTS) {
      const part = await visit.part(id);
      for (const button of PRESSES[id] ?? []) {
        const before = await part.section.textContent();
        await part.button(button).press("Enter");
        await eventually(async () => assert.notEqual(await part.section.textContent(), before));
      }
    }
    await visit.checkFits();
    await visit.checkAccess();
    assert.deepEqual(
      visit.requests.filter((request) => !request.startsWith(url)),
      [],
    );
    await visit.end();
  });
}

test("a part loads when it is reached, and rests when it is left", async () => {
  const visit = await Visit.start(browser, site.url, {
    reducedMotion: "no-preference",
    clock: true,
  });
  const { page } = visit;
  const loaded = (part) => visit.requests.some((url) => url.endsWith(`/parts/${part}.js`));
  await visit.part("top");
  assert.deepEqual(["opening", ...PARTS.slice(2), "live"].filter(loaded), ["opening"]);

  const changesIn = async (ms) => {
    await page.evaluate(() => {
      globalThis.changes = 0;
      const observer = new MutationObserver((records) => (globalThis.changes += records.length));
      observer.observe(document.querySelector("main"), {
        subtree: true,
        attributes: true,
        childList: true,
      });
    });
    await page.clock.runFor(ms);
    return page.evaluate(() => globalThis.changes);
  };
  const balancer = await visit.part("balancer");
  await balancer.says("served", /[1-9]/);
  await (await visit.part("pressure")).press("Record a failure");
  assert.ok((await changesIn(1000)) > 0);

  await visit.part("top");
  await page.waitForFunction(() => document.getAnimations().length === 0);
  await eventually(async () => assert.equal(await changesIn(2000), 0));
  await visit.end();
});

test("with reduced motion nothing moves until it is asked to", async () => {
  const visit = await Visit.start(browser, site.url, { clock: true });
  await (await visit.part("problem")).press("Add a server");
  assert.equal(await visit.page.evaluate(() => document.getAnimations().length), 0);
  const balancer = await visit.part("balancer");
  await visit.page.clock.runFor(5000);
  assert.equal(await balancer.text("served"), "0");
  await balancer.press("Play");
  await balancer.says("served", /[1-9]/);
  await visit.end();
});

test("the masthead follows the reader, switches theme, and offers no live view on a static host", async () => {
  const visit = await Visit.start(browser, site.url, { colorScheme: "light" });
  const { page } = visit;
  await page.getByRole("link", { name: "Cache", exact: true }).click();
  await page.locator('nav [aria-current][href="#cache"]').waitFor();
  const paper = () =>
    page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  assert.equal(await paper(), "rgb(248, 246, 241)");
  await page.getByRole("button", { name: "Dark theme" }).click();
  assert.equal(await paper(), "rgb(20, 22, 26)");
  assert.equal(await page.locator("[data-served]:visible").count(), 0);
  await visit.end();
});

test("a part says so if the module cannot be loaded", async () => {
  const visit = await Visit.start(browser, "about:blank");
  await visit.page.route("**/rondo.wasm", (route) => route.fulfill({ status: 404 }));
  await visit.page.goto(site.url);
  assert.match(await visit.page.getByRole("alert").first().textContent(), /rondo\.wasm: HTTP 404/);
  await visit.end(/404/);
});
