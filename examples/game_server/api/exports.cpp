// Downloads. Each is written to a file first, so that none has to fit in memory.

#include "game_server/api/routes.hpp"
#include "game_server/exports/results.hpp"
#include "game_server/store/backup.hpp"

namespace game {
namespace {

Reply download(Call& call, const std::string& name, const char* type, const auto& write) {
    Reply reply("", type);
    reply.headers.emplace("Content-Disposition", "attachment; filename=" + name);
    reply.file = call.host.gallery.scratch_file();
    try {
        write(reply.file);
    } catch (...) {
        remove(reply.file);
        throw;
    }
    release_memory();
    return reply;
}

Reply download_table(Call& call, const char* name, const std::function<Table>& write,
                     const Results::Reader& also = {}) {
    return download(call, name, "text/csv; charset=utf-8", [&](const fs::path& path) {
        Results results(call.host.store, also);
        support::OutputFile file(path);
        write(file, results);
        file.commit();
    });
}

}  // namespace

Reply export_labels(Call& call) {
    return download_table(call, "labels.csv", write_labels);
}

Reply export_audited_labels(Call& call) {
    Audit audit;
    double precision = 0;
    const auto read = [&](const Campaign<Scalar>& campaign) {
        if (!campaign.drawn_audit().precision) {
            deny(409, "no audit has been drawn for a precision");
        }
        audit = campaign.audit();
        precision = *campaign.drawn_audit().precision;
    };
    const auto write = [&](support::OutputFile& file, Results& results) {
        validate_by_audit(results.outcome, audit, precision);
        write_labels(file, results);
    };
    return download_table(call, "audited-labels.csv", write, read);
}

Reply export_counts(Call& call) {
    std::vector<TaxonCount> counts;
    const auto read = [&](const Campaign<Scalar>& campaign) {
        counts = campaign.count_taxa();
        std::erase_if(counts, [&](const TaxonCount& each) {
            return each.taxon.is_class() && campaign.heir(each.taxon.label()) != each.taxon;
        });
    };
    const auto write = [&](support::OutputFile& file, Results& results) {
        write_counts(file, results.outcome, /*raw=*/false, counts);
    };
    return download_table(call, "counts.csv", write, read);
}

Reply export_queue(Call& call) {
    return download_table(call, "queue.csv", [](support::OutputFile& file, Results& results) {
        write_queue(file, results.outcome, /*raw=*/false);
    });
}

Reply export_soft_labels(Call& call) {
    return download_table(call, "soft-labels.csv", write_soft_labels);
}

Reply export_votes(Call& call) {
    return download_table(call, "votes.csv", write_votes);
}

Reply export_identifications(Call& call) {
    return download_table(call, "identifications.csv", write_identifications);
}

/// A full refit comes first, since that is what aggregate runs.
Reply export_project(Call& call) {
    call.host.keeper.refit(/*full=*/true);
    return download(call, "project.zip", "application/zip", [&](const fs::path& path) {
        Results results(call.host.store);
        write_archive(path, results);
    });
}

Reply send_backup(Call& call) {
    return download(call, join("backup-", iso_time(now()).substr(0, 10), ".game.db"), "application/vnd.sqlite3",
                    [&](const fs::path& path) { back_up(call.host.settings.db, path, /*durable=*/false); });
}

}  // namespace game
