# These build programs as users do, and such programs cannot link with a sanitized or foreign library.
if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize" AND NOT CMAKE_CROSSCOMPILING)
  stint_tests()
endif()
