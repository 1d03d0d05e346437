# The command's libraries. Each is optional. docs/install.md, environment.yml and the packages.txt files name them too.
include(${CMAKE_CURRENT_LIST_DIR}/find_library.cmake)

stint_library(libdw FOR "--sample, --heap, --functions, and the names of call sites"
  DEBIAN libdw-dev CONDA elfutils
  MODULES libdw LIBRARIES dw elf HEADER elfutils/libdwelf.h SYMBOL dwelf_elf_gnu_build_id)

# conda-forge has no header for it.
stint_library(libiberty FOR "--sample, --heap, --functions, --calls, and the names of call sites"
  DEBIAN libiberty-dev CONDA gcc_linux-64
  LIBRARIES iberty HEADER ${PROJECT_SOURCE_DIR}/src/base/demangle.h SYMBOL rust_demangle_callback)

# LLVM keeps omp-tools.h among clang's own headers, which must not come before another compiler's.
file(GLOB folders /usr/lib/llvm-*/lib/clang/*/include /usr/lib*/clang/*/include)
list(SORT folders COMPARE NATURAL ORDER DESCENDING)
find_path(STINT_OMP_TOOLS omp-tools.h HINTS ENV CPATH ${folders})
stint_library(openmp FOR "--openmp"
  DEBIAN libomp-19-dev CONDA llvm-openmp
  OPTIONS "SHELL:-idirafter \"${STINT_OMP_TOOLS}\"" HEADER omp-tools.h SYMBOL ompt_taskwait_complete)

stint_library(opencl FOR "--opencl"
  DEBIAN opencl-c-headers CONDA opencl-headers
  OPTIONS -DCL_TARGET_OPENCL_VERSION=300 HEADER CL/cl_layer.h SYMBOL CL_LAYER_API_VERSION_100)

stint_library(pcre2 SINCE 10.34 FOR "regexes, recipes and file templates in `stint scan` and `stint split`"
  DEBIAN libpcre2-dev CONDA pcre2
  MODULES libpcre2-8 LIBRARIES pcre2-8 OPTIONS -DPCRE2_CODE_UNIT_WIDTH=8 HEADER pcre2.h
  SYMBOL "pcre2_compile + PCRE2_MATCH_INVALID_UTF")

stint_library(zlib FOR "reading .gz files, the HTML report, pprof files and `make demo`"
  DEBIAN zlib1g-dev CONDA zlib
  MODULES zlib LIBRARIES z HEADER zlib.h SYMBOL inflate)

stint_library(zstd SINCE 1.4 FOR "reading and writing .zst files"
  DEBIAN libzstd-dev CONDA zstd
  MODULES libzstd LIBRARIES zstd HEADER zstd.h SYMBOL ZSTD_DCtx_setParameter)

stint_library(liblzma FOR "reading .xz files"
  DEBIAN liblzma-dev CONDA liblzma-devel
  MODULES liblzma LIBRARIES lzma HEADER lzma.h SYMBOL lzma_code)

stint_library(expat FOR "reading JUnit's XML"
  DEBIAN libexpat1-dev CONDA expat
  MODULES expat LIBRARIES expat HEADER expat.h SYMBOL XML_Parse)

stint_library(cairo SINCE 1.16 FOR "PDF figures"
  DEBIAN libcairo2-dev libpango1.0-dev CONDA cairo pango glib xorg-xorgproto
  MODULES pangocairo cairo-pdf LIBRARIES pangocairo-1.0 pango-1.0 gobject-2.0 glib-2.0 cairo
  HEADER cairo-pdf.h pango/pangocairo.h SYMBOL "cairo_pdf_surface_set_metadata + (long)pango_cairo_create_layout")

# Two more shared libraries would slow the start of every command.
stint_library(ncurses PREFER_ARCHIVES FOR "the live view of `stint top`"
  DEBIAN libncurses-dev CONDA ncurses
  MODULES ncursesw LIBRARIES ncursesw tinfo HEADER curses.h SYMBOL newterm)

stint_library(utf8proc FOR "the widths of characters that the C library does not know"
  DEBIAN libutf8proc-dev CONDA libutf8proc
  MODULES libutf8proc LIBRARIES utf8proc HEADER utf8proc.h SYMBOL utf8proc_charwidth)
if(NOT HAVE_UTF8PROC)
  target_include_directories(library::utf8proc INTERFACE ${PROJECT_SOURCE_DIR}/src/cli/without_utf8proc)
endif()

stint_conclude_libraries()
