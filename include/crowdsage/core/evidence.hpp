#pragma once

// The input of inference.

#include <Eigen/Core>
#include <algorithm>
#include <concepts>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/buffer.hpp>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/core/vote_context.hpp>
#include <crowdsage/core/vote_entry.hpp>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage {

class VoteTable;

/// Everything that inference may use: votes, a classifier's probabilities ("priors"), known labels, quiz
/// answers and a taxonomy. A refused call changes nothing. Const calls are safe from several threads at once.
template <std::floating_point Scalar = double>
class Evidence {
public:
    /// A class with the classifier's probability for it.
    using Entry = ClassProbability<Scalar>;

    /// Evidence with no classes, items or annotators. grow() adds them.
    Evidence() = default;
    /// Evidence with this many ids of each kind, and nothing known of them yet.
    explicit Evidence(const Sizes& sizes) { grow(sizes); }

    /// The numbers of classes, items and annotators together.
    [[nodiscard]] Sizes sizes() const noexcept { return {classes(), items(), annotators_}; }
    /// The number of classes. Every ClassId must be below it.
    [[nodiscard]] std::size_t classes() const noexcept { return priors_.classes(); }
    /// The number of items, with evidence or without. Every ItemId must be below it.
    [[nodiscard]] std::size_t items() const noexcept { return priors_.items(); }
    /// The number of annotators, with votes or without. Every AnnotatorId must be below it.
    [[nodiscard]] std::size_t annotators() const noexcept { return annotators_; }

    /// Raises the sizes; none may fall.
    void grow(const Sizes& to) {
        detail::check_growth(sizes(), to);
        detail::make_room(known_, to.items - items());
        detail::make_room(voted_, to.items - items());
        priors_.grow(to.items, to.classes);
        known_.resize(to.items, no_class);
        voted_.resize(to.items);
        taxonomy_.grow(to.classes);
        annotators_ = to.annotators;
    }

    /// Adds one class and returns its id.
    ClassId add_class() {
        grow({classes() + 1, items(), annotators_});
        return static_cast<ClassId>(classes() - 1);
    }
    /// Adds one item and returns its id.
    ItemId add_item() {
        grow({classes(), items() + 1, annotators_});
        return static_cast<ItemId>(items() - 1);
    }
    /// Adds one annotator and returns their id.
    AnnotatorId add_annotator() {
        grow({classes(), items(), annotators_ + 1});
        return static_cast<AnnotatorId>(annotators_ - 1);
    }

    /// Sets or replaces the taxonomy, which may have fewer classes. To add to it, change a copy and set that. A group
    /// that a vote or a known label has named must still be there.
    void set_taxonomy(Taxonomy taxonomy) {
        detail::check_taxonomy_fits(taxonomy, classes());
        for (const GroupVote& vote : group_votes_) {
            detail::check_optional_group("a voted group", vote.group, taxonomy);
            detail::check_optional_group("a voted group", vote.denied.group(), taxonomy);
        }
        for (const GroupId group : known_groups_) {
            detail::check_optional_group("a known group", group, taxonomy);
        }
        set_taxonomy(detail::Unchecked{}, std::move(taxonomy));
    }

    /// The taxonomy, which has no groups until one is set. New classes are left out of it.
    [[nodiscard]] const Taxonomy& taxonomy() const noexcept { return taxonomy_; }

    /// Makes room for this many votes in all.
    void reserve_votes(std::size_t votes) {
        detail::check_count("votes", votes);
        votes_.reserve(votes);
    }

    /// Records a vote. A later vote by the same annotator on the same item replaces it. VoteTable reads them back. The
    /// context has the choices that the voter had, or the label that they were shown.
    void add_vote(ItemId item, AnnotatorId annotator, ClassId label, const VoteContext& context = {}) {
        add_vote(item, annotator, {&label, 1}, context);
    }
    /// Records a hesitant vote: the classes share one vote's weight.
    void add_vote(ItemId item, AnnotatorId annotator, std::span<const ClassId> answer,
                  const VoteContext& context = {}) {
        detail::check_id("item", item, items());
        detail::check_id("annotator", annotator, annotators_);
        detail::check_answer(answer, classes());
        detail::check_count("votes", votes_.size() + answer.size());
        detail::check_context(context, answer, classes());
        detail::make_room(votes_, answer.size());
        contexts_.append(votes_.size(), answer.size(), context);
        for (const ClassId label : answer) {
            votes_.push_back({item, annotator, label, static_cast<std::uint32_t>(answer.size())});
        }
        voted_[index(item)] = true;
    }
    /// Records a hesitant vote whose classes are listed in braces.
    void add_vote(ItemId item, AnnotatorId annotator, std::initializer_list<ClassId> answer,
                  const VoteContext& context = {}) {
        add_vote(item, annotator, std::span(answer.begin(), answer.size()), context);
    }

