// The elements of a stage's signatures as Vulkan's varyings: declared in varyings.cpp, read and written in
// signature.cpp.
#pragma once

#include "dxil/files/settings.hpp"
#include "ir/builder.hpp"

namespace dragoman::dxil {

class Lifter;

class Signatures {
public:
    explicit Signatures(Lifter& lifter) : l_(lifter) {}

    void declare();
    // loadInput, storeOutput and the like.
    void lift();
    // Stores to one row are held back, to become one store of a vector. This writes them out.
    void flush() {
        if (pending_.port) write_pending();
    }
    // Copies a hull shader's control point.
    void pass_through();
    // Of the elements that are no built-ins.
    std::vector<Semantic> semantics() const;

private:
    enum class Side : uint8_t { input, output, patch };

    // A further output that gets some of an element's columns.
    struct Mirror {
        uint32_t varying;
        uint32_t row;
        uint32_t first;
    };
    struct Port {
        const Element* element = nullptr;
        uint32_t varying = none;  // `none` for a dropped target, and where an operation gives the value
        uint32_t first = none;    // where it starts, if its varying is an array of scalars
        bool is_split = false;    // each row is a varying of its own, from `varying` on
        std::vector<Mirror> mirrors;
    };
    struct Pending {
        const Port* port = nullptr;
        ir::Value vertex;
        ir::Ref row;
        std::array<ir::Value, 4> columns;
    };

    // varyings.cpp
    void declare(Side side, const std::vector<Element>& elements);
    ir::Builtin builtin_of(Side side, const Element& element) const;
    ir::Varying user_varying(Side side, const std::vector<Element>& elements, const Element& element) const;
    void declare_user_varying(ir::Varying varying, Port& port);
    void declare_builtin(Side side, ir::Builtin which, Port& port);
    void capture(const Settings::Capture& capture, uint32_t& free_location);
    void check_overlaps() const;
    bool is_output(Side side) const;
    uint32_t vertices(Side side) const;

    // signature.cpp
    const Port& port(Side side) const;
    ir::Ref row(const Port& port) const;
    ir::Ref read(const Port& port, ir::Op op, ir::Value vertex, ir::Ref row, uint32_t column, ir::Value where = {});
    void load(Side side, ir::Value vertex);
    void interpolate();
    void store(Side side, ir::Value vertex);
    void write_pending();
    void write(uint32_t varying, ir::Value vertex, ir::Value element, std::span<const ir::Value> columns);

    Lifter& l_;
    std::array<std::vector<Port>, 3> ports_;
    Pending pending_;
};

}  // namespace dragoman::dxil
