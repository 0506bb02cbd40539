"""What the scripts and CMake do on other systems. apt is the real one, with files of its own; sudo only takes notes."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest
from support import ROOT

LIST = """\
libcodec-dev (>= 7:5.1)
libdnnl-dev [amd64]
libheif1 (<< 1.16) | libheif-plugin
librenamed-dev
libruy-dev [arm64]
"""
# The versions of a system's packages. A name after the version is one that the package provides.
OLDEST = {"libcodec-dev": "7:5.1.9-1", "libdnnl-dev": "2.6", "libheif1": "1.15.1", "librenamed-dev": "1"}
NEWEST = {
    "libcodec-dev": "7:10.0-1",
    "libdnnl-dev": "3.12",
    "libheif1": "1.23",
    "libheif-plugin": "1.23",
    "libnew-dev": "2 librenamed-dev",
}
PROGRAMS = ("apt-cache", "apt-get", "awk", "bash", "chmod", "dirname", "mkdir", "mktemp", "nproc", "rm", "sed")
INSTALL = "apt-get satisfy -y"


class Outcome(NamedTuple):
    status: int
    said: list[str]
    commands: str  # Those that went to sudo or ninja.


def stanzas(packages: dict[str, str], more: str) -> str:
    text = ""
    for name, description in packages.items():
        version, _, provided = description.partition(" ")
        text += f"Package: {name}\nVersion: {version}\nArchitecture: all\n{more}\n"
        text += f"Provides: {provided}\n\n" if provided else "\n"
    return text


class Machine:
    """A user without root on a new x86-64 machine, whose apt has no lists yet."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        shutil.copytree(ROOT / "scripts", folder / "scripts")
        (folder / "scripts/packages/build.txt").write_text(LIST)
        for name in ("bin", "mirror", "etc/apt/apt.conf.d", "var/lib/apt/lists/partial"):
            (folder / name).mkdir(parents=True)
        for name in PROGRAMS:
            (folder / "bin" / name).symlink_to(shutil.which(name) or name)
        (folder / "etc/apt/sources.list").write_text(f"deb [trusted=yes] file:{folder}/mirror ./\n")
        self.mock("id", "echo 1000")
        self.mock("cmake", "")
        self.mock("ninja", f"echo ninja >>{folder}/commands")
        self.mock("sudo", f'echo "$*" >>{folder}/commands')
        self.become("Linux", "x86_64", "amd64")
        self.offer(OLDEST)
        self.install({})

    def mock(self, name: str, script: str) -> None:
        (self.folder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / "bin" / name).chmod(0o755)

    def remove(self, name: str) -> None:
        (self.folder / "bin" / name).unlink()

    def become(self, system: str, cpu: str, architecture: str) -> None:
        self.mock("uname", f'[ "$1" = -s ] && echo {system} || echo {cpu}')
        self.mock("dpkg", f'[ "$1" = --print-architecture ] && echo {architecture} || exec /usr/bin/dpkg "$@"')
        settings = {"Dir": self.folder, "Dir::State::Status": self.folder / "status", "APT::Architecture": architecture}
        (self.folder / "apt.conf").write_text("".join(f'{name} "{value}";\n' for name, value in settings.items()))

    def offer(self, packages: dict[str, str]) -> None:
        (self.folder / "mirror/Packages").write_text(stanzas(packages, "Filename: none.deb\nSize: 1"))

    def install(self, packages: dict[str, str]) -> None:
        (self.folder / "status").write_text(stanzas(packages, "Status: install ok installed"))

    def run(self, *command: str | Path) -> Outcome:
        commands = self.folder / "commands"
        commands.write_text("")
        environment = {"PATH": str(self.folder / "bin"), "APT_CONFIG": str(self.folder / "apt.conf")}
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)
        return Outcome(done.returncode, (done.stdout + done.stderr).splitlines(), commands.read_text())

    def builds_after_installing(self) -> bool:
        status, said, commands = self.run("scripts/build")
        assert status == 0 and commands.endswith("ninja\n"), said
        return INSTALL in commands

    def refusal(self, script: str = "build") -> str:
        status, said, commands = self.run(f"scripts/{script}")
        assert (status, len(said), commands) == (1, 1, ""), said
        assert "instead: see docs/install.md" in said[0]
        return said[0]


@pytest.fixture
def machine(tmp_path: Path) -> Machine:
    return Machine(tmp_path)


@pytest.mark.parametrize("packages", [OLDEST, NEWEST], ids=["oldest", "newest"])
def test_a_new_machine_installs_and_then_needs_no_sudo(machine: Machine, packages: dict[str, str]) -> None:
    machine.offer(packages)
    assert machine.builds_after_installing()
    machine.install(packages)
    machine.remove("sudo")
    assert not machine.builds_after_installing()


