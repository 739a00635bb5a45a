#include "game_server/keeper.hpp"

#include <thread>

#include "game_server/folder/pictures.hpp"

namespace game {

Totals::Totals(const Campaign<Scalar>& campaign) {
    for (const AnnotatorStanding& player : campaign.ranking(campaign.sizes().annotators)) {
        players += player.votes + player.quiz_answers > 0 ? 1 : 0;
        votes += player.votes;
        quiz_answers += player.quiz_answers;
    }
}

Intake Keeper::scan() {
    const std::lock_guard lock(busy_);
    scanned_ = folder_stamp(folder_);
    try {
        Intake intake = take_in(store_, folder_);
        if (intake.species + intake.examples + intake.items > 0) {
            support::tell(join("added ", intake.species, " species, ", support::counted(intake.examples, "example"),
                               " and ", support::counted(intake.items, "item")));
        }
        set_warnings("folder", intake.notes);
        return intake;
    } catch (const std::filesystem::filesystem_error& error) {
        support::refuse(error.path1().native(), ": cannot read: ", error.code().message());
    } catch (const Refusal&) {
        scanned_.clear();  // The folder is not at fault, so the next round tries again.
        throw;
    }
}

ClassifierChange Keeper::change_classifier(TrainedOn trained_on) {
    const std::lock_guard lock(busy_);
    scan();
    return load_classifier(store_, folder_, trained_on);
}

const char* Keeper::refit(bool full) {
    const std::lock_guard lock(busy_);
    const RefitJob<Scalar> job = store_.transact([full](Project& project) {
        return full ? project.campaign.begin_full_refit() : project.campaign.begin_refit();
    });
    const Refit<Scalar> fit = job.fit();  // The long step. Play goes on meanwhile.
    store_.in_steps([&, steps = ApplySteps()](Project& project) mutable {
        project.publish(project.campaign.apply(fit, now(), steps));
        return !steps.finished;
    });
    note_progress();
    return !job.needed() ? "none" : (fit.incremental() ? "incremental" : "full");
}

void Keeper::snapshot() {
    const std::lock_guard lock(busy_);
    store_.snapshot();
}

/// A folder that is still changing may hold half a file, so it is read once it has stood still for a round.
void Keeper::watch_folder() {
    const std::lock_guard lock(busy_);
    const std::string before = std::exchange(seen_, folder_stamp(folder_));
    if (seen_ != scanned_ && seen_ == before) {
        scan();
    }
}

void Keeper::note_progress() {
    store_.transact([](Project& project) {
        const ItemCounts counts = project.campaign.counts();
        project.db.run(
            "REPLACE INTO history SELECT ?1, ?2, ?3, ?4, ?5 WHERE (?2, ?3, ?4, ?5) IS NOT "
            "(SELECT open, settled, needs_expert, votes FROM history ORDER BY minute DESC LIMIT 1)",
            static_cast<std::int64_t>(now() / 60), counts.open,
            counts.validated + counts.validated_group + counts.known, counts.needs_expert,
            Totals(project.campaign).votes);
        project.db.run("DELETE FROM logins WHERE expires < ?", now());
    });
}

void Keeper::keep(double rest) {
    constexpr double day = 86'400;  // Only a full fit looks for linked accounts.
    double last_full_fit = now();
    const auto attempt = [this](const char* chore, const auto& work) {
        try {
            work();
        } catch (const std::exception& error) {
            set_warnings(chore, {join("error: ", error.what())});
        }
    };
    for (std::chrono::duration<double> worked{0};;) {
        // However large the project, its upkeep leaves the players most of the machine.
        std::this_thread::sleep_for(std::max(std::chrono::duration<double>(rest), 3 * worked));
        const auto start = std::chrono::steady_clock::now();
        attempt("folder", [&] { watch_folder(); });
        attempt("upkeep", [&] {
            const bool full = now() > last_full_fit + day;
            refit(full);
            last_full_fit = full ? now() : last_full_fit;
            if (store_.wants_snapshot()) {
                snapshot();
            }
            set_warnings("upkeep", {});
        });
        worked = std::chrono::steady_clock::now() - start;
    }
}

void Keeper::set_warnings(const std::string& chore, support::Notes notes) {
    const std::lock_guard lock(noting_);
    if (warnings_[chore] != notes) {
        std::ranges::for_each(notes, support::tell);
        warnings_[chore] = std::move(notes);
    }
}

support::Notes Keeper::warnings() {
    const std::lock_guard lock(noting_);
    support::Notes all;
    for (const auto& [chore, notes] : warnings_) {
        all.insert(all.end(), notes.begin(), notes.end());
    }
    return all;
}

}  // namespace game
