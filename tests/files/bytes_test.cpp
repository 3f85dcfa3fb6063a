// Whole files, and IDX.
#include "tenon/files/bytes.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <zlib.h>

#include <csignal>
#include <filesystem>

#include "support/checks.hpp"
#include "tenon/files/idx.hpp"
#include "tenon/tensor/tensor.hpp"

using namespace tenon;
using namespace std::string_literals;
using test::Contains;
using test::scratch;
using test::scratch_file;

TEST_CASE("a write replaces the file through a link, and a failed one names the cause") {
    std::filesystem::create_symlink(scratch_file("target", "old"), scratch("link"));
    files::write_bytes(scratch("link"), "new");
    CHECK(files::read_bytes(scratch("target")) == "new");
    CHECK_THROWS_WITH(files::write_bytes(scratch("missing/file"), ""), Contains("No such file"));
    CHECK_THROWS_WITH((void)files::read_bytes(scratch("missing")), Contains("No such file"));
    CHECK_THROWS_WITH((void)files::read_bytes(scratch("")), Contains("directory"));
}

TEST_CASE("running out of room, or being killed half way, leaves the old file whole") {
    for (const bool killed : {false, true}) {
        const std::filesystem::path folder = scratch(killed ? "killed" : "full");
        std::filesystem::create_directory(folder);
        files::write_bytes(folder / "model", "old");
        if (fork() == 0) {
            const rlimit room{1000, 1000};
            setrlimit(RLIMIT_FSIZE, &room);
            (void)std::signal(SIGXFSZ, killed ? [](int) { (void)raise(SIGKILL); } : SIG_IGN);
            try {
                files::write_bytes(folder / "model", std::string(5000, 'x'));
            } catch (const Error&) {
                _exit(2);
            }
            _exit(0);
        }
        int status = 0;
        wait(&status);
        CHECK((killed ? WTERMSIG(status) == SIGKILL : WEXITSTATUS(status) == 2));
        CHECK(files::read_bytes(folder / "model") == "old");
        if (!killed) CHECK(std::distance(std::filesystem::directory_iterator{folder}, {}) == 1);
    }
}

TEST_CASE("a gzip file that is measured before it is kept comes whole") {
    const std::string block(1 << 20, 'x');
    gzFile file = gzopen(scratch("long.gz").c_str(), "wb1");
    for (int i = 0; i < 65; ++i) gzwrite(file, block.data(), static_cast<unsigned>(block.size()));
    gzputs(file, "end");
    gzclose(file);
    const std::string bytes = files::read_bytes(scratch("long.gz"));
    CHECK((bytes.size() == (65U << 20) + 3 && bytes.ends_with("xend")));
    std::filesystem::resize_file(scratch("long.gz"), std::filesystem::file_size(scratch("long.gz")) - 9);
    CHECK_THROWS_WITH((void)files::read_bytes(scratch("long.gz")), Contains("cut short"));
}

TEST_CASE("gzip is read, within the limit and only if it is whole") {
    const std::string text(1'000'000, 'x');
    gzFile file = gzopen(scratch("text.gz").c_str(), "wb");
    gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
    gzclose(file);
    CHECK(files::read_bytes(scratch("text.gz")) == text);
    CHECK_THROWS_WITH((void)files::read_bytes(scratch("text.gz"), 10'000), Contains("limit of 10000 bytes"));
    std::filesystem::resize_file(scratch("text.gz"), 500);
    CHECK_THROWS_WITH((void)files::read_bytes(scratch("text.gz")), Contains("cut short"));
}

TEST_CASE("IDX") {
    const auto read = [](const std::string& bytes) { return files::read_idx(scratch_file("a.idx", bytes)); };
    CHECK(Tensor<std::int16_t, 2>::from(read("\0\0\x0b\1\0\0\0\2\1\0\xff\xfe"s)) == Tensor<std::int16_t, 2>{256, -2});
    CHECK(Tensor<float>::from(read("\0\0\x0d\0\x3f\xc0\0\0"s)).item() == 1.5F);
    CHECK_THROWS_WITH(read("\0\0\x08\1\0\0\0\3ab"s), Contains("uint8[3] takes 3 bytes, but the file has 2"));
    CHECK_THROWS_WITH(read("\0\0\x08\3"s + std::string(12, '\xff')), Contains("too large"));
    CHECK_THROWS_WITH(read("\0\0\x08\2\0"s), Contains("cut short"));
    CHECK_THROWS_WITH(read("\0\0\x07\0x"s), Contains("0x07"));
    CHECK_THROWS_WITH(read("1,2,3\n"), Contains("not an IDX file"));
}
