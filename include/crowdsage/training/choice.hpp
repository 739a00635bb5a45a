#pragma once

// Choosing an annotator's next training session.

#include <algorithm>
#include <concepts>
#include <crowdsage/confusion/skills.hpp>
#include <crowdsage/confusion/success.hpp>
#include <crowdsage/confusion/tensor.hpp>
#include <crowdsage/core/detail/tally.hpp>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/random.hpp>
#include <crowdsage/training/difficulty.hpp>
#include <crowdsage/training/examples.hpp>
#include <crowdsage/training/mastery.hpp>
#include <crowdsage/training/quiz.hpp>
#include <crowdsage/training/session.hpp>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage {

/// How a session is chosen among those that are easy enough.
enum class SessionChoice : std::uint8_t {
    /// The session that teaches most of what doubtful items need and few others know. It asks only what the annotator
    /// has yet to learn or is due to be asked again, and in a campaign a class that they miss comes back.
    useful,
    /// At random and of a fixed length, as in the paper.
    random
};

/// Options of choose_session().
struct TrainingOptions {
    /// Whether to seek the most useful candidate, or to take any that is easy enough.
    SessionChoice choice = SessionChoice::useful;
    /// How many sessions are drawn to choose from. More find better ones, in proportionally more time.
    std::size_t candidates = 64;
    /// How many open items are looked at to judge usefulness. More judge rare classes better, and take longer.
    std::size_t sample = 512;
    /// The chance of success from which an annotator can take on an item. Use assignment's min_success.
    double min_success = 0.9;
    /// The sizes of the quizzes, and their number of questions.
    SessionOptions session{};
    /// How a quiz's expected success is estimated.
    DifficultyOptions difficulty{};

    friend bool operator==(const TrainingOptions&, const TrainingOptions&) = default;
};

/// Who is to be trained, and when.
struct Trainee {
    AnnotatorId annotator{};  ///< Whose skills decide what is worth teaching.
    double threshold = 0;     ///< The least expected success of their quizzes, as from success_threshold().
    double now = 0;           ///< The time at which their skills are read.
};

/// A session with the reasons for choosing it.
template <std::floating_point Scalar>
struct ChosenSession {
    /// The quizzes, with their questions.
    TrainingSession session{};
    /// The open item whose probabilities the session was drawn from.
    ItemId item{};
    /// The mean expected_success() of the quizzes, which is below the threshold only if no candidate met that.
    Scalar expected_success = 0;

    friend bool operator==(const ChosenSession&, const ChosenSession&) = default;
};

namespace detail {

inline void check_options(const TrainingOptions& options, const Examples& examples) {
    check_range("choice", static_cast<int>(options.choice), 0, static_cast<int>(SessionChoice::random));
    check_range("candidates", options.candidates, 1, max_count);
    check_range("sample", options.sample, 1, max_count);
    check_probability("min_success", options.min_success);
    check_options(options.session, examples);
    check_options(options.difficulty);
}

/// The steps of choose_session(), with its arguments borrowed.
template <class Scalar, RandomBits Generator>
struct SessionChooser {
    const Trainee& trainee;
    const DistributionTable<Scalar>& probabilities;
    std::span<const ItemId> open_items;
    const ConfusionTensor<Scalar>& confusion;
    const Skills<Scalar>& skills;
    const Examples& examples;
    Generator& generator;
    const TrainingOptions& options;

    [[nodiscard]] ChosenSession<Scalar> at_random() const {
        ChosenSession<Scalar> chosen = random_element(outlines(1), generator);
        write_questions(chosen.session, examples, options.session.questions, generator);
        return chosen;
    }

    /// The session whose questions are worth most. The questions on a class are spread over the quizzes that have it.
    [[nodiscard]] ChosenSession<Scalar> by_need() const {
        constexpr std::size_t items_each = 30;  // Most sessions are then for the most doubtful tenth of the items.
        const std::vector<ClassTally> worth = worth_of_classes();
        const auto merit = [&](const ChosenSession<Scalar>& outline) {
            const std::map<ClassId, std::size_t> needed = needs(outline);
            double sum = 0;
            std::ranges::for_each(needed, [&](const auto& need) { sum += tally_of(worth, need.first); });
            return std::pair(sum, needed.size());
        };
        ChosenSession<Scalar> chosen = std::ranges::max(outlines(items_each), {}, merit);
        std::vector<SessionQuiz>& quizzes = chosen.session.quizzes;
        std::map<ClassId, std::size_t> left = needs(chosen);
        if (left.empty()) {  // The trainee has learned all that is wanted, and still asks to play.
            std::ranges::for_each(quizzes.front().choices, [&](ClassId label) { left[label] = 1; });
        }
        for (auto quiz = quizzes.begin(); quiz != quizzes.end(); ++quiz) {
            std::vector<std::size_t> counts;
            for (const ClassId label : quiz->choices) {
                const auto has_it = [label](const SessionQuiz& later) {
                    return std::ranges::count(later.choices, label) > 0;
                };
                const auto chances = static_cast<std::size_t>(std::count_if(quiz, quizzes.end(), has_it));
                counts.push_back((left[label] + chances - 1) / chances);
                left[label] -= counts.back();
            }
            write_needed_questions(*quiz, examples, counts, options.session.questions, generator);
        }
        std::erase_if(quizzes, [](const SessionQuiz& quiz) { return quiz.questions.empty(); });
        return chosen;
    }

private:
    /// Of `count` random items, the one whose likeliest class is least likely. A sure item makes an easy quiz, so
    /// without this the threshold would keep beginners to the items that need them least.
    [[nodiscard]] ItemId doubtful_item(std::size_t count) const {
        std::vector<std::pair<Scalar, ItemId>> drawn(count);
        for (auto& [sureness, item] : drawn) {
            item = random_element(open_items, generator);
            sureness = probabilities[item].top().probability;
        }
        return std::ranges::min(drawn, {}, &std::pair<Scalar, ItemId>::first).second;
    }

