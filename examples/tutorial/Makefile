CFLAGS = -O2 -g

all: summary numbers.txt

# 60,000 different numbers, in no order.
numbers.txt:
	LC_ALL=C awk 'BEGIN { for (i = 1; i <= 60000; i++) printf "%.3f\n", i * 7919 % 60013 / 1000 }' > $@
