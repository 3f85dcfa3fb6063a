// A character-level transformer learns a short text, and then writes it again through its key-value cache.
#include <iostream>
#include <tenon/tenon.hpp>

#include "flags.hpp"

using namespace tenon;
using namespace tenon::nn;

namespace {

constexpr std::string_view text =
    "a joiner marks the mortise first, because a hole is harder to move than a peg. she chops it square, and pares "
    "the walls until they shine. then she saws the tenon a hair too fat, and shaves one cheek at a time. a good joint "
    "goes home under the heel of a hand. a tight one splits the leg, and a loose one rocks for a hundred years. "
    "no glue will mend a careless line, so she measures again before the light goes. ";
constexpr std::string_view alphabet = "abcdefghijklmnopqrstuvwxyz ,.";
constexpr std::size_t context = 32;

int token(char letter) { return static_cast<int>(alphabet.find(letter)); }

/// Every run of `context` letters, from `shift` letters later.
auto windows(std::size_t shift) {
    return Tensor<int, text.size(), context>::generate(
        [&](std::size_t i) { return token(text[(i / context + i % context + shift) % text.size()]); });
}

/// A letter, drawn with these probabilities by a number in [0, 1).
char draw(const Tensor<float, alphabet.size()>& probabilities, double number) {
    std::size_t index = 0;
    while (index + 1 < alphabet.size() && (number -= probabilities[index]) >= 0) ++index;
    return alphabet[index];
}

void lesson(const example::Flags& flags) {
    constexpr TransformerBlock<32, 4, 64, {.causal = true}> block;
    constexpr Sequential net{
        Embedding<alphabet.size(), 32>{}, PositionalEmbedding<context, 32>{}, block, block, LayerNorm<32>{},
        Linear<32, alphabet.size()>{}};
    const Trainer trainer{build<float, context>(net, flags.seed), loss::CrossEntropy{}, optim::Adam{.lr = 0.005}};
    const auto trained =
        trainer.train(data::from_tensors(windows(0), windows(1)), flags.applied_to({.samples_per_step = 16}));
    flags.print(trained);

    // Each call feeds one letter. The keys and values of those before it are in the stream's cache.
    Stream stream{trained.model, flags.backend};
    std::string written = "a joiner";
    for (std::size_t fed = 0; written.size() < 240;) {
        if (stream.steps() == context) {  // out of positions: start again from half a context back
            stream.reset();
            fed -= context / 2;
        }
        const auto logits = stream(token(written[fed++]));
        if (fed == written.size()) written += draw(softmax(logits * 2), rng::unit(flags.seed, fed));
    }
    std::cout << written << '\n';
}

}  // namespace

int main(int argc, char** argv) {
    return example::run(argc, argv,
                        {.about = "Trains a character-level transformer, and samples from it.", .steps = 800}, lesson);
}
