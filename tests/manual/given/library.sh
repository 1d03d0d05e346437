cat >given.h <<'END'
#include <stint/stint.h>
struct world { unsigned panels, depth; };
void make_waves(struct world *world), press(struct world *world);
END
