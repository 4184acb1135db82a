// A document that is only read. It lies in two arrays, where the JSON library's own form allocates for every value.
#pragma once

#include "base/bytes.hpp"
#include "base/pod_vector.hpp"
#include "state/state.hpp"

namespace dragoman {

// Those inside a list or an object follow it.
struct Item {
    enum Kind : uint8_t { null, flag, number, string, list, object };

    const char* letters;  // the key, and then a string's text
    uint32_t key_size;
    Kind kind : 8;
    uint32_t holder_distance : 24;  // how many items before this one the list or object around it is; 0 for the top
    double value;  // of a flag or a number; a string's size; for a list or an object, the items that it spans

    std::string_view key() const { return {letters, key_size}; }
    std::string_view text() const { return {letters + key_size, static_cast<size_t>(value)}; }
    const Item* next() const { return this + (kind >= list ? static_cast<ptrdiff_t>(value) : 1); }

    const Item* holder() const { return holder_distance != 0 ? this - holder_distance : nullptr; }

    template <class Visit>
    void each_inside(Visit visit) const {
        const Item* const end = next();
        for (const Item* item = this + 1; item != end; item = item->next()) visit(*item);
    }
};

// For a message.
std::string describe(const Item& item);

class Tree {
public:
    // `what` names the document, for the Error when it cannot be read. `key` is the name of its top in other Errors.
    static Tree of_json(std::string_view text, std::string_view what, std::string_view key = {});
    static Tree of_state(std::string_view text);
    static Tree of_message_pack(Bytes bytes, std::string_view what, std::string_view key);

    Tree(Tree&&) = default;

    // Lives as long as this does.
    Node root() const { return {&top(), top().key()}; }
    const Item& top() const { return items_[0]; }

private:
    class Reader;

    Tree(size_t source_size, std::string_view what, std::string_view key);

    PodVector<Item> items_;
    PodVector<char> letters_;  // never more than the source and the key have bytes, so they do not move
};

}  // namespace dragoman
