#include "game_server/keeper.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <thread>

#include "game_server/store/accounts.hpp"
#include "game_server/store/play.hpp"

namespace game {

Totals::Totals(const Campaign<Scalar>& campaign) {
    for (const AnnotatorStanding& player : campaign.ranking(campaign.sizes().annotators)) {
        players += player.votes + player.quiz_answers > 0 ? 1 : 0;
        votes += player.votes;
        quiz_answers += player.quiz_answers;
    }
}

void release_memory() {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

Keeper::Keeper(Store& store, Gallery& gallery, fs::path folder)
    : store_(store), gallery_(gallery), folder_(std::move(folder)) {
    pick_witnesses();
}

Intake Keeper::scan() {
    const std::lock_guard lock(busy_);
    return scan(Listing(folder_), [](Survey& /*survey*/) {});
}

ClassifierChange Keeper::change_classifier(TrainedOn trained_on) {
    const std::lock_guard lock(busy_);
    ClassifierChange change;
    scan(Listing(folder_), [&](Survey& survey) { change = survey.load_classifier(trained_on); });
    return change;
}

Intake Keeper::scan(Listing listing, const std::function<void(Survey&)>& then) {
    const std::uint64_t stamp = seen_ = listing.stamp;
    std::optional<Survey> survey;
    Intake intake;
    scanned_ = 0;
    try {
        intake = survey.emplace(store_, gallery_, folder_, std::move(listing)).apply();
    } catch (const std::exception& error) {
        // A fault in the user's files is not looked into again until they change. Any other may pass by itself.
        scanned_ = dynamic_cast<const support::InputError*>(&error) != nullptr ? stamp : 0;
        pick_witnesses();
        const std::lock_guard lock(noting_);
        state_.folder_fault = error.what();
        throw;
    }
    scanned_ = intake.waiting == 0 ? stamp : 0;
    pick_witnesses();
    if (intake.species + intake.examples + intake.items > 0) {
        support::tell(join("added ", intake.species, " species, ", counted(intake.examples, "example"), " and ",
                           counted(intake.items, "item"),
                           intake.waiting > 0 ? join("; ", intake.waiting, " more to read") : ""));
    }
    const Intake before = state().intake;
    if (intake.notes != before.notes) {
        std::ranges::for_each(intake.notes, support::tell);
    }
    if (intake.left_out.size() > before.left_out.size()) {
        const auto describe = [](const LeftOut& each) {
            return join("  ", support::shown(each.file), ": ", each.reason);
        };
        support::tell(join("left out ", counted(intake.left_out.size(), "file"), ", which the Project screen lists:\n",
                           support::first_few(intake.left_out, "\n", describe)));
    }
    {
        const std::lock_guard lock(noting_);
        state_.intake = intake;
        state_.folder_fault.clear();
    }
    then(*survey);
    survey.reset();
    release_memory();
    return intake;
}

const char* Keeper::refit(bool full) {
    const std::lock_guard lock(busy_);
    const char* kind = "none";
    {
        const auto large = store_.large_job();
        const Refit<Scalar> fit = [&] {
            const RefitJob<Scalar> job = store_.read([full](const View& view) {
                return full ? view.campaign.begin_full_refit() : view.campaign.begin_refit();
            });
            return job.fit();  // The long step. Play goes on meanwhile.
        }();
        store_.in_steps([&, steps = ApplySteps()](Project& project) mutable {
            project.publish(project.campaign.apply(fit, now(), steps));
            return !steps.finished;
        });
        kind = fit.incremental() ? "incremental" : (fit.result() ? "full" : kind);
    }
    release_memory();
    store_.transact([](Project& project) {
        const ItemCounts counts = project.campaign.counts();
        note_moment(project.db, {now(), counts.open, counts.validated + counts.validated_group + counts.known,
                                 counts.needs_expert, Totals(project.campaign).votes});
        end_expired_logins(project.db);
    });
    return kind;
}

void Keeper::snapshot() {
    const std::lock_guard lock(busy_);
    store_.snapshot();
}

/// A folder that is still changing may hold half a file, so it is read once it has stood still between two looks.
void Keeper::watch_folder() {
    const std::lock_guard lock(busy_);
    const Clock::time_point start = Clock::now();
    if (start < next_look_ && scanned_ == seen_) {
        return;
    }
    Listing listing(folder_);
    next_look_ = start + 20 * (Clock::now() - start);
    if (std::exchange(seen_, listing.stamp) == listing.stamp && seen_ != scanned_) {
        scan(std::move(listing), [](Survey& /*survey*/) {});
    }
}

void Keeper::keep(double rest) {
    constexpr std::chrono::hours day(24);  // Only a full fit looks for linked accounts.
    Clock::time_point last_full_fit = Clock::now();
    for (std::chrono::duration<double> worked{0};;) {
        // However large the project, its refits leave the players most of the machine.
        const Upkeep last = state();
        const bool is_reading = last.intake.waiting > 0 && last.folder_fault.empty();
        std::this_thread::sleep_for(std::max(std::chrono::duration<double>(is_reading ? rest / 10 : rest), 3 * worked));
        const std::string before = state().folder_fault;
        if (const auto ending = support::attempt([this] { watch_folder(); });
            ending.code != 0 && ending.message != before) {
            support::tell("error: " + ending.message);
        }
        const Clock::time_point start = Clock::now();
        const support::Ending ending = support::attempt([&] {
            const bool full = start > last_full_fit + day;
            refit(full);
            last_full_fit = full ? start : last_full_fit;
            if (store_.wants_snapshot()) {
                snapshot();
            }
        });
        worked = Clock::now() - start;
        const std::lock_guard lock(noting_);
        if (std::exchange(state_.store_fault, ending.message) != ending.message && ending.code != 0) {
            support::tell("error: " + ending.message);
        }
    }
}

Upkeep Keeper::state() {
    const std::lock_guard lock(noting_);
    return state_;
}

void Keeper::pick_witnesses() {
    std::vector<File> sample = sample_files(store_.tables(), "items", 8);
    const std::lock_guard lock(noting_);
    witnesses_ = std::move(sample);
}

bool Keeper::folder_is_away() {
    std::unique_lock lock(noting_);
    const std::vector<File> witnesses = witnesses_;
    lock.unlock();
    std::error_code error;
    return !witnesses.empty() &&
           std::ranges::none_of(witnesses, [&](const File& file) { return exists(folder_ / file.path, error); });
}

}  // namespace game
