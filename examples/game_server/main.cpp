// game_server: The Plant Game, as a web page and a JSON API. docs/game.md says how to run it.

#include <pthread.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdio>
#include <thread>

#include "game_server/demo/demo.hpp"
#include "game_server/http/listen.hpp"
#include "game_server/secrets.hpp"
#include "game_server/store/accounts.hpp"
#include "support/command_line.hpp"

namespace game {
namespace {

void describe(CLI::App& app, Settings& settings) {
    using support::within;
    app.add_option(
        "--data", settings.data,
        "A folder with items/, examples/SPECIES/, and optionally priors.csv and taxonomy.csv; without it, a demo");
    app.add_option("--db", settings.db,
                   "The project's database; by default NAME.game.db here, where NAME is the folder's");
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
    app.add_option("--questions", settings.questions, "Questions in each of a session's three quizzes; at first 15")
        ->transform(within(0, 1000));
    app.add_flag("--reset-admin", settings.reset_admin, "Give the account admin its role and a new password");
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
    if (settings.origin.ends_with('/')) {
        settings.origin.pop_back();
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
        project.name(campaign.add_class(), "none of these");
        Taxonomy tree(1);
        tree.set_outside(none_of_these);
        project.publish(campaign.set_taxonomy(tree, now()));
        rules.votes_need_task = true;
        rules.session.questions = 15;
        rules.threshold = settings.demo ? 0.9 : rules.threshold;  // So that one player can settle pictures alone.
    }
    rules.threshold = settings.threshold.value_or(rules.threshold);
    rules.max_votes = settings.max_votes > 0 ? settings.max_votes : rules.max_votes;
    rules.session.questions = settings.questions > 0 ? settings.questions : rules.session.questions;
    if (rules != campaign.options()) {
        project.publish(campaign.set_options(rules, now()));
    }
}

void appoint_admin(Store& store) {
    const std::string password = generated_password();
    const std::string hash = hash_password(password);
    store.transact([&](Project& project) {
        const Json old = project.db.row("SELECT id, banned FROM accounts WHERE folded = 'admin'");
        const AnnotatorId id =
            old.is_null() ? add_account(project, "admin", hash, Expertise::expert) : old["id"].get<AnnotatorId>();
        if (!old.is_null() && old["banned"] == 1) {
            project.publish(project.campaign.lift_ban(id, now()));
        }
        set_password(project, id, hash);
        project.db.run("UPDATE accounts SET role = 'admin', banned = 0 WHERE id = ?", id);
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
        if (host.store.transact([](Project& project) { return project.campaign.sizes().items == 0; })) {
            throw;
        }
        host.keeper.set_warnings("folder", {join("error: ", error.what())});
    }
}

void start_threads(Host& host) {
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stops, nullptr);
    std::thread([stops, &host] {
        int stop = 0;
        sigwait(&stops, &stop);
        host.store.close_and_exit();
    }).detach();
    std::thread([&host] { host.keeper.keep(host.settings.refit_seconds); }).detach();
}

void serve(const Settings& given) {
    const Settings settings = completed(given);
    umask(077);                                        // The database has hashes of passwords.
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // A file that may not grow is then an error like a full disk.
    start_sodium();
    Host host{settings};
    if (settings.demo && !std::filesystem::exists(settings.data)) {
        draw_demo(settings.data);
    }
    host.store.transact([&](Project& project) { set_rules(project, settings); });
    first_scan(host);
    listen(host, [&] {
        std::printf("The project is stored in %s\n", settings.db.c_str());
        const auto no_accounts = [](Project& project) { return project.campaign.sizes().annotators == 0; };
        if (settings.reset_admin || host.store.transact(no_accounts)) {
            appoint_admin(host.store);
        }
        start_threads(host);
    });
}

}  // namespace
}  // namespace game

int main(int count, char** words) {
    return support::run_command<game::Settings>("game_server", "Serves The Plant Game: a web page and a JSON API.",
                                                {words, static_cast<std::size_t>(count)}, game::describe, game::serve);
}
