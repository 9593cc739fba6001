/* Sprig's derivePassword, which is the Master Password algorithm, and its AES functions. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include <arpa/inet.h>
#include <openssl/aes.h>
#include <openssl/evp.h>

#include "base/attempt.h"
#include "base/hmac.h"
#include "template/function.h"

/* A master key takes 32 MB and a tenth of a second. Passwords from further keys are unknown. */
enum { MOST_MASTER_KEYS = 4, STEPS_PER_MASTER_KEY = 100000, MASTER_KEY_SIZE = 64 };
enum { SCRYPT_COST = 32768, SCRYPT_BLOCK = 8, SCRYPT_LANES = 2, SCRYPT_MEMORY = 40 << 20 };
enum { AES_KEY_SIZE = 32 };

#define VOWELS "aeiou"
#define CONSONANTS "bcdfghjklmnpqrstvwxyz"
#define CAPITAL_VOWELS "AEIOU"
#define CAPITAL_CONSONANTS "BCDFGHJKLMNPQRSTVWXYZ"
#define ALL_LETTERS CAPITAL_VOWELS VOWELS CAPITAL_CONSONANTS CONSONANTS

static const char *characters_of(char class) {
    static const char classes[] = "CcVvanox";
    static const char *const characters[] = {CAPITAL_CONSONANTS,
                                             CONSONANTS,
                                             CAPITAL_VOWELS,
                                             VOWELS,
                                             ALL_LETTERS,
                                             "0123456789",
                                             "@&%?,=[]_:-+*$#!'^~;()/.",
                                             (ALL_LETTERS "0123456789!@#$%^&*()")};
    return characters[strchr(classes, class) - classes];
}

