#!/bin/bash
# Enters a repository of two commits, the first tagged v1.0, in which make builds ./app.
git init -q project
cd project || exit
export GIT_{AUTHOR,COMMITTER}_{NAME,EMAIL}=reader
printf 'app:\n\tcp /bin/true app\n' >Makefile
git add Makefile
git commit -q -m First
git tag v1.0
git commit -q --allow-empty -m Second
# The commits are alike, so a few pairs will do, and noise may pass for a regression or leave it open.
stint() { command stint "$@" -r 3 || [[ $1 = compare && $? = [13] ]]; }
