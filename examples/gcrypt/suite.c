/*
 * libgcrypt's hashes and ciphers: the cost of each byte, apart from the fixed cost of a call.
 *
 *     cc -O2 suite.c $(pkg-config --cflags --libs stint-bench libgcrypt) -o suite
 *     ./suite --filter 'SHA256|AES/mode:CTR'
 */
#include <gcrypt.h>
#include <stint/bench.h>

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* The widest code here takes 256 bytes at a time, and these ends put 32 sizes at multiples of that. */
enum { SMALLEST = 256, LARGEST = 8192 };

static const struct mode {
    const char *name;
    int number;
    size_t key_count;
    size_t nonce_size; /* of the modes that authenticate, which need a new nonce and give a tag for each message */
} modes[] = {
    {"ECB", GCRY_CIPHER_MODE_ECB, 1, 0},
    {"CBC", GCRY_CIPHER_MODE_CBC, 1, 0},
    {"CTR", GCRY_CIPHER_MODE_CTR, 1, 0},
    {"XTS", GCRY_CIPHER_MODE_XTS, 2, 0},
    {"GCM", GCRY_CIPHER_MODE_GCM, 1, 12},
    {"stream", GCRY_CIPHER_MODE_STREAM, 1, 0},
    {"Poly1305", GCRY_CIPHER_MODE_POLY1305, 1, 12},
};

static void *message(stint_bench *b) {
    return stint_bench_buffer(b, stint_bench_size(b), (size_t)stint_bench_integer(b, "offset"));
}

static void hash(stint_bench *b) {
    int algorithm = gcry_md_map_name(stint_bench_context(b));
    if (gcry_md_test_algo(algorithm)) {
        stint_bench_skip(b, "this libgcrypt does not offer it");
        return;
    }
    size_t size = stint_bench_size(b);
    const void *bytes = message(b);
    unsigned char digest[64];
    STINT_LOOP(b) {
        gcry_md_hash_buffer(algorithm, digest, bytes, size);
        STINT_KEEP(digest);
    }
}

static gcry_error_t encrypt_message(gcry_cipher_hd_t handle, const struct mode *mode, void *bytes, size_t size) {
    if (!mode->nonce_size)
        return gcry_cipher_encrypt(handle, bytes, size, NULL, 0);
    unsigned char nonce[16] = {0}, tag[16];
    gcry_error_t error = gcry_cipher_setiv(handle, nonce, mode->nonce_size);
    error = error ? error : gcry_cipher_encrypt(handle, bytes, size, NULL, 0);
    return error ? error : gcry_cipher_gettag(handle, tag, sizeof tag);
}

static void cipher(stint_bench *b) {
    int algorithm = gcry_cipher_map_name(stint_bench_context(b));
    const struct mode *mode = modes;
    while (mode < modes + COUNT(modes) - 1 && strcmp(mode->name, stint_bench_text(b, "mode")) != 0)
        mode++;
    gcry_cipher_hd_t handle;
    gcry_error_t error = gcry_cipher_open(&handle, algorithm, mode->number, 0);
    if (error) {
        stint_bench_skip(b, gcry_strerror(error));
        return;
    }
    size_t size = stint_bench_size(b), key_size = mode->key_count * gcry_cipher_get_algo_keylen(algorithm);
    void *bytes = message(b), *key = stint_bench_buffer(b, key_size, 0);
    if (bytes && key && !(error = gcry_cipher_setkey(handle, key, key_size)))
        STINT_LOOP(b) {
            error |= encrypt_message(handle, mode, bytes, size);
        }
    if (error)
        stint_bench_fail(b, gcry_strerror(error));
    gcry_cipher_close(handle);
}

int main(int argc, char **argv) {
    static struct {
        char name[16];
        void (*function)(stint_bench *b);
        const char *arguments;
    } suite[] = {
        {"MD5", hash, "offset=0"},
        {"SHA1", hash, "offset=0"},
        {"SHA256", hash, "offset=0,1"},
        {"SHA512", hash, "offset=0"},
        {"SHA3-256", hash, "offset=0"},
        {"BLAKE2B_512", hash, "offset=0"},
        {"AES", cipher, "mode=ECB,CBC,CTR,XTS,GCM offset=0,1"},
        {"AES256", cipher, "mode=CTR,GCM offset=0"},
        {"CAMELLIA128", cipher, "mode=CTR offset=0"},
        {"CHACHA20", cipher, "mode=stream,Poly1305 offset=0"},
    };
    gcry_check_version(NULL);
    gcry_control(GCRYCTL_DISABLE_SECMEM, 0);
    gcry_control(GCRYCTL_INITIALIZATION_FINISHED, 0);
    for (size_t i = 0; i < COUNT(suite); i++)
        stint_bench_add(&(struct stint_bench_definition){.name = suite[i].name,
                                                         .function = suite[i].function,
                                                         .context = suite[i].name,
                                                         .arguments = suite[i].arguments,
                                                         .smallest = SMALLEST,
                                                         .largest = LARGEST});
    return stint_bench_main(argc, argv);
}
