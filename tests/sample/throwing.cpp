#include <map>
#include <stdexcept>
#include <string>

namespace {
__attribute__((noinline)) void descend(int depth) {
    std::map<std::string, int> const names{{std::to_string(depth), depth}};
    if (depth == 0)
        throw std::runtime_error(names.begin()->first);
    if (depth > 0)
        descend(depth - 1);
}
} // namespace

extern "C" int throw_and_catch(void) {
    try {
        descend(5);
    } catch (const std::exception &) {
        return 1;
    }
    return 0;
}
