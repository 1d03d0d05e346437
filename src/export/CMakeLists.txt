stint_module(export stint_compare stint_render)
target_link_libraries(stint_export PRIVATE library::zlib library::zstd library::utf8proc)
target_compile_definitions(stint_export PRIVATE STINT_TAP_FOLDER="${tap_folder}")

# The command loads the painter only to write a PDF file, so that its own start pays for neither library.
if(HAVE_CAIRO)
  stint_loaded_module(pdf pdf)
  target_include_directories(stint_so_pdf PRIVATE ${PROJECT_BINARY_DIR}/headers/export)
  target_link_libraries(stint_so_pdf PRIVATE stint_base library::cairo)
endif()

file(GLOB parts CONFIGURE_DEPENDS page/*.c plots/*.c)
target_sources(stint_export PRIVATE ${parts})

file(GLOB assets CONFIGURE_DEPENDS assets/*)
add_custom_command(OUTPUT assets.c assets.h
                   COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
                   DEPENDS embed.cmake ${assets})
target_sources(stint_export PRIVATE assets.c assets.h)
target_include_directories(stint_export PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
