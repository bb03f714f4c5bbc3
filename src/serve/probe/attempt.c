#include "serve/probe/attempt.h"

#include "base/support.h"
#include "serve/probe/free_ram.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool reads_ram(const rondo_settings *settings) {
    return settings->ram_field[0] != '\0' || settings->ram_metric[0] != '\0';
}

static size_t on_reply(const char *bytes, size_t size, size_t count, void *context) {
    serve_attempt *attempt = context;
    size_t len = size * count;
    attempt->too_long = evbuffer_get_length(attempt->reply) + len > SERVE_MAX_PROBE_REPLY_BYTES;
    return attempt->too_long || evbuffer_add(attempt->reply, bytes, len) != 0 ? 0 : len;
}

/* To libcurl, running out of descriptors looks like a refusal; that would mark every node down. */
static curl_socket_t on_open_socket(void *context, curlsocktype purpose,
                                    struct curl_sockaddr *address) {
    (void)purpose;
    serve_attempt *attempt = context;
    int fd = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    attempt->socket_errno = fd < 0 && errno != EAFNOSUPPORT ? errno : 0;
    return fd;
}

/* Of an address that is a URL only the host and port are used, and whether it is `https`. */
static rondo_status locate(CURLU *parsed, const char *address, const rondo_address *parts,
                           const rondo_settings *settings, char *url, size_t size,
                           rondo_error *err) {
    if (parts->url) {
        snprintf(url, size, "%s", address);
    } else {
        snprintf(url, size, parts->ipv6 ? "tcp://[%.*s]:%s" : "tcp://%.*s:%s", (int)parts->host_len,
                 parts->host, parts->port_text);
    }
    char *host = NULL;
    char *port = NULL;
    if ((!parts->url && strpbrk(address, "/@?#") != NULL) ||
        curl_url_set(parsed, CURLUPART_URL, url, CURLU_NON_SUPPORT_SCHEME) != CURLUE_OK ||
        curl_url_get(parsed, CURLUPART_HOST, &host, 0) != CURLUE_OK) {
        return FAIL(err, RONDO_ERR_INVALID, "the address is not a host and a port");
    }
    curl_url_get(parsed, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT);
    unsigned long number = settings->probe_port;
    number = number == 0 && port != NULL ? strtoul(port, NULL, 10) : number;
    bool http = settings->probe == RONDO_PROBE_HTTP;
    bool tls = http && strncasecmp(address, "https://", strlen("https://")) == 0;
    snprintf(url, size, "%s://%s:%lu%s", tls ? "https" : "http", host, number != 0 ? number : 80,
             settings->probe_path);
    curl_free(host);
    curl_free(port);
    return number != 0 || http
               ? RONDO_OK
               : FAIL(err, RONDO_ERR_INVALID, "the address has no port; set probe-port");
}

static rondo_status aim(CURL *request, const char *address, const rondo_settings *settings,
                        rondo_error *err) {
    rondo_address parts;
    rondo_status status = rondo_address_parse(address, &parts, err);
    char url[2 * RONDO_MAX_NAME_BYTES + 32];
    if (status == RONDO_OK && parts.path) {
        const char *path = address[0] == '/' ? address : address + strlen("unix:");
        curl_easy_setopt(request, CURLOPT_UNIX_SOCKET_PATH, path);
        snprintf(url, sizeof url, "http://localhost%s", settings->probe_path);
    } else if (status == RONDO_OK) {
        CURLU *parsed = curl_url();
        if (parsed == NULL) {
            return FAIL_NO_MEMORY(err);
        }
        status = locate(parsed, address, &parts, settings, url, sizeof url, err);
        curl_url_cleanup(parsed);
    }
    if (status == RONDO_OK && curl_easy_setopt(request, CURLOPT_URL, url) != CURLE_OK) {
        return FAIL_NO_MEMORY(err);
    }
    return status;
}

