#include "game_server/features/embedder.hpp"

#include <thread>

#include "game_server/features/extractor.hpp"

namespace game {
namespace {

/// The pictures for one run of the command, which takes a second to start.
constexpr std::size_t batch_photos = 200;
constexpr double seconds_after_fault = 60;

/// Of those that are not empty.
std::vector<float> mean_of(std::span<const std::vector<float>> rows) {
    const auto count = static_cast<float>(std::ranges::count(rows, false, &std::vector<float>::empty));
    std::vector<float> mean;
    for (const std::vector<float>& row : rows) {
        mean.resize(std::max(mean.size(), row.size()));
        std::transform(row.begin(), row.end(), mean.begin(), mean.begin(),
                       [&](float one, float sum) { return sum + one / count; });
    }
    return mean;
}

}  // namespace

Embedder::Embedder(Store& store, Gallery& gallery, Keeper& keeper, std::string command, std::string model)
    : store_(store), gallery_(gallery), keeper_(keeper), command_(std::move(command)), model_(std::move(model)) {}

void Embedder::start(double rest, bool has_priors) {
    const std::string used = store_.read([](const View& view) { return view.campaign.feature_source().name; });
    if (used.empty() && (command_.empty() || (has_priors && model_.empty()))) {
        return;
    }
    model_ = model_.empty() ? used.substr(used.find(' ') + 1) : model_;
    const Wanted wanted = find_wanted();
    set_state({wanted.examples + wanted.items, {}, wanted.examples > 0 && !wanted.any_scores});
    std::thread([this, rest] { keep(rest); }).detach();
}

void Embedder::keep(double rest) {
    Wanted wanted;
    for (bool checked_model = false;;) {
        State next = state();
        const support::Ending ending = support::attempt([&] {
            if (wanted.batch.empty()) {
                wanted = find_wanted();
            }
            next = checked_model && wanted.batch.empty() ? State() : advance(wanted, next);
            checked_model = true;
        });
        if (std::exchange(next.fault, ending.message) != ending.message && ending.code != 0) {
            support::tell(
                join("warning: new pictures get no features, and the game goes on without: ", ending.message));
        }
        next.holds_play = next.holds_play && ending.code == 0;
        set_state(next);
        const double pause = ending.code != 0 ? seconds_after_fault : (next.waiting > 0 ? 0 : rest);
        std::this_thread::sleep_for(std::chrono::duration<double>(pause));
    }
}

Embedder::State Embedder::advance(Wanted& wanted, State state) {
    const Wanted before = std::exchange(wanted, {});
    const bool model_changed = embed(before.batch);
    wanted = find_wanted();
    state.waiting = wanted.examples + wanted.items;
    support::tell(state.waiting > 0 ? join("features: ", counted(state.waiting, "picture"), " to go")
                                    : "features: all pictures have them");
    if (model_changed) {
        state.holds_play = wanted.examples > 0;
    } else if (state.holds_play && (wanted.items < before.items || state.waiting == 0)) {
        keeper_.refit(/*full=*/false);
        state.holds_play = false;
    }
    return state;
}

Embedder::Wanted Embedder::find_wanted() {
    Wanted wanted;
    std::size_t photos = 0;
    const auto consider = [&](std::size_t& count, const auto& describe) {
        if (photos >= batch_photos) {
            ++count;
        } else if (Subject subject = describe(); !unreadable_.contains(subject.photos)) {
            ++count;
            photos += subject.photos.size();
            wanted.batch.push_back(std::move(subject));
        }
    };
    const std::vector<Example> examples = all_examples(store_.tables());
    store_.read([&](const View& view) {
        for (const Example& example : examples) {
            if (view.campaign.example_features(example.id).empty()) {
                consider(wanted.examples, [&] { return Subject{no_item, example.id, {example.content}}; });
            }
        }
        for (std::uint32_t id = 0; id < view.campaign.sizes().items; ++id) {
            if (const ItemId item{id}; view.campaign.features(item).empty() && !view.absent.contains(item) &&
                                       view.campaign.item(item).status != ItemStatus::removed) {
                consider(wanted.items, [&] { return Subject{item, {}, find_item(view.db, item).value().contents()}; });
            }
        }
        wanted.any_scores = view.campaign.evidence().priors().listed() > 0;
    });
    return wanted;
}

/// The command gets the server's own small copies, which are upright JPEGs whatever the originals are.
bool Embedder::embed(const std::vector<Subject>& batch) {
    std::vector<fs::path> files;
    for (const Subject& subject : batch) {
        for (const std::string& content : subject.photos) {
            static_cast<void>(
                support::attempt([&] { static_cast<void>(gallery_.copy_of(content, Size::card, store_)); }));
            files.push_back(gallery_.place(content, Size::card));
        }
    }
    const Extracted found = extract(command_, model_, files);
    if (keeper_.folder_is_away()) {
        throw std::runtime_error("the pictures are not in their folder");
    }
    const FeatureSource earlier = store_.transact([&](Project& project) {
        FeatureSource old = project.campaign.feature_source();
        project.campaign.use_features(found.source);
        return old;
    });
    std::span<const std::vector<float>> left = found.features;
    store_.change_each(batch, [&](Project& project, const Subject& subject) {
        const std::vector<float> mean =
            mean_of(std::exchange(left, left.subspan(subject.photos.size())).first(subject.photos.size()));
        // The folder may have changed meanwhile.
        if (mean.empty()) {
            unreadable_.insert(subject.photos);
        } else if (subject.item == no_item) {
            if (const auto example = find_example(project.db, static_cast<std::uint64_t>(subject.example));
                example && example->content == subject.photos.front()) {
                project.campaign.set_example_features(example->id, example->species, mean);
            }
        } else if (project.campaign.item(subject.item).status != ItemStatus::removed &&
                   find_item(project.db, subject.item).value().contents() == subject.photos) {
            project.campaign.set_features(subject.item, mean);
        }
    });
    return earlier.size > 0 && earlier != found.source;
}

void Embedder::set_state(const State& state) {
    const auto is_busy = [](const State& any) { return any.waiting > 0 && any.fault.empty(); };
    if (is_busy(state) != is_busy(this->state())) {
        store_.transact([&](Project& project) { project.scores_are_coming = is_busy(state); });
    }
    const std::lock_guard lock(noting_);
    state_ = state;
}

Embedder::State Embedder::state() {
    const std::lock_guard lock(noting_);
    return state_;
}

}  // namespace game
