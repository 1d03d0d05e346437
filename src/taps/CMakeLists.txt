stint_module(taps stint_snapshot)
file(GLOB halves CONFIGURE_DEPENDS */tap.c)
target_sources(stint_taps PRIVATE ${halves})
target_compile_definitions(stint_taps PRIVATE STINT_TAP_FOLDER="${tap_folder}")

# Each module has its own copy of the recorder, and results.so has the rest of stint_runtime_minimal. Most of that runs
# once, at the start or at exit, so it is compiled again, for size.
set(root ${PROJECT_SOURCE_DIR}/src)
get_target_property(runtime stint_runtime_minimal SOURCES)
list(TRANSFORM runtime PREPEND ${root}/runtime/ REGEX "^[^/]")
list(FILTER runtime EXCLUDE REGEX "/lifetime\\.c$")
add_library(stint_tap_runtime OBJECT ${root}/runtime/lifetime.c ${root}/runtime/tap/on_demand.c)
add_library(stint_tap_results STATIC ${runtime})
set_target_properties(stint_tap_results PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/modules)
stint_archive(probe ${root}/record/probe m Threads::Threads ${CMAKE_DL_LIBS})
foreach(module os base profile arena snapshot record)
  get_target_property(sources stint_${module} SOURCES)
  list(FILTER sources EXCLUDE REGEX "/os/control/")
  target_sources(stint_probe PRIVATE ${sources})
endforeach()
include(CheckCCompilerFlag)
check_c_compiler_flag(-Oz STINT_HAS_OZ)
set(for_size $<IF:$<BOOL:${STINT_HAS_OZ}>,-Oz,-Os>)
foreach(target stint_tap_runtime stint_tap_results stint_probe)
  target_include_directories(${target} PUBLIC $<TARGET_PROPERTY:stint_runtime_minimal,INCLUDE_DIRECTORIES>)
  target_compile_definitions(${target} PRIVATE STINT_PROBE_INSIDE STINT_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE ${for_size} -fno-asynchronous-unwind-tables -fno-unwind-tables
                                           -ffunction-sections -fdata-sections -fno-semantic-interposition -fno-plt -fno-lto)
  add_dependencies(${target} stint_os)
endforeach()
# These run at each event.
set(fast arena/stacks.c os/clock.c os/guards.c record/gaps.c record/hot.c record/nesting.c record/samples.c
         record/probe/heap.c record/probe/samples.c record/probe/states.c record/probe/zones.c)
list(TRANSFORM fast PREPEND ${root}/)
set_source_files_properties(${fast} PROPERTIES COMPILE_OPTIONS "-O2;-fasynchronous-unwind-tables")

# Packed relocations take 3 KB less, and need glibc 2.36.
include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_LINK_OPTIONS LINKER:--fatal-warnings,-z,pack-relative-relocs)
check_c_source_compiles("#include <features.h>\nint main(void) { return sizeof(char[__GLIBC_PREREQ(2, 36) ? 1 : -1]); }"
                        STINT_PACKS_RELOCATIONS)
unset(CMAKE_REQUIRED_LINK_OPTIONS)

stint_loaded_module(results ${root}/runtime/module)
stint_drop_run_path(results)
target_link_libraries(stint_so_results PRIVATE stint_tap_results stint_probe)
target_link_options(stint_so_results PRIVATE LINKER:-z,now)

# stint_tap(NAME LIBRARY... [NEEDS NAME...]) makes NAME.so from the other C files of the tap's folder, with its own hidden
# copy of the recorder. It exports what is TAP_EXPORT. If one of the libraries that it NEEDS is missing, this makes no
# target, and the command refuses the tap's option.
function(stint_tap name)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "" NEEDS)
  list(TRANSFORM _NEEDS TOUPPER)
  foreach(library IN LISTS _NEEDS)
    if(NOT HAVE_${library})
      set(left_out_taps "${left_out_taps} X(${name}, LACKS_${library})" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  stint_loaded_module(${name} ${name})
  stint_drop_run_path(${name})
  target_include_directories(stint_so_${name} PRIVATE ${PROJECT_BINARY_DIR}/headers/taps)
  target_compile_options(stint_so_${name} PRIVATE -fno-semantic-interposition -fno-plt)
  target_link_libraries(stint_so_${name} PRIVATE stint_tap_runtime stint_probe ${_UNPARSED_ARGUMENTS})
  target_link_options(stint_so_${name} PRIVATE LINKER:-z,nodelete LINKER:-z,now LINKER:-z,noseparate-code
                      $<$<BOOL:${STINT_PACKS_RELOCATIONS}>:LINKER:-z,pack-relative-relocs>)
endfunction()

# Each folder's module.cmake calls it.
set(left_out_taps "")
file(GLOB recipes CONFIGURE_DEPENDS */module.cmake)
foreach(recipe IN LISTS recipes)
  include(${recipe})
endforeach()
file(CONFIGURE OUTPUT left_out_taps.h CONTENT "#include \"libraries.h\"\n#define LEFT_OUT_TAPS(X)${left_out_taps}\n")
target_include_directories(stint_taps PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
