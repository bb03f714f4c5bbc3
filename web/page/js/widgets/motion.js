import { onPress, say } from "./dom.js";

const reduced = matchMedia("(prefers-reduced-motion: reduce)");

export const EASE = "cubic-bezier(0.3, 0, 0.15, 1)";

/**
 * Animate, or jump to the end for someone who prefers less motion.
 * @param {Element} element
 * @param {Keyframe[] | PropertyIndexedKeyframes} frames
 * @param {number} ms
 */
export const animate = (element, frames, ms, easing = EASE) =>
  element.animate(frames, { duration: reduced.matches ? 0 : ms, easing });

/**
 * Calls a function at intervals, while its part is on screen and its pause button allows. It
 * starts paused for someone who prefers less motion.
 */
export class Ticker {
  #timer = 0;
  #onScreen = false;
  #paused = false;
  #tick;
  #ms;

  /**
   * @param {() => void} tick
   * @param {number} ms
   * @param {HTMLElement} [pauseButton]
   */
  constructor(tick, ms, pauseButton) {
    this.#tick = tick;
    this.#ms = ms;
    if (pauseButton) {
      const pause = (/** @type {boolean} */ paused) => {
        this.#paused = paused;
        say(pauseButton, paused ? "Play" : "Pause");
        this.show(this.#onScreen);
      };
      onPress(pauseButton, () => pause(!this.#paused));
      pause(reduced.matches);
    }
  }

  /** @param {boolean} onScreen */
  show(onScreen) {
    this.#onScreen = onScreen;
    clearInterval(this.#timer);
    if (onScreen && !this.#paused) this.#timer = setInterval(this.#tick, this.#ms);
  }
}