/* Each has a class of characters for each place. There are none for an unknown type. */
static Strings shapes_of(Arena *arena, const char *type) {
    static const char *const types[][2] = {
        {"maximum", "anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno"},
        {"long", "CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno CvccnoCvcvCvcv CvccCvcvnoCvcv CvccCvcvCvcvno "
                 "CvcvnoCvccCvcv CvcvCvccnoCvcv CvcvCvccCvcvno CvcvnoCvcvCvcc CvcvCvcvnoCvcc CvcvCvcvCvccno "
                 "CvccnoCvccCvcv CvccCvccnoCvcv CvccCvccCvcvno CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno "
                 "CvccnoCvcvCvcc CvccCvcvnoCvcc CvccCvcvCvccno"},
        {"medium", "CvcnoCvc CvcCvcno"},
        {"short", "Cvcn"},
        {"basic", "aaanaaan aannaaan aaannaaa"},
        {"pin", "nnnn"},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (str_eq(types[i][0], type))
            return str_split(arena, types[i][1], ' ');
    return (Strings){0};
}

static void add_big_endian(Buf *out, uint32_t number) {
    buf_add(out, &(uint32_t){htonl(number)}, sizeof number);
}

static Buf salted(Arena *arena, TemplateValue name) {
    Buf salt = buf_new(arena);
    buf_add_str(&salt, "com.lyndir.masterpassword");
    add_big_endian(&salt, name.len);
    buf_add(&salt, name.text, name.len);
    return salt;
}

/* NULL if the run has had its share. */
static const char *master_key(const TemplateCall *call, TemplateValue password, TemplateValue user) {
    Map *keys = &call->run->master_keys;
    Arena *arena = call->run->arena;
    const char *name =
        digest_hex(arena, digest_join(digest_of(value_bytes(password)), digest_of(value_bytes(user)), ""));
    if (map_has(keys, name) || keys->len == MOST_MASTER_KEYS || attempt_steps_are_short())
        return map_get(keys, name);
    attempt_steps(STEPS_PER_MASTER_KEY);
    Buf salt = salted(arena, user);
    unsigned char *key = arena_alloc(arena, MASTER_KEY_SIZE);
    if (!EVP_PBE_scrypt(password.text, password.len, (const unsigned char *)salt.data, salt.len, SCRYPT_COST,
                        SCRYPT_BLOCK, SCRYPT_LANES, SCRYPT_MEMORY, key, MASTER_KEY_SIZE))
        key = NULL;
    map_put(arena, keys, name, key);
    return (const char *)key;
}

static TemplateValue derive_password(const TemplateCall *call) {
    Strings shapes = shapes_of(call->arena, call->arg[1].text);
    if (call->arg[0].integer < 0)
        template_fail(call->run, "the counter is negative");
    if (shapes.len == 0)
        return value_string(str_format(call->arena, "cannot find password template %s", call->arg[1].text));
    const char *key = master_key(call, call->arg[2], call->arg[3]);
    if (!key)
        return template_unknown(call->run, call->function->name, value_string(shapes.items[0]));
    Buf site = salted(call->arena, call->arg[4]);
    add_big_endian(&site, (uint32_t)call->arg[0].integer);
    const unsigned char *seed =
        (const unsigned char *)hmac_sha256(call->arena, (Bytes){key, MASTER_KEY_SIZE}, buf_bytes(&site)).data;
    char *password = str_copy(call->arena, shapes.items[seed[0] % shapes.len]);
    for (size_t i = 0; password[i]; i++) {
        const char *characters = characters_of(password[i]);
        password[i] = characters[seed[i + 1] % strlen(characters)];
    }
    return value_string(password);
}

/* In place. `blocks` starts with the initialisation vector, which stays. The key is the password, cut or
 * filled up with zeros. */
static void run_aes(TemplateValue password, Buf *blocks, int direction) {
    unsigned char bytes[AES_KEY_SIZE] = {0}, vector[AES_BLOCK_SIZE];
    unsigned char *text = (unsigned char *)blocks->data + AES_BLOCK_SIZE;
    AES_KEY key;
    memcpy(bytes, password.text, password.len < sizeof bytes ? password.len : sizeof bytes);
    memcpy(vector, blocks->data, sizeof vector);
    (direction == AES_ENCRYPT ? AES_set_encrypt_key : AES_set_decrypt_key)(bytes, 8 * sizeof bytes, &key);
    AES_cbc_encrypt(text, text, blocks->len - AES_BLOCK_SIZE, &key, vector, direction);
}

/* Sprig draws the initialisation vector at random, so this is a stand-in. */
static TemplateValue encrypt_aes(const TemplateCall *call) {
    TemplateValue plain = call->arg[1];
    if (plain.len == 0)
        return value_string("");
    size_t padding = AES_BLOCK_SIZE - plain.len % AES_BLOCK_SIZE;
    Buf blocks = buf_new(call->arena);
    buf_repeat(&blocks, '\0', AES_BLOCK_SIZE);
    buf_add(&blocks, plain.text, plain.len);
    buf_repeat(&blocks, (char)padding, padding);
    run_aes(call->arg[0], &blocks, AES_ENCRYPT);
    return value_string(base64_encode(call->arena, buf_bytes(&blocks)));
}

/* Of the padding, sprig reads only the last byte. */
static TemplateValue decrypt_aes(const TemplateCall *call) {
    Bytes cipher;
    if (call->arg[1].len == 0)
        return value_string("");
    if (!base64_decode(call->arena, call->arg[1].text, &cipher))
        template_fail(call->run, "the text is not in base 64");
    if (cipher.len <= AES_BLOCK_SIZE || cipher.len % AES_BLOCK_SIZE)
        template_fail(call->run, "the text is not a whole number of AES blocks");
    Buf blocks = buf_new(call->arena);
    buf_add(&blocks, cipher.data, cipher.len);
    run_aes(call->arg[0], &blocks, AES_DECRYPT);
    size_t len = blocks.len - AES_BLOCK_SIZE, padding = (unsigned char)blocks.data[blocks.len - 1];
    if (padding > len)
        template_fail(call->run, "the password does not fit the text");
    return value_copy_string(call->arena, blocks.data + AES_BLOCK_SIZE, len - padding);
}

const TemplateFunction password_functions[] = {
    {"derivePassword", "issss", derive_password, FLOW_ALL, 0},
    {"encryptAES", "ss", encrypt_aes, FLOW_UNKNOWN, 0},
    {"decryptAES", "ss", decrypt_aes, FLOW_ALL, 0},
    {0},
};
