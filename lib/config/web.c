#include "config/web.h"

#include <arpa/inet.h>
#include <inttypes.h>

#include "base/url.h"
#include "config/repositories.h"

enum { IPV4_BITS = 32, IPV6_BITS = 128 };

bool network_parse(Arena *arena, const char *text, Network *network) {
    const char *slash = strchrnul(text, '/'), *host = str_copy_n(arena, text, (size_t)(slash - text));
    bool is_ipv4 = !strchr(host, ':');
    int64_t most = is_ipv4 ? IPV4_BITS : IPV6_BITS, bits = most;
    if (*slash && (!str_to_int(slash + 1, &bits) || bits < 0 || bits > most))
        return false;
    network->bits = (int)(IPV6_BITS - most + bits);
    return inet_pton(AF_INET6, is_ipv4 ? str_format(arena, "::ffff:%s", host) : host, network->address) == 1;
}

bool network_contains(const Network *network, const Network *host) {
    for (int bit = 0; bit < network->bits; bit++)
        if ((network->address[bit / 8] ^ host->address[bit / 8]) & (0x80 >> (bit % 8)))
            return false;
    return true;
}

static void read_auth(ConfigReader *reader, const Node *section, WebConfig *web) {
    if (node_is_nil(section))
        return;
    reader_keys(reader, section, "web.auth", WORDS("password_file", "header", "proxies"));
    web->password_file = reader_path(reader, section, "password_file");
    web->header = reader_text(reader, section, "header");
    Strings proxies = reader_strings(reader, section, "proxies");
    if (!web->password_file == !web->header || !web->header != !proxies.len)
        reader_fail(reader, section, "web.auth needs either password_file, or header and proxies");
    vec_each (text, &proxies) {
        Network network = {0};
        if (!network_parse(reader->arena, text, &network))
            reader_fail(reader, node_get(section, "proxies"),
                        "'%s' is no IP address or network; write it like 127.0.0.1 or 10.0.0.0/24", text);
        vec_push(reader->arena, &web->proxies, network);
    }
}

const WebConfig *web_config_read(ConfigReader *reader, const Node *section) {
    reader_keys(reader, section, "web", WORDS("url", "listen", "auth"));
    WebConfig *web = NEW(reader->arena, WebConfig);
    web->url = reader_web_url(reader, section, "url");
    if (web->url && strpbrk(web->url, "?#"))
        reader_fail(reader, node_get(section, "url"), "web.url can have a path, but no '?' or '#'");
    while (web->url && str_ends(web->url, "/"))
        web->url = str_copy_n(reader->arena, web->url, strlen(web->url) - 1);
    web->listen = reader_text(reader, section, "listen");
    read_auth(reader, node_get(section, "auth"), web);
    return web;
}

static const char *page_url(Arena *arena, const Config *config, const char *git_dir, const char *page) {
    if (!config->web->url)
        return NULL;
    Strings all = config_repositories(arena, config);
    return str_format(arena, "%s/r/%s/%s", config->web->url,
                      url_escape(arena, repository_name(arena, git_dir, &all), "/"), page);
}

const char *web_push_url(Arena *arena, const Config *config, const char *git_dir, int64_t push) {
    return page_url(arena, config, git_dir, str_format(arena, "pushes/%" PRId64, push));
}

const char *web_commit_url(Arena *arena, const Config *config, const char *git_dir, const char *commit) {
    return page_url(arena, config, git_dir, str_format(arena, "commits/%s", commit));
}
