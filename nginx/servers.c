#include "servers.h"

#include "balancer.h"
#include "base/support.h"
#include "config/file.h"

#include <rondo/partitions.h>

static rondo_status add_server(rondo_draft *draft, const ngx_http_upstream_server_t *server,
                               rondo_error *err) {
    /* One byte past the limit is enough for the draft to refuse it. */
    char address[RONDO_MAX_NAME_BYTES + 2];
    ngx_cpystrn((u_char *)address, server->name.data,
                min_size(server->name.len + 1, sizeof address));
    rondo_node node = {.address = address,
                       .weight = (double)server->weight,
                       .state = server->down ? RONDO_DOWN : RONDO_UP};
    rondo_status status = rondo_draft_add(draft, &node, err);
    if (server->backup) {
        status = FAIL(err, RONDO_ERR_UNSUPPORTED, "drop \"backup\": each key has its own backups");
    }
    if (status != RONDO_OK) {
        rondo_error_prefix(err, "server %s", address);
    }
    return status;
}

static rondo_status read_owners(rondo_draft *draft, const char *path, rondo_error *err) {
    char *text = NULL;
    size_t len = 0;
    rondo_chash *owners = NULL;
    rondo_status status = rondo_file_read(path, RONDO_MAX_LIST_BYTES, &text, &len, err);
    if (status == RONDO_OK && len > RONDO_MAX_LIST_BYTES) {
        status = FAIL(err, RONDO_ERR_LIMIT, "%s is over the limit of %zu MiB; use a ring file",
                      path, (size_t)RONDO_MAX_LIST_BYTES >> 20);
    } else if (status == RONDO_OK) {
        status = rondo_chash_read(text, len, path, &owners, err);
    }
    if (status == RONDO_OK) {
        status = rondo_draft_set_owners(draft, owners, err);
    }
    rondo_chash_release(owners);
    free(text);
    return status;
}

static rondo_status build_ring(const rondo_upstream *upstream, rondo_ring **ring,
                               rondo_error *err) {
    const ngx_http_upstream_server_t *servers = upstream->block->servers->elts;
    rondo_status status = RONDO_OK;
    for (size_t i = 0; status == RONDO_OK && i < upstream->block->servers->nelts; i++) {
        status = add_server(upstream->draft, &servers[i], err);
    }
    if (status == RONDO_OK && upstream->owners_path != NULL) {
        status = read_owners(upstream->draft, upstream->owners_path, err);
    } else if (status == RONDO_OK &&
               rondo_draft_layout(upstream->draft) == RONDO_LAYOUT_PARTITIONS) {
        status = FAIL(err, RONDO_ERR_INVALID,
                      "partitions have recorded owners; add owners=PATH, or use a ring file");
    }
    return status == RONDO_OK ? rondo_ring_build(upstream->draft, ring, err) : status;
}

static bool describe_peer(node_peer *peer, const ngx_http_upstream_server_t *server) {
    peer_address *addresses = calloc(server->naddrs, sizeof *addresses);
    if (addresses == NULL) {
        return false;
    }
    for (size_t i = 0; i < server->naddrs; i++) {
        addresses[i].socklen = server->addrs[i].socklen;
        ngx_memcpy(&addresses[i].sockaddr, server->addrs[i].sockaddr, addresses[i].socklen);
    }
    peer_set_addresses(peer, addresses, server->naddrs);
    peer->limits = (node_limits){.max_fails = server->max_fails,
                                 .fail_timeout_ms = (int64_t)server->fail_timeout * 1000,
                                 .max_conns = server->max_conns};
    return true;
}

rondo_status servers_open(rondo_upstream *upstream, rondo_error *err) {
    rondo_ring *ring = NULL;
    rondo_status status = build_ring(upstream, &ring, err);
    if (status != RONDO_OK) {
        return status;
    }
    ring_roster *roster = roster_new(ring, NULL, &upstream->limits);
    rondo_ring_release(ring);
    const ngx_http_upstream_server_t *servers = upstream->block->servers->elts;
    bool described = roster != NULL;
    for (size_t i = 0; described && i < roster->count; i++) {
        described = describe_peer(roster->peers[i], &servers[i]);
    }
    if (!described) {
        roster_free(roster);
        return FAIL_NO_MEMORY(err);
    }
    return balancer_adopt(upstream->balancer, roster, NULL, err);
}
