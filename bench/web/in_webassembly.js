// Prints the rows of harness.h for lookups, builds and trials in the page's own module.
import { loadModule } from "../../tests/web/support/programs.js";
import { bytes } from "../../web/page/js/librondo/module.js";
import { Ring } from "../../web/page/js/librondo/ring.js";
import { runTrial } from "../../web/page/js/parts/your-turn/trial.js";

const NODES = 96;
const KEYS = 1 << 18;
const SCHEMES = ["rondo", "ketama"];

const lib = await loadModule();
const fleet = (count) =>
  Array.from({ length: count }, (_, i) => `10.0.${i >> 8}.${i & 255}:11211\n`).join("");
const figure = (value, unit, measure) =>
  console.log(`figure\t${measure}\t${value.toPrecision(4)}\t${unit}`);

function bestMs(rounds, run) {
  const times = Array.from({ length: rounds }, () => {
    const start = performance.now();
    run();
    return performance.now() - start;
  });
  return Math.min(...times);
}

const lines = bytes(
  Array.from({ length: KEYS }, (_, i) => `user:${i}:session:${(i * 7919) % 1e6}\n`).join(""),
);
for (const scheme of SCHEMES) {
  const recipe = { scheme, list: fleet(NODES) };
  const ring = new Ring(lib, recipe);
  const lookups = bestMs(15, () => lib.ask("ring_primaries", ring.pointer, lines, KEYS));
  figure(
    (lookups * 1e6) / KEYS,
    "ns",
    `${scheme}, ${NODES} nodes: a key in a batch, copied in and out`,
  );
  figure(
    bestMs(15, () => new Ring(lib, recipe).free()),
    "ms",
    `${scheme}, ${NODES} nodes: build from a list`,
  );
  ring.free();
}

for (const nodes of [1, 200, 10_000]) {
  const sides = SCHEMES.map((scheme) => ({ scheme, options: {} }));
  const trial = { now: fleet(nodes), after: fleet(nodes + 1), keys: ["user:1"], sides };
  const ms = bestMs(nodes > 1000 ? 2 : 7, () => {
    const refused = runTrial(lib, trial).find((outcome) => "refusal" in outcome);
    if (refused) throw new Error(refused.refusal);
  });
  figure(ms, "ms", `"Your turn" as a node joins ${nodes}, with four builds and two diffs`);
}
