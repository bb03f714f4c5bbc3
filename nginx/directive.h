/* Reading `rondo KEY [PARAMETER...]`; docs/nginx.md lists the parameters. */
#ifndef RONDO_NGINX_DIRECTIVE_H
#define RONDO_NGINX_DIRECTIVE_H

#include "module.h"

/* Fill in `upstream` from the arguments in `cf`. The draft, if one is made, is the caller's. */
rondo_status directive_read(ngx_conf_t *cf, rondo_upstream *upstream, rondo_error *err);

#endif
