// Inference on several shards gives, to the last bit, what it gives on one.

#include <crowdsage/inference/annotator_report.hpp>
#include <crowdsage/inference/classifiers.hpp>
#include <crowdsage/inference/explanation.hpp>
#include <crowdsage/inference/infer.hpp>
#include <crowdsage/inference/precision.hpp>

#include "core/shards.hpp"
#include "core/trees.hpp"
#include "inference/crowds.hpp"
#include "support/catch.hpp"

using namespace crowdsage;
using namespace testing;

namespace {

using Cuts = std::vector<std::size_t>;  // Each shard's first item, and then the number of items.

/// A shard's part of the evidence. The quiz answers are dealt out in turn.
Evidence<float> shard_of(const Evidence<float>& all, const Cuts& cuts, std::size_t shard) {
    Evidence<float> own({all.classes(), cuts[shard + 1] - cuts[shard], all.annotators()});
    own.set_taxonomy(all.taxonomy());
    const VoteTable table(all);
    for (std::uint32_t id = 0; id < own.items(); ++id) {
        const auto source = static_cast<ItemId>(cuts[shard] + id);
        own.set_prior(ItemId{id}, all.priors()[source]);
        own.set_known_taxon(ItemId{id}, all.known_taxon(source));
        const auto contexts = table.contexts(source);
        std::vector<ClassId> answer;
        for (std::size_t place = 0; place < table[source].size(); ++place) {
            const Vote& vote = table[source][place];
            answer.push_back(vote.label);
            if (place + 1 == table[source].size() || table[source][place + 1].annotator != vote.annotator) {
                own.add_vote(ItemId{id}, vote.annotator, std::exchange(answer, {}),
                             contexts.empty() ? VoteContext{} : contexts[place]);
            }
        }
        for (const GroupVote& vote : table.group_votes(source)) {
            own.add_vote(ItemId{id}, vote.annotator, vote.group, {.shown = vote.shown, .exposed = vote.exposed});
        }
    }
    for (std::size_t position = shard; position < all.quiz_answers(); position += cuts.size() - 1) {
        own.add_quiz_answer_view(all.quiz_answer(position));
    }
    return own;
}

/// All that a result says, as numbers. The first two lists are a shard's part, and the last is the same on all.
struct Numbers {
    std::vector<double> of_items;
    std::vector<double> of_annotators;
    std::vector<double> of_all;
};

Numbers numbers_of(const Evidence<float>& evidence, Method method, std::size_t threads, const Communicator& shards) {
    const auto result = infer(evidence, {.method = method, .threads = threads, .communicator = shards});
    Numbers numbers{.of_items = {},
                    .of_annotators = {},
                    .of_all = {result.class_proportions.begin(), result.class_proportions.end()}};
    const auto add = [](std::vector<double>& list, auto... values) {
        list.insert(list.end(), {static_cast<double>(values)...});
    };
    add(numbers.of_all, result.iterations, result.free_energy.value_or(0), result.findings.linked_accounts.size(),
        result.findings.copied_share.value_or(0), result.findings.accepted_share.value_or(0));
    if (result.model) {
        result.model->prepare(Parallel(threads), shards);
        for (const ParameterField& field : parameter_fields) {
            add(numbers.of_all, result.model->parameters().*field.value);
        }
    }
    for (std::uint32_t id = 0; id < evidence.items(); ++id) {
        for (const auto& [label, probability] : result.posterior[ItemId{id}].listed()) {
            add(numbers.of_items, index(label), probability);
        }
        if (result.model) {
            const Explanation why = explain(result, evidence, ItemId{id});
            add(numbers.of_items, why.prior, why.adjustment, why.log_odds);
        }
    }
    for (const AnnotatorReport& report : report_annotators(result, evidence, {.communicator = shards})) {
        add(numbers.of_annotators, report.votes, report.accuracy_low, report.quiz_right, report.inattention.value_or(0),
            report.mastered.size(), report.confusions.empty() ? 0 : report.confusions[0].count,
            report.group_accuracy.value_or(0), report.linked_to.has_value());
    }
    return numbers;
}

void check_same_on_shards(const Evidence<float>& evidence, Method method, const Cuts& cuts, const Numbers& whole) {
    CAPTURE(method, cuts);
    const auto parts = ThreadHost(cuts.size() - 1).run([&](const Communicator& shards) {
        return numbers_of(shard_of(evidence, cuts, shards.shard()), method, 1 + shards.shard() % 2, shards);
    });
    Numbers joined;
    for (const Numbers& part : parts) {
        joined.of_items.insert(joined.of_items.end(), part.of_items.begin(), part.of_items.end());
        joined.of_annotators.insert(joined.of_annotators.end(), part.of_annotators.begin(), part.of_annotators.end());
        CHECK(part.of_all == whole.of_all);
    }
    CHECK((joined.of_items == whole.of_items));
    CHECK((joined.of_annotators == whole.of_annotators));
}

/// Has a bit of everything that inference takes.
Evidence<float> varied_evidence(std::uint64_t seed) {
    SimulatedCrowd<float> crowd(
        {.sizes = {40, 300, 25}, .classified = 0.8, .known = 0.1, .hesitant = 0.1, .quiz_answers = 120}, seed);
    Evidence<float>& evidence = crowd.evidence;
    evidence.set_taxonomy(regular_tree(40, 5, 2));
    coarsen_votes(evidence, 0.15, crowd.random, /*shown=*/0.3);
    for (std::uint32_t id = 0; id < 300; id += 4) {
        const std::array choices{crowd.truth[id], ClassId{static_cast<std::uint32_t>(index(crowd.truth[id]) + 1) % 40}};
        evidence.add_vote(ItemId{id}, AnnotatorId{id % 25}, choices[id % 5 / 4],
                          {.choices = std::span(choices).first(id % 3 == 0 ? 2 : 0),
                           .shown = id % 7 == 0 ? choices[0] : no_class,
                           .exposed = id % 11 == 0});
    }
    evidence.set_known_taxon(ItemId{17}, evidence.taxonomy().parent(crowd.truth[17]));
    evidence.add_item();  // It has no evidence.
    return evidence;
}

}  // namespace

