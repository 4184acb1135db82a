// One small compute shader in each guest's form, for tests that are about the way to a module and not its code.
#pragma once

#include <cstdlib>

#include "support/job.hpp"

namespace dragoman::test {

struct Sample {
    std::string guest;
    std::string suffix;
    uint32_t input_binding;

    // Of a shader of tests/fixtures/scenes.
    std::string path(std::string_view shader = "loops.comp") const;
    Blob code(std::string_view shader = "loops.comp") const;

    // Binds loops.comp's buffers, and returns that of its results.
    Buffer bind(Job& job) const;
    // Runs the job's compute shader, and expects loops.comp's results.
    void check(Job& job) const;

    friend std::ostream& operator<<(std::ostream& stream, const Sample& sample) { return stream << sample.guest; }
};

inline const Sample maxwell_sample{"maxwell", "dksh", 256};
inline const Sample gcn_sample{"gcn", "drgm", 256};
inline const Sample dxil_sample{"dxil", "dxil", 128};
inline const std::array samples{maxwell_sample, gcn_sample, dxil_sample};

// What loops.comp writes for the seeds 1000 to 1063.
std::vector<uint32_t> loop_results();

// Maxwell's loops.comp out of its file, and the state that it then needs, key by key.
Blob bare_loops();
std::map<std::string, std::string> bare_loops_state(uint32_t output_binding = 257);
std::string as_json(const std::map<std::string, std::string>& state);

// An environment variable, for as long as this lives.
class Setting {
public:
    Setting(const char* name, const std::string& value) : name_(name) {
        if (const char* old = std::getenv(name)) old_ = old;
        setenv(name, value.c_str(), 1);
    }
    Setting(const Setting&) = delete;
    Setting& operator=(const Setting&) = delete;
    ~Setting() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

private:
    const char* name_;
    std::optional<std::string> old_;
};

// Runs a fixture's kernel on two workgroups of two threads. Its arguments are the address of 20 bytes, which are
// returned, and the value.
Blob run_kernel(const std::string& file, const std::string& entry, uint32_t value);

size_t count(std::string_view text, std::string_view part);

}  // namespace dragoman::test
