#include "manuals.h"

#include <string.h>

static void write_text(FILE *out, const char *text) {
    for (bool line_start = true; *text != '\0'; line_start = *text++ == '\n') {
        if (line_start && (*text == '.' || *text == '\'')) {
            fputs("\\&", out);
        }
        if (*text == '-' || *text == '\\') {
            fputs(*text == '-' ? "\\-" : "\\e", out);
        } else {
            fputc(*text, out);
        }
    }
}

static void write_line(FILE *out, const char *before, const char *text) {
    fputs(before, out);
    write_text(out, text);
    if (text[0] == '\0' || text[strlen(text) - 1] != '\n') {
        fputc('\n', out);
    }
}

/* These are laid out for --help already, tables included. */
static void write_verbatim(FILE *out, const char *heading, const char *text) {
    if (text != NULL) {
        fprintf(out, "%s\n.nf\n", heading);
        write_line(out, "", text);
        fputs(".fi\n", out);
    }
}

static void write_command(FILE *out, const cli_command *command, const char *path) {
    fprintf(out, ".SS %s\n", path);
    write_line(out, "", command->summary);
    if (command->run != NULL) {
        fprintf(out, ".PP\n.B %s\n", path);
        write_line(out, "[OPTION...] ", command->operands ? command->operands : "");
    }
    write_verbatim(out, ".PP", command->details);
    cli_option options[CLI_MAX_OPTIONS];
    size_t count = command->run == NULL ? 0 : cli_options_of(command, options);
    for (size_t i = 0; i < count; i++) {
        fputs(".TP\n\\fB\\-\\-", out);
        write_text(out, options[i].name);
        fprintf(out, "\\fR \\fI%s\\fR\n", options[i].value ? options[i].value : "");
        write_line(out, "", options[i].help);
    }
    write_verbatim(out, ".PP\nExamples:", command->examples);
}

static void write_overview(FILE *out) {
    fputs(".SH COMMANDS\n", out);
    const cli_command *command;
    for (size_t i = 0; (command = cli_subcommand(&cli_root, i)) != NULL; i++) {
        fprintf(out, ".TP\n.BR rondo\\-%s (1)\n", command->name);
        write_line(out, "", command->summary);
    }
    write_verbatim(out, ".SH DESCRIPTION", cli_root.details);
    write_verbatim(out, ".SH EXAMPLES", cli_root.examples);
}

void write_man_page(FILE *out, const cli_command *command) {
    bool is_root = command == &cli_root;
    const char *dash = is_root ? "" : "\\-";
    const char *name = is_root ? "" : command->name;
    char path[64];
    snprintf(path, sizeof path, "rondo%s%s", is_root ? "" : " ", name);
    fprintf(out, ".TH rondo%s%s 1 \"\" \"rondo %s\"\n", dash, name, rondo_version());
    fprintf(out, ".SH NAME\nrondo%s%s", dash, name);
    write_line(out, " \\- ", command->summary);
    fprintf(out, ".SH SYNOPSIS\n.B %s\n%s[OPTION...] [ARGUMENT...]\n", path,
            command->run == NULL ? "COMMAND " : "");
    if (is_root) {
        write_overview(out);
        return;
    }
    fputs(".SH DESCRIPTION\n", out);
    visit_commands(out, command, path, write_command);
    fputs(".SH SEE ALSO\n.BR rondo (1)\n", out);
}
