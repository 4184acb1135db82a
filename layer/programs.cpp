#include "programs.hpp"

#include <dragoman_vulkan.h>

#include "api/emulator/program.hpp"
#include "shaders.hpp"

namespace dragoman {
namespace {

// The variants come back to us as the application's own SPIR-V, so no pipeline is made robust for them.
DragomanResult open_program(VkDevice handle, const DragomanProgramInfo* info, DragomanProgram** program) {
    return hand_out(program, [&] {
        return new DragomanProgram(
            adopt(info, "the program's info"), [device = device_of(handle)](const Request& request) {
                ShaderPtr shader = obtain(*device, device->shader_object_target, request);
                if (!shader->error.empty())
                    device->instance->messages.send(Level::error,
                                                    fmt::format("shader {}: {}", shader->name.text(), shader->error));
                return shader;
            });
    });
}

}  // namespace

PFN_vkVoidFunction program_function(std::string_view name) {
#define OFFER(command, function) \
    if (name == #command) return reinterpret_cast<PFN_vkVoidFunction>(PFN_##command{function})
    OFFER(vkOpenGuestProgramDRAGOMAN, open_program);
    OFFER(vkCloseGuestProgramDRAGOMAN, dragoman_close_program);
    OFFER(vkFindGuestVariantDRAGOMAN, dragoman_find_variant);
    OFFER(vkGetGuestCodeRangesDRAGOMAN, dragoman_get_code_ranges);
    OFFER(vkReadGuestResourceDRAGOMAN, dragoman_read_resource);
    OFFER(vkFillGuestValuesDRAGOMAN, dragoman_fill_values);
    OFFER(vkReadMaxwellRegistersDRAGOMAN, dragoman_read_maxwell_registers);
    OFFER(vkGetGuestErrorDRAGOMAN, dragoman_get_error);
#undef OFFER
    return nullptr;
}

}  // namespace dragoman
