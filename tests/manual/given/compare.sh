mkdir old new before after
printf '#include <stint/bench.h>\nSTINT_BENCH(spin, b) { STINT_LOOP(b) { for (volatile int i = 0; i < N; i++) {} } }\nSTINT_BENCH_MAIN()\n' >bench.c
# Each new program is far faster than the old, so that no noise can make it a regression.
read -ra flags < <(pkg-config --cflags --libs stint-bench)
cc -DN=1000 bench.c "${flags[@]}" -o old/benchmarks
cc -DN=10 bench.c "${flags[@]}" -o new/benchmarks
printf '#!/bin/sh\nsleep 0.05\n' >old/simulate
printf '#!/bin/sh\n' >new/simulate
chmod +x old/simulate new/simulate
for run in 1 2 3 4 5; do
    printf 'parse 20.%d1ms\nlink 10.0%dms\n' $run $run >before/$run.log
    printf 'parse 24.%d1ms\nlink 10.0%dms\n' $run $run >after/$run.log
done
# The logs show a regression, and the profiles must pass.
stint scan after -o old.json
stint scan before -o new.json
