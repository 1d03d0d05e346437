enable_language(CXX)
stint_tests()

add_library(calls_library SHARED library.c)
add_library(calls_plugin MODULE plugin.c)
set_target_properties(calls_library PROPERTIES OUTPUT_NAME library)
set_target_properties(calls_plugin PROPERTIES OUTPUT_NAME plugin PREFIX "")
set_target_properties(calls_library calls_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_options(calls_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/versions.map)
target_link_options(calls_plugin PRIVATE LINKER:-z,lazy)
target_link_libraries(calls_plugin PRIVATE calls_library ${CMAKE_DL_LIBS})

# The same program, for each way in which a call can reach a library.
function(calls_program name compile link)
  add_executable(calls_${name} program.c)
  set_target_properties(calls_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                                                 POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(calls_${name} PRIVATE -g0 ${compile})
  target_link_options(calls_${name} PRIVATE ${link})
  target_link_libraries(calls_${name} PRIVATE calls_library m Threads::Threads ${CMAKE_DL_LIBS})
endfunction()
calls_program(lazy "-fPIE;-fexceptions" "-pie;LINKER:-z,lazy")
calls_program(now "-fPIE;-U_FORTIFY_SOURCE;-D_FORTIFY_SOURCE=2" "-pie;LINKER:-z,now")
calls_program(no_plt "-fPIC;-fno-plt" "-pie")
calls_program(fixed "-fno-pie" "-no-pie")
calls_program(instrumented "-fPIE;-finstrument-functions" "-pie")

stint_test_program(objects.cpp calls_library stint::static)
