#include "store/etcd/client.h"

#include "base/support.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

enum {
    CONNECT_MS = 2000,
    TRY_MS = 3000,      /* also how long a member that hangs can hide a change from a watch */
    PATIENCE_MS = 8000, /* long enough for an election */
    RETRY_MS = 100,
    MAX_REPLY_BYTES = 2 * RONDO_MAX_DOCUMENT_BYTES
};

struct etcd_client {
    const etcd_cluster *cluster;
    rondo_store *store;
    CURLM *multi;
    CURL *easy;
    size_t member;       /* the endpoint to try first */
    char *authorization; /* the header; NULL until logged in, and empty if etcd needs none */
    char *reply;
    size_t reply_len;
    char failure[CURL_ERROR_SIZE];
};

typedef enum verdict {
    ANSWERED,
    REFUSED,     /* by etcd, and another member would too */
    UNREACHABLE, /* nothing was sent */
    UNANSWERED
} verdict;

/* ---- One request to one member ---- */

static size_t keep_reply(const char *bytes, size_t size, size_t count, void *context) {
    etcd_client *client = context;
    size_t len = size * count;
    char *grown = client->reply_len + len <= MAX_REPLY_BYTES
                      ? realloc(client->reply, client->reply_len + len + 1)
                      : NULL;
    if (grown == NULL) {
        return 0;
    }
    memcpy(grown + client->reply_len, bytes, len);
    client->reply = grown;
    client->reply_len += len;
    return len;
}

etcd_client *etcd_client_new(const etcd_cluster *cluster, rondo_store *store) {
    etcd_client *client = calloc(1, sizeof *client);
    if (client == NULL || curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        free(client);
        return NULL;
    }
    *client = (etcd_client){cluster, store, curl_multi_init(), .easy = curl_easy_init()};
    CURL *easy = client->easy;
    if (client->multi == NULL || easy == NULL) {
        etcd_client_free(client);
        return NULL;
    }
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, keep_reply);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, client);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, client->failure);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_PROXY, ""); /* $http_proxy must not see the credentials */
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_MS);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)TRY_MS);
    curl_easy_setopt(easy, CURLOPT_SSLCERT, cluster->certificate);
    curl_easy_setopt(easy, CURLOPT_SSLKEY, cluster->key);
    if (cluster->ca != NULL) {
        curl_easy_setopt(easy, CURLOPT_CAINFO, cluster->ca);
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    }
    return client;
}

void etcd_client_free(etcd_client *client) {
    if (client != NULL) {
        curl_easy_cleanup(client->easy);
        curl_multi_cleanup(client->multi);
        curl_global_cleanup();
        free(client->authorization);
        free(client->reply);
        free(client);
    }
}

/* A watch sends a message to a line. The first only says that it has begun. */
static const char *second_line(const etcd_client *client, size_t *len) {
    const char *first =
        client->reply_len > 0 ? memchr(client->reply, '\n', client->reply_len) : NULL;
    const char *last =
        first != NULL
            ? memchr(first + 1, '\n', client->reply_len - (size_t)(first + 1 - client->reply))
            : NULL;
    *len = last != NULL ? (size_t)(last - first) : 0;
    return last != NULL ? first + 1 : NULL;
}

static CURLcode run_transfer(etcd_client *client, bool is_watch) {
    if (curl_multi_add_handle(client->multi, client->easy) != CURLM_OK) {
        return CURLE_OUT_OF_MEMORY;
    }
    int running = 0;
    size_t len;
    while (curl_multi_perform(client->multi, &running) == CURLM_OK && running > 0 &&
           !client->store->cancelled && !(is_watch && second_line(client, &len) != NULL)) {
        curl_multi_poll(client->multi, NULL, 0, STORE_TICK_MS, NULL);
    }
    const CURLMsg *done = curl_multi_info_read(client->multi, &running);
    CURLcode code = done != NULL ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl_multi_remove_handle(client->multi, client->easy);
    return code;
}

