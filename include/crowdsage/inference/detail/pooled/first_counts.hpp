#pragma once

#include <crowdsage/inference/detail/class_pairs.hpp>
#include <crowdsage/inference/detail/pooled/arrays.hpp>
#include <crowdsage/inference/detail/pooled/check_counter.hpp>
#include <crowdsage/inference/detail/pooled/classifier.hpp>
#include <crowdsage/inference/detail/pooled/guesser.hpp>
#include <crowdsage/inference/detail/sums.hpp>
#include <cstddef>
#include <span>
#include <vector>

// The start of a fit: each item's first guess, and the crowd's counts, which follow from those and never change.

namespace crowdsage::detail::pooled {

template <class Scalar>
class FirstCounts {
public:
    explicit FirstCounts(Arrays<Scalar>& arrays)
        : arrays_(arrays),
          model_(arrays.model),
          named_(arrays.classes(), arrays.layout.table.size(), arrays.team),
          answers_(arrays.classes(), arrays.layout.table.size(), arrays.team) {}

    /// The beliefs start as the first guess.
    void run() && {
        model_.quizzes = quiz_cells(
            OwnedQuizzes<Scalar>(arrays_.evidence, arrays_.owners, arrays_.team.shards).evidence(), arrays_.team);
        model_.shortcuts.resize(arrays_.evidence.annotators());
        note_facts();
        model_.check = check_classifier(arrays_);
        count_votes();
        count_quizzes();
        for (std::size_t label = 0; label < arrays_.classes(); ++label) {
            const ClassStatistics& counts = model_.crowd.classes[label];
            const double other_rate = model_.crowd.totals.other_rate(counts.named, arrays_.classes());
            arrays_.class_counts[label] = {convert<Scalar>(counts.answers), static_cast<Scalar>(other_rate), {}};
        }
    }

private:
    struct ItemSums {
        std::uint64_t voted = 0;
        std::uint64_t informed = 0;
        Exact<SurenessSums> sureness;

        void operator+=(const ItemSums& more) noexcept {
            voted += more.voted;
            informed += more.informed;
            sureness += more.sureness;
        }
    };

    void note_facts() {
        model_.facts.resize(arrays_.items());
        model_.witnesses.resize(arrays_.layout.table.size());
        const auto sums = sum_items<ItemSums>(arrays_.items(), arrays_.team,
                                              [this](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                                                  ItemSums part;
                                                  for (std::size_t item = begin; item < end; ++item) {
                                                      note_facts(item, part);
                                                      note_witnesses(item);
                                                  }
                                                  return part;
                                              });
        arrays_.voted_items = sums.voted;
        model_.ease = sums.sureness.value().scale();
        model_.crowd.totals.informed_items = static_cast<double>(sums.informed);
    }

    /// The probability that a vote which repeats its prompt is an echo, before anything is known of its annotator.
    [[nodiscard]] static float first_echo(Prompt prompt) noexcept {
        return static_cast<float>(echo_probability(Shortcuts().echo_rate(prompt, PooledParameters()), accuracy_of({})));
    }

    void note_witnesses(std::size_t item) {
        std::size_t position = arrays_.layout.votes().offsets[item];
        const ItemFacts& facts = model_.facts[item];
        for (const Vote& vote : arrays_.votes(item)) {
            Witness witness = Witness::of(vote, arrays_.layout.context(position), facts.classifier_top);
            if (witness.repeats && facts.checks(arrays_.votes(item))) {
                witness.echo = first_echo(witness.prompt);
            }
            model_.witnesses[position++] = witness;
        }
    }

