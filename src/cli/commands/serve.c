#include "base/text.h"
#include "cli/edits.h"
#include "cli/ring_source.h"
#include "config/file.h"
#include "serve/server.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_LISTEN "127.0.0.1:7420"

enum {
    MIN_TOKEN_BYTES = 16, /* nothing slows down guessing */
    MAX_TOKEN_BYTES = 1024
};

/* ---- The token. No message may quote it. ---- */

static int take_token(const char *source, const char *text, size_t len, char *token) {
    size_t start = text_bom_len(text, len);
    while (len > start && text_is_space((unsigned char)text[len - 1])) {
        len--;
    }
    while (start < len && text_is_space((unsigned char)text[start])) {
        start++;
    }
    bool usable = len - start >= MIN_TOKEN_BYTES && len - start <= MAX_TOKEN_BYTES;
    for (size_t i = start; usable && i < len; i++) {
        usable = text[i] > ' ' && text[i] <= '~';
    }
    if (!usable) {
        return cli_fail("%s: a token is one word of %d to %d ASCII characters; "
                        "`openssl rand -hex 32` makes one",
                        source, MIN_TOKEN_BYTES, MAX_TOKEN_BYTES);
    }
    memcpy(token, text + start, len - start);
    token[len - start] = '\0';
    return CLI_OK;
}

/* Leaves `token` alone if there is none. */
static int read_token(const cli_args *args, char *token) {
    const char *path = cli_value(args, "token-file");
    if (path == NULL) {
        const char *value = getenv("RONDO_TOKEN");
        return value != NULL ? take_token("RONDO_TOKEN", value, strlen(value), token) : CLI_OK;
    }
    char *text;
    size_t len;
    rondo_error err;
    int status = rondo_file_read(path, 4 * (size_t)MAX_TOKEN_BYTES, &text, &len, &err) == RONDO_OK
                     ? take_token(path, text, len, token)
                     : cli_fail_with(&err);
    free(text);
    return status;
}

/* ---- Where rings come from, and where live files go ---- */

static rondo_document *read_list(const void *args) {
    rondo_document *document = NULL;
    if (cli_open_servers(args, NULL, &document, NULL) != CLI_OK) {
        return NULL;
    }
    rondo_error err;
    if (cli_read_settings(args, &document->settings) == CLI_OK) {
        if (rondo_settings_check(&document->settings, &err) == RONDO_OK) {
            return document;
        }
        cli_fail_with(&err);
    }
    rondo_document_free(document);
    return NULL;
}

static int check_source(const cli_args *args) {
    if (cli_given(args, "servers")) {
        rondo_settings trial = rondo_settings_defaults();
        return cli_given(args, "store") ? cli_usage(args, "give --servers or --store, not both")
                                        : cli_read_settings(args, &trial);
    }
    const char *stray = cli_list_option_given(args, false);
    for (const cli_option *option = cli_setting_options; option->name != NULL; option++) {
        stray = cli_given(args, option->name) ? option->name : stray;
    }
    return stray == NULL ? CLI_OK
                         : cli_usage(args,
                                     "--%s goes with --servers; a stored ring has its own, "
                                     "which `rondo ring` sets",
                                     stray);
}

/* A folder for each source, so that a restart never recalls the rings of another. */
static const char *default_live_directory(const char *source, char *path, size_t size) {
    char here[PATH_MAX] = "";
    if (source[0] != '/' && strstr(source, "://") == NULL && getcwd(here, sizeof here) == NULL) {
        return NULL;
    }
    snprintf(path, size, "%s%s%s", here, here[0] != '\0' ? "/" : "", source);
    uint64_t digest = rondo_hash(RONDO_HASH_XXH3, path, strlen(path));

    const char *state = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");
    bool has_state = state != NULL && state[0] == '/';
    if (!has_state && (home == NULL || home[0] == '\0')) {
        return NULL;
    }
    snprintf(path, size, "%s%s/rondo/live/%016" PRIx64, has_state ? state : home,
             has_state ? "" : "/.local/state", digest);
    return path;
}

/* ---- The command ---- */

static bool read_limits(const cli_args *args, serve_options *options) {
    double seconds = 10;
    options->max_body_bytes = 8 << 20;
    options->max_batch = 10000;
    options->max_connections = 1024;
    bool read = cli_number(args, "max-body", 1, RONDO_MAX_LIST_BYTES, &options->max_body_bytes) &&
                cli_number(args, "max-batch", 1, 1000000, &options->max_batch) &&
                cli_number(args, "max-connections", 1, 1000000, &options->max_connections) &&
                cli_decimal(args, "timeout", 0.1, 86400, &seconds);
    options->timeout_ms = (int64_t)(seconds * 1000);
    return read;
}

static int serve(const cli_args *args, serve_options options) {
    char live_directory[2 * PATH_MAX];
    options.listen = cli_given(args, "listen") ? cli_value(args, "listen") : DEFAULT_LISTEN;
    options.live_directory_chosen = cli_given(args, "live-dir");
    options.live_directory =
        options.live_directory_chosen
            ? cli_value(args, "live-dir")
            : default_live_directory(options.store ? options.store : cli_value(args, "servers"),
                                     live_directory, sizeof live_directory);
    rondo_error err;
    rondo_status status = serve_run(&options, &err);
    return status == RONDO_OK              ? CLI_OK
           : status == RONDO_ERR_CANCELLED ? CLI_FAILED
                                           : cli_fail_with(&err);
}

static int run(const cli_args *args) {
    serve_options options = {.list = {read_list, args}};
    char token[MAX_TOKEN_BYTES + 1] = "";
    rondo_store *store = NULL;
    int status = read_limits(args, &options) ? check_source(args) : CLI_USAGE;
    status = status != CLI_OK ? status : read_token(args, token);
    if (status == CLI_OK && !cli_given(args, "servers")) {
        status = cli_open_store(args, &store);
    }
    if (status == CLI_OK) {
        options.token = token[0] != '\0' ? token : NULL;
        options.store = store != NULL ? rondo_store_location(store) : NULL;
        status = serve(args, options);
    }
    rondo_store_close(store);
    return status;
}

static const cli_option options[] = {
    {"listen", "HOST:PORT", "where to listen (" DEFAULT_LISTEN "); beyond loopback needs a token",
     false},
    {"token-file", "FILE", "the token that clients must send (else $RONDO_TOKEN)", false},
    {"live-dir", "DIR", "where to write each ring with its health, as NAME.live", false},
    {"max-body", "BYTES", "the largest request body (8388608)", false},
    {"max-batch", "KEYS", "the most keys in one request (10000)", false},
    {"max-connections", "N", "the most clients at once (1024)", false},
    {"timeout", "SECONDS", "to receive a request, to work on it, and to send the reply (10)",
     false},
    {0},
};

const cli_command cli_serve_command = {
    .name = "serve",
    .summary = "answer lookups over HTTP, probe the servers and show the explorer",
    .details = "Serves every ring in the store, and follows edits to it. With --servers it\n"
               "serves that list alone, read-only, as the ring `default`; the options for its\n"
               "scheme, probes and router then apply, and SIGHUP reads it again.",
    .examples = "rondo serve\n"
                "rondo serve --servers servers.txt --listen 127.0.0.1:8080\n"
                "rondo serve --store etcd://127.0.0.1:2379/rondo --live-dir /var/lib/rondo/live",
    .options = {options, cli_store_option, cli_server_options, cli_setting_options},
    .takes_scheme_options = true,
    .run = run,
};
