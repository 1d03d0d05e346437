stint_module(render stint_query)
