#include "manuals.h"

#include <rondo/formats.h>
#include <rondo/hash.h>

#include <string.h>

static const char *hash_name(size_t number) {
    return number < RONDO_HASH_KINDS ? rondo_hash_name((rondo_hash_kind)number) : NULL;
}

static const char *state_name(size_t number) {
    return number <= RONDO_DOWN ? rondo_state_name((rondo_state)number) : NULL;
}

/* The words that an option's value can be, if they are known, each after a space. */
static void write_choices(FILE *out, const char *value) {
    static const struct {
        const char *value;
        const char *(*name)(size_t number);
    } lists[] = {{"SCHEME", rondo_scheme_name},
                 {"FORMAT", rondo_format_name},
                 {"HASH", hash_name},
                 {"STATE", state_name}};
    for (size_t list = 0; list < sizeof lists / sizeof *lists; list++) {
        for (size_t i = 0; strcmp(value, lists[list].value) == 0 && lists[list].name(i); i++) {
            fprintf(out, " %s", lists[list].name(i));
        }
    }
    for (size_t at = 0; strchr(value, '|') != NULL && value[at] != '\0'; at++) {
        fprintf(out, "%s%c", at == 0 ? " " : "", value[at] == '|' ? ' ' : value[at]);
    }
}

static bool is_path(const char *value) {
    return strstr(value, "FILE") != NULL || strstr(value, "DIR") != NULL;
}

/* ---- bash: given no words, the shell falls back on file names ---- */

static void write_bash_case(FILE *out, const cli_command *command, const char *path) {
    if (command->run == NULL) {
        fprintf(out, "    '%s') words='--help", path);
        const cli_command *child;
        for (size_t i = 0; (child = cli_subcommand(command, i)) != NULL; i++) {
            fprintf(out, " %s", child->name);
        }
        fputs("' ;;\n", out);
        return;
    }
    cli_option options[CLI_MAX_OPTIONS];
    size_t count = cli_options_of(command, options);
    fprintf(out, "    '%s' | '%s '*)\n        case $previous in\n", path, path);
    for (size_t i = 0; i < count; i++) {
        if (options[i].value != NULL) {
            fprintf(out, "        --%s) words='", options[i].name);
            write_choices(out, options[i].value);
            fputs("' ;;\n", out);
        }
    }
    fputs("        *) [[ $current != -* ]] || words='", out);
    for (size_t i = 0; i < count; i++) {
        fprintf(out, " --%s", options[i].name);
    }
    fputs("' ;;\n        esac ;;\n", out);
}

void write_bash_completion(FILE *out) {
    fputs("# shellcheck shell=bash\n"
          "_rondo() {\n"
          "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
          "    local typed=(rondo \"${COMP_WORDS[@]:1:COMP_CWORD-1}\") words=\n"
          "    case ${typed[*]} in\n",
          out);
    visit_commands(out, &cli_root, "rondo", write_bash_case);
    fputs("    esac\n"
          "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
          "}\n"
          "complete -o default -F _rondo rondo\n",
          out);
}

/* ---- zsh ---- */

/* For the inside of single quotes, in a spec where brackets and colons have meanings. */
static void write_zsh_text(FILE *out, const char *text) {
    for (; *text != '\0'; text++) {
        if (*text == '\'') {
            fputs("'\\''", out);
        } else {
            fprintf(out, "%s%c", strchr("[]:\\", *text) != NULL ? "\\" : "", *text);
        }
    }
}

static void write_zsh_option(FILE *out, const cli_option *option) {
    fprintf(out, "            '%s--%s%s[", option->repeats ? "*" : "", option->name,
            option->value != NULL ? "=" : "");
    write_zsh_text(out, option->help);
    fputc(']', out);
    if (option->value != NULL) {
        fputc(':', out);
        write_zsh_text(out, option->value);
        fputs(is_path(option->value) ? ":_files" : ":(", out);
        write_choices(out, option->value);
        fputs(is_path(option->value) ? "" : ")", out);
    }
    fputs("' \\\n", out);
}

static void write_zsh_case(FILE *out, const cli_command *command, const char *path) {
    if (command->run == NULL) {
        fprintf(out, "    '%s')\n        commands=(\n", path);
        const cli_command *child;
        for (size_t i = 0; (child = cli_subcommand(command, i)) != NULL; i++) {
            fprintf(out, "            '%s:", child->name);
            write_zsh_text(out, child->summary);
            fputs("'\n", out);
        }
        fputs("        )\n        _describe command commands ;;\n", out);
        return;
    }
    size_t depth = 0;
    for (const char *at = path; *at != '\0'; at++) {
        depth += *at == ' ';
    }
    fprintf(out, "    '%s' | '%s '*)\n", path, path);
    fprintf(out, "        shift %zu words\n        (( CURRENT -= %zu ))\n", depth, depth);
    fputs("        _arguments -S \\\n", out);
    cli_option options[CLI_MAX_OPTIONS];
    size_t count = cli_options_of(command, options);
    for (size_t i = 0; i < count; i++) {
        write_zsh_option(out, &options[i]);
    }
    fputs("            '*:argument:_files' ;;\n", out);
}

void write_zsh_completion(FILE *out) {
    fputs("#compdef rondo\n"
          "local -a commands typed\n"
          "typed=(rondo ${words[2,CURRENT-1]})\n"
          "case \"${typed[*]}\" in\n",
          out);
    visit_commands(out, &cli_root, "rondo", write_zsh_case);
    fputs("esac\n", out);
}