TEST_CASE("every method gives the same on one to four shards, of which one may be empty", "[threads]") {
    const Method method = GENERATE(Method::pooled, Method::vibcc, Method::vibcc2, Method::majority);
    const Evidence<float> evidence = varied_evidence(1);
    const Numbers whole = numbers_of(evidence, method, 1, {});
    for (const Cuts& cuts : {Cuts{0, 301}, Cuts{0, 130, 301}, Cuts{0, 0, 1, 301}, Cuts{0, 77, 200, 200, 301}}) {
        check_same_on_shards(evidence, method, cuts, whole);
    }
}

TEST_CASE("shards give the same where one annotator has half of all votes", "[threads]") {
    SimulatedCrowd<float> crowd({.sizes = {200, 9000, 300}, .votes_per_item = 1, .classified = 1}, 2);
    const AnnotatorId busy = crowd.evidence.add_annotator();
    for (std::uint32_t id = 0; id < 9000; ++id) {
        crowd.evidence.add_vote(ItemId{id}, busy, id % 6 == 0 ? crowd.any_class() : crowd.truth[id]);
    }
    const Numbers whole = numbers_of(crowd.evidence, Method::pooled, 2, {});
    check_same_on_shards(crowd.evidence, Method::pooled, {0, 4000, 4100, 9000}, whole);
}

TEST_CASE("accounts are linked though no shard has enough of their votes to show it", "[threads]") {
    SimulatedCrowd<float> crowd({.sizes = {5, 240, 8}, .votes_per_item = 6, .worst = 0.8}, 3);
    const std::array accounts{crowd.evidence.add_annotator(), crowd.evidence.add_annotator()};
    for (std::uint32_t id = 0; id < 240; ++id) {
        const ClassId label = id % 3 == 0 ? crowd.any_class() : crowd.truth[id];
        std::ranges::for_each(accounts,
                              [&](AnnotatorId account) { crowd.evidence.add_vote(ItemId{id}, account, label); });
    }
    const Cuts cuts{0, 60, 120, 180, 240};
    REQUIRE(infer_pooled(crowd.evidence).findings.linked_accounts.size() == 1);
    REQUIRE(infer_pooled(shard_of(crowd.evidence, cuts, 0)).findings.linked_accounts.empty());
    check_same_on_shards(crowd.evidence, Method::pooled, cuts, numbers_of(crowd.evidence, Method::pooled, 1, {}));
}

