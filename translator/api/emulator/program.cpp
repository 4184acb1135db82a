#include "api/emulator/program.hpp"

#include <bit>

#include "api/targets.hpp"

using namespace dragoman;
using namespace dragoman::emulator;

namespace {

ProgramOptions options_of(const DragomanProgramInfo& info) {
    const uint32_t stage = number_in(info.stage);
    if (number_in(info.isa) > DRAGOMAN_ISA_GCN || !std::has_single_bit(stage) || stage > DRAGOMAN_STAGE_COMPUTE)
        fail("the program's isa or stage is invalid");
    if (info.flags >= 2 * DRAGOMAN_PROGRAM_RECTANGLES) fail("the program has a flag that this version lacks");
    ProgramOptions options{static_cast<Isa>(info.isa), static_cast<Stage>(std::countr_zero(stage_bits(stage))),
                           info.flags, info.set};
    if (options.has(DRAGOMAN_PROGRAM_RECTANGLES) && (options.isa != Isa::gcn || options.stage != Stage::geometry))
        fail("a program for rectangles is a GCN geometry shader");
    for (const DragomanDescriptorType& type : std::span(info.order, info.order ? info.order_count : 0))
        if (number_in(type) <= DRAGOMAN_DESCRIPTOR_STORAGE_BUFFER)
            options.order.push_back(static_cast<DescriptorType>(type));
    return options;
}

json::Members state_of(const DragomanProgramInfo& info, const ProgramOptions& options) {
    const auto flag = [&](DragomanProgramFlags which) { return options.has(which) ? "true" : "false"; };
    json::Members run_time{{"buffers", flag(DRAGOMAN_PROGRAM_RUN_TIME_BUFFERS)},
                           {"scale", flag(DRAGOMAN_PROGRAM_RUN_TIME_SCALE)},
                           {"fixed_function", flag(DRAGOMAN_PROGRAM_RUN_TIME_FIXED_FUNCTION)}};
    const auto [is_buffer, set, binding, offset] = info.values_place;
    run_time[is_buffer ? "offset" : "push"] = std::to_string(offset);
    if (is_buffer) run_time["set"] = std::to_string(set);
    if (is_buffer && binding != DRAGOMAN_ABSENT) run_time["binding"] = std::to_string(binding);
    if (info.buffer_alignment != 0) run_time["alignment"] = std::to_string(info.buffer_alignment);

    json::Members state = json::members_of(info.state ? info.state : "");
    state.insert({{"isa", json::string(isa_names[static_cast<size_t>(options.isa)])},
                  {"stage", json::string(stage_names[static_cast<size_t>(options.stage)])},
                  {"by_use", "true"},
                  {"run_time", json::object(run_time)},
                  {"table_length", std::to_string(info.table_length)},
                  {"shared_buffer", flag(DRAGOMAN_PROGRAM_SHARED_BUFFER)}});
    if (options.isa == Isa::gcn) state.emplace("fetch_attributes", flag(DRAGOMAN_PROGRAM_FETCH_ATTRIBUTES));
    // No device has room for Location 31 beside the position. Mesa puts its clip vertex at that attribute.
    if (options.isa == Isa::maxwell) state.emplace("locations", R"([{"address":624,"location":25}])");
    return state;
}

const Topic* find_topic(const ProgramOptions& options, std::string_view key, std::string_view use) {
    for (const auto topics : {common_topics(), options.isa == Isa::maxwell ? maxwell_topics() : gcn_topics()})
        for (const Topic& topic : topics)
            if (topic.key == key && (topic.use.empty() || topic.use == use) && topic.stages & stage_flag(options.stage))
                return &topic;
    return nullptr;
}

}  // namespace

// Answers one translation's questions from a reader, and notes what it has read.
class DragomanProgram::QueryRecorder {
public:
    QueryRecorder(const DragomanProgram& program, const Draw& draw) : program_(program), draw_(draw) {}

    std::string answer(std::string_view key, std::string_view question) {
        const Stated about(question);
        Query query{.mask = about["mask"].u32(~0U)};
        for (const Node& step : about["at"].items()) query.at.push_back(step.u32());
        if (key == "code") return read_constants(query.at[0], query.at[1]);
        query.topic = find_topic(program_.options_, key, about["use"] ? about["use"].text() : "");
        if (!query.topic) return {};
        const Asking asking{query, program_.options_, draw_};
        query.words = query.topic->words;
        if (query.topic->measure) query.words = query.topic->measure(asking);
        replies.resize(replies.size() + query.words);
        const std::span reply = std::span(replies).last(query.words);
        query.topic->read(asking, reply.data());
        queries.push_back(query);
        return query.topic->spell(query, program_.options_, reply);
    }

    std::vector<Query> queries;
    std::vector<uint32_t> replies;
    uint64_t code_size = 0;  // with the constants after it

private:
    // They count as code, and so are not read again at each draw. The guest may have fewer than are asked for.
    std::string read_constants(uint32_t first, uint32_t size) {
        constexpr uint32_t smallest_page = 256;
        CodePart part{program_.address_ + first};
        const ReadMemory read = code_reader(draw_.reader.read_memory, draw_.reader.user);
        for (const uint32_t step : {size, smallest_page, 4U})
            while (part.bytes.size() < size && part.extend(read, std::min<size_t>(part.bytes.size() + step, size)))
                continue;
        code_size = std::max<uint64_t>(code_size, first + part.bytes.size());
        return json::base64(part.bytes);
    }

