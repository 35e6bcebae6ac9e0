"""Breaks one thing at a time around a running server, and checks that nothing is lost."""

import argparse
import os
import random
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import work
from crowd import Crowd
from rig import Caller, Installation, Process, arguments, installation, require, until
from work import Draft, Report

IN_A_NAMESPACE = "--in-a-namespace"


def opened(site: Installation, *serve: str) -> tuple[Caller, str]:
    ada = site.user("ada").at(site.start("serve", *serve).port)
    return ada, ada.create("collections", name="Reports")


@contextmanager
def caught_reading(
    reader: Process, ada: Caller, collection: str, report: Report
) -> Iterator[list[int]]:
    """Holds `reader` in the middle of `report`, by pausing its parsers, whose ids it gives."""
    # A first file starts the parsers.
    work.add(ada, ada.create("collections", name="First"), report)
    parsers = descendants(reader.child.pid)
    signal_each(parsers, signal.SIGSTOP)
    try:
        upload = report.send(ada, collection).ok()["id"]
        work.await_stage(ada, upload, "reading")
        time.sleep(0.5)
        require(work.stage(ada, upload) == "reading", "a paused parser read the file")
        yield parsers
    finally:
        signal_each(parsers, signal.SIGCONT)


def descendants(pid: int) -> list[int]:
    found = []
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            found += [int(child) for child in children.read_text().split()]
    return found + [each for child in found for each in descendants(child)]


def signal_each(pids: list[int], which: signal.Signals) -> None:
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, which)


def full_disk(args: argparse.Namespace, dice: random.Random) -> str:
    with installation(args, queues__hold_seconds="1") as site:
        disk = Path(site.settings["home"])
        disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", disk], check=True)
        try:
            return fill_and_free(site, disk / "ballast", dice)
        finally:
            subprocess.run(["umount", "--lazy", disk], check=True)


def fill_and_free(site: Installation, ballast: Path, dice: random.Random) -> str:
    ada, collection = opened(site, "--no-jobs")
    work.allow_notes(ada)
    worker, stored = site.start("worker"), [Report.made_up(dice, 3)]
    work.add(ada, collection, stored[0])
    draft = Draft.approved(ada, collection, stored[0].boats[0], folder=False)
    worker.stop()
    stored += [Report.made_up(dice, 40, 6) for _ in range(3)]
    # Its bytes are far more than its rows, so it can be claimed where it cannot be stored.
    stored[-1] = Report(stored[-1].name, stored[-1].text + "\n" * 2_000_000, stored[-1].boats)
    for report in stored[1:]:
        report.send(ada, collection).ok()

    def leave_free(size: int) -> None:
        with suppress(OSError), ballast.open("ab", buffering=0) as file:
            while True:
                file.write(bytes(1 << 20))
        os.truncate(ballast, ballast.stat().st_size - size)

    leave_free(1_000_000)
    site.start("worker")
    refused = 0
    # With a little room, the disk fills at another write each time.
    for room in [0, *(dice.randrange(400_000) for _ in range(12)), 0]:
        leave_free(room)
        report = Report.made_up(dice, 40, 6)
        reply = report.send(ada, collection)
        require(reply.status in (202, 507), reply)
        stored += [report] * (reply.status == 202)
        refused += reply.status == 507
        require(draft.commit(ada).status in (200, 507), "a commit got no clear refusal")
        ada.call(f"collections/{collection}/sources").ok()
        time.sleep(0.5)
    require(refused and "the disk is full" in site.log(), "the disk never filled")
    # It stays full for longer than an upload's ten attempts would last.
    earlier = site.log().count("will be tried again")

    def has_kept_failing() -> bool:
        leave_free(1_000_000)
        time.sleep(0.5)
        return site.log().count("will be tried again") > earlier + 15

    until(has_kept_failing, "more attempts", 60)
    ballast.unlink()
    work.require_whole(ada, collection, stored)
    require([draft.commit(ada).ok()["id"]] == [it["id"] for it in draft.notes(ada)], "not once")
    return f"{refused} uploads got 507, and all {len(stored)} that got 202 are whole"


def database_restart(args: argparse.Namespace, dice: random.Random) -> str:
    with installation(args) as site:
        assert site.postgres
        port = site.start("serve").port
        site.start("worker")
        with Crowd(site, port, dice) as crowd:
            for mode in ("immediate", "fast", "immediate"):
                crowd.await_progress()
                site.postgres.stop(mode)
                reply = crowd.operator.call("me")
                require(reply.status == 503 and reply.retry_after, reply)
                site.postgres.start()
            crowd.await_progress()
        require(all(each.child.poll() is None for each in site.processes), "a process ended")
        return crowd.require_nothing_lost(may_meet={503})


def dead_replica(args: argparse.Namespace, dice: random.Random) -> str:
    with installation(args, encoders="off") as site:
        ada, collection = opened(site, "--no-jobs")
        doomed, report = site.start("serve"), Report.made_up(dice, 20)
        with caught_reading(doomed, ada.at(doomed.port), collection, report):
            doomed.child.kill()
        site.start("worker")
        work.require_whole(ada, collection, [report])
        return "a worker took its job over"


def frozen_worker(args: argparse.Namespace, dice: random.Random) -> str:
    with installation(args, encoders="off") as site:
        ada, collection = opened(site, "--no-jobs")
        frozen, older = site.start("worker"), Report.made_up(dice, 20)
        with caught_reading(frozen, ada, collection, older):
            frozen.child.send_signal(signal.SIGSTOP)
        site.start("worker")
        newer = Report(older.name, "The ferry is sold.", ("ferry",))
        work.add(ada, collection, newer)
        frozen.child.send_signal(signal.SIGCONT)
        time.sleep(2)
        frozen.stop()
        (source,) = ada.items(f"collections/{collection}/sources")
        work.require_stored(ada, source, newer, revisions=2)
        return "waking up, it did not put its old file over a newer one"


