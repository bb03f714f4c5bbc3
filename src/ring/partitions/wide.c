#include "ring/partitions/wide.h"

#include "base/support.h"
#include "base/text.h"

uint32_t rondo_words_multiply_add(uint32_t *words, size_t count, uint32_t factor, uint32_t addend) {
    uint64_t carry = addend;
    while (count-- > 0) {
        carry += (uint64_t)words[count] * factor;
        words[count] = (uint32_t)carry;
        carry >>= 32;
    }
    return (uint32_t)carry;
}

uint32_t rondo_words_divide(uint32_t *words, size_t count, uint32_t divisor) {
    uint64_t rest = 0;
    for (size_t i = 0; i < count; i++) {
        rest = rest << 32 | words[i];
        words[i] = (uint32_t)(rest / divisor);
        rest %= divisor;
    }
    return (uint32_t)rest;
}

static unsigned digit_value(char c) {
    if (text_is_digit(c)) {
        return (unsigned)(c - '0');
    }
    int lower = c | 0x20;
    return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a' + 10) : UINT8_MAX;
}

rondo_status rondo_words_parse(uint32_t *words, size_t count, const char *text, unsigned base) {
    memset(words, 0, count * sizeof *words);
    do {
        if (digit_value(*text) >= base) {
            return RONDO_ERR_INVALID;
        }
        if (rondo_words_multiply_add(words, count, base, digit_value(*text)) != 0) {
            return RONDO_ERR_LIMIT;
        }
    } while (*++text != '\0');
    return RONDO_OK;
}

int rondo_wide_compare(const rondo_wide *a, const rondo_wide *b) {
    for (size_t i = 0; i < WIDE_WORDS; i++) {
        if (a->words[i] != b->words[i]) {
            return a->words[i] < b->words[i] ? -1 : 1;
        }
    }
    return 0;
}

rondo_status rondo_wide_parse(const char *text, unsigned base, rondo_wide *number,
                              rondo_error *err) {
    if (base != 10 && base != 16) {
        return FAIL(err, RONDO_ERR_INVALID, "the base must be 10 or 16, not %u", base);
    }
    rondo_wide parsed = {{0}};
    if (rondo_words_parse(parsed.words + 1, WIDE_WORDS - 1, text, base) != RONDO_OK) {
        return FAIL(err, RONDO_ERR_INVALID, "'%.80s' is not a %s number below 2^160", text,
                    base == 10 ? "decimal" : "hex");
    }
    *number = parsed;
    return RONDO_OK;
}

char *rondo_wide_decimal(rondo_wide number, char text[RONDO_WIDE_TEXT_BYTES]) {
    enum {
        GROUP_DIGITS = 9,
        GROUP = 1000000000
    };
    char digits[WIDE_WORDS * GROUP_DIGITS];
    for (size_t end = sizeof digits; end > 0; end -= GROUP_DIGITS) {
        uint32_t group = rondo_words_divide(number.words, WIDE_WORDS, GROUP);
        for (size_t i = 1; i <= GROUP_DIGITS; i++, group /= 10) {
            digits[end - i] = (char)('0' + group % 10);
        }
    }
    size_t len = RONDO_WIDE_TEXT_BYTES - 1;
    while (len > 1 && digits[sizeof digits - len] == '0') {
        len--;
    }
    memcpy(text, digits + sizeof digits - len, len);
    text[len] = '\0';
    return text;
}

char *rondo_wide_hex(rondo_wide number, char text[RONDO_WIDE_TEXT_BYTES]) {
    char *next = text;
    for (size_t digit = number.words[0] != 0 ? 7 : 8; digit < 8 * WIDE_WORDS; digit++) {
        *next++ = "0123456789abcdef"[number.words[digit / 8] >> (28 - digit % 8 * 4) & 15];
    }
    *next = '\0';
    return text;
}
