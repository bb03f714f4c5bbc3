#include "cli/plan.h"

#include "cli/command.h"

static void print_goal(FILE *stream, const char *goal, size_t spacing, size_t violations) {
    fprintf(stream, "%s %zu ", goal, spacing);
    if (violations == 0) {
        fputs("is met", stream);
    } else {
        fprintf(stream, "is missed at %zu", violations);
    }
}

void cli_print_spacing(const rondo_plan *plan, FILE *stream) {
    fprintf(stream, "%zu partitions: ", rondo_chash_partitions(plan->owners));
    print_goal(stream, "spacing", plan->spacing, plan->node_violations);
    if (plan->zone_spacing > 0) {
        print_goal(stream, ", zone spacing", plan->zone_spacing, plan->zone_violations);
    }
    fputc('\n', stream);
}

int cli_print_transfers(const rondo_plan *plan, FILE *stream) {
    cli_table *table = cli_table_new(">position\tfrom\tto");
    for (size_t i = 0; i < plan->transfer_count; i++) {
        cli_table_cell(table, "%u", plan->transfers[i]);
        cli_table_cell(table, "%s", rondo_chash_owner(plan->before, plan->transfers[i]));
        cli_table_cell(table, "%s", rondo_chash_owner(plan->owners, plan->transfers[i]));
    }
    int status = cli_table_print(table, stream);
    fputc('\n', stream);
    return status;
}

void cli_quota_cell(cli_table *table, const rondo_holding *holding) {
    cli_table_cell(table, "%s%.2f", holding->capped ? "capped " : "", holding->quota);
}

static int print_holdings(const rondo_plan *plan, FILE *stream) {
    cli_table *table = cli_table_new("node\t>quota\t>before\t>after");
    for (size_t i = 0; i < plan->holding_count; i++) {
        const rondo_holding *holding = &plan->holdings[i];
        cli_table_cell(table, "%s", holding->identity);
        cli_quota_cell(table, holding);
        cli_table_cell(table, "%zu", holding->before);
        cli_table_cell(table, "%zu", holding->after);
    }
    return cli_table_print(table, stream);
}

int cli_print_plan(const rondo_plan *plan, FILE *stream) {
    int status = print_holdings(plan, stream);
    cli_print_spacing(plan, stream);
    if (plan->before != NULL) {
        fprintf(stream, "%zu transfer%s (balance alone needs %zu", plan->transfer_count,
                plan->transfer_count == 1 ? "" : "s", plan->least_transfers);
        if (plan->zone_spacing > 0) {
            fprintf(stream, "; zone spacing costs %zu", plan->zone_transfers);
        }
        fputs(")\n", stream);
    }
    for (size_t i = 0; i < plan->warning_count; i++) {
        cli_warn("%s", plan->warnings[i]);
    }
    return status;
}