def killed_parser(args: argparse.Namespace, dice: random.Random) -> str:
    with installation(args, encoders="off") as site:
        ada, collection = opened(site, "--no-jobs")
        worker, report = site.start("worker"), Report.made_up(dice, 20)
        with caught_reading(worker, ada, collection, report) as parsers:
            signal_each(parsers, signal.SIGKILL)
        work.require_whole(ada, collection, [report])
        require("the parser crashed" in site.log(), "the kill met no parser at work")
        return "its file was read again"


def stopped_worker(args: argparse.Namespace, dice: random.Random) -> str:
    with installation(args, encoders="off", queues__hold_seconds="3600") as site:
        ada, collection = opened(site, "--no-jobs")
        leaving, report = site.start("worker"), Report.made_up(dice, 20)
        with caught_reading(leaving, ada, collection, report):
            leaving.child.terminate()
            site.start("worker")
            work.require_whole(ada, collection, [report])
        require(leaving.child.wait(60) == 0, "it did not stop cleanly")
        return "it gave its job back"


def hanging_provider(args: argparse.Namespace, dice: random.Random) -> str:
    settings = {"model_timeout": "3", "server__answers_at_once_for_a_user": "8", "encoders": "off"}
    with installation(args, **settings) as site, ThreadPoolExecutor(8) as pool:
        ada, collection = opened(site)
        report = Report.made_up(dice, 3)
        work.add(ada, collection, report)
        asked, model = work.question(collection, report.boats[0], 1), site.model
        for model.hangs in ("silently", "with keep-alives", "in mid-sentence"):
            replies = [pool.submit(ada.call, "ask", asked, stream=True) for _ in range(8)]
            until(lambda: model.calls, "the model to be called")
            work.add(ada, collection, Report.made_up(dice, 1))
            for reply in replies:
                answer = reply.result().event("answer")
                require(answer and report.boats[0] in answer["answer"], reply.result())
                require("model" in [notice["kind"] for notice in answer["notices"]], answer)
            until(lambda: not model.calls, "the calls to be dropped")
        model.hangs = None
        require(work.is_own_answer(ada.call("ask", asked, stream=True), 1), "it did not recover")
        return "each question got its quotes and a notice, and each call was dropped"


def power_cut(args: argparse.Namespace, dice: random.Random) -> str:
    """What is not synced before the reply would be lost, so this reads the system calls."""
    with installation(args, encoders="off") as site:
        trace = site.folder / "trace"
        strace = ("strace", "-DfyI1", "-e", "trace=fsync,fdatasync,writev", "-o", str(trace))
        ada = site.user("ada").at(site.start("serve", "--no-jobs", under=strace).port)
        work.allow_notes(ada)
        collection, report = ada.create("collections", name="Reports"), Report.made_up(dice, 3)
        journal = [] if site.postgres else [r"\.db-wal$"]

        def require_synced(action: Callable[[], object], *in_order: str) -> None:
            time.sleep(0.2)
            start = trace.stat().st_size
            action()
            until(lambda: b"HTTP/1.1 20" in trace.read_bytes()[start:], "the reply in the trace")
            before_the_reply = trace.read_bytes()[start:].decode().split("HTTP/1.1 20")[0]
            synced = re.findall(r"sync\(\d+<([^>]*)>", before_the_reply)
            rest = iter(synced)
            for wanted in in_order:
                require(any(re.search(wanted, path) for path in rest), f"{wanted} in {synced}")

        a_file, its_folder = r"/files/[^/]+/.+", r"/files/[^/]+$"
        require_synced(lambda: report.send(ada, collection).ok(), a_file, its_folder, *journal)
        site.start("worker")
        work.require_whole(ada, collection, [report])
        note = Draft.approved(ada, collection, report.boats[0], folder=False)
        require_synced(lambda: note.commit(ada).ok(), a_file, its_folder, *journal)
        filed = Draft.approved(ada, collection, report.boats[0], folder=True)
        in_a_folder = ("/notes$", f"/{filed.notebook}/.+", f"/{filed.notebook}$")
        require_synced(lambda: filed.commit(ada).ok(), *journal, *in_a_folder, *journal)
        chat = f"chats/{ada.create('chats')}/messages"
        asked = work.question(collection, report.boats[0], 1)
        require_synced(lambda: ada.call(chat, asked).ok(), *journal)
        return "an upload, a note and a message are synced before their replies"


OUTAGES = [full_disk, database_restart, dead_replica, frozen_worker, killed_parser]
OUTAGES += [stopped_worker, hanging_provider, power_cut]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=[outage.__name__ for outage in OUTAGES])
    parser.add_argument(IN_A_NAMESPACE, action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    for outage in OUTAGES:
        name = outage.__name__
        if args.only and name not in args.only:
            continue
        if outage is (full_disk if args.postgres else database_restart):
            print(f"{name}: runs {'without' if args.postgres else 'with'} --postgres")
        elif outage is full_disk and not args.in_a_namespace:
            # The small disk is mounted where nothing else sees it.
            again = [__file__, args.binary, f"--seed={args.seed}", "--only", name, IN_A_NAMESPACE]
            unshare = ["unshare", "--map-root-user", "--mount", sys.executable]
            subprocess.run([*unshare, *again], check=True)
        else:
            print(f"{name}: {outage(args, random.Random(args.seed))}", flush=True)


if __name__ == "__main__":
    main()
