cat >given.h <<'EOF'
#include <unistd.h>
struct request { unsigned id; };
static void run_query(struct request *request) { usleep(request->id == 7 ? 20000 : 100); }
static void send_reply(struct request *request) { (void)request; }
EOF
cat given.h c-1.c - >server.c <<<'int main(void) { for (struct request each = {0}; each.id < 20; each.id++) serve(&each); }'
