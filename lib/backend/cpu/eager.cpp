// Eager operations as graphs of one node, which each thread compiles once.
#include <unordered_map>

#include "backend/cpu/runner.hpp"
#include "tenon/ops/primitives.hpp"

namespace tenon::detail {
namespace {

using backend::cpu::Runner;

/// When a thread's compiled operations hold more than this, or are more, it starts afresh.
constexpr std::size_t most_bytes = std::size_t{64} << 20;
constexpr std::size_t most_runners = 1024;

Program graph_of(std::string_view name, std::string_view attributes, DType dtype, std::span<const EagerOperand> in) {
    const Builder builder;
    std::vector<Value> operands;
    Dims widest;
    for (const EagerOperand& operand : in) {
        operands.push_back(builder.input({dtype, *operand.dims}));
        if (operand.dims->rank > widest.rank) widest = *operand.dims;
    }
    Value result;
    prim::All::for_each([&]<class P>(P primitive) {
        if constexpr (!prim::UserDefined<P>) {
            if (name != P::name) return;
            std::memcpy(static_cast<void*>(&primitive), attributes.data(), attributes.size());
            for (Value& operand : operands) operand = prim::Pointwise<P> ? dyn::broadcast_to(operand, widest) : operand;
            result = dyn::apply(primitive, operands);
        }
    });
    return builder.finish(std::array{result});
}

/// Static destructors run after a thread's own, and may still compute.
thread_local bool closed = false;

class Cache {
public:
    Cache() = default;
    Cache(const Cache&) = delete;
    Cache& operator=(const Cache&) = delete;
    ~Cache() { closed = true; }

    void run(std::string_view name, std::string_view attributes, DType dtype, void* out,
             std::span<const EagerOperand> in) {
        std::array<const void*, prim::Operands::most> inputs{};
        key_.assign(name).append(1, static_cast<char>(dtype.bits)).append(attributes);
        for (std::size_t i = 0; i < in.size(); ++i) {
            inputs.at(i) = in[i].data;
            key_.append(1, static_cast<char>(in[i].dims->rank));
            key_.append(reinterpret_cast<const char*>(in[i].dims->lengths), in[i].dims->rank * sizeof(std::size_t));
        }
        auto found = runners_.find(key_);
        if (found == runners_.end()) {
            if (bytes_ > most_bytes || runners_.size() == most_runners) {
                runners_.clear();
                bytes_ = 0;
            }
            found = runners_
                        .try_emplace(key_, graph_of(name, attributes, dtype, in), backend::Options{},
                                     std::span<const backend::Update>{}, pool_)
                        .first;
            bytes_ += found->second.bytes();
            if (!pool_) pool_ = found->second.pool();
        }
        found->second.run(std::span{inputs}.first(in.size()), {&out, 1});
    }

private:
    std::string key_;
    std::unordered_map<std::string, Runner> runners_;
    std::size_t bytes_ = 0;
    std::shared_ptr<backend::cpu::Pool> pool_;
};

}  // namespace

bool run_tuned(std::string_view name, std::string_view attributes, DType dtype, void* out,
               std::span<const EagerOperand> in) {
    if (closed) return false;
    thread_local Cache cache;
    cache.run(name, attributes, dtype, out, in);
    return true;
}

void link_tuned() {}

}  // namespace tenon::detail
