// Parts 1 to 7 on a static host. Their figures are held to the native command's.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { launch, Visit } from "./support/browser.js";
import { eventually, Rondo, serveSite } from "./support/programs.js";

const [browser, site, rondo] = [await launch(), await serveSite(), new Rondo()];
after(() => Promise.all([browser.close(), site.close(), rondo.remove()]));

const SMALL_TABLE = "--slots 1024";
const BY_POINTS = "--scheme erlang-ketama --explicit-copies --no-expand";
const numbered = (stem, count) => Array.from({ length: count }, (_, i) => `${stem}${i + 1}`);

/** Write the list of these servers of a part's pool, and give the flag that names it. */
function servers(letters, pool, weight = 1) {
  rondo.sh("cat > list.txt", [...letters].map((each) => `${each}.${pool} ${weight}\n`).join(""));
  return "--servers list.txt";
}

/** For each key, the letters of the servers that `rondo lookup` gives. */
function lookUp(flags, keys) {
  const lines = rondo
    .sh(`rondo lookup ${flags}`, `${keys.join("\n")}\n`)
    .trimEnd()
    .split("\n");
  return lines.map((line) =>
    line
      .split("\t")
      .slice(1)
      .map((address) => address[0].toUpperCase())
      .join(""),
  );
}

function partTest(name, id, drive, options) {
  test(name, async () => {
    const visit = await Visit.start(browser, site.url, options);
    await drive(await visit.part(id), visit);
    await visit.end();
  });
}

partTest("the opening answers as the key is typed", "top", async (part) => {
  const keys = ["ada", "grace", "ключ", "<b>x</b>", ""];
  const owners = lookUp(`${servers("abcde", "pool48100", 3)} ${BY_POINTS}`, keys);
  for (const [i, key] of keys.entries()) {
    await part.ref("key").fill(key);
    await part.says("answer", `${key || "The empty key"} belongs to server ${owners[i]}`);
  }
});

partTest("1: few users move on the ring, and most under hash % N", "problem", async (part) => {
  const users = numbered("user-", 48);
  const seats = async (side) =>
    (
      await part
        .ref(side)
        .locator(".key")
        .evaluateAll((keys) => keys.map((key) => key.dataset.tone))
    ).map((server) => "ABCDEFG"[server]);
  const placed = (letters) => lookUp(`${servers(letters, "pool139")} ${SMALL_TABLE}`, users);

  async function change(button, letters) {
    const before = { modulo: await seats("modulo"), ring: await seats("ring") };
    await part.press(button);
    assert.deepEqual(await seats("ring"), placed(letters));
    const moved = {};
    for (const side of ["modulo", "ring"]) {
      moved[side] = (await seats(side)).filter(
        (server, user) => server !== before[side][user],
      ).length;
      assert.equal(await part.ref(side).locator(".lit").count(), moved[side]);
      assert.equal(
        await part.ref(side).locator(".verdict").textContent(),
        `${Math.round((moved[side] / 48) * 100)}% moved`,
      );
    }
    return moved;
  }

  assert.deepEqual(await seats("ring"), placed("abcd"));
  assert.deepEqual(await change("Add a server", "abcde"), { modulo: 35, ring: 10 });
  await part.says(
    "status",
    "Server E joined. 35 of 48 users moved under hash % N, and 10 on the ring.",
  );
  assert.equal((await change(/^Server B, 10 users/, "acde")).ring, 10);
  for (const letters of ["acd", "ac", "a"]) await change("Remove one", letters);
  assert.ok(await part.button("Remove one").isDisabled());
  await part.press("Server A, 48 users");
  await part.says("status", "The last server has to stay.");
});