static struct curl_slist *headers_for(const etcd_client *client) {
    /* The second makes a member that has lost its leader say so, and end its watches. */
    const char *lines[] = {"Content-Type: application/json", "Grpc-Metadata-Hasleader: true",
                           "Expect:", client->authorization};
    struct curl_slist *headers = NULL;
    for (size_t i = 0; i < COUNT_OF(lines) && lines[i] != NULL && lines[i][0] != '\0'; i++) {
        struct curl_slist *longer = curl_slist_append(headers, lines[i]);
        if (longer == NULL) {
            curl_slist_free_all(headers);
            return NULL;
        }
        headers = longer;
    }
    return headers;
}

typedef enum request_kind {
    READ,
    WRITE,
    WATCH
} request_kind;

static CURLcode post(etcd_client *client, const char *path, const json_t *request,
                     request_kind kind) {
    const etcd_cluster *cluster = client->cluster;
    char url[sizeof cluster->endpoints[0] + 64];
    snprintf(url, sizeof url, "%s://%s%s", cluster->tls ? "https" : "http",
             cluster->endpoints[client->member], path);
    char *body = json_dumps(request, JSON_COMPACT);
    struct curl_slist *headers = headers_for(client);
    client->reply_len = 0;
    client->failure[0] = '\0';
    CURLcode code = CURLE_OUT_OF_MEMORY;
    if (body != NULL && headers != NULL &&
        curl_easy_setopt(client->easy, CURLOPT_URL, url) == CURLE_OK) {
        curl_easy_setopt(client->easy, CURLOPT_POSTFIELDS, body);
        curl_easy_setopt(client->easy, CURLOPT_HTTPHEADER, headers);
        /* When a reused connection dies, curl sends again and does not say so. */
        curl_easy_setopt(client->easy, CURLOPT_FRESH_CONNECT, (long)(kind == WRITE));
        curl_easy_setopt(client->easy, CURLOPT_FORBID_REUSE, (long)(kind != READ));
        code = run_transfer(client, kind == WATCH);
    }
    curl_slist_free_all(headers);
    free(body);
    return code;
}

static verdict judge_reply(const etcd_client *client, json_t **reply, rondo_error *cause) {
    const char *member = client->cluster->endpoints[client->member];
    long http_status = 0;
    curl_easy_getinfo(client->easy, CURLINFO_RESPONSE_CODE, &http_status);
    json_t *body =
        json_loadb(client->reply_len > 0 ? client->reply : "", client->reply_len, 0, NULL);
    if (http_status == 200 && json_is_object(json_object_get(body, "header"))) {
        *reply = body;
        return ANSWERED;
    }
    const char *message = json_string_value(json_object_get(body, "message"));
    if (message == NULL) {
        rondo_error_set(cause, RONDO_ERR_IO, "%s gave HTTP %ld, not a reply of etcd 3.4 or later",
                        member, http_status);
    } else if (strstr(message, "too large") != NULL || strstr(message, "larger than max") != NULL) {
        rondo_error_set(cause, RONDO_ERR_LIMIT,
                        "the ring is larger than etcd takes (1.5 MiB by default); raise its "
                        "--max-request-bytes");
    } else {
        rondo_error_set(cause, RONDO_ERR_IO, "%s says: %s", member, message);
    }
    json_decref(body);
    return http_status >= 500 || http_status == 408 ? UNANSWERED : REFUSED;
}

static verdict ask_member(etcd_client *client, const char *path, const json_t *request,
                          request_kind kind, json_t **reply, rondo_error *cause) {
    CURLcode code = post(client, path, request, kind);
    if (code == CURLE_OK) {
        return judge_reply(client, reply, cause);
    }
    long sent = 0;
    curl_easy_getinfo(client->easy, CURLINFO_REQUEST_SIZE, &sent);
    rondo_error_set(cause, RONDO_ERR_IO, "%s: %s", client->cluster->endpoints[client->member],
                    client->failure[0] != '\0' ? client->failure : curl_easy_strerror(code));
    /* Under TLS 1.3 a member rejects a client's certificate only after the request has left. */
    return sent > 0 && strstr(client->failure, "certificate") == NULL ? UNANSWERED : UNREACHABLE;
}

/* ---- Logging in ---- */

