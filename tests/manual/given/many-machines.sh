printf '#include <stint/stint.h>\nint main(void) { STINT_ZONE("solve"); }\n' >app.c
read -ra flags < <(pkg-config --cflags --libs stint)
cc app.c "${flags[@]}" -o app
