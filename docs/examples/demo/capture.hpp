// With no swapchain, RenderDoc has to be told where a frame begins and ends. Without RenderDoc this does nothing.
#pragma once

#include <string>

#ifdef WITH_RENDERDOC
#include <dlfcn.h>
#include <renderdoc_app.h>

// Captures to PATH_capture.rdc for as long as it lives. Make it after the device.
class Capture {
public:
    explicit Capture(const std::string& path) {
        void* const library = dlopen("librenderdoc.so", RTLD_NOW | RTLD_NOLOAD);
        if (!library) return;
        const auto get_api = reinterpret_cast<pRENDERDOC_GetAPI>(dlsym(library, "RENDERDOC_GetAPI"));
        if (!get_api(eRENDERDOC_API_Version_1_1_2, reinterpret_cast<void**>(&api_))) return;
        api_->SetCaptureFilePathTemplate(path.c_str());
        api_->StartFrameCapture(nullptr, nullptr);
    }
    Capture(const Capture&) = delete;
    Capture& operator=(const Capture&) = delete;
    ~Capture() {
        if (api_) api_->EndFrameCapture(nullptr, nullptr);
    }

private:
    RENDERDOC_API_1_1_2* api_ = nullptr;
};
#else
struct Capture {
    explicit Capture(const std::string&) {}
};
#endif
