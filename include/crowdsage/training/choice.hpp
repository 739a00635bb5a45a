#pragma once

// Choosing an annotator's next training session.

#include <algorithm>
#include <concepts>
#include <crowdsage/confusion/skills.hpp>
#include <crowdsage/confusion/success.hpp>
#include <crowdsage/confusion/tensor.hpp>
#include <crowdsage/core/distribution_table.hpp>
#include <crowdsage/core/random.hpp>
#include <crowdsage/training/difficulty.hpp>
#include <crowdsage/training/examples.hpp>
#include <crowdsage/training/quiz.hpp>
#include <crowdsage/training/session.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage {

/// How a session is chosen among those that are easy enough.
enum class SessionChoice : std::uint8_t {
    /// The one that would let the annotator take on the most open items, above all doubtful ones that few others can.
    useful,
    /// At random, as in the paper.
    random
};

/// Options of choose_session().
struct TrainingOptions {
    /// Whether to seek the most useful candidate, or to take any that is easy enough.
    SessionChoice choice = SessionChoice::useful;
    /// How many sessions are drawn to choose from. More find better ones, in proportionally more time.
    std::size_t candidates = 32;
    /// How many open items are looked at to judge usefulness. More judge rare classes better, and take longer.
    std::size_t sample = 512;
    /// The chance of success from which an annotator can take on an item. Use assignment's min_success.
    double min_success = 0.9;
    /// The sizes of its quizzes, and their number of questions.
    SessionOptions session{};
    /// How a quiz's expected success is estimated.
    DifficultyOptions difficulty{};

    friend bool operator==(const TrainingOptions&, const TrainingOptions&) = default;
};

/// Who is to be trained, and when.
struct Trainee {
    /// Whose skills decide what is worth teaching.
    AnnotatorId annotator{};
    /// The least expected success of their quizzes, as from success_threshold().
    double threshold = 0;
    /// The time at which their skills are read.
    double now = 0;
};

/// A session with the reasons for choosing it.
template <std::floating_point Scalar>
struct ChosenSession {
    /// The quizzes, with their questions.
    TrainingSession session{};
    /// The open item whose probabilities it was drawn from.
    ItemId item{};
    /// The mean of equation 1 over its quizzes. It is below the threshold only if no candidate met that.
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

/// Open items that one annotator cannot take on yet, indexed by the classes that would help.
template <class Scalar>
class Prospects {
public:
    Prospects(const DistributionTable<Scalar>& probabilities, std::span<const ItemId> items,
              const Skills<Scalar>& skills, const Trainee& trainee, double min_success) {
        std::optional<Chances<Scalar>> chances;  // With a taxonomy, reading someone's skills is worth doing once.
        if (skills.taxonomy().groups() > 0) {
            chances.emplace(skills, trainee.annotator, trainee.now);
        }
        for (const ItemId item : items) {
            const auto distribution = probabilities[item];
            check_same_classes("the distribution", distribution.classes(), "the skills", skills.classes());
            const double missing =
                min_success - (chances ? chances->success(distribution)
                                       : success_probability(distribution, skills, trainee.annotator, trainee.now));
            if (missing <= 0) {
                continue;
            }
            // An item is shared with those who have already practised its likeliest class. Without this, everyone
            // would be taught the commonest classes.
            const auto rivals = static_cast<double>(skills.learners(distribution.top().label).size());
            for (const auto& entry : distribution.listed()) {
                if (entry.probability >= negligible) {
                    const double unlearned = chances ? 1 - chances->skill(entry.label)
                                                     : 1 - skills.skill(trainee.annotator, entry.label, trainee.now);
                    steps_.push_back({entry.label, worth_.size(), entry.probability * unlearned / missing});
                }
            }
            worth_.push_back((1 + negligible - distribution.top().probability) / (1 + rivals));
        }
        std::sort(steps_.begin(), steps_.end(), by_label);
    }

