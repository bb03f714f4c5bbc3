#include "store/etcd/base64.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

json_t *base64_encode(const char *bytes, size_t len) {
    size_t size = (len + 2) / 3 * 4;
    char *text = malloc(size + 1);
    if (text == NULL) {
        return NULL;
    }
    memset(text, '=', size);
    char *end = text;
    uint32_t pending = 0;
    unsigned bits = 0;
    for (size_t i = 0; i < len; i++) {
        pending = pending << 8 | (unsigned char)bytes[i];
        for (bits += 8; bits >= 6; bits -= 6) {
            *end++ = DIGITS[pending >> (bits - 6) & 63];
        }
    }
    if (bits > 0) {
        *end = DIGITS[pending << (6 - bits) & 63];
    }
    json_t *string = json_stringn_nocheck(text, size);
    free(text);
    return string;
}

char *base64_decode(const json_t *string, size_t *len) {
    const char *text = json_is_string(string) ? json_string_value(string) : "";
    size_t size = strspn(text, DIGITS);
    char *bytes = text[size + strspn(text + size, "=")] == '\0' ? malloc(size / 4 * 3 + 3) : NULL;
    if (bytes == NULL) {
        return NULL;
    }
    uint32_t pending = 0;
    unsigned bits = 0;
    *len = 0;
    for (size_t i = 0; i < size; i++) {
        pending = pending << 6 | (uint32_t)(strchr(DIGITS, text[i]) - DIGITS);
        if ((bits += 6) >= 8) {
            bits -= 8;
            bytes[(*len)++] = (char)(pending >> bits);
        }
    }
    bytes[*len] = '\0';
    return bytes;
}
