/* Shares as percentages. */
#ifndef RONDO_CLI_PERCENT_H
#define RONDO_CLI_PERCENT_H

#include <stdio.h>

typedef struct cli_percent_text {
    char text[32];
} cli_percent_text;

/* Two decimals, or as many as show two digits: only nothing at all reads as 0. */
static inline cli_percent_text cli_percent_of(double share) {
    double percent = 100 * share;
    int decimals = 2;
    double shown = percent;
    while (shown > 0 && shown < 0.1 && decimals < 18) {
        shown *= 10;
        decimals++;
    }
    cli_percent_text made;
    snprintf(made.text, sizeof made.text, "%.*f%%", share == 0 ? 0 : decimals, percent);
    return made;
}

/* The text lasts until the end of the statement. */
#define PERCENT(share) (cli_percent_of(share).text)

#endif
