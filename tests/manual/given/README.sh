# A dry run still proves that the target exists.
make() { command make --dry-run -C "$SOURCE" "$@"; }
# A sweep or a comparison would otherwise take many seconds, and noise may pass for a regression or leave it open.
stint() {
    case $1 in
    sweep | compare) command stint "$1" -r 3 "${@:2}" || [[ $? = [13] ]] ;;
    history) (cd project && command stint "$@" -r 3) ;;
    *) command stint "$@" ;;
    esac
}

cat >given.h <<'END'
static void compress_file(const char *path) { (void)path; }
END
cat given.h c-1.c - >app.c <<<'int main(void) { pack_file("file"); }'
mkdir old new
for program in server old/app new/app; do ln -s "$PWD/app" $program; done
echo '{"route": "/cart", "ms": 12}' >access.jsonl
git init -q project
printf 'app:\n\tcp /bin/true app\n' >project/Makefile
commit() { git -C project -c user.name=reader -c user.email=reader commit -q --allow-empty -m "$1"; }
git -C project add Makefile
commit First
git -C project tag v1.0
commit Second
