#include "base/support.h"
#include "base/text.h"
#include "cli/input.h"
#include "cli/keys.h"
#include "cli/output.h"
#include "cli/percent.h"
#include "cli/progress.h"
#include "cli/ring_source.h"
#include "report/simulation.h"

#include <rondo/claim.h>

#include <inttypes.h>
#include <stdlib.h>

enum {
    DEFAULT_NODES = 10,
    DEFAULT_REQUESTS = 1000000,
    DEFAULT_NOTICE = 1000
};

#define MOST_REQUESTS 1000000000000000U

typedef struct scenario {
    rondo_sim_options options;
    uint64_t requests;
    rondo_ring *ring;

    rondo_sim_event *events; /* each owns its node's text */
    size_t event_count;

    FILE *key_stream; /* writes to `key_bytes` */
    char *key_bytes;
    size_t key_size;
    rondo_key *keys;
} scenario;

static void scenario_free(scenario *s) {
    for (size_t i = 0; i < s->event_count; i++) {
        free((char *)s->events[i].node);
    }
    free(s->events);
    free(s->key_bytes);
    free(s->keys);
    rondo_ring_release(s->ring);
}

static int read_numbers(const cli_args *args, scenario *s) {
    uint64_t users = 0;
    uint64_t in_flight = 0;
    s->requests = DEFAULT_REQUESTS;
    s->options = (rondo_sim_options){.seed = 1, .notice_after = DEFAULT_NOTICE};
    if (!cli_number(args, "requests", 1, MOST_REQUESTS, &s->requests) ||
        !cli_number(args, "users", 1, RONDO_SIM_MAX_USERS, &users) ||
        !cli_number(args, "in-flight", 1, RONDO_SIM_MAX_IN_FLIGHT, &in_flight) ||
        !cli_number(args, "seed", 0, UINT64_MAX, &s->options.seed) ||
        !cli_number(args, "notice-after", 0, MOST_REQUESTS, &s->options.notice_after) ||
        !cli_decimal(args, "skew", 0, RONDO_SIM_MAX_SKEW, &s->options.skew) ||
        !cli_decimal(args, "load-factor", 1, 1000, &s->options.load_factor)) {
        return CLI_USAGE;
    }
    s->options.users = (size_t)users;
    s->options.in_flight = (size_t)in_flight;
    return users > 0 && cli_given(args, "keys-from")
               ? cli_usage(args, "give --users or --keys-from, not both")
               : CLI_OK;
}

/* ---- Servers ---- */

typedef struct made_up {
    char address[48];
} made_up;

static made_up made_up_server(size_t number) {
    made_up server;
    snprintf(server.address, sizeof server.address, "server-%zu:11211", number);
    return server;
}

static int make_up_ring(const cli_args *args, rondo_ring **ring) {
    uint64_t nodes = DEFAULT_NODES;
    if (!cli_number(args, "nodes", 1, RONDO_MAX_NODES - 1, &nodes)) {
        return CLI_USAGE;
    }
    rondo_document *empty = NULL;
    int exit_status = cli_open_servers(args, NULL, &empty, NULL);
    if (exit_status != CLI_OK) {
        return exit_status;
    }
    rondo_draft *draft = empty->draft;
    rondo_error err;
    rondo_status status = RONDO_OK;
    for (size_t i = 1; status == RONDO_OK && i <= nodes; i++) {
        made_up server = made_up_server(i);
        status =
            rondo_draft_add(draft, &(rondo_node){.address = server.address, .weight = 1}, &err);
    }
    if (status == RONDO_OK && rondo_draft_layout(draft) == RONDO_LAYOUT_PARTITIONS) {
        status = rondo_draft_claim(draft, RONDO_ANY_TRANSFERS, NULL, &err);
    }
    exit_status = status == RONDO_OK ? cli_build_ring(draft, "the made-up servers", ring)
                                     : cli_fail_with(&err);
    rondo_document_free(empty);
    return exit_status;
}

static int open_ring(const cli_args *args, rondo_ring **ring) {
    if (!cli_given(args, "servers") && !cli_given(args, "ring") && !cli_given(args, "owners")) {
        return make_up_ring(args, ring);
    }
    return cli_given(args, "nodes") ? cli_usage(args, "give --nodes or a ring, not both")
                                    : cli_open_ring(args, ring);
}

/* ---- Users ---- */

/* Only lengths are kept at first, since the bytes move as they grow. */
static int add_keys(void *context, const rondo_key *keys, size_t count) {
    scenario *s = context;
    if (s->options.users + count > RONDO_SIM_MAX_USERS) {
        return cli_fail("a simulation takes at most %d keys", RONDO_SIM_MAX_USERS);
    }
    rondo_key *grown = reallocarray(s->keys, s->options.users + count, sizeof *grown);
    if (grown == NULL) {
        return cli_fail("out of memory");
    }
    s->keys = grown;
    for (size_t i = 0; i < count; i++) {
        fwrite(keys[i].bytes, 1, keys[i].len, s->key_stream);
        s->keys[s->options.users++].len = keys[i].len;
    }
    return ferror(s->key_stream) ? cli_fail("out of memory") : CLI_OK;
}

