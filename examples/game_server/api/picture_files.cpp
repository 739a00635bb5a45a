// The pictures. A request names one by a number, and gets a copy with nothing that tells its name, place or age.

#include "game_server/api/fields.hpp"
#include "game_server/api/routes.hpp"
#include "game_server/store/play.hpp"

namespace game {
namespace {

/// Sends the content that find(db) gives, or refuses if that is empty.
Reply send_picture(Call& call, const auto& find) {
    const std::string content = find(call.host.store.tables());
    if (content.empty()) {
        deny(404, "there is no such picture");
    }
    const std::string word = query_text(call, "size");
    const Size size = word.empty() ? Size::screen : static_cast<Size>(one_of("size", word, size_names));
    Reply reply(call.host.gallery.copy_of(content, size, call.host.store), "image/jpeg");
    // Another project at this address has the same numbers, but other logins.
    reply.headers = {{"Cache-Control", "private, max-age=3600"}, {"Vary", "Cookie, Authorization"}};
    return reply;
}

}  // namespace

Reply item_picture(Call& call) {
    const ItemId id{path_id(call, "item")};
    if (call.role >= Role::expert) {
        call.host.store.read([&](const View& view) { return path_item(call, view); });
    }
    return send_picture(call, [&](Database& db) {
        const bool may_see = call.role >= Role::expert || was_dealt(db, call.player, id);
        const std::optional<Item> item = may_see ? find_item(db, id) : std::nullopt;
        const std::vector<std::string> photos = item ? item->contents() : std::vector<std::string>();
        const std::size_t photo = query_number(call, "photo").value_or(0);
        return photo < photos.size() ? photos[photo] : "";
    });
}

Reply reference_picture(Call& call) {
    return send_picture(call, [&](Database& db) {
        const std::optional<Example> example = find_example(db, path_id(call, "picture"));
        return example && example->reference ? example->content : "";
    });
}

Reply question_picture(Call& call) {
    return send_picture(call, [&](Database& db) {
        const std::optional<std::uint64_t> id = unseal(call.argument, project_key(db));
        const std::optional<Example> example = id ? find_example(db, *id) : std::nullopt;
        return example ? example->content : "";
    });
}

}  // namespace game
