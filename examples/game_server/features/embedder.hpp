#pragma once

// Gives every picture its features, on a thread of its own, so that the campaign can learn a classifier.

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "game_server/keeper.hpp"

namespace game {

class Embedder {
public:
    struct State {
        std::size_t waiting = 0;  // Items and examples.
        std::string fault{};      // Why the command last failed.
        bool holds_play = false;  // The first scores are a few moments away, and nobody should play without them.
    };

    /// An empty model is the one that the project has used so far, or else the command's default.
    Embedder(Store& store, Gallery& gallery, Keeper& keeper, std::string command, std::string model);

    /// Starts its thread, which looks for new pictures every so many seconds. A project that has priors gets features
    /// only if it has had some before, or a model is named.
    void start(double rest, bool has_priors);

    /// Any thread may call it.
    [[nodiscard]] State state();

private:
    /// An item or else an example, and the contents of its photos.
    struct Subject {
        ItemId item = no_item;
        ExampleId example{};
        std::vector<std::string> photos{};
    };
    struct Wanted {
        std::vector<Subject> batch{};  // Examples come first.
        std::size_t examples = 0;
        std::size_t items = 0;
        bool any_scores = false;
    };

    [[noreturn]] void keep(double rest);
    /// Embeds the batch, and finds the next. Play is held from a change of model until the first items have scores.
    [[nodiscard]] State advance(Wanted& wanted, State state);
    [[nodiscard]] Wanted find_wanted();
    /// Returns whether that has dropped the features of another model.
    bool embed(const std::vector<Subject>& batch);
    void set_state(const State& state);

    Store& store_;
    Gallery& gallery_;
    Keeper& keeper_;
    std::string command_;
    std::string model_;
    std::set<std::vector<std::string>> unreadable_;  // Subjects' photos.
    std::mutex noting_;
    State state_;
};

}  // namespace game
