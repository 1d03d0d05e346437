# A sweep would otherwise take a second for each cell.
stint() {
    case $1 in
    sweep) command stint "$@" -r 1 ;;
    *) command stint "$@" ;;
    esac
}
cp "$SOURCE"/examples/tutorial/* .
git apply zones.patch
make
