stint_module(query stint_profile)
file(GLOB summary CONFIGURE_DEPENDS summary/*.c)
target_sources(stint_query PRIVATE ${summary})
