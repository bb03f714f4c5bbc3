/* The samples of `rondo identify`. */
#include "cli/samples.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char list[] = "a:1 1 one\nb:2\n";
    rondo_draft *servers;
    rondo_error err;
    if (rondo_draft_new(NULL, &servers, &err) != RONDO_OK ||
        rondo_draft_read_list(servers, list, strlen(list), NULL, &err) != RONDO_OK) {
        abort();
    }
    cli_sample_reader *reader = cli_sample_reader_new(servers, "samples");
    rondo_status status = RONDO_OK;
    for (size_t at = 0; status == RONDO_OK && at < size;) {
        const uint8_t *end = memchr(data + at, '\n', size - at);
        size_t len = end == NULL ? size - at : (size_t)(end - data) - at;
        status = cli_sample_reader_add(reader, (rondo_key){data + at, len}, &err);
        at += len + 1;
    }
    cli_samples samples;
    if (status == RONDO_OK && cli_sample_reader_finish(reader, &samples, &err) == RONDO_OK) {
        for (size_t i = 0; i < samples.count; i++) {
            if (samples.items[i].key.len + strlen(samples.items[i].node) > 2 * size ||
                (i > 0 && samples.lines[i] <= samples.lines[i - 1])) {
                abort();
            }
        }
    }
    cli_sample_reader_free(reader);
    rondo_draft_free(servers);
    return 0;
}
