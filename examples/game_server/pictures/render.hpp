#pragma once

// Decoding pictures, with libvips.

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace game {

/// The largest picture that is taken in.
inline constexpr std::uint64_t most_megabytes = 250;
inline constexpr std::uint64_t most_megapixels = 120;

/// A picture that cannot be used. The message says why, as a phrase that starts with "it".
class BadPicture : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Call it first.
void start_vips();

/// Whether a file's name ends as those of JPEG, PNG, WebP, GIF, TIFF, HEIC, AVIF and SVG do.
[[nodiscard]] bool has_picture_ending(std::string_view name);

/// An upright JPEG in sRGB with no metadata, whose longer side has at most so many pixels. A drawing gets just so many.
[[nodiscard]] std::string render(std::string_view bytes, int side);

}  // namespace game
