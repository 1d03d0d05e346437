printf '#!/bin/sh\n' >app
chmod +x app
