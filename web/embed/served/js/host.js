// Takes the place of the page's own host.js in the copy that `rondo serve` holds.
export const servedByRondo = true;
