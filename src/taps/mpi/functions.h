/*
 * The functions that are timed: all that move data or may wait. Each has its name in C and in Fortran, the layout of
 * its arguments, and the number of its parameters in C. The last two are only for counting bytes.
 */
#ifndef STINT_MPI_FUNCTIONS_H
#define STINT_MPI_FUNCTIONS_H

// clang-format off
#define LIFETIME_FUNCTIONS(X) \
    X(Init, init, NONE, 0) X(Init_thread, init_thread, NONE, 0) X(Finalize, finalize, NONE, 0) \
    X(Session_init, session_init, NONE, 0) X(Session_finalize, session_finalize, NONE, 0)

#define COMMUNICATION_FUNCTIONS(X) \
    /* Point to point */ \
    X(Send, send, MESSAGE, 6) X(Bsend, bsend, MESSAGE, 6) X(Ssend, ssend, MESSAGE, 6) X(Rsend, rsend, MESSAGE, 6) \
    X(Recv, recv, MESSAGE, 7) X(Isend, isend, MESSAGE, 7) X(Ibsend, ibsend, MESSAGE, 7) X(Issend, issend, MESSAGE, 7) \
    X(Irsend, irsend, MESSAGE, 7) X(Irecv, irecv, MESSAGE, 7) X(Sendrecv, sendrecv, EXCHANGE, 12) \
    X(Isendrecv, isendrecv, EXCHANGE, 12) X(Sendrecv_replace, sendrecv_replace, REPLACE, 9) \
    X(Isendrecv_replace, isendrecv_replace, REPLACE, 9) X(Mrecv, mrecv, SECOND, 5) X(Imrecv, imrecv, SECOND, 5) \
    X(Probe, probe, NONE, 0) X(Iprobe, iprobe, NONE, 0) X(Mprobe, mprobe, NONE, 0) X(Improbe, improbe, NONE, 0) \
    X(Buffer_detach, buffer_detach, NONE, 0) X(Pack, pack, NONE, 0) X(Unpack, unpack, NONE, 0) \
    /* Requests */ \
    X(Wait, wait, NONE, 0) X(Waitall, waitall, NONE, 0) X(Waitany, waitany, NONE, 0) X(Waitsome, waitsome, NONE, 0) \
    X(Test, test, NONE, 0) X(Testall, testall, NONE, 0) X(Testany, testany, NONE, 0) X(Testsome, testsome, NONE, 0) \
    X(Request_get_status, request_get_status, NONE, 0) X(Cancel, cancel, NONE, 0) X(Start, start, START, 1) \
    X(Startall, startall, START, 2) X(Pready, pready, NONE, 0) X(Pready_list, pready_list, NONE, 0) \
    X(Pready_range, pready_range, NONE, 0) X(Parrived, parrived, NONE, 0) \
    /* Collectives */ \
    X(Barrier, barrier, NONE, 0) X(Ibarrier, ibarrier, NONE, 0) X(Bcast, bcast, BCAST, 5) X(Ibcast, ibcast, BCAST, 6) \
    X(Reduce, reduce, REDUCE, 7) X(Ireduce, ireduce, REDUCE, 8) X(Allreduce, allreduce, THIRD, 6) \
    X(Iallreduce, iallreduce, THIRD, 7) X(Scan, scan, THIRD, 6) X(Iscan, iscan, THIRD, 7) X(Exscan, exscan, THIRD, 6) \
    X(Iexscan, iexscan, THIRD, 7) X(Reduce_scatter, reduce_scatter, REDUCE_SCATTER, 6) \
    X(Ireduce_scatter, ireduce_scatter, REDUCE_SCATTER, 7) \
    X(Reduce_scatter_block, reduce_scatter_block, REDUCE_BLOCKS, 6) \
    X(Ireduce_scatter_block, ireduce_scatter_block, REDUCE_BLOCKS, 7) X(Gather, gather, GATHER, 8) \
    X(Igather, igather, GATHER, 9) X(Gatherv, gatherv, GATHERV, 9) X(Igatherv, igatherv, GATHERV, 10) \
    X(Scatter, scatter, SCATTER, 8) X(Iscatter, iscatter, SCATTER, 9) X(Scatterv, scatterv, SCATTERV, 9) \
    X(Iscatterv, iscatterv, SCATTERV, 10) X(Allgather, allgather, ALLGATHER, 7) \
    X(Iallgather, iallgather, ALLGATHER, 8) X(Allgatherv, allgatherv, ALLGATHERV, 8) \
    X(Iallgatherv, iallgatherv, ALLGATHERV, 9) X(Alltoall, alltoall, ALLTOALL, 7) X(Ialltoall, ialltoall, ALLTOALL, 8) \
    X(Alltoallv, alltoallv, ALLTOALLV, 9) X(Ialltoallv, ialltoallv, ALLTOALLV, 10) \
    X(Alltoallw, alltoallw, ALLTOALLW, 9) X(Ialltoallw, ialltoallw, ALLTOALLW, 10) \
    X(Neighbor_allgather, neighbor_allgather, SECOND, 7) X(Ineighbor_allgather, ineighbor_allgather, SECOND, 8) \
    X(Neighbor_allgatherv, neighbor_allgatherv, SECOND, 8) X(Ineighbor_allgatherv, ineighbor_allgatherv, SECOND, 9) \
    X(Neighbor_alltoall, neighbor_alltoall, NEIGHBORS, 7) X(Ineighbor_alltoall, ineighbor_alltoall, NEIGHBORS, 8) \
    X(Neighbor_alltoallv, neighbor_alltoallv, NEIGHBORSV, 9) \
    X(Ineighbor_alltoallv, ineighbor_alltoallv, NEIGHBORSV, 10) \
    X(Neighbor_alltoallw, neighbor_alltoallw, NEIGHBORSW, 9) \
    X(Ineighbor_alltoallw, ineighbor_alltoallw, NEIGHBORSW, 10) \
    /* Communicators */ \
    X(Comm_dup, comm_dup, NONE, 0) X(Comm_idup, comm_idup, NONE, 0) X(Comm_dup_with_info, comm_dup_with_info, NONE, 0) \
    X(Comm_idup_with_info, comm_idup_with_info, NONE, 0) X(Comm_create, comm_create, NONE, 0) \
    X(Comm_create_group, comm_create_group, NONE, 0) X(Comm_create_from_group, comm_create_from_group, NONE, 0) \
    X(Comm_split, comm_split, NONE, 0) X(Comm_split_type, comm_split_type, NONE, 0) X(Comm_free, comm_free, NONE, 0) \
    X(Comm_spawn, comm_spawn, NONE, 0) X(Comm_spawn_multiple, comm_spawn_multiple, NONE, 0) \
    X(Comm_accept, comm_accept, NONE, 0) X(Comm_connect, comm_connect, NONE, 0) X(Comm_join, comm_join, NONE, 0) \
    X(Comm_disconnect, comm_disconnect, NONE, 0) X(Intercomm_create, intercomm_create, NONE, 0) \
    X(Intercomm_create_from_groups, intercomm_create_from_groups, NONE, 0) \
    X(Intercomm_merge, intercomm_merge, NONE, 0) X(Cart_create, cart_create, NONE, 0) X(Cart_sub, cart_sub, NONE, 0) \
    X(Graph_create, graph_create, NONE, 0) X(Dist_graph_create, dist_graph_create, NONE, 0) \
    X(Dist_graph_create_adjacent, dist_graph_create_adjacent, NONE, 0) \
    /* One-sided */ \
    X(Put, put, MESSAGE, 8) X(Get, get, MESSAGE, 8) X(Accumulate, accumulate, MESSAGE, 9) X(Rput, rput, MESSAGE, 9) \
    X(Rget, rget, MESSAGE, 9) X(Raccumulate, raccumulate, MESSAGE, 10) X(Get_accumulate, get_accumulate, FETCH, 12) \
    X(Rget_accumulate, rget_accumulate, FETCH, 13) X(Fetch_and_op, fetch_and_op, FETCH_ONE, 7) \
    X(Compare_and_swap, compare_and_swap, SWAP_ONE, 7) X(Win_create, win_create, NONE, 0) \
    X(Win_create_dynamic, win_create_dynamic, NONE, 0) X(Win_allocate, win_allocate, NONE, 0) \
    X(Win_allocate_shared, win_allocate_shared, NONE, 0) X(Win_free, win_free, NONE, 0) \
    X(Win_fence, win_fence, NONE, 0) X(Win_post, win_post, NONE, 0) X(Win_start, win_start, NONE, 0) \
    X(Win_complete, win_complete, NONE, 0) X(Win_wait, win_wait, NONE, 0) X(Win_test, win_test, NONE, 0) \
    X(Win_lock, win_lock, NONE, 0) X(Win_lock_all, win_lock_all, NONE, 0) X(Win_unlock, win_unlock, NONE, 0) \
    X(Win_unlock_all, win_unlock_all, NONE, 0) X(Win_flush, win_flush, NONE, 0) \
    X(Win_flush_all, win_flush_all, NONE, 0) X(Win_flush_local, win_flush_local, NONE, 0) \
    X(Win_flush_local_all, win_flush_local_all, NONE, 0) X(Win_sync, win_sync, NONE, 0)

