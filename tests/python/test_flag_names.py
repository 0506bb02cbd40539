"""The library's messages name options, and src/program/flag_names.cc gives the programs' flag for each."""

import re
from pathlib import Path

from support import ROOT

TABLE_FILE = ROOT / "src/program/flag_names.cc"
TABLE = dict(re.findall(r'\{"([^"]+)",\s+"([^"]+)"\}', TABLE_FILE.read_text()))
FLAG = re.compile(r"(?<![\w-])--[a-z{][\w{}-]*")
OPTION = re.compile(r"\b[A-Z]\w+::\w+")
TOKEN = re.compile(r"""//.*|'(?:\\.|[^'\\])'|R"(-?)\((.*?)\)\1"|"((?:\\.|[^"\\])*)\"""")


def strings(*folders: str, without: Path) -> list[str]:
    files = [path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in (".cc", ".h")]
    texts = [re.sub(r'"\n\s*"', "", path.read_text()) for path in files if not path.is_relative_to(without)]
    return [token[2] or token[3] or "" for text in texts for token in TOKEN.finditer(text)]


LIBRARY = strings("src", "include", "client/cpp", without=ROOT / "src/program")


def test_no_message_of_the_library_names_a_flag() -> None:
    assert len(LIBRARY) > 1000
    assert [text for text in LIBRARY if FLAG.search(text) and text != "--idle-seconds"] == []  # Sought in a server's.


def test_each_option_that_a_message_names_has_its_flag() -> None:
    named = {option for text in LIBRARY for option in OPTION.findall(text)}
    assert named - {entry.split()[0] for entry in TABLE} == set()


def test_each_entry_is_said_by_the_library_and_names_a_real_flag() -> None:
    said = "\n".join(LIBRARY)
    programs = strings("server", "client/cli", "src/program", without=TABLE_FILE)
    flags = {flag for text in programs for flag in FLAG.findall(text)}
    for entry, replacement in TABLE.items():
        assert not any(other in replacement for other in TABLE), entry
        if not entry.startswith("GazeColumnNames::"):  # Both sides put these together from the column's role.
            assert entry in said
            assert set(FLAG.findall(replacement)) <= flags, entry
