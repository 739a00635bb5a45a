#pragma once

// From the arrays of crowdsage/_tables.py to the programs' Dataset.

#include <nanobind/nanobind.h>

#include <cstdint>
#include <map>
#include <vector>

#include "support/inputs.hpp"

namespace binding {

/// A position in Python's list of the values of one kind, or -1 for none.
using Code = std::int64_t;

/// For each id, the code of the first value that has its name.
struct Codes {
    std::vector<Code> items, annotators, labels;

    [[nodiscard]] Code operator()(crowdsage::ItemId item) const { return items[index(item)]; }
    [[nodiscard]] Code operator()(crowdsage::AnnotatorId annotator) const { return annotators[index(annotator)]; }
    [[nodiscard]] Code operator()(crowdsage::Taxon taxon) const {
        return taxon.empty() ? -1 : labels[taxon.is_class() ? index(taxon.label()) : classes + index(taxon.group())];
    }

    /// The names that Python has no value for, such as those of a taxonomy's groups. Their codes follow those of its
    /// own.
    [[nodiscard]] nanobind::dict new_names() const;

    std::size_t classes = 0;
    std::vector<std::string> new_items{}, new_annotators{}, new_labels{};
};

/// The rows of all tables. Making them needs the GIL, and build() does not.
class Tables {
public:
    Tables(const nanobind::dict& arrays, std::size_t threads);

    /// Call it once.
    support::Dataset build(Codes& codes);

private:
    support::ReadOptions options_;
    support::Notes notes_;
    support::Reading names_{support::Collected(options_.threads), options_, notes_};
    /// The tables that came as text, by argument. Each classifier has its place among them.
    std::map<std::string, support::File> files_;
    std::vector<support::File> prior_files_;
    std::vector<std::string> labels_;
    std::size_t items_ = 0, annotators_ = 0;
    support::Inputs inputs_;
};

}  // namespace binding
