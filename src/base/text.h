/* Reading text the same way in every locale. Inline, so that both libraries can use it. */
#ifndef RONDO_BASE_TEXT_H
#define RONDO_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static inline bool text_is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* The length of the UTF-8 byte order mark that `text` begins with, or 0. */
static inline size_t text_bom_len(const char *text, size_t len) {
    return len >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

static inline char text_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Whether `text` is the lower-case `word` in any letter case. */
static inline bool text_is_word(const char *text, size_t len, const char *word) {
    for (size_t i = 0; i < len; i++) {
        if (word[i] == '\0' || text_lower(text[i]) != word[i]) {
            return false;
        }
    }
    return word[len] == '\0';
}

/* Read decimal digits and nothing else. Fails above `max`. */
static inline bool text_to_number(const char *text, size_t len, uint64_t max, uint64_t *number) {
    uint64_t value = 0;
    for (size_t i = 0; i < len; i++) {
        if (!text_is_digit(text[i]) || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, (uint64_t)(text[i] - '0'), &value) || value > max) {
            return false;
        }
    }
    *number = value;
    return len > 0;
}

/* Decode the first character of `text`, which is not empty. Returns its length, or 0 if invalid. */
static inline size_t text_decode(const char *text, size_t len, uint32_t *code) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (bytes[0] < 0x80) {
        return 1;
    }
    size_t size = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || size > len) {
        return 0;
    }
    *code &= 0x7FU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        *code = *code << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < least[size] || *code > 0x10FFFF || surrogate ? 0 : size;
}

static inline bool text_is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7F && code < 0xA0);
}

/* Spaces of every kind, with the invisible ones that come along with text from a web page. */
static inline bool text_is_space(uint32_t code) {
    return code == ' ' || (code >= '\t' && code <= '\r') || code == 0xA0 ||
           (code >= 0x2000 && code <= 0x200F) || (code >= 0x2028 && code <= 0x202F) ||
           code == 0x205F || code == 0x2060 || code == 0x3000 || code == 0xFEFF;
}

/* Copy as much as fits, with `\xNN` for each byte of a control character or of bad UTF-8. */
static inline void text_escape(const char *text, size_t len, char *out, size_t size) {
    size_t used = 0;
    for (size_t at = 0; at < len && used + 4 < size;) {
        uint32_t code;
        size_t step = text_decode(text + at, len - at, &code);
        if (step == 0 || text_is_control(code)) {
            unsigned char byte = (unsigned char)text[at++];
            out[used++] = '\\';
            out[used++] = 'x';
            out[used++] = "0123456789abcdef"[byte >> 4];
            out[used++] = "0123456789abcdef"[byte & 15];
        } else {
            memcpy(out + used, text + at, step);
            used += step;
            at += step;
        }
    }
    out[used] = '\0';
}

/* Add `word` to a list in a message, after a comma unless it is the first. */
static inline void text_list_add(char *list, size_t size, const char *word) {
    size_t used = strlen(list);
    snprintf(list + used, size - used, "%s%s", used > 0 ? ", " : "", word);
}

#endif
