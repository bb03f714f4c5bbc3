// The live view, against a real `rondo serve`.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { launch, PHONE, Visit } from "./support/browser.js";
import { eventually, Rondo } from "./support/programs.js";

const browser = await launch();
after(() => browser.close());

async function serving(t, env) {
  const rondo = new Rondo();
  const server = await rondo.serve(env);
  t.after(() => server.close().then(() => rondo.remove()));
  return { rondo, server };
}

const create = (rondo, name, list, flags = "") =>
  rondo.sh(`cat > list.txt; rondo ring create ${name} --servers list.txt ${flags}`, list);

test("it follows rings, health and stashes, and explains a key", async (t) => {
  const { rondo, server } = await serving(t);
  const visit = await Visit.start(browser, `${server.url}#live`);
  const part = await visit.part("live");
  await part.ref("empty").waitFor();

  create(rondo, "chat", "a:1 1 <b>alpha</b>\nb:1 2\nc:1\nd:1\n");
  rondo.sh("rondo ring set chat --min-free-ram 512; rondo stash save chat monday");
  const shown = () => rondo.json("rondo ring show chat").fingerprint;
  await part.says("facts", `SchemerondoNodes up4 of 4Fingerprint${shown()}`);
  await part.says("stashes", new RegExp(`monday${shown()}`));

  rondo.sh("rondo node set chat d:1 --state down");
  await part.says("facts", `SchemerondoNodes up3 of 4Fingerprint${shown()}`);
  const failure = { node: "c:1", failed: true };
  const reports = [
    { node: "b:1", free_ram_mb: 100 },
    { node: "a:1", free_ram_mb: 2048 },
    failure,
    failure,
    failure,
  ];
  const [a, b, c] = rondo
    .json("rondo balance --ring chat")
    .nodes.map(({ share }) => `${(share * 100).toFixed(1)}%`);
  await eventually(async () => {
    const headers = { "Content-Type": "application/json" };
    const sent = await fetch(`${server.url}v1/rings/chat/reports`, {
      method: "POST",
      headers,
      body: JSON.stringify(reports),
    });
    assert.ok(sent.ok, await sent.text());
    assert.deepEqual(await part.rows("Nodes"), [
      ["b:1", "", b, "100 MB", "up low RAM"],
      ["c:1", "", c, "–", "up pressure"],
      ["d:1", "", "0.0%", "–", "down"],
      ["<b>alpha</b>\na:1", "", a, "2,048 MB", "up"],
    ]);
  });

  const key = "a&b #1+ü";
  await part.ref("key").fill(key);
  const { hash, walk } = rondo.json(`rondo explain --ring chat '${key}'`);
  await part.says("explanation", new RegExp(hash));
  const steps = await part.rows("The key’s walk");
  assert.deepEqual(
    steps.map(([node]) => node.split("\n")[0]).slice(0, 3),
    walk.map(({ identity }) => identity).slice(0, 3),
  );
  assert.match(steps.find(([node]) => node === "d:1")[1], /^skipped .*down/);
  await visit.checkAccess("#live");

  await server.close();
  await part.says("status", /may be out of date/);
  await visit.end(/ERR_CONNECTION|ERR_EMPTY_RESPONSE/);
});

test("it asks for the token, shows 200 nodes on a phone, and stops asking off screen", async (t) => {
  const token = "a-token-for-this-test-only";
  const { rondo, server } = await serving(t, { RONDO_TOKEN: token });
  create(
    rondo,
    "big",
    Array.from({ length: 200 }, (_, i) => `cache-${i}.example:11211\n`).join(""),
  );
  rondo.sh("rondo ring create empty");
  const visit = await Visit.start(browser, `${server.url}#live`, {
    ...PHONE,
    colorScheme: "dark",
    clock: true,
  });
  const part = await visit.part("live");
  const enter = async (text) => {
    await part.section.getByLabel("token").fill(text);
    await part.press("Show the rings");
  };
  await enter("wrong");
  await part.says("status", "That is not the token.");
  await enter(token);
  await part.says("facts", /200 of 200/);
  assert.equal((await part.rows("Nodes")).length, 200);
  await visit.checkFits();
  assert.ok(visit.requests.every((url) => !url.includes("your-turn")));

  await eventually(() => part.ref("rings").selectOption("empty"));
  await part.says("facts", /0 of 0/);
  await part.says("explanation", /no nodes|empty/);
  assert.ok(visit.requests.every((url) => !url.includes(token)));

  await visit.part("top");
  await eventually(async () => {
    const asked = visit.requests.length;
    await visit.page.clock.runFor(10_000);
    await visit.page.evaluate(() => fetch("healthz"));
    assert.deepEqual(visit.requests.slice(asked), [`${server.url}healthz`]);
  });
  await visit.end(/status of (401|503)/);
});
