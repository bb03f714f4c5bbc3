#include "serve/http/guard.h"

#include "base/text.h"

#include <rondo/draft.h>

#include <arpa/inet.h>
#include <strings.h>

static bool is_loopback_v4(struct in_addr address) {
    return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
}

bool serve_is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET) {
        return is_loopback_v4(((const struct sockaddr_in *)address)->sin_addr);
    }
    return address->sa_family == AF_INET6 &&
           IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
}

bool serve_host_is_local(const serve_caller *caller) {
    if (caller->host == NULL) {
        return true; /* browsers always send one */
    }
    rondo_address parts;
    char host[INET6_ADDRSTRLEN] = "";
    if (rondo_address_parse(caller->host, &parts, NULL) != RONDO_OK ||
        parts.host_len >= sizeof host) {
        return false;
    }
    memcpy(host, parts.host, parts.host_len);
    struct in_addr v4;
    struct in6_addr v6;
    return (inet_pton(AF_INET, host, &v4) == 1 && is_loopback_v4(v4)) ||
           (inet_pton(AF_INET6, host, &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6)) ||
           text_is_word(host, parts.host_len, "localhost");
}

/* What follows `prefix`, in any letter case, or NULL if `text` does not begin with it. */
static const char *after(const char *text, const char *prefix) {
    size_t len = strlen(prefix);
    return strncasecmp(text, prefix, len) == 0 ? text + len : NULL;
}

bool serve_is_cross_origin(const serve_caller *caller) {
    /* An image or a link carries no Origin, but it does carry this. "none" is the address bar. */
    if (caller->fetch_site != NULL && strcmp(caller->fetch_site, "same-origin") != 0 &&
        strcmp(caller->fetch_site, "none") != 0) {
        return true;
    }
    if (caller->origin == NULL) {
        return false;
    }
    const char *host = after(caller->origin, "http://");
    host = host != NULL ? host : after(caller->origin, "https://"); /* behind a TLS proxy */
    return host == NULL || caller->host == NULL || strcasecmp(host, caller->host) != 0;
}

bool serve_has_token(const serve_caller *caller, const char *token) {
    const char *guess = caller->authorization ? after(caller->authorization, "Bearer ") : NULL;
    if (guess == NULL) {
        return false;
    }
    guess += strspn(guess, " ");
    size_t guess_len = strlen(guess);
    size_t token_len = strlen(token);
    volatile size_t difference = guess_len ^ token_len;
    for (size_t i = 0; i < guess_len; i++) {
        difference |= (unsigned char)(guess[i] ^ token[i % token_len]);
    }
    return difference == 0;
}