TEST_CASE("shards combine classifiers, hold out labels and start warm as one does", "[threads]") {
    const Evidence<float> first = varied_evidence(4);
    const Evidence<float> second = varied_evidence(5);
    const auto work = [&](const Cuts& cuts, const Communicator& shards) {
        Evidence<float> own = shard_of(first, cuts, shards.shard());
        const std::vector tables{own.priors(), shard_of(second, cuts, shards.shard()).priors()};
        std::vector<double> numbers = combine_classifiers<float>(own, tables, {.communicator = shards}).weights;
        for (const HeldOutLabel& label : shards.gather(hold_out_known(own, {.communicator = shards}, 3))) {
            numbers.push_back(label.right ? label.probability : -label.probability);
        }
        const auto early = infer_pooled(own, {.max_iterations = 2, .communicator = shards});
        numbers.push_back(infer_pooled(own, *early.model, {.communicator = shards}).class_proportions[0]);
        return numbers;
    };
    const auto whole = work({0, 301}, {});
    for (const auto& part : ThreadHost(3).run([&](const Communicator& shards) {
             return work({0, 100, 130, 301}, shards);
         })) {
        CHECK(part == whole);
    }
}

TEST_CASE("one shard's callback stops them all", "[threads]") {
    const Evidence<float> evidence = varied_evidence(1);
    const Method method = GENERATE(Method::pooled, Method::vibcc);
    const auto iterations = ThreadHost(2).run([&](const Communicator& shards) {
        const auto goes_on = [&](const Progress& /*now*/) { return shards.shard() == 0; };
        return infer(shard_of(evidence, {0, 130, 301}, shards.shard()),
                     {.method = method, .progress = goes_on, .communicator = shards})
            .iterations;
    });
    const auto alone = infer(evidence, {.method = method, .progress = [](const Progress& /*now*/) { return false; }});
    CHECK(iterations == std::vector(2, alone.iterations));
}

TEST_CASE("shards refuse sizes that differ, and what needs all the items", "[threads]") {
    const Evidence<float> evidence = varied_evidence(1);
    const auto own = [&](const Communicator& shards) { return shard_of(evidence, {0, 130, 301}, shards.shard()); };
    CHECK_THROWS_WITH(ThreadHost(2).run([&](const Communicator& shards) {
        Evidence<float> grown = own(shards);
        grown.grow({grown.classes(), grown.items(), grown.annotators() + shards.shard()});
        return infer_majority(grown, {.communicator = shards}).iterations;
    }),
                      "shard 1 has 40 classes, 26 annotators and 12 groups, and shard 0 has 40, 25 and 12; all shards "
                      "must have the same");
    for (const Method method : {Method::pooled, Method::vibcc, Method::majority}) {
        const auto result = ThreadHost(2).run([&](const Communicator& shards) {
            return infer(own(shards), {.method = method, .communicator = shards});
        })[0];
        CHECK_THROWS_AS(result.confusion.row(AnnotatorId{0}, ClassId{0}), InvalidArgument);
        CHECK_THROWS_WITH(report_annotators(result, shard_of(evidence, {0, 130, 301}, 0)), says("is from 2 shards"));
        if (result.model) {
            CHECK_THROWS_AS(result.model->save(), InvalidArgument);
        }
    }
    const auto whole = infer_pooled(evidence);
    const auto prepared = ThreadHost(2).run([&](const Communicator& shards) {
        const auto model = *infer_pooled(own(shards), {.communicator = shards}).model;
        model.prepare(Parallel(), shards);
        return model;
    })[0];
    const VoteTable votes(evidence);
    const auto prior = evidence.priors()[ItemId{1}];
    CHECK(prepared.rescore(ItemId{1}, prior, votes[ItemId{1}]) ==
          whole.model->rescore(ItemId{1}, prior, votes[ItemId{1}]));
    CHECK_THROWS_WITH(prepared.score(prior, votes[ItemId{1}]), says("a vote that the item did not have in the fit"));
}
