#include "yaml/comment.h"

#include <stdbool.h>
#include <string.h>

const char *comment_in_line(const char *line) {
    char quote = '\0';
    for (const char *c = line; *c; c++) {
        bool starts_word = c == line || strchr(" \t[{,", c[-1]);
        if (quote && c[1] && (quote == '"' ? *c == '\\' : *c == '\'' && c[1] == '\''))
            c++;
        else if (quote && *c == quote)
            quote = '\0';
        else if (!quote && starts_word && (*c == '"' || *c == '\''))
            quote = *c;
        else if (!quote && *c == '#' && (c == line || c[-1] == ' ' || c[-1] == '\t'))
            return c;
    }
    return "";
}
