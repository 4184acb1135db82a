// The fixture of the command's tests.
#pragma once

#include "cache/files.hpp"
#include "support/samples.hpp"

namespace dragoman::test {

class Command : public testing::Test {
protected:
    static std::string output(std::initializer_list<std::string> words) { return succeeded(run_command(words)); }
    static std::string complaint(std::initializer_list<std::string> words) { return failed(run_command(words)); }

    static std::string succeeded(const Ran& ran) {
        EXPECT_EQ(ran.status, 0) << ran.text;
        return ran.text;
    }

    static std::string failed(const Ran& ran) {
        EXPECT_GT(ran.status, 0) << ran.text;
        return ran.text;
    }

    // A line for the shell, in the test's folder and with the command on the search path.
    Ran typed(std::string_view line) const {
        return shell(fmt::format("(cd {} && PATH={}:$PATH && {})", test::quoted(folder.path()),
                                 test::quoted(build_path("bin")), line));
    }

    std::string text_of(std::string_view name) const { return std::string(as_text(read_file(folder / name))); }

    Folder folder;
};

}  // namespace dragoman::test
