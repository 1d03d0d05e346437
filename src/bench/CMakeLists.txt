stint_module(bench stint_render Threads::Threads m)
target_include_directories(stint_bench PUBLIC ${PROJECT_SOURCE_DIR}/include)

stint_sealed_archive(stint_benchlib stint-bench stint_bench stint_render stint_query stint_profile stint_base stint_os)
add_library(stint::bench ALIAS stint_benchlib)
