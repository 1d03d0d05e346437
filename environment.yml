# All that a build of stint needs, for a user who is not root. See docs/install.md.
# On AArch64, write linux-aarch64 in place of linux-64.
name: stint
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The compiler's package also has libiberty, for the names of C++ and Rust.
  - gcc_linux-64=16
  # What is built against this glibc also runs on every later one.
  - sysroot_linux-64=2.28
  - cmake
  - make
  - ninja
  - pkg-config

  - cairo
  - elfutils
  - expat
  - liblzma-devel
  - libutf8proc
  - llvm-openmp
  - ncurses
  - opencl-headers
  - pango
  - pcre2
  - zlib
  - zstd
  # The headers of cairo and pango need these.
  - glib
  - xorg-xorgproto
  # With these, the symbol reader brings no shared library of the environment into a measured program.
  - liblzma-static
  - zstd-static
