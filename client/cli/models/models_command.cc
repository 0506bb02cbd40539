#include <cerrno>
#include <cstdio>

#include "client/cli/command.h"
#include "client/cli/models/model_listing.h"
#include "fovea/client/models.h"
#include "fovea/client/retry.h"
#include "src/base/pending_file.h"
#include "src/base/random_id.h"
#include "src/payload/model.h"
#include "src/store/sqlite/state_folder.h"

namespace fovea {
namespace {

constexpr size_t kPieceBytes = size_t{64} << 10;

absl::Status CheckInterrupt(const CommandContext& context) {
  return context.interrupted ? absl::CancelledError("interrupted; nothing was changed") : absl::OkStatus();
}

// The file appears whole or not at all, and is on the disk when this returns.
absl::Status ExportToFile(const CommandContext& context, const std::string& reference,
                          const std::filesystem::path& path) {
  if (path.filename() == kStateFileName) {
    return InvalidArgument("{} is the name of a state folder's database; export to another", kStateFileName);
  }
  return WithRetries(context.connection, [&]() -> absl::Status {
    FOVEA_ASSIGN_OR_RETURN(PendingFile file, PendingFile::Create(path));
    FOVEA_RETURN_IF_ERROR(ExportModel(context.connection, reference, [&](std::string_view piece) {
      FOVEA_RETURN_IF_ERROR(CheckInterrupt(context));
      return file.Append(piece);
    }));
    return file.CommitDurably();
  });
}

absl::StatusOr<v1::ModelVersion> ImportFromFile(const CommandContext& context, const std::filesystem::path& path,
                                                const v1::ImportModelRequest::Open& open) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  const auto read = [&]() -> absl::StatusOr<std::string> {
    std::string piece(kPieceBytes, '\0');
    piece.resize(std::fread(piece.data(), 1, piece.size(), file.get()));
    FOVEA_RETURN_IF_ERROR(CheckInterrupt(context));
    if (std::ferror(file.get()) != 0) return absl::ErrnoToStatus(errno, "cannot read it");
    return piece;
  };
  absl::StatusOr<v1::ModelVersion> added;
  if (file == nullptr) added = absl::ErrnoToStatus(errno, "cannot open it");
  v1::ImportModelRequest::Open once = open;
  if (open.guard().request_id().empty()) once.mutable_guard()->set_request_id(RandomId());
  for (Retry retry(context.connection); file != nullptr;) {
    added = ImportModel(context.connection, once, read);
    const bool can_read_again = std::fseek(file.get(), 0, SEEK_SET) == 0;  // A pipe cannot.
    if (!can_read_again || !retry.Again(added.status())) break;
  }
  FOVEA_RETURN_IF_ERROR(WithContext(added.status(), fmt::format("importing {}", path.string())));
  return added;
}

// The flags of whichever subcommand was chosen.
struct ModelsFlags {
  std::string model;
  std::string alias;
  std::string file;
  bool remove = false;
  bool all = false;
  bool keep_default = false;
  v1::WriteGuard guard;

