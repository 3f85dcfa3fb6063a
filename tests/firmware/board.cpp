// Start-up code for QEMU's MPS2 board with a Cortex-M4F. It offers no system call, so a program that could reach the
// heap or a file does not link.
#include <cstdint>

extern "C" {

extern char stack_top[];
int program_main() asm("main");

static void ask_host(std::uintptr_t operation, std::uintptr_t argument) {
    asm volatile("mov r0, %0; mov r1, %1; bkpt 0xab" : : "r"(operation), "r"(argument) : "r0", "r1", "memory");
}

[[noreturn]] static void stop(bool well) {
    for (;;) ask_host(0x18, well ? 0x20026 : 0x20023);
}

int puts(const char* text) {
    ask_host(4, reinterpret_cast<std::uintptr_t>(text));
    ask_host(4, reinterpret_cast<std::uintptr_t>("\n"));
    return 0;
}

// QEMU has loaded the data and cleared the rest.
void reset() {
    *reinterpret_cast<volatile std::uint32_t*>(0xe000ed88) = 0xf << 20;  // turn the floating-point unit on
    asm volatile("dsb; isb");
    stop(program_main() == 0);
}

static void fault() { stop(false); }

[[gnu::section(".vectors"), gnu::used]] static const struct {
    char* stack;
    void (*handlers[3])();
} vectors{stack_top, {reset, fault, fault}};
}
