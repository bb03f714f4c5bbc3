/* $rondo_node, $rondo_backups, $rondo_reason and $rondo_fingerprint. */
#ifndef RONDO_NGINX_VARIABLES_H
#define RONDO_NGINX_VARIABLES_H

#include "module.h"

ngx_int_t variables_add(ngx_conf_t *cf);

#endif
