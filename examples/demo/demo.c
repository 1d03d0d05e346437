/* Usage: demo [FOLDER [THREADS]]. Reads, checksums and compresses every file under a folder, and writes nothing. */
#include <stint/stint.h>

#include <fcntl.h>
#include <ftw.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK_BYTES = 1 << 18, MOST_THREADS = 64, OPEN_FOLDERS = 32 };

static char **paths;
static size_t path_count;
static atomic_size_t next_path, unreadable, bytes_in, bytes_out;
static atomic_ulong checksum;

static int remember_file(const char *path, const struct stat *status, int type, struct FTW *position) {
    (void)position;
    if (type != FTW_F || !S_ISREG(status->st_mode))
        return 0;
    if ((path_count & (path_count - 1)) == 0) {
        char **grown = realloc(paths, (2 * path_count + 1) * sizeof *paths);
        if (!grown)
            return -1;
        paths = grown;
    }
    STINT_COUNT("files", 1);
    return (paths[path_count++] = strdup(path)) ? 0 : -1;
}

static int list_files(const char *folder) {
    STINT_PHASE("list");
    /* With a final "/." the folder itself may be a symbolic link. */
    char start[4096];
    snprintf(start, sizeof start, "%s/.", folder);
    return nftw(start, remember_file, OPEN_FOLDERS, FTW_PHYS);
}

/* Gives the bytes read: 0 at the end of the file, and -1 if it cannot be read. */
static ssize_t pack_block(int file, z_stream *packer, uLong *crc) {
    static _Thread_local unsigned char plain[BLOCK_BYTES], packed[2 * BLOCK_BYTES];
    STINT_BEGIN("read");
    ssize_t length = read(file, plain, sizeof plain);
    if (length > 0) {
        STINT_ITEMS(length);
        STINT_NEXT("checksum");
        *crc = crc32(*crc, plain, (uInt)length);
        STINT_ITEMS(length);
        STINT_NEXT("compress");
        deflateReset(packer);
        packer->next_in = plain;
        packer->avail_in = (uInt)length;
        packer->next_out = packed;
        packer->avail_out = sizeof packed;
        deflate(packer, Z_FINISH);
        STINT_ITEMS(length);
        bytes_in += (size_t)length;
        bytes_out += packer->total_out;
    }
    STINT_END();
    return length;
}

static void pack_file(const char *path, z_stream *packer) {
    STINT_ZONE("file");
    STINT_BEGIN("open");
    int file = open(path, O_RDONLY);
    STINT_END();
    uLong crc = 0;
    ssize_t length = file < 0 ? -1 : BLOCK_BYTES;
    while (length == BLOCK_BYTES)
        length = pack_block(file, packer, &crc);
    checksum ^= crc;
    unreadable += length < 0;
    if (file >= 0)
        close(file);
}

static void *work(void *context) {
    stint_adopt(context);
    z_stream packer = {0};
    if (deflateInit(&packer, Z_BEST_SPEED) != Z_OK)
        return NULL;
    for (size_t index = 0; (index = next_path++) < path_count;)
        pack_file(paths[index], &packer);
    deflateEnd(&packer);
    return NULL;
}

static void pack_files(long thread_count) {
    STINT_PHASE("pack");
    pthread_t threads[MOST_THREADS];
    long started = 0;
    while (started < thread_count - 1 && started < MOST_THREADS &&
           pthread_create(&threads[started], NULL, work, stint_context()) == 0)
        started++;
    work(stint_context());
    while (started > 0)
        pthread_join(threads[--started], NULL);
}

int main(int argc, char **argv) {
    const char *folder = argc > 1 ? argv[1] : "/usr/include";
    if (list_files(folder) != 0) {
        perror(folder);
        return 1;
    }
    pack_files(argc > 2 ? strtol(argv[2], NULL, 10) : sysconf(_SC_NPROCESSORS_ONLN));
    printf("%zu files (%zu unreadable), %zu bytes packed into %zu, checksum %08lx\n", path_count, (size_t)unreadable,
           (size_t)bytes_in, (size_t)bytes_out, (unsigned long)checksum);
    while (path_count > 0)
        free(paths[--path_count]);
    free(paths);
    return 0;
}
