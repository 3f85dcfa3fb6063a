// Deciding one instance, as `tenon verify` does for a pair of files and for each row of a list.
#pragma once

#include "cli/commands.hpp"
#include "tenon/verify/prove.hpp"

namespace tenon::cli {

inline constexpr int interrupted_status = 130;

/// From now on Ctrl-C and SIGTERM end a search, and not the program.
void catch_interrupts();
void interrupt();
bool is_interrupted();

/// The timeout includes loading. It shows its progress if standard error is a terminal. With `share`, all ranks call
/// it.
verify::Verdict<> decide_files(const Arguments& arguments, const std::string& network, const std::string& property,
                               double timeout, bool share);

/// "sat", "unsat", "unknown" or "timeout".
std::string word_for(verify::Status status);

/// In VNN-COMP's format: that word, and then any witness.
std::string result_text(const verify::Verdict<>& verdict);

}  // namespace tenon::cli
