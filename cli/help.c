#include "cli/help.h"

#include "cli/arguments.h"

enum { WIDTH = 80, OPTION_COLUMN = 24 };

/* Fills lines from `column` on, and keeps the text's own line breaks. */
static void add_filled(Buf *out, const char *text, size_t column) {
    for (size_t at = column; *text;) {
        size_t len = strcspn(text, " \n");
        if (*text == '\n' || (at > column && at + len > WIDTH)) {
            buf_truncate(out, out->len - (at > column && out->data[out->len - 1] == ' '));
            buf_add_char(out, '\n');
            buf_repeat(out, ' ', at = column);
            text += *text == '\n';
            continue;
        }
        len += text[len] == ' ';
        buf_add(out, text, len);
        at += len;
        text += len;
    }
    buf_add_char(out, '\n');
}

static void add_options(Buf *out, const Option *options) {
    for (const Option *option = options; option && option->name; option++) {
        const char *form =
            str_format(out->arena, "  %s %s", option_spelling(out->arena, option), str_or(option->value, ""));
        if (strlen(form) + 2 > OPTION_COLUMN)
            buf_printf(out, "%s\n%*s", form, OPTION_COLUMN, "");
        else
            buf_printf(out, "%-*s", OPTION_COLUMN, form);
        add_filled(out, option->help, OPTION_COLUMN);
    }
}

void help_overview(Buf *out, const Command *const *commands) {
    buf_add_str(out, "usage: custody COMMAND [OPTION...] [ARGUMENT...]\n\n"
                     "Renders what Flux would apply, and refuses the pushes that would hurt.\n\nCommands:\n");
    for (; *commands; commands++)
        buf_printf(out, "  %-11s%s\n", (*commands)->name, (*commands)->summary);
    buf_add_str(out, "\nOptions of every command:\n");
    add_options(out, common_options);
    buf_add_str(out, "\nExit status: 0 accepted or done, 1 rejected or not buildable, 2 could not run.\n\n"
                     "Example:\n  custody install -C /srv/git/fleet.git\n  custody check --help\n");
}

void help_command(Buf *out, const Command *command) {
    buf_printf(out, "usage: custody %s [OPTION...]%s%s\n\n", command->name, command->arguments ? " " : "",
               str_or(command->arguments, ""));
    add_filled(out, command->description, 0);
    buf_add_str(out, "\nOptions:\n");
    add_options(out, command->options);
    add_options(out, common_options);
    buf_printf(out, "\nExample:\n  %s\n",
               str_replace(out->arena, str_trim(out->arena, command->example), "\n", "\n  "));
}
