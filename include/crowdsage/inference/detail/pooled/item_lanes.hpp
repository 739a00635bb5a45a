#pragma once

#include <algorithm>
#include <array>
#include <crowdsage/inference/detail/lanes.hpp>
#include <crowdsage/inference/detail/pooled/arrays.hpp>
#include <crowdsage/inference/detail/pooled/classifier.hpp>
#include <crowdsage/inference/detail/pooled/vote.hpp>
#include <cstddef>
#include <span>
#include <vector>

// Runs the formulas of vote.hpp on the votes for classes of a batch of items, for eight slots at a time.
//
// One item's formulas are a long chain in which each step waits for the last. So each stage goes over the whole batch,
// and the processor works on several items at once.

namespace crowdsage::detail::pooled {

/// One item's slots, the lump's included, are cut into chunks of lanes. The lanes after the lump's hold finite numbers
/// that mean nothing.
template <class Scalar>
struct LaneItem {
    using Real = Lanes<Scalar>;

    struct Chunk {
        Real candidate;  // 1 for those, and else 0.
        Real lump;       // The same.
        Real prior;      // As ScoredItem::prior, for an item with a raw classifier and nothing else that bears on that.
        Real lure;
        ClassTerms<Real> terms;
        Real weight;  // FewVotes sets it.
    };
    /// What ScoredVote has besides its looks.
    struct Voter {
        std::size_t named;
        Attention<Scalar> attention;
        bool picked;
        Scalar kin_slope;
        Scalar refutation;
        Scalar predicted;  // FewVotes sets it.
    };

    std::size_t id = 0;
    std::size_t candidates = 0;
    Scalar ease_factor = 1;
    std::span<Chunk> chunks;
    std::span<Voter> voters;
    Look<Real>* looks = nullptr;  // By voter, then chunk.

    [[nodiscard]] Look<Real>& look(std::size_t voter, std::size_t chunk) const noexcept {
        return looks[voter * chunks.size() + chunk];
    }
    /// 1 for the candidate that a vote names. A label in the lump is a wrong answer to nearly all of it.
    [[nodiscard]] Real named(std::size_t voter, std::size_t chunk) const noexcept {
        return Real::only(voters[voter].named - chunk * lane_count) * chunks[chunk].candidate;
    }
    /// One slot of a member of the chunks.
    [[nodiscard]] Scalar at(Real Chunk::*member, std::size_t slot) const noexcept {
        return (chunks[slot / lane_count].*member)[slot % lane_count];
    }
};

/// One worker's.
template <class Scalar>
class ItemLanes {
    using Real = Lanes<Scalar>;
    using Item = LaneItem<Scalar>;

public:
    static constexpr std::size_t batch = 16;

    explicit ItemLanes(Arrays<Scalar>& arrays) : arrays_(arrays) {}

    /// Makes room for the batch that starts with this item.
    void start(std::size_t first) {
        count_ = std::min(batch, arrays_.items() - first);
        // All in one burst, so that the waits for their pages overlap.
        const auto& offsets = arrays_.layout.votes().offsets;
        for (std::size_t vote = offsets[first]; vote < offsets[first + count_]; ++vote) {
            arrays_.post.prefetch_block(arrays_.blocks, vote);
        }
        std::size_t chunks = 0;
        std::size_t voters = 0;
        std::size_t looks = 0;
        for (std::size_t item = first; item < first + count_; ++item) {
            chunks += chunks_of(item);
            voters += arrays_.votes(item).size();
            looks += arrays_.votes(item).size() * chunks_of(item);
        }
        keep_room(chunks_, chunks);
        keep_room(gathered_, chunks);
        keep_room(voters_, voters);
        keep_room(looks_, looks);
        chunks = voters = looks = 0;
        for (std::size_t place = 0; place < count_; ++place) {
            Item& item = items_[place];
            item.id = first + place;
            item.candidates = arrays_.layout.candidates[item.id].size();
            item.chunks = std::span(chunks_).subspan(chunks, chunks_of(item.id));
            item.voters = std::span(voters_).subspan(voters, arrays_.votes(item.id).size());
            item.looks = looks_.data() + looks;
            item.ease_factor = item.chunks.empty() ? 1 : arrays_.terms->ease_factor(arrays_.ease[item.id]);
            chunks += item.chunks.size();
            voters += item.voters.size();
            looks += item.voters.size() * item.chunks.size();
        }
    }

