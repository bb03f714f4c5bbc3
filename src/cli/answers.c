#include "cli/answers.h"

#include "base/support.h"
#include "cli/command.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    USUAL_FIELD =
        32, /* a copy of fixed size is two instructions, where one of any size is a call */
    BUFFER_SIZE = 256 << 10
};

/* A tab and an address. */
typedef struct field {
    size_t len;
    char text[RONDO_MAX_NAME_BYTES + 1];
} field;

struct cli_answers {
    char buffer[BUFFER_SIZE + RONDO_MAX_KEY_BYTES + sizeof(field)];
    field fields[];
};

cli_answers *cli_answers_new(const rondo_ring *ring) {
    size_t count = rondo_ring_count(ring);
    cli_answers *answers = calloc(1, sizeof *answers + count * sizeof(field));
    for (size_t i = 0; answers != NULL && i < count; i++) {
        const char *address = rondo_ring_node(ring, i)->address;
        field *made = &answers->fields[i];
        made->len = 1 + strlen(address);
        made->text[0] = '\t';
        memcpy(&made->text[1], address, made->len - 1);
    }
    return answers;
}

void cli_answers_free(cli_answers *answers) {
    free(answers);
}

/* Write out the buffer up to `end`, and return its start. */
static char *drain(cli_answers *answers, const char *end) {
    fwrite(answers->buffer, 1, (size_t)(end - answers->buffer), stdout);
    return answers->buffer;
}

int cli_answers_print(cli_answers *answers, const rondo_key *keys, size_t count,
                      const rondo_index *nodes, size_t stride) {
    const char *full = answers->buffer + BUFFER_SIZE;
    char *out = answers->buffer;
    for (size_t i = 0; i < count; i++, nodes += stride) {
        out = UNLIKELY(out >= full) ? drain(answers, out) : out;
        out = mempcpy(out, keys[i].bytes, keys[i].len);
        for (size_t j = 0; j < stride && nodes[j] != RONDO_NO_NODE; j++) {
            out = UNLIKELY(out >= full) ? drain(answers, out) : out;
            const field *next = &answers->fields[nodes[j]];
            if (LIKELY(next->len <= USUAL_FIELD)) {
                memcpy(out, next->text, USUAL_FIELD);
            } else {
                memcpy(out, next->text, next->len);
            }
            out += next->len;
        }
        *out++ = '\n';
    }
    drain(answers, out);
    return ferror(stdout) ? cli_fail("cannot write to stdout: %s", strerror(errno)) : CLI_OK;
}
