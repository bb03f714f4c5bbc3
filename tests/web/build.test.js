// What the build makes, with and without the toolchain, and the script that opens it.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";

import { BUILD, eventually, freePort, ROOT, Rondo, SITE } from "./support/programs.js";

const BUDGET_BYTES = 300_000;

const rondo = new Rondo();
after(() => rondo.remove());

function filesIn(folder) {
  return readdirSync(folder)
    .map((name) => join(folder, name))
    .flatMap((path) => (statSync(path).isDirectory() ? filesIn(path) : path));
}

test("the whole site is under 300 KB, each file compressed on its own", (t) => {
  const files = filesIn(SITE);
  const total = files.reduce((sum, path) => sum + gzipSync(readFileSync(path)).length, 0);
  t.diagnostic(`${total} bytes in ${files.length} files`);
  assert.ok(files.includes(join(SITE, "rondo.wasm")));
  assert.ok(total < BUDGET_BYTES, `${total} bytes`);
});

test("without the toolchain the page says how to get it, and the next configure finds it", () => {
  const [build, compiler] = ["build", "clang"].map((name) => join(rondo.folder, name));
  const cmake = (...args) => execFileSync("cmake", args, { encoding: "utf8", stdio: "pipe" });
  const configure = () =>
    cmake(
      "-S",
      ROOT,
      "-B",
      build,
      "-G",
      "Ninja",
      "-DRONDO_TESTS=OFF",
      `-DRONDO_WASM_CC=${compiler}`,
    );

  assert.match(configure(), /without the explorer/);
  cmake("--build", build, "--target", "rondo_explorer");
  assert.ok(readFileSync(join(build, "web/librondo_explorer.a")).includes("scripts/explorer"));

  symlinkSync(rondo.sh("command -v clang").trim(), compiler);
  assert.doesNotMatch(configure(), /without the explorer/);
  assert.match(readFileSync(join(build, "build.ninja"), "utf8"), /rondo\.wasm/);
});

test("scripts/explorer opens the page once it is served", async (t) => {
  // A copy of the script, beside a scripts/run that uses this build instead of making another.
  const [script, run, browser, opened] = [
    "scripts/explorer",
    "scripts/run",
    "browser",
    "opened",
  ].map((name) => join(rondo.folder, name));
  cpSync(join(ROOT, "scripts/explorer"), script);
  writeFileSync(run, `#!/bin/sh\nexec '${BUILD}/rondo' "$@"\n`, { mode: 0o755 });
  writeFileSync(browser, `#!/bin/sh\necho "$1" > '${opened}'\n`, { mode: 0o755 });

  const port = String(await freePort());
  const env = { ...rondo.env, BROWSER: browser };
  const server = spawn(script, [port], { env, stdio: "ignore" });
  const exit = once(server, "exit");
  t.after(() => (server.kill(), exit));
  const url = `http://127.0.0.1:${port}/`;
  await eventually(() => assert.equal(readFileSync(opened, "utf8"), `${url}\n`));
  assert.match(await (await fetch(url)).text(), /Which server owns this key/);

  const second = spawnSync(script, [port], { env, encoding: "utf8" });
  assert.equal(second.status, 1);
  assert.match(second.stderr, /is in use/);
});
