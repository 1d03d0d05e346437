read -ra flags < <(pkg-config --cflags --libs stint)
cat >server.c <<'END'
#include <stint/stint.h>
#include <unistd.h>

int main(void) {
    for (int request = 0; request < 60000; request++) {
        STINT_ZONE("handle");
        usleep(1000);
    }
}
END
cc server.c "${flags[@]}" -o server
