"""Puts one replica under load: many streams at once, a flood, a huge upload, and a long soak."""

import argparse
import random
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import work
from rig import Caller, Installation, Process, Reply, arguments, installation, require, until
from work import Report


class Office:
    """A replica whose users share one collection."""

    def __init__(self, site: Installation, dice: random.Random, users: int) -> None:
        self.server: Process = site.start("serve")
        self.users = [site.user(f"user{number}").at(self.server.port) for number in range(users)]
        owner, self.collection = self.users[0], self.users[0].create("collections", name="Reports")
        for number in range(1, users):
            member = {"email": f"user{number}@example.com", "role": "reader"}
            owner.call(f"collections/{self.collection}/members", member, "PUT").ok()
        reports = [Report.made_up(dice, 5, 5) for _ in range(10)]
        for report in reports:
            work.add(owner, self.collection, report)
        self.boats = [boat for report in reports for boat in report.boats]

    def ask(self, user: Caller, ticket: int, path: str = "ask", stream: bool = True) -> Reply:
        boat = self.boats[ticket % len(self.boats)]
        return user.call(path, work.question(self.collection, boat, ticket), stream=stream)

    def seconds_to_answer(self, user: Caller) -> float:
        start = time.perf_counter()
        require(work.is_own_answer(reply := self.ask(user, 7), 7), reply)
        return time.perf_counter() - start


def streams(args: argparse.Namespace, dice: random.Random) -> str:
    """The model ends no reply until it has every call, so that all streams are open at once."""
    count = args.streams
    with installation(args, queues__wait_seconds="280") as site, ThreadPoolExecutor(count) as pool:
        office = Office(site, dice, 10)
        site.model.may_finish.clear()
        start = time.perf_counter()
        replies = [pool.submit(office.ask, office.users[it % 10], it) for it in range(count)]
        try:
            calls = site.model.calls
            until(lambda: len(calls) == count or any(it.done() for it in replies), "all calls", 280)
            at_once = len(calls)
        finally:
            site.model.may_finish.set()
        for ticket, reply in enumerate(replies):
            require(work.is_own_answer(reply.result(), ticket), reply.result())
        require(at_once == count, f"only {at_once} were open at once")
        seconds, server = time.perf_counter() - start, office.server
        return (
            f"{count} at once, all whole and none crossed, in {seconds:.1f} s; "
            f"{server.cpu_seconds():.1f} s CPU, {server.mebibytes('VmHWM'):.0f} MiB at the peak"
        )


def flood(args: argparse.Namespace, dice: random.Random) -> str:
    with installation(args) as site, ThreadPoolExecutor(200) as pool:
        office = Office(site, dice, 2)
        flooder, other = office.users
        alone = min(office.seconds_to_answer(other) for _ in range(3))
        replies = [pool.submit(office.ask, flooder, it, stream=False) for it in range(200)]
        until(lambda: any(it.done() and it.result().status == 429 for it in replies), "a refusal")
        beside = office.seconds_to_answer(other)
        overtaken = sum(not reply.done() for reply in replies)
        statuses = Counter(reply.result().status for reply in replies)
        require(set(statuses) <= {200, 429, 503}, statuses)
        require(all(it.result().retry_after for it in replies if it.result().status > 200), "when?")
        require(overtaken > 20, f"the other user's question overtook only {overtaken}")
        return (
            f"{dict(statuses)}; another user's question overtook {overtaken} of them, "
            f"and took {beside:.2f} s against {alone:.2f} s alone"
        )


def overload(args: argparse.Namespace, dice: random.Random) -> str:
    """Each bound in turn is passed, and gives its refusal."""
    settings = {"server__answers_at_once": "60", "server__answers_at_once_for_a_user": "40"}
    settings |= {"queues__uploads": "5", "queues__uploads_for_a_user": "3"}
    with installation(args, **settings) as site, ThreadPoolExecutor(60) as pool:
        office = Office(site, dice, 3)
        ada, bo, cy = office.users
        site.model.may_finish.clear()
        held = [pool.submit(office.ask, user, 1) for user in [ada] * 40 + [bo] * 20]
        until(lambda: len(site.model.calls) == 60, "the room to fill")
        refusals = [office.ask(ada, 1), office.ask(cy, 1)]
        site.model.may_finish.set()
        require(all(work.is_own_answer(reply.result(), 1) for reply in held), "an answer failed")

        office.server.stop()
        site.settings["queues__wait_seconds"] = "0"
        site.start("serve", "--no-jobs", port=office.server.port)
        for user, room in ((ada, 3), (bo, 2)):
            collection = user.create("collections", name="More")
            for _ in range(room):
                Report.made_up(dice, 1).send(user, collection).ok()
            refusals.append(Report.made_up(dice, 1).send(user, collection))
        waited = pool.map(lambda it: office.ask(cy, it, stream=False), range(40))
        refusals.append(max(waited, key=lambda reply: reply.status))
        require([it.status for it in refusals] == [429, 503, 429, 503, 503], refusals)
        require(all(it.retry_after for it in refusals), refusals)
        return "429 past a user's share of answers and uploads, 503 past the server's or the wait"


