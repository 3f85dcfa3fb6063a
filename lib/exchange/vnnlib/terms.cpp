// Numbers, variables and their linear combinations.
#include "exchange/vnnlib/terms.hpp"

#include <fmt/core.h>

#include <charconv>
#include <optional>

namespace tenon::vnnlib {
namespace {

constexpr std::size_t variable_limit = std::size_t{1} << 24;
constexpr std::size_t digit_limit = 1200;

template <class T>
std::optional<T> whole_number(std::string_view text) {
    T value{};
    const auto read = std::from_chars(text.data(), text.data() + text.size(), value);
    return read.ec == std::errc{} && read.ptr == text.data() + text.size() ? std::optional{value} : std::nullopt;
}

mpq_class decimal(const Expression& word) {
    const auto unsigned_part = [](std::string_view text) { return text.substr(text.starts_with('+') ? 1 : 0); };
    std::string_view text = unsigned_part(word.word);
    std::optional<int> exponent = 0;
    if (const std::size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
        exponent = whole_number<int>(unsigned_part(text.substr(mark + 1)));
        text = text.substr(0, mark);
    }
    std::string digits{text.substr(text.starts_with('-') ? 1 : 0)};
    const std::size_t point = std::min(digits.find('.'), digits.size());
    digits.erase(point, 1);
    if (!exponent || digits.empty() || digits.find_first_not_of("0123456789") != std::string::npos) {
        word.refuse(fmt::format("'{}' is not a decimal number", word.word));
    }
    if (digits.size() > digit_limit || std::abs(long{*exponent}) > long{digit_limit})
        word.refuse(fmt::format("a number has more than {} digits", digit_limit));

    const long shift = *exponent - static_cast<long>(digits.size() - point);
    mpz_class power;
    mpz_ui_pow_ui(power.get_mpz_t(), 10, static_cast<unsigned long>(std::abs(shift)));
    const mpz_class significand{digits, 10};
    mpq_class value = shift < 0 ? mpq_class{significand, power} : mpq_class{significand * power};
    value.canonicalize();
    return text.starts_with('-') ? -value : value;
}

/// Arithmetic may lead to the product of a few numbers of `digit_limit` digits, and no further.
void limit_digits(const Expression& term, const mpq_class& x) {
    if (mpz_sizeinbase(x.get_num_mpz_t(), 10) + mpz_sizeinbase(x.get_den_mpz_t(), 10) > 8 * digit_limit)
        term.refuse(fmt::format("a term has more than {} digits", 8 * digit_limit));
}

/// The numbers in "[1, 2]".
Dims bracketed(const Expression& word, std::string_view text) {
    Dims numbers;
    const bool closed = text.starts_with('[') && text.ends_with(']');
    for (std::size_t at = text.find_first_not_of("[], "); closed && at != std::string_view::npos;) {
        const std::size_t end = text.find_first_of("], ", at);
        const auto number = whole_number<std::size_t>(text.substr(at, end - at));
        if (!number || *number > variable_limit || numbers.rank == max_rank)
            word.refuse(fmt::format("'{}' is not a shape or an index", text));
        numbers.push_back(*number);
        at = text.find_first_not_of("[], ", end);
    }
    if (!closed) word.refuse(fmt::format("'{}' is not a shape or an index", text));
    return numbers;
}

}  // namespace

void Declarations::declare(const Expression& command) {
    const std::vector<Expression>& items = command.items;
    if (command.head() == "declare-const") {
        const std::string_view name = items.size() == 3 ? items[1].word : "";
        const auto index =
            name.starts_with("X_") || name.starts_with("Y_") ? whole_number<std::size_t>(name.substr(2)) : std::nullopt;
        if (!index || items[2].word != "Real" || has_network_)
            command.refuse("a declaration has the form (declare-const X_0 Real), or Y_0");
        if (*index >= variable_limit) command.refuse(fmt::format("an index is above the limit of {}", variable_limit));
        const bool output = name[0] == 'Y';
        if (!blocks_.try_emplace(name, Block{output, *index, {}}).second)
            command.refuse(fmt::format("{} is declared twice", name));
        ++declared_[output ? 1 : 0];
        end_[output ? 1 : 0] = std::max(end_[output ? 1 : 0], *index + 1);
        return;
    }
    if (std::exchange(has_network_, true) || !blocks_.empty()) command.refuse("only one network is supported");
    for (std::size_t i = 2; i < items.size(); ++i) {
        const std::string_view kind = items[i].head();
        if (kind != "declare-input" && kind != "declare-output")
            items[i].refuse("a network may declare only inputs and outputs");
        declare_tensor(items[i], kind == "declare-output");
    }
}

void Declarations::declare_tensor(const Expression& declaration, bool output) {
    const std::vector<Expression>& items = declaration.items;
    if (items.size() < 4) declaration.refuse("a declaration has the form (declare-input X float32 [1, 5])");
    const Dims dims = bracketed(items[3], items[3].word);
    std::size_t& end = end_[output ? 1 : 0];
    if (!blocks_.try_emplace(items[1].word, Block{output, end, dims}).second)
        declaration.refuse(fmt::format("{} is declared twice", items[1].word));
    std::size_t size = 1;
    for (const std::size_t length : dims) size = std::min(size * length, variable_limit + 1);
    declared_[output ? 1 : 0] = end += size;
    if (end > variable_limit) declaration.refuse(fmt::format("there are more than {} variables", variable_limit));
}

std::size_t Declarations::count(bool output) const {
    const std::size_t side = output ? 1 : 0;
    if (declared_[side] != end_[side])
        fail(fmt::format("{0}_{1} is declared, but not all of {0}_0 to {0}_{1}", output ? 'Y' : 'X', end_[side] - 1));
    return end_[side];
}

Variable Declarations::variable(const Expression& word) const {
    const std::size_t bracket = word.word.find('[');
    const auto found = blocks_.find(word.word.substr(0, bracket));
    if (found == blocks_.end()) word.refuse(fmt::format("'{}' is not declared", word.word));
    const Block& block = found->second;
    const Dims index = bracket == std::string_view::npos ? Dims{} : bracketed(word, word.word.substr(bracket));
    if (!std::ranges::equal(index, block.dims, std::less{}))
        word.refuse(fmt::format("'{}' is outside the shape {}", word.word, to_string(block.dims)));
    std::size_t position = 0;
    for (std::size_t axis = 0; axis < index.rank; ++axis) position = position * block.dims[axis] + index[axis];
    return {block.output, block.first + position};
}

Linear Declarations::linear(const Expression& term) const {
    if (!term.is_list()) {
        if (std::string_view{"0123456789+-."}.find(term.word[0]) != std::string_view::npos) return {{}, decimal(term)};
        return {{{variable(term), 1}}, 0};
    }
    const std::string_view op = term.head();
    if (term.items.size() < 2 || (op != "+" && op != "-" && op != "*" && op != "/"))
        term.refuse("a term is a number, a variable, or +, -, * or / of terms");
    Linear result;
    result.add(linear(term.items[1]), op == "-" && term.items.size() == 2 ? -1 : 1);
    for (std::size_t i = 2; i < term.items.size(); ++i) {
        Linear next = linear(term.items[i]);
        limit_digits(term, result.constant);
        if (op == "+" || op == "-") {
            result.add(next, op == "+" ? 1 : -1);
            for (const auto& [name, added] : next.coefficients) {
                if (result.coefficients.contains(name)) limit_digits(term, result.coefficients[name]);
            }
            continue;
        }
        if (op == "*" && result.coefficients.empty()) std::swap(result, next);
        if (!next.coefficients.empty()) term.refuse("the term is not linear");
        if (op == "/" && next.constant == 0) term.refuse("the term divides by zero");
        result.add(std::exchange(result, {}), op == "*" ? next.constant : mpq_class{1 / next.constant});
        for (const auto& [name, coefficient] : result.coefficients) limit_digits(term, coefficient);
    }
    return result;
}

}  // namespace tenon::vnnlib
