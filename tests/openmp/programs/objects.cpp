// Prints the exceptions that were caught, the copies that tasks saw whole, and the objects that are left.
#include <atomic>
#include <cstdio>
#include <string>

static std::atomic<int> alive, caught, whole;

struct tracked {
    tracked *self = this;
    std::string text = "kept";
    tracked() {
        alive++;
    }
    tracked(const tracked &other) : text(other.text) {
        alive++;
    }
    ~tracked() {
        alive--;
    }
};

static void use(const tracked &object) {
    whole += object.self == &object && object.text == "kept";
    try {
        throw 1;
    } catch (int) {
        caught++;
    }
}

int main() {
#pragma omp parallel num_threads(3)
    {
        tracked object;
#pragma omp task firstprivate(object)
        use(object);
#pragma omp critical
        use(object);
#pragma omp single
#pragma omp taskloop firstprivate(object) num_tasks(2)
        for (int i = 0; i < 4; i++)
            use(object);
    }
    std::printf("%d %d %d\n", caught.load(), whole.load(), alive.load());
}
