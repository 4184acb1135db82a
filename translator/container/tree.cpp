#include "container/tree.hpp"

#include "container/json.hpp"

namespace dragoman {

// What the library's parsers call.
class Tree::Reader {
public:
    explicit Reader(Tree& filled) : tree_(filled) {}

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
    static bool parse_error(size_t, const std::string&, const Json::exception&) { return false; }

private:
    bool add(Item::Kind kind, double value) {
        tree_.items_.push_back({tree_.letters_.end() - key_size_, key_size_, kind, value});
        key_size_ = 0;
        return true;
    }
    bool keep(const std::string& text) {
        std::memcpy(tree_.letters_.extend(text.size()), text.data(), text.size());
        return true;
    }
    bool open(Item::Kind kind) {
        if (depth_ == open_.size()) return false;
        open_[depth_++] = tree_.items_.size();
        return add(kind, 0);
    }

    Tree& tree_;
    uint32_t key_size_ = 0;
    size_t depth_ = 0;
    std::array<size_t, deepest_json> open_{};
};

Tree Tree::of_json(std::string_view text, std::string_view what) {
    Tree tree(text.size());
    tree.items_.reserve(128);
    Reader reader(tree);
    if (text.size() <= longest_json && Json::sax_parse(text, &reader)) return tree;
    parse_json(text, what);  // which names the cause
    fail("{} cannot be read", what);
}

Tree Tree::of_message_pack(Bytes bytes, std::string_view what) {
    Tree tree(bytes.size());
    Reader reader(tree);
    if (bytes.size() > longest_json) fail("{} is larger than the limit of {} bytes", what, longest_json);
    if (!Json::sax_parse(bytes.data(), bytes.data() + bytes.size(), &reader, Json::input_format_t::msgpack, false))
        fail("{} is not MessagePack, or is nested too deeply", what);
    return tree;
}

}  // namespace dragoman
