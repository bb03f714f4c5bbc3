/* The continuum schemes, each of which places keys as one existing client does. */
#include "ring/continuum/continuum.h"

/* Exact in a double, and leaves room for B n w in 64 bits. */
#define ANY_WEIGHT 1e12

/* What most clients took over from libketama. */
#define KETAMA_POINTS                                                                              \
    .separator = "-", .base = 40, .point_hash = RONDO_HASH_MD5, .points_per_label = 4

#define LIBMEMCACHED_HASHES                                                                        \
    (BIT(RONDO_HASH_MD5) | BIT(RONDO_HASH_ONE_AT_A_TIME) | BIT(RONDO_HASH_CRC32) |                 \
     BIT(RONDO_HASH_FNV1_64) | BIT(RONDO_HASH_FNV1A_64) | BIT(RONDO_HASH_FNV1_32) |                \
     BIT(RONDO_HASH_FNV1A_32) | BIT(RONDO_HASH_MURMUR) | BIT(RONDO_HASH_JENKINS))
#define TWEMPROXY_HASHES                                                                           \
    (LIBMEMCACHED_HASHES | BIT(RONDO_HASH_CRC16) | BIT(RONDO_HASH_CRC32A) | BIT(RONDO_HASH_HSIEH))

static const continuum_rules ketama = {
    KETAMA_POINTS,    .stem = STEM_AS_WRITTEN,  .count = COUNT_FLOAT_WIDE, .pick = PICK_AT_OR_ABOVE,
    .tie = TIE_FIRST, .max_weight = ANY_WEIGHT,
};

static const continuum_rules libmemcached = {
    KETAMA_POINTS,    .stem = STEM_LIBMEMCACHED, .count = COUNT_FLOAT, .pick = PICK_AT_OR_ABOVE,
    .tie = TIE_FIRST, .max_weight = UINT32_MAX,
};

static const continuum_rules libmemcached_consistent = {
    .stem = STEM_LIBMEMCACHED,
    .separator = "-",
    .count = COUNT_TIMES,
    .base = 100,
    .point_hash = RONDO_HASH_ONE_AT_A_TIME,
    .points_per_label = 1,
    .pick = PICK_AT_OR_ABOVE,
    .tie = TIE_FIRST,
    .max_weight = 1, /* with any other, the peer's placement depends on the order of its calls */
};

static const continuum_rules twemproxy = {
    KETAMA_POINTS,   .stem = STEM_TWEMPROXY,  .count = COUNT_FLOAT,    .pick = PICK_AT_OR_ABOVE,
    .tie = TIE_STEM, .max_weight = INT32_MAX, .max_total = UINT32_MAX,
};

static const continuum_rules spymemcached = {
    KETAMA_POINTS,
    .stem = STEM_SPYMEMCACHED,
    .count = COUNT_FLOAT_IF_UNEVEN,
    .pick = PICK_AT_OR_ABOVE,
    .tie = TIE_LAST,
    .takes_zero = true,
    .max_weight = INT32_MAX,
    .max_total = INT32_MAX,
};

static const continuum_rules nginx = {
    .stem = STEM_NGINX,
    .count = COUNT_TIMES,
    .base = 160,
    .point_hash = RONDO_HASH_CRC32A,
    .points_per_label = 1,
    .pick = PICK_AT_OR_ABOVE,
    .tie = TIE_FIRST,
    .max_weight = ANY_WEIGHT,
};

static const continuum_rules uhashring = {
    .stem = STEM_AS_WRITTEN,
    .separator = "-",
    .count = COUNT_TIMES,
    .base = 160,
    .point_hash = RONDO_HASH_MD5_128,
    .points_per_label = 1,
    .pick = PICK_ABOVE,
    .tie = TIE_STEM, /* the peer's points are too wide to tie */
    .takes_zero = true,
    .max_weight = ANY_WEIGHT,
};

static const continuum_rules uhashring_ketama = {
    KETAMA_POINTS,   .stem = STEM_AS_WRITTEN, .count = COUNT_EXACT,     .pick = PICK_ABOVE,
    .tie = TIE_LAST, .takes_zero = true,      .max_weight = ANY_WEIGHT,
};

