/* The server's log, on stderr: the time, a level and a message, always on one line. */
#ifndef RONDO_SERVE_LOG_H
#define RONDO_SERVE_LOG_H

#include <rondo/base.h>

/* Safe from any thread. Users' text can be formatted in as it is. */
void serve_log_info(const char *format, ...) RONDO_PRINTF(1);
void serve_log_warning(const char *format, ...) RONDO_PRINTF(1);

#endif
