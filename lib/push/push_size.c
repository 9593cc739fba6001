#include "push/push_size.h"

#include "base/attempt.h"
#include "base/limits.h"

static bool is_yaml_file(const Entry *entry) {
    return entry && entry->kind == ENTRY_FILE && is_yaml_name(entry->name);
}

void check_push_size(const Snapshot *before, const Snapshot *after) {
    FileChanges changes = snapshot_diff(before, after);
    int64_t total = 0, largest = 0;
    const char *largest_path = NULL;
    vec_each (change, &changes) {
        int64_t size = is_yaml_file(change.after) ? (int64_t)entry_size(change.after) : 0;
        if (size > limits.file_size) /* it is never read */
            continue;
        if (size > largest) {
            largest = size;
            largest_path = change.path;
        }
        if ((total += size) > limits.push_size) {
            attempt_progress(largest_path);
            abandon(ERROR_LIMIT,
                    "the push brings more than %lld bytes of YAML in files such as this (limits.push_size)",
                    (long long)limits.push_size);
        }
    }
}