    /// The easy enough candidates, without questions. Each is drawn for the most doubtful of `items_each` items.
    [[nodiscard]] std::vector<ChosenSession<Scalar>> outlines(std::size_t items_each) const {
        std::vector<ChosenSession<Scalar>> all(options.candidates);
        for (auto& one : all) {
            one.item = doubtful_item(items_each);
            const auto distribution = probabilities[one.item];
            one.session = outline_session(distribution, examples, skills.taxonomy(), options.session, generator);
            for (const SessionQuiz& quiz : one.session.quizzes) {
                one.expected_success += expected_success(quiz.choices, distribution, confusion, options.difficulty);
            }
            one.expected_success /= static_cast<Scalar>(one.session.quizzes.size());
        }
        std::vector<ChosenSession<Scalar>> allowed;
        for (const std::size_t position : easy_enough(all, trainee.threshold)) {
            allowed.push_back(std::move(all[position]));
        }
        return allowed;
    }

    /// What teaching each class is worth, judged on a sample of the open items that the trainee cannot take on yet.
    /// Knowing a class mends the items that are of it and labelled otherwise. Knowing an item's leading class only
    /// helps to tell that from the others, so that counts less. A learner's share of a class's items is one over its
    /// learners, so what one more adds falls as the square of that. Otherwise everyone would be taught the commonest.
    [[nodiscard]] std::vector<ClassTally> worth_of_classes() const {
        Chances<Scalar> chances(skills, trainee.annotator, trainee.now);
        std::vector<ClassTally> worth;
        for (std::size_t i = 0; i < std::min(open_items.size(), options.sample); ++i) {
            const ItemId item =
                open_items.size() > options.sample ? random_element(open_items, generator) : open_items[i];
            const auto distribution = probabilities[item];
            check_same_classes("the distribution", distribution.classes(), "the skills", skills.classes());
            if (chances.success(distribution) >= options.min_success) {
                continue;
            }
            const ClassId leader = distribution.top().label;
            for (const auto& [label, probability] : distribution.listed()) {
                const double mends = probability * (label == leader ? (1 - probability) / 2 : 1);
                const auto rivals = static_cast<double>(skills.learners(label).size());
                worth.push_back({label, mends * (1 - chances.skill(label)) / ((1 + rivals) * (1 + rivals))});
            }
        }
        merge_tallies(worth);
        return worth;
    }

    /// The questions that a session's classes need. An unrelated class that only fills a quiz up needs none. Relatives
    /// do, since the classifier may lack them.
    [[nodiscard]] std::map<ClassId, std::size_t> needs(const ChosenSession<Scalar>& outline) const {
        constexpr double least_odds = 0.02;  // Against the item's leading class.
        const auto distribution = probabilities[outline.item];
        const auto [leader, most] = distribution.top();
        const double least = skills.taxonomy().parent(leader) != no_group ? 0 : least_odds * most;
        std::map<ClassId, std::size_t> needed;
        for (const SessionQuiz& quiz : outline.session.quizzes) {
            for (const ClassId label : quiz.choices) {
                if (const std::size_t count = questions_needed(skills, trainee.annotator, label, trainee.now);
                    count > 0 && distribution[label] >= least) {
                    needed[label] = count;
                }
            }
        }
        return needed;
    }
};

}  // namespace detail

/// The next session for an annotator. Candidates are drawn from random open items, those that meet the annotator's
/// threshold are kept (the easiest quarter if none does), and one is chosen. The time taken does not depend on the
/// number of items or classes. There is no session when no item is open. Quizzes fill up with relatives if the skills
/// have a taxonomy.
template <class Scalar, RandomBits Generator>
[[nodiscard]] std::optional<ChosenSession<Scalar>> choose_session(
    const Trainee& trainee, const DistributionTable<Scalar>& probabilities, std::span<const ItemId> open_items,
    const ConfusionTensor<Scalar>& confusion, const Skills<Scalar>& skills, const Examples& examples,
    Generator& generator, const TrainingOptions& options = {}) {
    detail::check_id("annotator", trainee.annotator, skills.annotators());
    detail::check_probability("threshold", trainee.threshold);
    detail::check_time("now", trainee.now);
    if (open_items.empty()) {
        return std::nullopt;
    }
    detail::check_options(options, examples);
    Generator draws = generator;  // A refused call leaves the caller's generator as it was.
    const detail::SessionChooser<Scalar, Generator> draw{trainee, probabilities, open_items, confusion,
                                                         skills,  examples,      draws,      options};
    ChosenSession<Scalar> chosen = options.choice == SessionChoice::useful ? draw.by_need() : draw.at_random();
    generator = draws;
    return chosen;
}

}  // namespace crowdsage
