/* Sprig's functions whose results git cannot know: random values, the time, keys and certificates.
 * Each gives a stand-in of the right shape, which is the same in every render of a template. None is
 * fit for use as a password or a key. */
#include <time.h>

#include "template/function.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

static char *drawn(const TemplateCall *call, const char *alphabet, int64_t count) {
    size_t len = count < 0 ? 0 : (size_t)count, choices = strlen(alphabet);
    char *text = arena_alloc(call->arena, len + 1);
    for (size_t i = 0; i < len; i++) {
        call->run->random = call->run->random * 6364136223846793005U + 1442695040888963407U;
        text[i] = alphabet[(call->run->random >> 33) % choices];
    }
    /* A stand-in must stay a string when it is written without quotes. */
    if (len && choices > strlen(DIGITS))
        *text = alphabet[0];
    return text;
}

static TemplateValue random_text(const TemplateCall *call) {
    static const char *const alphabets[] = {LETTERS, LETTERS DIGITS, DIGITS};
    return value_string(drawn(call, alphabets[call->function->variant], call->arg[0].integer));
}

static TemplateValue random_bytes(const TemplateCall *call) {
    return value_string(base64_encode(call->arena, bytes_of(drawn(call, LETTERS, call->arg[0].integer))));
}

static TemplateValue first_argument(const TemplateCall *call) {
    return call->arg[0];
}

static TemplateValue uuid(const TemplateCall *call) {
    char *text = drawn(call, "abcdef" DIGITS, 36);
    text[8] = text[13] = text[18] = text[23] = '-';
    text[14] = '4';
    text[19] = '8';
    return value_string(text);
}

static TemplateValue password_hash(const TemplateCall *call) {
    const char *hash = str_format(call->arena, "$2a$10$%s", drawn(call, LETTERS DIGITS, 53));
    return value_string(call->count == 2 ? str_format(call->arena, "%s:%s", call->arg[0].text, hash) : hash);
}

static TemplateValue pem(const TemplateCall *call, const char *label) {
    return value_string(str_format(call->arena, "-----BEGIN %s-----\n%s\n-----END %s-----\n", label,
                                   base64_encode(call->arena, bytes_of("a stand-in made by custody")),
                                   label));
}

static TemplateValue private_key(const TemplateCall *call) {
    return pem(call, "PRIVATE KEY");
}

static const TemplateType certificate_type = {
    .name = "sprig.certificate", .kind = "struct", .fields = WORDS("Cert", "Key")};

static TemplateValue certificate(const TemplateCall *call) {
    return value_new_struct(call->arena, &certificate_type,
                            (TemplateValue[]){pem(call, "CERTIFICATE"), private_key(call)});
}

static TemplateValue custom_certificate(const TemplateCall *call) {
    Bytes parts[2];
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (!base64_decode(call->arena, call->arg[i].text, &parts[i]))
            template_fail(call->run, "the %s is not in base 64", i ? "key" : "certificate");
    return value_new_struct(call->arena, &certificate_type,
                            (TemplateValue[]){value_of_bytes(parts[0]), value_of_bytes(parts[1])});
}

/* Now, in UTC, by the common parts of one of Go's layouts. */
static TemplateValue written_now(const TemplateCall *call, const char *layout) {
    static const char *const parts[][2] = {
        {"January", "%B"}, {"Jan", "%b"},   {"Monday", "%A"}, {"Mon", "%a"},        {"MST", "UTC"},
        {"2006", "%Y"},    {"Z07:00", "Z"}, {"Z0700", "Z"},   {"-07:00", "+00:00"}, {"-0700", "+0000"},
        {"01", "%m"},      {"02", "%d"},    {"03", "%I"},     {"04", "%M"},         {"05", "%S"},
        {"06", "%y"},      {"15", "%H"},    {"PM", "%p"},     {"%", "%%"}};
    time_t now = (time_t)(call->run->now / SECONDS(1));
    struct tm moment;
    gmtime_r(&now, &moment);
    Buf out = buf_new(call->arena);
    while (*layout) {
        size_t i = 0;
        while (i < COUNT_OF(parts) && !str_starts(layout, parts[i][0]))
            i++;
        char text[16] = {*layout};
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
        buf_add(&out, text, i < COUNT_OF(parts) ? strftime(text, sizeof text, parts[i][1], &moment) : 1);
        layout += i < COUNT_OF(parts) ? strlen(parts[i][0]) : 1;
    }
    return value_of_bytes(buf_bytes(&out));
}