    /// Records a vote for any node of the taxonomy. One for a group means "some class under this", and keeps no
    /// `choices`.
    void add_vote(ItemId item, AnnotatorId annotator, Taxon answer, const VoteContext& context = {}) {
        detail::check_names_taxon(answer);
        if (!answer.is_group()) {
            add_vote(item, annotator, answer.label(), context);
            return;
        }
        detail::check_context(context, {}, classes());
        add_group_vote(item, {annotator, answer.group(), context.shown, context.exposed});
    }

    /// Records a vote that may deny a taxon: "this genus, but not that species", or with no_group "not that species".
    /// If the denied taxon has all the classes of the group, the vote is for the nearest group that has others.
    void add_group_vote(ItemId item, GroupVote vote) {
        detail::check_id("item", item, items());
        detail::check_id("annotator", vote.annotator, annotators_);
        detail::check_group_vote(vote, classes(), taxonomy_);
        detail::check_count("votes", votes_.size() + 1);
        while (vote.group != no_group && taxonomy_.size(vote.group) == taxonomy_.size(vote.denied)) {
            vote.group = taxonomy_.parent(vote.group);
        }
        detail::make_room(votes_, 1);
        group_votes_.push_back(vote);
        votes_.push_back({item, vote.annotator, no_class, static_cast<std::uint32_t>(group_votes_.size() - 1)});
        voted_[index(item)] = true;
    }

    /// Records many votes, in their order. If one is refused, none is recorded.
    void add_votes(std::span<const VoteEntry> votes) {
        std::uint64_t entries = 0;
        std::uint64_t choices = contexts_.choices.values.size();
        detail::check_each(votes, [&](const VoteEntry& vote) {
            detail::check_vote(vote, sizes(), taxonomy_);
            const std::uint64_t parts = std::max<std::size_t>(vote.hesitation.size(), 1);
            entries += parts;
            choices += parts * vote.context.choices.size();
        });
        detail::check_count("votes", votes_.size() + entries);
        detail::check_count("choices of votes", choices);
        detail::make_room(votes_, entries);
        for (const VoteEntry& vote : votes) {
            if (vote.answer.empty()) {
                add_vote(vote.item, vote.annotator, vote.hesitation, vote.context);
            } else {
                add_vote(vote.item, vote.annotator, vote.answer, vote.context);
            }
        }
    }

    /// Sets or replaces the classifier's probabilities for an item, under the rules of Distribution's constructor.
    /// An empty list removes them.
    void set_prior(ItemId item, std::span<const Entry> listed) {
        priors_.set(item, listed);
        set_calibrated(item, false);
    }
    /// Sets or replaces an item's probabilities from a list in braces.
    void set_prior(ItemId item, std::initializer_list<Entry> listed) {
        set_prior(item, std::span(listed.begin(), listed.size()));
    }
    /// Sets or replaces an item's probabilities by an exact copy of a distribution, which may have fewer classes.
    void set_prior(ItemId item, const DistributionView<Scalar>& prior) {
        priors_.set(item, prior);
        set_calibrated(item, false);
    }

    /// Says that an item's probabilities are calibrated already, as those of an earlier classifier may be. `pooled`
    /// takes them as they are, and calibrates the classifier on the other items. set_prior() clears the mark.
    void set_calibrated(ItemId item, bool is_calibrated) {
        if (calibrated(item) != is_calibrated) {
            calibrated_.resize(items());
            calibrated_[index(item)] = is_calibrated;
        }
    }
    /// What set_calibrated() last said of the item's current probabilities; false by default.
    [[nodiscard]] bool calibrated(ItemId item) const {
        detail::check_id("item", item, items());
        return index(item) < calibrated_.size() && calibrated_[index(item)];
    }

