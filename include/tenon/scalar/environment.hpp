// The processor's rounding and flushing modes.
#pragma once

#include <cstdint>

namespace tenon {

/// While it lives, this thread rounds to nearest, keeps subnormals and traps on nothing, whatever the host had set.
class StandardArithmetic {
public:
    StandardArithmetic() : saved_{read()} {
        if ((saved_ & modes) != standard) write((saved_ & ~modes) | standard);
    }
    ~StandardArithmetic() {
        if ((saved_ & modes) != standard) write(saved_);
    }
    StandardArithmetic(const StandardArithmetic&) = delete;
    StandardArithmetic& operator=(const StandardArithmetic&) = delete;

    /// Whether the modes are the standard ones already.
    static bool active() { return (read() & modes) == standard; }

    /// Calls `work` under the standard modes. The call is opaque, so no arithmetic moves out of it.
    template <class Work>
    [[gnu::noinline]] static auto run(const Work& work) {
        const StandardArithmetic guard;
        return opaque(work);
    }

    /// No arithmetic on what this memory holds, or is to hold, moves across the call. It costs no instruction.
    static void fence(const void* memory) { asm volatile("" : : "r"(memory) : "memory"); }

private:
    template <class Work>
    [[gnu::noinline]] static auto opaque(const Work& work) {
        fence(&work);
        return work();
    }

#if defined(__x86_64__)
    using Word = std::uint32_t;
    static constexpr Word modes = 0xffc0;
    static constexpr Word standard = 0x1f80;
    static Word read() {
        Word word = 0;
        asm volatile("stmxcsr %0" : "=m"(word));
        return word;
    }
    static void write(Word word) { asm volatile("ldmxcsr %0" : : "m"(word) : "memory"); }
#elif defined(__aarch64__)
    using Word = std::uint64_t;
    static constexpr Word modes = 0x1c09f07;
    static constexpr Word standard = 0;
    static Word read() {
        Word word = 0;
        asm volatile("mrs %0, fpcr" : "=r"(word));
        return word;
    }
    static void write(Word word) { asm volatile("msr fpcr, %0" : : "r"(word) : "memory"); }
#elif defined(__arm__) && defined(__ARM_FP)
    using Word = std::uint32_t;
    static constexpr Word modes = 0x1c00000;
    static constexpr Word standard = 0;
    static Word read() {
        Word word = 0;
        asm volatile("vmrs %0, fpscr" : "=r"(word));
        return word;
    }
    static void write(Word word) { asm volatile("vmsr fpscr, %0" : : "r"(word) : "memory"); }
#else
#error "Tenon supports x86-64, AArch64 and 32-bit Arm with a floating-point unit"
#endif

    Word saved_;
};

}  // namespace tenon
