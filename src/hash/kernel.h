/* Which instruction set the vector code runs on. */
#ifndef RONDO_HASH_KERNEL_H
#define RONDO_HASH_KERNEL_H

typedef enum rondo_kernel {
    RONDO_KERNEL_BASELINE, /* 128 bits: SSE2, NEON or whatever the compiler's target has */
    RONDO_KERNEL_AVX2,
    RONDO_KERNEL_AVX512,
    RONDO_KERNELS
} rondo_kernel;

/* The best kernel that the CPU and the system support, unless another was forced. */
rondo_kernel rondo_kernel_active(void);

/* An initialiser, indexed by kernel, of the copies that each_kernel.h made of `name`. */
#if defined(__x86_64__)
#define KERNEL_TABLE(name)                                                                         \
    { name##_baseline, name##_avx2, name##_avx512 }
#else
#define KERNEL_TABLE(name)                                                                         \
    { name##_baseline }
#endif

#endif
