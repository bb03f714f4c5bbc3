/* A ring's balance, as the command and the HTTP API give it. */
#ifndef RONDO_REPORT_BALANCE_H
#define RONDO_REPORT_BALANCE_H

#include <rondo/analysis.h>

#include <jansson.h>

/*
 * {scheme, fingerprint, most, fewest, keys, advice: [text], nodes: [{address, name, zone, state,
 * weight, points, intended, share, hits}]}. `keys` and `hits` are there once keys were tested.
 * A new reference, or NULL without memory.
 */
json_t *report_balance(const rondo_balance *balance);

#endif
