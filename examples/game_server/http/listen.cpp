// The only file that knows cpp-httplib: limits, other sites, cookies and errors.

#include "game_server/http/listen.hpp"

#include <httplib.h>
#include <sys/socket.h>

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "game_server/api/routes.hpp"
#include "support/text/cells.hpp"

namespace game {
namespace {

using httplib::Request;
using httplib::Response;
using Handled = httplib::Server::HandlerResponse;

constexpr std::string_view cookie_name = "plant_game=";
/// A connection has a thread until it has been idle for five seconds.
constexpr std::size_t most_connections = 256;

void send(Response& response, int status, Reply reply) {
    response.status = status;
    reply.headers.emplace("Cache-Control", "no-store");
    reply.headers.emplace("Content-Type", reply.type);
    response.headers.insert(reply.headers.begin(), reply.headers.end());
    response.body = std::move(reply.body);
}

Reply error_reply(const std::string& message) {
    return Json{{"error", message}};
}

/// For a request whose body stays unread, and so must not be taken for the next request.
Handled hang_up(Response& response, int status, const std::string& message) {
    const Reply reply = error_reply(message);
    response.status = status;
    response.set_header("Connection", "close");
    response.set_content_provider(
        reply.body.size(), reply.type,
        [text = reply.body](std::size_t /*offset*/, std::size_t /*length*/, httplib::DataSink& sink) {
            sink.write(text.data(), text.size());
            return false;
        });
    return Handled::Handled;
}

/// cpp-httplib has no option to turn ranges and compression off. It compresses too slowly, and a proxy does it better.
Request& made_plain(const Request& request) {
    auto& plain = const_cast<Request&>(request);
    plain.ranges.clear();
    plain.headers.erase("Accept-Encoding");
    return plain;
}

std::string too_large() {
    return join("the body is too large; it may have ", max_body, " bytes");
}

/// Runs before the body is read. The library's own limit holds only for a plain body of a stated length.
Handled admit(const Request& request, Response& response) {
    constexpr std::size_t most_skipped = 1 << 20;  // Up to here it is read and dropped, so that the refusal arrives.
    Request& plain = made_plain(request);
    if (request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding")) {
        return hang_up(response, 411, "send the body as it is, with a Content-Length");
    }
    if (!request.has_header("Content-Length")) {
        plain.set_header("Content-Length", "0");
    }
    std::size_t length = 0;
    const std::string stated = request.get_header_value("Content-Length");
    if (std::from_chars(stated.data(), stated.data() + stated.size(), length).ec != std::errc() ||
        length > most_skipped) {
        return hang_up(response, 413, too_large());
    }
    const bool reads = request.method == "GET" || request.method == "HEAD";
    const bool writes = request.method == "POST" || request.method == "PUT" || request.method == "DELETE";
    if (!writes && (!reads || length > 0)) {
        return hang_up(response, 405, "the server takes POST, PUT, DELETE, and GET without a body");
    }
    return Handled::Unhandled;
}

bool is_loopback(std::string_view host) {
    return host == "localhost" || host == "127.0.0.1" || host == "::1" || host == "[::1]";
}

/// A browser names the page that a request comes from. It also names the host that it looked up, which gives away a
/// site that has pointed its own name at this machine.
void check_site(const Settings& settings, const Request& request) {
    const std::string host = request.get_header_value("Host");
    const std::string name = host.substr(0, host.ends_with(']') ? host.size() : host.rfind(':'));
    if (is_loopback(settings.host) && !is_loopback(name) && !settings.origin.ends_with("://" + host)) {
        deny(403, "this server does not answer to ", support::shown(host), "; behind a proxy, start it with --origin");
    }
    const std::string origin = request.get_header_value("Origin");
    if (request.has_header("Origin") && origin != settings.origin && origin != "http://" + host) {
        deny(403, "requests from other sites are refused; behind a proxy, start the server with --origin");
    }
}

std::string cookie_token(const Request& request) {
    const std::string cookies = "; " + request.get_header_value("Cookie");
    const std::string key = join("; ", cookie_name);
    const std::size_t place = cookies.find(key);
    const std::string rest = place == std::string::npos ? "" : cookies.substr(place + key.size());
    return rest.substr(0, rest.find(';'));
}

/// A proxy adds its client to the end of the list. What stands before that is the client's own claim.
std::string address_of(const Settings& settings, const Request& request) {
    const std::size_t lists = request.get_header_value_count("X-Forwarded-For");
    if (settings.origin.empty() || lists == 0) {
        return request.remote_addr;
    }
    const std::string list = request.get_header_value("X-Forwarded-For", lists - 1);
    return std::string(support::trim(list.substr(list.rfind(',') + 1)));
}

Reply answer(Host& host, const Request& request) {
    check_site(host.settings, request);
    const std::string method = request.method == "HEAD" ? "GET" : request.method;
    const std::string authorization = request.get_header_value("Authorization");
    const bool bearer = authorization.starts_with("Bearer ");
    Call call{.host = host,
              .address = address_of(host.settings, request),
              .token = bearer ? authorization.substr(authorization.find(' ') + 1) : cookie_token(request),
              .query = {request.params.begin(), request.params.end()}};
    const Route& route = find_route(method, request.path, call.argument);
    // Another site's form can send neither this type nor a token.
    const bool json = request.get_header_value("Content-Type").starts_with("application/json");
    if (method != "GET" && !json && !(bearer && request.get_header_value("Content-Length") == "0")) {
        deny(415, "the Content-Type must be application/json");
    }
    if (!request.body.empty()) {
        call.body = Json::parse(request.body, nullptr, /*allow_exceptions=*/false);
        if (!call.body.is_object()) {
            deny(400, "the body must be a JSON object");
        }
    }
    return route.answer(call);
}

void handle(Host& host, const Request& request, Response& response) {
    try {
        send(response, 200, answer(host, request));
    } catch (const Refusal& refusal) {
        send(response, refusal.status, error_reply(refusal.what()));
    } catch (const InvalidArgument& error) {
        send(response, 400, error_reply(error.what()));
    } catch (const support::InputError& error) {
        send(response, 422, error_reply(error.what()));
    } catch (const std::exception& error) {
        support::tell(join("error: ", request.method, " ", support::shown(request.path), ": ", error.what()));
        send(response, 500, error_reply("the server has a fault; its log says more"));
    }
}

/// For what cpp-httplib refuses by itself.
void explain_error(const Request& request, Response& response) {
    made_plain(request);
    if (!response.has_header("Content-Type")) {
        send(response, response.status, error_reply(response.status == 413 ? too_large() : "the request is not valid"));
    }
}

}  // namespace

std::pair<std::string, std::string> cookie(const Settings& settings, const std::string& token, double seconds) {
    return {"Set-Cookie", join(cookie_name, token,
                               "; Path=/; HttpOnly; SameSite=Strict; Max-Age=", static_cast<std::int64_t>(seconds),
                               settings.origin.starts_with("https:") ? "; Secure" : "")};
}

void listen(Host& host, const std::function<void()>& ready) {
    const Settings& settings = host.settings;
    httplib::Server server;
    server.new_task_queue = [] { return new httplib::ThreadPool(most_connections); };
    server.set_tcp_nodelay(true).set_keep_alive_max_count(1000).set_payload_max_length(max_body);
    server.set_default_headers(
        {{"Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"},
         {"Cross-Origin-Resource-Policy", "same-origin"},
         {"X-Content-Type-Options", "nosniff"}});
    server.set_file_extension_and_mimetype_mapping("yaml", "text/plain");
    if (!server.set_mount_point("/", GAME_PAGE, {{"Cache-Control", "no-cache"}})) {
        support::refuse("the page is no longer in ", GAME_PAGE, "; build the server again");
    }
    const httplib::Server::Handler handler = [&](const Request& request, Response& response) {
        handle(host, request, response);
    };
    server.set_pre_routing_handler(admit).set_error_handler(httplib::Server::Handler(explain_error));
    server.Get(".*", handler).Post(".*", handler).Put(".*", handler).Delete(".*", handler);

    int socket = -1;
    server.set_socket_options([&](int made) {  // The default would let two servers share the port.
        const int yes = 1;
        setsockopt(socket = made, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    const int port = settings.port == 0 ? server.bind_to_any_port(settings.host) : static_cast<int>(settings.port);
    if (port < 0 || (settings.port > 0 && !server.bind_to_port(settings.host, port))) {
        support::refuse("cannot listen on ", settings.host, " port ", settings.port,
                        "; if it is in use, give another --port");
    }
    ::listen(socket, SOMAXCONN);  // The library queues only five connections.
    ready();
    const bool version6 = settings.host.find(':') != std::string::npos;
    std::printf("The Plant Game is at http://%s:%d\n",
                (version6 ? join("[", settings.host, "]") : settings.host).c_str(), port);
    static_cast<void>(std::fflush(stdout));
    server.listen_after_bind();
    support::tell("game_server: cannot accept connections any longer");
    std::_Exit(1);  // Other threads are still using the host.
}

}  // namespace game
