#include "client/cli/command.h"
#include "client/cli/faces/face_labels.h"
#include "client/cli/input/still_batch.h"
#include "fovea/client/faces.h"
#include "fovea/media/reader.h"
#include "src/media/read/decode.h"
#include "src/payload/face.h"
#include "src/payload/model.h"
#include "src/table/csv/table_reader.h"

namespace fovea {
namespace {

struct TrainFacesTask {
  std::vector<std::string> data;  // Folders or tables.
  std::string name;
  TableOptions table_options;
};

struct FaceExample {
  std::string file;
  std::vector<v1::Face> faces;
};

// Reads all tables first, so that a bad row is found before the work.
absl::StatusOr<std::vector<FaceExample>> ListFaceExamples(const TrainFacesTask& task, Console& console) {
  std::vector<FaceExample> examples;
  int64_t unmarked = 0;
  for (const std::string& data : task.data) {
    FOVEA_ASSIGN_OR_RETURN(const std::vector<std::filesystem::path> tables, FindFaceTables(data));
    for (const std::filesystem::path& table : tables) {
      FOVEA_ASSIGN_OR_RETURN(const std::vector<LabelledPicture> pictures, ReadFaceLabels(table, task.table_options));
      for (const LabelledPicture& picture : pictures) {
        FaceExample example{picture.file};
        for (const FaceLabel& label : picture.labels) {
          if (!label.ignore && label.has_landmarks) example.faces.push_back(ToProto(label.face));
          unmarked += !label.ignore && !label.has_landmarks ? 1 : 0;
        }
        if (!example.faces.empty()) examples.push_back(std::move(example));
      }
    }
  }
  if (examples.empty()) {
    return InvalidArgument(
        "no face has both eyes and the mouth; fill in left_eye_x, left_eye_y, right_eye_x, right_eye_y, mouth_x and "
        "mouth_y");
  }
  if (unmarked > 0) console.Say(fmt::format("faces left out because they lack eyes or a mouth: {}", unmarked));
  return examples;
}

absl::StatusOr<Picture> ReadFaceExample(const std::string& file, const FrameLimits& limits) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(file, missing)) {
    return NotFound("{}: there is no such picture; add it, or take its rows out of the table", file);
  }
  FOVEA_ASSIGN_OR_RETURN(const std::unique_ptr<MediaReader> reader, MediaReader::Open(file, {.limits = limits}));
  FOVEA_ASSIGN_OR_RETURN(const std::optional<TimedPicture> timed, reader->Next());
  if (!timed || !reader->info().still) return InvalidArgument("{}: it is not a still; label faces on stills", file);
  return timed->picture;
}

// Sends the file, which is smaller than its pixels. If the server refuses it, decoding it here gives a better error.
absl::StatusOr<FaceTraining::Answer> SendFaceExample(const FaceExample& example, FaceTraining& training,
                                                     const FrameLimits& limits) {
  std::optional<StillFile> file = ReadStillFile(example.file, kMaxBatchedFileBytes);
  if (file && limits.Check(file->size.width, file->size.height).ok()) {
    v1::Frame still;
    still.set_still(std::move(file->bytes));
    if (auto answer = training.Add(std::move(still), example.faces); answer.ok()) return answer;
  }
  FOVEA_ASSIGN_OR_RETURN(const Picture picture, ReadFaceExample(example.file, limits));
  absl::StatusOr<FaceTraining::Answer> answer = training.Add(picture, example.faces);
  FOVEA_RETURN_IF_ERROR(WithContext(answer.status(), example.file));
  return answer;
}

absl::StatusOr<v1::ModelVersion> SendFaceExamples(const TrainFacesTask& task, const std::string& request_id,
                                                  const CommandContext& context) {
  constexpr int kMaxComplaints = 10;
  FOVEA_ASSIGN_OR_RETURN(FaceTraining training, FaceTraining::Open(context.connection, task.name, request_id));
  FOVEA_ASSIGN_OR_RETURN(const std::vector<FaceExample> examples, ListFaceExamples(task, context.console));
  size_t offered = 0, used = 0;
  int complaints = 0;
  for (double done = 0; const FaceExample& example : examples) {
    const auto& [file, faces] = example;
    context.console.Progress("training", done++ / static_cast<double>(examples.size()), file);
    FOVEA_ASSIGN_OR_RETURN(const FaceTraining::Answer answer, SendFaceExample(example, training, context.limits));
    offered += faces.size();
    used += answer.used();
    if (!answer.problem().empty() && complaints++ < kMaxComplaints)
      context.console.Say(fmt::format("{}: a face is left out: {}", file, answer.problem()));
  }
  context.console.Say(fmt::format("learned from {} of {} faces", used, offered));
  return training.Commit();
}

// Trains a rank-order model on the labelled faces, stores it and prints its version. It says which faces it left out.
absl::Status TrainFaces(const TrainFacesTask& task, const CommandContext& context) {
  const auto train = [&](const std::string& request_id) { return SendFaceExamples(task, request_id, context); };
  FOVEA_ASSIGN_OR_RETURN(const v1::ModelVersion version, TrainWithRetries(context, train));
  context.console.Result(IdOf(version).ToString());
  return absl::OkStatus();
}

}  // namespace

Command AddTrainFacesCommand(CLI::App& train) {
  const auto task = std::make_shared<TrainFacesTask>();
  CLI::App* app = AddCommand(train, "faces",
                             "Train a face detector on photos with labelled faces\n"
                             "It trains the rank-order spiking network. The labels are a table with the columns that "
                             "'fovea faces' prints: the image, the box, the eyes and the mouth",
                             "# Train on labelled/faces.csv and the photos in labelled/images/\n"
                             "fovea train faces labelled/ --name mine");
  app->add_option("DATA", task->data, "Folders with faces.csv and images/, or such tables themselves")->required();
  app->add_option("--name", task->name, "Store the model under this name, as its next version")
      ->required()
      ->type_name("NAME");
  AddTableFlags(*app, task->table_options);
  return {app, [task](const CommandContext& context) { return AllOrNothing(TrainFaces(*task, context)); }};
}

}  // namespace fovea
