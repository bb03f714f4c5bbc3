#include "directive.h"

#include "base/support.h"
#include "route.h"

#define CHECK_INTERVAL_MS 100
#define FAIL_TIMEOUT_MS 10000 /* as on a `server` line */

typedef struct parameter {
    ngx_conf_t *cf;
    rondo_upstream *upstream;
    ngx_str_t value;     /* with a terminator; "true" for a bare name */
    const char *setting; /* its name in a stored ring, if it is a setting */
    rondo_error *err;
} parameter;

/* ---- Values ---- */

static const char *text_of(const parameter *given) {
    return (const char *)given->value.data;
}

static rondo_status read_count(const parameter *given, ngx_uint_t most, ngx_uint_t *count) {
    ngx_int_t number = ngx_atoi(given->value.data, given->value.len);
    if (number == NGX_ERROR || (ngx_uint_t)number > most) {
        return FAIL(given->err, RONDO_ERR_INVALID, "expected a whole number from 0 to %zu", most);
    }
    *count = (ngx_uint_t)number;
    return RONDO_OK;
}

static rondo_status read_time(const parameter *given, int64_t *ms) {
    ngx_str_t text = given->value;
    *ms = ngx_parse_time(&text, 0);
    if (*ms == NGX_ERROR || *ms > NGX_MAX_INT32_VALUE) {
        return FAIL(given->err, RONDO_ERR_INVALID, "expected a time such as 500ms or 10s");
    }
    return RONDO_OK;
}

static rondo_status read_expression(const parameter *given, ngx_http_complex_value_t **out) {
    ngx_str_t text = given->value;
    *out = ngx_palloc(given->cf->pool, sizeof **out);
    ngx_http_compile_complex_value_t job = {.cf = given->cf, .value = &text, .complex_value = *out};
    if (*out == NULL || ngx_http_compile_complex_value(&job) != NGX_OK) {
        return FAIL(given->err, RONDO_ERR_INVALID, "not a valid expression");
    }
    if ((*out)->lengths == NULL) {
        return FAIL(given->err, RONDO_ERR_INVALID,
                    "without a variable, every request would go to one node");
    }
    return RONDO_OK;
}

static rondo_status read_path(const parameter *given, const char **out) {
    ngx_str_t path = given->value;
    if (ngx_conf_full_name(given->cf->cycle, &path, 1) != NGX_OK) {
        return FAIL_NO_MEMORY(given->err);
    }
    *out = (const char *)path.data;
    return RONDO_OK;
}

/* ---- Parameters ---- */

static rondo_status set_file(const parameter *given) {
    return read_path(given, &given->upstream->path);
}

static rondo_status set_scheme(const parameter *given) {
    return rondo_draft_new(text_of(given), &given->upstream->draft, given->err);
}

static rondo_status set_owners(const parameter *given) {
    return read_path(given, &given->upstream->owners_path);
}

static rondo_status set_pin(const parameter *given) {
    return read_expression(given, &given->upstream->pin);
}

static rondo_status set_backups(const parameter *given) {
    return read_count(given, ROUTE_MAX_BACKUPS, &given->upstream->backups);
}

static rondo_status set_max_fails(const parameter *given) {
    return read_count(given, NGX_MAX_INT32_VALUE, &given->upstream->limits.max_fails);
}

static rondo_status set_max_conns(const parameter *given) {
    return read_count(given, NGX_MAX_INT32_VALUE, &given->upstream->limits.max_conns);
}

static rondo_status set_fail_timeout(const parameter *given) {
    return read_time(given, &given->upstream->limits.fail_timeout_ms);
}

static rondo_status set_check_interval(const parameter *given) {
    int64_t ms = 0;
    rondo_status status = read_time(given, &ms);
    if (status == RONDO_OK && (ms < 1 || ms > 1000)) {
        return FAIL(given->err, RONDO_ERR_INVALID, "expected a time from 1ms to 1s");
    }
    given->upstream->check_interval = (ngx_msec_t)ms;
    return status;
}

