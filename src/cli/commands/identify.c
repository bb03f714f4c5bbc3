#include "report/identify.h"

#include "base/support.h"
#include "base/text.h"
#include "cli/input.h"
#include "cli/keys.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/ring_source.h"
#include "cli/samples.h"

#define LUCK_WORTH_TELLING 0.01

enum {
    MOST_NEAR_MISSES = 8
};

typedef struct shown {
    char text[160];
} shown;

static shown show(const void *bytes, size_t len) {
    shown made;
    text_escape(bytes, len, made.text, sizeof made.text);
    return made;
}

static void print_group(const rondo_identification *found, size_t group, const char *indent) {
    bool first = true;
    const rondo_candidate *fit;
    for (size_t i = 0; (fit = rondo_identify_candidate(found, i)) != NULL; i++) {
        if (fit->verdict == RONDO_FITS && fit->group == group) {
            printf("%s%s%s\n", first ? "" : indent, fit->flags,
                   first               ? ""
                   : fit->proved_alike ? "  (places every key alike on this list)"
                                       : "  (no key was found that it places otherwise)");
            first = false;
        }
    }
}

static int print_telling_keys(const rondo_identification *found) {
    size_t groups = rondo_identify_summarize(found)->groups;
    bool several = rondo_identify_telling_key(found, 1) != NULL;
    printf("\nTo tell them apart, ask a client where %s, and add %s to the samples:\n\n",
           several ? "these keys go" : "this key goes", several ? "them" : "it");
    cli_table *table = cli_table_new("KEY\tGOES TO\tUNDER");
    const char *key;
    for (size_t i = 0; (key = rondo_identify_telling_key(found, i)) != NULL; i++) {
        for (size_t group = 0; group < groups; group++) {
            const char *address = rondo_identify_answer(found, group, i);
            char under[512] = "";
            bool listed = false;
            for (size_t other = 0; other < groups; other++) {
                if (rondo_identify_answer(found, other, i) == address) {
                    char number[24];
                    snprintf(number, sizeof number, "%zu", other + 1);
                    text_list_add(under, sizeof under, number);
                    listed |= other < group;
                }
            }
            if (!listed) {
                cli_table_cell(table, "%s", group == 0 ? key : "");
                cli_table_cell(table, "%s", address == NULL ? "(no node)" : address);
                cli_table_cell(table, "%s", under);
            }
        }
    }
    return cli_table_print(table, stdout);
}

static int print_fits(const rondo_identification *found) {
    const rondo_identify_summary *summary = rondo_identify_summarize(found);
    if (summary->samples == 1) {
        fputs("The one sample agrees with", stdout);
    } else {
        printf("All %zu samples agree with", summary->samples);
    }
    printf("%s:\n\n", summary->fits == 1 ? "" : " each of these");
    for (size_t group = 0; group < summary->groups; group++) {
        if (summary->groups == 1) {
            fputs("    ", stdout);
        } else {
            printf("%2zu  ", group + 1);
        }
        print_group(found, group, "    ");
    }
    if (summary->luck > LUCK_WORTH_TELLING) {
        puts("\nA wrong scheme could fit these samples by luck; add more to be sure.");
    }
    return summary->groups > 1 ? print_telling_keys(found) : CLI_OK;
}

static const char *alteration(const rondo_candidate *candidate) {
    if (candidate->without_names) {
        return candidate->without_weights ? ", if names and weights are dropped from the list"
                                          : ", if names are dropped from the list";
    }
    return candidate->without_weights ? ", if weights are dropped from the list" : "";
}

static void print_near_miss(const rondo_candidate *near, const cli_samples *samples) {
    printf("    %s\n        agrees with %zu of %zu samples%s\n", near->flags, near->agreed,
           samples->count, alteration(near));
    if (near->agreed < samples->count) {
        const rondo_sample *miss = &samples->items[near->first_miss];
        printf("        line %zu: sends '%s' to %s, not %s\n", samples->lines[near->first_miss],
               show(miss->key.bytes, miss->key.len).text,
               near->instead == NULL ? "no node" : near->instead,
               show(miss->node, strlen(miss->node)).text);
    }
}

