#include "hash/kernel.h"

#include "base/support.h"

#include <rondo/hash.h>

#include <stdatomic.h>
#include <string.h>

static const char *const names[RONDO_KERNELS] = {"baseline", "avx2", "avx512"};

static atomic_int active = -1;

/* The compiler's checks cover the system's support for the wider registers too. */
static rondo_kernel detect(void) {
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2")) {
        bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                    __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
        return wide ? RONDO_KERNEL_AVX512 : RONDO_KERNEL_AVX2;
    }
#endif
    return RONDO_KERNEL_BASELINE;
}

rondo_kernel rondo_kernel_active(void) {
    int kernel = atomic_load_explicit(&active, memory_order_relaxed);
    if (UNLIKELY(kernel < 0)) {
        kernel = (int)detect();
        atomic_store_explicit(&active, kernel, memory_order_relaxed);
    }
    return (rondo_kernel)kernel;
}

const char *rondo_kernel_name(void) {
    return names[rondo_kernel_active()];
}

rondo_status rondo_kernel_force(const char *name, rondo_error *err) {
    int best = (int)detect();
    for (int kernel = 0; kernel < RONDO_KERNELS; kernel++) {
        if (name == NULL ? kernel != best : strcmp(name, names[kernel]) != 0) {
            continue;
        }
        if (kernel > best) {
            return FAIL(err, RONDO_ERR_UNSUPPORTED, "this CPU cannot run the %s kernel", name);
        }
        atomic_store_explicit(&active, kernel, memory_order_relaxed);
        return RONDO_OK;
    }
    return FAIL(err, RONDO_ERR_INVALID, "unknown kernel '%s'; use avx512, avx2 or baseline", name);
}
