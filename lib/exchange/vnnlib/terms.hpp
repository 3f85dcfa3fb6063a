// Declarations, and linear terms over the declared variables, in exact arithmetic.
#pragma once

#include <gmpxx.h>

#include <map>
#include <unordered_map>

#include "exchange/vnnlib/syntax.hpp"
#include "tenon/exchange/vnnlib.hpp"

namespace tenon::vnnlib {

/// Whether it is an output, and its index.
using Variable = std::pair<bool, std::size_t>;

struct Linear {
    std::map<Variable, mpq_class> coefficients;  ///< None is zero.
    mpq_class constant;

    /// Adds `factor` times `other`.
    void add(const Linear& other, const mpq_class& factor);
};

/// The greatest binary32 number at or below `x`, and the least at or above it. Either may be infinite.
std::pair<float, float> neighbours(const mpq_class& x);

class Declarations {
public:
    /// Takes `declare-const` or `declare-network`.
    void declare(const Expression& command);
    /// The number of inputs or outputs. Fails if one below the highest is not declared.
    std::size_t count(bool output) const;

    Linear linear(const Expression& term) const;

private:
    struct Block {
        bool output;
        std::size_t first;
        Dims dims;
    };

    void declare_tensor(const Expression& declaration, bool output);
    Variable variable(const Expression& word) const;

    std::unordered_map<std::string_view, Block> blocks_;
    std::array<std::size_t, 2> declared_{};
    std::array<std::size_t, 2> end_{};
    bool has_network_ = false;
};

}  // namespace tenon::vnnlib