static const continuum_rules node_hashring = {
    KETAMA_POINTS,    .stem = STEM_AS_WRITTEN, .count = COUNT_DOUBLE,    .pick = PICK_AT_OR_ABOVE,
    .tie = TIE_FIRST, .takes_fractions = true, .max_weight = ANY_WEIGHT,
};

static const continuum_rules dalli = {
    .stem = STEM_DALLI,
    .separator = ":",
    .count = COUNT_EXACT,
    .base = 160,
    .point_hash = RONDO_HASH_SHA1,
    .points_per_label = 1,
    .pick = PICK_AT_OR_BELOW,
    .tie = TIE_LAST,
    .takes_zero = true,
    .max_weight = ANY_WEIGHT,
};

/* Its options supply the rest. */
static const continuum_rules erlang_ketama = {
    .stem = STEM_AS_WRITTEN,
    .first_number = 1,
    .point_hash = RONDO_HASH_MD5_BE,
    .tie = TIE_STEM, /* the peer has no rule */
    .takes_zero = true,
    .max_weight = ANY_WEIGHT,
};

#define SCHEME(text, row, hash)                                                                    \
    .name = (text), .layout = &rondo_continuum_layout, .rules = &(row),                            \
    .key_hash = RONDO_HASH_##hash
#define TAG BIT(OPTION_HASH_TAG)
#define NAMED .names_place_keys = true
#define ORDERED .list_order_matters = true

const rondo_scheme rondo_continuum_schemes[] = {
    {SCHEME("ketama", ketama, MD5), ORDERED, .options = TAG},
    {SCHEME("libmemcached", libmemcached, MD5), ORDERED, .options = TAG | BIT(OPTION_KEY_HASH),
     .key_hashes = LIBMEMCACHED_HASHES},
    {SCHEME("libmemcached-consistent", libmemcached_consistent, ONE_AT_A_TIME), ORDERED,
     .options = TAG | BIT(OPTION_KEY_HASH) | BIT(OPTION_POINT_HASH),
     .key_hashes = LIBMEMCACHED_HASHES},
    {SCHEME("twemproxy", twemproxy, FNV1A_64), NAMED, .options = TAG | BIT(OPTION_KEY_HASH),
     .key_hashes = TWEMPROXY_HASHES},
    {SCHEME("spymemcached", spymemcached, MD5), NAMED, ORDERED, .options = TAG},
    {SCHEME("nginx", nginx, CRC32A), ORDERED, .options = TAG},
    {SCHEME("uhashring", uhashring, MD5_128), NAMED, .options = TAG},
    {SCHEME("uhashring-ketama", uhashring_ketama, MD5), NAMED, ORDERED, .options = TAG},
    {SCHEME("node-hashring", node_hashring, MD5), ORDERED, .options = TAG},
    {SCHEME("dalli", dalli, CRC32A), ORDERED, .options = TAG},
    {SCHEME("erlang-ketama", erlang_ketama, MD5_BE), NAMED,
     .options = BIT(OPTION_COPIES) | BIT(OPTION_NO_EXPAND) | BIT(OPTION_MATCH) |
                BIT(OPTION_SEPARATOR) | BIT(OPTION_EXPLICIT_COPIES)},
    {0},
};

continuum_rules rondo_continuum_rules(const rondo_draft *draft) {
    continuum_rules rules = *(const continuum_rules *)draft->scheme->rules;
    const uint32_t *option = draft->options.number;
    if (draft->scheme->options & BIT(OPTION_POINT_HASH)) {
        rules.point_hash = (rondo_hash_kind)option[OPTION_POINT_HASH];
    }
    if (draft->scheme->rules == &erlang_ketama) {
        bool weights_are_copies = option[OPTION_EXPLICIT_COPIES];
        rules.separator = draft->options.text[OPTION_SEPARATOR];
        rules.count = weights_are_copies ? COUNT_TIMES : COUNT_BUDGET;
        rules.base = weights_are_copies ? 1 : option[OPTION_COPIES];
        rules.points_per_label = option[OPTION_NO_EXPAND] ? 1 : 4;
        rules.pick = option[OPTION_MATCH] ? PICK_ABOVE : PICK_AT_OR_ABOVE;
        rules.takes_fractions = !weights_are_copies;
    }
    return rules;
}
