"""Two replicas behind HAProxy on PostgreSQL lose no frame and no version, whatever is killed or restarted."""

import filecmp
import json
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path

from deployment import REPLICAS, SAMPLE, WORK, Deployment, fovea, require, run, wait_until

OPEN_STREAMS = 'fovea_open_calls{rpc="GazeService/Predict"}'
FRAMES = 'fovea_frames_total{rpc="GazeService/Predict"}'


class Importer(threading.Thread):
    """Adds one version after another, and notes those that were acknowledged."""

    def __init__(self, model: Path) -> None:
        super().__init__(daemon=True)
        self.command = fovea("models", "import", model, "--name", "written", "--retry-seconds", "120")
        self.results: list[subprocess.CompletedProcess[str]] = []
        self.done = threading.Event()

    def run(self) -> None:
        while not self.done.wait(0.3):
            self.results.append(subprocess.run(self.command, capture_output=True, text=True, check=False))


def predict(clip: Path, out: str) -> list[str | Path]:
    what = ["--model", "lab", "--analyses", "map,fixations", "--write", "jsonl,maps"]
    return fovea("predict", clip, *what, "--out", WORK / out, token="camera")


def stored_versions() -> list[str]:
    return [f"written@{row.split(',')[0]}" for row in run(*fovea("models", "versions", "written")).splitlines()[1:]]


def serving_replica(deployment: Deployment) -> str:
    """The one that has the stream, once that has made some progress there."""
    before = {name: deployment.metric(name, FRAMES) for name in REPLICAS}
    wait_until(lambda: any(deployment.metric(name, FRAMES) > before[name] + 20 for name in REPLICAS), "frames flow")
    return max(REPLICAS, key=lambda name: deployment.metric(name, OPEN_STREAMS))


def troubles(deployment: Deployment) -> dict[str, Callable[[], None]]:
    def kill() -> None:
        name = serving_replica(deployment)
        deployment.stop(name, signal.SIGKILL)
        serving_replica(deployment)
        deployment.start_replica(name)

    def restart_both() -> None:
        for name in sorted(REPLICAS, key=serving_replica(deployment).__ne__):
            serving_replica(deployment)
            require(deployment.stop(name, signal.SIGTERM) == 0, f"{name} did not stop cleanly")
            deployment.start_replica(name)

    def hang() -> None:
        name = serving_replica(deployment)
        [other] = set(REPLICAS) - {name}
        deployment.processes[name].send_signal(signal.SIGSTOP)
        wait_until(lambda: deployment.metric(other, OPEN_STREAMS) > 0, "the stream leaves the hung replica")
        deployment.processes[name].send_signal(signal.SIGCONT)

    def restart_database(how: signal.Signals) -> None:
        deployment.stop("postgres", how)
        wait_until(lambda: not any(deployment.metric(name, "fovea_store_up") for name in REPLICAS), "it is missed")
        serving_replica(deployment)
        deployment.start_database()
        wait_until(lambda: all(deployment.metric(name, "fovea_store_up") for name in REPLICAS), "it is found again")

    return {
        "killed a replica": kill,
        "restarted both in turn": restart_both,
        "hung a replica": hang,
        "restarted the database": lambda: restart_database(signal.SIGINT),
        "crashed the database": lambda: restart_database(signal.SIGQUIT),
    }


def throttle(client: subprocess.Popen[str], calm: threading.Event) -> None:
    """Lets the client run a tenth of the time, so that a short file outlasts all the troubles on any machine."""
    while not calm.wait(0.02):
        client.send_signal(signal.SIGSTOP)
        time.sleep(0.18)
        client.send_signal(signal.SIGCONT)


def check_backup(deployment: Deployment, versions: list[str]) -> None:
    dump = deployment.database_tool("pg_dump", "--schema=fovea", "--clean", "--if-exists", "fovea")
    run(*fovea("models", "delete", "written", "--all"))
    deployment.database_tool("psql", "--single-transaction", "-v", "ON_ERROR_STOP=1", "fovea", stdin=dump)
    require(stored_versions() == versions, "the backup did not bring the versions back")
    print("backed up, deleted and restored the versions under running replicas")


def main() -> None:
    deployment = Deployment()
    model, clip = WORK / "model.fovea", WORK / "clip.mp4"
    # Its members look back no further than the warm-up, so its maps must be the same to the bit.
    run(*fovea("models", "export", "manual-fusion", model))
    run(*fovea("models", "import", model, "--name", "lab"))
    run("ffmpeg", "-i", SAMPLE, "-an", "-vf", "scale=352:-2", "-preset", "ultrafast", WORK / "once.mp4")
    run("ffmpeg", "-stream_loop", "9", "-i", WORK / "once.mp4", "-c", "copy", clip)
    run(*predict(clip, "calm"))

    importer, calm = Importer(model), threading.Event()
    importer.start()
    client = subprocess.Popen(predict(clip, "rough"), stdout=subprocess.DEVNULL, text=True)
    threading.Thread(target=throttle, args=(client, calm), daemon=True).start()
    for trouble, cause in troubles(deployment).items():
        cause()
        require(client.poll() is None, f"the client has ended, with {client.returncode}")
        print(trouble, flush=True)
    calm.set()
    importer.done.set()
    importer.join()
    require(client.wait() == 0, "the client failed")

    frames = [json.loads(line)["frame"] for line in (WORK / "rough/clip.jsonl").read_text().splitlines()]
    require([frame.get("index", 0) for frame in frames] == list(range(2800)), "frames were lost or repeated")
    require(filecmp.cmp(WORK / "calm/clip.maps.npy", WORK / "rough/clip.maps.npy", shallow=False), "the maps differ")
    resumed = sum(frame.get("reset") == "RESET_RESUMED" for frame in frames)
    print(f"{len(frames)} frames, each once and with the calm run's map; resumed {resumed} times")

    failures = [result.stderr for result in importer.results if result.returncode != 0]
    require(not failures, f"imports failed: {failures}")
    acknowledged = [result.stdout.strip() for result in importer.results]
    require(stored_versions() == acknowledged, "the stored versions are not the acknowledged ones")
    retried = sum("trying again" in result.stderr for result in importer.results)
    print(f"{len(acknowledged)} versions acknowledged and stored, each once; {retried} imports had to try again")
    check_backup(deployment, acknowledged)
    deployment.check_logs_hold_no_secret()


main()
