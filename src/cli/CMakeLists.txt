stint_module(cli stint_top stint_history stint_experiment stint_compare stint_export stint_scan stint_recording stint_process
             stint_render library::utf8proc)

add_executable(stint_command $<TARGET_OBJECTS:stint_cli>)
set_target_properties(stint_command PROPERTIES OUTPUT_NAME stint)
target_link_libraries(stint_command PRIVATE stint_cli)
target_link_options(stint_command PRIVATE LINKER:--as-needed)
