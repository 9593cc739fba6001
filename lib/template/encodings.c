/* Sprig's functions of JSON, base 64 and 32, digests and URLs. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include <ctype.h>
#include <openssl/sha.h>
#include <zlib.h>

#include "template/convert.h"
#include "template/format.h"
#include "template/function.h"
#include "yaml/write.h"

enum { MUST = 1, PRETTY = 2, RAW = 4 };

static void new_line(Buf *out, size_t depth) {
    buf_add_char(out, '\n');
    buf_repeat(out, ' ', 2 * depth);
}

/* Compact JSON, indented or without the escapes that are for HTML. */
static TemplateValue restyled(Arena *arena, const char *json, int style) {
    Buf out = buf_new(arena);
    size_t depth = 0;
    bool quoted = false;
    for (const char *at = json; *at; at++) {
        if (style & RAW &&
            (str_starts(at, "\\u003c") || str_starts(at, "\\u003e") || str_starts(at, "\\u0026"))) {
            buf_add_char(&out, at[5] == 'c' ? '<' : at[5] == 'e' ? '>' : '&');
            at += 5;
            continue;
        }
        bool shapes = style & PRETTY && !quoted, opens = *at == '{' || *at == '[';
        if (*at == '\\' || (!quoted && opens && at[1] == *at + 2)) {
            buf_add(&out, at++, 2);
            continue;
        }
        if (shapes && (*at == '}' || *at == ']'))
            new_line(&out, --depth);
        buf_add_char(&out, *at);
        quoted ^= *at == '"';
        if (shapes && (opens || *at == ','))
            new_line(&out, depth += opens);
        buf_add(&out, " ", shapes && *at == ':');
    }
    return value_of_bytes(buf_bytes(&out));
}

static TemplateValue to_json(const TemplateCall *call) {
    int style = call->function->variant;
    Arena *scratch = arena_new(call->arena, "template's JSON");
    const Node *node = value_to_node(scratch, call->arg[0]);
    if (!node && style & MUST)
        template_fail(call->run, "JSON has no such number");
    Buf out = buf_new(scratch);
    if (node)
        node_write_json(&out, node);
    TemplateValue json = style & (PRETTY | RAW) ? restyled(call->arena, out.data, style)
                                                : value_copy_string(call->arena, out.data, out.len);
    arena_free(scratch);
    return json;
}

static TemplateValue from_json(const TemplateCall *call) {
    TemplateValue value;
    if (!value_read_json(call->arena, value_bytes(call->arg[0]), &value) && call->function->variant)
        template_fail(call->run, "the text is not JSON");
    return value;
}

static const char base64_alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
                  base32_alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

static TemplateValue to_base64(const TemplateCall *call) {
    return value_string(base64_encode(call->arena, value_bytes(call->arg[0])));
}

/* Sprig gives Go's error in place of the data, and templates test for its first words. */
static TemplateValue from_base64(const TemplateCall *call) {
    TemplateValue text = call->arg[0];
    Bytes data;
    if (strlen(text.text) == text.len && base64_decode(call->arena, text.text, &data))
        return value_of_bytes(data);
    size_t at = 0, digits = 0;
    for (; text.text[at] && (strchr(base64_alphabet, text.text[at]) || strchr("\r\n", text.text[at])); at++)
        digits += !strchr("\r\n", text.text[at]);
    if (at == text.len)
        at -= digits % 4;
    else if (text.text[at] == '=' && digits % 4 >= 2)
        at += digits % 4 == 3 || !text.text[at + 1] ? 1 : text.text[at + 1] == '=' ? 2 : 0;
    return value_string(str_format(call->arena, "illegal base64 data at input byte %zu", at));
}

