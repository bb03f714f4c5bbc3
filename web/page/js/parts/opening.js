// The first screen: type a key, and see it find its server.
import { Ring } from "../librondo/ring.js";
import {
  clockwise,
  Dial,
  POINTS_BY_WEIGHT,
  pointsFrom,
  pointsOf,
  RIM,
  TRACK,
} from "../widgets/dial.js";
import { asInput, html, refs, say, set } from "../widgets/dom.js";
import { animate } from "../widgets/motion.js";
import { keyToken, serverList, serverToken } from "../widgets/tokens.js";
import { letter } from "../widgets/words.js";

/** @import { Module } from "../librondo/module.js" */

/**
 * @param {HTMLElement} section
 * @param {Module} lib
 */
export function mount(section, lib) {
  const ref = refs(section);
  const input = asInput(ref("key"));
  const ring = new Ring(lib, { ...POINTS_BY_WEIGHT, list: serverList(5, "pool48100", () => "3") });
  const points = pointsOf(ring);
  const dial = new Dial(ref("dial"));
  const token = keyToken(-1);
  const server = serverToken(0);
  dial.drawRing(ring.arcs(), 0.016);

  function draw() {
    const turn = ring.position(input.value);
    const [owner] = ring.primaries([input.value]);
    ref("answer").replaceChildren(
      html("b", {}, input.value || "The empty key"),
      ` belongs to server ${letter(owner)}`,
    );
    const [point] = pointsFrom(points, turn);
    dial.walk(turn, 0, clockwise(turn, point.turn));
    say(
      set(dial.pin(server, point.turn, RIM), { "data-tone": owner, "aria-hidden": true }),
      letter(owner),
    );
    animate(server, { scale: [0, 1] }, 500);
    say(set(dial.pin(token, turn, TRACK), { "data-tone": owner }), letter(owner));
    animate(token, { scale: [0, 1] }, 300);
  }

  input.addEventListener("input", draw);
  draw();
}
