ln -s "$SOURCE/examples" examples
export GIT_{AUTHOR,COMMITTER}_{NAME,EMAIL}=reader
# The page's excerpts are lines of the patches.
if grep -vxF -f examples/tutorial/zones.patch -f examples/tutorial/fix.patch diff-*.diff; then exit 1; fi
# A few pairs will do, and no test asserts a speed, so a comparison may end with any verdict.
stint() {
    case $1 in
    compare) command stint "$@" -r 3 || [[ $? = [13] ]] ;;
    *) command stint "$@" ;;
    esac
}
