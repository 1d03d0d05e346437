stint_tests(stint::static Threads::Threads)

foreach(program costs figures faults lives allocator fibers floats host slowest)
  stint_test_program(${program}.c stint::stint m Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
stint_test_program(copies.c stint::static ${CMAKE_DL_LIBS})

foreach(linkage stint static)
  add_library(zones_plugin_${linkage} MODULE plugin.c)
  set_target_properties(zones_plugin_${linkage} PROPERTIES PREFIX "" OUTPUT_NAME plugin_${linkage}
                                                           LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(zones_plugin_${linkage} PRIVATE stint::${linkage})
endforeach()

target_link_libraries(zones.estimates PRIVATE stint_snapshot)
