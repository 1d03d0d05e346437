# A project of its own: cmake -B build -DCMAKE_PREFIX_PATH=WHERE_STINT_IS_INSTALLED
cmake_minimum_required(VERSION 3.21)
project(sort LANGUAGES CXX)

if(NOT TARGET stint::stint)
  find_package(stint 0.1 REQUIRED)
endif()

add_executable(example_sort sort.cpp)
target_compile_features(example_sort PRIVATE cxx_std_17)
target_link_libraries(example_sort PRIVATE stint::stint)
