#include "hash/sha1_instructions.h"

#include "hash/bytes.h"
#include "hash/sha1_message.h"

#if defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>
#include <stdatomic.h>

/* The SHA instructions have only the old encoding, which is slow while wide registers are in use.
 */
#define WITH_SHA __attribute__((target("sha,avx")))
#define WITH_MASKS __attribute__((target("sha,avx512f,avx512bw,avx512vl,bmi2")))

typedef struct registers {
    __m128i abcd; /* a in the top lane */
    __m128i e;    /* likewise */
} registers;

WITH_SHA ALWAYS_INLINE registers start_of(const rondo_sha1 *prefix) {
    return (registers){_mm_shuffle_epi32(_mm_loadu_si128((const __m128i *)prefix->state), 0x1B),
                       _mm_set_epi32((int)prefix->state[4], 0, 0, 0)};
}

WITH_SHA ALWAYS_INLINE uint64_t top_of(registers state) {
    return (uint64_t)_mm_extract_epi64(state.abcd, 1);
}

/* Each of the 20 steps does four rounds. */
WITH_SHA ALWAYS_INLINE registers compress(registers before, __m128i words[4]) {
    const __m128i reversed = _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m128i abcd = before.abcd;
    __m128i earlier = abcd;
    UNROLL
    for (int step = 0; step < 20; step++) {
        __m128i *next = &words[step % 4];
        *next = step < 4 ? _mm_shuffle_epi8(*next, reversed)
                         : _mm_sha1msg2_epu32(_mm_sha1msg1_epu32(*next, words[(step + 1) % 4]) ^
                                                  words[(step + 2) % 4],
                                              words[(step + 3) % 4]);
        __m128i input =
            step == 0 ? _mm_add_epi32(before.e, *next) : _mm_sha1nexte_epu32(earlier, *next);
        earlier = abcd;
        abcd = step < 5    ? _mm_sha1rnds4_epu32(abcd, input, 0)
               : step < 10 ? _mm_sha1rnds4_epu32(abcd, input, 1)
               : step < 15 ? _mm_sha1rnds4_epu32(abcd, input, 2)
                           : _mm_sha1rnds4_epu32(abcd, input, 3);
    }
    return (registers){_mm_add_epi32(abcd, before.abcd), _mm_sha1nexte_epu32(earlier, before.e)};
}

/* Bytes `from` to `from + 15` of `bytes`, which has zeros on either side. */
WITH_SHA ALWAYS_INLINE __m128i window_of(__m128i bytes, ptrdiff_t from) {
    /* Each byte's number, or a top bit for a zero. */
    static const int64_t picks[] = {-1, -1, 0x0706050403020100, 0x0F0E0D0C0B0A0908, -1, -1};
    from = from < -16 ? -16 : from > 16 ? 16 : from;
    return _mm_shuffle_epi8(bytes,
                            _mm_loadu_si128((const void *)((const char *)picks + 16 + from)));
}

/* The same of a key, by loads that stay inside it. */
WITH_SHA ALWAYS_INLINE __m128i window_of_key(const uint8_t *key, size_t len, ptrdiff_t from) {
    if (len < 16) {
        uint64_t high = len > 8 ? load_last(key, len, len - 8) : 0;
        uint64_t low = load_short(key, min_size(len, 8));
        return window_of(_mm_set_epi64x((long long)high, (long long)low), from);
    }
    size_t nearest = min_size(from < 0 ? 0 : (size_t)from, len - 16);
    return window_of(_mm_loadu_si128((const void *)(key + nearest)), from - (ptrdiff_t)nearest);
}

