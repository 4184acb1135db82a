// Random programs give the same bits however they are translated.
#include <map>

#include "shaders.hpp"
#include "support/trials.hpp"

namespace dragoman::test {
namespace {

// `$` and a letter is an earlier value: b a boolean, s 16 bits, w a word, l 64 bits, f a float, h a half. Floats reach
// the integers only in ways that do not show a NaN's bits. In a pattern that starts with I, I is any of s, w and l.
constexpr std::array patterns{
    "I <add|sub|mul|and|or|xor|shl|lshr|ashr> $I <$I|T:#>",
    "I <add|sub|mul|and|or|xor|shl|lshr|ashr> $I <$I|T:#>",
    "I <add|sub|mul|and|or|xor|shl|lshr|ashr> <$I|T:#> $I",
    "I <UMin|UMax|IMin|IMax> $I <$I|T:#>",
    "I select $b <$I|T:#> <$I|T:#>",
    "I <fptoui|fptosi> $f",
    "Ib icmp <eq|ne|ult|ule|ugt|slt|sge|sgt> $I <$I|T:#>",
    "Iw <FirstbitLo|FirstbitHi|FirstbitSHi|Countbits> $I",
    "If <uitofp|sitofp> $I",
    "w <udiv|urem> $w <$w|#>",
    "w <Ubfe|Ibfe> <$w|?|16> <$w|?|16> $w",
    "w Bfi <$w|?|16> <$w|?|16> $w $w",
    "w <zext $s|sext $s|trunc $l|zext $b|sext $b>",
    "l <zext|sext> <$s|$w>",
    "s trunc <$w|$l>",
    "b <and|or|xor> $b <$b|i1:1>",
    "f <fadd|fsub|fmul> <$f|-0.0> <$f|0.5|-1.0|1.0> precise",
    "f <FAbs $f|Saturate $f|Round_ni $f|fpext $h>",
    "b fcmp <olt|oeq|oge|une|uno> <$f $f|$h $h>",
    "h <uitofp $s|sitofp $s|fptrunc $f>",
    "h <fadd|fsub|fmul> $h $h precise",
    "s <fptoui|fptosi> $h",
};

class Writer {
public:
    explicit Writer(Dice& given) : dice_(given) {}

    std::string program() {
        for (const char* start : {"s trunc $w", "l zext $w", "l shl $l i64:32", "l zext $w", "l or $l $l",
                                  "f uitofp $s", "h sitofp $s", "b icmp ult $w $w"})
            add(start);
        add_some();
        // A branch, and a phi of each type after it.
        const auto before = values_;
        text_ += fmt::format("br %{} then join; then:;", any('b'));
        add_some();
        const auto inside = std::exchange(values_, before);
        text_ += "br join; join:;";
        for (const auto& [kind, names] : inside)
            define(kind, fmt::format("phi %{} entry %{} then", any(kind), names.back()));
        add_some();
        // Every integer counts towards the result.
        text_ += "%sum0 i64 zext %a;";
        size_t terms = 0;
        for (const char kind : {'b', 's', 'w', 'l'})
            for (const std::string& name : values_[kind]) {
                text_ += fmt::format(
                    "%term{0} i64 {1} %{2}; %odd{0} i64 mul %sum{0} i64:3; %sum{3} i64 add %odd{0} %term{0};", terms,
                    kind == 'l' ? "bitcast" : "zext", name, terms + 1);
                ++terms;
            }
        return text_ + fmt::format("put 0 %sum{} i64", terms);
    }

private:
    static const char* type_of(char kind) {
        return std::array{"i1", "i16", "i32", "i64", "f32", "f16"}[std::string_view("bswlfh").find(kind)];
    }

    // The newer, the likelier.
    std::string any(char kind) {
        const auto& names = values_[kind];
        return names[names.size() - 1 - dice_.below(1 + dice_.below(names.size()))];
    }

    void define(char kind, const std::string& instruction) {
        values_[kind].push_back(fmt::format("v{}", count_++));
        text_ += fmt::format("%{} {} {};", values_[kind].back(), type_of(kind), instruction);
    }

    void add(std::string_view pattern) {
        const char integer = "swl"[dice_.below(3)];
        const auto kind_of = [&](char letter) { return letter == 'I' ? integer : letter; };
        const size_t space = pattern.find(' ');
        const std::string text = dice_.fill(pattern.substr(space + 1));
        std::string instruction;
        for (size_t at = 0; at < text.size(); ++at)
            instruction += text[at] == '$'   ? "%" + any(kind_of(text[++at]))
                           : text[at] == 'T' ? type_of(integer)
                                             : std::string(1, text[at]);
        define(kind_of(pattern[space - 1]), instruction);
    }

    void add_some() {
        for (int i = 0; i < 20; ++i) add(patterns[dice_.below(patterns.size())]);
    }

    Dice& dice_;
    std::map<char, std::vector<std::string>> values_{{'w', {"a", "b", "c", "d"}}};
    std::string text_;
    unsigned count_ = 0;
};

TEST(DxilRandom, ProgramsGiveTheSameBitsHoweverTheyAreTranslated) {
    NEEDS(gpu().v10.shaderInt64 && gpu().v10.shaderInt16 && gpu().v12.shaderFloat16);
    Dice dice;
    for (uint64_t left = rounds(6); left > 0 && !HasFailure(); --left) {
        const Compute compute{.body = Writer(dice).program(), .threads = "64 1 1"};
        SCOPED_TRACE(compute.body);
        expect_same_bits(compute.code(), dice.words(size_t{4} * 64), 128, 256);
    }
}

}  // namespace
}  // namespace dragoman::test
