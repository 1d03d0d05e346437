// Regions in the kinds of function that gcc and clang describe differently.
volatile int sink;

static void overloaded(double) {
#pragma omp parallel num_threads(1)
    sink = 1;
}

static void overloaded(float) {
#pragma omp parallel num_threads(1)
    sink = 2;
}

namespace {
struct hidden {
    void operator()() {
#pragma omp parallel num_threads(1)
        sink = 3;
    }
};
} // namespace

template <class T> static void instance(T) {
#pragma omp parallel num_threads(1)
    sink = sizeof(T);
}

template <class F> void each(F function) {
#pragma omp parallel num_threads(1)
    function();
}

static void with_lambda() {
    auto inner = [] {
#pragma omp parallel num_threads(1)
        sink = 5;
    };
    inner();
}

namespace sea {
[[gnu::abi_tag("v2")]] void tagged(int (*)(long), const char *) {
#pragma omp parallel num_threads(1)
    sink = 8;
}
} // namespace sea

int main() {
    struct local {
        static void go() {
#pragma omp parallel num_threads(1)
            sink = 6;
        }
    };
    overloaded(1.0), overloaded(1.0F), hidden()(), instance(1L), instance(1), with_lambda(), local::go();
    each([] { sink = 7; }), sea::tagged(nullptr, "");
#pragma omp parallel num_threads(1)
    sink = 9;
}