#define PERSISTENT_FUNCTIONS(X) \
    X(Send_init, send_init, MESSAGE, 7) X(Bsend_init, bsend_init, MESSAGE, 7) X(Ssend_init, ssend_init, MESSAGE, 7) \
    X(Rsend_init, rsend_init, MESSAGE, 7) X(Recv_init, recv_init, MESSAGE, 7) X(Psend_init, psend_init, PARTITIONS, 9) \
    X(Precv_init, precv_init, PARTITIONS, 9) X(Barrier_init, barrier_init, EMPTY, 3) \
    X(Bcast_init, bcast_init, BCAST, 7) X(Reduce_init, reduce_init, REDUCE, 9) \
    X(Allreduce_init, allreduce_init, THIRD, 8) X(Scan_init, scan_init, THIRD, 8) \
    X(Exscan_init, exscan_init, THIRD, 8) X(Reduce_scatter_init, reduce_scatter_init, REDUCE_SCATTER, 8) \
    X(Reduce_scatter_block_init, reduce_scatter_block_init, REDUCE_BLOCKS, 8) X(Gather_init, gather_init, GATHER, 10) \
    X(Gatherv_init, gatherv_init, GATHERV, 11) X(Scatter_init, scatter_init, SCATTER, 10) \
    X(Scatterv_init, scatterv_init, SCATTERV, 11) X(Allgather_init, allgather_init, ALLGATHER, 9) \
    X(Allgatherv_init, allgatherv_init, ALLGATHERV, 10) X(Alltoall_init, alltoall_init, ALLTOALL, 9) \
    X(Alltoallv_init, alltoallv_init, ALLTOALLV, 11) X(Alltoallw_init, alltoallw_init, ALLTOALLW, 11) \
    X(Neighbor_allgather_init, neighbor_allgather_init, SECOND, 9) \
    X(Neighbor_allgatherv_init, neighbor_allgatherv_init, SECOND, 10) \
    X(Neighbor_alltoall_init, neighbor_alltoall_init, NEIGHBORS, 9) \
    X(Neighbor_alltoallv_init, neighbor_alltoallv_init, NEIGHBORSV, 11) \
    X(Neighbor_alltoallw_init, neighbor_alltoallw_init, NEIGHBORSW, 11)

