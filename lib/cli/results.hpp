// The table of a list's verdicts, which is saved as it grows.
#pragma once

#include <string>
#include <vector>

namespace tenon::cli {

struct Result {
    std::string network;
    std::string property;
    std::string verdict;
    double seconds = 0;
    std::string key;  ///< A digest of both files and the semantics.

    /// A line of CSV, without the key.
    std::string line() const;
};

class Results {
public:
    /// Reads `file` if it exists, and fails if it is no such table. With an empty name nothing is read or saved.
    explicit Results(std::string file);

    /// An earlier result that needs no second try within `timeout`, or null.
    const Result* find(const std::string& key, double timeout) const;
    /// Replaces any result with its key, and saves.
    void add(const Result& result);

private:
    std::string file_;
    std::vector<Result> rows_;
};

}  // namespace tenon::cli
