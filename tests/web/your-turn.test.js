// Part 8. The commands that it shows are run, and must give what it shows.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { launch, PHONE, Visit } from "./support/browser.js";
import { eventually, ROOT, Rondo, serveSite } from "./support/programs.js";

const [browser, site, rondo] = [await launch(), await serveSite(), new Rondo()];
after(() => Promise.all([browser.close(), site.close(), rondo.remove()]));

const fleet = (count, weight = () => 1) =>
  Array.from({ length: count }, (_, i) => `10.0.${i >> 8}.${i & 255}:11211 ${weight(i)}\n`).join(
    "",
  );
const field = (part, name) => part.section.locator(`[name="${name}"]`);
const settled = (visit) => visit.part("your-turn");

/** Playwright's fill() sends an event for each line, where a paste sends one. */
const paste = (part, name, text) =>
  field(part, name).evaluate((box, value) => {
    box.value = value;
    box.dispatchEvent(new InputEvent("input", { bubbles: true }));
  }, text);

async function open(state, options) {
  const visit = await Visit.start(
    browser,
    `${site.url}#your-turn?${new URLSearchParams(state)}`,
    options,
  );
  return [await settled(visit), visit];
}

/** Whether a percentage on the page is this share, to the decimals that it shows. */
function assertShows(text, share) {
  assert.equal(text, `${(share * 100).toFixed(text.split(".")[1].length - 1)}%`);
}

async function assertCommandsAgree(part, sides = 2) {
  for (const name of ["now", "after"])
    rondo.sh(`cat > ${name}.txt`, await field(part, name).inputValue());
  rondo.sh("rm -rf trial-store");
  const commands = (await part.text("commands")).split("\n");
  for (const [side, scheme] of (await part.texts(".result h3")).slice(0, sides).entries()) {
    if (scheme === "riak") rondo.sh(commands.shift());
    const [diffing, balancing, lookingUp] = commands.splice(0, 3);
    const report = rondo.json(diffing);
    const diff = scheme === "riak" ? report.moves : report;
    const [moved, least, most] = await part.section
      .locator(".result")
      .nth(side)
      .locator("dd")
      .allTextContents();
    assertShows(moved, diff.moved);
    assertShows(least, diff.least);

    const balance = rondo.json(balancing);
    assert.equal(most, `${balance.most.toFixed(2)}×`);
    const shares = await part.rows(`Shares under ${scheme}`);
    for (const { address, share } of balance.nodes) {
      assertShows(shares.find(([name]) => name.split(/\s/).includes(address))[3], share);
    }
    const names = new Map(balance.nodes.map(({ address, name }) => [address, name ?? address]));
    const answers = rondo
      .sh(lookingUp)
      .trimEnd()
      .split("\n")
      .map((line) => line.split("\t"));
    assert.deepEqual(
      (await part.rows(`Keys under ${scheme}`)).map(([key, owners]) => [
        key,
        owners.split(/\s/).at(-1),
      ]),
      answers.map(([key, address]) => [key, names.get(address)]),
    );
  }
}

test("every scheme stands beside rondo, and its commands give the same figures", async () => {
  const [part, visit] = await open({
    now: fleet(5),
    after: fleet(6),
    keys: "a\n-b\nit's $HOME\nключ\n",
  });
  const schemes = await part.texts("option");
  assert.ok(schemes.length >= 13);
  for (const scheme of schemes) {
    await field(part, "scheme").selectOption(scheme);
    await settled(visit);
    assert.deepEqual(await part.texts(".result h3"), [
      scheme === "rondo" ? "ketama" : scheme,
      "rondo",
    ]);
    await assertCommandsAgree(part, scheme === "rondo" ? 2 : 1);
  }
  await visit.end();
});