def huge_upload(args: argparse.Namespace, dice: random.Random) -> str:
    with installation(args) as site:
        office = Office(site, dice, 2)
        hoarder, other = office.users
        alone = min(office.seconds_to_answer(other) for _ in range(3))
        hoard = hoarder.create("collections", name="Hoard")
        reports = [Report.made_up(dice, 4000, 6) for _ in range(6)]
        reports += [Report.made_up(dice, 20, 6) for _ in range(100)]
        with ThreadPoolExecutor(8) as pool:
            first, *_ = pool.map(lambda it: it.send(hoarder, hoard).ok()["id"], reports)
        own, waits = other.create("collections", name="Own"), []
        for stage in ("reading", "indexing"):
            work.await_stage(hoarder, first, stage, "indexing")
            start = time.perf_counter()
            work.add(other, own, Report.made_up(dice, 3))
            waits.append(time.perf_counter() - start)
        beside = max(office.seconds_to_answer(other) for _ in range(3))
        left = sum(it["stage"] != "ready" for it in hoarder.items(f"collections/{hoard}/uploads"))
        require(work.stage(hoarder, first) != "ready", "the other user waited for the huge file")
        return (
            f"with {left} of {len(reports)} files unfinished, another user's was ready in "
            f"{max(waits):.1f} s, their question in {beside:.2f} s against {alone:.2f} s alone"
        )


def soak(args: argparse.Namespace, dice: random.Random) -> str:
    """Each turn is a question and a chat message. Now and then a file comes and goes."""
    with installation(args) as site, ThreadPoolExecutor(4) as pool:
        office, series = Office(site, dice, 4), list[float]()
        chats = [f"chats/{user.create('chats')}/messages" for user in office.users]

        def turn(number: int) -> None:
            user = office.users[number % 4]
            require(work.is_own_answer(reply := office.ask(user, number), number), reply)
            office.ask(user, number, chats[number % 4], stream=False).ok()
            if number % 5 == 0:
                collection = user.create("collections", name="Passing")
                work.add(user, collection, Report.made_up(random.Random(number), 10, 5))
                user.call(f"collections/{collection}", method="DELETE").ok()

        start, turns = time.monotonic(), []
        for number in range(int(args.minutes * 60 * args.rate)):
            time.sleep(max(0, start + number / args.rate - time.monotonic()))
            turns.append(pool.submit(turn, number))
            series.append(office.server.mebibytes("VmRSS"))
        for each in turns:
            each.result()
    step = len(series) / 15
    medians = [
        statistics.median(series[int(it * step) : int(it * step + step)]) for it in range(15)
    ]
    shown = " ".join(f"{median:.0f}" for median in medians)
    # The first third is for caches to fill.
    require(statistics.median(medians[10:]) < 1.1 * statistics.median(medians[5:10]), shown)
    return f"{2 * len(turns)} answers in {args.minutes:g} minutes; MiB by fifteenths: {shown}"


LOADS = [streams, flood, overload, huge_upload, soak]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=[load.__name__ for load in LOADS])
    parser.add_argument("--streams", type=int, default=500)
    parser.add_argument("--minutes", type=float, default=0, help="of the soak, which needs some")
    parser.add_argument("--rate", type=float, default=1, help="the soak's turns a second")
    args = parser.parse_args()
    for load in LOADS:
        if (not args.only or load.__name__ in args.only) and (load is not soak or args.minutes):
            print(f"{load.__name__}: {load(args, random.Random(args.seed))}", flush=True)


if __name__ == "__main__":
    main()
