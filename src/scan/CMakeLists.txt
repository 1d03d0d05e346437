pkg_check_modules(SCAN_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL libpcre2-8 zlib libzstd liblzma)
pkg_check_modules(EXPAT REQUIRED expat) # only its header; formats/xml.c loads the library when it is needed
stint_module(scan stint_json stint_profile)
target_link_libraries(stint_scan PRIVATE PkgConfig::SCAN_LIBRARIES Threads::Threads m ${CMAKE_DL_LIBS})
target_include_directories(stint_scan PRIVATE ${EXPAT_INCLUDE_DIRS})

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
