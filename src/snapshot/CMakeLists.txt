stint_module(snapshot stint_record)
