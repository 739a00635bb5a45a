#pragma once

// Weighted b-matching by auction, after Bertsekas. Each matched pair splits its weight between its two ends. A node's
// price is its smallest share, or 0 while it has a free place. The auction ends with
//     price(item) + price(annotator) >= (1 - slack) * weight
// on every unmatched pair, and by linear programming duality the matching then has 1 - slack of the optimum.

#include <algorithm>
#include <array>
#include <cmath>
#include <crowdsage/assignment/detail/graph.hpp>
#include <crowdsage/core/grouping.hpp>
#include <crowdsage/core/ids.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace crowdsage::detail {

/// One side of the auction: the items or the annotators. The sides take turns at bidding for the other side's places.
class AuctionSide {
public:
    AuctionSide(std::vector<std::span<Edge>> edges, std::span<const std::uint32_t> capacities)
        : edges_(std::move(edges)), prices_(edges_.size()), free_(edges_.size()) {
        std::size_t count = 0;
        for (std::size_t node = 0; node < edges_.size(); ++node) {
            first_edges_.push_back(static_cast<std::uint32_t>(count));
            count += edges_[node].size();
            places_.values.resize(places_.values.size() + std::min<std::size_t>(capacities[node], edges_[node].size()));
            places_.close();
        }
        matched_.resize(count);
    }

    [[nodiscard]] std::size_t places() const noexcept { return places_.values.size(); }

    /// Starts a round: nothing is matched, and the sellers' places are on offer at their last prices.
    void start(AuctionSide& sellers) {
        unmatch();
        sellers.vacate();
    }

    /// Turns the finished bidders into sellers and the sellers into bidders, with the same matching.
    void hand_over(AuctionSide& sellers) {
        std::fill(prices_.begin(), prices_.end(), 0.0F);
        vacate();
        sellers.unmatch();
        sellers.for_each_sold([&](std::uint32_t seller, const Place& place) {
            const auto own = sellers.edges_[seller];
            const auto twin = std::partition_point(own.begin(), own.end(),
                                                   [&](const Edge& edge) { return edge.other < place.buyer; });
            const auto edge = static_cast<std::uint32_t>(sellers.first_edges_[seller] + (twin - own.begin()));
            sellers.matched_[edge] = 1;
            --sellers.free_[seller];
            // Above 0, so that the heap gives up its empty places first.
            sell(place.buyer, {std::max(twin->weight - place.price, std::numeric_limits<float>::min()), seller, edge});
        });
    }

    /// Bids until nobody with a free place can gain from one of the sellers, and returns true, or gives up
    /// after looking at `effort` edges.
    bool bid(AuctionSide& sellers, float slack, std::size_t effort = std::numeric_limits<std::size_t>::max()) {
        std::vector<std::uint32_t> waiting;
        for (std::uint32_t first = 0; first < edges_.size(); ++first) {
            // Neighbours compete for the same sellers, so settling them in small groups keeps those in the cache.
            if (free_[first] > 0) {
                waiting.push_back(first);
            }
            if (waiting.size() >= bidders_at_once || first + 1 == edges_.size()) {
                while (!waiting.empty()) {
                    for (const std::uint32_t node : std::exchange(waiting, {})) {
                        effort -= std::min(effort, free_[node] > 0 ? edges_[node].size() : 0);
                        bid_once(node, sellers, slack, waiting);
                    }
                    if (effort == 0) {
                        return false;
                    }
                }
            }
        }
        return true;
    }

    /// Takes the prices for the next round from a matching in which this side bid last.
    void reprice(const AuctionSide& sellers) {
        for (std::size_t node = 0; node < edges_.size(); ++node) {
            prices_[node] = free_[node] > 0 ? 0.0F : 1.0F;
        }
        sellers.for_each_sold([&](std::uint32_t /*seller*/, const Place& place) {
            const float weight = edges_[place.buyer][place.edge - first_edges_[place.buyer]].weight;
            prices_[place.buyer] = std::clamp(weight - place.price, 0.0F, prices_[place.buyer]);
        });
    }

    template <class Visit>
    void for_each_sold(const Visit& visit) const {
        for (std::uint32_t node = 0; node < edges_.size(); ++node) {
            for (const Place& place : places_[node]) {
                if (place.buyer != nobody) {
                    visit(node, place);
                }
            }
        }
    }

private:
    static constexpr std::size_t bidders_at_once = 4096;  // Their sellers fit in the cache.
    static constexpr std::uint32_t nobody = std::numeric_limits<std::uint32_t>::max();

    struct Place {
        float price;
        std::uint32_t buyer;
        std::uint32_t edge;  // Among all the buying side's edges.
    };
    struct Offer {
        float profit;
        std::uint32_t edge;  // Among the bidder's own edges.
    };

    void unmatch() {
        std::fill(matched_.begin(), matched_.end(), 0);
        for (std::size_t node = 0; node < edges_.size(); ++node) {
            free_[node] = static_cast<std::uint32_t>(places_[node].size());
        }
    }

    void vacate() {
        for (std::size_t node = 0; node < edges_.size(); ++node) {
            std::fill(places_[node].begin(), places_[node].end(), Place{prices_[node], nobody, 0});
        }
    }