    /// Then scores its voted items.
    void score() {
        for_voted([this](const Item& item) { gather(item); });
        for_voted([this](const Item& item) {
            for (std::size_t chunk = 0; chunk < item.chunks.size(); ++chunk) {
                set_chunk(item, chunk);
            }
        });
        for_voted([this](const Item& item) {
            for (std::size_t voter = 0; voter < item.voters.size(); ++voter) {
                score_vote(item, voter);
            }
        });
    }

    /// Those without votes have no chunks.
    [[nodiscard]] std::span<const Item> items() const noexcept { return std::span(items_).first(count_); }

private:
    /// What lies apart for each candidate of a chunk, side by side. The other lanes are left from earlier items.
    struct Gathered {
        using Column = std::array<Scalar, lane_count>;
        Column belief, guess, tempered, score, listed, right, wrong, expected, other_rate, found, predicted;
        Pull<Scalar> pull;
        Scalar lump_prior;
    };

    template <class Value>
    static void keep_room(std::vector<Value>& values, std::size_t count) {
        if (values.size() < count) {
            values.resize(count);
        }
    }

    [[nodiscard]] std::size_t chunks_of(std::size_t item) const noexcept {
        return arrays_.voted(item) ? arrays_.layout.candidates[item].size() / lane_count + 1 : 0;
    }
    [[nodiscard]] Gathered& gathered(const Item& item, std::size_t chunk) noexcept {
        return gathered_[static_cast<std::size_t>(item.chunks.data() - chunks_.data()) + chunk];
    }

    template <class Visit>
    void for_voted(const Visit& visit) const {
        for (const Item& item : items()) {
            if (!item.chunks.empty()) {
                visit(item);
            }
        }
    }

    void gather(const Item& item) {
        const Layout& layout = arrays_.layout;
        for (std::size_t voter = 0; voter < item.voters.size(); ++voter) {
            item.voters[voter].named = slot_of(layout.candidates[item.id], layout.votes()[item.id][voter].label);
        }
        const DistributionView<Scalar> scores = arrays_.prior(item.id);
        const Share<Scalar>* const shares = arrays_.shares_of(item.id).data();
        const Scalar unlisted = scores.rest_each();
        const Pull<Scalar> pull(scores);
        ListedScores<Scalar> listed(scores);
        double lump = 1;
        for (std::size_t chunk = 0; chunk < item.chunks.size(); ++chunk) {
            const std::size_t first = chunk * lane_count;
            Gathered& out = gathered(item, chunk);
            for (std::size_t lane = 0; lane < std::min(lane_count, item.candidates - first); ++lane) {
                const Share<Scalar>& share = shares[first + lane];
                const ClassCounts<Scalar>& counts = arrays_.class_counts[index(share.label)];
                const bool is_listed = listed.take(share.label);
                out.belief[lane] = share.belief;
                out.guess[lane] = share.guess;
                out.tempered[lane] = share.tempered;
                out.score[lane] = is_listed ? listed.last() : unlisted;
                out.listed[lane] = is_listed ? 1 : 0;
                out.right[lane] = counts.answers.given.right;
                out.wrong[lane] = counts.answers.given.wrong;
                out.expected[lane] = counts.answers.expected;
                out.other_rate[lane] = counts.other_rate;
                out.found[lane] = counts.items.found;
                out.predicted[lane] = counts.items.predicted;
                lump -= share.tempered;
            }
            out.pull = pull;
            out.lump_prior = item.candidates < scores.classes() ? static_cast<Scalar>(std::max(lump, least_mass)) : 0;
        }
    }

