/* Messages on stderr. They pass through a rondo_error, which escapes users' text. */
#include "cli/command.h"

#include <stdarg.h>
#include <stdio.h>

static void say(const char *kind, const char *format, va_list args) {
    rondo_error escaped;
    char raw[sizeof escaped.message];
    vsnprintf(raw, sizeof raw, format, args);
    rondo_error_set(&escaped, RONDO_OK, "%s", raw);
    fprintf(stderr, "rondo: %s%s\n", kind, escaped.message);
}

#define SAY(kind, format)                                                                          \
    do {                                                                                           \
        va_list rest;                                                                              \
        va_start(rest, format);                                                                    \
        say(kind, format, rest);                                                                   \
        va_end(rest);                                                                              \
    } while (0)

int cli_usage(const cli_args *args, const char *format, ...) {
    SAY("", format);
    fprintf(stderr, "Try '%s --help'.\n", args->path);
    return CLI_USAGE;
}

int cli_fail(const char *format, ...) {
    SAY("", format);
    return CLI_FAILED;
}

int cli_fail_with(const rondo_error *err) {
    return cli_fail("%s", err->message);
}

void cli_warn(const char *format, ...) {
    SAY("warning: ", format);
}
