stint_module(query stint_profile)
file(GLOB parts CONFIGURE_DEPENDS */*.c)
target_sources(stint_query PRIVATE ${parts})
