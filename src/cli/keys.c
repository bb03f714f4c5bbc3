#include "cli/keys.h"

#include "base/support.h"
#include "base/text.h"
#include "cli/input.h"

#include <rondo/draft.h>

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

enum {
    READ_SIZE = 128 << 10,                  /* stays in the cache while it is worked on */
    LONGEST_LINE = RONDO_MAX_KEY_BYTES + 4, /* with a BOM and a CR */
    SPAN = 64                               /* bytes searched for line ends at once */
};

typedef struct reader {
    const char *name;
    cli_key_handler *handle;
    void *context;
    size_t lines; /* handed over so far */
    size_t count;
    rondo_key keys[CLI_KEY_BATCH];
    size_t held; /* the bytes of an unfinished line, at the start of `buffer` */
    char buffer[LONGEST_LINE + READ_SIZE + SPAN];
} reader;

static int hand_over(reader *in) {
    size_t count = in->count;
    in->lines += count;
    in->count = 0;
    return count == 0 ? CLI_OK : in->handle(in->context, in->keys, count);
}

static int refuse_long_line(reader *in) {
    int status = hand_over(in);
    return status != CLI_OK ? status
                            : cli_fail("%s:%zu: the key is longer than the limit of %d MiB",
                                       in->name, in->lines + 1, RONDO_MAX_KEY_BYTES >> 20);
}

static bool has_utf16_bom(const char *text, size_t len) {
    return len >= 2 && (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0);
}

/* Only the line at the start of the buffer can be the file's first, or be too long. */
static int add_held_line(reader *in, size_t len) {
    if (in->lines == 0 && has_utf16_bom(in->buffer, len)) {
        return cli_fail("%s: the file is UTF-16; save it as UTF-8", in->name);
    }
    size_t bom = in->lines == 0 ? text_bom_len(in->buffer, len) : 0;
    if (len - bom > RONDO_MAX_KEY_BYTES) {
        return refuse_long_line(in);
    }
    in->keys[in->count++] = (rondo_key){in->buffer + bom, len - bom};
    return CLI_OK;
}

/* A bit for each LF among SPAN bytes. A call to memchr() per short line would cost more. */
static uint64_t line_ends_in(const char *bytes) {
    uint64_t ends = 0;
    for (size_t i = 0; i < SPAN; i += 16) {
        signed char chunk __attribute__((vector_size(16)));
        memcpy(&chunk, bytes + i, sizeof chunk);
        chunk = (__typeof__(chunk))(chunk == '\n');
#if defined(__SSE2__)
        ends |= (uint64_t)_mm_movemask_epi8((__m128i)chunk) << i;
#else
        for (size_t j = 0; j < sizeof chunk; j++) {
            ends |= (uint64_t)(chunk[j] & 1) << (i + j);
        }
#endif
    }
    return ends;
}

/* Hand over the lines that `added` more bytes complete, and hold on to the rest. */
static int split(reader *in, size_t added) {
    char *end = in->buffer + in->held + added;
    memset(end, 0, SPAN);
    const char *line = in->buffer;
    for (const char *span = in->buffer + in->held; span < end; span += SPAN) {
        int status = in->count + SPAN > CLI_KEY_BATCH ? hand_over(in) : CLI_OK;
        for (uint64_t ends = line_ends_in(span); ends != 0 && status == CLI_OK; ends &= ends - 1) {
            const char *stop = span + __builtin_ctzll(ends);
            size_t len = (size_t)(stop - line) - (stop > line && stop[-1] == '\r');
            if (UNLIKELY(line == in->buffer)) {
                status = add_held_line(in, len);
            } else {
                in->keys[in->count++] = (rondo_key){line, len};
            }
            line = stop + 1;
        }
        if (status != CLI_OK) {
            return status;
        }
    }
    int status = hand_over(in);
    in->held = (size_t)(end - line);
    memmove(in->buffer, line, in->held);
    return status == CLI_OK && in->held > LONGEST_LINE ? refuse_long_line(in) : status;
}

static int read_all(reader *in, int fd) {
    for (;;) {
        if (fflush(stdout) != 0) {
            return cli_fail("cannot write to stdout: %s", strerror(errno));
        }
        ssize_t got = read(fd, in->buffer + in->held, READ_SIZE);
        if (got < 0 && errno != EINTR) {
            return cli_fail("cannot read %s: %s", in->name, strerror(errno));
        }
        if (got == 0) {
            break;
        }
        int status = got < 0 ? CLI_OK : split(in, (size_t)got);
        if (status != CLI_OK) {
            return status;
        }
    }
    bool nothing_left = in->held == (in->lines == 0 ? text_bom_len(in->buffer, in->held) : 0);
    int status = nothing_left ? CLI_OK : add_held_line(in, in->held);
    return status == CLI_OK ? hand_over(in) : status;
}

int cli_keys_from_file(const char *path, cli_key_handler *handle, void *context) {
    FILE *file;
    int status = cli_input_open(path, &file);
    if (status != CLI_OK) {
        return status;
    }
    reader *in = calloc(1, sizeof *in);
    status = in == NULL ? cli_fail("out of memory") : CLI_OK;
    if (in != NULL) {
        in->name = cli_input_name(path);
        in->handle = handle;
        in->context = context;
        status = read_all(in, fileno(file));
    }
    free(in);
    cli_input_close(file);
    return status;
}

int cli_keys_from_args(const cli_args *args, cli_key_handler *handle, void *context) {
    if (args->operand_count == 0) {
        return cli_keys_from_file("-", handle, context);
    }
    int status = CLI_OK;
    for (size_t i = 0; i < args->operand_count && status == CLI_OK; i++) {
        rondo_key key = {args->operands[i], strlen(args->operands[i])};
        status = handle(context, &key, 1);
    }
    return status;
}
