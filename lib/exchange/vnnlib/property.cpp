// From assertions to a formula.
#include <fmt/core.h>

#include "exchange/vnnlib/terms.hpp"
#include "tenon/exchange/vnnlib.hpp"
#include "tenon/files/text.hpp"
#include "tenon/scalar/environment.hpp"

namespace tenon::vnnlib {
namespace {

using verify::Formula;

constexpr std::size_t file_limit = std::size_t{256} << 20;

class Reader {
public:
    Property read(std::string_view text) {
        Formula all;
        parse(text, [&](const Expression& command) {
            const std::string_view head = command.head();
            if (head == "declare-const" || head == "declare-network") {
                declarations_.declare(command);
            } else if (head == "assert" && command.items.size() == 2) {
                expansion_.conjoin(all, formula(command.items[1], false));
            } else if (head != "vnnlib-version" && head != "set-logic" && head != "set-info" && head != "check-sat" &&
                       head != "get-model" && head != "exit") {
                command.refuse(fmt::format("'{}' does not begin a declaration or an assertion",
                                           (command.is_list() ? head : command.word).substr(0, 40)));
            }
        });
        const std::size_t inputs = declarations_.count(false);
        if (inputs == 0) fail("it declares no inputs");
        return expansion_.property(all, inputs, declarations_.count(true));
    }

private:
    Formula at_most(const Expression& a, const Expression& b, bool strict, bool negated) {
        return expansion_.at_most(declarations_.linear(a), declarations_.linear(b), strict, negated);
    }

    Formula formula(const Expression& expression, bool negated) {
        const std::vector<Expression>& items = expression.items;
        const std::string_view op = expression.head();
        if (expression.word == "true" || expression.word == "false")
            return Formula::of((expression.word == "true") != negated);
        if (op == "not" && items.size() == 2) return formula(items[1], !negated);
        if (op == "and" || op == "or")
            return expansion_.join((op == "and") != negated, items.size() - 1,
                                   [&](std::size_t i) { return formula(items[i + 1], negated); });
        if (op == "!=" && items.size() == 3) return equal(items[1], items[2], !negated);
        const bool equality = op == "=" || op == "==";
        if (items.size() < 3 || !(equality || op == "<=" || op == "<" || op == ">=" || op == ">"))
            expression.refuse("an assertion is a comparison, or 'and', 'or' or 'not' of assertions");
        return expansion_.join(!negated, items.size() - 2, [&](std::size_t i) {
            if (equality) return equal(items[i + 1], items[i + 2], negated);
            return at_most(items[op[0] == '<' ? i + 1 : i + 2], items[op[0] == '<' ? i + 2 : i + 1], op.size() == 1,
                           negated);
        });
    }

    Formula equal(const Expression& a, const Expression& b, bool negated) {
        return expansion_.join(!negated, 2,
                               [&](std::size_t i) { return at_most(i == 0 ? a : b, i == 0 ? b : a, false, negated); });
    }

    Declarations declarations_;
    verify::Expansion expansion_;
};

}  // namespace

Property read(const Path& path) {
    const StandardArithmetic standard;
    const std::string text = files::read_text(path, {}, file_limit);
    try {
        return Reader{}.read(text);
    } catch (const Error& error) {
        fail(path.text + ": " + error.what());
    }
}

}  // namespace tenon::vnnlib
