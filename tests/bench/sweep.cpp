// Tries each elementary function on all 2^32 binary32 inputs. Fails if one breaks its declared accuracy.
#include <iostream>

#include "scalar/accuracy.hpp"

int main() {
    std::uint64_t broken = 0;
    tenon::test::for_each_approximation([&](auto function) {
        const tenon::test::Sweep result = tenon::test::sweep(function, 1);
        std::cout << function.name << ": relative error at most " << result.relative << " * 2^-24, " << result.broken
                  << " inputs outside the declared accuracy\n"
                  << std::flush;
        broken += result.broken;
    });
    return broken == 0 ? 0 : 1;
}
