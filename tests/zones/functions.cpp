/* C++ functions whose __func__ does not tell them apart. Each is called once, unless it says otherwise. */
// clang-format off
#include <stint/stint.h>

#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

struct Parser {
    Parser() { STINT_FUNCTION(); }
    ~Parser() { STINT_FUNCTION(); }
    void run() { STINT_FUNCTION(); }
    void get() { STINT_FUNCTION(); }
    void get() const { STINT_FUNCTION(); }
    void operator()(int) { STINT_FUNCTION(); }
    bool operator<(const Parser &) const { STINT_FUNCTION(); return false; }
    explicit operator bool() const { STINT_FUNCTION(); return true; }
    void visit() const { [] { STINT_FUNCTION(); }(); }
};

namespace io {
namespace {
struct Writer {
    static const char *run() { STINT_FUNCTION(); return nullptr; }
};
}
}

template <typename T> struct Box {
    std::vector<T> fill(int) { STINT_FUNCTION(); return {}; }
};

template <> struct Box<bool> {
    void fill(int) { STINT_FUNCTION(); }
};

template <typename T, int N> static std::function<void(T)> scale(T) { STINT_FUNCTION(); return {}; }
template <typename F> static void apply(F) { STINT_FUNCTION(); }
template <typename T> static auto alone(T value, const std::string &) -> decltype(value + 1) { STINT_FUNCTION(); return value; }
static void add(int) { STINT_FUNCTION(); }
static void add(double, char) { STINT_FUNCTION(); }
static int (*find(int))(const char *) { STINT_FUNCTION(); return nullptr; }

static void step() {
    STINT_FUNCTION();
    io::Writer::run();
}

static unsigned long calls_of(const char *zone) {
    stint_stats stats;
    return stint_read(zone, &stats, sizeof stats) == 0 ? stats.count : 0;
}

int main(int argc, char **argv) {
    {
        Parser parser;
        const Parser &fixed = parser;
        parser.run();
        parser.get();
        fixed.get();
        parser(parser < fixed);
        static_cast<void>(static_cast<bool>(parser));
        parser.visit();
    }
    step();
    Box<int>().fill(1);
    Box<char>().fill(1);
    Box<bool>().fill(1);
    scale<int, 2>(1);
    scale<float, 3>(1);
    apply([] {});
    apply([] {});
    alone(1, "");
    add(1);
    add(1, 1);
    find(1);
    for (int i = 0; i < 2; i++) {
        [] { STINT_FUNCTION(); }();
        [] { STINT_FUNCTION(); }(), [] { STINT_FUNCTION(); }();
    }
    for (int i = 1; i < argc; i++)
        printf("%lu\n", calls_of(argv[i]));
}
