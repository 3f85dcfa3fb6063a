// The processes of one `mpirun`. Without it, or in a build without MPI, there is one.
#pragma once

#include <cstddef>

namespace tenon::backend {

/// This process's number, from 0, and the count of all. Under `mpirun` the first call starts MPI, unless the program
/// has, and so waits for the other ranks to do the same.
std::size_t rank();
std::size_t rank_count();

}  // namespace tenon::backend