/* Put together in registers: loading what was just stored in pieces costs more than hashing. */
WITH_SHA ALWAYS_INLINE void load_block(const sha1_message *message, size_t at, __m128i words[4]) {
    size_t len = message->key_end - message->key_at;
    ptrdiff_t from = (ptrdiff_t)(at - message->key_at);
    if (sha1_is_inside_key(message, at)) {
        memcpy(words, message->key + from, SHA1_BLOCK_BYTES);
        return;
    }
    uint32_t count = message->prefix->counts_key ? __builtin_bswap32((uint32_t)len) : 0;
    UNROLL
    for (int i = 0; i < 4; i++, from += 16) {
        words[i] = window_of_key(message->key, len, from) |
                   window_of(_mm_cvtsi32_si128((int)count), from + 4) |
                   window_of(_mm_cvtsi32_si128(0x80), from - (ptrdiff_t)len);
        if (at == 0) {
            words[i] |= _mm_loadu_si128((const __m128i *)message->prefix->tail + i);
        }
    }
    if (at + SHA1_BLOCK_BYTES == message->end) {
        words[3] = _mm_insert_epi64(words[3], (long long)__builtin_bswap64(message->bits), 1);
    }
}

WITH_SHA ALWAYS_INLINE registers digest_of(const rondo_sha1 *prefix, const void *key, size_t len) {
    sha1_message message = sha1_message_of(prefix, key, len);
    registers state = start_of(prefix);
    for (size_t at = 0; at < message.end; at += SHA1_BLOCK_BYTES) {
        __m128i words[4];
        load_block(&message, at, words);
        state = compress(state, words);
    }
    return state;
}

WITH_SHA static void finish(const rondo_sha1 *prefix, const void *key, size_t len,
                            uint32_t digest[SHA1_WORDS]) {
    registers state = digest_of(prefix, key, len);
    _mm_storeu_si128((__m128i *)digest, _mm_shuffle_epi32(state.abcd, 0x1B));
    digest[4] = (uint32_t)_mm_extract_epi32(state.e, 3);
}

WITH_SHA static NEVER_INLINE uint64_t one(const rondo_sha1 *prefix, const void *key, size_t len) {
    return top_of(digest_of(prefix, key, len));
}

/* Masked loads put a message of one block together more quickly still. */
WITH_MASKS static uint64_t one_masked(const rondo_sha1 *prefix, const void *key, size_t len) {
    sha1_message message = sha1_message_of(prefix, key, len);
    if (message.end > SHA1_BLOCK_BYTES) {
        return one(prefix, key, len);
    }
    uint64_t closing_bit = (uint64_t)1 << message.key_end;
    uint64_t key_bits = closing_bit - ((uint64_t)1 << message.key_at);
    /* Of a length so short, only the last byte is not zero. */
    uint64_t count_bit = (uint64_t)prefix->counts_key << message.key_at >> 1;
    uintptr_t block = (uintptr_t)key - message.key_at;
    __m128i words[4];
    for (unsigned i = 0; i < 4; i++) {
        __m128i part = _mm_loadu_si128((const __m128i *)prefix->tail + i);
        part = _mm_mask_set1_epi8(part, (__mmask16)(count_bit >> 16 * i), (char)len);
        part = _mm_mask_set1_epi8(part, (__mmask16)(closing_bit >> 16 * i), (char)0x80);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        const __m128i *from = (const __m128i *)(block + sizeof part * i);
        words[i] = _mm_mask_loadu_epi8(part, (__mmask16)(key_bits >> 16 * i), from);
    }
    words[3] = _mm_insert_epi64(words[3], (long long)__builtin_bswap64(message.bits), 1);
    return top_of(compress(start_of(prefix), words));
}

/* Asking the CPU is slow, above all in a virtual machine. */
static bool has_sha(void) {
    static atomic_int known = -1;
    int has = atomic_load_explicit(&known, memory_order_relaxed);
    if (UNLIKELY(has < 0)) {
        unsigned unused = 0;
        unsigned features = 0;
        has = __get_cpuid_count(7, 0, &unused, &features, &unused, &unused) && (features & bit_SHA);
        atomic_store_explicit(&known, has, memory_order_relaxed);
    }
    return has;
}

const sha1_functions *rondo_sha1_instructions(rondo_kernel kernel) {
    static const sha1_functions functions[RONDO_KERNELS] = {
        [RONDO_KERNEL_AVX2] = {finish, one}, [RONDO_KERNEL_AVX512] = {finish, one_masked}};
    return kernel != RONDO_KERNEL_BASELINE && has_sha() ? &functions[kernel] : NULL;
}

#else
const sha1_functions *rondo_sha1_instructions(rondo_kernel kernel) {
    (void)kernel;
    return NULL;
}
#endif
