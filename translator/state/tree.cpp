#include "state/tree.hpp"

#include <nlohmann/json.hpp>

namespace dragoman {

using Json = nlohmann::json;

// What the library's parsers call.
class Tree::Reader {
public:
    Reader(Tree& filled, std::string_view what, std::string_view format)
        : tree_(filled), what_(what), format_(format), key_size_(size32(filled.letters_)) {}

    bool null() { return add(Item::null, 0); }
    bool boolean(bool truth) { return add(Item::flag, truth); }
    bool number_integer(int64_t number) { return add(Item::number, static_cast<double>(number)); }
    bool number_unsigned(uint64_t number) { return add(Item::number, static_cast<double>(number)); }
    bool number_float(double number, const std::string&) { return add(Item::number, number); }
    bool binary(Json::binary_t&) { return null(); }
    bool string(std::string& text) {
        add(Item::string, static_cast<double>(text.size()));
        return keep(text);
    }
    bool key(std::string& text) {
        key_size_ = size32(text);
        return keep(text);
    }
    bool start_object(size_t) { return open(Item::object); }
    bool start_array(size_t) { return open(Item::list); }
    bool end_object() { return end_array(); }
    bool end_array() {
        const size_t first = open_[--depth_];
        tree_.items_[first].value = static_cast<double>(tree_.items_.size() - first);
        return true;
    }
    bool parse_error(size_t end, const std::string& token, const Json::exception& error) const {
        fail("{} is not {}, at offset {} of it: {}{}", what_, format_, end - 1, printable(error.what()),
             token.ends_with("0x") ? "; a hexadecimal number needs quotes, as in \"0x1F\"" : "");
    }

private:
    bool add(Item::Kind kind, double value) {
        // The source's size is limited so that this has 24 bits.
        const auto distance = static_cast<uint32_t>(depth_ == 0 ? 0 : tree_.items_.size() - open_[depth_ - 1]);
        tree_.items_.push_back({tree_.letters_.end() - key_size_, key_size_, kind, distance & 0xffffff, value});
        key_size_ = 0;
        return true;
    }
    bool keep(const std::string& text) {
        std::memcpy(tree_.letters_.extend(text.size()), text.data(), text.size());
        return true;
    }
    bool open(Item::Kind kind) {
        if (depth_ == open_.size()) fail("{} is nested more than {} deep", what_, open_.size());
        add(kind, 0);
        open_[depth_++] = tree_.items_.size() - 1;
        return true;
    }

    Tree& tree_;
    std::string_view what_;
    std::string_view format_;
    uint32_t key_size_;
    size_t depth_ = 0;
    std::array<size_t, 64> open_{};  // MessagePack is read, and JSON written, by recursion
};

Tree::Tree(size_t source_size, std::string_view what, std::string_view key) {
    constexpr size_t most_bytes = 16 << 20;
    if (source_size > most_bytes) fail("{} is larger than the limit of {} bytes", what, most_bytes);
    letters_.reserve(key.size() + source_size + 1);
    key.copy(letters_.extend(key.size()), key.size());
    items_.reserve(128);
}

Tree Tree::of_json(std::string_view text, std::string_view what, std::string_view key) {
    Tree tree(text.size(), what, key);
    Reader reader(tree, what, "JSON");
    Json::sax_parse(text, &reader);
    return tree;
}

Tree Tree::of_state(std::string_view text) {
    Tree tree = of_json(text, "the state");
    if (tree.top().kind != Item::object) fail("the state must be a JSON object, not {}", describe(tree.top()));
    return tree;
}

Tree Tree::of_message_pack(Bytes bytes, std::string_view what, std::string_view key) {
    Tree tree(bytes.size(), what, key);
    Reader reader(tree, what, "MessagePack");
    Json::sax_parse(bytes.data(), bytes.data() + bytes.size(), &reader, Json::input_format_t::msgpack, false);
    return tree;
}

std::string describe(const Item& item) {
    switch (item.kind) {
        case Item::null: return "null";
        case Item::flag: return item.value != 0 ? "true" : "false";
        case Item::number: return fmt::format("{}", item.value);
        case Item::string: return printable(fmt::format("\"{}\"", item.text()));
        default: return item.kind == Item::list ? "array" : "object";
    }
}

}  // namespace dragoman
