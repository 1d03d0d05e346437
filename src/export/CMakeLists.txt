find_package(ZLIB REQUIRED)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

stint_module(export stint_compare stint_render)
target_link_libraries(stint_export PRIVATE ZLIB::ZLIB PkgConfig::UTF8PROC PkgConfig::ZSTD)

file(GLOB parts CONFIGURE_DEPENDS page/*.c plots/*.c)
target_sources(stint_export PRIVATE ${parts})

file(GLOB assets CONFIGURE_DEPENDS assets/*)
add_custom_command(OUTPUT assets.c assets.h
                   COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
                   DEPENDS embed.cmake ${assets})
target_sources(stint_export PRIVATE assets.c assets.h)
target_include_directories(stint_export PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
