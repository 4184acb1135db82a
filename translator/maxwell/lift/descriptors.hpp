// The program's resources: one for each slot and view of it, each heap, and each kind of memory that is not bound.
#pragma once

#include <map>

#include "maxwell/files/slots.hpp"

namespace dragoman::maxwell {

using ir::Builder;
using ir::Flags;
using ir::Op;
using ir::Ref;
using ir::Type;
using ir::Value;

class Descriptors {
public:
    Descriptors(const Shader& shader, Slots& slots, const Host& host) : shader_(shader), slots_(slots), host_(host) {}

    Ref of_slot(Builder& b, const Slot& slot, Ref element, const ir::ImageType& image = {});
    Ref in_heap(Builder& b, ir::ResourceKind kind, Ref index, const ir::ImageType& image = {});
    // Constant data, under a key of the caller's.
    Ref of_constants(Builder& b, const void* key, Bytes bytes);
    // Shared, local or global memory. None if its size is 0, since code may name it on a path that it never takes.
    Ref unbound(Builder& b, ir::ResourceKind kind);
    // Of a kernel whose launch may add to its shared memory: an access shows that it does.
    void expect_dynamic_shared(Builder& b);
    // In bytes.
    Ref shared_size(Builder& b);
    Ref kernel_arguments(Builder& b);

    // Says in the reflection how the code makes the slot's handle.
    void describe_handle(const Slot& slot, const ir::Term& texture, const ir::Term* sampler);
    // Gives the slots that were found the free bindings of their kinds, in the order of their places.
    void bind_found(ir::Program& program) const;

    GuestResource guest_of(const Slot& slot) const;

private:
    struct Declared {
        const Slot* slot;
        const void* key;
        ir::ResourceKind kind;
        ir::ImageType image;
        uint32_t resource;
    };

    template <class Make>
    uint32_t declare(Builder& b, Declared wanted, const Make& make);

    const Shader& shader_;
    Slots& slots_;
    const Host& host_;
    std::vector<Declared> declared_;
    std::map<const Slot*, std::pair<GuestResource::BankWord, GuestResource::BankWord>> handles_;
};

}  // namespace dragoman::maxwell
