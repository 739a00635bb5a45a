// Plays many audits on one data set, with its true labels as the expert. benchmarks/audit.py runs it.

#include <algorithm>
#include <cmath>
#include <crowdsage/audit/counts.hpp>
#include <crowdsage/audit/draw.hpp>
#include <crowdsage/inference/pooled.hpp>
#include <iostream>
#include <string>
#include <vector>

#include "support/dataset.hpp"

namespace {

using namespace crowdsage;
using support::Scalar;

constexpr std::uint64_t audits = 200;
constexpr double precision = 0.95;

class Trials {
public:
    /// Every item has a known label, which is hidden until the item is drawn.
    explicit Trials(Evidence<Scalar> evidence) : evidence_(std::move(evidence)) {
        for (std::uint32_t id = 0; id < evidence_.items(); ++id) {
            truth_.push_back(evidence_.known_taxon(ItemId{id}));
            evidence_.set_known(ItemId{id}, std::nullopt);
        }
        blind_ = infer_pooled(evidence_).posterior;
    }

    /// Prints how many audits claim anything, how many make a false claim after any round, and the median shares of the
    /// items that are validated, and that are validated or audited among those.
    void claims(const std::vector<std::size_t>& rounds) const {
        std::size_t wrong_claims = 0;
        std::vector<double> validated;
        std::vector<double> covered;
        for (std::uint64_t seed = 0; seed < audits; ++seed) {
            Random random(seed);
            Evidence<Scalar> answered = evidence_;
            Audit audit = make_audit(blind_, blind_, answered);
            PrecisionClaim claim;
            bool is_false = false;
            for (const std::size_t size : rounds) {
                audit = after_round(audit, {size, precision}, answered, random);
                claim = claim_precision(audit, precision);
                const auto is_right = [&](ItemId item) {
                    return truth_[index(item)] == audit.items[index(item)].label;
                };
                const auto right = static_cast<double>(std::ranges::count_if(claim.items, is_right));
                is_false = is_false || right < precision * static_cast<double>(claim.items.size()) - 1e-9;
            }
            wrong_claims += is_false ? 1 : 0;
            validated.push_back(share(claim.items.size()));
            covered.push_back(claim.items.empty() ? 0 : share(claim.items.size() + claim.audited));
        }
        std::ranges::sort(validated);
        std::ranges::sort(covered);
        std::cout << std::ssize(validated) - std::ranges::count(validated, 0.0) << ' ' << wrong_claims << ' '
                  << validated[audits / 2] << ' ' << covered[audits / 2] << '\n';
    }

    /// Prints the share of the intervals that hold the true count, and their mean width, for classes of 20 items or
    /// more.
    void counts() const {
        double intervals = 0;
        double held = 0;
        double width = 0;
        std::vector<double> sizes(evidence_.classes());
        for (const Taxon taxon : truth_) {
            if (taxon.is_class()) {
                ++sizes[index(taxon.label())];
            }
        }
        for (std::uint64_t seed = 0; seed < audits; ++seed) {
            Random random(seed);
            Evidence<Scalar> answered = evidence_;
            const Audit audit = after_round(make_audit(blind_, blind_, answered), {300}, answered, random);
            for (const auto& [stratum, taxon, count, low, high] : count_taxa(blind_, answered, audit)) {
                if (const double size = taxon.is_class() ? sizes[index(taxon.label())] : 0; size >= 20 && low && high) {
                    ++intervals;
                    held += *low <= size && size <= *high ? 1 : 0;
                    width += *high - *low;
                }
            }
        }
        std::cout << held / std::max(intervals, 1.0) << ' ' << width / std::max(intervals, 1.0) << '\n';
    }

private:
    [[nodiscard]] double share(std::size_t items) const {
        return static_cast<double>(items) / static_cast<double>(truth_.size());
    }

    [[nodiscard]] Audit after_round(const Audit& audit, const AuditOptions& options, Evidence<Scalar>& answered,
                                    Random& random) const {
        std::vector<DrawnItem> drawn = audit.drawn;
        for (const DrawnItem& one : draw_audit(audit, options, random)) {
            answered.set_known_taxon(one.item, truth_[index(one.item)]);
            drawn.push_back(one);
        }
        return make_audit(blind_, blind_, answered, std::move(drawn));
    }

    Evidence<Scalar> evidence_;
    std::vector<Taxon> truth_;
    DistributionTable<Scalar> blind_;
};

}  // namespace

int main(int argc, char** argv) try {
    const std::vector<std::string> given(argv + 1, argv + argc);
    const Trials trials(support::load({.votes = {given.at(0)},
                                       .priors = std::vector(given.at(2).empty() ? 0 : 1, given.at(2)),
                                       .known = {given.at(1)},
                                       .taxonomy = given.at(3)})
                            .evidence);
    trials.claims({150});
    trials.claims({400});
    trials.claims({150, 150, 150});
    trials.counts();
} catch (const std::exception& error) {
    std::cerr << "Usage: audit_quality VOTES TRUTH PRIORS TAXONOMY, where the last two may be empty: " << error.what()
              << '\n';
    return 2;
}
