/**
 * Whether the HTTP API is beside the page. `rondo serve` sends a copy of this file that says so,
 * which spares a static host a request that it can only refuse.
 * @type {boolean}
 */
export const servedByRondo = false;
