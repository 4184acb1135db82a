// One program, as translate() sees it.
#pragma once

#include <memory>

#include "ir/front_end.hpp"
#include "maxwell/files/slots.hpp"

namespace dragoman::maxwell {

class EntryPoint final : public ir::FrontEnd {
public:
    EntryPoint(Shader& shader, const Source& source);
    EntryPoint(const EntryPoint&) = delete;
    EntryPoint& operator=(const EntryPoint&) = delete;
    ~EntryPoint();

    void lift(ir::Program& program, const ir::Plan& plan) override;
    ir::Binder* binder() override;
    void lower(ir::Builder& b) override;
    void finish(ir::Builder& b) override;

private:
    class Walk;

    const Shader& shader_;
    const Host& host_;
    Slots slots_;
    std::unique_ptr<Walk> walk_;  // the last
};

}  // namespace dragoman::maxwell