static int read_keys(scenario *s, const char *path) {
    s->key_stream = open_memstream(&s->key_bytes, &s->key_size);
    if (s->key_stream == NULL) {
        return cli_fail("out of memory");
    }
    int status = cli_keys_from_file(path, add_keys, s);
    if (fclose(s->key_stream) != 0 && status == CLI_OK) {
        status = cli_fail("out of memory");
    }
    if (status != CLI_OK) {
        return status;
    }
    for (size_t i = 0, at = 0; i < s->options.users; at += s->keys[i++].len) {
        s->keys[i].bytes = s->key_bytes + at;
    }
    s->options.keys = s->keys;
    return s->options.users > 0
               ? CLI_OK
               : cli_fail("%s has no keys; give one per line", cli_input_name(path));
}

/* ---- Events ---- */

/* Events at one time stay in the order given. */
static int add_event(scenario *s, uint64_t at, rondo_sim_event_kind kind, const char *node,
                     size_t len) {
    char *copy = strndup(node, len);
    if (copy == NULL) {
        return cli_fail("out of memory");
    }
    size_t place = s->event_count++;
    for (; place > 0 && s->events[place - 1].at > at; place--) {
        s->events[place] = s->events[place - 1];
    }
    s->events[place] = (rondo_sim_event){at, kind, copy};
    return CLI_OK;
}

static bool read_time(const char *text, uint64_t requests, uint64_t *at) {
    size_t len = strlen(text);
    if (len == 0 || text[len - 1] != '%') {
        return text_to_number(text, len, requests, at);
    }
    bool valid = text_to_number(text, len - 1, 100, at);
    *at = *at * requests / 100;
    return valid;
}

static int read_event(const cli_args *args, scenario *s, rondo_sim_event_kind kind,
                      const char *value) {
    const char *sign = strrchr(value, '@');
    uint64_t at = 0;
    if (sign == NULL || sign == value || !read_time(sign + 1, s->requests, &at)) {
        return cli_usage(args,
                         "--%s takes NODE@TIME, the time being from 0 to %" PRIu64
                         " requests or from 0%% to 100%%, not '%s'",
                         report_event_name(kind), s->requests, value);
    }
    return add_event(s, at, kind, value, (size_t)(sign - value));
}

/* One server joins, then the first that takes keys fails and returns. */
static int add_usual_events(scenario *s) {
    const rondo_draft *draft = rondo_ring_draft(s->ring);
    size_t number = rondo_draft_count(draft) + 1;
    while (rondo_draft_find(draft, made_up_server(number).address) != RONDO_NO_NODE) {
        number++;
    }
    made_up joiner = made_up_server(number);
    int status = add_event(s, s->requests / 4, RONDO_SIM_JOIN, joiner.address, sizeof joiner);
    const char *victim = joiner.address;
    for (size_t i = rondo_draft_count(draft); i-- > 0;) {
        const rondo_node *node = rondo_draft_node(draft, i);
        victim = node->state == RONDO_UP && node->weight > 0 ? rondo_node_identity(node) : victim;
    }
    if (status == CLI_OK) {
        status = add_event(s, s->requests / 2, RONDO_SIM_FAIL, victim, strlen(victim));
    }
    return status == CLI_OK
               ? add_event(s, s->requests * 3 / 4, RONDO_SIM_RETURN, victim, strlen(victim))
               : status;
}

static int read_events(const cli_args *args, scenario *s) {
    s->events = calloc(args->setting_count + 3, sizeof *s->events);
    int status = s->events == NULL ? cli_fail("out of memory") : CLI_OK;
    for (size_t i = 0; s->events != NULL && i < args->setting_count; i++) {
        for (rondo_sim_event_kind kind = RONDO_SIM_JOIN; kind <= RONDO_SIM_RETURN; kind++) {
            if (status == CLI_OK && strcmp(args->settings[i].name, report_event_name(kind)) == 0) {
                status = read_event(args, s, kind, args->settings[i].value);
            }
        }
    }
    if (status == CLI_OK && s->event_count > 0 && cli_given(args, "steady")) {
        return cli_usage(args, "--steady means no events; drop it, or --join, --fail and --return");
    }
    bool usual = status == CLI_OK && s->event_count == 0 && !cli_given(args, "steady");
    return usual ? add_usual_events(s) : status;
}

/* ---- The report ---- */