    void note_facts(std::size_t item, ItemSums& sums) {
        const bool voted = arrays_.voted(item);
        const auto id = static_cast<ItemId>(item);
        const auto prior = arrays_.prior(item);
        model_.facts[item] =
            ItemFacts::of(prior, arrays_.evidence.known(id).value_or(no_class), arrays_.evidence.calibrated(id));
        if (voted && model_.facts[item].classified()) {  // count_items() turns it into the ease.
            arrays_.ease[item] = static_cast<Scalar>(sureness(prior.top().probability));
            sums.sureness += SurenessSums::of(arrays_.ease[item]);
        }
        sums.voted += voted ? 1 : 0;
        sums.informed += arrays_.informed(item) ? 1 : 0;
    }

    void fill_slots(std::size_t item, Guesser<Scalar>& guesser) {
        const auto labels = arrays_.layout.candidates[item];
        const auto guess = guesser(model_, model_.facts[item], arrays_.prior(item), arrays_.votes(item), labels);
        const auto shares = arrays_.shares_of(item);
        for (std::size_t slot = 0; slot < labels.size(); ++slot) {
            shares[slot] = {.label = labels[slot], .belief = guess[slot], .guess = guess[slot], .tempered = 0};
        }
    }

    void count_items(std::size_t begin, std::size_t end, std::size_t worker) {
        Guesser<Scalar> guesser;
        const auto named = named_.part(worker);
        const auto answers = answers_.part(worker);
        for (std::size_t item = begin; item < end; ++item) {
            if (!arrays_.active(item)) {
                continue;
            }
            fill_slots(item, guesser);
            const bool has_ease = arrays_.voted(item) && model_.facts[item].classified();
            arrays_.ease[item] = has_ease ? static_cast<Scalar>(model_.ease(arrays_.ease[item])) : 0;
            const auto contribution = arrays_.contribution(item);
            for (const Vote& vote : contribution.votes()) {
                named.add(index(vote.label), vote.weight);
            }
            for (const Share<Scalar>& share : arrays_.shares_of(item)) {
                answers.add(index(share.label), contribution.answers(share));
            }
        }
    }

    void count_votes() {
        arrays_.team.for_ranges(
            arrays_.items(), item_grain,
            [this](std::size_t begin, std::size_t end, std::size_t worker) { count_items(begin, end, worker); });
        const std::vector<double> named = named_.totals();
        const std::vector<Outcomes<>> answers = answers_.totals();
        Outcomes<> all;
        std::ranges::for_each(answers, [&](const Outcomes<>& each) { all += each; });
        CrowdTotals& totals = model_.crowd.totals;
        totals.untrained_accuracy = totals.first_accuracy = accuracy_of(all);
        totals.errors = all.wrong;
        model_.crowd.classes.resize(arrays_.classes());
        for (std::size_t label = 0; label < arrays_.classes(); ++label) {
            model_.crowd.classes[label] +=
                {named[label], ClassAnswers<>::of(answers[label], totals.first_accuracy), {}};
            totals.votes += named[label];
        }
    }

    void count_quizzes() {
        SharedSums<Outcomes<>> sums(arrays_.classes(), quiz_bound(arrays_.evidence), arrays_.team);
        for (const QuizCell& cell : model_.quizzes.values) {
            sums.part(0).add(index(cell.true_class), cell.outcomes());
        }
        const std::vector<Outcomes<>> answers = sums.totals();
        Outcomes<> all;
        std::ranges::for_each(answers, [&](const Outcomes<>& each) { all += each; });
        CrowdTotals& totals = model_.crowd.totals;
        totals.quiz_answers = all.total();
        totals.errors += all.wrong;
        totals.trained_accuracy = arrays_.quiz_accuracy = accuracy_of(all);
        for (std::size_t label = 0; label < arrays_.classes(); ++label) {
            model_.crowd.classes[label].answers += ClassAnswers<>::of(answers[label], arrays_.quiz_accuracy);
        }
    }

    Arrays<Scalar>& arrays_;
    Model& model_;
    SharedSums<> named_;  // By class, as is the next.
    SharedSums<Outcomes<>> answers_;
};

}  // namespace crowdsage::detail::pooled
