#include "base/support.h"
#include "cli/answers.h"
#include "cli/keys.h"
#include "cli/ring_source.h"
#include "cli/what_if.h"
#include "report/assignment.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct lookup {
    rondo_router *router;
    rondo_request request;
    cli_answers *answers; /* NULL under --json */
    size_t refused;       /* keys whose owner is down, under --strict */
    rondo_index nodes[RONDO_MAX_NODES];
    rondo_reason reasons[CLI_KEY_BATCH];
} lookup;

static int print_json_lines(const lookup *job, const rondo_key *keys, size_t count) {
    size_t replicas = job->request.replicas;
    for (size_t i = 0; i < count; i++) {
        json_t *report = report_assignment(rondo_router_ring(job->router), keys[i],
                                           &job->nodes[i * replicas], replicas, job->reasons[i]);
        bool printed = json_dumpf(report, stdout, JSON_COMPACT) == 0 && putchar('\n') != EOF;
        json_decref(report);
        if (!printed) {
            return cli_fail("cannot write to stdout: %s", strerror(errno));
        }
    }
    return CLI_OK;
}

/* The lists of `count` keys fit `job->nodes`. */
static int answer_some(lookup *job, const rondo_key *keys, size_t count) {
    size_t replicas = job->request.replicas;
    rondo_reason *reasons = job->answers == NULL ? job->reasons : NULL;
    rondo_error err;
    rondo_status status = rondo_router_assign_batch(job->router, keys, count, &job->request,
                                                    job->nodes, reasons, &err);
    if (status == RONDO_ERR_OWNER_DOWN) {
        for (size_t i = 0; i < count; i++) {
            job->refused += job->nodes[i * replicas] == RONDO_NO_NODE;
        }
    } else if (status != RONDO_OK) {
        return cli_fail_with(&err);
    }
    return job->answers != NULL ? cli_answers_print(job->answers, keys, count, job->nodes, replicas)
                                : print_json_lines(job, keys, count);
}

static int answer(void *context, const rondo_key *keys, size_t count) {
    lookup *job = context;
    size_t most = COUNT_OF(job->nodes) / job->request.replicas;
    int status = CLI_OK;
    for (size_t done = 0; done < count && status == CLI_OK; done += most) {
        status = answer_some(job, &keys[done], min_size(count - done, most));
    }
    return status;
}

static int answer_all(const cli_args *args, lookup *job) {
    if (!cli_given(args, "json")) {
        job->answers = cli_answers_new(rondo_router_ring(job->router));
        if (job->answers == NULL) {
            return cli_fail("out of memory");
        }
    }
    int status = cli_keys_from_args(args, answer, job);
    if (status == CLI_OK && job->refused > 0) {
        return cli_fail("the owner is down for %zu of the keys, and strict mode takes no stand-in",
                        job->refused);
    }
    return status;
}

static int run(const cli_args *args) {
    lookup *job = calloc(1, sizeof *job);
    if (job == NULL) {
        return cli_fail("out of memory");
    }
    job->request.replicas = 1;
    int status = cli_open_router(args, &job->request, &job->router);
    if (status == CLI_OK) {
        status = answer_all(args, job);
    }
    cli_answers_free(job->answers);
    rondo_router_free(job->router);
    free(job);
    return status;
}

static const cli_option options[] = {
    {"replicas", "K", "nodes for each key: the primary, then backups (1)", false},
    {"json", NULL, "print a JSON object on each line", false},
    {0},
};

const cli_command cli_lookup_command = {
    .name = "lookup",
    .summary = "print each key's servers",
    .operands = "[KEY...]",
    .max_operands = CLI_ANY_NUMBER,
    .details = "Keys come from the arguments, or else from the lines of stdin. Each answer is\n"
               "the key, then a tab and an address for each node. Backups prefer other zones,\n"
               "and nodes that are down or draining are passed over. Under --strict a key\n"
               "whose owner is down is printed alone, and the exit status is 1.",
    .examples = "rondo lookup --servers servers.txt alice bob\n"
                "rondo lookup --servers servers.txt --scheme libmemcached < keys.txt\n"
                "rondo lookup --ring chat --replicas 3 --down 10.0.0.2:11211 alice",
    .options = {cli_ring_options, options, cli_what_if_options},
    .takes_scheme_options = true,
    .run = run,
};
