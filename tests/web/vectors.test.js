// The recorded vectors, through the WebAssembly build.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { bytes } from "../../web/page/js/librondo/module.js";
import { Ring, schemes } from "../../web/page/js/librondo/ring.js";
import { BUILD, loadModule, ROOT } from "./support/programs.js";

const page = await loadModule();
const wider = await loadModule(join(BUILD, "tests/web/vectors.wasm"));
const MANY_KEYS = Array.from({ length: 100_000 }, (_, i) => `key:${i}`);

const read = (path) => readFileSync(join(ROOT, "tests/data/vectors", path), "utf8");
const lines = (path) => read(path).split("\n").slice(0, -1);
const listed = (text) => (text === "-" ? [] : text.split(","));

function rows(path) {
  const [names, ...rest] = lines(path).map((line) => line.split("\t"));
  assert.ok(rest.length > 0);
  return rest.map((fields) => Object.fromEntries(names.map((name, i) => [name, fields[i]])));
}

function recipe(family, row) {
  const flags = [...row.options.matchAll(/--(\S+)(?: (?!--)(\S+))?/g)];
  const options = Object.fromEntries(flags.map(([, name, value]) => [name, value ?? "true"]));
  return { scheme: row.scheme, options, list: read(`${family}/${row.scheme}/${row.case}.servers`) };
}

const expected = (family, row) =>
  lines(`${family}/${row.scheme}/${row.case}.expected`).map((line) => line.split(" ").map(Number));

const FAMILIES = ["continuum", "erlang-ketama", "rondo"];

for (const family of FAMILIES) {
  test(`${family}: the page's own module places every key as recorded`, () => {
    for (const row of rows(`${family}/manifest.tsv`)) {
      const ring = new Ring(page, recipe(family, row));
      const owners = expected(family, row).map((order) => order[0]);
      const name = `${row.scheme}/${row.case}`;
      assert.deepEqual([...ring.primaries(lines(`${family}/keys.txt`))], owners, name);

      const { nodes } = ring.describe();
      const primaries = ring.primaries(MANY_KEYS);
      const answers = MANY_KEYS.map((key, i) => `${key}\t${nodes[primaries[i]].address}\n`);
      assert.equal(createHash("sha256").update(answers.join("")).digest("hex"), row.sha256, name);
      ring.free();
    }
  });

  test(`${family}: single lookups give the recorded orders and fingerprints`, () => {
    for (const row of rows(`${family}/manifest.tsv`)) {
      const ring = new Ring(wider, recipe(family, row));
      const orders = expected(family, row);
      const found = lines(`${family}/keys.txt`).map((key, i) => [
        ...wider.read("ring_order", ring.pointer, bytes(key), orders[i].length).order,
      ]);
      assert.deepEqual(found, orders, `${row.scheme}/${row.case}`);
      if (row.fingerprint) {
        const fingerprint = wider.call("rondo_ring_fingerprint", ring.pointer);
        assert.equal(BigInt.asUintN(64, fingerprint), BigInt(`0x${row.fingerprint}`));
      }
      ring.free();
    }
  });
}

test("no scheme goes without vectors", () => {
  const covered = FAMILIES.flatMap((family) =>
    rows(`${family}/manifest.tsv`).map((row) => row.scheme),
  );
  assert.deepEqual(new Set([...covered, "riak"]), new Set(schemes(page).map(({ name }) => name)));
});

test("erlang-ketama: points per server", () => {
  const cases = rows("erlang-ketama/manifest.tsv");
  for (const row of rows("erlang-ketama/points.tsv")) {
    const ring = new Ring(
      page,
      recipe(
        "erlang-ketama",
        cases.find((each) => each.case === row.case),
      ),
    );
    assert.equal(
      ring
        .describe()
        .nodes.map(({ points }) => points)
        .join(),
      row.points_per_server,
    );
    ring.free();
  }
});

const keyOfObject = (type, bucket, key) =>
  wider.read("key_of_object", ...(type ? [type] : [0, 0]), bucket, key).hash;

function withChash(partitions, use) {
  const chash = wider.make("rondo_chash_fresh", Number(partitions), "a");
  use(chash);
  wider.call("rondo_chash_release", chash);
}

test("riak: key_of", () => {
  for (const { kind, value, hash } of rows("riak/terms.tsv")) {
    const parts = value.split(",").map((hex) => Buffer.from(hex === "-" ? "" : hex, "hex"));
    const hashes = {
      integer: () => wider.ask("key_of_decimal", value).hash,
      binary: () => wider.read("key_of_binary", parts[0]).hash,
      bucket_key: () => keyOfObject(null, ...parts),
      type_bucket_key: () => keyOfObject(...parts),
    };
    assert.equal(hashes[kind](), hash, value);
  }
  for (const { type, bucket, key, hash } of rows("riak/keys.tsv")) {
    assert.equal(keyOfObject(type === "-" ? null : bytes(type), bytes(bucket), bytes(key)), hash);
  }
});

test("riak: indexes, successors and predecessors", () => {
  for (const { partitions, position, index } of rows("riak/partitions.tsv")) {
    withChash(partitions, (chash) =>
      assert.equal(wider.read("chash_index", chash, Number(position)).index, index),
    );
  }
  for (const row of [...rows("riak/keys.tsv"), ...rows("riak/edges.tsv")]) {
    withChash(row.partitions, (chash) =>
      assert.deepEqual(wider.ask("chash_locate", chash, row.hash), {
        next: row.next_index,
        successors: listed(row.successors3),
        predecessors: listed(row.predecessors3),
      }),
    );
  }
});

test("riak: preference lists", () => {
  for (const { ring: name, owners } of rows("riak/owners.tsv")) {
    const members = [...new Set(listed(owners))];
    const chash = wider.make("rondo_chash_read", bytes(listed(owners).join("\n")), 0);
    const draft = wider.make("rondo_draft_new", "riak");
    wider.ask("rondo_draft_read_list", draft, bytes(members.join("\n")), 0);
    wider.ask("rondo_draft_set_owners", draft, chash);
    const ring = wider.make("rondo_ring_build", draft);
    for (const row of rows("riak/preflists.tsv").filter((each) => each.ring === name)) {
      const up = members.map((member) => (listed(row.down).includes(member) ? "\0" : "\x01"));
      const hash = BigInt(`0x${row.hash.slice(0, 16)}`);
      const { preferences } = wider.read(
        "ring_preferences",
        ring,
        hash,
        Number(row.n),
        up.join(""),
      );
      const found = preferences.map(
        ({ position, node, fallback }) =>
          `${position}:${members[node]}:${fallback ? "fallback" : "primary"}`,
      );
      assert.deepEqual(found, listed(row.preflist));
    }
  }
});
