printf '#!/bin/sh\nexec sleep 0.1\n' >app
chmod +x app
