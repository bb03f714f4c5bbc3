/** @param {number} share from 0 to 1 */
export const percent = (share, decimals = 0) => `${(share * 100).toFixed(decimals)}%`;

/**
 * A percentage with enough decimals to tell small shares apart.
 * @param {number} share
 */
export const finePercent = (share) =>
  percent(share, share === 0 || share >= 0.01 ? 1 : share >= 0.001 ? 2 : 3);

/** @param {number} number */
export const grouped = (number) => number.toLocaleString("en");

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun, plural = `${noun}s`) =>
  `${grouped(count)} ${count === 1 ? noun : plural}`;

/** @param {number} server */
export const letter = (server) => String.fromCharCode("A".charCodeAt(0) + server);