partTest("2: a touch adds a key there, which finds its server", "circle", async (part) => {
  const ring = (letters, points) => `${servers(letters, "pool20920", points)} ${BY_POINTS}`;
  const shares = (...args) =>
    rondo
      .json(`rondo balance ${ring(...args)}`)
      .nodes.map(({ share }) => `${(share * 100).toFixed(1)}%`);
  const shown = () => part.texts(".shares li > :last-child");
  assert.deepEqual(await shown(), shares("abcde", 1));

  const dial = await part.ref("dial").boundingBox();
  await part.ref("dial").click({ position: { x: dial.width * 0.85, y: dial.height / 2 } });
  await part.says("status", /went to server C/);
  const name = await part.ref("hub").locator("b").textContent();
  const key = part.ref("dial").locator(".key:not(.walker)");
  assert.deepEqual(lookUp(ring("abcde", 1), [name]), ["C"]);
  assert.ok(
    Math.abs((await key.evaluate((k) => k.style.getPropertyValue("--turn"))) - 0.25) < 0.005,
  );

  await part.press("Server A");
  await part.says("status", "Server A is off. 0 of 1 key moved.");
  await part.press("Server C");
  await part.says("status", "Server C is off. 1 of 1 key moved.");
  assert.equal(await key.textContent(), "D");
  const [b, d, e] = shares("bde", 1);
  assert.deepEqual(await shown(), ["off", b, "off", d, e]);

  for (const server of "BDE") await part.press(`Server ${server}`);
  await part.press("Add a key");
  await part.says("status", "key-1 found no server.");
  for (const server of "ABCDE") await part.press(`Server ${server}`);
  await part.ref("points").press("End");
  await part.says("point-count", "160");
  assert.deepEqual(await shown(), shares("abcde", 160));
  assert.deepEqual(await key.allTextContents(), lookUp(ring("abcde", 160), [name, "key-1"]));
  await part.press("Clear keys");
  assert.equal(await key.count(), 0);
});

partTest(
  "2: a key is seen on its way",
  "circle",
  async (part, { page }) => {
    await page.evaluate(() => {
      const walker = () => document.querySelector("#circle .walker");
      const turn = () => Number(getComputedStyle(walker()).getPropertyValue("--turn"));
      document.querySelector('#circle [data-ref="add"]').click();
      const [walk] = walker().getAnimations();
      globalThis.turns = [0, 0.3, 0.6].map((part) => {
        walk.currentTime = walk.effect.getTiming().duration * part;
        return turn();
      });
    });
    const [first, second, third] = await page.evaluate(() => globalThis.turns);
    assert.ok(first < second && second < third, `${first} ${second} ${third}`);
    await part.says("status", /^key-1 went to server/);
  },
  { reducedMotion: "no-preference" },
);

partTest("3: only the ring sends users to their data", "balancer", async (part) => {
  const counters = () => part.texts(".counters dd");
  for (const policy of ["Round robin", "Random"]) {
    await part.section.getByLabel(policy).check();
    await part.press("Send 100");
    const [reached, ...rest] = await counters();
    assert.ok(parseInt(reached) > 10 && parseInt(reached) < 40, reached);
    assert.deepEqual(rest, ["8 of 8", "100", "0"]);
  }
  await part.section.getByLabel("The ring").check();
  await part.press("Send 100");
  assert.deepEqual(await counters(), ["100%", "0 of 8", "100", "0"]);
  const homes = lookUp(`${servers("abcd", "pool21")} ${SMALL_TABLE}`, numbered("user-", 8));
  const held = [..."ABCD"].map((server) =>
    homes.flatMap((home, i) => (home === server ? i + 1 : [])).join(""),
  );
  assert.deepEqual(await part.texts(".held"), held);

  await part.press("Server B");
  await part.press("Send 100");
  assert.deepEqual(await counters(), ["99%", "2 of 8", "197", "3"]);
  assert.equal((await part.texts(".held"))[1], "");

  for (const server of "ACD") await part.press(`Server ${server}`);
  await part.press("Send 100");
  await part.says("lost", "103");
  await part.press("Start again");
  assert.deepEqual(await counters(), ["–", "0 of 8", "0", "0"]);
});

partTest(
  "4: the walk skips repeats and low RAM until nothing else is left",
  "replicas",
  async (part) => {
    const ring = `${servers("abcdef", "pool25814", 2)} ${BY_POINTS} --replicas 3 --min-free-ram 2048`;
    async function agrees(key, low) {
      const flags = [...low].map((server) => `--free-ram ${server}.pool25814=1024`).join(" ");
      const [[primary, first, second]] = lookUp(`${ring} ${flags}`, [key]);
      await part.says(
        "status",
        new RegExp(`^${key}: primary ${primary}, backups ${first} and ${second}`),
      );
      await eventually(async () =>
        assert.equal(await part.text("hub"), key + primary + first + second),
      );
    }

    await agrees("chat-1", "f");
    assert.deepEqual(await part.texts(".steps li"), [
      "D Primary: the first one met",
      "D Skipped: met before",
      "F Skipped: low on RAM",
      "A First backup: has RAM to spare",
      "B Second backup: has RAM to spare",
    ]);
    await part.press("Server A has RAM to spare");
    await agrees("chat-1", "af");
    await part.press("Starve them all");
    await part.press("C 1 GB");
    await agrees("chat-1", "abdef");
    assert.deepEqual((await part.texts(".steps li")).slice(2), [
      "FABE Skipped: low on RAM",
      "AB Skipped: met before",
      "C First backup: has RAM to spare",
      "F Second backup: low, but nothing else is left",
    ]);
    for (const key of numbered("chat-", 5).slice(1)) {
      await part.press("Walk another key");
      await agrees(key, "abdef");
    }
  },
);

