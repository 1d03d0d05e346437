program calls
    use, intrinsic :: iso_fortran_env, only: int64
    use stint
    implicit none
    character(20) :: name = "padded"

    call stint_mark("forgotten")
    call stint_reset()
    call stint_label("solver", "cg")
    call stint_thread_name("main")
    call stint_begin(name)
    call stint_first()
    call stint_tag(name)
    call stint_tag(7)
    call stint_tag(5000000000_int64)
    call stint_items(2)
    call stint_items(3_int64)
    call stint_count("operations", 1)
    call stint_count("operations", 5000000000_int64)
    call stint_value("residual", 0.25)
    call stint_value("residual", 0.5d0)
    call stint_record("span", stint_now())
    call stint_end()
    call stint_adopt(stint_context())
    call stint_resume(stint_suspend())
    call stint_enable(.false.)
    call stint_begin("unseen")
    call stint_end()
    if (stint_report("--flat") /= 0) stop 1
    if (stint_save("saved.json") /= 0) stop 2
    if (stint_save("absent/saved.json") >= 0) stop 3
end program
