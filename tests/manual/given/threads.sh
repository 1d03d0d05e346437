# A sweep would otherwise take a second for each cell.
stint() {
    case $1 in
    sweep) command stint "$@" -r 2 ;;
    *) command stint "$@" ;;
    esac
}
printf '#!/bin/sh\n' >app
chmod +x app
