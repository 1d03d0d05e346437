add_executable(growth_zones zones.c)
set_target_properties(growth_zones PROPERTIES OUTPUT_NAME zones RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(growth_zones PRIVATE stint::stint Threads::Threads)
