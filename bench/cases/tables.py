"""From a file to a grouped sum, whole process, beside pandas. The data is generated."""

import csv
import json
import random
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import openpyxl

import targets
from harness import Cost, Setup, compare, measure

HEADER = ("order_id", "date", "region", "product", "customer", "quantity", "amount")
REGIONS = ("North", "South", "East", "West", "Central", "Overseas")
QUERY = "SELECT region, sum(amount) FROM sales GROUP BY region"
PANDAS = """
import sys, pandas
path, engine = sys.argv[1:]
frame = (pandas.read_csv if path.endswith(".csv") else pandas.read_excel)(path, engine=engine)
print(frame.groupby("region")["amount"].sum().to_json())
"""

Order = tuple[int, date, str, str, str, int, float]


def orders(count: int) -> Iterator[Order]:
    dice = random.Random(1)
    for number in range(1, count + 1):
        region, cents = dice.choice(REGIONS), dice.randrange(100, 500_000)
        day = date(2023, 1, 1) + timedelta(dice.randrange(730))
        product, customer = f"Product {dice.randrange(200)}", f"Customer {dice.randrange(5000)}"
        yield number, day, region, product, customer, dice.randrange(1, 20), cents / 100


def write(count: int, path: Path) -> None:
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(HEADER)
            writer.writerows(orders(count))
    else:
        workbook = openpyxl.Workbook(write_only=True)
        sheet = workbook.create_sheet("Sales")
        sheet.append(HEADER)
        for row in orders(count):
            sheet.append(row)
        workbook.save(path)


def exact_totals(count: int) -> dict[str, float]:
    cents: Counter[str] = Counter()
    for _, _, region, *_, amount in orders(count):
        cents[region] += round(amount * 100)
    return {region: total / 100 for region, total in cents.items()}


def race(setup: Setup, rows: int, kind: str, engines: list[str]) -> Cost:
    """Reports beside the fastest of pandas' `engines`, and returns the cost of a first query."""
    path = setup.cached(f"{rows}/sales.{kind}", partial(write, rows))
    totals = exact_totals(rows)

    def ours(home: dict[str, str] | None = None) -> Cost:
        cost = measure([setup.binary, "sql", QUERY, path, "--json"], home or setup.fresh_home())
        if dict(json.loads(cost.output)["rows"]) != totals:
            raise RuntimeError("the sums are not exact")
        return cost

    used_home = setup.fresh_home()
    ours(used_home)
    contenders: dict[str, Callable[[], Cost]] = {
        "lazaret sql, the first time": ours,
        "lazaret sql, after that": partial(ours, used_home),
    }
    for engine in engines:
        command = [sys.executable, "-c", PANDAS, str(path), engine]
        contenders[f"pandas ({engine})"] = partial(measure, command)
    work = f"A grouped sum of {rows:,} rows of {kind.upper()}"
    first, later, *peers = compare(work, contenders, setup.rounds)
    engine, peer = min(zip(engines, peers, strict=True), key=lambda pair: pair[1].seconds)
    targets.faster(work, first, f"pandas ({engine})", peer, times=1)
    targets.faster("The same again", later, f"pandas ({engine})", peer, times=2)
    return first


def run(setup: Setup) -> None:
    race(setup, 100_000, "xlsx", ["calamine"])
    usual, tenfold = (race(setup, rows, "csv", ["c", "pyarrow"]) for rows in (100_000, 1_000_000))
    targets.linear("A first query, 100,000 to a million rows", usual, tenfold)
