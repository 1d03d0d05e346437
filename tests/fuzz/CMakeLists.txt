# Each fuzz_NAME.c is a libFuzzer target, fuzz.NAME, in a build by clang with
# CMAKE_C_FLAGS="-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all". Other builds only compile them.
file(GLOB sources CONFIGURE_DEPENDS fuzz_*.c)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "^.*/fuzz_([^/]*)\\.c$" "fuzz.\\1" target ${source})
  if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
    add_executable(${target} ${source})
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${target} OBJECT ${source})
  endif()
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support)
  target_link_libraries(${target} PRIVATE stint_json stint_table)
endforeach()
