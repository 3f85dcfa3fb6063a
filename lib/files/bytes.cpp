// Whole files, through zlib and POSIX.
#include "tenon/files/bytes.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <random>
#include <utility>

#include "files/pages.hpp"
#include "tenon/shape/error.hpp"

namespace tenon::files {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code write_new(const fs::path& path, std::string_view bytes, fs::perms allowed) {
    const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, static_cast<mode_t>(allowed) & 0666);
    if (file < 0) return last_error();
    std::error_code error;
    while (!bytes.empty() && !error) {
        const ssize_t written = ::write(file, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) error = last_error();
        if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
    }
    if (!error && ::fsync(file) != 0) error = last_error();
    if (::close(file) != 0 && !error) error = last_error();
    return error;
}

}  // namespace

Contents read_contents(const Path& path, std::size_t limit) {
    const auto refuse = [&](std::string_view why) { fail(fmt::format("cannot read {}: {}", path.text, why)); };
    const auto refuse_size = [&] { refuse(fmt::format("it holds more than the limit of {} bytes", limit)); };
    const std::unique_ptr<gzFile_s, decltype(&gzclose)> file{gzopen(path.text.c_str(), "rbe"), gzclose};
    if (!file) refuse(last_error().message());

    std::error_code no_size;
    const std::uintmax_t stored = fs::file_size(path.text, no_size);
    if (!no_size && stored > limit) refuse_size();
    constexpr std::size_t least = std::size_t{1} << 15;
    constexpr std::size_t unmeasured_limit = std::size_t{1} << 26;
    gzbuffer(file.get(), 2 * least);
    std::size_t room = no_size                     ? least
                       : gzdirect(file.get()) != 0 ? stored + 1
                                                   : std::min(8 * stored, unmeasured_limit);
    std::shared_ptr<std::byte> block = allocate_pages(room);
    std::size_t size = 0;
    while (const std::size_t count = gzfread(block.get() + size, 1, room - size, file.get())) {
        size += count;
        if (size > limit) refuse_size();
        if (size < room) continue;
        room = std::min({4 * room + least, size < unmeasured_limit ? unmeasured_limit : 2 * size, limit}) + 1;
        if (size >= unmeasured_limit && !no_size && gzdirect(file.get()) == 0) {
            // Measure the rest before keeping it, so that a small file cannot claim all memory and then be refused.
            std::string skipped(least, '\0');
            room = size + 1;
            for (std::size_t more = least; more > 0;) {
                more = gzfread(skipped.data(), 1, least, file.get());
                room += more;
                if (room - 1 > limit) refuse_size();
            }
            gzclearerr(file.get());  // damage is met again
            if (gzseek(file.get(), static_cast<z_off_t>(size), SEEK_SET) < 0) refuse(last_error().message());
        }
        const std::shared_ptr<std::byte> old = std::exchange(block, allocate_pages(room));
        std::copy_n(old.get(), size, block.get());
    }
    int status = Z_OK;
    gzerror(file.get(), &status);
    if (status != Z_OK) refuse(status == Z_ERRNO ? last_error().message() : "its gzip data is damaged or cut short");
    return {{reinterpret_cast<const char*>(block.get()), size}, block};
}

std::string read_bytes(const Path& path, std::size_t limit) { return std::string{read_contents(path, limit).bytes}; }

void write_bytes(const Path& path, std::string_view bytes) {
    const auto require = [&](std::error_code error) {
        if (error) fail(fmt::format("cannot write {}: {}", path.text, error.message()));
    };
    std::error_code error;
    const fs::path target = fs::weakly_canonical(path.text, error);  // a link keeps pointing at the file
    require(error);
    std::error_code absent;
    const fs::file_status old = fs::status(target, absent);
    if (fs::exists(old) && !fs::is_regular_file(old))
        fail(fmt::format("cannot write {}: it is not a regular file", path.text));

    const fs::path draft = fmt::format("{}.{:08x}.part", target.string(), std::random_device{}());
    error = write_new(draft, bytes, old.permissions());  // so the draft of a private file is private
    if (!error && fs::exists(old)) fs::permissions(draft, old.permissions(), error);
    if (!error) fs::rename(draft, target, error);
    if (error) fs::remove(draft, absent);
    require(error);
}

}  // namespace tenon::files
