stint_tap(opencl library::opencl NEEDS opencl)
if(TARGET stint_so_opencl)
  set(versions ${CMAKE_CURRENT_LIST_DIR}/versions.map)
  target_link_options(stint_so_opencl PRIVATE LINKER:--version-script=${versions})
  set_property(TARGET stint_so_opencl APPEND PROPERTY LINK_DEPENDS ${versions})
  # These are mostly wrappers. A frame pointer makes their unwind tables short.
  set_source_files_properties(opencl/commands.c opencl/compiler.c opencl/entry_points.c opencl/layer.c opencl/queues.c
                              PROPERTIES COMPILE_OPTIONS "${for_size};-fno-omit-frame-pointer")
endif()
