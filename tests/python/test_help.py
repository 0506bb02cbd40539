"""The programs' help and usage errors, and the man pages and shell completion that are made from it."""

import os
import pty
import re
import select
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from support import PHOTO, PROGRAMS
from test_docs import inputs, run_script  # noqa: F401 (a fixture)

SHARE = PROGRAMS.parent / "share"
COMMANDS = [
    *(f"fovea {name}" for name in ["predict", "reframe", "encode", "crop", "faces", "score"]),
    *(f"fovea {name}" for name in ["anticipate", "memorize", "locate", "load"]),
    *(f"fovea train {name}" for name in ["fusion", "faces", "trajectory"]),
    *(f"fovea models {name}" for name in ["list", "versions", "show", "export", "import", "alias", "delete"]),
    *("fovea saccade simulate", "fovea saccade watch"),
    *("fovea train", "fovea models", "fovea saccade", "fovea", "fovea-server"),
]
each_command = pytest.mark.parametrize("command", COMMANDS)


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{PROGRAMS}:{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("FOVEA_STATE", str(tmp_path / "state"))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")


def run(line: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(line.split(), capture_output=True, text=True, check=False, stdin=subprocess.DEVNULL)


def output(line: str) -> str:
    result = run(line)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def flags_in(text: str) -> set[str]:
    return set(re.findall(r"^  (--[a-z-]+)", text, re.MULTILINE))


def examples_of(command: str) -> list[str]:
    return re.findall(r"^  (fovea.*)", output(f"{command} --help").split("\n\n")[0], re.MULTILINE)


def test_every_command_is_listed_and_tested_here() -> None:
    def below(command: str) -> list[str]:
        names = re.findall(r"^  ([a-z]+)  +[A-Z]", output(f"{command} --help"), re.MULTILINE)
        return [command] + [inner for name in names for inner in below(f"{command} {name}")]

    assert below("fovea")[1:3] == ["fovea predict", "fovea reframe"]
    assert sorted([*below("fovea"), "fovea-server"]) == sorted(COMMANDS)


@each_command
def test_help_starts_with_an_example_and_keeps_advanced_flags_for_later(command: str) -> None:
    short, full = output(f"{command} --help"), output(f"{command} --help-all")
    assert short.startswith("Examples:\n") and examples_of(command)[0].startswith(command)
    assert max(len(line) for line in (short + full).splitlines()) <= 80
    assert f"'{command} --help-all'" in short
    assert {"--tls-cert" if command == "fovea-server" else "--tls-ca", "--max-frame-side"} <= flags_in(full)
    assert "--threads" in flags_in(short)
    assert not [flag for flag in flags_in(short) if re.match("--(tls|max-frame|token|client|camera-|retry)", flag)]


@pytest.mark.timeout(120)
@each_command
def test_the_examples_succeed(command: str, inputs: Path, tmp_path: Path) -> None:  # noqa: F811
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    Path("points.csv").write_text("x,y\n204,101\n165,355\n")
    script = "\n".join(examples_of(command)) + "\n"
    if command.startswith("fovea models"):
        script = "fovea models export classic lab.fovea\n" + 2 * "fovea models import lab.fovea --name lab\n" + script
    if command == "fovea train faces":
        script = "mkdir labelled; cp -r photos labelled/images; fovea faces photos/ > labelled/faces.csv\n" + script
    if command == "fovea load":
        script = "fovea-server &\n" + script
    run_script(script, tmp_path)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("fovea predcit clip.mp4 --out x", "Did you mean 'fovea predict'?"),
        ("fovea memorise", "Did you mean 'fovea memorize'?"),
        ("fovea Enc", "Did you mean 'fovea encode'?"),
        ("fovea trian faces data --name x", "Did you mean 'fovea train'?"),
        ("fovea models lst", "Did you mean 'fovea models list'?"),
        ("fovea clip.mp4", "Did you mean 'fovea predict clip.mp4'?"),
        ("fovea rtsp://me:secret@camera.invalid/a", "Did you mean 'fovea predict rtsp://camera.invalid/a'?"),
        ("fovea crop clip.mp4 --aspct=9:16", "no flag --aspct. Did you mean --aspect?"),
        ("fovea predict clip.mp4 -o x", "Did you mean --out?"),
        ("fovea-server --lisen x", "Did you mean --listen?"),
        ("fovea xylophone", "'xylophone' is not a command.\nRun 'fovea --help'"),
        ("fovea predict clip.mp4 --xylophone", "no flag --xylophone.\nRun 'fovea predict --help'"),
        ("fovea train fusion data", "--name is required\nRun 'fovea train fusion --help'"),
        ("fovea reframe clip.mp4 --aspect 9:16 --size 300x400", "does not have the shape of --aspect; 226x400 does"),
        ("fovea reframe clip.mp4 --aspect 1:1,1:1", "'1x1' is asked for twice"),
        ("fovea reframe clip.mp4 --aspect 2,39:1", "commas go between aspects"),
        ("fovea reframe clip.mp4 --follow bob", "write face:3, or X,Y@SECONDS"),
        ("fovea reframe clip.mp4 --margins 10,50,0,0", "is not four percentages from 0 to 40"),
        ("fovea predict clip.mp4 --threads 0", "--threads: Value 0 not in range"),
        ("env FOVEA_THREADS=0 fovea predict clip.mp4", "--threads: Value 0 not in range"),
        ("env FOVEA_PREDICT_FIXATIONS=99 fovea predict clip.mp4", "--fixations: Value 99 not in range"),
        ("env FOVEA_MAX_STREAMS=0 fovea-server --listen x", "--max-streams: Value 0 not in range"),
        ("fovea", "Examples:\n"),
        ("fovea train", "  trajectory  "),
    ],
)
def test_wrong_usage_is_told_what_to_do(line: str, said: str) -> None:
    result = run(line)
    assert (result.returncode, result.stdout) == (2, "")
    assert said in result.stderr and "secret" not in result.stderr


