find_package(ZLIB REQUIRED)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)

stint_module(export stint_compare stint_render)
target_link_libraries(stint_export PRIVATE ZLIB::ZLIB PkgConfig::UTF8PROC)
target_compile_definitions(stint_export PRIVATE STINT_TAP_FOLDER="${tap_folder}")

pkg_check_modules(ZSTD QUIET IMPORTED_TARGET libzstd)
if(ZSTD_FOUND)
  target_link_libraries(stint_export PRIVATE PkgConfig::ZSTD)
  target_compile_definitions(stint_export PRIVATE STINT_HAS_ZSTD)
else()
  message(WARNING "zstd was not found, so stint will not write .json.zst. It is in libzstd-dev, or conda-forge's zstd.")
endif()

# The command loads the painter only to write a PDF file, so that its own start pays for neither library.
pkg_check_modules(PANGOCAIRO QUIET IMPORTED_TARGET pangocairo cairo-pdf>=1.16)
if(PANGOCAIRO_FOUND)
  stint_loaded_module(pdf pdf)
  target_include_directories(stint_so_pdf PRIVATE ${PROJECT_BINARY_DIR}/headers/export)
  target_link_libraries(stint_so_pdf PRIVATE stint_base PkgConfig::PANGOCAIRO)
else()
  message(WARNING "cairo and pango were not found, so stint will not write PDF. They are in libcairo2-dev and "
                  "libpango1.0-dev, or conda-forge's cairo and pango.")
endif()

file(GLOB parts CONFIGURE_DEPENDS page/*.c plots/*.c)
target_sources(stint_export PRIVATE ${parts})

file(GLOB assets CONFIGURE_DEPENDS assets/*)
add_custom_command(OUTPUT assets.c assets.h
                   COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
                   DEPENDS embed.cmake ${assets})
target_sources(stint_export PRIVATE assets.c assets.h)
target_include_directories(stint_export PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
