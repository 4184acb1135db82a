// The kernels of the fixtures named `library`, one after the other on the same buffers.
#pragma once

#include "support/job.hpp"
#include "translate/translate.hpp"

namespace dragoman::test {

inline constexpr const char* cubin = "maxwell/library.cubin";
inline constexpr const char* code_object = "gcn/library.hsaco";

// Each runs on two workgroups of two threads. Its arguments are the address of four words and a value.
class Launcher : public Job {
public:
    explicit Launcher(Blob file)
        : code(std::move(file)),
          translation(translate(code, {})),
          output_(buffer(Blob(16))),
          arguments_(uniform(0, 0, Blob(32))) {}

    std::vector<uint32_t> run(const std::string& kernel, uint32_t value = 0, std::vector<uint32_t> shared_sizes = {}) {
        shader(Stage::compute, code, kernel);
        shared_sizes.insert(shared_sizes.begin(), {2, 1, 1});
        specialize(shared_sizes);
        std::ranges::copy(blob({output_.address, uint64_t{value}}), arguments_.bytes.begin());
        dispatch(2);
        return output_.read<uint32_t>();
    }

    const Reflection& entry(std::string_view name) const {
        const auto& all = translation.entry_points;
        return all.at(static_cast<size_t>(std::ranges::find(all, name, &Reflection::name) - all.begin()));
    }

    const ModuleVariable& variable(std::string_view name) const {
        const auto& all = translation.memory.variables;
        return all.at(static_cast<size_t>(std::ranges::find(all, name, &ModuleVariable::name) - all.begin()));
    }

    // As an application does, from the reflection alone.
    Buffer bind_variables(std::string_view kernel) {
        Blob contents(translation.memory.bytes);
        for (const ModuleVariable& one : translation.memory.variables)
            if (!one.is_constant) std::ranges::copy(one.data, contents.begin() + one.offset);
        for (const Reflection::Descriptor& one : entry(kernel).descriptors)
            if (one.guest.kind == GuestResource::Kind::variables) return storage(one.set, one.binding, contents);
        throw Error("the kernel has no buffer of variables");
    }

    const Blob code;
    const Translation translation;

private:
    Buffer output_;
    Buffer arguments_;
};

class Kernels : public testing::Test {
    void SetUp() override { NEEDS(gpu().v12.bufferDeviceAddress && gpu().v10.shaderInt64 && gpu().v10.shaderFloat64); }
};

inline auto throws(const std::string& text) { return testing::ThrowsMessage<std::exception>(testing::HasSubstr(text)); }

}  // namespace dragoman::test