    /// The worth of the items that mastering the session's classes would bring within reach. One that would only come
    /// closer counts in part, and steeply less with the distance left.
    [[nodiscard]] double value(const TrainingSession& session) const {
        std::vector<ClassId> taught;
        for (const SessionQuiz& quiz : session.quizzes) {
            taught.insert(taught.end(), quiz.choices.begin(), quiz.choices.end());
        }
        std::sort(taught.begin(), taught.end());
        taught.erase(std::unique(taught.begin(), taught.end()), taught.end());
        std::vector<double> progress(worth_.size());
        for (const ClassId label : taught) {
            for (const Step* step = find_label(steps_, label);
                 step != nullptr && step != steps_.data() + steps_.size() && step->label == label; ++step) {
                progress[step->item] += step->share;
            }
        }
        double sum = 0;
        for (std::size_t item = 0; item < worth_.size(); ++item) {
            const double reached = std::min(progress[item], 1.0);
            sum += worth_[item] * reached * reached * reached;
        }
        return sum;
    }

private:
    /// A class this unlikely is no reason to teach it. A sure item keeps this much worth, so that such items still
    /// rank.
    static constexpr double negligible = 0.005;

    struct Step {
        ClassId label;
        std::size_t item;
        double share;  // Of the success that the item lacks.
    };

    std::vector<Step> steps_;
    std::vector<double> worth_;
};

/// All the items if there are no more than `count`, and otherwise that many drawn with replacement.
template <RandomBits Generator>
std::vector<ItemId> sample_items(std::span<const ItemId> items, std::size_t count, Generator& generator) {
    if (items.size() <= count) {
        return {items.begin(), items.end()};
    }
    std::vector<ItemId> sample(count);
    std::generate(sample.begin(), sample.end(), [&] { return random_element(items, generator); });
    return sample;
}

/// Of `count` random items, the one whose likeliest class is least likely. A sure item makes an easy quiz, so without
/// this the threshold would keep beginners to the items that need them least.
template <class Scalar, RandomBits Generator>
ItemId doubtful_item(const DistributionTable<Scalar>& probabilities, std::span<const ItemId> items, int count,
                     Generator& generator) {
    ItemId best{};
    Scalar least = 2;
    for (; count > 0; --count) {
        const ItemId item = random_element(items, generator);
        if (const Scalar sureness = probabilities[item].top().probability; sureness < least) {
            best = item;
            least = sureness;
        }
    }
    return best;
}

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
    // A useful candidate is drawn for the most doubtful of this many items, so mostly for the most doubtful quarter.
    constexpr int items_per_candidate = 8;
    Generator draws = generator;  // A refused call leaves the caller's generator as it was.
    std::vector<ChosenSession<Scalar>> candidates(options.candidates);
    for (auto& candidate : candidates) {
        candidate.item = detail::doubtful_item(
            probabilities, open_items, options.choice == SessionChoice::useful ? items_per_candidate : 1, draws);
        const auto distribution = probabilities[candidate.item];
        candidate.session = detail::outline_session(distribution, examples, skills.taxonomy(), options.session, draws);
        for (const SessionQuiz& quiz : candidate.session.quizzes) {
            candidate.expected_success += expected_success(quiz.choices, distribution, confusion, options.difficulty);
        }
        candidate.expected_success /= static_cast<Scalar>(candidate.session.quizzes.size());
    }
    const auto allowed = detail::easy_enough(candidates, trainee.threshold);
    std::size_t chosen = detail::random_element(allowed, draws);
    if (options.choice == SessionChoice::useful) {
        const detail::Prospects<Scalar> prospects(probabilities,
                                                  detail::sample_items(open_items, options.sample, draws), skills,
                                                  trainee, options.min_success);
        double best = 0;
        for (const std::size_t position : allowed) {
            if (const double value = prospects.value(candidates[position].session); value > best) {
                best = value;
                chosen = position;
            }
        }
    }
    detail::write_questions(candidates[chosen].session, examples, options.session.questions, draws);
    generator = draws;
    return std::move(candidates[chosen]);
}

}  // namespace crowdsage
