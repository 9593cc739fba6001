#include "render/fan_out.h"

#include <sys/param.h>

#include "base/attempt.h"
#include "base/limits.h"

enum { SAMPLE = 8 };

typedef struct {
    int64_t expected, rendered;
    int64_t least_objects, least_bytes;
} Builders;

static Builders *builders_of(FanOut *fan_out, const Owner *owner) {
    const char *key = str_concat(fan_out->arena, WORDS(owner->source, " ", owner->path));
    Builders *builders = map_get(&fan_out->by_directory, key);
    if (!builders) {
        builders = NEW(fan_out->arena, Builders);
        builders->least_objects = builders->least_bytes = INT64_MAX;
        map_put(fan_out->arena, &fan_out->by_directory, key, builders);
    }
    return builders;
}

void fan_out_expect(FanOut *fan_out, const Owner *owner) {
    builders_of(fan_out, owner)->expected++;
}

void fan_out_check(FanOut *fan_out, const Owner *owner, int64_t bytes) {
    Builders *builders = builders_of(fan_out, owner);
    builders->least_objects = MIN(builders->least_objects, (int64_t)owner->inventory->objects.len);
    builders->least_bytes = MIN(builders->least_bytes, bytes);
    if (++builders->rendered < SAMPLE)
        return;
    long long count = builders->expected;
    attempt_progress(owner->definition->at.file);
    if (count * builders->least_objects > limits.objects)
        abandon(ERROR_LIMIT, "%lld %ss build ./%.200s, which makes more than %lld objects (limits.objects)",
                count, owner->reconciler->kind, owner->path, (long long)limits.objects);
    if (count * builders->least_bytes > limits.memory)
        abandon(ERROR_LIMIT, "%lld %ss build ./%.200s, which needs more than %lld MB (limits.memory)", count,
                owner->reconciler->kind, owner->path, (long long)limits.memory >> 20);
}
