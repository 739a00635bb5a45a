#pragma once

// How good each annotator is at each class.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <crowdsage/confusion/fading.hpp>
#include <crowdsage/confusion/row.hpp>
#include <crowdsage/confusion/tensor.hpp>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/ids.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace crowdsage {

/// How practice turns into skill.
struct SkillOptions {
    /// The skill of someone with no practice on a class, and the weight of that belief.
    ConfusionPrior prior{};
    /// How a skill falls back to the prior's accuracy without practice. By default it never does.
    Fading fading{};
};

namespace detail {

inline void check_time(std::string_view name, double time) {
    if (!std::isfinite(time)) {
        fail(name, " is ", time, "; it must be finite");
    }
}

/// What someone's practice on the classes directly under one group says of its other classes.
struct SiblingGains {
    /// This many classes with no gain are counted in, so that one oak says less than twenty.
    static constexpr double caution = 2;

    double sum = 0;  // Of skills above the untrained.
    double classes = 0;

    void add(double gain, double times = 1) noexcept {
        sum += times * gain;
        classes += times;
    }
    [[nodiscard]] double mean() const noexcept { return sum / (classes + caution); }
};

}  // namespace detail

/// Each annotator's chance of being right on each class, with an index from classes to those who have practised them.
/// A skill is (right + strength * accuracy) / (answered + strength), faded by the time since the last practice. With a
/// taxonomy, the skill on a class that they have never met leans on their skills on its siblings.
/// practice() gives the whole state and set() restores it. A refused call changes nothing, and const calls are safe
/// from several threads at once.
template <std::floating_point Scalar = double>
class Skills {
public:
    /// Skills of no annotators on no classes, with the default options.
    Skills() = default;

    /// Nobody knows anything yet. The number of items is not used.
    explicit Skills(const Sizes& sizes, SkillOptions options = {}) : options_(std::move(options)) {
        detail::check_prior(options_.prior);
        grow(sizes);
    }

    /// Reads the tensor's diagonal, as practised at `time`.
    explicit Skills(const ConfusionTensor<Scalar>& tensor, SkillOptions options = {}, double time = 0)
        : Skills({.classes = tensor.classes(), .annotators = tensor.annotators()}, std::move(options)) {
        for (std::size_t id = 0; id < annotators(); ++id) {
            const auto annotator = static_cast<AnnotatorId>(id);
            for (const auto& row : tensor.rows(annotator)) {
                add(annotator, {row.true_class, std::min(row[row.true_class].accepts, row.total), row.total, time});
            }
        }
    }

    /// The number of classes, practised or not.
    [[nodiscard]] std::size_t classes() const noexcept { return learners_.size(); }
    /// The number of annotators, with practice or without.
    [[nodiscard]] std::size_t annotators() const noexcept { return practice_.size(); }
    /// The options that were given to the constructor.
    [[nodiscard]] const SkillOptions& options() const noexcept { return options_; }

    /// Raises the numbers of classes and annotators; neither may fall.
    void grow(const Sizes& to) {
        detail::check_growth({.classes = classes(), .annotators = annotators()}, to);
        detail::make_room(learners_, to.classes - classes());
        practice_.resize(to.annotators);
        learners_.resize(to.classes);
    }

    /// Sets or replaces the taxonomy, which may have fewer classes.
    void set_taxonomy(Taxonomy taxonomy) {
        detail::check_taxonomy_fits(taxonomy, classes());
        taxonomy_ = std::move(taxonomy);
    }
    /// The taxonomy, which has no groups until set_taxonomy() gives it some.
    [[nodiscard]] const Taxonomy& taxonomy() const noexcept { return taxonomy_; }

    /// The share, from 0 to 1, of someone's skill on a group's classes that carries over to one that they have never
    /// met. The share starts at default_transfer, and fit_transfer() estimates it.
    [[nodiscard]] double transfer() const noexcept { return transfer_; }
    /// Sets transfer(), from 0 to 1. At 0, skill on a class says nothing of its siblings.
    void set_transfer(double share) {
        detail::check_probability("transfer", share);
        transfer_ = share;
    }
    /// A transfer() that is enough to prefer someone who knows the genus, and too little to qualify them by that alone.
    static constexpr double default_transfer = 0.25;

    /// Adds to the annotator's practice on a class, which keeps the later of the two times.
    void add(AnnotatorId annotator, const Practice& added) {
        detail::check_id("annotator", annotator, annotators());
        check(added);
        Practice& entry = detail::find_or_insert(practice_[index(annotator)], {added.label, 0, 0, added.time});
        if (entry.answered == 0) {
            add_learner(annotator, added.label);
        }
        entry = {added.label, entry.right + added.right, entry.answered + added.answered,
                 std::max(entry.time, added.time)};
    }

    /// Counts a quiz answer, or a vote on an item that has been settled. Several classes share one answer's weight.
    void add_answer(AnnotatorId annotator, ClassId true_class, std::span<const ClassId> answer, double time = 0) {
        detail::check_answer(answer, classes());
        const double right = detail::contains(answer, true_class) ? 1 / static_cast<double>(answer.size()) : 0;
        add(annotator, {true_class, right, 1, time});
    }