static TemplateValue to_base32(const TemplateCall *call) {
    TemplateValue data = call->arg[0];
    Buf out = buf_new(call->arena);
    for (size_t bit = 0; bit < (size_t)data.len * 8; bit += 5) {
        unsigned pair = (unsigned char)data.text[bit / 8] << 8 | (unsigned char)data.text[bit / 8 + 1];
        buf_add_char(&out, base32_alphabet[pair >> (11 - bit % 8) & 31]);
    }
    buf_repeat(&out, '=', (8 - out.len % 8) % 8);
    return value_of_bytes(buf_bytes(&out));
}

static TemplateValue from_base32(const TemplateCall *call) {
    TemplateValue text = call->arg[0];
    size_t digits = strspn(text.text, base32_alphabet), padding = strspn(text.text + digits, "=");
    if (digits + padding != text.len || text.len % 8 || padding > 6 || padding == 2 || padding == 5)
        return template_unknown(call->run, "b32dec", value_string("illegal base32 data"));
    Buf out = buf_new(call->arena);
    unsigned held = 0, bits = 0;
    for (size_t i = 0; i < digits; i++) {
        held = held << 5 | (unsigned)(strchr(base32_alphabet, text.text[i]) - base32_alphabet);
        if ((bits += 5) >= 8)
            buf_add_char(&out, (char)(held >> (bits -= 8)));
    }
    return value_of_bytes(buf_bytes(&out));
}

/* By the size of the digest. The one-call forms of these go through OpenSSL's slow start. */
static TemplateValue digest(const TemplateCall *call) {
    Bytes data = value_bytes(call->arg[0]);
    unsigned char hash[SHA512_DIGEST_LENGTH];
    if (call->function->variant == SHA256_DIGEST_LENGTH) {
        sha256(data, hash);
    } else if (call->function->variant == SHA_DIGEST_LENGTH) {
        SHA_CTX state;
        SHA1_Init(&state);
        SHA1_Update(&state, data.data, data.len);
        SHA1_Final(hash, &state);
    } else {
        SHA512_CTX state;
        SHA512_Init(&state);
        SHA512_Update(&state, data.data, data.len);
        SHA512_Final(hash, &state);
    }
    return value_string(hex_encode(call->arena, hash, (size_t)call->function->variant));
}

static TemplateValue checksum(const TemplateCall *call) {
    return value_string(
        str_format(call->arena, "%lu", adler32(1, (const Bytef *)call->arg[0].text, call->arg[0].len)));
}

#define URL_PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~"

/* Removes what follows the first `mark` from `text`, and returns it. */
static const char *cut_at(char *text, char mark) {
    char *found = strchr(text, mark);
    if (found)
        *found = '\0';
    return found ? found + 1 : "";
}

static bool consists_of(const char *text, const char *bytes) {
    return !text[strspn(text, bytes)];
}

/* A URL that needs escapes, or that Go may refuse, gives an unknown result. */
static TemplateValue parse_url(const TemplateCall *call) {
    char *rest = str_copy(call->arena, call->arg[0].text);
    const char *fragment = cut_at(rest, '#'), *query = cut_at(rest, '?'), *scheme = "", *user = "",
               *host = "";
    size_t len = strspn(rest, URL_PLAIN "+");
    if (isalpha((unsigned char)*rest) && rest[len] == ':' && strcspn(rest, "_~") > len) {
        scheme = str_lower(call->arena, str_copy_n(call->arena, rest, len));
        rest += len + 1;
    }
    bool opaque = *scheme && *rest != '/', plain = *scheme || strcspn(rest, ":") >= strcspn(rest, "/");
    if (str_starts(rest, "//") && (*scheme || rest[2] != '/')) {
        char *authority = str_copy_n(call->arena, rest + 2, strcspn(rest + 2, "/"));
        rest += 2 + strlen(authority);
        user = strchr(authority, '@') ? authority : "";
        host = *user ? cut_at(authority, '@') : authority;
    }
    char *hostname = str_copy(call->arena, host);
    plain &= consists_of(cut_at(hostname, ':'), "0123456789") && consists_of(hostname, URL_PLAIN "*") &&
             consists_of(user, URL_PLAIN ":") && strchr(user, ':') == strrchr(user, ':');
    for (size_t i = 0; i < call->arg[0].len; i++)
        plain &= call->arg[0].text[i] >= ' ' && call->arg[0].text[i] < 0x7f;
    plain &= !strchr(rest, '%') && !strchr(fragment, '%');
    const char *const fields[][2] = {{"scheme", scheme},     {"host", host},
                                     {"hostname", hostname}, {"path", opaque ? "" : rest},
                                     {"query", query},       {"opaque", opaque ? rest : ""},
                                     {"fragment", fragment}, {"userinfo", user}};
    TemplateValue url = value_new_map(call->arena, NULL);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        value_put(call->arena, url, fields[i][0], value_string(fields[i][1]));
    return plain ? url : template_unknown(call->run, "urlParse", url);
}

