#include "ring/scheme.h"

#include "base/support.h"
#include "base/text.h"

static const rondo_scheme *scheme_at(size_t number) {
    static const rondo_scheme *const layouts[] = {rondo_slots_schemes, rondo_continuum_schemes,
                                                  rondo_partitions_schemes};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        for (const rondo_scheme *scheme = layouts[i]; scheme->name != NULL; scheme++) {
            if (number-- == 0) {
                return scheme;
            }
        }
    }
    return NULL;
}

const char *rondo_scheme_name(size_t number) {
    const rondo_scheme *scheme = scheme_at(number);
    return scheme == NULL ? NULL : scheme->name;
}

void rondo_schemes_list(uint32_t options, char *list, size_t size) {
    list[0] = '\0';
    const rondo_scheme *scheme;
    for (size_t i = 0; (scheme = scheme_at(i)) != NULL; i++) {
        if ((scheme->options & options) == options) {
            text_list_add(list, size, scheme->name);
        }
    }
}

rondo_status rondo_scheme_find(const char *name, const rondo_scheme **scheme, rondo_error *err) {
    for (size_t i = 0; (*scheme = scheme_at(i)) != NULL; i++) {
        if (name == NULL || text_is_word(name, strlen(name), (*scheme)->name)) {
            return RONDO_OK;
        }
    }
    char known[256];
    rondo_schemes_list(0, known, sizeof known);
    return FAIL(err, RONDO_ERR_INVALID, "unknown scheme '%.64s'; use one of %s", name, known);
}
