#include "support/output/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>

#include "support/text/messages.hpp"

namespace support {

OutputFile::OutputFile(const std::string& path) : name_(is_standard_output(path) ? "standard output" : path) {
    namespace fs = std::filesystem;
    struct stat old {};
    const bool exists = ::stat(path.c_str(), &old) == 0;
    if (is_standard_output(path) || path == "/dev/stderr") {
        descriptor_ = ::dup(is_standard_output(path) ? STDOUT_FILENO : STDERR_FILENO);
    } else if (exists && !S_ISREG(old.st_mode)) {
        descriptor_ = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
    } else if (!exists || ::access(path.c_str(), W_OK) == 0) {
        // Renaming onto a symbolic link would replace the link rather than its file.
        fs::path target = fs::absolute(path);
        std::error_code error;
        for (int hops = 0; hops < 40 && fs::is_symlink(target, error); ++hops) {
            target = target.parent_path() / fs::read_symlink(target, error);
        }
        target_ = target;
        draft_ = target.parent_path() / join("crowdsage-", std::random_device()(), ".unfinished");
#ifdef O_TMPFILE  // Such a draft has no name, so nothing is left of it however the run ends.
        descriptor_ = ::open(target.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
#endif
        descriptor_ =
            descriptor_ >= 0 ? descriptor_ : ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (exists && descriptor_ >= 0) {
            ::fchmod(descriptor_, old.st_mode & 0777U);
        }
    }
    if (descriptor_ < 0) {
        refuse_with_errno(name_, "write");
    }
}

OutputFile::~OutputFile() {
    ::close(descriptor_);
    ::unlink(draft_.c_str());
}

void OutputFile::write(std::string_view text) {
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
    if (!draft_.empty() && ::fsync(descriptor_) != 0) {
        refuse_with_errno(name_, "write");
    }
}

void OutputFile::commit() {
    sync();
    if (!is_direct()) {
        ::linkat(AT_FDCWD, join("/proc/self/fd/", descriptor_).c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW);
        if (std::rename(draft_.c_str(), target_.c_str()) != 0) {
            refuse_with_errno(name_, "write");
        }
    }
}

}  // namespace support