static verdict log_in(etcd_client *client, rondo_error *cause) {
    free(client->authorization);
    client->authorization = NULL;
    json_t *request = json_pack("{s:s, s:s}", "name", client->cluster->user, "password",
                                client->cluster->password);
    if (request == NULL) {
        rondo_error_set(cause, RONDO_ERR_IO, "the user and the password must be UTF-8");
        return REFUSED;
    }
    json_t *reply = NULL;
    verdict result = ask_member(client, "/v3/auth/authenticate", request, READ, &reply, cause);
    json_t *token = json_object_get(reply, "token");
    json_t *header = NULL;
    if (json_is_string(token) && strpbrk(json_string_value(token), "\r\n") == NULL) {
        header = json_sprintf("Authorization: %s", json_string_value(token));
    } else if (result == REFUSED && strstr(cause->message, "not enabled") != NULL) {
        /* As with etcd's own client, credentials can be handed out before they are required. */
        header = json_string("");
        result = ANSWERED;
    }
    client->authorization = header != NULL ? strdup(json_string_value(header)) : NULL;
    json_decref(header);
    json_decref(reply);
    json_decref(request);
    return result;
}

static verdict ask_logged_in(etcd_client *client, const char *path, const json_t *request,
                             bool *unanswered, json_t **reply, rondo_error *cause) {
    bool logs_in = client->cluster->user != NULL && client->authorization == NULL;
    for (;; logs_in = true) {
        verdict result = logs_in ? log_in(client, cause) : ANSWERED;
        if (result != ANSWERED) {
            return result;
        }
        result = ask_member(client, path, request, unanswered != NULL ? WRITE : READ, reply, cause);
        if (unanswered != NULL && result == UNANSWERED) {
            *unanswered = true;
        }
        /* A token runs out, and dies with a restart or with any change of users. */
        if (result != REFUSED || logs_in || client->cluster->user == NULL) {
            return result;
        }
    }
}

/* ---- Any member ---- */

static verdict ask_cluster(etcd_client *client, const char *path, const json_t *request,
                           bool *unanswered, json_t **reply, rondo_error *cause) {
    size_t members = client->cluster->endpoint_count;
    int64_t deadline = rondo_store_ticks_ms() + PATIENCE_MS;
    size_t unreachable = 0;
    for (size_t tries = 1;; tries++) {
        verdict result = ask_logged_in(client, path, request, unanswered, reply, cause);
        if (result == ANSWERED || result == REFUSED) {
            return result;
        }
        client->member = (client->member + 1) % members;
        unreachable = result == UNREACHABLE ? unreachable + 1 : 0;
        if (unreachable == members || rondo_store_ticks_ms() > deadline ||
            rondo_store_pause(client->store, tries % members == 0 ? RETRY_MS : 0, NULL) !=
                RONDO_OK) {
            return result;
        }
    }
}

rondo_status etcd_call(etcd_client *client, const char *path, json_t *request, bool *unanswered,
                       json_t **reply, rondo_error *err) {
    *reply = NULL;
    if (request == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    rondo_error cause = {RONDO_ERR_IO, ""};
    verdict result = ask_cluster(client, path, request, unanswered, reply, &cause);
    json_decref(request);
    if (result == ANSWERED) {
        return RONDO_OK;
    }
    if (rondo_store_pause(client->store, 0, err) != RONDO_OK) {
        return RONDO_ERR_CANCELLED;
    }
    bool anonymous =
        client->cluster->user == NULL && strstr(cause.message, "user name is empty") != NULL;
    return FAIL(err, cause.status, "%s: %s; %s%s", client->store->location,
                result == REFUSED ? "etcd refused" : "cannot reach etcd", cause.message,
                anonymous ? "; set RONDO_ETCD_USER and RONDO_ETCD_PASSWORD_FILE" : "");
}

json_t *etcd_first_event(etcd_client *client, json_t *range) {
    json_t *request = json_pack("{s:o}", "create_request", range);
    post(client, "/v3/watch", request, WATCH);
    json_decref(request);
    size_t len;
    const char *line = second_line(client, &len);
    json_t *message = line != NULL ? json_loadb(line, len, 0, NULL) : NULL;
    json_t *events = json_object_get(json_object_get(message, "result"), "events");
    json_t *event = json_incref(json_array_get(events, 0));
    json_decref(message);
    return event;
}
