module planted
  use iso_c_binding
  use omp_lib
  implicit none
  interface
    integer(c_int) function usleep(microseconds) bind(c)
      import
      integer(c_int), value :: microseconds
    end function
  end interface
contains
  subroutine relax(n)
    integer, intent(in) :: n
    integer :: i, status, total
    integer(omp_lock_kind) :: lock
    integer(omp_nest_lock_kind) :: nested
    total = 0
    call omp_init_lock(lock)
    call omp_init_nest_lock(nested)
    !$omp parallel private(status)
    !$omp do schedule(dynamic, 4)
    do i = 1, n
      status = usleep(1000_c_int)
    end do
    !$omp critical
    total = total + 1
    !$omp end critical
    call omp_set_lock(lock)
    call omp_set_nest_lock(nested)
    call omp_unset_nest_lock(nested)
    call omp_unset_lock(lock)
    !$omp end parallel
    print '(i0)', total
  end subroutine
end module

program main
  use planted
  call omp_set_num_threads(3)
  call relax(42)
end program
