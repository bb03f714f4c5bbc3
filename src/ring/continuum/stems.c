/* The text that each client hashes for a server. */
#include "base/support.h"
#include "ring/continuum/continuum.h"

#include <string.h>

enum {
    MEMCACHED_PORT = 11211
};

static void append(continuum_stem *stem, const char *bytes, size_t len) {
    memcpy(stem->bytes + stem->len, bytes, len);
    stem->len += len;
}

static void append_text(continuum_stem *stem, const char *text) {
    append(stem, text, strlen(text));
}

static bool is_ipv4(const rondo_address *address) {
    return !address->ipv6 && strspn(address->host, "0123456789.") == address->host_len;
}

/* Why the peer has no stem for an address, or NULL if it has one. */
static const char *objection(stem_rule rule, const rondo_address *address) {
    if (address->url) {
        return "it is a URL; write host:port";
    }
    if (rule == STEM_SPYMEMCACHED && !is_ipv4(address)) {
        return "the client hashes what Java resolves it to; give the node that text as its name, "
               "such as cache.example/192.0.2.1:11211";
    }
    bool needs_port = rule == STEM_SPYMEMCACHED || (rule == STEM_TWEMPROXY && !address->path);
    if (needs_port && address->port == 0) {
        return "the client needs a port; add one, such as :11211";
    }
    if (rule != STEM_NGINX && address->port_text[0] == '0') {
        return "clients read a port with a leading zero in different ways; remove the zero";
    }
    return NULL;
}

static void append_socket(continuum_stem *stem, stem_rule rule, const char *path) {
    append_text(stem, strchr(path, '/')); /* without any `unix:` */
    if (rule == STEM_NGINX) {
        append(stem, "", 1);
    } else if (rule != STEM_DALLI) {
        append_text(stem, rule == STEM_LIBMEMCACHED ? ":0" : ":");
    }
}

static void append_host_and_port(continuum_stem *stem, stem_rule rule,
                                 const rondo_address *address) {
    if (rule == STEM_NGINX) {
        size_t bracket = address->ipv6;
        append(stem, address->host - bracket, address->host_len + 2 * bracket);
        append(stem, "", 1);
        append_text(stem, address->port_text);
        return;
    }
    append(stem, address->host, address->host_len);
    bool is_usual_port = address->port == 0 || address->port == MEMCACHED_PORT;
    if (!is_usual_port || rule == STEM_SPYMEMCACHED || rule == STEM_DALLI) {
        append_text(stem, ":");
        append_text(stem, is_usual_port ? "11211" : address->port_text);
    }
}

rondo_status rondo_continuum_stem(const rondo_draft *draft, const rondo_node *node,
                                  continuum_stem *stem, rondo_error *err) {
    stem_rule rule = rondo_continuum_rules(draft).stem;
    bool named = draft->scheme->names_place_keys && node->name != NULL && node->name[0] != '\0';
    stem->len = 0;
    if (named || rule == STEM_AS_WRITTEN) {
        append_text(stem, named ? node->name : node->address);
        return RONDO_OK;
    }
    rondo_address address;
    rondo_status status = rondo_address_parse(node->address, &address, err);
    if (status != RONDO_OK) {
        return status;
    }
    const char *why = objection(rule, &address);
    if (why != NULL) {
        return FAIL(err, RONDO_ERR_UNSUPPORTED, "scheme %s cannot place '%s': %s",
                    draft->scheme->name, node->address, why);
    }
    if (address.path) {
        append_socket(stem, rule, node->address);
    } else {
        append_host_and_port(stem, rule, &address);
    }
    return RONDO_OK;
}
