find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
# The system's Python comes first, because it is the one that sees the system's Python packages.
find_program(STINT_PYTHON python3 HINTS /usr/bin REQUIRED)

# stint_tests(LIBRARY...) registers the calling folder's tests as FOLDER.NAME:
# each test_NAME.c is a cmocka program linked with the libraries, and each test_NAME.py drives the real command.
# Each heavy/test_NAME.py needs a large package. It is FOLDER.heavy.NAME, with the label that `make test` leaves out.
function(stint_tests)
  get_filename_component(area ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  set(modules ${CMAKE_CURRENT_SOURCE_DIR}:${PROJECT_SOURCE_DIR}/tests/support)
  file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS test_*.c test_*.py heavy/test_*.py)
  foreach(file IN LISTS files)
    string(REGEX REPLACE "/test_(.*)\\.(c|py)$" "/\\1" test ${area}/${file})
    string(REPLACE / . test ${test})
    if(file MATCHES "\\.c$")
      add_executable(${test} ${file})
      set_target_properties(${test} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
      target_include_directories(${test} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support)
      target_link_libraries(${test} PRIVATE PkgConfig::CMOCKA ${ARGN})
      add_test(NAME ${test} COMMAND ${test})
      set_tests_properties(${test} PROPERTIES LABELS unit)
    else()
      get_filename_component(name ${file} NAME)
      get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR}/${file} DIRECTORY)
      add_test(NAME ${test} COMMAND ${STINT_PYTHON} -B -m unittest discover -s ${folder} -p ${name})
      set_tests_properties(${test} PROPERTIES FAIL_REGULAR_EXPRESSION "Ran 0 tests")
    endif()
    if(file MATCHES "^heavy/")
      set_tests_properties(${test} PROPERTIES LABELS heavy)
    endif()
    set_tests_properties(${test} PROPERTIES TIMEOUT 300 ENVIRONMENT "STINT_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${modules}")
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
