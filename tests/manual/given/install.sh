cp -r "$SOURCE"/{CMakeLists.txt,LICENSE,README.md,cmake,docs,examples,include,recipes,src} .
cp -r "$SOURCE"/examples/{fortran/heat.f90,python/words.py} .
# The quickest build that has something to install.
export CMAKE_GENERATOR=Ninja
cmake -S . -B build -DSTINT_BUILD_COMMAND=OFF -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0

printf '#include <stint/stint.h>\nint main(void) { STINT_ZONE("main"); }\n' >program.c
printf '#include <stint/bench.h>\nSTINT_BENCH_MAIN()\n' >bench.c

mkdir user
cat - cmake-1.cmake >user/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(user C)
add_executable(program ../program.c)
END
cmake -S user -B user/build
cmake --build user/build