@pytest.mark.parametrize("name", ["libcodec-dev", "libheif-plugin", "libnew-dev"])
def test_one_missing_package_is_noticed(machine: Machine, name: str) -> None:
    machine.offer(NEWEST)
    machine.install({other: version for other, version in NEWEST.items() if other != name})
    assert machine.builds_after_installing()


def test_stale_lists_and_old_packages_do_not_count_against_the_sources(machine: Machine) -> None:
    older = OLDEST | {"libcodec-dev": "7:4.4"}
    machine.offer(older)
    machine.install(older)
    assert machine.run("apt-get", "update").status == 0
    machine.offer(OLDEST)
    assert machine.builds_after_installing()


@pytest.mark.parametrize("script", ["run", "build", "test", "package"])
def test_a_mac_is_sent_to_the_image(machine: Machine, script: str) -> None:
    machine.become("Darwin", "arm64", "")
    machine.remove("apt-get")
    assert "Darwin, not Linux. Use the container image" in machine.refusal(script)


def test_another_cpu_is_named(machine: Machine) -> None:
    machine.become("Linux", "riscv64", "riscv64")
    assert "the CPU is riscv64" in machine.refusal()
    machine.become("Linux", "aarch64", "armhf")
    assert "packages are for armhf" in machine.refusal()


@pytest.mark.parametrize(("program", "reason"), [("apt-get", "has no apt"), ("sudo", "needs root or sudo")])
def test_a_missing_program_is_named(machine: Machine, program: str, reason: str) -> None:
    machine.remove(program)
    assert f"{reason}. Use the pip wheels or the container image" in machine.refusal()


def test_a_user_whom_sudo_refuses_hears_what_to_do(machine: Machine) -> None:
    machine.mock("sudo", "exit 1")
    status, said, commands = machine.run("scripts/build")
    assert (status, commands) == (1, "") and "sudo was refused. Use the pip wheels" in said[-1]


def test_an_old_library_is_named_before_sudo(machine: Machine) -> None:
    machine.offer(OLDEST | {"libcodec-dev": "7:4.4.2-1"})
    assert "here: apt offers libcodec-dev 4.4.2-1, and fovea needs 5.1 or later" in machine.refusal()


def test_arm64_needs_its_own_library(machine: Machine) -> None:
    machine.become("Linux", "aarch64", "arm64")
    assert "here: apt offers no libruy-dev" in machine.refusal()
    machine.offer({name: version for name, version in NEWEST.items() if name != "libdnnl-dev"} | {"libruy-dev": "0"})
    assert machine.builds_after_installing()


def test_a_renamed_package_is_not_blamed_for_another(machine: Machine) -> None:
    machine.become("Linux", "aarch64", "arm64")
    machine.offer(NEWEST)
    assert "here: apt offers no libruy-dev" in machine.refusal()


def test_a_source_that_does_not_answer_is_named(machine: Machine) -> None:
    shutil.rmtree(machine.folder / "mirror")
    assert "apt-get update fails" in machine.refusal()


def test_cmake_names_each_old_library_until_it_is_upgraded(tmp_path: Path) -> None:
    """One library for each way of finding them, in a prefix that hides the system's."""
    libraries = [
        ("Eigen3", "3.3.9", "3.4", "5.0.1", "lib/cmake/Eigen3/Eigen3ConfigVersion.cmake", "set(PACKAGE_VERSION {})"),
        ("libwebp", "1.2.2", "1.2.4", "1.10", "lib/pkgconfig/libwebp.pc", "Name: a\nDescription: a\nVersion: {}"),
        ("libyuv", "999", "1857", "1857", "include/libyuv/version.h", "#define LIBYUV_VERSION {}"),
    ]
    for _, old, _, _, file, text in libraries:
        (tmp_path / file).parent.mkdir(parents=True)
        (tmp_path / file).write_text(text.format(old) + "\n")
    (tmp_path / "lib/cmake/Eigen3/Eigen3Config.cmake").touch()
    project = f"cmake_minimum_required(VERSION 3.25)\nproject(a CXX)\ninclude([[{ROOT}/cmake/Dependencies.cmake]])\n"
    (tmp_path / "CMakeLists.txt").write_text(project)

    def configure() -> subprocess.CompletedProcess[str]:
        command = ["cmake", "-G", "Ninja", "-S", str(tmp_path), "-B", str(tmp_path / "build")]
        environment = os.environ | {"CMAKE_PREFIX_PATH": str(tmp_path)}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    for name, old, minimum, new, file, text in libraries:
        done = configure()
        assert done.returncode != 0
        assert f"{name} {old} is too old: fovea needs {minimum} or later" in " ".join(done.stderr.split())
        (tmp_path / file).write_text(text.format(new) + "\n")
    done = configure()
    assert done.returncode == 0, done.stderr
