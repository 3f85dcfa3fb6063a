// Saving the losses of a run.
#pragma once

#include "tenon/train/options.hpp"

namespace tenon::train {

/// Writes the loss of each step, replacing the file in one step: as a picture if the name ends in ".svg", and as a
/// table with the columns `step` and `loss` if it ends in ".csv".
void save_curve(const Report& run, const Path& path);

}  // namespace tenon::train
