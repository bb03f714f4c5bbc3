/* A ring's settings as one table, from which the options, the JSON and the checks all come. */
#include "base/support.h"
#include "base/text.h"
#include "config/json.h"

#define LETTERS_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

typedef enum setting_type {
    COUNT,  /* uint32_t */
    CHOICE, /* an enum */
    FLAG,   /* bool */
    FACTOR, /* double; 0 turns it off */
    PATH,   /* the rest are text */
    FIELD,
    METRIC
} setting_type;

typedef struct setting {
    rondo_option_info info;
    setting_type type;
    size_t offset;
    uint32_t min;
    uint32_t max;
    const char *const *choices; /* from 0 to `max` */
} setting;

_Static_assert(sizeof(rondo_probe_kind) == sizeof(uint32_t), "a choice is stored as a count is");

static const char *const PROBES[] = {"off", "tcp", "http"};
static const char *const RAM_UNITS[] = {"auto", "bytes", "kb", "mb", "gb"};

enum {
    HOUR_MS = 3600000,
    DAY_MS = 24 * HOUR_MS
};

#define AT(field) .offset = offsetof(rondo_settings, field)

/* clang-format off */
static const setting SETTINGS[] = {
    {{"probe", "KIND", "how `rondo serve` checks nodes: off, tcp or http [off]"},
     CHOICE, AT(probe), .max = RONDO_PROBE_HTTP, .choices = PROBES},
    {{"probe-path", "PATH", "what an HTTP probe asks for [/]"},
     PATH, AT(probe_path)},
    {{"probe-port", "PORT", "the port to probe [0: the node's own]"},
     COUNT, AT(probe_port), .max = 65535},
    {{"probe-interval-ms", "MS", "the time between probes of a node [1000]"},
     COUNT, AT(probe_interval_ms), .min = 50, .max = HOUR_MS},
    {{"probe-timeout-ms", "MS", "the time after which a probe has failed [1000]"},
     COUNT, AT(probe_timeout_ms), .min = 10, .max = 60000},
    {{"probe-rise", "N", "good probes in a row that bring a node up [2]"},
     COUNT, AT(probe_rise), .min = 1, .max = 100},
    {{"probe-fall", "N", "failed probes in a row that take a node down [3]"},
     COUNT, AT(probe_fall), .min = 1, .max = 100},
    {{"ram-field", "FIELD", "the dotted path to free RAM in a probe's JSON reply"},
     FIELD, AT(ram_field)},
    {{"ram-metric", "METRIC", "the Prometheus metric for free RAM in a probe's reply"},
     METRIC, AT(ram_metric)},
    {{"ram-unit", "UNIT", "bytes, kb, mb or gb [auto: mb for a field, bytes for a metric]"},
     CHOICE, AT(ram_unit), .max = RONDO_RAM_GB, .choices = RAM_UNITS},
    {{"stale-after-ms", "MS", "the silence after which a node's reports are stale [10000]"},
     COUNT, AT(stale_after_ms), .min = 1, .max = DAY_MS},
    {{"min-free-ram", "MB", "a node with less is low on RAM [0]"},
     COUNT, AT(router.min_free_ram_mb), .max = INT32_MAX},
    {{"ram-hysteresis", "MB", "how far above the minimum a low node recovers [64]"},
     COUNT, AT(router.hysteresis_mb), .max = INT32_MAX},
    {{"failure-limit", "N", "recent failures that put a node under pressure [3]"},
     COUNT, AT(router.pressure_failures), .min = 1, .max = RONDO_MAX_FAILURES},
    {{"failure-window-ms", "MS", "how long a failure counts [10000]"},
     COUNT, AT(router.pressure_window_ms), .min = 1, .max = DAY_MS},
    {{"strict", NULL, "fail when a key's owner is down, with no stand-in"},
     FLAG, AT(router.strict)},
    {{"load-factor", "X", "spill from a node over X times its fair load [0: never]"},
     FACTOR, AT(router.load_factor), .min = 1, .max = 1000},
    {{"load-floor", "N", "never spill with fewer requests in flight [4]"},
     COUNT, AT(router.load_floor), .max = INT32_MAX},
    {{"slow-start-ms", "MS", "how long a joining node takes to admit all its keys [0]"},
     COUNT, AT(router.slow_start_ms), .max = 7 * DAY_MS},
};
/* clang-format on */

rondo_settings rondo_settings_defaults(void) {
    return (rondo_settings){.probe_path = "/",
                            .probe_interval_ms = 1000,
                            .probe_timeout_ms = 1000,
                            .probe_rise = 2,
                            .probe_fall = 3,
                            .stale_after_ms = 10000,
                            .router = rondo_router_defaults()};
}

const rondo_option_info *rondo_setting(size_t number) {
    return number < COUNT_OF(SETTINGS) ? &SETTINGS[number].info : NULL;
}

static size_t size_of(const setting *row) {
    switch (row->type) {
    case COUNT:
    case CHOICE:
        return sizeof(uint32_t);
    case FLAG:
        return sizeof(bool);
    case FACTOR:
        return sizeof(double);
    default:
        return RONDO_MAX_NAME_BYTES + 1;
    }
}

static rondo_status set_count(const setting *row, const char *value, uint32_t *field,
                              rondo_error *err) {
    uint64_t count;
    if (!text_to_number(value, strlen(value), row->max, &count) || count < row->min) {
        return FAIL(err, RONDO_ERR_INVALID, "use a whole number from %u to %u", row->min, row->max);
    }
    *field = (uint32_t)count;
    return RONDO_OK;
}

