#pragma once

#include <string>
#include <string_view>

namespace support {

/// What a name says by its form, such as "Motacilla alba subsp. yarrellii Gould, 1837".
struct ScientificName {
    explicit ScientificName(std::string_view name);

    /// Without authors, a subgenus or words for ranks: "Motacilla alba yarrellii". Any other text stays whole.
    std::string bare;
    /// The words in `bare`: 1 for a genus and 2 for a species. It is 0 if this is no scientific name.
    std::size_t words = 0;
    /// Whether what was taken off may be no author, since it has no abbreviation or year.
    bool unsure = false;
    /// Whether it means any member of the taxon in `bare`, as "Anas sp." does.
    bool vague = false;
    /// Of a name that is no taxon's own, such as "Anas crecca/acuta" or "Anas cf. crecca", the taxon that it counts
    /// for.
    std::string within;

    [[nodiscard]] std::string genus() const { return bare.substr(0, bare.find(' ')); }
    [[nodiscard]] std::string species() const { return bare.substr(0, bare.find(' ', bare.find(' ') + 1)); }
};

}  // namespace support
