// Cutting a partition at its exchanges.
#include "train/shared_engine.hpp"

#include <fmt/core.h>

#include "ir/rewrite.hpp"
#include "train/memory.hpp"

namespace tenon::train {

std::unique_ptr<SharedEngine> SharedEngine::make(const Program& whole, const Engine::Batch& batch,
                                                 const Options& options, std::span<const backend::Update> updates) {
    backend::Team& team = *batch.team;
    if (team.size() == 1 || batch.size < 2 * team.size()) return nullptr;
    const Share share = Share::of(team.rank(), team.size(), batch.size);
    const std::optional<Partition> part =
        partition(whole, batch.graph_for(share.size()), team.size(), share, options.backend.profile);
    const std::vector<std::string> all = team.meet("planning a step", part ? "cut" : "");
    if (std::ranges::any_of(all, &std::string::empty)) return nullptr;
    return std::make_unique<SharedEngine>(*part, team, share, options, updates);
}

SharedEngine::SharedEngine(const Partition& part, backend::Team& team, const Share& share, const Options& options,
                           std::span<const backend::Update> updates)
    : ranks_{team.size()},
      addresses_(part.program.inputs.size()),
      levels_(part.program.nodes.size()),
      own_(levels_.size()),
      bound_{part.program.inputs} {
    const Program& program = part.program;
    phases_.push_back({{team, share}});
    std::size_t place = program.inputs.size() - part.extras.size();
    std::size_t own_outputs = program.outputs.size();
    auto extra = part.extras.begin();
    for (NodeId id = 0; id < program.nodes.size(); ++id) {
        const Node& node = program.nodes[id];
        for (const NodeId parent : node.parents) {
            levels_[id] = std::max(levels_[id], levels_[parent]);
            own_[id] = own_[id] || own_[parent];
        }
        if (extra == part.extras.end() || id != program.inputs[place]) continue;
        if (extra->exchanged) {
            const NodeId rows = program.outputs[extra->source];
            levels_[id] = levels_[rows] + 1;
            if (levels_[id] == phases_.size()) phases_.push_back({{team, share}});
            Phase& phase = phases_[levels_[rows]];
            const Type& piece = program.nodes[rows].type;
            const Exchange::Places places =
                phase.exchange.add({piece.dtype, {extra->pieces * piece.dims.size()}}, node.type, extra->fold);
            for (std::size_t i = 0; i < extra->pieces; ++i) {
                phase.results.push_back(program.outputs[extra->source + i]);
                phase.outputs.push_back(static_cast<std::byte*>(places.rows) + i * bytes_in(piece));
            }
            own_outputs -= extra->pieces;
            addresses_[place] = places.result;
        } else {
            own_[id] = true;
            offsets_.push_back({place, extra->source, bytes_in(node.type) / share.size() * share.first});
        }
        ++extra;
        ++place;
    }
    phases_.back().results = program.outputs;
    phases_.back().results.resize(own_outputs);
    for (std::size_t level = phases_.size(); level-- > 0;) {
        phases_[level].engine.emplace(cut(program, level), options,
                                      level + 1 == phases_.size() ? updates : updates.first(0));
        phases_[level].inputs = addresses_.size();
    }
}

Program SharedEngine::cut(const Program& program, std::size_t level) {
    // What all ranks have is cheap beside the samples' values, so each phase computes what it needs of that.
    std::vector<bool> computed(program.nodes.size());
    for (const NodeId id : phases_[level].results) computed[id] = true;
    for (NodeId id = computed.size(); id-- > 0;) {
        const Node& node = program.nodes[id];
        if (!computed[id]) continue;
        computed[id] = !node.op.is<source::Input>() && (levels_[id] == level || !own_[id] || is_view(node));
        for (const NodeId parent : node.parents) computed[parent] = computed[parent] || computed[id];
        if (computed[id] || std::ranges::find(bound_, id) != bound_.end()) continue;
        bound_.push_back(id);
        addresses_.push_back(address(kept_.emplace_back(zeros(node.type))));
        phases_[levels_[id]].results.push_back(id);
        phases_[levels_[id]].outputs.push_back(address(kept_.back()));
    }
    const Builder builder;
    std::vector<Value> values(program.nodes.size());
    for (const NodeId id : bound_) values[id] = builder.input(program.nodes[id].type);
    for (NodeId id = 0; id < values.size(); ++id) {
        if (computed[id])
            values[id] = ir::copy_node(builder, program.nodes[id], ir::pick(values, program.nodes[id].parents));
    }
    return builder.finish(ir::pick(values, phases_[level].results));
}

void SharedEngine::run(std::span<const void* const> inputs, std::span<void* const> outputs) {
    std::ranges::copy(inputs, addresses_.begin());
    for (const Offset& offset : offsets_)
        addresses_[offset.place] = static_cast<const std::byte*>(inputs[offset.source]) + offset.bytes;
    for (Phase& phase : phases_) {
        const bool last = &phase == &phases_.back();
        phase.engine->run(std::span{addresses_}.first(phase.inputs), last ? outputs : phase.outputs);
        if (!last) phase.exchange.run();
    }
}

std::string SharedEngine::summary() const {
    std::size_t bytes = 0;
    for (const Phase& phase : phases_) bytes += phase.exchange.bytes();
    return fmt::format("{} ranks, each receiving up to {} bytes a step in {} exchanges; first {}", ranks_, bytes,
                       phases_.size() - 1, phases_[0].engine->summary());
}

}  // namespace tenon::train
