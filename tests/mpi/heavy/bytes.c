/*
 * Each rank prints the line and the bytes that it expects of each call. Arguments that mean nothing on a rank are
 * invalid there. It takes three ranks, so that one side of an intercommunicator has a root and a bystander.
 */
#include <mpi.h>
#include <stdio.h>

#define EXPECT(bytes, function, ...) \
    (printf("%d %s %d %d\n", rank, #function, __LINE__, bytes), fflush(stdout), function(__VA_ARGS__))
#define WORLD MPI_COMM_WORLD
#define NOTHING NULL, 77, MPI_DATATYPE_NULL
#define NO_BLOCKS NULL, NULL, NULL, MPI_DATATYPE_NULL

static int rank;
static double in[256], out[256];
static const int counts[] = {1, 2, 3}, places[] = {0, 16, 32}, twos[] = {2, 2, 2};
static MPI_Request request;
static MPI_Status status;

static void finish(void) {
    MPI_Wait(&request, &status);
}

static void messages(void) {
    int next = (rank + 1) % 3, previous = (rank + 2) % 3;
    MPI_Datatype holes;
    MPI_Type_vector(3, 1, 4, MPI_DOUBLE, &holes);
    MPI_Type_commit(&holes);
    EXPECT(80, MPI_Irecv, in, 10, MPI_DOUBLE, previous, 0, WORLD, &request);
    EXPECT(48, MPI_Send, out, 2, holes, next, 0, WORLD);
    finish();
    MPI_Type_free(&holes);
    EXPECT(0, MPI_Send, out, 5, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    EXPECT(0, MPI_Recv, in, 5, MPI_INT, MPI_PROC_NULL, 0, WORLD, &status);
    EXPECT(12, MPI_Sendrecv, out, 3, MPI_INT, next, 0, in, 9, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &status);
    int to = rank == 0 ? 1 : MPI_PROC_NULL, from = rank == 1 ? 0 : MPI_PROC_NULL, sizes[] = {12, 36, 0};
    EXPECT(sizes[rank], MPI_Sendrecv, out, 3, MPI_INT, to, 1, in, 9, MPI_INT, from, 1, WORLD, &status);
    EXPECT(rank == 2 ? 0 : 8, MPI_Sendrecv_replace, in, 2, MPI_INT, to, 2, from, 2, WORLD, &status);
    MPI_Message message;
    EXPECT(4, MPI_Isend, out, 1, MPI_INT, next, 3, WORLD, &request);
    MPI_Mprobe(previous, 3, WORLD, &message, &status);
    EXPECT(8, MPI_Mrecv, in, 2, MPI_INT, &message, &status);
    finish();
}

static void persistent(void) {
    static char room[1 << 20], large[100000];
    MPI_Request both[2];
    MPI_Status statuses[2];
    MPI_Recv_init(in, 5, MPI_DOUBLE, (rank + 2) % 3, 4, WORLD, &both[0]);
    MPI_Send_init(out, 3, MPI_DOUBLE, (rank + 1) % 3, 4, WORLD, &both[1]);
    for (int i = 0; i < 3; i++) {
        EXPECT(64, MPI_Startall, 2, both);
        MPI_Waitall(2, both, statuses); // NOLINT(clang-analyzer-optin.mpi.*): it knows no persistent requests
    }
    MPI_Request_free(&both[0]);
    MPI_Request_free(&both[1]);
    /* Open MPI replaces a request whose previous message has not left yet. */
    MPI_Buffer_attach(room, sizeof room);
    MPI_Bsend_init(large, sizeof large, MPI_CHAR, (rank + 1) % 3, 5, WORLD, &request);
    for (int i = 0; i < 4; i++) {
        EXPECT(100000, MPI_Start, &request);
        finish();
    }
    MPI_Request_free(&request);
    for (int i = 0; i < 4; i++)
        MPI_Recv(large, sizeof large, MPI_CHAR, (rank + 2) % 3, 5, WORLD, &status);
}

static void rooted(void) {
    EXPECT(20, MPI_Bcast, in, 5, MPI_INT, 1, WORLD);
    EXPECT(16, MPI_Reduce, rank == 1 ? MPI_IN_PLACE : out, rank == 1 ? in : NULL, 2, MPI_DOUBLE, MPI_SUM, 1, WORLD);
    if (rank == 1) {
        EXPECT(8, MPI_Gather, MPI_IN_PLACE, 77, MPI_DATATYPE_NULL, in, 2, MPI_INT, 1, WORLD);
        EXPECT(8, MPI_Gatherv, MPI_IN_PLACE, 77, MPI_DATATYPE_NULL, in, counts, places, MPI_INT, 1, WORLD);
        EXPECT(24, MPI_Scatter, out, 2, MPI_INT, MPI_IN_PLACE, 77, MPI_DATATYPE_NULL, 1, WORLD);
        EXPECT(24, MPI_Scatterv, out, counts, places, MPI_INT, MPI_IN_PLACE, 77, MPI_DATATYPE_NULL, 1, WORLD);
    } else {
        EXPECT(8, MPI_Gather, out, 2, MPI_INT, NOTHING, 1, WORLD);
        EXPECT(4 * counts[rank], MPI_Gatherv, out, counts[rank], MPI_INT, NO_BLOCKS, 1, WORLD);
        EXPECT(8, MPI_Scatter, NOTHING, in, 2, MPI_INT, 1, WORLD);
        EXPECT(4 * counts[rank], MPI_Scatterv, NO_BLOCKS, in, counts[rank], MPI_INT, 1, WORLD);
    }
}

static void among_all(void) {
    const int own[] = {rank + 1, rank + 1, rank + 1}, size = 4 * counts[rank];
    const MPI_Datatype mixed[] = {MPI_CHAR, MPI_INT, MPI_DOUBLE}, same[] = {mixed[rank], mixed[rank], mixed[rank]};
    const MPI_Datatype ints[] = {MPI_INT, MPI_INT, MPI_INT};
    EXPECT(24, MPI_Allreduce, MPI_IN_PLACE, in, 3, MPI_DOUBLE, MPI_SUM, WORLD);
    EXPECT(12, MPI_Iscan, out, in, 3, MPI_INT, MPI_SUM, WORLD, &request);
    finish();
    EXPECT(24, MPI_Reduce_scatter, out, in, counts, MPI_INT, MPI_SUM, WORLD);
    EXPECT(48, MPI_Reduce_scatter_block, out, in, 2, MPI_DOUBLE, MPI_SUM, WORLD);
    EXPECT(8, MPI_Allgather, out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
    EXPECT(8, MPI_Allgather, MPI_IN_PLACE, 77, MPI_DATATYPE_NULL, in, 2, MPI_INT, WORLD);
    EXPECT(size, MPI_Allgatherv, MPI_IN_PLACE, 77, MPI_DATATYPE_NULL, in, counts, places, MPI_INT, WORLD);
    EXPECT(24, MPI_Alltoall, MPI_IN_PLACE, 77, MPI_DATATYPE_NULL, in, 2, MPI_INT, WORLD);
    EXPECT(24, MPI_Alltoallv, out, counts, places, MPI_INT, in, own, places, MPI_INT, WORLD);
    EXPECT(24, MPI_Alltoallv, MPI_IN_PLACE, NULL, NULL, MPI_DATATYPE_NULL, in, twos, places, MPI_INT, WORLD);
    EXPECT(26, MPI_Alltoallw, out, twos, places, mixed, in, twos, places, same, WORLD);
    EXPECT(24, MPI_Alltoallw, MPI_IN_PLACE, NULL, NULL, NULL, in, twos, places, ints, WORLD);
}

static void between_groups(void) {
    MPI_Comm side, both;
    MPI_Comm_split(WORLD, rank == 2, rank, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 2 ? 0 : 2, 9, &both);
    int root = rank == 0 ? MPI_ROOT : rank == 1 ? MPI_PROC_NULL : 0;
    EXPECT(rank == 1 ? 0 : 20, MPI_Bcast, in, 5, MPI_INT, root, both);
    EXPECT(rank == 1 ? 0 : 20, MPI_Reduce, out, in, 5, MPI_INT, MPI_SUM, root, both);
    EXPECT(rank == 1 ? 0 : 8, MPI_Gather, out, rank == 2 ? 2 : 77, MPI_INT, in, 2, MPI_INT, root, both);
    /* Rank 0 of the other side has the root's number, and is no root. */
    if (rank == 2) {
        EXPECT(16, MPI_Scatter, out, 2, MPI_INT, NOTHING, MPI_ROOT, both);
        EXPECT(12, MPI_Gatherv, NOTHING, in, counts, places, MPI_INT, MPI_ROOT, both);
    } else {
        EXPECT(8, MPI_Scatter, NOTHING, in, 2, MPI_INT, 0, both);
        EXPECT(4 * counts[rank], MPI_Gatherv, out, counts[rank], MPI_INT, NO_BLOCKS, 0, both);
    }
    EXPECT(rank == 2 ? 16 : 8, MPI_Alltoall, out, 2, MPI_INT, in, 2, MPI_INT, both);
}

static void among_neighbors(void) {
    MPI_Comm ring, star, graph;
    MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){1}, 0, &ring);
    EXPECT(8, MPI_Neighbor_allgather, out, 2, MPI_INT, in, 2, MPI_INT, ring);
    EXPECT(16, MPI_Neighbor_alltoall, out, 2, MPI_INT, in, 2, MPI_INT, ring);
    MPI_Dist_graph_create_adjacent(WORLD, rank > 0, places, twos, rank ? 0 : 2, counts, twos, MPI_INFO_NULL, 0, &star);
    EXPECT(rank ? 0 : 16, MPI_Neighbor_alltoallv, out, twos, places, MPI_INT, in, twos, places, MPI_INT, star);
    MPI_Graph_create(WORLD, 3, (int[]){2, 3, 4}, (int[]){1, 2, 0, 0}, 0, &graph);
    const MPI_Aint at[] = {0, 16};
    const MPI_Datatype ints[] = {MPI_INT, MPI_INT};
    EXPECT(rank ? 8 : 16, MPI_Neighbor_alltoallw, out, twos, at, ints, in, twos, at, ints, graph);
}

static void one_sided(void) {
    MPI_Win window;
    void *memory;
    MPI_Win_allocate(256, 8, MPI_INFO_NULL, WORLD, &memory, &window);
    MPI_Win_lock_all(0, window);
    EXPECT(16, MPI_Put, out, 2, MPI_DOUBLE, rank, 0, 2, MPI_DOUBLE, window);
    EXPECT(0, MPI_Get, in, 2, MPI_DOUBLE, MPI_PROC_NULL, 0, 2, MPI_DOUBLE, window);
    EXPECT(4, MPI_Fetch_and_op, out, in, MPI_INT, rank, 4, MPI_SUM, window);
    EXPECT(4, MPI_Compare_and_swap, out, out + 1, in + 1, MPI_INT, rank, 6, window);
    EXPECT(8, MPI_Rget_accumulate, NOTHING, in + 2, 2, MPI_INT, rank, 8, 2, MPI_INT, MPI_NO_OP, window, &request);
    finish();
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

static void files(void) {
    MPI_File file;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    EXPECT(32, MPI_File_write_at_all, file, 32 * rank, out, 4, MPI_DOUBLE, &status);
    EXPECT(24, MPI_File_read, file, in, 3, MPI_DOUBLE, &status);
    MPI_File_close(&file);
}

static void of_version_4(void) {
#if MPI_VERSION >= 4
    const MPI_Count large[] = {1, 2, 3};
    EXPECT(24, MPI_Reduce_scatter_c, out, in, large, MPI_INT, MPI_SUM, WORLD);
    MPI_Allreduce_init(out, in, 5, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
    EXPECT(20, MPI_Start, &request);
    finish();
    MPI_Request_free(&request);
#endif
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    messages();
    persistent();
    rooted();
    among_all();
    between_groups();
    among_neighbors();
    one_sided();
    files();
    of_version_4();
    MPI_Finalize();
    return 0;
}
