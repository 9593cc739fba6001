#include "flux/render.h"

struct Renderer {
    Store *store;
    const Config *config;
    const Repo *repo;
};

Renderer *renderer_new(Store *store, const Config *config, const Repo *repo) {
    Renderer *renderer = NEW(store_arena(store), Renderer);
    *renderer = (Renderer){store, config, repo};
    return renderer;
}
