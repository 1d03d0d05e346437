# Twenty commits of a program that prints its timings. The last but one sleeps, so that no noise makes the last a regression.
git init -q -b main project
cd project || exit
git config user.name reader
git config user.email reader
printf 'simulate: source\n\tcp source simulate\n' >Makefile
for commit in $(seq 0 20); do
    solve=100 pause='' subject="Change $commit"
    [ "$commit" -ge 7 ] && solve=108
    [ "$commit" -eq 7 ] && subject='Check each bound'
    [ "$commit" -eq 19 ] && pause='sleep 0.03'
    printf '#!/bin/sh\n%s\necho solve %s.001ms\n' "$pause" "$solve" >source
    chmod +x source
    git add Makefile source
    git commit -q --allow-empty -m "$subject"
    [ "$commit" -gt 0 ] || git tag v1.0
done
git branch -q -m work
git branch main HEAD^
