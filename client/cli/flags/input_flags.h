// The flags that say how cameras and URLs are read.
#pragma once

#include "client/cli/flags/size_flag.h"
#include "server/flags.h"
#include "src/media/net/reconnect.h"

namespace fovea {

struct InputFlags {
  double reconnect_seconds = ReconnectOptions().patience_seconds;
  bool insecure = false;
  UrlKind url_kind = UrlKind::kAsItSays;
  CameraMode camera;
};

inline void AddInputFlags(CLI::App& app, InputFlags& flags) {
  app.add_option("--reconnect-seconds", flags.reconnect_seconds,
                 "How long to wait for a camera or a live URL that drops")
      ->check(RealRange(0.0, 1e9));
  app.add_option_function<std::string>(
         "--url-is",
         [&](const std::string& kind) { flags.url_kind = kind == "file" ? UrlKind::kFile : UrlKind::kLive; },
         "Read an input URL once, as a file, or reopen it however it ends")
      ->check(CLI::IsMember({"file", "live"}));
  app.add_flag("--insecure-input", flags.insecure, "Accept any certificate from the server of an input URL");
  app.add_option("--camera-format", flags.camera.format, "Such as mjpeg or yuyv422; by default, the camera's fastest")
      ->type_name("NAME");
  app.add_option_function<std::string>(
         "--camera-size", [&](const std::string& size) { flags.camera.size = ParseSizeFlag("--camera-size", size); },
         "By default, the size that the camera is set to")
      ->type_name("WxH");
  app.add_option_function<double>(
         "--camera-rate", [&](double rate) { flags.camera.rate = rate; },
         "Frames a second; by default, the camera's highest")
      ->check(RealRange(0.01, 10000.0));
}

}  // namespace fovea
