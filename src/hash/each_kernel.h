/*
 * Compiles the file named by KERNEL_SOURCE once for each kernel, with no help from the build:
 *   KERNEL(name)   `name` with the kernel's suffix
 *   KERNEL_TARGET  the attribute that each function needs
 *   LANES          the 32-bit lanes in one vector
 */
#include "hash/kernel.h"

#define KERNEL(name) name##_baseline
#define KERNEL_TARGET
#define LANES 4
#include KERNEL_SOURCE
#undef KERNEL
#undef KERNEL_TARGET
#undef LANES

#if defined(__x86_64__)
#include <immintrin.h>

#define KERNEL(name) name##_avx2
#define KERNEL_TARGET __attribute__((target("avx2,bmi,bmi2")))
#define LANES 8
#include KERNEL_SOURCE
#undef KERNEL
#undef KERNEL_TARGET
#undef LANES

#define KERNEL(name) name##_avx512
#define KERNEL_TARGET __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,bmi,bmi2")))
#define LANES 16
#include KERNEL_SOURCE
#undef KERNEL
#undef KERNEL_TARGET
#undef LANES
#endif

#undef KERNEL_SOURCE
