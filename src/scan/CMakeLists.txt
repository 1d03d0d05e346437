stint_module(scan stint_json stint_profile)
target_link_libraries(stint_scan PRIVATE library::pcre2 library::zlib library::zstd library::liblzma Threads::Threads m
                                         ${CMAKE_DL_LIBS})
# formats/xml.c loads expat when it is needed.
target_include_directories(stint_scan PRIVATE $<TARGET_PROPERTY:library::expat,INTERFACE_INCLUDE_DIRECTORIES>)
# Where GNU libiconv is installed, as by conda, its header comes before the C library's.
find_package(Iconv REQUIRED)
target_link_libraries(stint_scan PRIVATE Iconv::Iconv)

file(GLOB parts CONFIGURE_DEPENDS */*.c)

# Each recipes/NAME.recipe becomes an entry of builtin_recipes.
file(GLOB recipes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/recipes/*.recipe)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${recipes})
set(entries "")
foreach(recipe IN LISTS recipes)
  get_filename_component(name ${recipe} NAME_WE)
  file(READ ${recipe} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "    {\"${name}\", \"${bytes}\"},\n")
endforeach()
file(CONFIGURE OUTPUT builtin_recipes.c @ONLY CONTENT
     "#include \"scan/recipe.h\"\n\nconst struct builtin_recipe builtin_recipes[] = {\n@entries@    {NULL, NULL},\n};\n")

target_sources(stint_scan PRIVATE ${parts} ${CMAKE_CURRENT_BINARY_DIR}/builtin_recipes.c)
