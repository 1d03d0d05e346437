# No installed file names its own place, so an install still works after it is moved.
option(STINT_INSTALL "Make install rules" ${PROJECT_IS_TOP_LEVEL})

if(STINT_BUILD_COMMAND)
  get_property(taps GLOBAL PROPERTY stint_loaded_modules)
  cmake_path(SET folder NORMALIZE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${tap_folder})
  set_target_properties(${taps} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder} INSTALL_RPATH "$ORIGIN/..")
  add_dependencies(stint_command ${taps})
endif()

if(NOT STINT_INSTALL)
  return()
endif()

set_target_properties(stint_static PROPERTIES EXPORT_NAME static)
set_target_properties(stint_benchlib PROPERTIES EXPORT_NAME bench)
install(TARGETS stint stint_static stint_benchlib EXPORT stint-targets)
install(DIRECTORY include/stint TYPE INCLUDE)
install(DIRECTORY docs/ TYPE DOC)
install(FILES LICENSE TYPE DOC)

include(CMakePackageConfigHelpers)
set(generated ${PROJECT_BINARY_DIR}/share)
write_basic_package_version_file(${generated}/stint-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT stint-targets NAMESPACE stint:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/stint)
install(FILES cmake/stint-config.cmake ${generated}/stint-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/stint)

file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name stint stint-bench)
  configure_file(cmake/${name}.pc.in ${generated}/${name}.pc @ONLY)
  install(FILES ${generated}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

# stint_two_files(TARGET SUBFOLDER RECORD_ONLY) makes and installs one form of the two-file copy.
function(stint_two_files target subfolder record_only)
  set(folder ${PROJECT_BINARY_DIR}/two-files${subfolder})
  add_custom_command(
    OUTPUT ${folder}/stint.c ${folder}/stint.h
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${folder} -DRECORD_ONLY=${record_only} -P
            ${PROJECT_SOURCE_DIR}/cmake/two_files.cmake
    DEPENDS stint stint_runtime_minimal cmake/two_files.cmake
    VERBATIM)
  add_custom_target(${target} ALL DEPENDS ${folder}/stint.c ${folder}/stint.h)
  install(FILES ${folder}/stint.c ${folder}/stint.h DESTINATION ${CMAKE_INSTALL_DATADIR}/stint${subfolder})
endfunction()
stint_two_files(stint_two_files "" OFF)
stint_two_files(stint_two_files_record_only /record-only ON)

if(STINT_BUILD_COMMAND)
  install(TARGETS stint_command)
  install(TARGETS ${taps} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/stint)
  # Debugging information would be most of each module. The build types Debug and None keep it.
  if(CMAKE_STRIP AND CMAKE_BUILD_TYPE MATCHES "Rel")
    foreach(tap IN LISTS taps)
      install(CODE "cmake_path(APPEND CMAKE_INSTALL_PREFIX \"${CMAKE_INSTALL_LIBDIR}\" stint OUTPUT_VARIABLE folder)
                    execute_process(COMMAND \"${CMAKE_STRIP}\" \"\$ENV{DESTDIR}\${folder}/$<TARGET_FILE_NAME:${tap}>\")")
    endforeach()
  endif()
endif()

# The command itself prints its man pages and completions, so a cross build has none.
if(STINT_BUILD_COMMAND AND NOT CMAKE_CROSSCOMPILING)
  add_custom_command(
    OUTPUT ${generated}/man1/stint.1
    COMMAND ${CMAKE_COMMAND} -DSTINT=$<TARGET_FILE:stint_command> -DOUTPUT=${generated} -P
            ${PROJECT_SOURCE_DIR}/cmake/manual.cmake
    DEPENDS stint_command cmake/manual.cmake
    VERBATIM)
  add_custom_target(stint_manual ALL DEPENDS ${generated}/man1/stint.1)
  install(DIRECTORY ${generated}/man1 TYPE MAN)
  install(FILES ${generated}/stint.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME stint)
  install(FILES ${generated}/stint.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
  # Under /usr, Debian's zsh looks only in vendor-completions.
  foreach(folder site-functions vendor-completions)
    install(FILES ${generated}/stint.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${folder} RENAME _stint)
  endforeach()
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
  set(CPACK_PACKAGE_CONTACT "The stint developers")
  set(CPACK_PACKAGE_DESCRIPTION "A library and a command that time programs, read logs and compare runs.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libexpat1) # loaded on demand, so the shared libraries do not show it
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_PACKAGE_FILE_NAME stint-${PROJECT_VERSION})
  # The archive leaves out what .gitignore does.
  string(REGEX REPLACE "[][+.*?^$()|]" "\\\\\\0" source_pattern ${PROJECT_SOURCE_DIR})
  string(REGEX REPLACE "[][+.*?^$()|]" "\\\\\\0" binary_pattern ${PROJECT_BINARY_DIR})
  set(CPACK_SOURCE_IGNORE_FILES "^${source_pattern}/(build[^/]*|\\.git|\\.cache)(/|$)" "^${binary_pattern}(/|$)"
                                "^${source_pattern}/(.*/)?(node_modules|__pycache__|\\.mypy_cache)(/|$)")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
