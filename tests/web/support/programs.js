// The build's files, its command, and servers on loopback.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import { Module } from "../../../web/page/js/librondo/module.js";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const BUILD = process.env.RONDO_BUILD ?? join(ROOT, "build");
export const SITE = join(BUILD, "web/site");

export const PATIENCE_MS = 60_000;

const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export const loadModule = (path = join(SITE, "rondo.wasm")) => Module.from(readFileSync(path));

/** Wait until `check` stops throwing. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await pause(25);
    }
  }
}

/** The command, working in a folder and a store of its own. */
export class Rondo {
  folder = mkdtempSync(join(tmpdir(), "rondo-web-"));
  env = {
    ...process.env,
    PATH: `${BUILD}:${process.env.PATH}`,
    RONDO_STORE: join(this.folder, "store"),
    XDG_STATE_HOME: join(this.folder, "state"),
  };

  /** Run shell commands that have `rondo` on their path, and give their output. */
  sh(script, input = "") {
    const options = {
      cwd: this.folder,
      env: this.env,
      input,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: 1 << 26,
    };
    return execFileSync("sh", ["-ec", script], options);
  }

  json(command) {
    return JSON.parse(this.sh(`${command} --json`));
  }

  async serve(env = {}) {
    const host = `127.0.0.1:${await freePort()}`;
    const server = spawn(join(BUILD, "rondo"), ["serve", "--listen", host], {
      cwd: this.folder,
      env: { ...this.env, ...env },
      stdio: ["ignore", "ignore", "inherit"],
    });
    const exit = once(server, "exit");
    await eventually(() => server.exitCode ?? fetch(`http://${host}/healthz`));
    assert.equal(server.exitCode, null, "rondo serve exited");
    return { url: `http://${host}/`, close: () => (server.kill(), exit) };
  }

  remove() {
    rmSync(this.folder, { recursive: true });
  }
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.closeAllConnections();
    return new Promise((closed) => server.close(closed));
  };
  return { url: `http://127.0.0.1:${server.address().port}/`, close };
}

export async function freePort() {
  const probe = await listen(createServer());
  await probe.close();
  return new URL(probe.url).port;
}

/** Serve the static site from a folder below the root, as any plain web server might. */
export async function serveSite() {
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname
      .replace(/^\/explorer\//, "/")
      .replace(/\/$/, "/index.html");
    const body = await readFile(join(SITE, path)).catch(() => null);
    response.writeHead(body ? 200 : 404, { "Content-Type": TYPES[extname(path)] ?? "text/plain" });
    response.end(body);
  });
  const { url, close } = await listen(server);
  return { url: `${url}explorer/`, close };
}