static rondo_status set_choice(const setting *row, const char *value, uint32_t *field,
                               rondo_error *err) {
    char listed[64] = "";
    size_t len = 0;
    for (uint32_t i = 0; i <= row->max; i++) {
        if (text_is_word(value, strlen(value), row->choices[i])) {
            *field = i;
            return RONDO_OK;
        }
        len += (size_t)snprintf(listed + len, sizeof listed - len, ", %s", row->choices[i]);
    }
    return FAIL(err, RONDO_ERR_INVALID, "use one of %s", listed + 2);
}

static rondo_status set_flag(const char *value, bool *field, rondo_error *err) {
    bool on = text_is_word(value, strlen(value), "true");
    if (!on && !text_is_word(value, strlen(value), "false")) {
        return FAIL(err, RONDO_ERR_INVALID, "use true or false");
    }
    *field = on;
    return RONDO_OK;
}

static rondo_status set_factor(const setting *row, const char *value, double *field,
                               rondo_error *err) {
    double factor;
    if (rondo_weight_parse(value, &factor, NULL) != RONDO_OK || factor > row->max ||
        (factor != 0 && factor < row->min)) {
        return FAIL(err, RONDO_ERR_INVALID, "use 0, or a number from %u to %u", row->min, row->max);
    }
    *field = factor;
    return RONDO_OK;
}

/* These go into request lines and logs, so they are held to printable ASCII. */
static rondo_status set_text(const setting *row, const char *value, char *field, rondo_error *err) {
    size_t len = 0;
    while (value[len] > ' ' && value[len] <= '~') {
        len++;
    }
    if (value[len] != '\0' || len > RONDO_MAX_NAME_BYTES) {
        return FAIL(err, RONDO_ERR_INVALID, "use at most %d ASCII characters, and no spaces",
                    RONDO_MAX_NAME_BYTES);
    }
    if (row->type == PATH && value[0] != '/') {
        return FAIL(err, RONDO_ERR_INVALID, "a path begins with '/'");
    }
    if (row->type == METRIC && strspn(value, LETTERS_AND_DIGITS "_:") != len) {
        return FAIL(err, RONDO_ERR_INVALID, "give the metric's name alone, without labels");
    }
    memcpy(field, value, len + 1);
    return RONDO_OK;
}

static rondo_status set_field(const setting *row, const char *value, void *field,
                              rondo_error *err) {
    switch (row->type) {
    case COUNT:
        return set_count(row, value, field, err);
    case CHOICE:
        return set_choice(row, value, field, err);
    case FLAG:
        return set_flag(value, field, err);
    case FACTOR:
        return set_factor(row, value, field, err);
    default:
        return set_text(row, value, field, err);
    }
}

rondo_status rondo_settings_set(rondo_settings *settings, const char *name, const char *value,
                                rondo_error *err) {
    const setting *row = SETTINGS;
    while (strcmp(row->info.name, name) != 0) {
        if (++row == SETTINGS + COUNT_OF(SETTINGS)) {
            return FAIL(err, RONDO_ERR_INVALID,
                        "unknown setting '%s'; `rondo ring set --help` lists them", name);
        }
    }
    char *field = (char *)settings + row->offset;
    if (value == NULL) {
        rondo_settings defaults = rondo_settings_defaults();
        memcpy(field, (char *)&defaults + row->offset, size_of(row));
        return RONDO_OK;
    }
    rondo_status status = set_field(row, value, field, err);
    if (status != RONDO_OK) {
        rondo_error_prefix(err, "%s cannot be '%.80s'", name, value);
    }
    return status;
}

rondo_status rondo_settings_check(const rondo_settings *settings, rondo_error *err) {
    bool field = settings->ram_field[0] != '\0';
    bool metric = settings->ram_metric[0] != '\0';
    if (field && metric) {
        return FAIL(err, RONDO_ERR_INVALID, "ram-field and ram-metric are both set; unset one");
    }
    if ((field || metric) && settings->probe == RONDO_PROBE_TCP) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "a TCP probe has no reply to read %s from; set probe to http, or unset it",
                    field ? "ram-field" : "ram-metric");
    }
    return RONDO_OK;
}

static json_t *value_of(const setting *row, const rondo_settings *settings) {
    const void *field = (const char *)settings + row->offset;
    switch (row->type) {
    case COUNT:
        return json_integer(*(const uint32_t *)field);
    case CHOICE:
        return json_string(row->choices[min_size(*(const uint32_t *)field, row->max)]);
    case FLAG:
        return json_boolean(*(const bool *)field);
    case FACTOR:
        return rondo_json_number(*(const double *)field);
    default:
        return json_string(field);
    }
}

json_t *rondo_settings_to_json(const rondo_settings *settings, bool with_defaults) {
    rondo_settings defaults = rondo_settings_defaults();
    json_t *object = json_object();
    for (const setting *row = SETTINGS; row < SETTINGS + COUNT_OF(SETTINGS); row++) {
        json_t *value = value_of(row, settings);
        json_t *usual = value_of(row, &defaults);
        bool wanted = with_defaults || !json_equal(value, usual);
        bool failed = usual == NULL || (wanted && json_object_set(object, row->info.name, value));
        json_decref(value);
        json_decref(usual);
        if (failed) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}
