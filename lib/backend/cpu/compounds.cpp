// Finding the terms of a chain that need no instruction of their own.
#include "backend/cpu/compounds.hpp"

#include "backend/cpu/pass.hpp"

namespace tenon::backend::cpu {
namespace {

/// The function that is `outer` with a product as its operand `place`, if there is one.
std::optional<std::size_t> compound_of(std::size_t outer, std::size_t place) {
    static constexpr auto forms = []<class... Cs>(std::tuple<Cs...> /*all*/) {
        return std::array{std::pair{function_index<typename Cs::outer>, Cs::place}...};
    }(Compounds{});
    const bool commutes = outer == function_index<prim::Add>;
    const auto* found = std::ranges::find(forms, std::pair{outer, commutes ? 0 : place});
    if (found == forms.end()) return std::nullopt;
    return prim::Functions::size + static_cast<std::size_t>(found - forms.begin());
}

std::vector<std::size_t> uses_of(const std::vector<Term>& terms) {
    std::vector<std::size_t> uses(terms.size());
    for (const Term& term : terms) {
        for (const std::size_t operand : term.operands) ++uses[operand];
    }
    return uses;
}

}  // namespace

std::optional<View> take_bias(Terms& terms) {
    // The head, the row and their sum.
    std::vector<Term>& list = terms.list;
    if (list.size() < 3 || list[0].store || !list[1].load || list[2].function != function_index<prim::Add>) return {};
    const std::vector<std::size_t> uses = uses_of(list);
    const View row = list[1].load.value();
    if (uses[0] != 1 || uses[1] != 1 || list[2].operands[0] + list[2].operands[1] != 1 ||
        row.layout.merged_stride(0, terms.column_axis) != 0 ||
        row.layout.merged_stride(terms.column_axis, terms.dims.rank) != 1)
        return {};
    list[2] = {.store = list[2].store};
    list.erase(list.begin(), list.begin() + 2);
    for (Term& term : list) {
        for (std::size_t& operand : term.operands) operand -= 2;
    }
    return row;
}

std::vector<Term> with_compounds(std::vector<Term> terms) {
    const std::vector<std::size_t> uses = uses_of(terms);
    const auto is_in_memory = [&](std::size_t i) { return !terms[i].function || terms[i].store; };
    std::vector<bool> absorbed(terms.size());
    for (Term& term : terms) {
        // A product of values in memory goes first: it can wait, and then nothing is spilt.
        std::optional<std::size_t> chosen;
        for (std::size_t place = 0; place < term.operands.size(); ++place) {
            const Term& inner = terms[term.operands[place]];
            const bool fits = inner.function == function_index<prim::Mul> && !inner.store &&
                              uses[term.operands[place]] == 1 && compound_of(term.function.value(), place);
            if (fits && (!chosen || std::ranges::all_of(inner.operands, is_in_memory))) chosen = place;
        }
        if (!chosen) continue;
        const std::size_t product = term.operands[*chosen];
        absorbed[product] = true;
        term.function = compound_of(term.function.value(), *chosen);
        term.operands = {terms[product].operands[0], terms[product].operands[1], term.operands[1 - *chosen]};
    }
    std::vector<Term> kept;
    std::vector<std::size_t> renamed;
    for (std::size_t i = 0; i < terms.size(); ++i) {
        renamed.push_back(kept.size());
        if (absorbed[i]) continue;
        for (std::size_t& operand : kept.emplace_back(std::move(terms[i])).operands) operand = renamed[operand];
    }
    return kept;
}

}  // namespace tenon::backend::cpu