    /// Replaces all the classifier's probabilities. Items and classes beyond the table's have none.
    void set_priors(DistributionTable<Scalar> priors) {
        detail::check_range("the number of rows of probabilities", priors.items(), 0, items());
        detail::check_range("the number of columns of probabilities", priors.classes(), 0, classes());
        priors.grow(items(), classes());
        priors_ = std::move(priors);
        calibrated_.clear();
    }

    /// Replaces all the classifier's probabilities by an items x classes Eigen matrix or expression, dense or sparse.
    template <class Derived>
    void set_priors(const Eigen::EigenBase<Derived>& matrix) {
        set_priors(DistributionTable<Scalar>(matrix));
    }

    /// The classifier's probabilities. An item without any lists no classes.
    [[nodiscard]] const DistributionTable<Scalar>& priors() const noexcept { return priors_; }

    /// Gives an item a label that is known to be true; it holds against any votes. std::nullopt removes it.
    void set_known(ItemId item, std::optional<ClassId> label) {
        detail::check_id("item", item, items());
        if (label) {
            detail::check_id("known label", *label, classes());
        }
        known_[index(item)] = label.value_or(no_class);
        if (index(item) < known_groups_.size()) {
            known_groups_[index(item)] = no_group;
        }
    }

    /// Gives an item a class or a group that is known to be true; no taxon removes it. A group rules out every class
    /// outside it, and leaves the choice among its own to inference.
    void set_known_taxon(ItemId item, Taxon taxon) {
        detail::check_id("item", item, items());
        if (!taxon.is_group()) {
            set_known(item, taxon.is_class() ? std::optional(taxon.label()) : std::nullopt);
            return;
        }
        detail::check_group("the known group", taxon.group(), taxonomy_);
        known_groups_.resize(items(), no_group);
        known_groups_[index(item)] = taxon.group();
        known_[index(item)] = no_class;
    }

    /// The class that is known, if one is.
    [[nodiscard]] std::optional<ClassId> known(ItemId item) const {
        detail::check_id("item", item, items());
        const ClassId label = known_[index(item)];
        return label == no_class ? std::nullopt : std::optional(label);
    }

    /// The class or the group that is known, or no taxon.
    [[nodiscard]] Taxon known_taxon(ItemId item) const {
        if (const auto label = known(item)) {
            return *label;
        }
        return index(item) < known_groups_.size() ? known_groups_[index(item)] : no_group;
    }

    /// Says that an item's known label was picked by hand, such as for being hard. The label still teaches inference
    /// about the annotators and the classifier, but does not calibrate the probabilities or measure their precision.
    void set_picked(ItemId item, bool is_picked) {
        if (picked(item) != is_picked) {
            picked_.resize(items());
            picked_[index(item)] = is_picked;
        }
    }
    /// What set_picked() last said of the item; false by default.
    [[nodiscard]] bool picked(ItemId item) const {
        detail::check_id("item", item, items());
        return index(item) < picked_.size() && picked_[index(item)];
    }

    /// Whether a voter or the classifier has said anything of the item.
    [[nodiscard]] bool has_witness(ItemId item) const { return !priors_[item].listed().empty() || voted_[index(item)]; }

    /// Whether the item has a vote, a classifier's probabilities or a known label. Without any, its posterior only
    /// repeats how common each class is, and however high that is it must not be validated.
    [[nodiscard]] bool has_evidence(ItemId item) const { return !known_taxon(item).empty() || has_witness(item); }

    /// Records an answer to a training question.
    void add_quiz_answer(const QuizAnswer& quiz) { add_quiz_answer_view(detail::view(quiz)); }

