#include "ring/scheme.h"

const rondo_scheme rondo_continuum_schemes[] = {{0}};