partTest("5: the drawer counts, evicts the least recent, and empties", "cache", async (part) => {
  const drawer = () => part.texts(".drawer li:not([aria-hidden]) > :first-child");
  const counters = async () => (await part.texts(".counters dd")).map(Number);
  const [, , , epoch] = await counters();
  for (const chat of ["#books", "#music", "#family", "#travel"]) await part.press(chat);
  assert.deepEqual(await drawer(), ["#travel", "#family", "#music", "#books"]);
  assert.deepEqual(await counters(), [1, 5, 1, epoch]);
  await part.says("status", "#travel had to be worked out: a miss. #work fell out.");

  await part.press("Add a server");
  assert.deepEqual(await drawer(), []);
  await part.press("#travel");
  assert.deepEqual(await counters(), [1, 6, 1, epoch + 1]);
  const list = await part.texts(".drawer li:not([aria-hidden]) .server");
  assert.deepEqual(
    [list.join("")],
    lookUp(`${servers("abcdef", "pool1")} ${SMALL_TABLE} --replicas 3`, ["#travel"]),
  );
});

partTest(
  "6: hysteresis calms the router, and pressure lifts by itself",
  "pressure",
  async (part, { page }) => {
    assert.deepEqual(await part.texts(".counters dd"), ["20", "4"]);
    await part.ref("margin").fill("0");
    assert.deepEqual(await part.texts(".counters dd"), ["20", "20"]);
    await part.ref("margin").fill("128");
    assert.deepEqual(await part.texts(".counters dd"), ["20", "1"]);

    await part.press("Record a failure");
    await page.clock.fastForward(4000);
    await part.press("Record a failure");
    await part.says("state", "Healthy");
    await part.press("Record a failure");
    await part.says("state", "Under pressure");
    assert.deepEqual(await part.texts(".fuses li"), ["6s", "10s", "10s"]);
    await page.clock.fastForward(5900);
    await part.says("status", "3 failures in the last 10 seconds: under pressure.");
    await page.clock.fastForward(200);
    await part.says("status", "2 failures in the last 10 seconds.");
    await page.clock.fastForward(4000);
    await part.says("status", "No failures in the last 10 seconds.");

    // The first turn to low is now over a minute old, and the margin is too wide for a recovery.
    await part.press("Play");
    await page.clock.runFor(15_000);
    await part.says("steady", "0");
  },
  { clock: "paused" },
);

partTest(
  "7: a node that joins takes whole partitions, as the command plans",
  "uses",
  async (part) => {
    const owners = async () =>
      (await part.ref("dial").getAttribute("aria-label")).split(": ")[1].split(" ");
    const before = await owners();
    assert.deepEqual(await part.texts(".holdings li"), ["A 8", "B 8", "C 8", "D 8"]);
    await part.press("A node joins");
    await part.says("status", "E joined: 6 of 32 partitions moved, the fewest possible.");

    rondo.sh("cat > owners.txt", before.map((owner) => `${owner.toLowerCase()}.db\n`).join(""));
    const claim = `rondo partitions claim --owners owners.txt ${servers("abcde", "db")} --spacing 3`;
    const claimed = rondo
      .sh(claim)
      .trim()
      .split("\n")
      .map((owner) => owner[0].toUpperCase());
    assert.deepEqual(await owners(), claimed);
    assert.deepEqual(
      await part.texts(".transfers li"),
      before.flatMap((from, i) => (from === claimed[i] ? [] : from + claimed[i])),
    );
    for (let nodes = 5; nodes > 1; nodes--) await part.press("A node leaves");
    assert.deepEqual(await part.texts(".holdings li"), ["A 32"]);

    for (const name of ["cdn", "balancers", "chat", "deliveries"]) {
      const card = part.ref(name);
      const keys = await card.locator("li code").allTextContents();
      const homes = await card
        .locator("li .server")
        .evaluateAll((all) => all.map((each) => each.dataset.tone));
      await card.getByRole("button").first().click();
      assert.deepEqual(
        await card.locator("li .server").allTextContents(),
        lookUp(`${servers("bc", "pool9")} ${SMALL_TABLE}`, keys),
      );
      assert.equal(
        await card.getByRole("status").textContent(),
        `${homes.filter((home) => home === "0").length} of 4 moved.`,
      );
    }
  },
);
