// Declarations, and linear terms over the declared variables, in exact arithmetic.
#pragma once

#include <unordered_map>

#include "exchange/vnnlib/syntax.hpp"
#include "verify/formula.hpp"

namespace tenon::vnnlib {

using verify::Linear;
using verify::Variable;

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