    const DragomanProgram& program_;
    const Draw& draw_;
};

DragomanProgram::DragomanProgram(const DragomanProgramInfo& info, Obtain obtain)
    : obtain_(std::move(obtain)), options_(options_of(info)) {
    json::Members state = state_of(info, options_);
    if (!options_.has(DRAGOMAN_PROGRAM_RECTANGLES)) read_code(info, state);
    state_ = json::object(state);
}

void DragomanProgram::read_code(const DragomanProgramInfo& info, json::Members& state) {
    if (!info.read_memory) fail("a program needs read_memory");
    const ReadMemory read = code_reader(info.read_memory, info.user);
    std::vector<std::string> libraries;
    bool is_placed = false;
    const auto gather = [&](uint64_t address) {
        GatheredCode code = gather_code(options_.isa, options_.stage, read, address, info.code_region);
        if (code.parts[0].bytes.empty()) fail("the guest has no code at {:#x}", address);
        is_placed |= code.is_placed;
        for (const CodePart& part : code.parts) ranges_.push_back({part.address, part.bytes.size()});
        for (const CodePart& part : std::span(code.parts).subspan(1))
            libraries.push_back(json::object(
                {{"address", std::to_string(part.address - info.code_region)}, {"data", json::base64(part.bytes)}}));
        return std::move(code.parts[0].bytes);
    };
    address_ = info.address;
    code_ = gather(address_);
    if (info.second_address != 0 && options_.isa == Isa::maxwell) {
        state["vertex_a"] = std::to_string(code_.size());
        std::ranges::copy(gather(info.second_address), std::back_inserter(code_));
    } else if (info.second_address != 0) {
        const std::vector<uint8_t> bytes = gather(info.second_address);
        std::vector<uint32_t> words(bytes.size() / 4);
        std::memcpy(words.data(), bytes.data(), 4 * words.size());
        state["copy_shader"] = as_list({}, {}, words);
    }
    // Other code is the same shader wherever it lies.
    if (is_placed)
        state.insert({{"address", std::to_string(address_ - info.code_region)}, {"libraries", json::list(libraries)}});
}

const DragomanShader* DragomanProgram::find_in(const Shape& shape, const Draw& draw) const {
    std::array<uint32_t, 1024> few;
    std::vector<uint32_t> many(shape.words > few.size() ? shape.words : 0);
    const std::span replies(many.empty() ? few.data() : many.data(), shape.words);
    uint32_t* next = replies.data();
    for (const Query& query : shape.queries) {
        query.topic->read({query, options_, draw}, next);
        next += query.words;
    }
    const auto found = shape.variants.find(hash_of(bytes_of(replies)));
    return found == shape.variants.end() ? nullptr : found->second.view;
}

const DragomanShader& DragomanProgram::find(const Draw& draw) {
    draw.require(options_.isa);
    std::shared_lock lock(mutex_);
    size_t index = last_shape_.load(std::memory_order_relaxed);
    for (size_t left = shapes_.size(); left != 0; --left, index = (index + 1) % shapes_.size())
        if (const DragomanShader* const known = find_in(shapes_[index], draw)) {
            last_shape_.store(index, std::memory_order_relaxed);
            return *known;
        }
    lock.unlock();
    return translate(draw);
}

const DragomanShader& DragomanProgram::translate(const Draw& draw) {
    QueryRecorder recorder(*this, draw);
    const ShaderPtr shader = obtain_({code_, state_, std::bind_front(&QueryRecorder::answer, &recorder)});
    const Variant variant{shader, &view_of(*shader)};

    const std::lock_guard lock(mutex_);
    if (recorder.code_size != 0) ranges_[0].size = std::max(ranges_[0].size, recorder.code_size);
    auto shape = std::ranges::find(shapes_, recorder.queries, &Shape::queries);
    if (shape == shapes_.end()) shape = shapes_.insert(shape, {std::move(recorder.queries), size32(recorder.replies)});
    return *shape->variants.try_emplace(hash_of(bytes_of(recorder.replies)), variant).first->second.view;
}

uint32_t DragomanProgram::copy_ranges(std::span<DragomanRange> ranges) const {
    const std::shared_lock lock(mutex_);
    std::copy_n(ranges_.begin(), std::min(ranges_.size(), ranges.size()), ranges.begin());
    return size32(ranges_);
}

DragomanResult dragoman_open_program(const DragomanProgramInfo* info, DragomanProgram** program) {
    return hand_out(program, [&] {
        const auto given = adopt(info, "the program's info");
        return new DragomanProgram(
            given, [cache = given.cache,
                    target = given.target ? given.target->target : desktop_target()](const Request& request) {
                return (cache ? cache->get(request, target) : ShaderCache().get(request, target)).shader;
            });
    });
}

void dragoman_close_program(DragomanProgram* program) { delete program; }

DragomanResult dragoman_find_variant(DragomanProgram* program, const DragomanReader* reader,
                                     const DragomanShader** shader) {
    return hand_out(shader, [&] { return &required(program, "the program").find(Draw(reader)); });
}

uint32_t dragoman_get_code_ranges(const DragomanProgram* program, DragomanRange* ranges, uint32_t capacity) {
    return program ? program->copy_ranges({ranges, ranges ? capacity : 0}) : 0;
}
