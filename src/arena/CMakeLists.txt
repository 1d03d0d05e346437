stint_module(arena stint_profile)
target_include_directories(stint_arena PUBLIC ${PROJECT_SOURCE_DIR}/include)
