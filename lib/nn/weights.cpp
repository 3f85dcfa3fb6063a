// Matching the tensors of a file to the slots of a model.
#include "tenon/nn/weights.hpp"

#include <fmt/format.h>

namespace tenon::nn::detail {
namespace {

Array as_count(const Slot& slot, const Array& array) {
    const Array wide = ir::arithmetic<double>().convert(array);
    return Array::build<std::int64_t>(array.dims(), [&](std::int64_t* out) {
        for (const double count : std::span{wide.data<double>(), wide.size()}) {
            if (!(std::abs(count) < 0x1p63)) fail(fmt::format("'{}' is {}, which is not a count", slot.name, count));
            *out++ = static_cast<std::int64_t>(count);
        }
    });
}

std::vector<std::string> mismatches(const files::NamedArrays& file, const std::vector<Slot>& slots) {
    std::vector<std::string> found;
    for (const Slot& slot : slots) {
        const auto entry = file.find(slot.name);
        if (entry == file.end()) {
            found.push_back(fmt::format("'{}' is missing", slot.name));
        } else if (const Array& array = entry->second; array.dims() != slot.dims) {
            found.push_back(fmt::format("'{}' has shape {}, but the model's has {}", slot.name, to_string(array.dims()),
                                        to_string(slot.dims)));
        } else if (!array.dtype().is_real() && slot.role != Role::counter) {
            found.push_back(fmt::format("'{}' holds {}, not real numbers", slot.name, to_string(array.dtype())));
        }
    }
    for (const auto& [name, array] : file) {
        if (std::ranges::find(slots, name, &Slot::name) == slots.end() && !name.starts_with(checkpoint_prefix))
            found.push_back(fmt::format("'{}' is not in the model", name));
    }
    return found;
}

}  // namespace

files::NamedArrays named_state(const std::vector<Slot>& slots, std::span<const Array> state) {
    files::NamedArrays file;
    file.metadata["format"] = "pt";
    for (std::size_t i = 0; i < slots.size(); ++i) {
        const Slot& slot = slots[i];
        if (!file.emplace(slot.name, slot.role == Role::counter ? as_count(slot, state[i]) : state[i]).second)
            fail(fmt::format("two tensors of the model are named '{}'", slot.name));
    }
    return file;
}

std::vector<Array> state_in(const files::NamedArrays& file, const Path& path, const std::vector<Slot>& slots,
                            const ir::Arithmetic& reals) {
    if (std::vector<std::string> found = mismatches(file, slots); !found.empty()) {
        constexpr std::size_t most = 8;
        if (const std::size_t count = found.size(); count > most + 1) {
            found.resize(most);
            found.push_back(fmt::format("and {} more", count - most));
        }
        fail(fmt::format("{} does not fit the model: {}", path.text, fmt::join(found, "; ")));
    }
    const StandardArithmetic standard;
    std::vector<Array> state;
    for (const Slot& slot : slots) state.push_back(reals.convert(file.at(slot.name)));
    return state;
}

}  // namespace tenon::nn::detail