def test_a_variable_can_hold_a_list(tmp_path: Path) -> None:
    result = run(f"env FOVEA_PREDICT_WRITE=jsonl,maps fovea predict {PHOTO} --out {tmp_path}")
    assert result.returncode == 0
    assert sorted(file.name for file in tmp_path.glob("astro*")) == ["astronaut.jsonl", "astronaut.maps.npy"]


@each_command
def test_the_man_page_renders_without_warnings_and_has_every_flag_and_example(command: str) -> None:
    page = command.replace(" ", "-")
    text = output(f"man --warnings=w -M {SHARE}/man {page}")
    assert {"NAME", "SYNOPSIS", "DESCRIPTION", "OPTIONS", "EXAMPLES", "SEE ALSO"} <= set(text.splitlines())
    assert set(re.findall(r"^ {5,7}(--[a-z-]+)", text, re.MULTILINE)) == flags_in(output(f"{command} --help-all"))
    assert all(f"$ {example}" in " ".join(text.split()) for example in examples_of(command))
    assert re.search(rf'"{page} - [A-Z]', output(f"lexgrog {SHARE}/man/man1/{page}.1.gz"))  # As `apropos` reads it.


# How each shell starts and loads the completion. It then prompts with "ready", and Ctrl-T prints its command line.
SHELLS = {
    "bash": (
        "bash --norc -i",
        f"""source {SHARE}/bash-completion/completions/fovea;
        bind -x '"\\C-t": echo "<<$READLINE_LINE>>"'; PS1=rea''dy""",
    ),
    "zsh": (
        "zsh -f -i",
        f"""fpath=({SHARE}/zsh/site-functions $fpath); autoload compinit; compinit -u -D;
        show() {{ print -r "<<$BUFFER>>" }}; zle -N show; bindkey "^T" show; PS1=rea''dy""",
    ),
    "fish": (
        "fish --no-config -i",
        f"""source {SHARE}/fish/vendor_completions.d/fovea.fish; set fish_autosuggestion_enabled 0;
        bind \\t complete; bind \\ct 'echo "<<"(commandline)">>"'; function fish_prompt; echo rea''dy; end""",
    ),
}
COMPLETIONS = {
    "fovea pre": "fovea predict",
    "fovea --server localhost:1 --tls train tra": "fovea --server localhost:1 --tls train trajectory",
    "fovea --state models mem": "fovea --state models memorize",
    "fovea encode a.mp4 --bitr": "fovea encode a.mp4 --bitrate",
    "fovea encode --preset ul": "fovea encode --preset ultrafast",
    "fovea encode --codec=he": "fovea encode --codec=hevc",
    "fovea predict --write jsonl,ov": "fovea predict --write jsonl,overlay",
    "fovea reframe --layouts window,st": "fovea reframe --layouts window,stack",
    "fovea predict --show my": "fovea predict --show my\\ clip.mp4",
    "fovea score --report=resu.h": "fovea score --report=resu.html",
    "fovea predict --state res": "fovea predict --state results/",
    "fovea predict --threads my": "fovea predict --threads my",
    "fovea models show my": "fovea models show my",
    "fovea-server --log-level w": "fovea-server --log-level warning",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_the_tab_key_completes_commands_flags_choices_and_files(shell: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("TERM", "xterm")
    for name in ("my clip.mp4", "resu.html"):
        Path(name).touch()
    for name in ("results", "home"):
        Path(name).mkdir()
    start, setup = SHELLS[shell]
    terminal, inner = pty.openpty()
    process = subprocess.Popen(["setsid", "--ctty", *start.split()], stdin=inner, stdout=inner, stderr=inner)

    def type_and_await(keys: str, pattern: str) -> str:
        os.write(terminal, keys.encode())
        shown, deadline = "", time.monotonic() + 20
        while not (match := re.search(pattern, shown)):
            assert select.select([terminal], [], [], max(0, deadline - time.monotonic()))[0], shown
            shown += os.read(terminal, 4096).decode(errors="replace")
        return match[1]

    try:
        type_and_await(setup.replace("\n", "") + "\n", "(ready)")
        completed = {typed: type_and_await(f"\x15{typed}\t\x14", r"<<(fovea.*?) ?>>") for typed in COMPLETIONS}
    finally:
        process.kill()
        process.wait()
        os.close(terminal)
        os.close(inner)
    assert completed == COMPLETIONS


@pytest.mark.parametrize(("prefix", "zsh_folder"), [("usr", "vendor-completions"), ("usr/local", "site-functions")])
def test_installing_puts_them_where_man_and_the_shells_look(prefix: str, zsh_folder: str, tmp_path: Path) -> None:
    output(f"cmake --install {PROGRAMS.parent} --component programs --prefix {tmp_path / prefix}")
    share = tmp_path / prefix / "share"
    assert {page.name for page in share.glob("man/man1/*")} == {f"{name.replace(' ', '-')}.1.gz" for name in COMMANDS}
    assert (share / "zsh" / zsh_folder / "_fovea").is_file()
    for program in ("fovea", "fovea-server"):
        assert (share / "bash-completion/completions" / program).is_file()
        assert (share / f"fish/vendor_completions.d/{program}.fish").is_file()
