! Heat spreading along a rod. stint.f90 says how to build it.
program heat
    use stint
    implicit none
    integer, parameter :: cells = 100000, steps = 200
    double precision, allocatable :: rod(:)
    integer :: step

    allocate (rod(cells), source=0d0)
    rod(1) = 100
    call stint_phase_begin("solve")
    do step = 1, steps
        call stint_begin("diffuse")
        rod(2:cells - 1) = (rod(1:cells - 2) + 2*rod(2:cells - 1) + rod(3:cells))/4
        call stint_items(cells - 2)
        call stint_end()
        call stint_count("steps", 1)
        call stint_value("heat", sum(rod))
    end do
    call stint_phase_end("solve")
    print '(a, f0.1)', "total heat: ", sum(rod)
end program
