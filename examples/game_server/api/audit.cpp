// The audit: administrators draw its rounds and read what it shows. Experts answer it as spot checks.

#include "aggregate/outcome.hpp"
#include "game_server/api/fields.hpp"
#include "game_server/api/routes.hpp"
#include "game_server/api/views.hpp"

namespace game {
namespace {

Json judge_audit(Campaign<Scalar>& campaign) {
    const Audit audit = campaign.audit();
    const std::optional<double> precision = campaign.drawn_audit().precision;
    Json shown{{"drawn", audit.drawn.size()},
               {"precision", or_null(precision)},
               {"has_intervals", covers_all_items(audit)},
               {"claim", nullptr}};
    if (precision) {
        const PrecisionClaim claim = claim_precision(audit, *precision);
        const auto items = static_cast<std::size_t>(std::ranges::count(audit.items, false, &AuditItem::removed));
        shown["claim"] = {{"labels", claim.items.size()},
                          {"sentence", aggregate::describe_claim(claim, items)},
                          {"advice", aggregate::describe_next_round(claim)},
                          {"more_labels", claim.more_labels}};
    }
    return shown;
}

}  // namespace

Reply show_audit(Call& call) {
    Json shown = call.host.store.on_copy(judge_audit);
    shown["waiting"] = call.host.store.read([](const View& view) { return unanswered_audit(view).size(); });
    return shown;
}

Json draw_audit_round(Call& call, Project& project) {
    const Json& precision = field(call, "precision");
    if (!precision.is_null() && !precision.is_number()) {
        deny(400, "precision must be a number, such as 0.95");
    }
    if (const std::size_t waiting = unanswered_audit(project).size(); waiting > 0) {
        deny(409, "the experts have yet to answer ", counted(waiting, "picture"), " of the last round");
    }
    const AuditOptions options{field(call, "size").is_null() ? 0 : whole_field(call, "size"),
                               precision.is_null() ? std::nullopt : std::optional(precision.get<double>()),
                               !field(call, "counts").is_null() && flag_field(call, "counts")};
    const std::size_t drawn = project.campaign.draw_audit(options).size();
    if (drawn == 0) {
        deny(409, "no picture is left to draw");
    }
    log_action(project.db, {.account = call.player, .verb = "audit", .detail = counted(drawn, "picture")});
    return {{"drawn", drawn}};
}

Json end_audit(Call& call, Project& project) {
    if (!project.campaign.drawn_audit().drawn.empty()) {
        project.campaign.end_audit();
        log_action(project.db, {.account = call.player, .verb = "audit"});
    }
    return Json::object();
}

}  // namespace game
