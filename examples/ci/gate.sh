#!/bin/sh
# gate.sh BASE BUILD-COMMAND PROGRAM [COMPARE-OPTION]...
#
# Builds the commit BASE and the commit that is checked out, and lets the two builds take turns on this machine, so
# that a noisy CI runner slows both alike. Writes performance.md, and exits as `stint compare` does: with 1 on a
# regression.
set -eu

base=$1 build=$2 program=$3
shift 3
report=$PWD/performance.md
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# Two fresh folders with names of one length, so that the builds differ in nothing but their source.
build_side() {
    mkdir "$folder/$1"
    git archive -o "$folder/$1.tar" "$2"
    tar -x -f "$folder/$1.tar" -C "$folder/$1"
    (cd "$folder/$1" && sh -c "$build") || exit 2
}
build_side old "$base"
build_side new HEAD

cd "$folder"
stint compare --run "old/$program" "new/$program" -o "$report" "$@"
