// Two sorts of the same numbers. A zone ends with its block, also when an exception leaves it.
#include <stint/stint.h>

#include <algorithm>
#include <functional>
#include <random>
#include <vector>

using Numbers = std::vector<std::mt19937::result_type>;

static Numbers generate(std::mt19937 &random, std::size_t count) {
    STINT_FUNCTION();
    Numbers numbers(count);
    std::generate(numbers.begin(), numbers.end(), std::ref(random));
    return numbers;
}

int main() {
    std::mt19937 random;
    for (int round = 0; round < 20; round++) {
        STINT_ZONE("round");
        Numbers first = generate(random, 20000), second = first;
        {
            STINT_ZONE("sort");
            STINT_ITEMS(first.size());
            std::sort(first.begin(), first.end());
        }
        {
            STINT_ZONE("stable_sort");
            STINT_ITEMS(second.size());
            std::stable_sort(second.begin(), second.end());
        }
        if (first != second)
            return 1;
    }
}
