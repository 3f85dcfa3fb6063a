// Runs the emitted headers, on the host or on a board. It uses no heap and no stream.
#include <cstdio>

#include "cases.hpp"

namespace {

int failures = 0;

void expect(bool holds, const char* what) {
    if (holds) return;
    ++failures;
    (void)std::puts(what);
}

template <class Result, class Workspace, class Input, class Output, class X, class Y, std::size_t Size>
bool gives(Result (*run)(Workspace&, Input, Output), bool (*self_test)(Workspace&), const X& x,
           const Y (&wanted)[Size]) {
    static Workspace workspace;
    static Y y[Size];
    if (!self_test(workspace)) return false;
    (void)run(workspace, std::span{x}.template first<Input::shape::size>(),
              std::span{y}.template first<Output::shape::size>());
    return tenon::firmware::same_bits(tenon::firmware::in<Output::shape::size>(y), wanted);
}

/// Rounds toward zero, and flushes subnormals.
void spoil_modes() {
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr(0xffc0);
#elif defined(__aarch64__)
    asm volatile("msr fpcr, %0" : : "r"(0x1c00000UL));
#else
    asm volatile("vmsr fpscr, %0" : : "r"(0x1c00000U));
#endif
}

void run_all() {
#define CASE(name) expect(gives(name::run, name::self_test, name##_x, name##_y), #name);
    CASES

    recurrent::Workspace workspace;
    float memory[recurrent::Input1::shape::size]{};
    float ys[5];
    for (std::size_t i = 0; i < 5; ++i)
        recurrent::run(workspace, std::array{static_cast<float>(i), -1.0F}, memory, std::span<float, 1>{ys + i, 1},
                       memory);
    expect(tenon::firmware::same_bits(tenon::firmware::in<5>(ys), recurrent_y), "recurrent");
    {
        const tenon::StandardArithmetic modes;
        float state[recurrent::Input1::shape::size]{};
        float block[5];
        for (std::size_t i = 0; i < 5; ++i) {
            recurrent::run_under(modes, workspace, std::array{static_cast<float>(i), -1.0F}, state,
                                 std::span<float, 1>{block + i, 1}, state);
        }
        expect(tenon::firmware::same_bits(tenon::firmware::in<5>(block), recurrent_y), "a block of samples");
    }

    lookup::Workspace small;
    float found[2]{};
    expect(lookup::run(small, tenon::Tensor<int, 2>{2, 0}, found) && found[0] == 7 && found[1] == 5, "lookup");
    expect(
        !lookup::run(small, std::array{1, -1}, found) && !lookup::run(small, std::array{3, 1}, found) && found[0] == 7,
        "an index out of range");
}

static_assert(sizeof(wide::Workspace::float32) == 40 * sizeof(float));
static_assert(std::convertible_to<float (&)[300], wide::Input0> && !std::convertible_to<float (&)[301], wide::Input0>);
static_assert(!std::convertible_to<tenon::Tensor<float, 30, 10>, wide::Input0>);
static_assert(!std::convertible_to<const float (&)[20], wide::Output0> && !std::convertible_to<float*, wide::Output0>);

}  // namespace

int main() {
    run_all();
    spoil_modes();
    expect(!tenon::firmware::is_ieee(), "the self-test missed other modes");
    run_all();
    expect(!tenon::StandardArithmetic::active(), "the caller's modes were not restored");
    (void)std::puts(failures == 0 ? "every header gives a Plan's bits" : "those failed");
    return failures;
}
