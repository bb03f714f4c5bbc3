#include "ring/partitions/key_of.h"

#include "base/support.h"
#include "ring/partitions/wide.h"

/* Erlang's external term format. */
enum {
    TAG_VERSION = 0x83,
    TAG_BYTE = 0x61,
    TAG_INTEGER = 0x62,
    TAG_TUPLE = 0x68,
    TAG_BINARY = 0x6D,
    TAG_BIG = 0x6E,
    MAX_BIG_BYTES = 255
};

static void put_byte(rondo_sha1 *term, size_t value) {
    uint8_t byte = (uint8_t)value;
    rondo_sha1_append(term, &byte, 1);
}

static void put_word(rondo_sha1 *term, uint32_t word) {
    for (int shift = 24; shift >= 0; shift -= 8) {
        put_byte(term, word >> shift);
    }
}

static void put_binary(rondo_sha1 *term, const rondo_key *binary) {
    put_byte(term, TAG_BINARY);
    put_word(term, (uint32_t)binary->len);
    rondo_sha1_append(term, binary->bytes, binary->len);
}

static void open_pair(rondo_sha1 *term) {
    put_byte(term, TAG_TUPLE);
    put_byte(term, 2);
}

static rondo_sha1 start_term(void) {
    rondo_sha1 term = rondo_sha1_empty;
    put_byte(&term, TAG_VERSION);
    return term;
}

static rondo_wide finish_term(const rondo_sha1 *term, rondo_key rest) {
    rondo_wide hash = {{0}};
    rondo_sha1_finish(term, rest.bytes, rest.len, hash.words + 1);
    return hash;
}

rondo_sha1 rondo_key_prefix(const rondo_key *type, const rondo_key *bucket) {
    rondo_sha1 term = start_term();
    if (bucket != NULL) {
        open_pair(&term);
        if (type != NULL) {
            open_pair(&term);
            put_binary(&term, type);
        }
        put_binary(&term, bucket);
    }
    put_byte(&term, TAG_BINARY);
    term.counts_key = true;
    return term;
}

rondo_wide rondo_key_of_binary(rondo_key binary) {
    rondo_sha1 prefix = rondo_key_prefix(NULL, NULL);
    return finish_term(&prefix, binary);
}

rondo_wide rondo_key_of_object(const rondo_key *type, rondo_key bucket, rondo_key key) {
    rondo_sha1 prefix = rondo_key_prefix(type, &bucket);
    return finish_term(&prefix, key);
}

/* Byte `number` of a magnitude, counted from its least significant. */
static uint8_t byte_of(const uint32_t *words, size_t count, size_t number) {
    return (uint8_t)(words[count - 1 - number / 4] >> number % 4 * 8);
}

static rondo_wide key_of_magnitude(bool negative, const uint32_t *words, size_t count) {
    size_t len = 4 * count;
    while (len > 0 && byte_of(words, count, len - 1) == 0) {
        len--;
    }
    uint32_t low = words[count - 1];
    rondo_sha1 term = start_term();
    if (len == 0 || (len == 1 && !negative)) {
        put_byte(&term, TAG_BYTE);
        put_byte(&term, low);
    } else if (len <= 4 && low <= (uint32_t)INT32_MAX + negative) {
        put_byte(&term, TAG_INTEGER);
        put_word(&term, negative ? 0 - low : low);
    } else {
        put_byte(&term, TAG_BIG);
        put_byte(&term, len);
        put_byte(&term, negative);
        for (size_t i = 0; i < len; i++) {
            put_byte(&term, byte_of(words, count, i));
        }
    }
    return finish_term(&term, (rondo_key){"", 0});
}

rondo_wide rondo_key_of_integer(int64_t integer) {
    uint64_t magnitude = integer < 0 ? 0 - (uint64_t)integer : (uint64_t)integer;
    uint32_t words[] = {(uint32_t)(magnitude >> 32), (uint32_t)magnitude};
    return key_of_magnitude(integer < 0, words, COUNT_OF(words));
}

rondo_status rondo_key_of_decimal(const char *text, rondo_wide *hash, rondo_error *err) {
    bool negative = text[0] == '-';
    uint32_t words[(MAX_BIG_BYTES + 1) / 4];
    rondo_status status = rondo_words_parse(words, COUNT_OF(words), text + negative, 10);
    if (status == RONDO_ERR_INVALID) {
        return FAIL(err, status, "'%.80s' is not a decimal integer", text);
    }
    if (status != RONDO_OK || byte_of(words, COUNT_OF(words), MAX_BIG_BYTES) != 0) {
        return FAIL(err, RONDO_ERR_LIMIT, "an integer key may take at most %d bytes",
                    MAX_BIG_BYTES);
    }
    *hash = key_of_magnitude(negative, words, COUNT_OF(words));
    return RONDO_OK;
}