static const char *url_part(const TemplateCall *call, const char *key) {
    const TemplateValue *part = dict_find(call->arg[0].dict, dict_key(bytes_of(key)));
    if (part && !value_is_string(*part))
        template_fail(call->run, "%s has to be a string", key);
    return part ? part->text : "";
}

static TemplateValue join_url(const TemplateCall *call) {
    const char *scheme = url_part(call, "scheme"), *host = url_part(call, "host"),
               *path = url_part(call, "path"), *query = url_part(call, "query"),
               *opaque = url_part(call, "opaque"), *fragment = url_part(call, "fragment"),
               *user = url_part(call, "userinfo");
    bool has_authority = *host || *user || (*scheme && *path);
    const char *middle =
        str_concat(call->arena, WORDS(has_authority ? "//" : "", user, *user ? "@" : "", host,
                                      *host && *path && *path != '/' ? "/" : "", path));
    TemplateValue url = value_string(
        str_concat(call->arena, WORDS(scheme, *scheme ? ":" : "", str_or(opaque, middle), *query ? "?" : "",
                                      query, *fragment ? "#" : "", fragment)));
    bool plain = consists_of(host, URL_PLAIN ":*") && consists_of(user, URL_PLAIN ":") &&
                 strchr(user, ':') == strrchr(user, ':') &&
                 consists_of(path, has_authority ? URL_PLAIN "/$&+,:;=@" : URL_PLAIN "/") &&
                 consists_of(fragment, URL_PLAIN "/");
    return plain ? url : template_unknown(call->run, "urlJoin", url);
}

const TemplateFunction encoding_functions[] = {
    {"toJson", "a", to_json, FLOW_ALL, 0},
    {"mustToJson", "a", to_json, FLOW_ALL, MUST},
    {"toPrettyJson", "a", to_json, FLOW_ALL, PRETTY},
    {"mustToPrettyJson", "a", to_json, FLOW_ALL, MUST | PRETTY},
    {"toRawJson", "a", to_json, FLOW_ALL, MUST | RAW},
    {"mustToRawJson", "a", to_json, FLOW_ALL, MUST | RAW},
    {"fromJson", "s", from_json, FLOW_ALL, 0},
    {"mustFromJson", "s", from_json, FLOW_ALL, MUST},
    {"b64enc", "s", to_base64, FLOW_ALL, 0},
    {"b64dec", "s", from_base64, FLOW_ALL, 0},
    {"b32enc", "s", to_base32, FLOW_ALL, 0},
    {"b32dec", "s", from_base32, FLOW_ALL, 0},
    {"sha1sum", "s", digest, FLOW_ALL, SHA_DIGEST_LENGTH},
    {"sha256sum", "s", digest, FLOW_ALL, SHA256_DIGEST_LENGTH},
    {"sha512sum", "s", digest, FLOW_ALL, SHA512_DIGEST_LENGTH},
    {"adler32sum", "s", checksum, FLOW_ALL, 0},
    {"urlParse", "s", parse_url, FLOW_ALL, 0},
    {"urlJoin", "m", join_url, FLOW_ALL, 0},
    {0},
};
