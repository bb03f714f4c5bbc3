#include "cli/print_diff.h"

#include "cli/command.h"
#include "cli/output.h"
#include "cli/percent.h"

#include <inttypes.h>
#include <stdlib.h>

static void print_moved(const rondo_diff_summary *summary, FILE *stream) {
    if (summary->method == RONDO_DIFF_KEYS) {
        fprintf(stream, "%" PRIu64 " of %" PRIu64 " keys move (%s).", summary->keys_moved,
                summary->keys, PERCENT(summary->moved));
    } else if (summary->method == RONDO_DIFF_SAMPLED) {
        fprintf(stream, "About %s of keys move (sampled: %" PRIu64 " keys, within %s).",
                PERCENT(summary->moved), summary->keys, PERCENT(summary->margin));
    } else if (summary->moved > 0) {
        fprintf(stream, "%s of keys move (exact).", PERCENT(summary->moved));
    } else {
        fputs("No keys move (exact).", stream);
    }
    if (summary->needless > 0) {
        fprintf(stream, " The least possible is %s, so %s is needless.", PERCENT(summary->least),
                PERCENT(summary->needless));
    } else if (summary->moved > 0) {
        fputs(" That is the least possible.", stream);
    }
    fputc('\n', stream);
}

/* Every key has a node or none does, so the largest move tells. */
static bool leaves_keys_without_a_node(const rondo_diff *diff) {
    const rondo_move *largest = rondo_diff_move_at(diff, 0);
    return largest != NULL && largest->to == NULL;
}

void cli_print_diff_summary(const rondo_diff *diff, FILE *stream) {
    const rondo_diff_summary *summary = rondo_diff_summarize(diff);
    print_moved(summary, stream);
    if (leaves_keys_without_a_node(diff)) {
        fputs("No node is left to take them, so lookups fail.\n", stream);
    }
    if (summary->readdressed > 0) {
        fprintf(stream, "%s of keys keep their node, but it has a new address.\n",
                PERCENT(summary->readdressed));
    }
    if (summary->transfers > 0) {
        fprintf(stream, "%zu of %zu partitions change owner.\n", summary->transfers,
                summary->partitions);
    }
    if (summary->replicas > 1) {
        fprintf(stream,
                "With %zu replicas, %s of lists change, and %.2f copies are made per 100 keys.\n",
                summary->replicas, PERCENT(summary->lists_changed), 100 * summary->copies_made);
    }
    if (summary->replicas > 1 && summary->moved > 0) {
        fprintf(stream, "%s of keys, or %s of those that move, get a primary that held no copy.\n",
                PERCENT(summary->cold), PERCENT(summary->cold / summary->moved));
    }
    if (summary->caveat != NULL) {
        fprintf(stream, "%s\n", summary->caveat);
    }
}

static int print_table(cli_table *table, size_t rows, size_t max_rows, FILE *stream) {
    fputc('\n', stream);
    int status = cli_table_print(table, stream);
    if (status == CLI_OK && rows > max_rows) {
        fprintf(stream, "and %zu more\n", rows - max_rows);
    }
    return status;
}

static double change_at(const rondo_diff_node *node) {
    return node->gained + node->lost + node->copies_gained + node->copies_lost;
}

static int most_changed_first(const void *left, const void *right) {
    const rondo_diff_node *a = *(const rondo_diff_node *const *)left;
    const rondo_diff_node *b = *(const rondo_diff_node *const *)right;
    if (change_at(a) != change_at(b)) {
        return change_at(a) > change_at(b) ? -1 : 1;
    }
    return a < b ? -1 : 1;
}

