stint_module(compare stint_render)
