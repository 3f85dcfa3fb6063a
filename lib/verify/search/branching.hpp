// Choosing where to split. No verdict rests on these choices.
#pragma once

#include <optional>

#include "verify/proof/bounder.hpp"

namespace tenon::verify {

/// The middle of the input that loosens the explained `arguments` most; without any, of the widest one.
/// Nothing, if no binary32 number lies strictly inside any. Widths count as shares of those of `whole`.
std::optional<Split> input_split(Bounder& bounder, const InputBox& box, const Ends& whole,
                                 std::span<const Argument* const> arguments);

/// Up to `count` neurons whose planes cost an explained argument most. There are none if all that matter are split
/// already, or if even exact planes would not close the case.
std::vector<Split> neuron_splits(const Bounder& bounder, const Argument& argument, std::size_t count);

/// Of splits whose halves have been bounded, in pairs, the one that gains most.
std::size_t best_trial(std::span<const Argument> halves);

}  // namespace tenon::verify
