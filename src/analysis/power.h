/* x to the power y without libm, so that every platform rounds alike. */
#ifndef RONDO_ANALYSIS_POWER_H
#define RONDO_ANALYSIS_POWER_H

#include <stdint.h>
#include <string.h>

#define LN_2 0.6931471805599453

/* For normal x > 0: the exponent, and the series of atanh for the mantissa. */
static inline double natural_log(double x) {
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    int exponent = (int)(bits >> 52) - 1023;
    bits = (bits & 0xFFFFFFFFFFFFFU) | (uint64_t)1023 << 52;
    double mantissa = 0;
    memcpy(&mantissa, &bits, sizeof mantissa);
    double z = (mantissa - 1) / (mantissa + 1);
    double sum = 0;
    for (int odd = 21; odd > 0; odd -= 2) {
        sum = sum * z * z + 1.0 / odd;
    }
    return exponent * LN_2 + 2 * z * sum;
}

/* For x within +-700: a power of two, and Taylor's series for the rest. */
static inline double natural_exp(double x) {
    int exponent = (int)(x / LN_2);
    double rest = x - exponent * LN_2;
    double sum = 1;
    for (int term = 13; term > 0; term--) {
        sum = 1 + sum * rest * (1.0 / term);
    }
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double scale = 0;
    memcpy(&scale, &bits, sizeof scale);
    return sum * scale;
}

/* Good to about ten digits. 0 if x is. */
static inline double power(double x, double y) {
    return x > 0 ? natural_exp(y * natural_log(x)) : 0;
}

#endif
