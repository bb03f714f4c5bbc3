#include "store/etcd/cluster.h"

#include "base/support.h"
#include "base/text.h"
#include "config/file.h"

#include <stdio.h>
#include <stdlib.h>

#define PLAIN "etcd://"
#define SECURE "etcds://"
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-."

static bool begins(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool etcd_is_url(const char *location) {
    return begins(location, PLAIN) || begins(location, SECURE);
}

static bool add_endpoint(etcd_cluster *cluster, const char *text, size_t len) {
    if (cluster->endpoint_count == ETCD_MAX_ENDPOINTS || len > RONDO_MAX_NAME_BYTES ||
        strspn(text, NAME_CHARACTERS ":[]") != len) {
        return false;
    }
    char *endpoint = cluster->endpoints[cluster->endpoint_count++];
    memcpy(endpoint, text, len);
    rondo_address parts;
    if (rondo_address_parse(endpoint, &parts, NULL) != RONDO_OK) {
        return false;
    }
    if (parts.port == 0) {
        memcpy(endpoint + len, ":2379", sizeof ":2379");
    }
    return true;
}

static rondo_status read_url(const char *url, etcd_cluster *cluster, rondo_error *err) {
    if (strchr(url, '@') != NULL) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "the store's URL cannot hold credentials; set RONDO_ETCD_USER and "
                    "RONDO_ETCD_PASSWORD_FILE");
    }
    cluster->tls = begins(url, SECURE);
    const char *at = url + strlen(cluster->tls ? SECURE : PLAIN) - 1;
    do {
        size_t len = strcspn(++at, ",/");
        if (!add_endpoint(cluster, at, len)) {
            return FAIL(err, RONDO_ERR_INVALID,
                        "the store's URL must be etcd://HOST:PORT[,HOST:PORT...]/PREFIX, with up "
                        "to %d endpoints",
                        ETCD_MAX_ENDPOINTS);
        }
        at += len;
    } while (*at == ',');

    size_t len = strlen(at);
    if (strspn(at, NAME_CHARACTERS "/") != len || len > RONDO_MAX_NAME_BYTES) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "the prefix in the store's URL takes up to %d ASCII letters, digits, '_', '-', "
                    "'.' and '/'",
                    RONDO_MAX_NAME_BYTES);
    }
    while (len > 0 && at[len - 1] == '/') {
        len--;
    }
    memcpy(cluster->prefix, len > 0 ? at : "/rondo", len > 0 ? len : strlen("/rondo"));
    return RONDO_OK;
}

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value != NULL && value[0] != '\0' ? value : NULL;
}

static rondo_status keep_password(etcd_cluster *cluster, const char *text, size_t len,
                                  rondo_error *err) {
    if (len > ETCD_MAX_PASSWORD_BYTES) {
        return FAIL(err, RONDO_ERR_INVALID, "etcd's password is over %d bytes",
                    ETCD_MAX_PASSWORD_BYTES);
    }
    memcpy(cluster->password, text, len);
    return RONDO_OK;
}

static rondo_status read_password_file(etcd_cluster *cluster, const char *path, rondo_error *err) {
    char *text;
    size_t len;
    rondo_error cause;
    if (rondo_file_read(path, ETCD_MAX_PASSWORD_BYTES, &text, &len, &cause) != RONDO_OK) {
        /* The value is left out, in case it is the password itself. */
        return FAIL(err, RONDO_ERR_INVALID,
                    "cannot read the file that RONDO_ETCD_PASSWORD_FILE names%s",
                    strrchr(cause.message, ':') != NULL ? strrchr(cause.message, ':') : "");
    }
    size_t bom = text_bom_len(text, len);
    while (len > bom && (text[len - 1] == '\n' || text[len - 1] == '\r')) {
        len--;
    }
    rondo_status status = keep_password(cluster, text + bom, len - bom, err);
    free(text);
    return status;
}

static rondo_status read_credentials(etcd_cluster *cluster, rondo_error *err) {
    const char *password = variable("RONDO_ETCD_PASSWORD");
    const char *path = variable("RONDO_ETCD_PASSWORD_FILE");
    cluster->user = variable("RONDO_ETCD_USER");
    if ((password != NULL) + (path != NULL) != (cluster->user != NULL)) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "RONDO_ETCD_USER goes with one of RONDO_ETCD_PASSWORD_FILE and "
                    "RONDO_ETCD_PASSWORD");
    }
    if (password != NULL) {
        return keep_password(cluster, password, strlen(password), err);
    }
    return path != NULL ? read_password_file(cluster, path, err) : RONDO_OK;
}

rondo_status etcd_cluster_read(const char *url, etcd_cluster *cluster, rondo_error *err) {
    *cluster = (etcd_cluster){.ca = variable("RONDO_ETCD_CA"),
                              .certificate = variable("RONDO_ETCD_CERT"),
                              .key = variable("RONDO_ETCD_KEY")};
    rondo_status status = read_url(url, cluster, err);
    if (status != RONDO_OK) {
        return status;
    }
    if (!cluster->tls && (cluster->ca != NULL || cluster->certificate != NULL)) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "RONDO_ETCD_CA or RONDO_ETCD_CERT is set, but " PLAIN
                    " is not encrypted; use " SECURE);
    }
    return read_credentials(cluster, err);
}
