// The resource pass, for a guest that has the handle of storage buffer n at byte 4n of table 0.
#include "resources/resolve.hpp"
#include "text.hpp"

namespace dragoman::test {
namespace {

using namespace ir;

class ToyGuest final : public Binder {
public:
    void bind(uint32_t, Origin origin, const PossibleValues&, std::vector<Candidate>& candidates) override {
        const auto terms = origin[0].terms();
        if (terms.size() != 1 || !terms[0].is_whole() || origin[0].unknown_bits != 0) fail("it is no handle");
        candidates.push_back({terms[0].place.offset / 4});
    }
    void note_escape(const Word&) override {}
    Value expand_word(Builder& b, Value) override { return b.undef(Type::b32); }
};

// A RawWrite stores its operand in the buffer's first word.
void resolve(Builder& b) {
    b.program.expansions.emplace_back([](Builder& in, std::span<const Bound> bound, std::span<const Ref> operands) {
        in.emit(Op::Store, Type::none, {in.descriptor(bound[0].candidate), in.u32(0), operands[0]});
        return Results{};
    });
    ToyGuest guest;
    resources::resolve(b, guest);
}

std::string with_buffers(std::string_view blocks) {
    return fmt::format("compute\n@first = storage_buffer\n@second = storage_buffer binding=1\n{}", blocks);
}

TEST(Resolve, BindsAHandleThatOnePlaceReaches) {
    expect_rewrite(resolve, with_buffers(R"(
        B0:
            %word:b32 = TableWord<0> 4
            %handle:descriptor = RawHandle %word
            %access:descriptor = RawWrite %handle, 7
            return)"),
                   with_buffers(R"(
        B0:
            %memory:descriptor = Descriptor<@second>
            Store %memory, 0, 7
            return)"));
}

TEST(Resolve, MirrorsAPhiOfHandlesWithOneOfNumbers) {
    expect_rewrite(resolve, with_buffers(R"(
        B0:
            %one:b32 = TableWord<0> 0
            %other:b32 = TableWord<0> 4
            jump -> B1
        B1:
            %word:b32 = Phi %one, %other
            %handle:descriptor = RawHandle %word
            %access:descriptor = RawWrite %handle, 7
            %again:b1 = Elect
            branch %again -> B1 B2
        B2:
            return)"),
                   with_buffers(R"(
        B0:
            jump -> B1
        B1:
            %way:b32 = Phi 0, 1
            %is_first:b1 = ICmp<eq> %way, 0
            %is_second:b1 = ICmp<eq> %way, 1
            %one:descriptor = Descriptor<@first>
            Store %one, 0, 7 if %is_first
            %other:descriptor = Descriptor<@second>
            Store %other, 0, 7 if %is_second
            %again:b1 = Elect
            branch %again -> B1 B2
        B2:
            return)"));
}

TEST(Resolve, BlamesTheAccessForWhatTheGuestCannotBind) {
    try {
        expect_unchanged(resolve, with_buffers(R"(
            B0:
                0008 %word:b32 = LaneId
                0010 %handle:descriptor = RawHandle %word
                0018 %access:descriptor = RawWrite %handle, 7
                return)"));
        ADD_FAILURE() << "it was not refused";
    } catch (const Error& error) {
        EXPECT_EQ(error.offset, 0x18U);
    }
}

}  // namespace
}  // namespace dragoman::test
