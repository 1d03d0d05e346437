stint_module(top stint_recording stint_process stint_render)
pkg_check_modules(NCURSES REQUIRED ncursesw)
# Archives where the system has them: two more shared libraries would slow the start of every command.
foreach(library IN LISTS NCURSES_LIBRARIES)
  find_library(STINT_LIBRARY_${library} NAMES lib${library}.a ${library} HINTS ${NCURSES_LIBRARY_DIRS} REQUIRED)
  target_link_libraries(stint_top PRIVATE ${STINT_LIBRARY_${library}})
endforeach()
target_include_directories(stint_top PRIVATE ${NCURSES_INCLUDE_DIRS})
