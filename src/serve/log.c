#include "serve/log.h"

#include "serve/clock.h"

#include <stdarg.h>
#include <stdio.h>

static void write_line(const char *level, const char *format, va_list arguments) {
    rondo_error escaped;
    char text[sizeof escaped.message];
    vsnprintf(text, sizeof text, format, arguments);
    rondo_error_set(&escaped, RONDO_OK, "%s", text);

    int64_t now = serve_unix_ms();
    time_t seconds = now / 1000;
    struct tm utc;
    char stamp[32];
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &utc));
    fprintf(stderr, "%s.%03dZ %s %s\n", stamp, (int)(now % 1000), level, escaped.message);
}

void serve_log_info(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line("info", format, arguments);
    va_end(arguments);
}

void serve_log_warning(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line("warning", format, arguments);
    va_end(arguments);
}
