// An array of varyings that the guest's code reaches by address, as it does LDS and the rings.
#pragma once

#include "gcn/files/patch_layout.hpp"
#include "gcn/lift/access.hpp"

namespace dragoman::gcn {

// An address, or a part of one, with what can be told of it here.
struct Address {
    explicit Address(Ref given);

    // Its quotient and its remainder, as constants where they can be.
    std::pair<Ref, Ref> divided_by(uint32_t divisor) const;
    // Whether it is below `end`.
    Ref is_below(uint64_t end) const;

    Ref value;
    uint32_t constant;
    Value rest;
    uint32_t least;  // 0 and all ones if it may wrap round
    uint32_t most;
};

class Record {
public:
    // Declares it as an array of varyings like that one, whose components are its words.
    Record(ir::Program& program, const RecordLayout& layout, uint32_t points, const ir::Varying& like);

    // A word of the record.
    struct Word {
        Ref inside;  // the address is the record's at all
        Ref point;
        Ref location;
        Ref component;
    };
    Word word_at(const RecordPlace& place, const Address& address) const;

    Ref load(const Word& word) const;
    // A control shader stores only to its own point.
    void store(const Word& word, Ref value) const;
    // A control shader's own point, from another record of the same size.
    void copy_own_point(Builder& b, const Record& from) const;

    RecordLayout layout;
    bool is_output;

private:
    uint32_t points_;
    uint32_t varying_;
};

// An access to what is no memory on the host, word by word. Bytes and halves can only be loaded.
Words access_words(Ref address, Access how, const Words& data, const std::function<Ref(Ref address)>& load,
                   const std::function<void(Ref address, Ref word)>& store);

}  // namespace dragoman::gcn
