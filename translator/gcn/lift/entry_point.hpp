// One shader or kernel, as translate() sees it.
#pragma once

#include <memory>

#include "gcn/files/module.hpp"
#include "ir/front_end.hpp"

namespace dragoman::gcn {

class EntryPoint final : public ir::FrontEnd {
public:
    EntryPoint(Module& module, const Shader& shader, const Source& source);
    EntryPoint(const EntryPoint&) = delete;
    EntryPoint& operator=(const EntryPoint&) = delete;
    ~EntryPoint();

    void lift(ir::Program& program, const ir::Plan& plan) override;
    ir::Binder* binder() override;
    void lower(ir::Builder& b) override;
    void finish(ir::Builder& b) override;

private:
    class Walk;

    Module& module_;
    const Shader& shader_;
    const Source& source_;
    std::unique_ptr<Walk> walk_;  // the last
};

}  // namespace dragoman::gcn
