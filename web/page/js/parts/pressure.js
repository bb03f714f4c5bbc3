// Part 6: two routers judge the same wobbling RAM, and a third counts failures.
import { Ring } from "../librondo/ring.js";
import { Router } from "../librondo/router.js";
import { asInput, drawing, html, onPress, refs, say, set, svg } from "../widgets/dom.js";
import { animate, Ticker } from "../widgets/motion.js";
import { serverList, SMALL_TABLE, times } from "../widgets/tokens.js";
import { counted } from "../widgets/words.js";

/** @import { Module } from "../librondo/module.js" */

const THRESHOLD_MB = 512;
const [FLOOR_MB, CEILING_MB] = [425, 650];
const SAMPLE_MS = 250;
const SAMPLES = 60_000 / SAMPLE_MS;
const FAILURE_MS = 10_000;
const FUSES = 3;

/**
 * Made-up free RAM: a slow swell with ripples on it.
 * @param {number} sample
 */
function freeRam(sample) {
  const wave = (/** @type {number} */ seconds) =>
    Math.sin((sample * SAMPLE_MS * 2 * Math.PI) / 1000 / seconds);
  return Math.round(524 + 36 * wave(47) + 16 * wave(13.1) + 26 * wave(3.7) + 13 * wave(2.1));
}

/** @param {number} mb */
const height = (mb) => (mb - FLOOR_MB) / (CEILING_MB - FLOOR_MB);

/**
 * A path in a box that is a minute wide and 1 high.
 * @param {HTMLElement} box
 */
function plot(box) {
  const path = svg("path");
  box.append(drawing(`0 0 ${SAMPLES - 1} 1`, path));
  return path;
}

/** One router's view of the last minute. */
class Judge {
  /** @type {boolean[]} */
  #lows = [];
  /** @type {Router | undefined} */
  #router;

  /**
   * @param {HTMLElement} strip
   * @param {HTMLElement} counter
   */
  constructor(strip, counter) {
    this.path = plot(strip);
    this.counter = counter;
  }

  /**
   * @param {Ring} ring
   * @param {number} hysteresis
   * @param {number[]} history
   */
  replay(ring, hysteresis, history) {
    this.#router?.free();
    this.#router = new Router(ring, { minFreeRam: THRESHOLD_MB, hysteresis });
    history.forEach((mb) => this.report(mb));
  }

  /** @param {number} mb */
  report(mb) {
    this.#router?.reportRam(0, mb);
    this.#lows = [...this.#lows.slice(-SAMPLES), Boolean(this.#router?.health(0).lowRam)];
  }

  draw() {
    const changes = this.#lows.flatMap((low, x) => (x > 0 && low !== this.#lows[x - 1] ? x : []));
    const edges = [...(this.#lows[0] ? [0] : []), ...changes, SAMPLES + 1];
    const spans = edges.map((x, i) => (i % 2 === 0 ? `M${x - 0.5} 0v1` : `H${x - 0.5}V0z`));
    set(this.path, { d: spans.join("") });
    say(this.counter, changes.length);
  }
}

/**
 * @param {(name: string) => HTMLElement} ref
 * @param {Ring} ring
 */
function mountChart(ref, ring) {
  const slider = asInput(ref("margin"));
  const line = plot(ref("chart"));
  const judges = ["plain", "steady"].map((name) => new Judge(ref(`${name}-strip`), ref(name)));
  const history = times(SAMPLES + 1, freeRam);
  let sample = SAMPLES;

  function draw() {
    set(line, { d: `M${history.map((mb, x) => `${x} ${(1 - height(mb)).toFixed(3)}`).join("L")}` });
    judges.forEach((judge) => judge.draw());
  }

  function setMargin() {
    const margin = slider.valueAsNumber;
    judges.forEach((judge, i) => judge.replay(ring, i * margin, history));
    say(ref("margin-size"), `${margin} MB`);
    set(slider, { "aria-valuetext": `${margin} MB` });
    set(ref("chart"), {
      "--threshold": height(THRESHOLD_MB),
      "--margin": height(FLOOR_MB + margin),
    });
    draw();
  }

  function advance() {
    const mb = freeRam(++sample);
    history.shift();
    history.push(mb);
    judges.forEach((judge) => judge.report(mb));
    draw();
    // The newest sample is drawn just past the right edge, and glides in until the next.
    for (const path of [line, ...judges.map((judge) => judge.path)]) {
      path.style.translate = "-1px";
      animate(path, { translate: ["0", "-1px"] }, SAMPLE_MS, "linear");
    }
  }

  slider.addEventListener("input", setMargin);
  setMargin();
  return new Ticker(advance, SAMPLE_MS, ref("pause"));
}

/**
 * @param {(name: string) => HTMLElement} ref
 * @param {Ring} ring
 */
function mountFailures(ref, ring) {
  const router = new Router(ring, {});
  const fuses = times(FUSES, () => ref("fuses").appendChild(html("li")));
  let burning = false;

  function draw() {
    const { pressure, failuresLeftMs } = router.health(0, performance.now());
    const latest = failuresLeftMs.slice(-FUSES);
    burning = latest.length > 0;
    fuses.forEach((fuse, i) => {
      const left = latest[i] ?? 0;
      say(set(fuse, { "--left": left / FAILURE_MS }), left > 0 ? `${Math.ceil(left / 1000)}s` : "");
    });
    say(
      set(ref("state"), { class: `badge ${pressure ? "bad" : "good"}` }),
      pressure ? "Under pressure" : "Healthy",
    );
    const count = burning ? counted(failuresLeftMs.length, "failure") : "No failures";
    say(ref("status"), `${count} in the last 10 seconds${pressure ? ": under pressure." : "."}`);
  }

  onPress(ref("fail"), () => {
    router.recordFailure(0, performance.now());
    draw();
  });
  draw();
  return new Ticker(() => burning && draw(), 50);
}

/**
 * @param {HTMLElement} section
 * @param {Module} lib
 */
export function mount(section, lib) {
  const ring = new Ring(lib, { ...SMALL_TABLE, list: serverList(1, "pool1") });
  const tickers = [mountChart, mountFailures].map((mountHalf) => mountHalf(refs(section), ring));
  return {
    show: (/** @type {boolean} */ onScreen) => tickers.forEach((each) => each.show(onScreen)),
  };
}
