// A guest's program, and its variants by the replies that each was translated with.
#pragma once

#include <atomic>
#include <shared_mutex>

#include "api/emulator/topics.hpp"

struct DragomanProgram {
public:
    // From the caches, or from the translator.
    using Obtain = std::function<dragoman::ShaderPtr(const dragoman::Request&)>;

    // An Error for an invalid argument.
    DragomanProgram(const DragomanProgramInfo& info, Obtain obtain);

    const DragomanShader& find(const dragoman::emulator::Draw& draw);
    uint32_t copy_ranges(std::span<DragomanRange> ranges) const;

private:
    struct Variant {
        dragoman::ShaderPtr shader;
        const DragomanShader* view;
    };
    // The variants whose translations asked the same questions. An answer can lead to other questions, as a jump
    // table's entry does, but most programs have one shape.
    struct Shape {
        std::vector<dragoman::emulator::Query> queries;
        uint32_t words;  // of all the replies
        std::unordered_map<dragoman::Hash, Variant, dragoman::Hash::Bucket> variants;
    };
    class QueryRecorder;

    void read_code(const DragomanProgramInfo& info, dragoman::json::Members& state);
    const DragomanShader* find_in(const Shape& shape, const dragoman::emulator::Draw& draw) const;
    const DragomanShader& translate(const dragoman::emulator::Draw& draw);

    const Obtain obtain_;
    dragoman::emulator::ProgramOptions options_;
    uint64_t address_ = 0;
    std::vector<uint8_t> code_;
    std::string state_;

    mutable std::shared_mutex mutex_;
    std::vector<DragomanRange> ranges_;
    std::vector<Shape> shapes_;
    std::atomic<size_t> last_shape_ = 0;  // the first to try
};
