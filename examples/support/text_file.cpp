#include "support/text_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <crowdsage/core/parallel.hpp>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "support/unicode.hpp"

namespace support {
namespace {

/// What reading some bytes as UTF-8 finds.
struct Survey {
    std::size_t first_invalid = nowhere;
    bool multibyte = false;
    bool unnormalised = false;
};

bool is_ascii_block(const char* bytes) noexcept {
    std::array<std::uint64_t, 4> words{};
    std::memcpy(words.data(), bytes, sizeof words);
    return ((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080ULL) == 0;
}

/// Moves an offset off the middle of a character.
std::size_t character_start(std::string_view text, std::size_t at) noexcept {
    for (int step = 0; step < 3 && at > 0 && at < text.size() && (text[at] & 0xC0) == 0x80; ++step) {
        ++at;
    }
    return at;
}

Survey survey_range(std::string_view text, std::size_t at, std::size_t end) noexcept {
    constexpr std::size_t block = 32;
    Survey found;
    while (at < end) {
        if (at + block <= end && is_ascii_block(text.data() + at)) {
            at += block;
            continue;
        }
        for (const std::size_t stop = std::min(end, at + block); at < stop;) {
            if ((text[at] & 0x80) == 0) {
                ++at;
            } else if (const Character next = first_character(text.substr(at)); next.size == 0) {
                found.first_invalid = std::min(found.first_invalid, at++);
            } else {
                found.multibyte = true;
                found.unnormalised = found.unnormalised || needs_normalising(next.code);
                at += next.size;
            }
        }
    }
    return found;
}

Survey survey(std::string_view text, std::size_t threads) {
    constexpr std::size_t grain = std::size_t{1} << 21U;
    std::vector<Survey> parts(text.size() / grain + 1);
    crowdsage::Parallel(threads).for_ranges(text.size(), grain, [&](std::size_t begin, std::size_t end, std::size_t) {
        parts[begin / grain] = survey_range(text, character_start(text, begin), character_start(text, end));
    });
    Survey whole;
    for (const Survey& part : parts) {
        whole = {std::min(whole.first_invalid, part.first_invalid), whole.multibyte || part.multibyte,
                 whole.unnormalised || part.unnormalised};
    }
    return whole;
}

std::string from_windows_1252(std::string_view bytes) {
    // The bytes 0x80 to 0x9F; the rest are their own code points.
    constexpr std::u32string_view special = U"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";
    static_assert(special.size() == 32);
    std::string text;
    text.reserve(bytes.size());
    for (const char c : bytes) {
        const auto byte = static_cast<unsigned char>(c);
        append_utf8(text, byte >= 0x80 && byte < 0xA0 ? special[byte - 0x80] : byte);
    }
    return normalise(text);
}

/// By the byte order mark, or else by the zero bytes that UTF-16 puts beside each ASCII character.
std::string_view guess_encoding(std::string_view bytes) noexcept {
    std::array<std::size_t, 2> zeros{};
    const std::size_t sample = std::min<std::size_t>(bytes.size(), 256);
    for (std::size_t i = 0; i < sample; ++i) {
        zeros[i % 2] += bytes[i] == 0 ? 1 : 0;
    }
    if (bytes.starts_with("\xFF\xFE") || (zeros[1] > sample / 8 && zeros[0] < zeros[1] / 4)) {
        return "utf-16le";
    }
    if (bytes.starts_with("\xFE\xFF") || (zeros[0] > sample / 8 && zeros[1] < zeros[0] / 4)) {
        return "utf-16be";
    }
    return "auto";
}

void refuse_other_formats(const std::string& name, std::string_view bytes) {
    using std::string_view_literals::operator""sv;
    constexpr std::array<std::pair<std::string_view, std::string_view>, 6> formats{{
        {"PK\x03\x04", "an Excel workbook or a zip archive; save or unpack it as CSV"},
        {"\xD0\xCF\x11\xE0", "an Excel workbook; save it as CSV"},
        {"\x1F\x8B", "compressed with gzip; unpack it, or pipe it in with zcat and give - as the file"},
        {"PAR1\x15", "a Parquet file; export it as CSV"},
        {"\xFF\xFE\0\0"sv, "UTF-32 text; save it as UTF-8"},
        {"\0\0\xFE\xFF"sv, "UTF-32 text; save it as UTF-8"},
    }};
    for (const auto& [signature, advice] : formats) {
        if (bytes.starts_with(signature)) {
            refuse(name, ": this is ", advice);
        }
    }
}

}  // namespace

TextFile::TextFile(const std::string& path, const ReadOptions& options, Notes& notes)
    : name_(path == "-" ? "standard input" : path) {
    const struct Descriptor {
        int number;
        ~Descriptor() { ::close(number); }
    } file{path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
    if (file.number < 0) {
        refuse_with_errno(name_, "read");
    }
    read(file.number);
    decode(options, notes);
}

TextFile::TextFile(std::string name, std::string bytes, const ReadOptions& options, Notes& notes)
    : name_(std::move(name)) {
    own(std::move(bytes));
    decode(options, notes);
}

std::size_t TextFile::line(std::size_t offset) const noexcept {
    std::size_t line = 1;
    for (std::size_t i = 0; i < std::min(offset, text_.size()); ++i) {
        line += text_[i] == '\n' || (text_[i] == '\r' && text_.substr(i + 1, 1) != "\n") ? 1 : 0;
    }
    return line;
}

void TextFile::release(std::size_t begin, std::size_t end) const noexcept {
    // For a small file the system call would cost more than the memory is worth.
    if (mapping_ && text_.size() > std::size_t{1} << 24U) {
        char* const start = static_cast<char*>(mapping_.get());
        const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
        const std::size_t first = begin / page * page;
        ::madvise(start + first, end - first, MADV_DONTNEED);
    }
}

void TextFile::own(std::string text) {
    owned_ = std::move(text);
    text_ = owned_;
    mapping_.reset();
}

void TextFile::read(int descriptor) {
    struct stat status {};
    if (::fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && ::lseek(descriptor, 0, SEEK_CUR) == 0) {
        const auto size = static_cast<std::size_t>(status.st_size);
        void* const address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (address != MAP_FAILED) {  // NOLINT(performance-no-int-to-ptr): the system's own macro.
            mapping_ = {address, [size](void* mapped) { ::munmap(mapped, size); }};
            text_ = {static_cast<const char*>(address), size};
            return;
        }
    }
    std::string bytes;
    std::vector<char> block(std::size_t{1} << 16U);
    for (std::size_t unbroken = 0;;) {
        const auto count = ::read(descriptor, block.data(), block.size());
        if (count < 0 && errno != EINTR) {
            refuse_with_errno(name_, "read");
        }
        const std::string_view fresh(block.data(), count < 0 ? 0 : static_cast<std::size_t>(count));
        bytes += fresh;
        // A stream that never ends a cell would otherwise fill the memory before the cell limit could refuse it.
        unbroken = fresh.find_first_of("\n\r,;\t") == nowhere ? unbroken + fresh.size() : 0;
        if (unbroken > 4 * max_cell_bytes) {
            own(std::move(bytes));
            refuse_at(text_.size(), "a cell is longer than the limit of ", max_cell_bytes, " bytes");
        }
        if (count == 0) {
            return own(std::move(bytes));
        }
    }
}

void TextFile::decode(const ReadOptions& options, Notes& notes) {
    refuse_other_formats(name_, text_);
    const std::string_view encoding = options.encoding == "auto" ? guess_encoding(text_) : options.encoding;
    if (encoding.starts_with("utf-16")) {
        decode_utf16(encoding == "utf-16be");
    } else if (encoding == "windows-1252" && !text_.starts_with("\xEF\xBB\xBF")) {
        own(from_windows_1252(text_));
    } else {
        decode_utf8(options, notes);
    }
}

void TextFile::decode_utf16(bool big_endian) {
    const auto unit = [&](std::size_t at) -> char32_t {
        const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text_[at + i]); };
        return at + 2 > text_.size() ? 0xD800 : byte(big_endian ? 0 : 1) * 256U + byte(big_endian ? 1 : 0);
    };
    std::string text;
    text.reserve(text_.size() / 2);
    for (std::size_t at = 0; at < text_.size(); at += 2) {
        char32_t code = unit(at);
        if ((code & 0xFC00U) == 0xD800 && (unit(at + 2) & 0xFC00U) == 0xDC00) {
            at += 2;
            code = 0x10000 + ((code & 0x3FFU) << 10U | (unit(at) & 0x3FFU));
        } else if ((code & 0xF800U) == 0xD800) {
            own(std::move(text));
            refuse_at(text_.size(), "half of a UTF-16 character is missing; if this is not UTF-16, give --encoding");
        }
        append_utf8(text, code);
    }
    own(normalise(text));
}

void TextFile::decode_utf8(const ReadOptions& options, Notes& notes) {
    const bool marked = text_.starts_with("\xEF\xBB\xBF");
    text_.remove_prefix(marked ? 3 : 0);
    const Survey found = survey(text_, options.threads);
    if (found.first_invalid == nowhere) {
        if (found.unnormalised) {
            own(normalise(text_));
        }
    } else if (marked || found.multibyte || options.encoding != "auto") {
        refuse_at(found.first_invalid, "this line is not UTF-8, unlike the rest of the file; save it all as UTF-8, ",
                  "or give --encoding windows-1252 if that is what it is");
    } else {
        notes.push_back(join("note: ", place(found.first_invalid), " is not UTF-8, so the file is read as ",
                             "Windows-1252; save any other encoding as UTF-8"));
        own(from_windows_1252(text_));
    }
}

}  // namespace support
