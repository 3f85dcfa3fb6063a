// A model's state in a safetensors file, under PyTorch's names.
#pragma once

#include "tenon/files/safetensors.hpp"
#include "tenon/ir/arithmetic.hpp"
#include "tenon/nn/layer.hpp"

namespace tenon::nn::detail {

/// The start of the names that a trainer's checkpoint adds to a model's.
inline constexpr std::string_view checkpoint_prefix = "training/";

/// What PyTorch calls the `state_dict`.
files::NamedArrays named_state(const std::vector<Slot>& slots, std::span<const Array> state);

/// The way back, in the element type of `reals`. Fails, naming them, if tensors are missing, extra or misshapen.
std::vector<Array> state_in(const files::NamedArrays& file, const Path& path, const std::vector<Slot>& slots,
                            const ir::Arithmetic& reals);

}  // namespace tenon::nn::detail
