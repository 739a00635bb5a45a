#pragma once

// The hidden behaviour of a simulated annotator. No confusion matrix describes it: an answer depends on the picture,
// on the classes that the person has met, and on how long ago that was.

#include <algorithm>
#include <cmath>
#include <crowdsage/confusion/row.hpp>
#include <crowdsage/core/answers.hpp>
#include <crowdsage/core/distribution.hpp>
#include <crowdsage/core/taxonomy.hpp>
#include <crowdsage/simulation/crowd.hpp>
#include <crowdsage/simulation/detail/draws.hpp>
#include <crowdsage/simulation/detail/visits.hpp>
#include <crowdsage/simulation/world.hpp>
#include <crowdsage/training/progression.hpp>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// An item or an example as it looks to everyone, which is why people's mistakes on it are correlated.
struct Photo {
    ClassId truth;
    double clarity;                       // From 0 to 1.
    std::vector<LookAlike> resemblances;  // Of each class that it brings to mind, the true one too, by class.
};

/// Makes a photo of a class, which is the same for the same generator.
inline Photo make_photo(ClassId truth, const LookAlikes& look_alikes, const CrowdOptions& crowd, Random random) {
    // Most photos are clear, with a mean of 0.82, and even the worst shows something.
    constexpr double worst_blur = 0.9;
    constexpr int blur_rarity = 4;
    Photo photo{truth, 1 - worst_blur * std::pow(uniform(random), blur_rarity), look_alikes[index(truth)]};
    for (LookAlike& other : photo.resemblances) {
        other.similarity *= crowd.confusability * exponential(random);
    }
    find_or_insert(photo.resemblances, {truth, photo.clarity});
    return photo;
}

/// What misleads the classifier on an item also misleads people, in part.
template <class Scalar>
void share_errors(Photo& photo, const DistributionView<Scalar>& prior, const CrowdOptions& crowd) {
    for (const auto& entry : prior.listed()) {
        if (entry.label != photo.truth) {
            find_or_insert(photo.resemblances, {entry.label, 0}).similarity += crowd.shared_error * entry.probability;
        }
    }
}

/// The label that a simulated host shows beside an item.
struct Suggestion {
    ClassId label = no_class;
    bool from_votes = false;  // Or else from the classifier.
};

/// The class with the most votes, the first of them in a tie, or no_class.
[[nodiscard]] inline ClassId leading_vote(std::span<const Vote> votes) {
    const auto support = [&](const Vote& vote) { return std::ranges::count(votes, vote.label, &Vote::label); };
    return votes.empty() ? no_class : std::ranges::max_element(votes, {}, support)->label;
}

enum class Habit : std::uint8_t { earnest, random, copier };

class Person {
public:
    Person(const CrowdOptions& crowd, std::size_t classes, std::uint64_t seed, std::size_t id)
        : crowd_(&crowd),
          classes_(classes),
          random_(stream(seed, Stream::behaviour, id)),
          accepts_(has_trait(crowd.accepter_share, stream(seed, Stream::accepting, id))),
          follows_(has_trait(crowd.follower_share, stream(seed, Stream::following, id))) {
        Random traits = stream(seed, Stream::traits, id);
        const double habit = uniform(traits);
        habit_ = habit < crowd.random_share       ? Habit::random
                 : habit > 1 - crowd.copier_share ? Habit::copier
                                                  : Habit::earnest;
        const double level = uniform(traits);
        expertise_ = level < beginners ? Expertise::beginner
                                       : (level < non_experts ? Expertise::intermediate : Expertise::expert);
        const double rank = static_cast<double>(expertise_);
        talent_ = std::exp(talent_spread * normal(traits) + talent_per_rank * rank);
        pace_ = crowd.learning_rate * std::exp(pace_spread * normal(traits));
        skip_ = 1 - std::pow(1 - crowd.skip, 1 + rank);
        const double known = crowd.known_share * static_cast<double>(classes) * rank * rank / 4;
        for (auto left = static_cast<std::size_t>(known + uniform(traits)); left > 0; --left) {
            find_or_insert(memories_, {any_class(traits)}).lifelong = true;
        }
    }

    [[nodiscard]] Expertise expertise() const noexcept { return expertise_; }
    [[nodiscard]] Habit habit() const noexcept { return habit_; }
    [[nodiscard]] bool decides(double chance) { return happens(chance, random_); }
    [[nodiscard]] bool skips() { return decides(skip_); }

    /// Whether they take a label that the host shows, without a look at the picture.
    [[nodiscard]] bool takes(const Suggestion& suggestion) {
        const bool tempted = suggestion.label != no_class && (accepts_ || (follows_ && suggestion.from_votes));
        return tempted && decides(crowd_->suggestibility);
    }

    /// What they have voted on the item under any account, or no taxon.
    [[nodiscard]] Taxon own_vote(ItemId item) const {
        const auto found = votes_.find(item);
        return found != votes_.end() ? found->second : Taxon();
    }
    void remember_vote(ItemId item, Taxon vote) { votes_.emplace(item, vote); }