static rondo_status set_setting(const parameter *given) {
    rondo_settings trial = rondo_settings_defaults();
    rondo_status status = rondo_settings_set(&trial, given->setting, text_of(given), given->err);
    if (status != RONDO_OK) {
        return status;
    }
    setting_override *override = ngx_array_push(&given->upstream->settings);
    if (override == NULL) {
        return FAIL_NO_MEMORY(given->err);
    }
    *override = (setting_override){given->setting, text_of(given)};
    return RONDO_OK;
}

static rondo_status set_time_setting(const parameter *given) {
    int64_t ms = 0;
    rondo_status status = read_time(given, &ms);
    if (status != RONDO_OK) {
        return status;
    }
    parameter in_ms = *given;
    in_ms.value.data = ngx_pnalloc(given->cf->pool, NGX_INT64_LEN + 1);
    if (in_ms.value.data == NULL) {
        return FAIL_NO_MEMORY(given->err);
    }
    ngx_sprintf(in_ms.value.data, "%L%Z", ms);
    return set_setting(&in_ms);
}

static rondo_status set_scheme_option(const parameter *given) {
    return rondo_draft_set_option(given->upstream->draft, given->setting, text_of(given),
                                  given->err);
}

/* ---- The table ---- */

static const char FILE_HAS_IT[] = "a ring file says this itself; change it with `rondo ring`";
static const char SERVERS_HAVE_IT[] = "with `server` lines, this goes on each line";
static const char NEEDS_FILE[] = "this needs a ring file; add file=PATH";

typedef struct parameter_kind {
    const char *name;
    rondo_status (*set)(const parameter *given);
    const char *setting;
    const char *refused_with_servers; /* why, or NULL */
    const char *refused_with_file;
    bool first; /* others depend on it */
    bool flag;
} parameter_kind;

static const parameter_kind KINDS[] = {
    {.name = "file", .set = set_file, .first = true},
    {.name = "scheme", .set = set_scheme, .refused_with_file = FILE_HAS_IT, .first = true},
    {.name = "owners", .set = set_owners, .refused_with_file = FILE_HAS_IT},
    {.name = "pin", .set = set_pin},
    {.name = "backups", .set = set_backups},
    {.name = "max_fails", .set = set_max_fails, .refused_with_servers = SERVERS_HAVE_IT},
    {.name = "max_conns", .set = set_max_conns, .refused_with_servers = SERVERS_HAVE_IT},
    {.name = "fail_timeout", .set = set_fail_timeout, .refused_with_servers = SERVERS_HAVE_IT},
    {.name = "check_interval", .set = set_check_interval, .refused_with_servers = NEEDS_FILE},
    {.name = "strict", .set = set_setting, .setting = "strict", .flag = true},
    {.name = "load_factor", .set = set_setting, .setting = "load-factor"},
    {.name = "load_floor", .set = set_setting, .setting = "load-floor"},
    {.name = "failure_limit", .set = set_setting, .setting = "failure-limit"},
    {.name = "failure_window", .set = set_time_setting, .setting = "failure-window-ms"},
    {.name = "slow_start",
     .set = set_time_setting,
     .setting = "slow-start-ms",
     .refused_with_servers = NEEDS_FILE},
};

/* nginx spells with underscores what the command line spells with dashes. */
static bool is_called(const ngx_str_t *argument, const char *name) {
    const u_char *at = argument->data;
    for (; *name != '\0'; at++, name++) {
        if (*at != (u_char)(*name == '-' ? '_' : *name)) {
            return false;
        }
    }
    return *at == '\0' || *at == '=';
}

