# Gives stint::stint (shared), stint::static and stint::bench.
include(${CMAKE_CURRENT_LIST_DIR}/stint-targets.cmake)

# FindThreads needs C or C++, which a Fortran project may not have enabled.
if(CMAKE_C_COMPILER_LOADED OR CMAKE_CXX_COMPILER_LOADED)
  include(CMakeFindDependencyMacro)
  find_dependency(Threads)
endif()
