#pragma once

// What the models in tests/frozen/ were fitted to. It is frozen, as they are.

#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/random.hpp>
#include <cstdint>
#include <vector>

namespace testing {

/// Evidence with every feature that a model of this version holds: from version 2 on, scores, known labels, quiz
/// answers, hesitant, prompted and exposed votes, and three accounts of one person; from 3 on, a taxonomy with votes
/// for its groups; and from 4 on, calibrated scores.
inline crowdsage::Evidence<double> released_evidence(std::uint32_t version) {
    using namespace crowdsage;
    Random random(5);
    Evidence<double> evidence({.classes = 25, .items = 130, .annotators = 8});
    Taxonomy taxonomy(25);
    const GroupId family = taxonomy.add_group();
    for (std::uint32_t label = 0; label < 24; ++label) {
        taxonomy.set_parent(ClassId{label}, label % 4 == 0 ? taxonomy.add_group(family) : GroupId{1 + label / 4});
    }
    taxonomy.set_outside(ClassId{24});
    evidence.set_taxonomy(version >= 3 ? taxonomy : Taxonomy());
    const auto seen = [&](std::uint32_t truth, double accuracy) {
        const bool right = portable::uniform(random) < accuracy;
        return ClassId{truth ^ (right ? 0 : 1 + static_cast<std::uint32_t>(portable::uniform_index(random, 3)))};
    };
    for (std::uint32_t id = 0; id < 128; ++id) {
        const ItemId item{id};
        const std::uint32_t truth = id % 8;
        const ClassId best = seen(truth, 0.8);
        if (id % 3 == 0) {
            evidence.set_prior(item, {{best, 0.75}, {static_cast<ClassId>(index(best) ^ 1U), 0.125}});
            evidence.set_calibrated(item, version >= 4 && id % 2 == 0);
        }
        const std::vector<ClassId> genus{ClassId{truth}, ClassId{truth ^ 1U}, ClassId{truth ^ 2U}, ClassId{truth ^ 3U}};
        evidence.add_vote(item, AnnotatorId{0}, seen(truth, 0.9), {.choices = genus});
        evidence.add_vote(item, AnnotatorId{1}, seen(truth, 0.9), {.shown = id % 5 == 0 ? best : no_class});
        evidence.add_vote(item, AnnotatorId{2}, seen(truth, 0.9), {.exposed = id % 9 == 0});
        evidence.add_vote(item, AnnotatorId{3}, seen(truth, 0.9));
        if (id % 4 == 0) {
            evidence.add_vote(item, AnnotatorId{4}, {genus[0], genus[1]});
        } else if (version >= 3) {
            evidence.add_vote(item, AnnotatorId{4}, GroupId{1 + truth / 4});
        }
        const ClassId copied = seen(truth, 0.55);
        for (std::uint32_t account = 5; account < 8; ++account) {
            evidence.add_vote(item, AnnotatorId{account}, copied);
        }
        if (id % 16 == 1) {
            evidence.set_known(item, ClassId{truth});
            evidence.add_quiz_answer({AnnotatorId{id / 16}, ClassId{id / 16}, {seen(id / 16, 0.7)}});
        } else if (id % 32 == 2 && version >= 3) {
            evidence.set_known_taxon(item, GroupId{1 + truth / 4});
        }
    }
    return evidence;
}

}  // namespace testing