    /// From the classes' statistics less the item's own contribution.
    void set_chunk(const Item& item, std::size_t number) noexcept {
        const Model& model = arrays_.model;
        const ItemFacts& facts = model.facts[item.id];
        const auto votes = arrays_.votes(item.id);
        const Gathered& in = gathered(item, number);
        const Real candidate = Real::first(item.candidates - number * lane_count);
        const auto load = [&](const auto& column) { return Real::load(column.data()) * candidate; };
        auto& chunk = item.chunks[number];
        chunk.candidate = candidate;
        chunk.lump = Real::only(item.candidates - number * lane_count);
        chunk.lure = facts.classified() ? in.pull.lure(load(in.score)) : Real();

        Real votes_for;
        Scalar weight = 0;
        for (std::size_t voter = 0; voter < votes.size(); ++voter) {
            votes_for += item.named(voter, number) * votes[voter].weight;
            weight += votes[voter].weight;
        }
        const auto own = answers_to<Real>(facts.checks(votes) ? load(in.guess) : Real(), votes_for, weight);
        const ClassAnswers<Real> all{{load(in.right), load(in.wrong)}, load(in.expected)};
        chunk.terms = class_terms<Real>(
            all.without(ClassAnswers<Real>::of(own, static_cast<Scalar>(model.crowd.totals.first_accuracy))),
            load(in.other_rate) + (1 - candidate), arrays_.terms->crowd);

        const Share<Real> share{
            .label = no_class, .belief = load(in.belief), .guess = 0, .tempered = load(in.tempered)};
        const ClassItems<Real> items{.found = load(in.found), .predicted = load(in.predicted)};
        chunk.prior = share.tempered * shift<Real>(items.without(share.items(facts)), load(in.listed),
                                                   static_cast<Scalar>(model.parameters.shift_strength)) +
                      chunk.lump * in.lump_prior;
    }

    void score_vote(const Item& item, std::size_t number) noexcept {
        const std::size_t vote = arrays_.layout.votes().offsets[item.id] + number;
        const CountBlock<Scalar> block = arrays_.block(item.id, vote);
        const VoteCounts counts = arrays_.vote_counts(item.id, vote, block);
        auto& voter = item.voters[number];
        const Scalar lure = voter.named < item.candidates ? item.at(&Item::Chunk::lure, voter.named) : 0;
        const VoteFormula<Scalar> formula(counts, lure, item.ease_factor, arrays_.terms->crowd);
        voter = {voter.named, formula.attention(), counts.choices > 0, formula.kin_slope(), 0, 0};
        const Look<Scalar> lump = formula.lump();
        for (std::size_t chunk = 0; chunk < item.chunks.size(); ++chunk) {
            const auto& own = item.chunks[chunk];
            const Real others = 1 - own.candidate;
            Look<Real> look{others * lump.odds, others * lump.error};
            if (const std::size_t first = chunk * lane_count; first < item.candidates) {
                const auto pair = arrays_.template pair_counts<Real>(
                    arrays_.run(item.id, vote), block,
                    [&](const Scalar* plane) { return Real::load(plane + first) * own.candidate; });
                const Look<Real> fresh = formula(pair, own.terms, own.lure);
                look = {look.odds + own.candidate * fresh.odds, look.error + own.candidate * fresh.error};
                if (arrays_.format.quizzed) {
                    voter.refutation += (pair.cell.quizzes * (1 - 2 * item.named(number, chunk))).sum();
                }
            }
            item.look(number, chunk) = look;
        }
    }

    Arrays<Scalar>& arrays_;
    std::array<Item, batch> items_{};
    std::size_t count_ = 0;
    // The items' storage, which only grows.
    std::vector<typename Item::Chunk> chunks_;
    std::vector<Gathered> gathered_;  // By chunk.
    std::vector<typename Item::Voter> voters_;
    std::vector<Look<Real>> looks_;
};

}  // namespace crowdsage::detail::pooled
