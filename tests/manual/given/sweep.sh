# Sweeps would otherwise take a second for each cell.
stint() { command stint "$1" -r 1 "${@:2}"; }
seq 1000 >big
printf '#!/bin/sh\n' | tee simulate >solve
chmod +x simulate solve