    /// How many examples of the class they have been shown.
    [[nodiscard]] std::size_t examples_seen(ClassId label) const {
        const Memory* memory = find_label(memories_, label);
        return memory != nullptr ? memory->examples : 0;
    }

    /// How well they remember a class, from 0 if they have never met it to 1.
    [[nodiscard]] double memory_of(ClassId label, double now) const {
        const Memory* memory = find_label(memories_, label);
        if (memory == nullptr || memory->lifelong) {
            return memory != nullptr ? 1 : 0;
        }
        const double lasts = crowd_->memory_days * seconds_per_day * static_cast<double>(memory->examples);
        return memory->strength / std::sqrt(1 + (now - memory->time) / lasts);
    }

    /// Tells the person an example's class.
    void learn(ClassId label, double now) {
        const double left = memory_of(label, now);
        Memory& memory = find_or_insert(memories_, {label});
        memory = {label, 1 - (1 - left) * std::exp(-pace_), now, memory.examples + 1, memory.lifelong};
    }

    /// A quiz shows its choices, so even a class that they have never met can be matched with the picture.
    [[nodiscard]] ClassId answer(const Photo& photo, std::span<const ClassId> choices, double now) {
        if (habit_ == Habit::random) {
            return choices[uniform_index(random_, choices.size())];
        }
        if (recognises(photo, now)) {
            return photo.truth;
        }
        std::vector<double> weights;
        weights.reserve(choices.size());
        for (const ClassId label : choices) {
            const LookAlike* seen = find_label(photo.resemblances, label);
            weights.push_back(pull(photo, {label, slip + (seen != nullptr ? seen->similarity : 0)}));
        }
        return choices[WeightedChoice(std::move(weights))(random_)];
    }

    /// A task shows no choices, so only a class that they remember can come to mind, and perhaps none does. Someone who
    /// is unsure may go for the genus, which comes to mind by any class of it that they remember.
    [[nodiscard]] Taxon identify(const Photo& photo, const Taxonomy& taxonomy, double now) {
        if (habit_ == Habit::random) {
            return any_class(random_);
        }
        if (recognises(photo, now)) {
            return photo.truth;
        }
        const bool stops = taxonomy.groups() > 0 && decides(crowd_->genus);
        const auto answer_for = [&](ClassId label) {
            return stops && taxonomy.parent(label) != no_group ? Taxon(taxonomy.parent(label)) : Taxon(label);
        };
        std::vector<double> weights;
        weights.reserve(photo.resemblances.size());
        for (const LookAlike& seen : photo.resemblances) {
            const Taxon answer = answer_for(seen.label);
            weights.push_back(pull(photo, seen) * (answer.is_class() ? memory_of(seen.label, now)
                                                                     : memory_of(answer.group(), taxonomy, now)));
        }
        weights.push_back(crowd_->caution);
        const std::size_t drawn = WeightedChoice(std::move(weights))(random_);
        return drawn < photo.resemblances.size() ? answer_for(photo.resemblances[drawn].label) : Taxon();
    }

    /// Someone at a loss names a class that they have met, or any class if there is none.
    [[nodiscard]] ClassId guess() {
        return memories_.empty() ? any_class(random_) : memories_[uniform_index(random_, memories_.size())].label;
    }

private:
    // Guesses at a public crowd: mostly beginners, who differ more among themselves than expertise explains.
    static constexpr double beginners = 0.65;
    static constexpr double non_experts = 0.9;
    static constexpr double talent_spread = 0.35;  // The two spreads and the step per rank are of logarithms.
    static constexpr double talent_per_rank = 0.2;
    static constexpr double pace_spread = 0.4;
    static constexpr double slip = 0.01;  // The pull of a choice that looks nothing like the picture.

    struct Memory {
        ClassId label;
        double strength = 0;
        double time = 0;
        std::size_t examples = 0;
        bool lifelong = false;
    };

    [[nodiscard]] ClassId any_class(Random& random) const {
        return static_cast<ClassId>(uniform_index(random, classes_));
    }

    /// The memory of the best remembered class directly under the group.
    [[nodiscard]] double memory_of(GroupId group, const Taxonomy& taxonomy, double now) const {
        double best = 0;
        for (const Memory& memory : memories_) {
            best = taxonomy.parent(memory.label) == group ? std::max(best, memory_of(memory.label, now)) : best;
        }
        return best;
    }

    [[nodiscard]] bool recognises(const Photo& photo, double now) {
        return decides(std::pow(crowd_->recognition * photo.clarity, 1 / talent_) * memory_of(photo.truth, now));
    }

    [[nodiscard]] double pull(const Photo& photo, const LookAlike& seen) const noexcept {
        return seen.label == photo.truth ? seen.similarity : seen.similarity / talent_;
    }

    const CrowdOptions* crowd_;
    std::size_t classes_;
    Random random_;
    bool accepts_;
    bool follows_;
    Habit habit_;
    Expertise expertise_;
    double talent_;
    double pace_;
    double skip_;
    std::vector<Memory> memories_;
    std::map<ItemId, Taxon> votes_;
};

}  // namespace crowdsage::detail