static TemplateValue date(const TemplateCall *call) {
    return written_now(call, call->function->variant ? "2006-01-02" : call->arg[0].text);
}

static const TemplateType time_type = {
    "time.Time",
    "struct",
    WORDS("String", "Unix"),
    (const TemplateFunction[]){{"Format", "s", date, FLOW_UNKNOWN, 0}, {0}},
    .has_string = true,
    .is_text_in_json = true};

static TemplateValue moment(const TemplateCall *call) {
    return value_new_struct(call->arena, &time_type,
                            (TemplateValue[]){written_now(call, "2006-01-02 15:04:05 -0700 MST"),
                                              value_int64(call->run->now / SECONDS(1))});
}

static TemplateValue unix_time(const TemplateCall *call) {
    return value_string(str_format(call->arena, "%lld", (long long)(call->run->now / SECONDS(1))));
}

static TemplateValue no_time(const TemplateCall *call) {
    (void)call;
    return value_string("0s");
}

const TemplateFunction chance_functions[] = {
    {"randAlpha", "i", random_text, FLOW_UNKNOWN, 0},
    {"randAlphaNum", "i", random_text, FLOW_UNKNOWN, 1},
    {"randAscii", "i", random_text, FLOW_UNKNOWN, 1},
    {"randNumeric", "i", random_text, FLOW_UNKNOWN, 2},
    {"randBytes", "i", random_bytes, FLOW_UNKNOWN, 0},
    {"randInt", "ii", first_argument, FLOW_UNKNOWN, 0},
    {"shuffle", "s", first_argument, FLOW_UNKNOWN, 0},
    {"uuidv4", "", uuid, FLOW_UNKNOWN, 0},
    {"bcrypt", "s", password_hash, FLOW_UNKNOWN, 0},
    {"htpasswd", "ss", password_hash, FLOW_UNKNOWN, 0},
    {"genPrivateKey", "s", private_key, FLOW_UNKNOWN, 0},
    {"genCA", "si", certificate, FLOW_UNKNOWN, 0},
    {"genCAWithKey", "sis", certificate, FLOW_UNKNOWN, 0},
    {"genSelfSignedCert", "saai", certificate, FLOW_UNKNOWN, 0},
    {"genSelfSignedCertWithKey", "saais", certificate, FLOW_UNKNOWN, 0},
    {"genSignedCert", "saaia", certificate, FLOW_UNKNOWN, 0},
    {"genSignedCertWithKey", "saaias", certificate, FLOW_UNKNOWN, 0},
    {"buildCustomCert", "ss", custom_certificate, FLOW_ALL, 0},
    {"now", "", moment, FLOW_UNKNOWN, 0},
    {"date", "sa", date, FLOW_UNKNOWN, false},
    {"dateInZone", "sas", date, FLOW_UNKNOWN, false},
    {"date_in_zone", "sas", date, FLOW_UNKNOWN, false},
    {"htmlDate", "a", date, FLOW_UNKNOWN, true},
    {"htmlDateInZone", "as", date, FLOW_UNKNOWN, true},
    {"dateModify", "sa", moment, FLOW_UNKNOWN, 0},
    {"date_modify", "sa", moment, FLOW_UNKNOWN, 0},
    {"mustDateModify", "sa", moment, FLOW_UNKNOWN, 0},
    {"must_date_modify", "sa", moment, FLOW_UNKNOWN, 0},
    {"toDate", "ss", moment, FLOW_UNKNOWN, 0},
    {"mustToDate", "ss", moment, FLOW_UNKNOWN, 0},
    {"unixEpoch", "a", unix_time, FLOW_UNKNOWN, 0},
    {"ago", "a", no_time, FLOW_UNKNOWN, 0},
    {"getHostByName", "s", NULL, FLOW_ALL, 0},
    {0},
};
