/* A claim's plan as JSON. */
#ifndef RONDO_REPORT_PLAN_H
#define RONDO_REPORT_PLAN_H

#include <rondo/claim.h>

#include <jansson.h>

/* The figures, warnings, nodes and transfers, without the owners. NULL without memory. */
json_t *report_plan(const rondo_plan *plan);

#endif