  bool names_version() const { return model.find('@') != std::string::npos; }
  ModelReference reference() const { return ModelReference::Parse(model).value(); }  // Checked with the flags.
};

absl::Status CheckReference(std::string_view text) { return ModelReference::Parse(text).status(); }

void AddRequiredName(CLI::App& app, const std::string& name, std::string& value, const std::string& description,
                     absl::Status (*check)(std::string_view)) {
  app.add_option(name, value, description)->required()->type_name("NAME")->check([check](const std::string& text) {
    return std::string(Message(check(text)));
  });
}

absl::Status ChangeAlias(const CommandContext& context, const ModelsFlags& flags) {
  const Connection& connection = context.connection;
  const ModelReference reference = flags.reference();
  if (flags.remove) return RemoveAlias(connection, reference.name, flags.alias, flags.guard).status();
  if (reference.number != 0) {
    return SetAlias(connection, reference.name, reference.number, flags.alias, flags.guard).status();
  }
  FOVEA_ASSIGN_OR_RETURN(const v1::GetModelResponse found, GetModel(connection, flags.model));
  return SetAlias(connection, reference.name, found.version().version(), flags.alias, flags.guard).status();
}

absl::Status DeleteVersions(const CommandContext& context, const ModelsFlags& flags) {
  const ModelReference reference = flags.reference();
  if (flags.all) return DeleteAllVersions(context.connection, reference.name, flags.guard);
  return DeleteVersion(context.connection, reference.name, reference.number, flags.guard).status();
}

absl::Status ImportFile(const CommandContext& context, const ModelsFlags& flags) {
  v1::ImportModelRequest::Open open;
  open.set_name(flags.model);
  open.set_keep_default(flags.keep_default);
  *open.mutable_guard() = flags.guard;
  FOVEA_ASSIGN_OR_RETURN(const v1::ModelVersion added, ImportFromFile(context, flags.file, open));
  context.console.Result(IdOf(added).ToString());
  return absl::OkStatus();
}

void AddReadingCommands(CLI::App& models, ModelsFlags& flags, std::vector<Command>& commands) {
  constexpr const char* kReferenceHelp = "NAME for its default version, NAME@VERSION or NAME@ALIAS";
  CLI::App* list = AddCommand(models, "list", "List the built-in and the stored models, as CSV",
                              "# See which names --model takes\nfovea models list");
  commands.push_back({list, [](const CommandContext& context) { return AllOrNothing(PrintModels(context)); }});

  CLI::App* versions = AddCommand(models, "versions", "List a model's versions, as CSV",
                                  "# List the versions of the stored model 'lab'\nfovea models versions lab");
  AddRequiredName(*versions, "NAME", flags.model, "The model's name", CheckModelName);
  commands.push_back({versions, [&](auto& context) { return AllOrNothing(PrintVersions(context, flags.model)); }});

  CLI::App* show = AddCommand(models, "show", "Show a model's settings, training summary and scores",
                              "# Show the built-in model 'classic'\nfovea models show classic");
  AddRequiredName(*show, "MODEL", flags.model, kReferenceHelp, CheckReference);
  commands.push_back({show, [&](auto& context) { return AllOrNothing(PrintVersion(context, flags.model)); }});

  CLI::App* to_file = AddCommand(models, "export", "Write one version of a model to a file",
                                 "# Save version 1 of 'lab'\nfovea models export lab@1 lab.fovea");
  AddRequiredName(*to_file, "MODEL", flags.model, kReferenceHelp, CheckReference);
  to_file->add_option("FILE", flags.file, "The file to write")->required();
  commands.push_back(
      {to_file, [&](auto& context) { return AllOrNothing(ExportToFile(context, flags.model, flags.file)); }});
}

void AddWritingCommands(CLI::App& models, ModelsFlags& flags, std::vector<Command>& commands) {
  CLI::App* from_file =
      AddCommand(models, "import", "Store an exported file as a model's next version",
                 "# Store a colleague's model as 'theirs'\nfovea models import lab.fovea --name theirs");
  from_file->add_option("FILE", flags.file, "A file from 'fovea models export'")->required();
  AddRequiredName(*from_file, "--name", flags.model, "The name to store it under", CheckModelName);
  from_file->add_flag("--keep-default", flags.keep_default, "Do not make the new version the model's default");
  commands.push_back({from_file, [&](auto& context) { return AllOrNothing(ImportFile(context, flags)); }});

  CLI::App* alias = AddCommand(models, "alias", "Give a version an alias such as 'stable', or remove one",
                               "# Let lab@stable mean version 1\nfovea models alias lab@1 stable\n"
                               "# Remove that alias\nfovea models alias lab stable --remove");
  AddRequiredName(*alias, "MODEL", flags.model, "NAME@VERSION or NAME@ALIAS; with --remove, just NAME", CheckReference);
  AddRequiredName(*alias, "ALIAS", flags.alias, "The alias. 'default' chooses the version that NAME alone means",
                  CheckAlias);
  alias->add_flag("--remove", flags.remove, "Remove the alias; its version stays");
  alias->callback([&flags] {
    if (flags.remove != flags.names_version()) return;
    throw CLI::ValidationError("write `alias NAME@VERSION ALIAS` to set an alias, or `alias NAME ALIAS --remove`");
  });
  commands.push_back({alias, [&](auto& context) { return AllOrNothing(ChangeAlias(context, flags)); }});

  CLI::App* erase = AddCommand(models, "delete", "Delete one version of a model, or all; it cannot be undone",
                               "# Delete a version that no alias points to\nfovea models delete lab@1\n"
                               "# Delete the whole model\nfovea models delete lab --all");
  AddRequiredName(*erase, "MODEL", flags.model, "NAME@VERSION; with --all, just NAME", CheckReference);
  erase->add_flag("--all", flags.all, "Delete every version and alias of the model");
  erase->callback([&flags] {
    if (flags.all ? !flags.names_version() : flags.reference().number != 0) return;
    throw CLI::ValidationError("write `delete NAME@VERSION` with the version's number, or `delete NAME --all`");
  });
  commands.push_back({erase, [&](auto& context) { return AllOrNothing(DeleteVersions(context, flags)); }});

  for (CLI::App* app : {from_file, alias, erase}) {
    app->add_option("--etag", *flags.guard.mutable_etag(),
                    "Fail if the model has changed since 'fovea models list' showed this etag");
    app->add_option("--request-id", *flags.guard.mutable_request_id(),
                    "Make retries safe: if repeated with the same id within 24 hours, the command acts only once");
  }
}

}  // namespace

Command AddModelsCommand(CLI::App& parent) {
  CLI::App* models = AddCommand(parent, "models",
                                "List, export, import and delete models\n"
                                "Whatever fovea learns is stored under a name, in numbered versions that never change",
                                "# List all models\nfovea models list");
  const auto flags = std::make_shared<ModelsFlags>();
  std::vector<Command> commands;
  AddReadingCommands(*models, *flags, commands);
  AddWritingCommands(*models, *flags, commands);
  // The subcommands refer to `flags`, so this keeps them alive.
  return {models, [flags, run = OneOf(models, commands).run](const CommandContext& context) { return run(context); }};
}

}  // namespace fovea