static void add_policy(cli_table *table, const rondo_sim *sim, rondo_policy policy) {
    rondo_sim_counters counted = rondo_sim_count(sim, policy);
    double reached =
        counted.served == 0 ? 0 : (double)counted.reached_data / (double)counted.served;
    cli_table_cell(table, "%s", rondo_policy_name(policy));
    cli_table_cell(table, "%" PRIu64, counted.served);
    cli_table_cell(table, "%" PRIu64, counted.reached_data);
    cli_table_cell(table, "%s", PERCENT(reached));
    cli_table_cell(table, "%" PRIu64, counted.users_lost_data);
    cli_table_cell(table, "%" PRIu64, counted.lost);
    cli_table_cell(table, "%.2f", counted.peak_load);
}

static int print_simulation(const rondo_sim *sim, const scenario *s) {
    printf("%" PRIu64 " requests from %zu users to %zu server%s, under scheme %s.\n", s->requests,
           rondo_sim_users(sim), rondo_ring_count(s->ring),
           rondo_ring_count(s->ring) == 1 ? "" : "s",
           rondo_draft_scheme(rondo_ring_draft(s->ring)));
    for (size_t i = 0; i < s->event_count; i++) {
        printf("After %" PRIu64 ", %s %ss.\n", s->events[i].at, s->events[i].node,
               report_event_name(s->events[i].kind));
    }
    putchar('\n');
    cli_table *table = cli_table_new("POLICY\t>SERVED\t>REACHED DATA\t>OF SERVED\t>USERS LOST DATA"
                                     "\t>LOST TO DEAD\t>PEAK/MEAN");
    for (rondo_policy policy = 0; policy < RONDO_POLICIES; policy++) {
        add_policy(table, sim, policy);
    }
    return cli_table_print(table, stdout);
}

static int simulate(const cli_args *args, const scenario *s) {
    rondo_sim *sim = NULL;
    rondo_error err;
    rondo_status status = rondo_sim_new(s->ring, &s->options, &sim, &err);
    if (status == RONDO_OK) {
        cli_progress progress;
        status = rondo_sim_run(sim, s->requests, s->events, s->event_count,
                               cli_progress_start(&progress, "simulating"), &err);
        cli_progress_end(&progress);
    }
    int exit_status = status != RONDO_OK ? cli_fail_with(&err)
                      : cli_given(args, "json")
                          ? cli_print_json(report_simulation(sim, s->events, s->event_count))
                          : print_simulation(sim, s);
    rondo_sim_free(sim);
    return exit_status;
}

static int run(const cli_args *args) {
    scenario s = {0};
    int status = read_numbers(args, &s);
    if (status == CLI_OK) {
        status = open_ring(args, &s.ring);
    }
    if (status == CLI_OK) {
        status = read_events(args, &s);
    }
    if (status == CLI_OK && cli_given(args, "keys-from")) {
        status = read_keys(&s, cli_value(args, "keys-from"));
    }
    if (status == CLI_OK) {
        status = simulate(args, &s);
    }
    scenario_free(&s);
    return status;
}

static const cli_option options[] = {
    {"nodes", "N", "equal servers to make up, if no ring is named (10)", false},
    {"requests", "N", "requests to send (1000000)", false},
    {"users", "N", "users who send them (10000)", false},
    {"keys-from", "FILE", "or users' keys, one per line; a repeated key asks more", false},
    {"skew", "S", "the k-th user asks in proportion to 1/k^S (0)", false},
    {"seed", "N", "the same seed gives the same run (1)", false},
    {"join", "NODE@TIME", "a server joins, after so many requests or at a time like 25%", true},
    {"fail", "NODE@TIME", "a server fails, and loses its data", true},
    {"return", "NODE@TIME", "a server returns", true},
    {"steady", NULL, "no server joins, fails or returns", false},
    {"notice-after", "N", "requests until a failure is noticed (1000)", false},
    {"in-flight", "N", "requests being served at once (100 per server)", false},
    {"load-factor", "F", "the bound on load, over a fair share (1.25)", false},
    {0},
};

const cli_command cli_simulate_command = {
    .name = "simulate",
    .summary = "compare ways of choosing a server on the same traffic",
    .operands = "",
    .details = "The same requests go through round robin, random choice, hash modulo the number\n"
               "of servers, the ring, and the ring with bounded load. A user's data is on the\n"
               "server that served them last. Unless events are given, a server joins at 25% of\n"
               "the run, and the first one fails at 50% and returns at 75%.",
    .examples = "rondo simulate\n"
                "rondo simulate --nodes 20 --skew 1.1 --steady\n"
                "rondo simulate --servers servers.txt --fail 10.0.0.2:11211@50%",
    .options = {cli_ring_options, options, cli_json_option},
    .takes_scheme_options = true,
    .run = run,
};
