#include "ring/scheme.h"

const rondo_scheme rondo_partitions_schemes[] = {{0}};
