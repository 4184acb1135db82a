// What translate() and a front end know of each other.
#pragma once

#include <map>
#include <set>

#include "ir/binder.hpp"

namespace dragoman::ir {

// What only data flow can tell, and so a lifting can only show. If one adds to it, the code is lifted again.
struct Plan {
    std::map<Site, std::set<uint32_t>> targets;  // of indirect branches
    ExecForm exec_form = ExecForm::one_lane;
};

// One entry point of a guest's file. translate/lift.cpp calls these in their order, with passes between them.
class FrontEnd {
public:
    // Fills an empty program. Accesses may keep their raw handles, and other Guest operations may be left.
    virtual void lift(Program& program, const Plan& plan) = 0;
    // For the program that was lifted last; none if that has no raw access.
    virtual Binder* binder() { return nullptr; }
    // Replaces the Guest operations that needed a simplified program.
    virtual void lower(Builder&) {}
    // For a program without dead code: replaces or refuses the Guest operations that are still used, and gives each
    // resource that is still used its binding.
    virtual void finish(Builder&) {}
    // Adds what the program does not say.
    virtual void reflect(Reflection&) {}

protected:
    ~FrontEnd() = default;
};

// Stands for an entry point that was found to be untranslatable while its file was read.
class Refusal final : public FrontEnd {
public:
    explicit Refusal(Error error) : error_(std::move(error)) {}
    void lift(Program&, const Plan&) override { throw Error(error_); }

private:
    Error error_;
};

// Where a front end hands over its file.
struct EntryPointSink {
    // Takes an entry point, under the name that its Listing has. An Error from the FrontEnd refuses that entry point
    // alone, and the sink returns. One that is thrown anywhere else refuses the file.
    void operator()(std::string_view name, FrontEnd& entry_point) const { add(name, entry_point); }

    std::function<void(std::string_view, FrontEnd&)> add;
    // Lifts an entry point as far as it can, only for what its front end learns on the way. False if that is too much
    // work.
    std::function<bool(FrontEnd&)> survey;
    ModuleMemory& memory;
};

}  // namespace dragoman::ir
