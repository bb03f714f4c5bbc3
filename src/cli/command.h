/* A command as data. Parsing, --help, the man pages and shell completion all read this. */
#ifndef RONDO_CLI_COMMAND_H
#define RONDO_CLI_COMMAND_H

#include <rondo/base.h>

enum {
    CLI_OK = 0,
    CLI_FAILED = 1,
    CLI_USAGE = 2
};

typedef struct cli_option {
    const char *name;  /* without the dashes; NULL ends a list */
    const char *value; /* a word for its value (FILE and DIR complete to paths), or NULL */
    const char *help;
    bool repeats;
} cli_option;

typedef struct cli_args cli_args;

enum {
    CLI_MAX_OPTION_LISTS = 6,
    CLI_ANY_NUMBER = -1
};

typedef struct cli_command {
    const char *name;
    const char *summary;  /* one line, without a full stop */
    const char *operands; /* as the usage line shows them */
    int min_operands;
    int max_operands;
    const char *details;  /* paragraphs, wrapped at 78 columns; optional */
    const char *examples; /* a command per line; optional */
    const cli_option *options[CLI_MAX_OPTION_LISTS];
    bool takes_scheme_options;             /* --slots, --key-hash and the rest of rondo_option() */
    int (*run)(const cli_args *args);      /* returns the exit status */
    const struct cli_command *subcommands; /* instead of `run`; a row without a name ends it */
} cli_command;

typedef struct cli_setting {
    const char *name;
    const char *value; /* "true" for an option without one */
} cli_setting;

struct cli_args {
    char path[64]; /* such as "rondo node add" */
    char **operands;
    size_t operand_count;
    cli_setting *settings;
    size_t setting_count;
};

/* --json alone, for any report. */
extern const cli_option cli_json_option[];

/* The value of an option, or NULL if it was not given. */
const char *cli_value(const cli_args *args, const char *name);
bool cli_given(const cli_args *args, const char *name);

/* Each value of a repeated option in turn, then NULL. Start `*cursor` at 0. */
const char *cli_next_value(const cli_args *args, const char *name, size_t *cursor);

/* Read an option into `*value`, if it was given. False means a usage error has been printed. */
bool cli_number(const cli_args *args, const char *name, uint64_t min, uint64_t max,
                uint64_t *value);
bool cli_decimal(const cli_args *args, const char *name, double min, double max, double *value);

/* Messages go to stderr, with users' text escaped. These three return the exit status. */
int cli_usage(const cli_args *args, const char *format, ...) RONDO_PRINTF(2);
int cli_fail(const char *format, ...) RONDO_PRINTF(1);
int cli_fail_with(const rondo_error *err);
void cli_warn(const char *format, ...) RONDO_PRINTF(1);

#endif
