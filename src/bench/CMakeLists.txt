stint_module(bench stint_table stint_profile stint_record Threads::Threads m)
target_include_directories(stint_bench PUBLIC ${PROJECT_SOURCE_DIR}/include)

stint_sealed_archive(stint_benchlib stint-bench stint_bench stint_table stint_profile stint_record stint_base)
add_library(stint::bench ALIAS stint_benchlib)
