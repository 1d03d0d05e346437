add_executable(top_crowd crowd.c)
set_target_properties(top_crowd PROPERTIES OUTPUT_NAME crowd RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(top_crowd PRIVATE stint::static)
