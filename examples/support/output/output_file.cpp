#include "support/output/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <utility>

#include "support/text/messages.hpp"

namespace support {
namespace {

/// Renaming onto a symbolic link would replace the link rather than its file.
std::string follow_links(std::filesystem::path path) {
    std::error_code error;
    for (int hops = 0; hops < 40 && std::filesystem::is_symlink(path, error); ++hops) {
        path = path.parent_path() / std::filesystem::read_symlink(path, error);
    }
    return path.string();
}

}  // namespace

OutputFile::OutputFile(const std::string& path) : name_(path) {
    struct stat status {};
    const bool exists = ::stat(path.c_str(), &status) == 0;
    if (is_standard_output(path)) {
        name_ = "standard output";
        descriptor_ = ::dup(STDOUT_FILENO);
    } else if (path == "/dev/stderr") {
        descriptor_ = ::dup(STDERR_FILENO);
    } else if (exists && !S_ISREG(status.st_mode)) {
        descriptor_ = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
    } else if (!exists || ::access(path.c_str(), W_OK) == 0) {
        // The draft is made again on the first write, so that interrupting a long run leaves nothing behind.
        target_ = follow_links(path);
        open_draft();
        discard();
        return;
    }
    if (descriptor_ < 0) {
        refuse_with_errno(name_, "write");
    }
}

OutputFile::~OutputFile() {
    discard();
}

void OutputFile::open_draft() {
    const std::filesystem::path folder = std::filesystem::path(target_).parent_path();
    for (int attempt = 0; descriptor_ < 0; ++attempt) {
        const std::string draft = (folder / join(".crowdsage-", ::getpid(), "-", attempt, ".tmp")).string();
        descriptor_ = ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor_ >= 0) {
            draft_ = draft;
        } else if (errno != EEXIST) {
            refuse_with_errno(name_, "write");
        }
    }
    if (struct stat old{}; ::stat(target_.c_str(), &old) == 0) {
        ::fchmod(descriptor_, old.st_mode & 0777U);
    }
}

void OutputFile::discard() noexcept {
    if (descriptor_ >= 0) {
        ::close(std::exchange(descriptor_, -1));
    }
    if (!draft_.empty()) {
        ::unlink(draft_.c_str());
        draft_.clear();
    }
}

void OutputFile::write(std::string_view text) {
    if (descriptor_ < 0) {
        open_draft();
    }
    while (!text.empty()) {
        const auto written = ::write(descriptor_, text.data(), text.size());
        if (written >= 0) {
            text.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno != EINTR) {
            refuse_with_errno(name_, "write");
        }
    }
#ifdef SYNC_FILE_RANGE_WRITE
    ::sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);  // The disk starts now, so that sync() waits less.
#endif
}

void OutputFile::sync() {
    write({});
    if (!draft_.empty() && ::fsync(descriptor_) != 0) {
        refuse_with_errno(name_, "write");
    }
}

void OutputFile::commit() {
    sync();
    if (::close(std::exchange(descriptor_, -1)) != 0 ||
        (!draft_.empty() && std::rename(draft_.c_str(), target_.c_str()) != 0)) {
        refuse_with_errno(name_, "write");
    }
    draft_.clear();
}

}  // namespace support
