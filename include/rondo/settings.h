/*
 * What a stored ring tells routers and `rondo serve`. Settings are not in the fingerprint. Part of
 * librondo-store; docs/store.md lists them. They are plain data, safe to copy.
 */
#ifndef RONDO_SETTINGS_H
#define RONDO_SETTINGS_H

#include <rondo/router.h>

RONDO_BEGIN_DECLS

typedef enum rondo_probe_kind {
    RONDO_PROBE_OFF,
    RONDO_PROBE_TCP,
    RONDO_PROBE_HTTP
} rondo_probe_kind;

typedef enum rondo_ram_unit {
    RONDO_RAM_AUTO, /* MB for a field, bytes for a metric */
    RONDO_RAM_BYTES,
    RONDO_RAM_KB,
    RONDO_RAM_MB,
    RONDO_RAM_GB
} rondo_ram_unit;

/* Change these through rondo_settings_set(), which checks them. Defaults are in brackets. */
typedef struct rondo_settings {
    rondo_probe_kind probe;                    /* [off] */
    char probe_path[RONDO_MAX_NAME_BYTES + 1]; /* printable ASCII without spaces [/] */
    uint32_t probe_port;                       /* [0: the node's own] */
    uint32_t probe_interval_ms;                /* [1,000] */
    uint32_t probe_timeout_ms;                 /* [1,000] */
    uint32_t probe_rise;                       /* [2] */
    uint32_t probe_fall;                       /* [3] */
    char ram_field[RONDO_MAX_NAME_BYTES + 1];  /* a dotted path into a JSON reply [empty] */
    char ram_metric[RONDO_MAX_NAME_BYTES + 1]; /* the name of a Prometheus metric [empty] */
    rondo_ram_unit ram_unit;                   /* [auto] */
    uint32_t stale_after_ms;                   /* [10,000] */
    rondo_router_options router;               /* [rondo_router_defaults()] */
} rondo_settings;

RONDO_API rondo_settings rondo_settings_defaults(void);

/* Each setting in turn, described as a scheme's option is; NULL past the last. */
RONDO_API const rondo_option_info *rondo_setting(size_t number);

/*
 * Set one from its text, or to its default if `value` is NULL.
 * Errors: RONDO_ERR_INVALID for an unknown name or a bad value; nothing changes.
 */
RONDO_API rondo_status rondo_settings_set(rondo_settings *settings, const char *name,
                                          const char *value, rondo_error *err);

/* Refuse settings that contradict each other. Errors: RONDO_ERR_INVALID. */
RONDO_API rondo_status rondo_settings_check(const rondo_settings *settings, rondo_error *err);

RONDO_END_DECLS

#endif
