// Each form of operator new, and the containers that call it.
#include "program.h"

#include <cstdint>
#include <map>
#include <new>
#include <string>
#include <vector>

struct alignas(256) Aligned {
    char bytes[256];
};

template <typename Type> static Type *keep(Type *object) {
    kept = object;
    return object;
}

FUNCTION void every_form() {
    delete keep(new char);
    delete[] keep(new char[10]);
    delete[] keep(new char[0]);
    delete keep(new (std::nothrow) long);
    delete[] keep(new (std::nothrow) char[100]);
    delete keep(new Aligned);
    delete[] keep(new (std::nothrow) Aligned[4]);
    void *odd = operator new(1000, std::align_val_t(64));
    REQUIRE(reinterpret_cast<uintptr_t>(odd) % 64 == 0);
    operator delete(odd, std::align_val_t(64));
}

FUNCTION void fill_map() {
    std::map<int, int> numbers;
    for (int i = 0; i < 50; i++)
        numbers[i] = i;
}

FUNCTION void leak_text() {
    keep(new std::string(999, 'x'));
}

static void give_up() {
    std::set_new_handler(nullptr);
}

FUNCTION bool fails() {
    volatile size_t too_much = size_t(1) << 60;
    std::set_new_handler(give_up);
    try {
        keep(new char[too_much]);
    } catch (const std::bad_alloc &) {
        return !std::get_new_handler() && !keep(new (std::nothrow) char[too_much]);
    }
    return false;
}

int main() {
    REQUIRE(fails());
    every_form();
    fill_map();
    leak_text();
}