    /// Records an answer to a training question without building vectors. The lists must not belong to this Evidence.
    void add_quiz_answer_view(const QuizAnswerView& quiz) {
        detail::check_quiz_answer(quiz, sizes());
        detail::check_count("quiz choices", quiz_labels_.size() + quiz.answer.size() + quiz.choices.size());
        detail::make_room(quizzes_, 1);
        detail::make_room(quiz_labels_, quiz.answer.size() + quiz.choices.size());
        const auto keep = [this](std::span<const ClassId> labels) {
            const auto begin = static_cast<std::uint32_t>(quiz_labels_.size());
            quiz_labels_.insert(quiz_labels_.end(), labels.begin(), labels.end());
            std::sort(quiz_labels_.begin() + begin, quiz_labels_.end());
            return detail::RowRange{begin, static_cast<std::uint32_t>(labels.size())};
        };
        // The questions of one quiz follow each other, and share one copy of its choices.
        const bool repeated = !quizzes_.empty() && std::ranges::equal(labels(quizzes_.back().choices), quiz.choices);
        const detail::RowRange choices = repeated ? quizzes_.back().choices : keep(quiz.choices);
        quizzes_.push_back({quiz.annotator, quiz.true_class, keep(quiz.answer), choices, quiz.weight});
    }

    /// The number of quiz answers.
    [[nodiscard]] std::size_t quiz_answers() const noexcept { return quizzes_.size(); }

    /// A quiz answer in order of arrival, its lists sorted by class. The view is valid until another is added.
    [[nodiscard]] QuizAnswerView quiz_answer(std::size_t position) const {
        if (position >= quizzes_.size()) {
            detail::fail("quiz answer is ", position, "; it must be below ", quizzes_.size());
        }
        const StoredQuiz& quiz = quizzes_[position];
        return {quiz.annotator, quiz.true_class, labels(quiz.answer), labels(quiz.choices), quiz.weight};
    }

    /// @cond internal
    // For the library's own use. Users have filtered() and remapped().
    void set_taxonomy(detail::Unchecked /*tag*/, Taxonomy taxonomy) {
        taxonomy.grow(classes());
        taxonomy_ = std::move(taxonomy);
    }
    /// `others` says whether the item has anyone else's vote.
    void remove_vote(detail::Unchecked /*tag*/, ItemId item, AnnotatorId annotator, bool others) {
        detail::check_count("votes", votes_.size() + 1);
        votes_.push_back({item, annotator, no_class, StoredVote::withdrawal});
        voted_[index(item)] = others;
    }
    /// Removes the quiz answers at some rising positions.
    void remove_quiz_answers(detail::Unchecked /*tag*/, std::span<const std::size_t> positions) {
        std::size_t kept = 0;
        for (std::size_t position = 0; position < quizzes_.size(); ++position) {
            if (!positions.empty() && positions.front() == position) {
                positions = positions.subspan(1);
            } else {
                quizzes_[kept++] = quizzes_[position];
            }
        }
        quizzes_.resize(kept);
    }
    /// @endcond

private:
    friend VoteTable;

    struct StoredVote {
        static constexpr std::uint32_t withdrawal = 0xffffffff;  // The `extra` that replaces a vote by nothing.

        ItemId item;
        AnnotatorId annotator;
        ClassId label;        // no_class in a vote for a group.
        std::uint32_t extra;  // A group vote's place in group_votes_, or else the vote's parts().

        /// How many neighbouring entries make up this vote.
        [[nodiscard]] std::uint32_t parts() const noexcept {
            return label != no_class ? extra : static_cast<std::uint32_t>(extra != withdrawal);
        }
    };
    struct StoredQuiz {
        AnnotatorId annotator;
        ClassId true_class;
        detail::RowRange answer;
        detail::RowRange choices;
        double weight;
    };

    [[nodiscard]] std::span<const ClassId> labels(detail::RowRange list) const noexcept {
        return {quiz_labels_.data() + list.begin, list.size};
    }

    std::size_t annotators_ = 0;
    DistributionTable<Scalar> priors_;
    std::vector<ClassId> known_;
    std::vector<GroupId> known_groups_;  // By item; empty until one has any.
    std::vector<bool> voted_;            // By item.
    std::vector<bool> calibrated_;       // By item; empty until one is.
    std::vector<bool> picked_;           // By item; empty until one is.
    Taxonomy taxonomy_;
    std::vector<StoredVote> votes_;
    std::vector<GroupVote> group_votes_;
    detail::ContextTable contexts_;  // By position in votes_.
    std::vector<StoredQuiz> quizzes_;
    std::vector<ClassId> quiz_labels_;
};

}  // namespace crowdsage