    /// Counts the votes on an item that has been settled as `true_class`.
    void add_votes(std::span<const Vote> votes, ClassId true_class, double time = 0) {
        for (const Vote& vote : votes) {
            detail::check_id("annotator", vote.annotator, annotators());
            detail::check_id("label", vote.label, classes());
            detail::check_positive("weight", vote.weight);
        }
        for (const Vote& vote : votes) {
            add(vote.annotator, {true_class, vote.label == true_class ? vote.weight : 0, vote.weight, time});
        }
    }

    /// Takes back what add() counted, as when an item's label is overturned. The time of the practice stays.
    void remove(AnnotatorId annotator, const Practice& removed) {
        constexpr double rounding = 1e-6;  // What sums of float weights may be off by.
        check(removed);
        const Practice* found = detail::find_label(practice(annotator), removed.label);
        const Practice entry = found != nullptr ? *found : Practice{};
        detail::check_range("the weight of answers to remove", removed.answered, 0, entry.answered + rounding);
        detail::check_range("the weight of right answers to remove", removed.right, 0, entry.right + rounding);
        if (found == nullptr) {
            return;
        }
        auto& entries = practice_[index(annotator)];
        const auto position = entries.begin() + (found - entries.data());
        position->answered -= removed.answered;
        if (position->answered > rounding) {
            position->right = std::clamp(entry.right - removed.right, 0.0, position->answered);
        } else {
            entries.erase(position);
            remove_learner(annotator, removed.label);
        }
    }

    /// Replaces all of one annotator's practice, whose classes may come in any order.
    void set(AnnotatorId annotator, std::vector<Practice> entries) {
        const auto old = practice(annotator);
        std::sort(entries.begin(), entries.end(), detail::by_label);
        for (std::size_t i = 0; i < entries.size(); ++i) {
            check(entries[i]);
            if (i > 0 && entries[i].label == entries[i - 1].label) {
                detail::fail("class ", entries[i].label, " is listed twice; each class may have one record");
            }
        }
        for (const Practice& entry : old) {
            if (detail::find_label(entries, entry.label) == nullptr) {
                remove_learner(annotator, entry.label);
            }
        }
        for (const Practice& entry : entries) {
            if (detail::find_label(old, entry.label) == nullptr) {
                add_learner(annotator, entry.label);
            }
        }
        practice_[index(annotator)] = std::move(entries);
    }

    /// The annotator's practice in rising order of class. Valid until the skills change.
    [[nodiscard]] std::span<const Practice> practice(AnnotatorId annotator) const {
        detail::check_id("annotator", annotator, annotators());
        return practice_[index(annotator)];
    }

    /// The annotators who have practised this class, in rising order. Valid until the skills change.
    [[nodiscard]] std::span<const AnnotatorId> learners(ClassId label) const {
        detail::check_id("class", label, classes());
        return learners_[index(label)];
    }

    /// The skill of someone with no practice on a class or its siblings.
    [[nodiscard]] Scalar untrained() const noexcept { return static_cast<Scalar>(options_.prior.accuracy); }

    /// The skill that this practice gives at time `now`.
    [[nodiscard]] Scalar skill(const Practice& entry, double now = 0) const {
        detail::check_time("now", now);
        const double fresh = detail::smoothed_accuracy(entry.right, entry.answered, options_.prior);
        if (!options_.fading || now <= entry.time) {
            return static_cast<Scalar>(fresh);
        }
        const double kept = options_.fading(entry, now - entry.time);
        detail::check_probability("the fading model's result", kept);
        return static_cast<Scalar>(kept * fresh + (1 - kept) * options_.prior.accuracy);
    }

    /// The annotator's chance, at time `now`, of being right on an item of this class.
    [[nodiscard]] Scalar skill(AnnotatorId annotator, ClassId label, double now = 0) const {
        detail::check_id("class", label, classes());
        const Practice* entry = detail::find_label(practice(annotator), label);
        const GroupId parent = taxonomy_.parent(label);
        if (entry != nullptr || parent == no_group) {
            return entry != nullptr ? skill(*entry, now) : untrained();
        }
        detail::SiblingGains siblings;
        for (const Practice& other : practice(annotator)) {
            if (taxonomy_.parent(other.label) == parent) {
                siblings.add(double{skill(other, now)} - untrained());
            }
        }
        return static_cast<Scalar>(untrained() + transfer_ * siblings.mean());
    }

    /// Skills are equal when their practice is; options and the taxonomy are not compared.
    friend bool operator==(const Skills& a, const Skills& b) {
        return a.practice_ == b.practice_ && a.learners_ == b.learners_;
    }

private:
    void check(const Practice& entry) const {
        detail::check_id("class", entry.label, classes());
        detail::check_positive("the weight of answers", entry.answered);
        detail::check_range("the weight of right answers", entry.right, 0, entry.answered);
        detail::check_time("time", entry.time);
    }

    void add_learner(AnnotatorId annotator, ClassId label) {
        auto& list = learners_[index(label)];
        list.insert(std::lower_bound(list.begin(), list.end(), annotator), annotator);
    }

    void remove_learner(AnnotatorId annotator, ClassId label) {
        auto& list = learners_[index(label)];
        list.erase(std::lower_bound(list.begin(), list.end(), annotator));
    }

    SkillOptions options_;
    Taxonomy taxonomy_;
    double transfer_ = default_transfer;
    std::vector<std::vector<Practice>> practice_;
    std::vector<std::vector<AnnotatorId>> learners_;
};

}  // namespace crowdsage
