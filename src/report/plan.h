/* A claim's plan as JSON. */
#ifndef RONDO_REPORT_PLAN_H
#define RONDO_REPORT_PLAN_H

#include <rondo/claim.h>

#include <jansson.h>

/* The figures, warnings, nodes and transfers, without the owners. NULL without memory. */
json_t *report_plan(const rondo_plan *plan);

/* The same without the transfers and their figures, for a review. */
json_t *report_standing(const rondo_plan *plan);

/* Each position's owner. */
json_t *report_owners(const rondo_chash *chash);

/* A partition's position and decimal index. */
json_t *report_partition(const rondo_chash *chash, size_t position);

#endif