#define FILE_FUNCTIONS(X) \
    X(File_open, file_open, NONE, 0) X(File_close, file_close, NONE, 0) X(File_delete, file_delete, NONE, 0) \
    X(File_sync, file_sync, NONE, 0) X(File_set_view, file_set_view, NONE, 0) X(File_set_size, file_set_size, NONE, 0) \
    X(File_preallocate, file_preallocate, NONE, 0) X(File_seek_shared, file_seek_shared, NONE, 0) \
    X(File_read, file_read, THIRD, 5) X(File_read_all, file_read_all, THIRD, 5) \
    X(File_read_shared, file_read_shared, THIRD, 5) X(File_read_ordered, file_read_ordered, THIRD, 5) \
    X(File_read_at, file_read_at, FOURTH, 6) X(File_read_at_all, file_read_at_all, FOURTH, 6) \
    X(File_iread, file_iread, THIRD, 5) X(File_iread_all, file_iread_all, THIRD, 5) \
    X(File_iread_shared, file_iread_shared, THIRD, 5) X(File_iread_at, file_iread_at, FOURTH, 6) \
    X(File_iread_at_all, file_iread_at_all, FOURTH, 6) X(File_read_all_begin, file_read_all_begin, THIRD, 4) \
    X(File_read_ordered_begin, file_read_ordered_begin, THIRD, 4) \
    X(File_read_at_all_begin, file_read_at_all_begin, FOURTH, 5) X(File_read_all_end, file_read_all_end, NONE, 0) \
    X(File_read_ordered_end, file_read_ordered_end, NONE, 0) X(File_read_at_all_end, file_read_at_all_end, NONE, 0) \
    X(File_write, file_write, THIRD, 5) X(File_write_all, file_write_all, THIRD, 5) \
    X(File_write_shared, file_write_shared, THIRD, 5) X(File_write_ordered, file_write_ordered, THIRD, 5) \
    X(File_write_at, file_write_at, FOURTH, 6) X(File_write_at_all, file_write_at_all, FOURTH, 6) \
    X(File_iwrite, file_iwrite, THIRD, 5) X(File_iwrite_all, file_iwrite_all, THIRD, 5) \
    X(File_iwrite_shared, file_iwrite_shared, THIRD, 5) X(File_iwrite_at, file_iwrite_at, FOURTH, 6) \
    X(File_iwrite_at_all, file_iwrite_at_all, FOURTH, 6) X(File_write_all_begin, file_write_all_begin, THIRD, 4) \
    X(File_write_ordered_begin, file_write_ordered_begin, THIRD, 4) \
    X(File_write_at_all_begin, file_write_at_all_begin, FOURTH, 5) X(File_write_all_end, file_write_all_end, NONE, 0) \
    X(File_write_ordered_end, file_write_ordered_end, NONE, 0) \
    X(File_write_at_all_end, file_write_at_all_end, NONE, 0)

/* See entry_point_callee. */
#define UNTIMED_FUNCTIONS(X) X(Initialized, initialized, NONE, 0)

/* The names of a function: those of C, of mpif.h and `use mpi`, and of `use mpi_f08`. */
#define BINDINGS(X, C_name, fortran_name) \
    X(MPI_, C_name, , 0) \
    X(MPI_, C_name, _c, LARGE_COUNTS) \
    X(mpi_, fortran_name, _, FORTRAN) \
    X(mpi_, fortran_name, _cptr_, FORTRAN) \
    X(mpi_, fortran_name, _f08_, FORTRAN) \
    X(mpi_, fortran_name, _f08_large_, FORTRAN | LARGE_COUNTS) \
    X(mpi_, fortran_name, _f08ts_, FORTRAN | DESCRIPTORS) \
    X(mpi_, fortran_name, _f08ts_large_, FORTRAN | DESCRIPTORS | LARGE_COUNTS)
// clang-format on

#define ALL_FUNCTIONS(X) \
    LIFETIME_FUNCTIONS(X) COMMUNICATION_FUNCTIONS(X) PERSISTENT_FUNCTIONS(X) FILE_FUNCTIONS(X) UNTIMED_FUNCTIONS(X)

#endif
