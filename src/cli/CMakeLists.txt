pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(stint_command ${sources})
set_target_properties(stint_command PROPERTIES OUTPUT_NAME stint)
target_include_directories(stint_command PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(stint_command PRIVATE STINT_VERSION="${PROJECT_VERSION}")
target_link_libraries(stint_command PRIVATE stint_top stint_experiment stint_compare stint_export stint_scan stint_json
                                            stint_render stint_profile PkgConfig::UTF8PROC)
target_link_options(stint_command PRIVATE LINKER:--as-needed)
