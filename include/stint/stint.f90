! stint for Fortran. Compile this file with the program, because a .mod file suits only the compiler that made it:
!
!     gfortran "$(pkg-config --variable=includedir stint)/stint/stint.f90" program.f90 $(pkg-config --libs stint)
!
! Each procedure does what its namesake in stint.h does. Trailing blanks of a text are dropped.
module stint
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: stint_begin, stint_end, stint_phase_begin, stint_phase_end, stint_mark, stint_count, stint_value, &
              stint_items, stint_first, stint_now, stint_record, stint_context, stint_adopt, stint_label, &
              stint_thread_name, stint_enable, stint_reset, stint_report, stint_save, stint_suspend, stint_resume, &
              stint_tag

    interface stint_count
        module procedure count_32, count_64
    end interface
    interface stint_value
        module procedure value_32, value_64
    end interface
    interface stint_items
        module procedure items_32, items_64
    end interface
    interface stint_tag
        module procedure tag_text, tag_32, tag_64
    end interface

    interface
        subroutine stint_end() bind(c)
        end subroutine
        subroutine stint_first() bind(c)
        end subroutine
        subroutine stint_reset() bind(c)
        end subroutine
        integer(c_int64_t) function stint_now() bind(c)
            import
        end function
        type(c_ptr) function stint_context() bind(c)
            import
        end function
        subroutine stint_adopt(context) bind(c)
            import
            type(c_ptr), value :: context
        end subroutine
        type(c_ptr) function stint_suspend() bind(c)
            import
        end function
        subroutine stint_resume(token) bind(c)
            import
            type(c_ptr), value :: token
        end subroutine
        subroutine c_begin(name) bind(c, name='stint_begin')
            import
            character(kind=c_char), intent(in) :: name(*)
        end subroutine
        subroutine c_phase_begin(name) bind(c, name='stint_phase_begin')
            import
            character(kind=c_char), intent(in) :: name(*)
        end subroutine
        subroutine c_phase_end(name) bind(c, name='stint_phase_end')
            import
            character(kind=c_char), intent(in) :: name(*)
        end subroutine
        subroutine c_mark(text) bind(c, name='stint_mark')
            import
            character(kind=c_char), intent(in) :: text(*)
        end subroutine
        subroutine c_thread_name(name) bind(c, name='stint_thread_name')
            import
            character(kind=c_char), intent(in) :: name(*)
        end subroutine
        subroutine c_count(name, n) bind(c, name='stint_count')
            import
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int64_t), value :: n
        end subroutine
        subroutine c_value(name, x) bind(c, name='stint_value')
            import
            character(kind=c_char), intent(in) :: name(*)
            real(c_double), value :: x
        end subroutine
        subroutine c_items(n) bind(c, name='stint_items')
            import
            integer(c_int64_t), value :: n
        end subroutine
        subroutine c_tag(text) bind(c, name='stint_tag')
            import
            character(kind=c_char), intent(in) :: text(*)
        end subroutine
        subroutine c_tag_number(n) bind(c, name='stint_tag_v1')
            import
            integer(c_int64_t), value :: n
        end subroutine
        subroutine c_record(name, start) bind(c, name='stint_record')
            import
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int64_t), value :: start
        end subroutine
        subroutine c_label(key, text) bind(c, name='stint_label')
            import
            character(kind=c_char), intent(in) :: key(*), text(*)
        end subroutine
        subroutine c_enable(on) bind(c, name='stint_enable')
            import
            integer(c_int), value :: on
        end subroutine
        integer(c_int) function c_report(stream, options) bind(c, name='stint_report')
            import
            type(c_ptr), value :: stream
            character(kind=c_char), intent(in) :: options(*)
        end function
        integer(c_int) function c_save(path) bind(c, name='stint_save')
            import
            character(kind=c_char), intent(in) :: path(*)
        end function
    end interface

contains

    subroutine stint_begin(name)
        character(*), intent(in) :: name
        call c_begin(trim(name)//c_null_char)
    end subroutine

    subroutine stint_phase_begin(name)
        character(*), intent(in) :: name
        call c_phase_begin(trim(name)//c_null_char)
    end subroutine

    subroutine stint_phase_end(name)
        character(*), intent(in) :: name
        call c_phase_end(trim(name)//c_null_char)
    end subroutine

    subroutine stint_mark(text)
        character(*), intent(in) :: text
        call c_mark(trim(text)//c_null_char)
    end subroutine

    subroutine stint_thread_name(name)
        character(*), intent(in) :: name
        call c_thread_name(trim(name)//c_null_char)
    end subroutine

    subroutine count_32(name, n)
        character(*), intent(in) :: name
        integer(c_int32_t), intent(in) :: n
        call c_count(trim(name)//c_null_char, int(n, c_int64_t))
    end subroutine

    subroutine count_64(name, n)
        character(*), intent(in) :: name
        integer(c_int64_t), intent(in) :: n
        call c_count(trim(name)//c_null_char, int(n, c_int64_t))
    end subroutine

    subroutine value_32(name, x)
        character(*), intent(in) :: name
        real(c_float), intent(in) :: x
        call c_value(trim(name)//c_null_char, real(x, c_double))
    end subroutine

    subroutine value_64(name, x)
        character(*), intent(in) :: name
        real(c_double), intent(in) :: x
        call c_value(trim(name)//c_null_char, real(x, c_double))
    end subroutine

    subroutine items_32(n)
        integer(c_int32_t), intent(in) :: n
        call c_items(int(n, c_int64_t))
    end subroutine

    subroutine items_64(n)
        integer(c_int64_t), intent(in) :: n
        call c_items(int(n, c_int64_t))
    end subroutine

    subroutine tag_text(text)
        character(*), intent(in) :: text
        call c_tag(trim(text)//c_null_char)
    end subroutine

    subroutine tag_32(n)
        integer(c_int32_t), intent(in) :: n
        call c_tag_number(int(n, c_int64_t))
    end subroutine

    subroutine tag_64(n)
        integer(c_int64_t), intent(in) :: n
        call c_tag_number(int(n, c_int64_t))
    end subroutine

    subroutine stint_record(name, start)
        character(*), intent(in) :: name
        integer(c_int64_t), intent(in) :: start
        call c_record(trim(name)//c_null_char, start)
    end subroutine

    subroutine stint_label(key, text)
        character(*), intent(in) :: key, text
        call c_label(trim(key)//c_null_char, trim(text)//c_null_char)
    end subroutine

    subroutine stint_enable(on)
        logical, intent(in) :: on
        call c_enable(merge(1_c_int, 0_c_int, on))
    end subroutine

    ! To standard error. Like stint_save, it returns 0 or a negative errno.
    integer function stint_report(options)
        character(*), intent(in) :: options
        stint_report = c_report(c_null_ptr, trim(options)//c_null_char)
    end function

    integer function stint_save(path)
        character(*), intent(in) :: path
        stint_save = c_save(trim(path)//c_null_char)
    end function
end module
