stint_module(runtime stint_record stint_snapshot stint_render)

# The same without tables, for the taps' results.so: it has start, exit, the snapshot and the profile's writer.
get_target_property(sources stint_runtime SOURCES)
list(FILTER sources EXCLUDE REGEX "/(tables|zone_index)\\.c$")
add_library(stint_runtime_minimal STATIC ${sources} minimal/profile_file.c)
set_target_properties(stint_runtime_minimal PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/modules)
foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
  get_target_property(value stint_runtime ${property})
  set_target_properties(stint_runtime_minimal PROPERTIES ${property} "${value}")
endforeach()
target_link_libraries(stint_runtime_minimal PUBLIC stint_record stint_snapshot)

stint_sealed_archive(stint_static stint "stint_runtime;stint_record" stint_snapshot stint_render stint_query stint_arena
                     stint_profile stint_base stint_os)
target_link_libraries(stint_static INTERFACE ${CMAKE_DL_LIBS})

# It is never unloaded, since threads' destructors and fork's handlers point into it.
add_library(stint SHARED $<TARGET_OBJECTS:stint_runtime> $<TARGET_OBJECTS:stint_record>)
set_target_properties(stint PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINKER_LANGUAGE C
                                       LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/stint.map)
target_link_libraries(stint PRIVATE stint_snapshot stint_render Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(stint PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/stint.map LINKER:-z,nodelete
                    LINKER:--gc-sections)
target_include_directories(stint INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

add_library(stint::stint ALIAS stint)
add_library(stint::static ALIAS stint_static)
