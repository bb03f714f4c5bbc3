#include "cli/args.h"

#include "base/support.h"
#include "base/text.h"

#include <rondo/draft.h>

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

const cli_option cli_json_option[] = {{"json", NULL, "print JSON", false}, {0}};

size_t cli_options_of(const cli_command *command, cli_option options[CLI_MAX_OPTIONS]) {
    size_t count = 0;
    for (size_t i = 0; i < CLI_MAX_OPTION_LISTS && command->options[i] != NULL; i++) {
        for (const cli_option *option = command->options[i]; option->name != NULL; option++) {
            options[count++] = *option;
        }
    }
    const rondo_option_info *info;
    for (size_t i = 0; command->takes_scheme_options && (info = rondo_option(i)) != NULL; i++) {
        options[count++] = (cli_option){info->name, info->value, info->help, false};
    }
    options[count++] = (cli_option){"help", NULL, "show this help", false};
    return count;
}

static int check_operands(const cli_command *command, const cli_args *args) {
    if (args->operand_count < (size_t)command->min_operands) {
        return cli_usage(args, "too few arguments; usage: %s %s", args->path, command->operands);
    }
    if (args->operand_count > (size_t)command->max_operands) {
        return cli_usage(args, "unexpected argument '%s'", args->operands[command->max_operands]);
    }
    return CLI_OK;
}

static int refuse_word(const cli_args *args, int verdict, const char *word) {
    if (verdict == ':') {
        return cli_usage(args, "%s needs a value", word);
    }
    if (optopt > 0) {
        return cli_usage(args, "unknown option -%c; put -- before arguments that begin with a dash",
                         optopt);
    }
    return cli_usage(args, "unknown option '%s'", word);
}

int cli_parse(const cli_command *command, int argc, char **argv, cli_args *args) {
    cli_option options[CLI_MAX_OPTIONS];
    struct option table[CLI_MAX_OPTIONS + 1] = {0};
    size_t count = cli_options_of(command, options);
    for (size_t i = 0; i < count; i++) {
        /* Distinct values, or getopt would take an ambiguous prefix for the first it fits. */
        table[i] = (struct option){options[i].name, options[i].value != NULL, NULL, -2 - (int)i};
    }

    opterr = 0;
    for (int verdict; (verdict = getopt_long(argc, argv, ":h", table, NULL)) != -1;) {
        if (verdict == '?' || verdict == ':') {
            return refuse_word(args, verdict, argv[optind - 1]);
        }
        const cli_option *option = &options[verdict == 'h' ? count - 1 : (size_t)(-2 - verdict)];
        if (option->value != NULL && !option->repeats && cli_given(args, option->name)) {
            return cli_usage(args, "--%s is given twice", option->name);
        }
        args->settings[args->setting_count++] =
            (cli_setting){option->name, option->value != NULL ? optarg : "true"};
    }
    args->operands = &argv[optind];
    args->operand_count = (size_t)(argc - optind);
    return cli_given(args, "help") ? CLI_OK : check_operands(command, args);
}

const char *cli_next_value(const cli_args *args, const char *name, size_t *cursor) {
    while (*cursor < args->setting_count) {
        const cli_setting *setting = &args->settings[(*cursor)++];
        if (strcmp(setting->name, name) == 0) {
            return setting->value;
        }
    }
    return NULL;
}

const char *cli_value(const cli_args *args, const char *name) {
    size_t cursor = 0;
    return cli_next_value(args, name, &cursor);
}

bool cli_given(const cli_args *args, const char *name) {
    return cli_value(args, name) != NULL;
}

bool cli_number(const cli_args *args, const char *name, uint64_t min, uint64_t max,
                uint64_t *value) {
    const char *text = cli_value(args, name);
    if (text != NULL && (!text_to_number(text, strlen(text), max, value) || *value < min)) {
        cli_usage(args, "--%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                  name, min, max, text);
        return false;
    }
    return true;
}

bool cli_decimal(const cli_args *args, const char *name, double min, double max, double *value) {
    const char *text = cli_value(args, name);
    if (text == NULL) {
        return true;
    }
    char *end;
    *value = strtod(text, &end);
    if (end == text || *end != '\0' || !(*value >= min && *value <= max)) {
        cli_usage(args, "--%s must be a number from %g to %g, not '%s'", name, min, max, text);
        return false;
    }
    return true;
}