static void print_misses(const rondo_identification *found, const cli_samples *samples,
                         bool anything_fits) {
    size_t near_misses = 0;
    size_t not_tried = 0;
    const rondo_candidate *next;
    for (size_t i = 0; (next = rondo_identify_candidate(found, i)) != NULL; i++) {
        if (next->verdict == RONDO_NEAR_MISS && near_misses < MOST_NEAR_MISSES) {
            fputs(near_misses++ == 0 ? "\nNear misses, which do not fit:\n\n" : "", stdout);
            print_near_miss(next, samples);
        } else if (next->verdict == RONDO_MISS && i == 0) {
            printf("None comes near: the closest, %s, agrees with %zu.\n", next->flags,
                   next->agreed);
        } else if (next->verdict == RONDO_NOT_TRIED && !anything_fits) {
            fputs(not_tried++ == 0 ? "\nNot tried:\n\n" : "", stdout);
            printf("    %s: %s\n", next->scheme, next->reason);
        }
    }
}

static int print_identification(const rondo_identification *found, const cli_samples *samples) {
    const rondo_identify_summary *summary = rondo_identify_summarize(found);
    int status = CLI_OK;
    if (summary->fits > 0) {
        status = print_fits(found);
    } else {
        printf("No scheme agrees with all %zu samples.\n", summary->samples);
    }
    if (summary->strangers > 0) {
        const char *node = samples->items[summary->first_stranger].node;
        printf("The list lacks the server of %zu of them, such as %s on line %zu.\n",
               summary->strangers, show(node, strlen(node)).text,
               samples->lines[summary->first_stranger]);
    }
    print_misses(found, samples, summary->fits > 0);
    return status;
}

static int add_lines(void *context, const rondo_key *lines, size_t count) {
    rondo_error err;
    for (size_t i = 0; i < count; i++) {
        if (cli_sample_reader_add(context, lines[i], &err) != RONDO_OK) {
            return cli_fail_with(&err);
        }
    }
    return CLI_OK;
}

static int identify(const cli_args *args, const rondo_draft *servers, const cli_samples *samples) {
    cli_progress progress;
    rondo_identification *found = NULL;
    rondo_error err;
    rondo_identify(servers, samples->items, samples->count,
                   cli_progress_start(&progress, "trying schemes"), &found, &err);
    cli_progress_end(&progress);
    if (found == NULL) {
        return cli_fail_with(&err);
    }
    int status = cli_given(args, "json")
                     ? cli_print_json(report_identification(found, samples->items))
                     : print_identification(found, samples);
    if (rondo_identify_summarize(found)->fits == 0) {
        status = CLI_FAILED;
    }
    rondo_identification_free(found);
    return status;
}

static int run(const cli_args *args) {
    rondo_draft *servers = NULL;
    int status = cli_open_draft(args, &servers);
    if (status != CLI_OK) {
        return status;
    }
    const char *path = args->operands[0];
    cli_sample_reader *reader = cli_sample_reader_new(servers, cli_input_name(path));
    status =
        reader == NULL ? cli_fail("out of memory") : cli_keys_from_file(path, add_lines, reader);
    if (status == CLI_OK) {
        cli_samples samples;
        rondo_error err;
        status = cli_sample_reader_finish(reader, &samples, &err) == RONDO_OK
                     ? identify(args, servers, &samples)
                     : cli_fail_with(&err);
    }
    cli_sample_reader_free(reader);
    rondo_draft_free(servers);
    return status;
}

const cli_command cli_identify_command = {
    .name = "identify",
    .summary = "find the scheme that gave some answers",
    .operands = "SAMPLES",
    .min_operands = 1,
    .max_operands = 1,
    .details = "SAMPLES has a key, a tab and the address that a client chose on each line; - is\n"
               "stdin. Every scheme and key hash is tried, and one is named only if it agrees\n"
               "with every sample. If several do, a key that tells them apart is given. The exit\n"
               "status is 1 if none does.\n"
               "\n"
               "--scheme only says how to read the list and its options, which then carry over\n"
               "to each scheme that takes them.",
    .examples = "rondo identify --servers servers.txt samples.tsv\n"
                "rondo identify --servers nutcracker.yml --pool sessions samples.tsv",
    .options = {cli_ring_options, cli_json_option},
    .takes_scheme_options = true,
    .run = run,
};
