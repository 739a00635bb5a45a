#pragma once

#include <span>
#include <utility>
#include <vector>

#include "support/dataset.hpp"

namespace support {

/// Takes some items' known labels out of the evidence for as long as it lives.
class HiddenLabels {
public:
    HiddenLabels(crowdsage::Evidence<Scalar>& evidence, std::span<const crowdsage::ItemId> items)
        : evidence_(evidence) {
        for (const crowdsage::ItemId item : items) {
            labels_.emplace_back(item, evidence.known_taxon(item));
            evidence.set_known(item, std::nullopt);
        }
    }
    HiddenLabels(const HiddenLabels&) = delete;
    HiddenLabels& operator=(const HiddenLabels&) = delete;
    // NOLINTNEXTLINE(bugprone-exception-escape): the labels were accepted before, and their room is still there.
    ~HiddenLabels() {
        for (const auto& [item, label] : labels_) {
            evidence_.set_known_taxon(item, label);
        }
    }

private:
    crowdsage::Evidence<Scalar>& evidence_;
    std::vector<std::pair<crowdsage::ItemId, crowdsage::Taxon>> labels_;
};

}  // namespace support
