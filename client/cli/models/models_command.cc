#include "client/cli/command.h"
#include "client/cli/models/model_files.h"
#include "client/cli/models/model_listing.h"
#include "fovea/base/status.h"
#include "src/payload/model.h"

namespace fovea {
namespace {

// Of whichever action was chosen.
struct ModelsFlags {
  std::string model;
  std::string alias;
  std::string file;
  bool remove = false;
  bool all = false;
  bool keep_default = false;
  v1::WriteGuard guard;
  std::function<absl::Status(const CommandContext&, const ModelsFlags&)> action;

  bool names_version() const { return model.find('@') != std::string::npos; }
  ModelReference reference() const { return ModelReference::Parse(model).value(); }  // Checked with the flags.
};

absl::Status CheckReference(std::string_view text) { return ModelReference::Parse(text).status(); }

CLI::Option* AddRequired(CLI::App& app, const std::string& name, std::string& value, const std::string& description,
                         absl::Status (*check)(std::string_view)) {
  return app.add_option(name, value, description)->required()->check([check](const std::string& text) {
    return std::string(Message(check(text)));
  });
}

void AddGuardFlags(CLI::App& app, v1::WriteGuard& guard) {
  app.add_option("--etag", *guard.mutable_etag(), "Fail if the model has changed since `models list` showed this etag");
  app.add_option("--request-id", *guard.mutable_request_id(), "Run again with the same id, the command acts only once");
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

CLI::App& AddAction(CLI::App& models, ModelsFlags& flags, const std::string& name, const std::string& description,
                    decltype(ModelsFlags::action) action) {
  return *models.add_subcommand(name, description)->preparse_callback([&flags, action](size_t) {
    flags.action = action;
  });
}

void AddReadingActions(CLI::App& models, ModelsFlags& flags) {
  constexpr const char* kReferenceHelp = "NAME, NAME@VERSION or NAME@ALIAS";
  AddAction(models, flags, "list", "List the built-in and the stored models, as CSV",
            [](const CommandContext& context, const ModelsFlags&) { return PrintModels(context); });

  CLI::App& versions = AddAction(
      models, flags, "versions", "List a model's versions, as CSV",
      [](const CommandContext& context, const ModelsFlags& given) { return PrintVersions(context, given.model); });
  AddRequired(versions, "NAME", flags.model, "The model", CheckModelName);

  CLI::App& show = AddAction(
      models, flags, "show", "Describe one version",
      [](const CommandContext& context, const ModelsFlags& given) { return PrintVersion(context, given.model); });
  AddRequired(show, "MODEL", flags.model, kReferenceHelp, CheckReference);

  CLI::App& to_file = AddAction(models, flags, "export", "Write one version to a file",
                                [](const CommandContext& context, const ModelsFlags& given) {
                                  return ExportToFile(context, given.model, given.file);
                                });
  AddRequired(to_file, "MODEL", flags.model, kReferenceHelp, CheckReference);
  to_file.add_option("FILE", flags.file, "The file to write")->required();
}

void AddWritingActions(CLI::App& models, ModelsFlags& flags) {
  CLI::App& from_file = AddAction(models, flags, "import", "Add an exported file as a new version", ImportFile);
  from_file.add_option("FILE", flags.file, "A file from `fovea models export`")->required();
  AddRequired(from_file, "--name", flags.model, "The model that gets the version", CheckModelName);
  from_file.add_flag("--keep-default", flags.keep_default, "Leave the alias `default` where it is");

  CLI::App& alias = AddAction(models, flags, "alias", "Point an alias to a version, or remove it", ChangeAlias);
  AddRequired(alias, "MODEL", flags.model, "NAME@VERSION or NAME@ALIAS; with --remove, NAME", CheckReference);
  AddRequired(alias, "ALIAS", flags.alias, "`default` is the one that NAME alone means", CheckAlias);
  alias.add_flag("--remove", flags.remove, "Remove the alias; its version stays");
  alias.callback([&flags] {
    if (flags.remove != flags.names_version()) return;
    throw CLI::ValidationError("write `alias NAME@VERSION ALIAS` to set an alias, or `alias NAME ALIAS --remove`");
  });

  CLI::App& erase = AddAction(models, flags, "delete", "Delete one version, or all, for good", DeleteVersions);
  AddRequired(erase, "MODEL", flags.model, "NAME@VERSION; with --all, NAME", CheckReference);
  erase.add_flag("--all", flags.all, "Delete every version and alias of the model");
  erase.callback([&flags] {
    if (flags.all ? !flags.names_version() : flags.reference().number != 0) return;
    throw CLI::ValidationError("write `delete NAME@VERSION` with the version's number, or `delete NAME --all`");
  });

  for (CLI::App* action : {&from_file, &alias, &erase}) AddGuardFlags(*action, flags.guard);
}

}  // namespace

Command AddModelsCommand(CLI::App& parent) {
  CLI::App& models = *parent.add_subcommand("models", "List, move and delete models and their versions");
  models.require_subcommand(1);
  const auto flags = std::make_shared<ModelsFlags>();
  AddReadingActions(models, *flags);
  AddWritingActions(models, *flags);
  return {&models, [flags](const CommandContext& context) { return AllOrNothing(flags->action(context, *flags)); }};
}

}  // namespace fovea
