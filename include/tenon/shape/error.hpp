// The one exception type, and how code that may be built without exceptions raises it.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

namespace tenon {

/// Every failure at run time. The message names the file, node, operation and shapes concerned.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Throws `Error`. Under `-fno-exceptions` it prints the message and aborts.
[[noreturn]] inline void fail(const std::string& message) {
#if defined(__cpp_exceptions)
    throw Error{message};
#else
    (void)std::fprintf(stderr, "tenon: %s\n", message.c_str());
    std::abort();
#endif
}

}  // namespace tenon
