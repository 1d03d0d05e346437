pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)

file(GLOB sources CONFIGURE_DEPENDS *.c)
if(NOT TARGET stint_scan) # /* WEAK */
  list(FILTER sources EXCLUDE REGEX "command_(split|scan)") # /* WEAK */
endif() # /* WEAK */
add_executable(stint_command ${sources})
set_target_properties(stint_command PROPERTIES OUTPUT_NAME stint)
target_include_directories(stint_command PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(stint_command PRIVATE STINT_VERSION="${PROJECT_VERSION}")
foreach(module top launch compare export scan json table profile)
  target_link_libraries(stint_command PRIVATE $<TARGET_NAME_IF_EXISTS:stint_${module}>)
endforeach()
target_link_libraries(stint_command PRIVATE PkgConfig::UTF8PROC)
target_link_options(stint_command PRIVATE LINKER:--as-needed)
