/* The argument names a scene. */
#include <mpi.h>

#include <csetjmp>
#include <cstdio>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

static int rank, errors, number;
static std::jmp_buf escape;

static void handle_errors(MPI_Comm_errhandler_function *function) {
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(function, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
}

static void count_error(MPI_Comm *, int *, ...) {
    errors++;
}

static void throw_and_then_jump(MPI_Comm *, int *, ...) {
    if (errors++)
        std::longjmp(escape, 1);
    throw 7;
}

static void fail() {
    handle_errors(count_error);
    int kinds[2];
    MPI_Error_class(MPI_Send(&number, 1, MPI_DATATYPE_NULL, 0, 0, MPI_COMM_WORLD), &kinds[0]);
    MPI_Error_class(MPI_Bcast(&number, 1, MPI_INT, 99, MPI_COMM_WORLD), &kinds[1]);
    printf("%d errors, %d %d\n", errors, kinds[0] == MPI_ERR_TYPE, kinds[1] == MPI_ERR_ROOT);
}

__attribute__((noinline)) static void call_from_deeper() {
    volatile char room[4096];
    room[0] = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    number = room[0];
}

static void leave() {
    handle_errors(throw_and_then_jump);
    try {
        MPI_Send(&number, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
    } catch (int thrown) {
        printf("caught %d\n", thrown);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (!setjmp(escape))
        MPI_Send(&number, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
    call_from_deeper();
}

static void use_threads() {
    std::vector<std::thread> threads;
    for (int tag = 0; tag < 3; tag++)
        threads.emplace_back([tag] {
            for (int i = 0, value = 0; i < 200; i++)
                MPI_Sendrecv(&i, 1, MPI_INT, 0, tag, &value, 1, MPI_INT, 0, tag, MPI_COMM_SELF, MPI_STATUS_IGNORE);
        });
    for (auto &thread : threads)
        thread.join();
}

/* Rank 0 works for 100 ms and rank 1 for 500 ms, nearly all of it in regions. */
static void be_uneven() {
    for (int step = 0; step < 2; step++) {
#pragma omp parallel num_threads(1)
        usleep(rank ? 250000 : 50000);
        MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
}

int main(int count, char **words) {
    std::string scene = words[count - 1];
    if (scene == "early")
        MPI_Send(&number, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    int level = 0;
    MPI_Init_thread(nullptr, nullptr, scene == "threads" ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (scene == "fail")
        fail();
    else if (scene == "leave")
        leave();
    else if (scene == "threads")
        use_threads();
    else if (scene == "uneven")
        be_uneven();
    MPI_Finalize();
    return 0;
}
