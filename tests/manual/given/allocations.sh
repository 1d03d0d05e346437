printf '#include <stdlib.h>\nvoid *volatile word;\nvoid parse(void) { word = malloc(32); }\nint main(void) { parse(); }\n' >app.c
cc -g app.c -o app
mkdir old new
cp app old
cp app new