test("the link brings back lists, keys, scheme and options", async () => {
  const [part, visit] = await open({}, { permissions: ["clipboard-read", "clipboard-write"] });
  await field(part, "now").fill(fleet(3));
  await part.says("status", "ketama moves 0.0% of keys. rondo moves 0.0% of keys.");
  await field(part, "after").fill(fleet(3, (i) => i + 1));
  await field(part, "now").fill(fleet(4));
  assert.equal(
    await field(part, "after").inputValue(),
    fleet(3, (i) => i + 1),
  );
  await field(part, "keys").fill("a&b=c #1\n100%\n");
  await field(part, "scheme").selectOption("erlang-ketama");
  await field(part, "copies").fill("300");
  await field(part, "no-expand").check();
  await settled(visit);
  assert.match(await part.text("commands"), /--copies 300 --no-expand/);
  await assertCommandsAgree(part);

  const download = visit.page.waitForEvent("download");
  await part.ref("save-now").click();
  assert.equal(readFileSync(await (await download).path(), "utf8"), fleet(4));
  await part.press("Copy the link");
  await part.says("status", "Copied.");
  const link = await visit.page.evaluate(() => navigator.clipboard.readText());
  assert.equal(link, visit.page.url());

  const friend = await Visit.start(browser, link);
  await friend.page.locator("#your-turn[data-ready]").waitFor();
  const same = await settled(friend);
  for (const name of ["results", "commands"])
    assert.equal(await same.text(name), await part.text(name));
  await Promise.all([visit.end(), friend.end()]);
});

test("pasted names stay text, on the page and in the commands", async () => {
  const name = "<img><script>alert(1)</script>";
  const keys = "<script>alert(1)</script>\n$(touch made)\n`touch made`\n";
  const [part, visit] = await open({
    now: `a:1 1 ${name}\n`,
    after: `a:1 1 ${name}\nb:1 1 &lt\n`,
    keys,
  });
  assert.deepEqual(
    (await part.rows("Shares under rondo")).map(([node]) => node.split(/\s/)[0]),
    ["&lt", name],
  );
  assert.equal(await part.section.locator("img, script").count(), 0);
  await assertCommandsAgree(part);
  assert.ok(!readdirSync(rondo.folder).includes("made"));
  await visit.end();
});

test("lists as people save them read alike, and a bad one names its line", async () => {
  const sample = (path) => readFileSync(join(ROOT, "tests/data/server-lists", path), "utf8");
  const [part, visit] = await open({ now: sample("same/clean.txt"), scheme: "no such scheme" });
  for (const name of ["commented", "one-line", "windows"]) {
    await field(part, "after").fill(sample(`same/${name}.txt`));
    await settled(visit);
    assert.equal(await part.text("status"), "ketama moves 0.0% of keys. rondo moves 0.0% of keys.");
  }
  await field(part, "after").fill("a:1\nb:1 heavy\n");
  await part.says("results", /^ketamaafter\.txt.*2.*heavy.*rondoafter\.txt/);
  await field(part, "after").fill("a:1 0.5\n");
  await part.says("status", /^ketama: after\.txt.* rondo moves 100\.0% of keys/);
  await field(part, "now").fill("");
  await part.says("status", /rondo: now\.txt/);
  await visit.end();
});

test("1 server and 200 with long names fit a phone", async () => {
  const [part, visit] = await open({ now: fleet(1), after: fleet(1) }, PHONE);
  assert.deepEqual(await part.rows("Shares under rondo"), [
    ["10.0.0.0:11211", "", "100.0%", "100.0%"],
  ]);
  await paste(part, "now", fleet(199));
  await paste(part, "after", `${fleet(199)}last:1 1 ${"n".repeat(255)}\n`);
  await settled(visit);
  const rows = await part.rows("Shares under ketama");
  assert.equal(rows.length, 200);
  assert.match(rows[0][0], /^n{255} joins/);
  await assertCommandsAgree(part);
  await visit.checkFits();
  await visit.end();
});

test("a long trial gives way to the next edit, and long tables are cut", async () => {
  const [part, visit] = await open({ scheme: "rondo" });
  await field(part, "slots").fill("16777216");
  await eventually(async () => assert.match(await part.text("commands"), /16777216/));
  await field(part, "slots").fill("");
  await paste(part, "now", fleet(600));
  await part.says("results", /Servers \(600\).*The first 500 of 600/);
  await visit.end();
});
