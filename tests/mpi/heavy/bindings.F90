! Each of two ranks makes the same calls in the binding that a macro chooses, and checks what they give.
program bindings
#if defined(F08)
  use mpi_f08
#define ERROR
#elif defined(MODULE)
  use mpi
#define ERROR , error
#endif
  implicit none
#if defined(F08)
  type(MPI_Request) :: request
  type(MPI_Datatype) :: types(2)
  type(MPI_File) :: file
#else
#if !defined(MODULE)
  include 'mpif.h'
#define ERROR , error
#endif
  integer :: request, types(2), file
#endif
  integer :: error, rank, i, own(8), all(8), counts(2), places(2)
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  own = rank + 1
  do i = 1, 5
    call MPI_Allreduce(own, all, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD ERROR)
  end do
  if (all(3) /= 3) stop 1
  all = rank + 1
  call MPI_Allgather(MPI_IN_PLACE, 77, MPI_DOUBLE_PRECISION, all, 2, MPI_INTEGER, MPI_COMM_WORLD ERROR)
  if (any(all(1:4) /= [1, 1, 2, 2])) stop 2
  call MPI_Recv_init(all, 4, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, request ERROR)
  call MPI_Start(request ERROR)
  call MPI_Send(own, 2, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD ERROR)
  call MPI_Wait(request, MPI_STATUS_IGNORE ERROR)
  call MPI_Request_free(request ERROR)
  if (all(2) /= 2 - rank) stop 3
  counts = 2
  places = [0, 16]
  types = MPI_INTEGER
  call MPI_Alltoallw(own, counts, places, types, all, counts, places, types, MPI_COMM_WORLD ERROR)
  call MPI_File_open(MPI_COMM_WORLD, 'a name', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file ERROR)
  call MPI_File_close(file ERROR)
  call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN ERROR)
  call MPI_Ssend(own, 2, MPI_INTEGER, 99, 0, MPI_COMM_WORLD, error)
  if (error == MPI_SUCCESS) stop 4
  call MPI_Finalize(error)
end program