static void add_node_row(cli_table *table, const rondo_diff_node *node, bool with_replicas) {
    cli_table_cell(table, "%s", (node->after != NULL ? node->after : node->before)->address);
    cli_table_cell(table, "%s", node->before == NULL ? "-" : PERCENT(node->share_before));
    cli_table_cell(table, "%s", node->after == NULL ? "-" : PERCENT(node->share_after));
    cli_table_cell(table, "%s", PERCENT(node->gained));
    cli_table_cell(table, "%s", PERCENT(node->lost));
    if (with_replicas) {
        cli_table_cell(table, "%s", PERCENT(node->copies_gained));
        cli_table_cell(table, "%s", PERCENT(node->copies_lost));
    }
}

static int print_nodes(const rondo_diff *diff, size_t max_rows, FILE *stream) {
    const rondo_diff_summary *summary = rondo_diff_summarize(diff);
    size_t most = rondo_ring_count(summary->before) + rondo_ring_count(summary->after);
    const rondo_diff_node **changed = calloc(most, sizeof(const rondo_diff_node *));
    if (changed == NULL) {
        return cli_fail("out of memory");
    }
    size_t count = 0;
    const rondo_diff_node *node;
    for (size_t i = 0; (node = rondo_diff_node_at(diff, i)) != NULL; i++) {
        if (change_at(node) > 0) {
            changed[count++] = node;
        }
    }
    qsort(changed, count, sizeof(const rondo_diff_node *), most_changed_first);
    bool with_replicas = summary->replicas > 1;
    cli_table *table = cli_table_new(
        with_replicas ? "NODE\t>BEFORE\t>AFTER\t>GAINS\t>LOSES\t>COPIES IN\t>COPIES OUT"
                      : "NODE\t>BEFORE\t>AFTER\t>GAINS\t>LOSES");
    for (size_t i = 0; i < count && i < max_rows; i++) {
        add_node_row(table, changed[i], with_replicas);
    }
    free(changed);
    return print_table(table, count, max_rows, stream);
}

static int print_moves(const rondo_diff *diff, size_t max_rows, FILE *stream) {
    bool with_replicas = rondo_diff_summarize(diff)->replicas > 1;
    cli_table *table =
        cli_table_new(with_replicas ? "FROM\tTO\t>KEYS\t>NO COPY" : "FROM\tTO\t>KEYS");
    const rondo_move *move;
    for (size_t i = 0; i < max_rows && (move = rondo_diff_move_at(diff, i)) != NULL; i++) {
        cli_table_cell(table, "%s", move->from == NULL ? "(no node)" : move->from->address);
        cli_table_cell(table, "%s", move->to == NULL ? "(no node)" : move->to->address);
        cli_table_cell(table, "%s", PERCENT(move->share));
        if (with_replicas) {
            cli_table_cell(table, "%s", PERCENT(move->cold));
        }
    }
    return print_table(table, rondo_diff_summarize(diff)->moves, max_rows, stream);
}

static int print_transfers(const rondo_diff *diff, size_t max_rows, FILE *stream) {
    cli_table *table = cli_table_new(">PARTITION\tFROM\tTO");
    const rondo_diff_transfer *transfer;
    for (size_t i = 0; i < max_rows && (transfer = rondo_diff_transfer_at(diff, i)) != NULL; i++) {
        cli_table_cell(table, "%zu", transfer->partition);
        cli_table_cell(table, "%s", transfer->from->address);
        cli_table_cell(table, "%s", transfer->to->address);
    }
    return print_table(table, rondo_diff_summarize(diff)->transfers, max_rows, stream);
}

int cli_print_diff(const rondo_diff *diff, size_t max_rows, FILE *stream) {
    const rondo_diff_summary *summary = rondo_diff_summarize(diff);
    int status = CLI_OK;
    cli_print_diff_summary(diff, stream);
    if (summary->moved > 0 || summary->copies_made > 0) {
        status = print_nodes(diff, max_rows, stream);
    }
    if (status == CLI_OK && summary->moved > 0) {
        status = print_moves(diff, max_rows, stream);
    }
    if (status == CLI_OK && summary->transfers > 0) {
        status = print_transfers(diff, max_rows, stream);
    }
    return status;
}
