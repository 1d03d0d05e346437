add_executable(commands_spin spin.c)
set_target_properties(commands_spin PROPERTIES OUTPUT_NAME spin RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
