// How a Container opens its input, and what it says when that fails.
#include <filesystem>

#include "fovea/base/status.h"
#include "src/media/net/camera.h"
#include "src/media/read/container.h"

extern "C" {
#include <libavutil/opt.h>
}

namespace fovea {
namespace {

constexpr ptrdiff_t kHeadBytes = 2048;  // What the probe reads at least.

bool IsImageDemuxer(const AVInputFormat& demuxer) { return std::string_view(demuxer.name).ends_with("_pipe"); }

// For these formats libav finds where one image ends and the next begins.
bool SplitsImages(const AVInputFormat& demuxer) {
  return IsOneOf(demuxer, "jpeg_pipe,png_pipe,bmp_pipe,ppm_pipe,pgm_pipe,pam_pipe");
}

// These demuxers start from the file's size, or read all of it and go back.
bool NeedsWholeFile(const AVInputFormat& demuxer) {
  return IsOneOf(demuxer, "gif") || (IsImageDemuxer(demuxer) && !SplitsImages(demuxer));
}

// Nothing unless the bytes come over HTTP.
std::optional<std::string> ContentType(AVIOContext& bytes) {
  uint8_t* text = nullptr;
  if (av_opt_get(&bytes, "mime_type", AV_OPT_SEARCH_CHILDREN, &text) < 0) return std::nullopt;
  std::string type = reinterpret_cast<const char*>(text);
  av_free(text);
  return type;
}

std::string SoundDecoderNames() {
  std::string names;
  void* position = nullptr;
  while (const AVCodec* codec = av_codec_iterate(&position)) {
    if (codec->type == AVMEDIA_TYPE_AUDIO && av_codec_is_decoder(codec) != 0) names.append(codec->name).append(",");
  }
  return names;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Container>> Container::Open(const std::string& input, const ReaderOptions& options) {
  std::unique_ptr<Container> container(new Container(KindOf(input), options));
  const LogListener listener(&container->findings_);
  switch (container->kind_) {
    case InputKind::kLocal:
      FOVEA_RETURN_IF_ERROR(container->OpenLocal(input));
      break;
    case InputKind::kCamera:
      FOVEA_RETURN_IF_ERROR(container->OpenCamera(input));
      break;
    case InputKind::kUrl:
      FOVEA_RETURN_IF_ERROR(container->OpenUrl(input));
  }
  container->CorrectStreams();
  container->FindStreams();
  return container;
}

absl::Status Container::OpenLocal(const std::string& path) {
  if (std::error_code ignored; path != "-" && std::filesystem::is_directory(path, ignored)) {
    return InvalidArgument("it is a folder; name a video or a still in it");
  }
  FOVEA_ASSIGN_OR_RETURN(local_bytes_, OpenLocalBytes(path, [this] { return ShouldAbort(); }));
  return OpenBytes(local_bytes_->io(), "");  // Without the name, the content alone decides the format.
}

absl::Status Container::OpenCamera(const std::string& device) {
  FOVEA_ASSIGN_OR_RETURN(const AVInputFormat* demuxer, CameraFormat());
  FOVEA_ASSIGN_OR_RETURN(LibavOptions settings, CameraSettings(device, options_.camera));
  const int result = ReadHeader(device, demuxer, nullptr, std::move(settings));
  if (result >= 0) return absl::OkStatus();
  return Error(absl::StatusCode::kFailedPrecondition,
               "cannot open it as a camera: {}; it must be a capture device that no other program is using, and you "
               "must be in the group \"video\"",
               ErrorText(result));
}

absl::Status Container::OpenUrl(const std::string& url) {
  const std::string scheme = url.substr(0, url.find(':'));
  if (!IsNetworkScheme(scheme)) {
    return InvalidArgument("{}:// is not supported; give a path, or a URL with http, https, rtsp, rtmp, srt or udp",
                           scheme);
  }
  // These demuxers make their own connections.
  if (scheme.starts_with("rtsp") || scheme == "rtp") return OpenError(ReadHeader(url, nullptr, nullptr));

  AVIOContext* bytes = nullptr;
  const int result = network_.OpenBytes(&bytes, url.c_str(), nullptr);
  network_bytes_.reset(bytes);
  FOVEA_RETURN_IF_ERROR(OpenError(result));
  return OpenBytes(*bytes, url);
}

absl::Status Container::OpenBytes(AVIOContext& bytes, const std::string& url) {
  const AVInputFormat* demuxer = nullptr;
  const int probed = av_probe_input_buffer2(&bytes, &demuxer, url.c_str(), nullptr, 0, 0);
  if (probed != AVERROR_INVALIDDATA) FOVEA_RETURN_IF_ERROR(OpenError(probed));
  // The probe leaves what it has read in the buffer.
  head_.assign(bytes.buf_ptr, bytes.buf_ptr + std::min(bytes.buf_end - bytes.buf_ptr, kHeadBytes));
  if (head_.empty()) return InvalidArgument("it is empty; check what made it");
  if (PictureFile::IsFor(head_)) return OpenPictureFile(bytes);
  // The probe misses JPEGs with something after them, and takes names with "%d" or "*" for patterns.
  if (head_.starts_with(kJpegSignature)) {
    demuxer = av_find_input_format("jpeg_pipe");
  } else if (demuxer != nullptr && IsOneOf(*demuxer, "image2")) {
    demuxer = nullptr;
    av_probe_input_buffer2(&bytes, &demuxer, "", nullptr, 0, 0);
  }
  if (demuxer == nullptr) return OpenError(AVERROR_INVALIDDATA);
  if (!kDashIsConfined && IsOneOf(*demuxer, "dash")) {
    return absl::FailedPreconditionError("this FFmpeg cannot read DASH safely; use HLS, a plain file, or FFmpeg 7.1");
  }

  FOVEA_ASSIGN_OR_RETURN(AVIOContext* const prepared, PrepareBytes(bytes, *demuxer));
  const int result = ReadHeader(url, demuxer, prepared);
  if (copied_bytes_) copied_bytes_->Stop();
  if (result >= 0) return absl::OkStatus();
  if (copied_bytes_ && copied_bytes_->io().error == AVERROR(ENOSPC)) return OpenError(AVERROR(ENOSPC));
  if (abort_error_ != 0 || !CertificateError().ok()) return OpenError(result);
  if (IsOneOf(*demuxer, "mp4") && header_.tracks.empty()) {
    return Error(absl::StatusCode::kDataLoss,
                 "the MP4 is truncated or unfinished: its index (the moov atom) is missing, and no frame can be read "
                 "without it; get the whole file, or let the recording finish");
  }
  if (IsOneOf(*demuxer, "concat,hls,sdp,dash,imf") && kind_ == InputKind::kLocal) {
    return InvalidArgument("it only refers to other files or streams; name those instead");
  }
  if (findings_.key_missing) return InvalidArgument("it is encrypted, and its key cannot be fetched; get a plain copy");
  if (findings_.segment_missing) return absl::DataLossError("its playlist's segments are missing; check the address");
  const ClaimedSize size = findings_.claimed_size;
  if (absl::Status fits = options_.limits.Check(size.width, size.height); absl::IsResourceExhausted(fits)) return fits;
  return InvalidArgument("its header ({}) is truncated or damaged; get the file again", demuxer->name);
}

// The bytes as the demuxer is to read them.
absl::StatusOr<AVIOContext*> Container::PrepareBytes(AVIOContext& bytes, const AVInputFormat& demuxer) {
  if (IsOneOf(demuxer, "hls,dash")) return &bytes;  // They take their cookies and their address from the connection.
  AVIOContext* outermost = &bytes;
  const std::optional<std::string> type = ContentType(bytes);
  const bool camera = (type && type->starts_with("multipart/")) || IsOneOf(demuxer, "mpjpeg");
  if (type && !camera && avio_size(&bytes) <= 0) {
    download_ = std::make_unique<UnsizedDownload>(bytes);
    outermost = &download_->io();
    if (!options_.earlier_first_bytes.empty()) {
      const std::optional<bool> repeats = download_->StartsWith(options_.earlier_first_bytes);
      if (!repeats) return absl::UnavailableError("it stopped before it had sent anything new");
      if (*repeats) return absl::AlreadyExistsError("it repeats what it has sent before");
    }
  }
  // These headers are read twice, and an MP4's may come last.
  const auto read_header = IsOneOf(demuxer, "mp4")        ? ReadMp4Header
                           : IsOneOf(demuxer, "matroska") ? ReadMatroskaHeader
                           : IsOneOf(demuxer, "mxf")      ? ReadMxfHeader
                           : IsOneOf(demuxer, "gif")      ? ReadGifHeader
                                                          : nullptr;
  if (outermost->seekable == 0 && (NeedsWholeFile(demuxer) || read_header != nullptr)) {
    copied_bytes_ = std::make_unique<RewindableBytes>(*outermost);
    if (NeedsWholeFile(demuxer)) FOVEA_RETURN_IF_ERROR(OpenError(copied_bytes_->CopyToEnd()));
    outermost = &copied_bytes_->io();
  }
  if (read_header == nullptr) return outermost;

  header_ = read_header(*outermost);
  if (outermost->error == AVERROR(ENOSPC)) return OpenError(AVERROR(ENOSPC));
  FOVEA_RETURN_IF_ERROR(OpenError(static_cast<int>(avio_seek(outermost, 0, SEEK_SET))));
  if (header_.patches.empty()) return outermost;
  patched_bytes_ = std::make_unique<PatchedBytes>(*outermost, header_.patches);
  return &patched_bytes_->io();
}

absl::Status Container::OpenPictureFile(AVIOContext& bytes) {
  picture_file_ = std::make_unique<PictureFile>();
  FOVEA_RETURN_IF_ERROR(OpenError(picture_file_->Load(bytes)));
  FOVEA_RETURN_IF_ERROR(picture_file_->Open(options_.limits));
  FOVEA_RETURN_IF_ERROR(
      OpenError(ReadHeader("", picture_file_->demuxer(), &picture_file_->io(), picture_file_->options())));
  picture_file_->Describe(*format_);
  return absl::OkStatus();
}

int Container::ReadHeader(const std::string& url, const AVInputFormat* demuxer, AVIOContext* bytes,
                          LibavOptions options) {
  AVFormatContext* format = avformat_alloc_context();
  if (format == nullptr) throw std::bad_alloc();
  format->pb = bytes;
  format->interrupt_callback = InterruptCallback();
  if (kind_ == InputKind::kCamera) format->flags |= AVFMT_FLAG_NONBLOCK;  // Its wait cannot be interrupted.
  // libav decodes to learn about streams, and ignores size limits in those that it finds late. So it gets only sound
  // decoders.
  static const std::string sound_decoders = SoundDecoderNames();
  format->codec_whitelist = av_strdup(sound_decoders.c_str());
  av_dict_set(options.get(), "protocol_whitelist", "none", 0);  // A local file opens nothing else.
  if (demuxer != nullptr && SplitsImages(*demuxer)) av_dict_set(options.get(), "frame_size", "4096", 0);  // Per read.
  const int result = kind_ == InputKind::kUrl ? network_.OpenFormat(&format, url, demuxer, options.get())
                                              : avformat_open_input(&format, url.c_str(), demuxer, options.get());
  format_.reset(format);
  return result;
}

absl::Status Container::CertificateError() const {
  if (findings_.untrusted) {
    return absl::FailedPreconditionError(
        "its server's certificate is not trusted here, has expired, or is for another name; check the address, name "
        "the file of its authority in SSL_CERT_FILE, or accept any certificate with ReaderOptions::check_certificates "
        "off");
  }
  if (!findings_.tls_denied || kind_ != InputKind::kUrl) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "FFmpeg cannot check the certificates of the servers that it leads to, as with DASH; use HLS or a plain file, or "
      "accept any certificate with ReaderOptions::check_certificates off");
}

absl::Status Container::OpenError(int error) const {
  if (error >= 0 && abort_error_ == 0) return absl::OkStatus();
  if (abort_error_ == AVERROR_EXIT) return absl::CancelledError("stopped before the first picture");
  FOVEA_RETURN_IF_ERROR(CertificateError());
  if (abort_error_ != 0) {
    return Error(absl::StatusCode::kUnavailable, "no data arrived for {:g} s; check the address and the sender",
                 Seconds(options_.timeout));
  }
  if (error == AVERROR(ENOSPC)) {
    return ResourceExhausted("the temporary folder cannot take a copy of it; give it as a file, or set TMPDIR");
  }
  if (error == AVERROR_INVALIDDATA) {
    return InvalidArgument("it is not a video or a still of a known format; give an MP4, MKV, JPEG, PNG or the like");
  }
  if (kind_ != InputKind::kUrl) return LibavStatus(error, "read it");
  return Error(error == AVERROR_HTTP_NOT_FOUND ? absl::StatusCode::kNotFound : absl::StatusCode::kUnavailable,
               "cannot open it: {}; check the address and the credentials", ErrorText(error));
}

bool Container::IsImages() const { return IsImageDemuxer(*format_->iformat); }

bool Container::IsLive() const {
  if (picture_file_) return false;
  if (kind_ != InputKind::kUrl) return kind_ == InputKind::kCamera;
  if (options_.url_kind != UrlKind::kAuto) return options_.url_kind == UrlKind::kLive;
  const bool sized = network_bytes_ && avio_size(network_bytes_.get()) > 0 && !Is("hls,dash");
  return !sized && !Duration() && !NeedsWholeFile(*format_->iformat);
}

}  // namespace fovea
