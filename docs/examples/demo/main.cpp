// Draws three scenes from each guest's binaries, writes them as PNG files and checks that the guests agree. Then it
// draws a fourth with GCN's tessellation.
//
//     dragoman run -- example_demo tests/fixtures/scenes out [SCENE]
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "capture.hpp"
#include "renderer.hpp"

namespace {

constexpr uint32_t size = 256;

struct Guest {
    std::string name;
    std::string suffix;
    bool storage_buffers_only;
};
const Guest guests[]{{"maxwell", ".dksh", false}, {"gcn", ".drgm", true}, {"dxil", ".dxil", false}};

uint32_t f(double value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); }

struct Scene {
    std::string name;
    std::vector<uint32_t> parameters;  // its block `Params`, a row of 16 bytes to a line
};
// clang-format off
const Scene scenes[]{
    {"mountain-lake", {4, 5, 5, 0,
                       f(0.27), f(0.2), 0, 0}},
    {"ringed-planet", {4, 4, 0, 0,
                       f(-0.792546), f(0.416086), f(0.445807), 0,
                       f(-0.361085), f(0.882652), f(0.300904), 0,
                       f(0.62), f(-0.6), f(0.11), 0}},
    {"gold-ring",     {4, 72, 3, 0,
                       0, f(1.75), f(-4.6), 0,
                       f(0.565685), f(0.707107), f(-0.424264), 0,
                       f(-1), 0, 0, 0,
                       0, f(0.981393), f(0.192012), 0,
                       0, f(-0.518431), f(2.64976), 0}}};
// clang-format on

// Vulkan takes code in whole words.
std::vector<uint32_t> read_code(const std::filesystem::path& path) {
    const auto bytes = std::filesystem::file_size(path);
    std::vector<uint32_t> words((bytes + 3) / 4);
    std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(words.data()), std::streamsize(bytes));
    return words;
}

// Three compilers order their arithmetic in three ways, so a few pixels on sharp edges may differ.
bool agree(const std::vector<uint8_t>& one, const std::vector<uint8_t>& other) {
    size_t close = 0;
    for (size_t at = 0; at < one.size(); at += 4)
        close += std::equal(&one[at], &one[at] + 4, &other[at], [](int a, int b) { return std::abs(a - b) <= 2; });
    const double percent = 100.0 * static_cast<double>(close) / (size * size);
    std::printf("    %.2f%% of the pixels are within 2/255 of %s's\n", percent, guests[0].name.c_str());
    return percent >= 99;
}

void print_news(const VkDebugUtilsMessengerCallbackDataEXT& message) {
    if (message.pMessageIdName && std::string_view(message.pMessageIdName) == "Dragoman")
        std::printf("    %s\n", message.pMessage);
}

std::vector<uint8_t> draw_to_file(Renderer& renderer, const Drawing& drawing, const std::string& path) {
    const Capture capture(path);
    std::vector<uint8_t> picture = renderer.draw(drawing);
    if (!stbi_write_png((path + ".png").c_str(), size, size, 4, picture.data(), 0))
        throw std::runtime_error("cannot write " + path + ".png");
    std::printf("    wrote %s.png\n", path.c_str());
    return picture;
}

Drawing dahlia(const std::filesystem::path& folder) {
    static constexpr uint32_t unused[1]{};
    return {.code{{VK_SHADER_STAGE_VERTEX_BIT, read_code(folder / "petal.vert.drgm")},
                  {VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, read_code(folder / "petal.tesc.drgm")},
                  {VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, read_code(folder / "petal.tese.drgm")},
                  {VK_SHADER_STAGE_FRAGMENT_BIT, read_code(folder / "petal.frag.drgm")}},
            .parameters = unused,
            .storage_buffers_only = true,
            .size = size,
            .patches = 144};
}

}  // namespace

int main(int count, char** arguments) try {
    if (count != 3 && count != 4) throw std::runtime_error("usage: example_demo SHADERS OUTPUT [SCENE]");
    const std::filesystem::path shaders = arguments[1];
    const std::filesystem::path output = std::filesystem::absolute(arguments[2]);
    std::filesystem::create_directories(output);
    Renderer renderer(print_news);
    std::printf("Drawing on %s\n", renderer.device_name().c_str());

    bool all_agree = true;
    for (const Scene& scene : scenes) {
        if (count == 4 && scene.name != arguments[3]) continue;
        std::vector<uint8_t> first;
        for (const Guest& guest : guests) {
            std::printf("\n%s, from %s\n", scene.name.c_str(), guest.name.c_str());
            const std::filesystem::path folder = shaders / guest.name;
            const Drawing drawing{
                {{VK_SHADER_STAGE_VERTEX_BIT, read_code(folder / ("screen.vert" + guest.suffix))},
                 {VK_SHADER_STAGE_FRAGMENT_BIT, read_code(folder / (scene.name + ".frag" + guest.suffix))}},
                scene.parameters,
                guest.storage_buffers_only,
                size};
            const std::vector<uint8_t> picture =
                draw_to_file(renderer, drawing, output / (scene.name + "-" + guest.name));
            if (first.empty())
                first = picture;
            else
                all_agree &= agree(first, picture);
        }
    }
    if ((count == 3 || std::string_view(arguments[3]) == "dahlia") && renderer.can_tessellate()) {
        std::printf("\ndahlia, from gcn\n");
        draw_to_file(renderer, dahlia(shaders / "dahlia"), output / "dahlia-gcn");
    }
    if (!all_agree) throw std::runtime_error("the guests' pictures differ");
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "example_demo: %s\n", error.what());
    return 1;
}
