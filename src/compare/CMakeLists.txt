stint_module(compare stint_table)
