/* The yardstick for a cold check: libyaml merely parsing the files named on standard input. */
#include <stdio.h>
#include <string.h>
#include <yaml.h>

static int parse(FILE *file) {
    yaml_parser_t parser;
    yaml_event_t event;
    int parsed = yaml_parser_initialize(&parser);
    yaml_parser_set_input_file(&parser, file);
    for (int more = 1; more && parsed && (parsed = yaml_parser_parse(&parser, &event));) {
        more = event.type != YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return parsed;
}

int main(void) {
    for (char path[4096]; fgets(path, sizeof path, stdin);) {
        path[strcspn(path, "\n")] = '\0';
        FILE *file = fopen(path, "r");
        int parsed = file && parse(file);
        if (file)
            fclose(file);
        if (!parsed) {
            fprintf(stderr, "cannot parse %s\n", path);
            return 1;
        }
    }
    return 0;
}
