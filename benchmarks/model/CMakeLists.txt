add_executable(model_trials trials.c)
set_target_properties(model_trials PROPERTIES OUTPUT_NAME trials RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(model_trials PRIVATE ${PROJECT_SOURCE_DIR}/tests/growth)
target_link_libraries(model_trials PRIVATE stint_query)