/* Its name is NULL if there is none. */
static parameter_kind kind_of(const ngx_str_t *argument) {
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        if (is_called(argument, KINDS[i].name)) {
            return KINDS[i];
        }
    }
    const rondo_option_info *option = NULL;
    for (size_t i = 0; (option = rondo_option(i)) != NULL; i++) {
        if (is_called(argument, option->name)) {
            return (parameter_kind){.name = option->name,
                                    .set = set_scheme_option,
                                    .setting = option->name,
                                    .refused_with_file = FILE_HAS_IT,
                                    .flag = option->value == NULL};
        }
    }
    return (parameter_kind){0};
}

static rondo_status check_use(const parameter *given, const parameter_kind *kind, size_t number) {
    const ngx_str_t *arguments = given->cf->args->elts;
    bool has_file = false;
    if (kind->name == NULL) {
        return FAIL(given->err, RONDO_ERR_INVALID, "no such parameter");
    }
    for (size_t i = 2; i < given->cf->args->nelts; i++) {
        if (i < number && is_called(&arguments[i], kind->name)) {
            return FAIL(given->err, RONDO_ERR_INVALID, "given twice");
        }
        has_file |= is_called(&arguments[i], "file");
    }
    const char *refusal = has_file ? kind->refused_with_file : kind->refused_with_servers;
    if (refusal == NULL && given->value.len == 0) {
        refusal = "a value is missing";
    }
    return refusal == NULL ? RONDO_OK : FAIL(given->err, RONDO_ERR_INVALID, "%s", refusal);
}

static ngx_str_t value_of(const ngx_str_t *argument, bool flag) {
    char *equals = strchr((char *)argument->data, '=');
    const char *text = equals != NULL ? equals + 1 : "";
    if (flag && (equals == NULL || strcmp(text, "on") == 0)) {
        text = "true";
    } else if (flag && strcmp(text, "off") == 0) {
        text = "false";
    }
    return (ngx_str_t){strlen(text), (u_char *)text};
}

static rondo_status read_parameters(parameter given, bool first) {
    const ngx_str_t *arguments = given.cf->args->elts;
    for (size_t i = 2; i < given.cf->args->nelts; i++) {
        parameter_kind kind = kind_of(&arguments[i]);
        if (kind.first != first) {
            continue;
        }
        given.value = value_of(&arguments[i], kind.flag);
        given.setting = kind.setting;
        rondo_status status = check_use(&given, &kind, i);
        if (status == RONDO_OK) {
            status = kind.set(&given);
        }
        if (status != RONDO_OK) {
            rondo_error_prefix(given.err, "\"%s\"", (const char *)arguments[i].data);
            return status;
        }
    }
    return RONDO_OK;
}

rondo_status directive_read(ngx_conf_t *cf, rondo_upstream *upstream, rondo_error *err) {
    upstream->backups = RONDO_DEFAULT_REPLICAS - 1;
    upstream->check_interval = CHECK_INTERVAL_MS;
    upstream->limits = (node_limits){.max_fails = 1, .fail_timeout_ms = FAIL_TIMEOUT_MS};
    if (ngx_array_init(&upstream->settings, cf->pool, 4, sizeof(setting_override)) != NGX_OK) {
        return FAIL_NO_MEMORY(err);
    }
    const ngx_str_t *key = &((const ngx_str_t *)cf->args->elts)[1];
    parameter given = {.cf = cf, .upstream = upstream, .value = *key, .err = err};
    rondo_status status = read_expression(&given, &upstream->key);
    if (status == RONDO_OK && is_called(key, "pin")) {
        status = FAIL(err, RONDO_ERR_INVALID, "the key comes before the parameters");
    }
    if (status != RONDO_OK) {
        rondo_error_prefix(err, "the key \"%s\"", text_of(&given));
        return status;
    }
    status = read_parameters(given, true);
    if (status == RONDO_OK && upstream->path == NULL && upstream->draft == NULL) {
        status = rondo_draft_new(NULL, &upstream->draft, err);
    }
    return status == RONDO_OK ? read_parameters(given, false) : status;
}
