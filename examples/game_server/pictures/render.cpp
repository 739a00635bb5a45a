#include "game_server/pictures/render.hpp"

#include <vips/vips8>

#include <algorithm>
#include <array>
#include <memory>

#include "support/text/messages.hpp"
#include "support/text/unicode.hpp"

namespace game {
namespace {

using vips::VImage;

constexpr const char* damaged = "it cannot be decoded: it is damaged, cut short, or not a picture";

/// The option that keeps libvips from filling what is missing of a picture with grey. In a JPEG, lost data often only
/// raises a warning, but so do the harmless flaws in some cameras' headers. So warnings count if the header is
/// flawless.
const char* strictness(std::string_view bytes) {
    constexpr unsigned marker = 0xFF;
    constexpr unsigned start_of_scan = 0xDA;
    constexpr unsigned last_coefficient = 63;
    const auto byte = [&](std::size_t at) { return at < bytes.size() ? static_cast<unsigned char>(bytes[at]) : 0U; };
    for (std::size_t at = 2; bytes.starts_with("\xFF\xD8") && byte(at) == marker;) {
        const std::size_t end = at + 2 + (byte(at + 2) << 8U | byte(at + 3));
        if (byte(at + 1) == start_of_scan) {
            if (bytes.find("\xFF\xD9", end) == support::nowhere) {  // As after a copy that was interrupted.
                throw BadPicture(damaged);
            }
            return byte(end - 2) == last_coefficient ? "fail_on=warning" : "fail_on=error";
        }
        at = end;
    }
    return "fail_on=error";
}

/// With `by_profile`, colours are converted by the picture's own profile, if it has one.
VImage shrink(std::string_view bytes, int side, bool by_profile) {
    const char* const strictly = strictness(bytes);
    const VImage header = VImage::new_from_buffer(bytes.data(), bytes.size(), strictly);
    const bool is_drawing = std::string_view(header.get_string("vips-loader")).starts_with("svg");
    const double megapixels = 1e-6 * header.width() * header.height();
    if (!is_drawing && megapixels > most_megapixels) {
        throw BadPicture(support::join("it has ", header.width(), " by ", header.height(), " pixels, and the limit is ",
                                       most_megapixels, " megapixels"));
    }
    vips::VOption* options = VImage::option()
                                 ->set("height", side)
                                 ->set("size", is_drawing ? VIPS_SIZE_BOTH : VIPS_SIZE_DOWN)
                                 ->set("option_string", strictly);
    if (by_profile && header.get_typeof(VIPS_META_ICC_NAME) != 0) {
        options->set("export_profile", "srgb");
    }
    const std::unique_ptr<VipsBlob, void (*)(VipsBlob*)> blob(vips_blob_new(nullptr, bytes.data(), bytes.size()),
                                                              [](VipsBlob* own) { vips_area_unref(&own->area); });
    return VImage::thumbnail_buffer(blob.get(), side, options);
}

}  // namespace

void start_vips() {
    if (VIPS_INIT("game_server") != 0) {
        throw std::runtime_error("libvips could not start");
    }
    vips_concurrency_set(1);  // The server's own threads take a picture each.
    vips_cache_set_max(0);
    g_log_set_handler(
        "VIPS", G_LOG_LEVEL_WARNING, [](const char*, GLogLevelFlags, const char*, void*) {}, nullptr);
    // libvips goes by a file's bytes, and could otherwise hand them to its loaders for PDF or to ImageMagick.
    vips_operation_block_set("VipsForeignLoad", TRUE);
    for (const char* format : {"Jpeg", "Png", "Webp", "Nsgif", "Tiff", "Heif", "Svg"}) {
        vips_operation_block_set(support::join("VipsForeignLoad", format).c_str(), FALSE);
    }
}

bool has_picture_ending(std::string_view name) {
    constexpr std::array endings{".jpg", ".jpeg", ".jpe",  ".jfif", ".png", ".webp", ".gif",
                                 ".tif", ".tiff", ".heic", ".heif", ".hif", ".avif", ".svg"};
    const std::size_t dot = name.rfind('.');
    return dot != support::nowhere && std::ranges::count(endings, support::fold(name.substr(dot))) > 0;
}

std::string render(std::string_view bytes, int side) {
    constexpr int quality = 80;
    constexpr double white = 255;
    for (const bool by_profile : {true, false}) {  // A sound picture can have a profile that does not fit it.
        try {
            VImage image = shrink(bytes, side, by_profile).colourspace(VIPS_INTERPRETATION_sRGB);
            if (image.has_alpha()) {
                image = image.flatten(VImage::option()->set("background", white));
            }
            VipsBlob* const jpeg = image.jpegsave_buffer(VImage::option()->set("strip", true)->set("Q", quality));
            const std::unique_ptr<VipsArea, void (*)(VipsArea*)> owner(&jpeg->area, vips_area_unref);
            return {static_cast<const char*>(jpeg->area.data), jpeg->area.length};
        } catch (const vips::VError&) {
            vips_error_clear();  // All threads share one buffer for messages, so what it says may be of another file.
        }
    }
    throw BadPicture(damaged);
}

}  // namespace game
