cat >app.c <<'EOF'
#include <time.h>
void parse(void) { while (clock() < CLOCKS_PER_SEC / 10) for (volatile int i = 0; i < 100000; i++) {} }
int main(void) { parse(); }
EOF
cc -g app.c -o app
