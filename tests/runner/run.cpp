#include "runner/run.hpp"

#include "base/base64.hpp"

#include <chrono>

#include "runner/names.hpp"

namespace dragoman::test {
namespace {

Blob bytes_in(const std::string& text) {
    const auto bytes = from_base64(text);
    if (!bytes) fail("the case has data that is not base64");
    return *bytes;
}

Blob data_of(const Json& object) { return bytes_in(object.value("data", "")); }

std::span<uint8_t> part_of(const Buffer& buffer, size_t offset, size_t size) {
    if (offset + size > buffer.bytes.size()) fail("the case goes past the end of a buffer");
    return buffer.bytes.subspan(offset, size);
}

double microseconds(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

ImageInfo image_info(const Json& described) {
    const std::string type = described.value("type", "2d");
    auto extent = described.at("extent").get<std::vector<uint32_t>>();
    extent.resize(3, 1);
    ImageInfo info{.format = format_named(described.at("format").get<std::string>()),
                   .extent = {extent[0], extent[1], extent[2]},
                   .type = view_type_named(type),
                   .layers = described.value("layers", type.starts_with("cube") ? 6U : 1U),
                   .levels = described.value("levels", 1U),
                   .data = data_of(described)};
    if (!info.data.empty()) info.data.resize(byte_size(info));
    return info;
}

SamplerInfo sampler_info(const Json& described) {
    SamplerInfo info{filter_named(described.value("filter", "nearest")),
                     mip_mode_named(described.value("mip", "nearest")),
                     address_mode_named(described.value("address", "clamp"))};
    if (described.contains("compare")) info.compare = comparison_named(described.value("compare", ""));
    return info;
}

class CaseRun {
public:
    CaseRun(Gpu& gpu, const Json& test, Mode mode) : gpu_(gpu), test_(test), mode_(mode), job_(gpu) {}

    Json run() {
        for (const auto& [stage, code] : member("shaders").items())
            job_.shader(stage_named(stage), bytes_in(code), test_.value("entry", "main"));
        job_.specialize(test_.value("spec", std::vector<uint32_t>()));
        if (mode_ == Mode::statistics) {
            const auto capture = [](auto& info) {
                info.flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
                return VkPipeline{};
            };
            job_.create_compute = capture;
            job_.create_graphics = capture;
        }
        make_resources();
        for (const Json& binding : member("bindings")) bind(binding);
        attach_inputs_and_targets();
        for (const Json& step : member("steps")) perform(step.begin().key(), step.begin().value());
        return {{"read", read_}, {"statistics", statistics_}, {"pipeline_us", pipeline_us_}, {"run_us", run_us_}};
    }

private:
    bool runs() const { return mode_ == Mode::run; }

    // Empty if the case leaves it out.
    const Json& member(const char* key) const {
        static const Json none = Json::object();
        return test_.contains(key) ? test_[key] : none;
    }

    // Their handles are null where nothing runs.
    void make_resources() {
        for (const auto& [name, described] : member("buffers").items()) {
            Blob data = data_of(described);
            data.resize(std::max({described.value("size", size_t{0}), data.size(), size_t{16}}));
            buffers_[name] = runs() ? job_.buffer(data) : Buffer{};
        }
        for (const auto& [name, described] : member("images").items())
            images_[name] = runs() ? job_.image(image_info(described)) : Image{.info = image_info(described)};
        for (const auto& [name, described] : member("samplers").items())
            samplers_[name] = runs() ? job_.sampler(sampler_info(described)) : VkSampler{};
        if (!runs()) return;
        for (const Json& pointer : member("addresses")) {
            const uint64_t address = buffers_.at(pointer.at("of")).address + pointer.value("plus", uint64_t{0});
            write(buffers_.at(pointer.at("into")), pointer.value("offset", 0U), blob({address}));
        }
    }

    static void write(const Buffer& buffer, size_t offset, Bytes data) {
        std::ranges::copy(data, part_of(buffer, offset, data.size()).begin());
    }

    void bind(const Json& binding) {
        const std::string type = binding.at("type");
        Descriptor descriptor{.type = descriptor_type_named(type), .image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL}};
        if (binding.contains("image")) descriptor.image.imageView = images_.at(binding["image"]).view;
        if (binding.contains("sampler")) descriptor.image.sampler = samplers_.at(binding["sampler"]);
        if (binding.contains("buffer"))
            descriptor.buffer = {buffers_.at(binding["buffer"]).handle, binding.value("offset", 0U),
                                 binding.value("range", VK_WHOLE_SIZE)};
        if (type.ends_with("texel_buffer") && runs())
            descriptor.texels = job_.texel_view(descriptor.buffer, format_named(binding.value("format", "")));
        uint32_t set = binding.value("set", 0U);
        uint32_t number = binding.at("binding").get<uint32_t>();
        // Where Maxwell's fifth set goes on such a device. Any other guest that uses it has been refused.
        if (set == 4 && gpu_.properties.limits.maxBoundDescriptorSets == 4) {
            set = 3;
            number += 1024;
        }
        job_.bind(set, number, binding.value("element", 0U), descriptor);
    }

    void attach_inputs_and_targets() {
        for (const Json& input : member("vertex_input")) {
            const VkFormat format = format_named(input.value("format", ""));
            job_.attribute({.location = input.at("location"),
                            .format = format,
                            .per_instance = input.value("per_instance", false),
                            .buffer = buffers_.at(input.at("buffer")).handle,
                            .offset = input.value("offset", 0U),
                            .stride = input.value("stride", texel_size(format))});
        }
        for (const Json& name : member("targets")) job_.attach(images_.at(name));
        if (test_.contains("depth")) job_.attach(images_.at(test_["depth"]));
    }

    void perform(const std::string& verb, const Json& step) {
        if (verb == "dispatch") {
            Job::Pipeline& compute = pipeline("compute", [&] { return job_.compute_pipeline(); });
            execute([&] { job_.dispatch(compute, step.at(0), step.at(1), step.at(2)); });
        } else if (verb == "draw") {
            const Draw draw{.topology = topology_named(step.value("topology", "triangle_list")),
                            .patch = step.value("patch", 3U)};
            render(draw, [&](VkCommandBuffer commands) {
                vkCmdDraw(commands, step.at("vertices"), step.value("instances", 1U), step.value("first", 0U), 0);
            });
        } else if (verb == "draw_mesh") {
            const auto draw_tasks = gpu_.function<PFN_vkCmdDrawMeshTasksEXT>("vkCmdDrawMeshTasksEXT");
            render({}, [&](VkCommandBuffer commands) { draw_tasks(commands, step.at(0), step.at(1), step.at(2)); });
        } else if (runs()) {
            move_data(verb, step);
        }
    }

    void move_data(const std::string& verb, const Json& step) {
        if (verb == "write")
            write(buffers_.at(step.at("buffer")), step.value("offset", 0U), data_of(step));
        else if (verb == "push")
            job_.push(step.value("offset", 0U), data_of(step));
        else if (verb == "fill")
            job_.fill(images_.at(step.at("image")), data_of(step));
        else if (verb == "expect")
            read_.push_back(step.contains("buffer") ? read_buffer(step) : read_image(step));
        else
            fail("the case has an unknown step: {}", verb);
    }

    Json read_buffer(const Json& expect) {
        const Bytes bytes = part_of(buffers_.at(expect["buffer"]), expect.value("offset", 0U), data_of(expect).size());
        return {{"data", to_base64(bytes)}};
    }

    Json read_image(const Json& expect) {
        const Image& image = images_.at(expect.at("image"));
        const VkExtent3D whole = image.info.extent;
        const auto [x, y, width, height] = expect.value("rect", std::array{0U, 0U, whole.width, whole.height});
        const VkRect2D area{{static_cast<int32_t>(x), static_cast<int32_t>(y)}, {width, height}};
        return {{"data", to_base64(job_.download(image, area))},
                {"texel", texel_size(image.info.format)},
                {"width", width}};
    }

    // Makes it once for each key.
    Job::Pipeline& pipeline(const std::string& key, const std::function<Job::Pipeline()>& make) {
        Job::Pipeline& made = pipelines_[key];
        if (made.handle) return made;
        pipeline_us_ += microseconds([&] { made = make(); });
        if (mode_ == Mode::statistics) statistics_.update(statistics_of(gpu_, made.handle));
        return made;
    }

    void render(const Draw& draw, const std::function<void(VkCommandBuffer)>& record) {
        const std::string key = fmt::format("{} {}", static_cast<int>(draw.topology), draw.patch);
        Job::Pipeline& graphics = pipeline(key, [&] { return job_.graphics_pipeline(draw); });
        execute([&] { job_.render(graphics, record); });
    }

    // A benchmark gives the case a `repeat`. Some drivers finish compiling at the first run, so what that takes more
    // than the best counts for the pipeline.
    void execute(const std::function<void()>& work) {
        if (!runs()) return;
        const double first = microseconds(work);
        double best = first;
        for (int again = test_.value("repeat", 0); again > 0; --again) best = std::min(best, microseconds(work));
        pipeline_us_ += first - best;
        run_us_ += best;
    }

    Gpu& gpu_;
    const Json& test_;
    Mode mode_;
    Job job_;
    std::map<std::string, Buffer> buffers_;
    std::map<std::string, Image> images_;
    std::map<std::string, VkSampler> samplers_;
    std::map<std::string, Job::Pipeline> pipelines_;
    Json read_ = Json::array();
    Json statistics_ = Json::object();
    double pipeline_us_ = 0, run_us_ = 0;
};

}  // namespace

Json run_case(Gpu& gpu, const Json& test, Mode mode) { return CaseRun(gpu, test, mode).run(); }

}  // namespace dragoman::test
