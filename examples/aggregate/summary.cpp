#include <algorithm>
#include <array>
#include <charconv>
#include <string>
#include <vector>

#include "aggregate/outcome.hpp"
#include "support/text/messages.hpp"

namespace aggregate {
namespace {

using support::counted;
using support::join;
using support::tell;

/// In the form that --fix takes.
void tell_fitted_values(const crowdsage::PooledParameters& parameters, bool has_groups) {
    constexpr std::size_t width = 100;
    std::string line = "fitted:";
    for (const crowdsage::ParameterField& field : crowdsage::parameter_fields) {
        if (field.needs_taxonomy && !has_groups) {
            continue;
        }
        std::array<char, 32> digits{};
        std::to_chars(digits.data(), digits.data() + digits.size(), parameters.*field.value, std::chars_format::general,
                      4);
        const std::string entry = join(" ", field.name, "=", digits.data());
        if (line.size() + entry.size() > width) {
            tell(line);
            line.assign(7, ' ');
        }
        line += entry;
    }
    tell(line);
}

void tell_taxa(const Outcome& outcome) {
    const auto count = [&](bool (crowdsage::Taxon::*is)() const) {
        return outcome.data.shards.sum(
            std::ranges::count_if(*outcome.taxa, is, &crowdsage::TaxonProbability<support::Scalar>::taxon));
    };
    const auto classes = count(&crowdsage::Taxon::is_class);
    const auto groups = count(&crowdsage::Taxon::is_group);
    tell(join("taxa: ", classes, " are a class, ", groups, " a group and ", count(&crowdsage::Taxon::empty), " none"));
}

}  // namespace

void tell_summary(const Outcome& outcome) {
    const support::Inference& inference = outcome.inference;
    if (!inference.converged) {
        tell(join("warning: ", outcome.options.method, " had not converged after ",
                  counted(inference.iterations, "iteration")));
    } else if (inference.iterations > 0 && !inference.model) {  // pooled always takes three passes.
        tell(join(outcome.options.method, " converged in ", counted(inference.iterations, "iteration")));
    }
    if (inference.model && outcome.data.votes > 0) {
        tell_fitted_values(inference.model->parameters(), outcome.data.groups.size() > 0);
    }
    const auto [validated, open, tied, known] = count_statuses(outcome);
    tell(join(validated,
              outcome.claim ? join(" validated for a precision of ", outcome.claim->precision)
                            : join(" validated at ", static_cast<support::Scalar>(outcome.options.threshold)),
              ", ", open, " open, ", tied, " tied, ", known, " known"));
    if (outcome.taxa) {
        tell_taxa(outcome);
    }
    std::ranges::for_each(outcome.precision, tell);
    std::ranges::for_each(outcome.findings, tell);
}

}  // namespace aggregate
