cp c-1.c bench.c
mkdir old new
ln -s ../bench old/bench
ln -s ../bench new/bench
# The two builds are one, so a few pairs will do, and noise may pass for a regression.
stint() { command stint "$1" -r 3 "${@:2}" || [[ $? = [13] ]]; }