    /// Gives the node's cheapest place to a new buyer, and returns it as it was. A node's places are a heap.
    Place sell(std::uint32_t node, const Place& sold) {
        const auto heap = places_[node];
        const Place before = heap[0];
        std::size_t hole = 0;
        for (std::size_t child = 1; child < heap.size(); child = 2 * hole + 1) {
            child += child + 1 < heap.size() && heap[child + 1].price < heap[child].price ? 1 : 0;
            if (heap[child].price >= sold.price) {
                break;
            }
            heap[std::exchange(hole, child)] = heap[child];
        }
        heap[hole] = sold;
        prices_[node] = heap[0].price;
        return before;
    }

    /// Fills the node's free places with its most profitable edges, keeping from each the profit of the next best.
    void bid_once(std::uint32_t node, AuctionSide& sellers, float slack, std::vector<std::uint32_t>& outbid) {
        const std::size_t wanted = free_[node];
        if (wanted == 0) {
            return;
        }
        const float kept = best_offers(node, sellers, slack, wanted);
        for (const Offer& offer : offers_) {
            const Edge& edge = edges_[node][offer.edge];
            const std::uint32_t number = first_edges_[node] + offer.edge;
            // Rounding must not stall a price, however small the weight.
            const float least = std::nextafter(sellers.prices_[edge.other], 2.0F);
            const Place lost = sellers.sell(edge.other, {std::max(edge.weight - kept, least), node, number});
            matched_[number] = 1;
            --free_[node];
            if (lost.buyer != nobody) {
                matched_[lost.edge] = 0;
                ++free_[lost.buyer];
                outbid.push_back(lost.buyer);
            }
        }
    }

    /// Leaves up to `wanted` offers with a profit in offers_, and returns the profit of the next best.
    float best_offers(std::uint32_t node, const AuctionSide& sellers, float slack, std::size_t wanted) {
        const auto better = [](const Offer& a, const Offer& b) {
            return a.profit != b.profit ? a.profit > b.profit : a.edge < b.edge;
        };
        const auto edges = edges_[node];
        const std::uint8_t* matched = matched_.data() + first_edges_[node];
        offers_.clear();
        float next_best = 0;
        for (std::uint32_t i = 0; i < edges.size(); ++i) {
            const float profit = (1 - slack) * edges[i].weight - sellers.prices_[edges[i].other];
            if (profit <= next_best || matched[i] != 0) {
                continue;
            }
            offers_.push_back({profit, i});
            std::push_heap(offers_.begin(), offers_.end(), better);
            if (offers_.size() > wanted) {
                next_best = offers_.front().profit;
                std::pop_heap(offers_.begin(), offers_.end(), better);
                offers_.pop_back();
            }
        }
        std::sort(offers_.begin(), offers_.end(), better);  // The order within a heap differs between libraries.
        return next_best;
    }

    std::vector<std::span<Edge>> edges_;
    std::vector<std::uint32_t> first_edges_;
    Groups<Place> places_;               // Kept up while selling.
    std::vector<float> prices_;          // Kept up while selling.
    std::vector<std::uint32_t> free_;    // Kept up while bidding.
    std::vector<std::uint8_t> matched_;  // Kept up while bidding.
    std::vector<Offer> offers_;
};

/// A matching with at least 99% of the greatest total weight.
inline std::vector<Match> match_by_auction(PairGraph graph, const Capacities& capacities, const Parallel& parallel) {
    std::size_t pairs = 0;
    for (const auto edges : graph.edges) {
        pairs += edges.size();
    }
    check_count("qualified pairs", pairs);
    const auto reverse_edges = [&](std::size_t item, const auto& emit) {
        for (const Edge& edge : graph.edges[item]) {
            emit(edge.other, Edge{static_cast<std::uint32_t>(item), edge.weight});
        }
    };
    auto transposed = group_by<Edge>(capacities.annotators.size(), graph.edges.size(), parallel, reverse_edges);
    std::vector<std::span<Edge>> by_annotator(transposed.groups());
    for (std::size_t annotator = 0; annotator < by_annotator.size(); ++annotator) {
        by_annotator[annotator] = transposed[annotator];
    }
    AuctionSide items(std::move(graph.edges), capacities.items);
    AuctionSide annotators(std::move(by_annotator), capacities.annotators);
    // The last slack is just under the 1% that is promised, which leaves room for rounding. Each is about a fifth of
    // the one before, as is usual when an auction is scaled.
    constexpr std::array slacks{0.2F, 0.04F, 0.0095F};
    // A fine round that looks at each pair more often than this is in a price war, which coarse rounds end sooner.
    constexpr std::size_t looks_per_pair = 16;
    // A side with few places finds partners with little rivalry, so one fine round from prices of 0 is enough.
    const bool few_annotators = annotators.places() < items.places();
    AuctionSide& scarce = few_annotators ? annotators : items;
    AuctionSide& ample = few_annotators ? items : annotators;
    scarce.start(ample);
    const bool settled = scarce.bid(ample, slacks.back(), looks_per_pair * pairs);
    if (!settled) {
        // Coarse rounds find the prices roughly, so that the fine one has few steps to climb. A price that was carried
        // over may be too high to sell at, which the annotators' turn at bidding puts right.
        for (const float slack : slacks) {
            items.start(annotators);
            items.bid(annotators, slack);
            items.hand_over(annotators);
            annotators.bid(items, slack);
            annotators.reprice(items);
        }
    }
    std::vector<Match> matches;
    if (settled && !few_annotators) {
        annotators.for_each_sold([&](std::uint32_t id, const auto& place) { matches.push_back({place.buyer, id}); });
    } else {
        items.for_each_sold([&](std::uint32_t id, const auto& place) { matches.push_back({id, place.buyer}); });
    }
    return matches;
}

}  // namespace crowdsage::detail
