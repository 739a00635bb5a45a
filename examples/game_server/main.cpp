// The game, as a web page and a JSON API. docs/game.md says how to run it.

#include <pthread.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdio>
#include <thread>

#include "game_server/demo/demo.hpp"
#include "game_server/features/extractor.hpp"
#include "game_server/folder/owner.hpp"
#include "game_server/http/listen.hpp"
#include "game_server/pictures/render.hpp"
#include "game_server/store/backup.hpp"
#include "game_server/store/taxa.hpp"
#include "support/command_line.hpp"

namespace game {
namespace {

void describe(CLI::App& app, Settings& settings) {
    using support::within;
    app.add_option("--data", settings.data,
                   "A folder with items/, examples/SPECIES/, and optionally priors.csv, taxonomy.csv, species.csv and "
                   "observations.csv; without it, a demo");
    app.add_option("--title", settings.title, "The project's name on the page; at first The Species Game");
    app.add_option("--db", settings.db,
                   "The project's database; by default NAME.game.db here, where NAME is the folder's");
    app.add_option("--backup", settings.backup, "Copy the database to this new file and stop; a server may be running");
    app.add_option("--host", settings.host, "The address to listen on");
    app.add_option("--port", settings.port, "The port; 0 takes any that is free")->transform(within(0, 65'535));
    app.add_option("--origin", settings.origin,
                   "Behind a proxy, the address that players see, such as https://example.org");
    app.add_option("--sign-ups", settings.sign_ups, "New accounts from one address in an hour")
        ->transform(within(0, 1'000'000));
    app.add_option("--login-days", settings.login_days, "How long a login lasts")->transform(within<double>(0, 400));
    app.add_option("--refit-seconds", settings.refit_seconds, "The least time between rounds of upkeep")
        ->transform(within<double>(0.01, 86'400));
    app.add_option("--threshold", settings.threshold, "The probability that validates a label; at first 0.99")
        ->transform(within<double>(0.51, 1));
    app.add_option("--max-votes", settings.max_votes, "Votes after which a picture needs an expert; at first 8")
        ->transform(within(0, 1000));
    app.add_option("--questions", settings.questions, "The most questions that a quiz starts with; at first 15")
        ->transform(within(0, 1000));
    app.add_option("--task-seconds", settings.task_seconds, "How long a picture is kept for its player; at first 600")
        ->transform(within<double>(0, 604'800));
    settings.features_command = installed_features_command();
    app.add_option("--features-command", settings.features_command,
                   "Turns pictures into features, from which a classifier is learned; '' does without");
    app.add_option("--model", settings.model, "For that command: a name on Hugging Face, or a folder");
    app.add_flag("--reset-admin", settings.reset_admin,
                 "At this start, give the account admin its role and a new password");
}

Settings completed(Settings settings) {
    settings.demo = settings.data.empty();
    if (!settings.demo && !std::filesystem::is_directory(settings.data)) {
        support::refuse("--data ", settings.data, " is not a folder");
    }
    if (settings.db.empty()) {
        settings.db =
            join(settings.demo ? "demo" : std::filesystem::canonical(settings.data).filename().native(), ".game.db");
    }
    if (settings.demo) {
        settings.data = settings.db + ".pictures";
    }
    if (settings.title) {
        settings.title = std::string(support::trim(support::normalise(*settings.title)));
        if (settings.title->empty() || support::characters(*settings.title).size() > 60) {
            support::refuse("--title must have 1 to 60 characters");
        }
    }
    if (settings.origin.ends_with('/')) {
        settings.origin.pop_back();
    }
    if (!settings.model.empty() && settings.features_command.empty()) {
        support::refuse("--model needs the command crowdsage-features; ", how_to_get_features);
    }
    if (fs::is_directory(settings.model)) {
        settings.model = fs::canonical(settings.model);  // The stored path must hold in any working directory.
    }
    const std::string& origin = settings.origin;
    if (!origin.empty() &&
        (!(origin.starts_with("https://") || origin.starts_with("http://")) || std::ranges::count(origin, '/') != 2)) {
        support::refuse("--origin must be an address without a path, such as https://example.org");
    }
    return settings;
}

/// A rule that the command line gives is stored, and holds until it gives another.
void set_rules(Project& project, const Settings& settings) {
    Campaign<Scalar>& campaign = project.campaign;
    CampaignOptions rules = campaign.options();
    if (campaign.sizes().classes == 0) {
        add_name(project.db, campaign.add_class(), "none of these");
        Taxonomy tree(1);
        tree.set_outside(none_of_these);
        project.publish(campaign.set_taxonomy(tree, now()));
        set_project_title(project.db, settings.demo ? "The Plant Game" : "The Species Game");
        rules.votes_need_task = true;
        rules.session.questions = 15;
        rules.threshold = settings.demo ? 0.9 : rules.threshold;  // So that one player can settle pictures alone.
    }
    rules.threshold = settings.threshold.value_or(rules.threshold);
    rules.max_votes = settings.max_votes > 0 ? settings.max_votes : rules.max_votes;
    rules.session.questions = settings.questions > 0 ? settings.questions : rules.session.questions;
    rules.lease_time = settings.task_seconds > 0 ? settings.task_seconds : rules.lease_time;
    if (settings.title) {
        set_project_title(project.db, *settings.title);
    }
    if (rules != campaign.options()) {
        project.publish(campaign.set_options(rules, now()));
    }
}

void appoint_admin(Store& store) {
    const std::string password = generated_password();
    const std::string hash = hash_password(password);
    store.transact([&](Project& project) {
        const std::optional<Account> old = find_account(project.db, "admin");
        const AnnotatorId id = old ? old->id : add_account(project, "admin", hash, Expertise::expert);
        set_banned(project, id, false);
        set_password(project.db, id, hash);
        set_role(project.db, id, "admin");
    });
    std::printf("To run the project, log in as admin with the password %s\n", password.c_str());
    std::puts("It is shown only now. --reset-admin makes another.");
}

/// A fault in the folder must not keep a running project down. The keeper reports it, and tries again after a change.
void first_scan(Host& host) {
    try {
        host.keeper.scan();
    } catch (const WrongFolder&) {
        throw;
    } catch (const std::exception& error) {
        if (project_folder(host.store.tables()) != weakly_canonical(fs::absolute(host.settings.data))) {
            throw;  // The project has never run on this folder.
        }
        support::tell(join("error: ", error.what()));
    }
}

std::atomic<Store*> serving = nullptr;

/// Ctrl-C and SIGTERM close the store, once it is serving. Call it before any thread starts, so that all block them.
void stop_on_signals() {
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stops, nullptr);
    std::thread([stops] {
        int stop = 0;
        sigwait(&stops, &stop);
        if (Store* const store = serving) {
            store->close_and_exit();
        }
        std::_Exit(1);
    }).detach();
}

void serve(const Settings& given) {
    const Settings settings = completed(given);
    umask(077);                                        // The database has hashes of passwords.
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // A file that may not grow is then an error like a full disk.
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    start_sodium();
    if (!settings.backup.empty()) {
        back_up(settings.db, settings.backup, /*durable=*/true);
        std::printf("Copied %s to %s\n", settings.db.c_str(), settings.backup.c_str());
        return;
    }
    stop_on_signals();
    start_vips();
    Host host{settings};
    if (settings.demo && !std::filesystem::exists(settings.data)) {
        if (const std::string home = project_folder(host.store.tables());
            !home.empty() && !home.ends_with(".pictures")) {
            support::refuse(settings.db, " belongs to the pictures in ", home, "; give that folder as --data");
        }
        draw_demo(settings.data);
    }
    const auto follow_options = [&](Project& project) { set_rules(project, settings); };
    if (host.store.read([](const View& view) { return view.campaign.sizes().classes == 0; })) {
        host.store.transact(follow_options);
    }
    host.store.transact([](Project& project) { carry_points_over(project); });
    support::tell(join("reading ", settings.data));
    first_scan(host);
    host.store.transact(follow_options);  // Only now, since the folder could have been another project's.
    if (settings.features_command.empty() && !host.keeper.state().intake.has_priors) {
        support::tell(join("note: there is no priors.csv, so the game has no classifier; to have it learn one, ",
                           how_to_get_features));
    }
    host.embedder.start(settings.refit_seconds, host.keeper.state().intake.has_priors);
    listen(host, [&] {
        std::printf("The project is stored in %s\n", settings.db.c_str());
        const auto no_accounts = [](const View& view) { return view.campaign.sizes().annotators == 0; };
        if (settings.reset_admin || host.store.read(no_accounts)) {
            appoint_admin(host.store);
        }
        serving = &host.store;
        std::thread([&host] { host.keeper.keep(host.settings.refit_seconds); }).detach();
    });
}

}  // namespace
}  // namespace game

int main(int count, char** words) {
    return support::run_command<game::Settings>(
        "Serves the game, in which volunteers name photos: a web page and a JSON API.",
        {words, static_cast<std::size_t>(count)}, game::describe, game::serve);
}
