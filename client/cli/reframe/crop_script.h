#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <opencv2/core/types.hpp>

namespace fovea {

// A filter graph with which ffmpeg cuts each frame's window, the same in every version from 5.1 on. It goes by the
// frames' numbers, so neither rounded time stamps nor a variable rate can put a window on the wrong frame.
class CropScript {
 public:
  struct Files {
    std::string graph;     // Short enough to be one argument of a command.
    std::string commands;  // For sendcmd: the places of a long video's windows. Empty if the graph holds them.
  };

  // Takes the frames in order.
  void Add(int64_t frame, cv::Size display_size, const cv::Rect& window);
  bool empty() const { return runs_.empty(); }

  // It must not be empty. The result has the size that most windows have, and the others are scaled to it.
  // `commands_file` is where the graph will look for the commands.
  Files Text(const std::filesystem::path& commands_file) const;

 private:
  // Frames in a row that are cut alike.
  struct Run {
    int64_t first;
    int64_t count;
    cv::Size display_size;
    cv::Rect window;
  };

  cv::Size UsualSize() const;

  std::vector<Run> runs_;
};

// Also if its user has added filters to the script.
bool IsEmptyOrCropScript(const std::filesystem::path& file);

}  // namespace fovea
