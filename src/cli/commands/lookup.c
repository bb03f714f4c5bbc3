#include "base/support.h"
#include "cli/answers.h"
#include "cli/keys.h"
#include "cli/ring_source.h"

typedef struct lookup {
    const rondo_ring *ring;
    cli_answers *answers;
    size_t replicas;
} lookup;

static int answer(void *context, const rondo_key *keys, size_t count) {
    const lookup *job = context;
    static rondo_index nodes[RONDO_MAX_NODES];
    size_t most = COUNT_OF(nodes) / job->replicas;
    int status = CLI_OK;
    for (size_t done = 0; done < count && status == CLI_OK; done += most) {
        size_t step = min_size(count - done, most);
        rondo_ring_order_batch(job->ring, &keys[done], step, job->replicas, nodes);
        status = cli_answers_print(job->answers, &keys[done], step, nodes, job->replicas);
    }
    return status;
}

static int answer_all(const cli_args *args, const rondo_ring *ring, size_t replicas) {
    rondo_error err;
    if (rondo_ring_check(ring, 0, &err) != RONDO_OK) {
        return cli_fail_with(&err);
    }
    lookup job = {ring, cli_answers_new(ring), min_size(replicas, rondo_ring_depth(ring))};
    int status = job.answers ? cli_keys_from_args(args, answer, &job) : cli_fail("out of memory");
    cli_answers_free(job.answers);
    return status;
}

static int run(const cli_args *args) {
    uint64_t replicas = 1;
    if (!cli_number(args, "replicas", 1, UINT32_MAX, &replicas)) {
        return CLI_USAGE;
    }
    rondo_ring *ring;
    int status = cli_open_ring(args, &ring);
    if (status == CLI_OK) {
        status = answer_all(args, ring, replicas);
    }
    rondo_ring_release(ring);
    return status;
}

static const cli_option options[] = {{"replicas", "K", "nodes for each key (1)", false}, {0}};

const cli_command cli_lookup_command = {
    .name = "lookup",
    .summary = "print each key's servers",
    .operands = "[KEY...]",
    .max_operands = CLI_ANY_NUMBER,
    .details = "Keys come from the arguments, or else from the lines of stdin. Each answer is\n"
               "the key, then a tab and an address for each node.",
    .examples = "rondo lookup --servers servers.txt alice bob\n"
                "rondo lookup --servers servers.txt --scheme libmemcached < keys.txt",
    .options = {cli_ring_options, options},
    .takes_scheme_options = true,
    .run = run,
};
