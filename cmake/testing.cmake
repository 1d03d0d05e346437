find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
# The system's Python comes first, because it is the one that sees the system's Python packages.
find_program(STINT_PYTHON python3 HINTS /usr/bin REQUIRED)

# These start first, so that no core is left with one of them at the end.
set(stint_long_tests
    manual.examples install.packages install.two_files sample.harmless sample.stacks sample.views zones.host
    limits.limits compare.gate bench.measuring bench.paired_run compare.heavy.self_timed export.heavy.page
    mpi.heavy.calls faults.full.memory bench.full.measuring install.full.packages)
# These sleep for most of their time, so they take no core from the others.
set(stint_sleeping_tests compare.hang compare.run sweep.runs sweep.hyperfine top.once top.terminal openmp.starters
                         bench.options calls.calls model.meaning)

# However many jobs CTest is given, it runs one test on each core, and beside them one that sleeps.
include(ProcessorCount)
ProcessorCount(cores)
set(CTEST_RESOURCE_SPEC_FILE ${PROJECT_BINARY_DIR}/resources.json)
file(CONFIGURE OUTPUT ${CTEST_RESOURCE_SPEC_FILE} CONTENT [[
{"version": {"major": 1, "minor": 0}, "local": [{"cores": [{"id": "0", "slots": ${cores}}], "sleep": [{"id": "0"}]}]}
]])

function(stint_add_test name label)
  add_test(NAME ${name} COMMAND ${ARGN})
  set(modules ${CMAKE_CURRENT_SOURCE_DIR}:${PROJECT_SOURCE_DIR}/tests/support)
  set_tests_properties(${name} PROPERTIES LABELS "${label}" TIMEOUT 300 FAIL_REGULAR_EXPRESSION "Ran 0 tests"
                       RESOURCE_GROUPS cores:1 ENVIRONMENT "STINT_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${modules}")
  if(name IN_LIST stint_long_tests)
    set_tests_properties(${name} PROPERTIES COST 100)
  endif()
  if(name IN_LIST stint_sleeping_tests)
    set_tests_properties(${name} PROPERTIES COST 200 RESOURCE_GROUPS sleep:1)
  endif()
endfunction()

# stint_tests(LIBRARY...) registers the calling folder's tests as FOLDER.NAME:
# each test_NAME.c is a cmocka program linked with the libraries, and each test_NAME.py drives the real command.
# Each heavy/test_NAME.py needs a large package. It is FOLDER.heavy.NAME, with the label that `make test` leaves out.
# That label is also on FOLDER.full.NAME, which runs a file's tests that have @sizes at their full size.
function(stint_tests)
  get_filename_component(area ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS test_*.c test_*.py heavy/test_*.py)
  foreach(file IN LISTS files)
    string(REGEX REPLACE "test_(.*)\\.(c|py)$" "\\1" name ${file})
    string(REPLACE / . name ${name})
    set(test ${area}.${name})
    if(file MATCHES "\\.c$")
      add_executable(${test} ${file})
      set_target_properties(${test} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
      target_include_directories(${test} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support)
      target_link_libraries(${test} PRIVATE PkgConfig::CMOCKA ${ARGN})
      stint_add_test(${test} unit ${test})
      continue()
    endif()
    get_filename_component(pattern ${file} NAME)
    get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR}/${file} DIRECTORY)
    set(command ${STINT_PYTHON} -B -m unittest discover -s ${folder} -p ${pattern})
    set(label "")
    if(file MATCHES "^heavy/")
      set(label heavy)
    endif()
    stint_add_test(${test} "${label}" ${command})
    file(STRINGS ${file} sizes REGEX "@sizes\\(")
    if(sizes)
      stint_add_test(${area}.full.${name} heavy ${command})
      set_property(TEST ${area}.full.${name} APPEND PROPERTY ENVIRONMENT STINT_FULL_SIZE=1)
    endif()
  endforeach()
endfunction()

# stint_test_program(SOURCE LIBRARY...) builds a program for tests to run, as tests/FOLDER/NAME in the build folder.
function(stint_test_program source)
  get_filename_component(area ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${area}_${name} ${source})
  set_target_properties(${area}_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY
                                                   ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${area}_${name} PRIVATE ${ARGN})
endfunction()
