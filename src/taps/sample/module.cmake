# A signal handler cannot ask an older loader where a module lies.
if(STINT_FINDS_OBJECTS)
  stint_tap(sample stint_unwind)
else()
  message(STATUS "glibc is older than 2.35, so `stint run --sample` is left out")
endif()
