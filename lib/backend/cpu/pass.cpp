// Turning a chain into instructions, and running them.
#include "backend/cpu/pass.hpp"

#include <algorithm>
#include <utility>

namespace tenon::backend::cpu {
namespace {

/// The operand that is taken into the accumulator: the one that is there already, if any is.
std::size_t held_operand(const Term& term, std::optional<std::size_t> held) {
    const auto found = std::ranges::find(term.operands, held);
    return found == term.operands.end() ? 0 : static_cast<std::size_t>(found - term.operands.begin());
}

/// For each term, the last one that reads it from memory rather than from the accumulator, or else 0.
std::vector<std::size_t> last_reads(const std::vector<Term>& terms) {
    std::vector<std::size_t> last(terms.size());
    std::optional<std::size_t> held;
    for (std::size_t i = 0; i < terms.size(); ++i) {
        const Term& term = terms[i];
        if (!term.function) continue;
        for (std::size_t j = 0; j < term.operands.size(); ++j) {
            if (j != held_operand(term, held) || term.operands[j] != held) last[term.operands[j]] = i;
        }
        held = i;
    }
    return last;
}

}  // namespace

Pass::Pass(const Kernels& kernels, const Terms& terms, std::size_t head_stride)
    : chain_{&kernels.chain()},
      bytes_{kernels.element_bytes},
      vector_bytes_{kernels.lanes * bytes_},
      row_axis_{terms.row_axis},
      columns_{terms.columns()},
      elements_{terms.dims.size()},
      head_stride_{head_stride} {
    const std::vector<Term> list = with_compounds(terms.list);
    const std::vector<std::size_t> last_read = last_reads(list);
    std::vector<Access> homes(list.size());
    std::vector<Access> free;
    std::optional<std::size_t> held;
    const auto is_uniform = [&](const Access& access) {
        return access.column_stride == 0 && access.steps[0] == 0 ? 1U : 0U;
    };

    for (std::size_t i = 0; i < list.size(); ++i) {
        const Term& term = list[i];
        if (!term.function) {
            const std::optional<View>& view = term.load ? term.load : term.store;
            homes[i] = view ? memory_access(*view, !term.load, terms.column_axis) : matrix_access(head_stride, 1);
            head_is_stored_ = head_is_stored_ || term.store;
            continue;
        }
        const std::size_t position = held_operand(term, held);
        if (const std::size_t wanted = term.operands[position]; wanted != held)
            append(chain_->load[is_uniform(homes[wanted])], {&homes[wanted], 1});
        std::array<Access, 2> others{};
        std::size_t count = 0;
        std::size_t uniform = 0;
        for (std::size_t j = 0; j < term.operands.size(); ++j) {
            const std::size_t operand = term.operands[j];
            const bool spilt = list[operand].function && !list[operand].store;
            if (spilt && last_read[operand] == i &&
                std::ranges::find(free, homes[operand].slot, &Access::slot) == free.end())
                free.push_back(homes[operand]);
            if (j == position) continue;
            uniform |= is_uniform(homes[operand]) << count;
            others.at(count++) = homes[operand];
        }
        append(chain_->functions[*term.function][position][uniform], {others.data(), count});
        held = i;
        if (!term.store && last_read[i] == 0) continue;
        homes[i] = term.store ? memory_access(*term.store, true, terms.column_axis) : spill_access(free);
        append(term.store ? chain_->store : chain_->spill, {&homes[i], 1});
    }
    if (!program_.empty()) program_.back().opcode = chain_->finish;  // nothing would use a last term that is not stored
}

Access Pass::matrix_access(std::size_t row_stride, std::size_t column_stride) {
    if (columns_ == 1) column_stride = std::min<std::size_t>(row_stride, 1);
    flat_ = flat_ && row_stride == columns_ * column_stride;
    return {
        slots_++, row_stride * bytes_, column_stride * bytes_, {column_stride * vector_bytes_, row_stride * bytes_}};
}

Access Pass::memory_access(const View& view, bool written, std::size_t column_axis) {
    const Layout& layout = view.layout;
    const Access access = matrix_access(layout.merged_stride(row_axis_, column_axis).value(),
                                        layout.merged_stride(column_axis, layout.dims.rank).value());
    memory_.push_back({view.buffer, layout.offset * bytes_, access.row_stride, access.column_stride, access.slot,
                       written, program_.size(), program_.size(), view});
    return access;
}

Access Pass::spill_access(std::vector<Access>& free) {
    if (free.empty()) return {spills_.emplace_back(slots_++), 0, 0, {vector_bytes_, vector_bytes_}};
    const Access access = free.back();
    free.pop_back();
    return access;
}

void Pass::append(const Opcode& opcode, std::span<const Access> operands) {
    for (const Access& operand : operands) {
        const auto memory = std::ranges::find(memory_, operand.slot, &Memory::slot);
        if (memory != memory_.end()) memory->last_use = program_.size();
    }
    std::ranges::copy(operands, program_.emplace_back(Instruction{opcode}).operands.begin());
}

void Pass::run(const Frame& frame, const Region& region, std::byte* head) const {
    if (program_.empty()) return;
    std::byte* spill = frame.scratch;
    auto** slots = reinterpret_cast<std::byte**>(spill + spills_.size() * strip_vectors * vector_bytes_);
    slots[0] = head;
    for (const Memory& memory : memory_) slots[memory.slot] = locate(frame, memory, region);
    for (const std::size_t slot : spills_) slots[slot] = std::exchange(spill, spill + strip_vectors * vector_bytes_);
    const bool flat = flat_ && region.columns == columns_;
    chain_->run(program_.data(), slots, flat ? 1 : region.rows, flat ? region.rows * columns_ : region.columns, !flat_);
}

void Pass::charge(Step& step, std::size_t axes) const {
    for (const Memory& memory : memory_) (memory.written ? step.writes : step.reads).push_back(memory.view.use(axes));
    step.scratch_bytes +=
        round_up(spills_.size() * strip_vectors * vector_bytes_ + slots_ * sizeof(std::byte*), line_bytes);
    step.cycles += elements_ * (program_.size() + 2 * memory_.size()) / 12;
}

bool Pass::can_overwrite(BufferId read, BufferId written) const {
    const auto store = std::ranges::find(memory_, written, &Memory::buffer);
    return std::ranges::all_of(memory_, [&](const Memory& load) {
        return load.buffer != read ||
               (flat_ && load.last_use < store->first_use && load.view.layout.is_dense() && load.offset == 0);
    });
}

namespace {

/// The first axis from which every view steps evenly up to axis `last`.
std::size_t first_merged_axis(const std::vector<Term>& terms, std::size_t last) {
    const auto merges = [&](std::size_t first) {
        return std::ranges::all_of(
            terms, [&](const Term& term) { return !term.load || term.load->layout.merged_stride(first, last); });
    };
    std::size_t first = last;
    while (first > 0 && merges(first - 1)) --first;
    return first;
}

/// Its units are the elements.
class MapStep : public Step {
public:
    MapStep(const Kernels& kernels, const Terms& terms)
        : pass_{kernels, terms}, rows_{terms.rows()}, columns_{terms.columns()} {
        pass_.charge(*this, terms.dims.rank);
        units = terms.dims.size();
        const std::size_t strip = strip_vectors * kernels.lanes;
        grain =
            columns_ > 64 * strip || columns_ == units ? strip : columns_ * (columns_ % strip == 0 ? 1 : strip_vectors);
    }

    void run(const Frame& frame, std::size_t first, std::size_t last) const override {
        for_each_row(first, last, rows_ * columns_, [&](std::size_t matrix, std::size_t begin, std::size_t end) {
            if (end - begin == rows_ * columns_) return pass_.run(frame, {matrix, 0, rows_, 0, columns_});
            while (begin < end) {
                const std::size_t column = begin % columns_;
                const std::size_t width = std::min(columns_ - column, end - begin);
                const std::size_t height = width == columns_ ? (end - begin) / columns_ : 1;
                pass_.run(frame, {matrix, begin / columns_, height, column, width});
                begin += height * width;
            }
        });
    }

    bool can_overwrite(BufferId read, BufferId written) const override { return pass_.can_overwrite(read, written); }

private:
    Pass pass_;
    std::size_t rows_;
    std::size_t columns_;
};

}  // namespace

std::unique_ptr<Step> map_step(const Kernels& kernels, Terms terms) {
    terms.column_axis = first_merged_axis(terms.list, terms.dims.rank);
    terms.row_axis = first_merged_axis(terms.list, terms.column_axis);
    return std::make_unique<MapStep>(kernels, terms);
}

}  // namespace tenon::backend::cpu
