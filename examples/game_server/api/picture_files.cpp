// The pictures. A request names one by a number, and only the database has its path.

#include <fstream>
#include <sstream>

#include "game_server/api/fields.hpp"
#include "game_server/api/routes.hpp"
#include "game_server/folder/pictures.hpp"
#include "game_server/secrets.hpp"

namespace game {
namespace {

/// Sends the file that find(project) names under the data folder, with nothing that tells its name or its age.
Reply send_picture(Call& call, const auto& find) {
    const Json name = call.host.store.transact(find);
    if (name.is_null()) {
        deny(404, "there is no such picture");
    }
    const auto path = std::filesystem::path(call.host.settings.data) / name.get<std::string>();
    const auto type = picture_type(std::filesystem::directory_entry(path));
    std::ostringstream bytes;
    if (!type || !(bytes << std::ifstream(path, std::ios::binary).rdbuf())) {
        deny(404, "the picture's file is gone, or cannot be read");
    }
    Reply reply(std::move(bytes).str(), *type);
    reply.headers = {{"Cache-Control", "private, max-age=3600"},
                     {"Content-Security-Policy", "sandbox"}};  // An SVG can hold scripts.
    return reply;
}

}  // namespace

Reply item_picture(Call& call) {
    return send_picture(call, [&](Project& project) {
        return project.db.value("SELECT 'items/' || file FROM items WHERE id = ?", path_item(call, project));
    });
}

Reply reference_picture(Call& call) {
    return send_picture(call, [&](Project& project) {
        return project.db.value("SELECT 'examples/' || file FROM examples WHERE id = ? AND reference",
                                path_id(call, "picture"));
    });
}

Reply question_picture(Call& call) {
    return send_picture(call, [&](Project& project) {
        const auto id = unseal(call.argument, project.db.value("SELECT key FROM project"));
        return id ? project.db.value("SELECT 'examples/' || file FROM examples WHERE id = ?", *id) : Json();
    });
}

}  // namespace game