rondo_status serve_attempt_prepare(serve_attempt *attempt, const char *address,
                                   const rondo_settings *settings, rondo_error *err) {
    CURL *request = curl_easy_init();
    *attempt = (serve_attempt){.settings = settings, .request = request, .reply = evbuffer_new()};
    if (request == NULL || attempt->reply == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    curl_easy_setopt(request, CURLOPT_CONNECT_ONLY, (long)(settings->probe == RONDO_PROBE_TCP));
    curl_easy_setopt(request, CURLOPT_TIMEOUT_MS, (long)settings->probe_timeout_ms);
    curl_easy_setopt(request, CURLOPT_USERAGENT, "rondo/" RONDO_VERSION);
    curl_easy_setopt(request, CURLOPT_PROXY, "");        /* not one from the environment */
    curl_easy_setopt(request, CURLOPT_FORBID_REUSE, 1L); /* can it still take a new client? */
    curl_easy_setopt(request, CURLOPT_QUICK_EXIT, 1L);   /* never wait for a hung resolver */
    curl_easy_setopt(request, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(request, CURLOPT_WRITEFUNCTION, on_reply);
    curl_easy_setopt(request, CURLOPT_WRITEDATA, attempt);
    curl_easy_setopt(request, CURLOPT_OPENSOCKETFUNCTION, on_open_socket);
    curl_easy_setopt(request, CURLOPT_OPENSOCKETDATA, attempt);
    return aim(request, address, settings, err);
}

static double mb_per_unit(const rondo_settings *settings) {
    static const double sizes[] = {[RONDO_RAM_BYTES] = 0x1p-20,
                                   [RONDO_RAM_KB] = 0x1p-10,
                                   [RONDO_RAM_MB] = 1,
                                   [RONDO_RAM_GB] = 0x1p10};
    rondo_ram_unit usual = settings->ram_metric[0] != '\0' ? RONDO_RAM_BYTES : RONDO_RAM_MB;
    return sizes[settings->ram_unit != RONDO_RAM_AUTO ? settings->ram_unit : usual];
}

static rondo_status read_ram(serve_attempt *attempt, uint32_t *free_ram_mb, rondo_error *err) {
    if (attempt->too_long) {
        return FAIL(err, RONDO_ERR_LIMIT, "the reply is over %d MiB",
                    SERVE_MAX_PROBE_REPLY_BYTES >> 20);
    }
    const char *reply = (const char *)evbuffer_pullup(attempt->reply, -1);
    if (reply == NULL) {
        return FAIL(err, RONDO_ERR_INVALID, "the reply is empty");
    }
    const rondo_settings *settings = attempt->settings;
    size_t len = evbuffer_get_length(attempt->reply);
    double amount = 0;
    rondo_status status =
        settings->ram_metric[0] != '\0'
            ? serve_free_ram_in_metrics(reply, len, settings->ram_metric, &amount, err)
            : serve_free_ram_in_json(reply, len, settings->ram_field, &amount, err);
    if (status == RONDO_OK) {
        *free_ram_mb = serve_whole_mb(amount * mb_per_unit(settings));
    }
    return status;
}

void serve_attempt_judge(serve_attempt *attempt, CURLcode ending, serve_finding *finding) {
    long code = 0;
    curl_easy_getinfo(attempt->request, CURLINFO_RESPONSE_CODE, &code);
    rondo_error *problem = &finding->problem;
    finding->verdict = SERVE_FAILED;
    if (ending != CURLE_OK && (attempt->socket_errno != 0 || ending == CURLE_OUT_OF_MEMORY)) {
        finding->verdict = SERVE_UNDECIDED;
        rondo_error_set(problem, RONDO_ERR_IO, "cannot probe: %s",
                        strerror(attempt->socket_errno != 0 ? attempt->socket_errno : ENOMEM));
    } else if (ending != CURLE_OK && !attempt->too_long) {
        rondo_error_set(problem, RONDO_ERR_IO, "%s", curl_easy_strerror(ending));
    } else if (attempt->settings->probe == RONDO_PROBE_HTTP && (code < 200 || code >= 400)) {
        rondo_error_set(problem, RONDO_ERR_IO, "HTTP status %ld", code);
    } else {
        finding->verdict = SERVE_PASSED;
        finding->has_ram = reads_ram(attempt->settings) &&
                           read_ram(attempt, &finding->free_ram_mb, problem) == RONDO_OK;
    }
}

void serve_attempt_clear(serve_attempt *attempt) {
    curl_easy_cleanup(attempt->request);
    if (attempt->reply != NULL) {
        evbuffer_free(attempt->reply);
    }
    *attempt = (serve_attempt){0};
}
