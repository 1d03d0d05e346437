stint_module(symbols stint_snapshot)
target_compile_definitions(stint_symbols PRIVATE STINT_TAP_FOLDER="${tap_folder}")

if(NOT HAVE_LIBDW OR NOT HAVE_LIBIBERTY)
  return()
endif()

# The command loads the reader when there are addresses to name, so that its own start pays for neither library.
stint_loaded_module(symbols reader)
target_include_directories(stint_so_symbols PRIVATE ${PROJECT_BINARY_DIR}/headers/symbols)
target_link_libraries(stint_so_symbols PRIVATE stint_base library::libiberty)

# --functions loads it into the measured program too, where a libz or libelf that is not the system's would take the
# place of the program's own. So a libdw from another prefix, such as conda's, is linked statically if it can be.
if(libdw_FOUND AND NOT libdw_PREFIX MATCHES "/usr/?$")
  add_library(archives::libdw INTERFACE IMPORTED)
  target_include_directories(archives::libdw INTERFACE ${libdw_INCLUDE_DIRS})
  target_link_directories(archives::libdw INTERFACE ${libdw_STATIC_LIBRARY_DIRS})
  list(REMOVE_ITEM libdw_STATIC_LIBRARIES pthread dl)
  list(TRANSFORM libdw_STATIC_LIBRARIES REPLACE ".+" "-l:lib\\0.a")
  target_link_libraries(archives::libdw INTERFACE ${libdw_STATIC_LIBRARIES} Threads::Threads ${CMAKE_DL_LIBS})
  stint_probe(STINT_FOUND_LIBDW_ARCHIVES archives::libdw elfutils/libdwfl.h dwfl_report_elf LINK_OPTIONS -shared -Wl,-z,defs)
endif()
if(STINT_FOUND_LIBDW_ARCHIVES)
  target_link_libraries(stint_so_symbols PRIVATE archives::libdw)
  stint_drop_run_path(symbols)
else()
  target_link_libraries(stint_so_symbols PRIVATE library::libdw)
endif()
