#pragma once

#include <algorithm>
#include <crowdsage/core/communicator.hpp>
#include <crowdsage/core/evidence.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/vote_table.hpp>
#include <crowdsage/inference/detail/shards/workers.hpp>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

// An annotator's votes lie with their items, on any shards. Work that needs all of them is done by one, the owner.

namespace crowdsage::detail {

/// Cuts the annotators into runs of ids that have about equally many votes, and deals those out to the shards in turn.
/// One deal is a round. Work goes round by round, so that only a small part of the votes is ever under way.
class Owners {
public:
    static constexpr std::size_t most_rounds = 64;

    /// A single shard owns all annotators, in one round.
    Owners(std::size_t annotators, const VoteTable& votes, const Communicator& shards,
           std::size_t round_limit = most_rounds)
        : shards_(shards.shards()), bounds_{0} {
        const std::size_t width = annotators / most_buckets + 1;
        if (shards_ > 1) {
            std::vector<std::uint64_t> work(annotators / width + 1);  // By bucket of `width` ids.
            const auto count = [&](const auto& vote) { ++work[index(vote.annotator) / width]; };
            std::ranges::for_each(votes.groups({}).values, count);
            std::ranges::for_each(votes.group_vote_table({}).values, count);
            work = shards.sum_each(std::move(work));
            std::partial_sum(work.begin(), work.end(), work.begin());
            const std::uint64_t runs =
                shards_ *
                std::min<std::uint64_t>(std::max(work.back() / shards_ / votes_per_run, least_rounds), round_limit);
            for (std::uint64_t run = 1; run < runs; ++run) {
                const auto buckets = std::ranges::upper_bound(work, work.back() * run / runs) - work.begin();
                bounds_.push_back(std::min(static_cast<std::size_t>(buckets) * width, annotators));
            }
        }
        bounds_.push_back(annotators);
    }

    [[nodiscard]] std::size_t rounds() const noexcept { return (bounds_.size() - 1) / shards_; }
    /// The first annotator that a shard owns in a round. With the number of shards, it is the end of the round.
    [[nodiscard]] std::size_t first(std::size_t round, std::size_t shard) const noexcept {
        return bounds_[round * shards_ + shard];
    }
    [[nodiscard]] std::size_t owner(AnnotatorId annotator) const noexcept {
        const auto after = std::ranges::upper_bound(bounds_, index(annotator)) - bounds_.begin();
        return static_cast<std::size_t>(after - 1) % shards_;
    }

private:
    /// Votes are counted in this many buckets of ids, so that the shards need not add up a count for each annotator.
    static constexpr std::size_t most_buckets = 65536;
    /// With fewer rounds, the copies of a round would be a large part of a shard's memory.
    static constexpr std::uint64_t least_rounds = 4;
    /// The shards wait for each other in each round, so shorter runs would lose time to their unequal work.
    static constexpr std::uint64_t votes_per_run = std::uint64_t{1} << 18U;

    std::size_t shards_;
    std::vector<std::size_t> bounds_;
};

/// Messages that each have a head and a list of entries.
template <class Head, class Entry>
struct Messages {
    std::vector<Head> heads;
    Groups<Entry> entries;  // By the position of their head.
};

/// Collects messages for each shard, and sends them all at once.
template <class Head, class Entry>
class Outbox {
public:
    /// Borrows the communicator.
    explicit Outbox(const Communicator& shards)
        : shards_(shards), heads_(shards.shards()), sizes_(shards.shards()), entries_(shards.shards()) {}

    void add(std::size_t shard, const Head& head, std::span<const Entry> entries) {
        heads_[shard].push_back(head);
        sizes_[shard].push_back(static_cast<std::uint32_t>(entries.size()));
        entries_[shard].insert(entries_[shard].end(), entries.begin(), entries.end());
    }

    /// Returns the messages for this shard, in the order of the shards that sent them and then as they were added.
    [[nodiscard]] Messages<Head, Entry> deliver() && {
        Messages<Head, Entry> messages{route_joined(std::move(heads_), shards_), {}};
        messages.entries.values = route_joined(std::move(entries_), shards_);
        check_count("entries in one table", messages.entries.values.size());
        for (const std::uint32_t size : route_joined(std::move(sizes_), shards_)) {
            messages.entries.offsets.push_back(messages.entries.offsets.back() + size);
        }
        return messages;
    }

private:
    const Communicator& shards_;
    // By shard.
    std::vector<std::vector<Head>> heads_;
    std::vector<std::vector<std::uint32_t>> sizes_;
    std::vector<Buffer<Entry>> entries_;
};

/// The quiz answers of the annotators that this shard owns.
template <class Scalar>
class OwnedQuizzes {
public:
    /// Borrows the evidence.
    OwnedQuizzes(const Evidence<Scalar>& evidence, const Owners& owners, const Communicator& shards) : all_(evidence) {
        if (shards.shards() == 1) {
            return;
        }
        Outbox<Head, ClassId> outbox(shards);
        std::vector<ClassId> labels;
        for (std::size_t position = 0; position < evidence.quiz_answers(); ++position) {
            const QuizAnswerView quiz = evidence.quiz_answer(position);
            labels.assign(quiz.answer.begin(), quiz.answer.end());
            labels.insert(labels.end(), quiz.choices.begin(), quiz.choices.end());
            outbox.add(owners.owner(quiz.annotator), {quiz.annotator, quiz.true_class, quiz.answer.size(), quiz.weight},
                       labels);
        }
        const auto messages = std::move(outbox).deliver();
        owned_.emplace(Sizes{.classes = evidence.classes(), .annotators = evidence.annotators()});
        for (std::size_t position = 0; position < messages.heads.size(); ++position) {
            const Head& head = messages.heads[position];
            const auto lists = messages.entries[position];
            owned_->add_quiz_answer_view(
                {head.annotator, head.true_class, lists.first(head.answers), lists.subspan(head.answers), head.weight});
        }
    }

    /// Evidence with just the owned answers. Apart from those, only its classes and annotators may be read.
    [[nodiscard]] const Evidence<Scalar>& evidence() const noexcept { return owned_ ? *owned_ : all_; }

private:
    struct Head {
        AnnotatorId annotator;
        ClassId true_class;
        std::size_t answers;  // So many of its entries are the answer, and the others the choices.
        double weight;
    };

    const Evidence<Scalar>& all_;
    std::optional<Evidence<Scalar>> owned_;
};

}  // namespace crowdsage::detail
