#include "base/library.h"

#include <dlfcn.h>

bool library_load(const char *file, const char *const *names, void *table, Error *err) {
    void *library = dlopen(file, RTLD_NOW);
    for (size_t i = 0; library && names[i]; i++) {
        void *function = dlsym(library, names[i]);
        if (!function)
            return fail(err, "%s lacks the function %s", file, names[i]);
        memcpy((char *)table + i * sizeof function, (const void *)&function, sizeof function);
    }
    return library || fail(err, "cannot load %s", dlerror());
}
