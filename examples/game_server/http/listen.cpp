// From a request to its handler or its file: other sites, cookies, the page and errors.

#include "game_server/http/listen.hpp"

#include <glib.h>

#include <cstdio>
#include <string_view>

#include "game_server/api/routes.hpp"
#include "game_server/http/page_files.hpp"
#include "game_server/http/sockets.hpp"
#include "support/text/cells.hpp"

namespace game {
namespace {

constexpr std::string_view cookie_name = "plant_game=";

std::string unescaped(const std::string& text) {
    const std::unique_ptr<GBytes, void (*)(GBytes*)> bytes(
        g_uri_unescape_bytes(text.data(), std::ssize(text), nullptr, nullptr), g_bytes_unref);
    if (!bytes) {
        deny(400, "the address has a % without two hexadecimal digits");
    }
    std::size_t size = 0;
    const auto* const data = static_cast<const char*>(g_bytes_get_data(bytes.get(), &size));
    return {data, data + size};
}

std::string path_of(const Request& request) {
    return request.target.substr(0, request.target.find('?'));
}

/// A reply to HEAD loses its body on the way out.
std::string method_of(const Request& request) {
    return request.method == "HEAD" ? "GET" : request.method;
}

std::map<std::string, std::string> query_of(const Request& request) {
    std::map<std::string, std::string> query;
    const std::size_t start = std::min(path_of(request).size() + 1, request.target.size());
    for (std::string pair : support::split(request.target.substr(start), "&")) {
        std::ranges::replace(pair, '+', ' ');
        const std::size_t equals = pair.find('=');
        if (equals != support::nowhere) {
            query.emplace(unescaped(pair.substr(0, equals)), unescaped(pair.substr(equals + 1)));
        }
    }
    return query;
}

Reply page_file(const std::string& path) {
    static const std::map<std::string, std::string> types{{".css", "text/css"},
                                                          {".html", "text/html"},
                                                          {".js", "text/javascript"},
                                                          {".svg", "image/svg+xml"},
                                                          {".yaml", "text/plain"}};
    const auto file = page_files.find(path == "/" ? "/index.html" : std::string_view(path));
    if (file == page_files.end()) {
        deny(404, "there is no file ", support::shown(path));
    }
    return {std::string(file->second), types.at(fs::path(file->first).extension()) + "; charset=utf-8"};
}

bool is_loopback(std::string_view host) {
    return host == "localhost" || host == "127.0.0.1" || host == "::1" || host == "[::1]";
}

/// A browser names the page that a request comes from. It also names the host that it looked up, which gives away a
/// site that has pointed its own name at this machine.
void check_site(const Settings& settings, const Request& request) {
    const std::string host = request.header("host");
    const std::string name = host.substr(0, host.ends_with(']') ? host.size() : host.rfind(':'));
    if (is_loopback(settings.host) && !is_loopback(name) && !settings.origin.ends_with("://" + host)) {
        deny(403, "this server does not answer to ", support::shown(host), "; behind a proxy, start it with --origin");
    }
    const std::string origin = request.header("origin");
    if (request.headers.contains("origin") && origin != settings.origin && origin != "http://" + host) {
        deny(403, "requests from other sites are refused; behind a proxy, start the server with --origin");
    }
}

std::string cookie_token(const Request& request) {
    const std::string cookies = "; " + request.header("cookie");
    const std::string key = join("; ", cookie_name);
    const std::size_t place = cookies.find(key);
    const std::string rest = place == std::string::npos ? "" : cookies.substr(place + key.size());
    return rest.substr(0, rest.find(';'));
}

/// A proxy adds its client to the end of the list. What stands before that is the client's own claim.
std::string address_of(const Settings& settings, const Request& request) {
    const std::string list = request.header("x-forwarded-for");
    return settings.origin.empty() || list.empty() ? request.address
                                                   : std::string(support::trim(list.substr(list.rfind(',') + 1)));
}

Reply dispatch(Host& host, const Request& request) {
    const std::string method = method_of(request);
    const std::string path = path_of(request);
    if (method == "GET" && !path.starts_with("/api")) {
        return page_file(path);
    }
    check_site(host.settings, request);
    const std::string authorization = request.header("authorization");
    const bool bearer = authorization.starts_with("Bearer ");
    Call call{.host = host,
              .address = address_of(host.settings, request),
              .token = bearer ? authorization.substr(authorization.find(' ') + 1) : cookie_token(request),
              .query = query_of(request)};
    const Route* const route = find_route(method, path, call.argument);
    if (route == nullptr) {
        deny(has_route(path) ? 405 : 404, "there is no ", method, " ", support::shown(path),
             "; GET /api lists the routes");
    }
    // Another site's form can send neither this type nor a token.
    const bool json = request.header("content-type").starts_with("application/json");
    if (method != "GET" && !json && !(bearer && request.body.empty())) {
        deny(415, "the Content-Type must be application/json");
    }
    if (!request.body.empty()) {
        call.body = Json::parse(request.body, nullptr, /*allow_exceptions=*/false);
        if (!call.body.is_object()) {
            deny(400, "the body must be a JSON object");
        }
    }
    return route->answer(call);
}

Reply attempt(Host& host, const Request& request) {
    try {
        return dispatch(host, request);
    } catch (const Refusal& refusal) {
        return refusal;
    } catch (const InvalidArgument& error) {
        return Refusal(400, error.what());
    } catch (const support::InputError& error) {
        return Refusal(422, error.what());
    } catch (const std::exception& error) {
        support::tell(join("error: ", request.method, " ", support::shown(request.target), ": ", error.what()));
        return Refusal(500, "the server has a fault; its log says more");
    }
}

/// Every reply is whole, whatever range was asked for, as HTTP allows.
Reply answer(Host& host, const Request& request) {
    Reply reply = attempt(host, request);
    reply.headers.insert(
        {{"Accept-Ranges", "none"},
         {"Cache-Control", "no-store"},
         {"Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"},
         {"Cross-Origin-Resource-Policy", "same-origin"},
         {"X-Content-Type-Options", "nosniff"}});
    return reply;
}

Lane lane_of(const Request& request) {
    std::string argument;
    const Route* const route = find_route(method_of(request), path_of(request), argument);
    return route != nullptr ? route->lane : Lane::play;
}

}  // namespace

std::pair<std::string, std::string> cookie(const Settings& settings, const std::string& token, double seconds) {
    return {"Set-Cookie", join(cookie_name, token,
                               "; Path=/; HttpOnly; SameSite=Strict; Max-Age=", static_cast<std::int64_t>(seconds),
                               settings.origin.starts_with("https:") ? "; Secure" : "")};
}

void listen(Host& host, const std::function<void()>& ready) {
    const Settings& settings = host.settings;
    const auto announce = [&](std::size_t port) {
        ready();
        const bool version6 = settings.host.find(':') != std::string::npos;
        std::printf("The game is at http://%s:%zu\n",
                    (version6 ? join("[", settings.host, "]") : settings.host).c_str(), port);
        static_cast<void>(std::fflush(stdout));
    };
    serve_http(settings.host, settings.port,
               {announce, lane_of, [&host](const Request& request) { return answer(host, request); }});
}

}  // namespace game
