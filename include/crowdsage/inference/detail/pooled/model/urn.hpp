#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <crowdsage/inference/detail/pooled/model/by_slot.hpp>
#include <crowdsage/inference/detail/pooled/model/item.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

// How an item's votes combine: "Votes together" in docs/model.md.
namespace crowdsage::detail::pooled {

/// What the scorer has found of one vote.
struct ScoredVote {
    std::size_t place = 0;  ///< The slot of its answer.
    float echo = 0;         ///< The probability that its annotator repeats its prompt, if the vote does, and else 0.
    BySlot named;           ///< 1 where the vote is right.
    BySlot alone;           ///< The vote's probability if it were the only one.
};

/// Calls order(a, b) for the pairs of positions below `size` that sort any list: Batcher's merge exchange, as in Knuth,
/// The Art of Computer Programming, 5.2.2. It has no branch on the values, so it sorts all slots at once.
template <class Order>
void for_exchanges(std::size_t size, const Order& order) {
    const std::size_t half = std::bit_ceil(size) / 2;
    for (std::size_t bit = half; bit > 0; bit /= 2) {
        for (std::size_t span = 2 * half, step = bit, side = 0; span > bit; span /= 2, step = span - bit, side = bit) {
            for (std::size_t first = 0; first + step < size; ++first) {
                if ((first & bit) == side) {
                    order(first, first + step);
                }
            }
        }
    }
}

/// A Polya urn: a vote that n earlier ones agree with has a probability in proportion to p + repeat remembered(n),
/// where p is its probability alone. So agreeing votes add less and less. Those for one answer go in strongest first,
/// so their order does not matter and one more never weakens the others. Reusing the object saves its allocations.
class Urn {
public:
    void fill(std::span<const VoteRecord> votes, std::span<const ScoredVote> scored, std::size_t blocks) {
        draws_.resize(votes.size());
        for (std::uint32_t vote = 0; vote < votes.size(); ++vote) {
            draws_[vote] = {{votes[vote].taxon, votes[vote].denied}, votes[vote].weight, 0, vote};
        }
        std::ranges::sort(draws_, {}, [](const Draw& draw) { return std::tuple(draw.answer, -draw.weight); });
        alone_.resize(votes.size() * blocks);
        by_answer_.clear();
        for_runs([&](std::size_t first, std::span<Draw> run) {
            if (first == 0 || draws_[first - 1].answer != run[0].answer) {
                by_answer_.push_back(0);
            }
            for (Draw& draw : run) {
                draw.repeated = remembered(std::exchange(by_answer_.back(), by_answer_.back() + draw.weight));
            }
            for (std::size_t block = 0; block < blocks; ++block) {
                // The strongest vote is the likeliest where it is right, and the least likely elsewhere.
                const Block sign = 1 - 2 * scored[run[0].vote].named[block];
                Block* const rows = &alone_[block * votes.size() + first];
                std::ranges::transform(run, rows,
                                       [&](const Draw& draw) { return Block(sign * scored[draw.vote].alone[block]); });
                for_exchanges(run.size(), [rows](std::size_t a, std::size_t b) {
                    rows[b] = rows[b].max(std::exchange(rows[a], rows[a].min(rows[b]).eval()));
                });
            }
        });
    }

    /// The logarithm of the product of all votes' terms. Each part of a hesitant vote has its weight as an exponent.
    [[nodiscard]] Block log_numerator(std::size_t block, double repeat) const {
        Block sum = Block::Zero();
        Block product = Block::Ones();
        for (std::size_t draw = 0; draw < draws_.size(); ++draw) {
            product *= term(draw, block, repeat);
            // A float holds the product of four.
            if (draw % 4 == 3 || draw + 1 == draws_.size() || draws_[draw + 1].weight != draws_[draw].weight) {
                sum += draws_[draw].weight * std::exchange(product, Block::Ones()).log();
            }
        }
        return sum;
    }

    /// The logarithm of the terms' normaliser, which no slot changes. The answers are taken to come evenly mixed.
    [[nodiscard]] double log_denominator(double repeat) const {
        const auto voters = static_cast<std::size_t>(std::lround(total_weight(draws_)));
        const std::size_t stride = voters / 32 + 1;  // Among many voters, one stands for those around it.
        double sum = 0;
        for (std::size_t earlier = (stride + 1) / 2; earlier < voters; earlier += stride) {
            double held = 0;
            for (const float votes : by_answer_) {
                held += remembered(votes * static_cast<float>(earlier) / static_cast<float>(voters));
            }
            sum += std::log1p(repeat * held);
        }
        const std::size_t terms = (voters - 1 - (stride + 1) / 2) / stride + 1;
        return voters > 1 ? sum * static_cast<double>(voters - 1) / static_cast<double>(terms) : 0;
    }

    /// Fills `effects` by vote with its part in the log odds of one slot against another.
    void find_effects(std::span<const ScoredVote> scored, std::size_t one, std::size_t other, double repeat,
                      std::span<double> effects) {
        const auto log_term = [&](std::size_t draw, std::size_t slot) {
            return std::log(double{term(draw, slot / BySlot::width, repeat).data()[slot % BySlot::width]});
        };
        for_runs([&](std::size_t first, std::span<Draw> run) {
            std::ranges::stable_sort(run, std::greater(), [&](const Draw& draw) {
                return std::abs(std::log((scored[draw.vote].alone(one) + tiny_float) /
                                         (scored[draw.vote].alone(other) + tiny_float)));
            });
            std::vector<Draw> places(run.begin(), run.end());
            std::ranges::sort(run, {}, &Draw::repeated);
            for (std::size_t place = 0; place < run.size(); ++place) {
                effects[places[place].vote] =
                    run[place].weight * (log_term(first + place, one) - log_term(first + place, other));
            }
        });
    }

private:
    struct Draw {
        std::pair<Taxon, Taxon> answer;  // What it names, and what it denies.
        float weight = 1;
        float repeated = 0;  // What the urn remembers of the earlier votes for the answer.
        std::uint32_t vote = 0;
    };

    /// The urn holds `most_item_votes` votes at most, so that a large majority still counts for more than a small one.
    [[nodiscard]] static float remembered(float votes) noexcept {
        return votes / (1 + votes / narrow(most_item_votes));
    }

    [[nodiscard]] Block term(std::size_t draw, std::size_t block, double repeat) const {
        return alone_[block * draws_.size() + draw].abs() + (narrow(repeat) * draws_[draw].repeated + tiny_float);
    }

    /// Calls visit(first, run) for each run of draws with one answer and weight.
    template <class Visit>
    void for_runs(const Visit& visit) {
        for (std::size_t first = 0, end = 0; first < draws_.size(); first = end) {
            while (end < draws_.size() && draws_[end].answer == draws_[first].answer &&
                   draws_[end].weight == draws_[first].weight) {
                ++end;
            }
            visit(first, std::span(draws_).subspan(first, end - first));
        }
    }

    std::vector<Draw> draws_;
    std::vector<float> by_answer_;  // The votes for each answer.
    std::vector<Block> alone_;      // By block and draw, with a sign.
};

}  // namespace crowdsage::detail::pooled
