"""From a file to a grouped sum, whole process, beside pandas. The data is generated."""

import csv
import json
import random
import sys
from collections import Counter
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import openpyxl

from harness import Cost, Setup, compare, measure

HEADER = ("order_id", "date", "region", "product", "customer", "quantity", "amount")
REGIONS = ("North", "South", "East", "West", "Central", "Overseas")
QUERY = "SELECT region, sum(amount) FROM sales GROUP BY region"
PANDAS = """
import sys, pandas
path, engine = sys.argv[1:]
frame = pandas.read_csv(path) if engine == "csv" else pandas.read_excel(path, engine=engine)
print(frame.groupby("region")["amount"].sum().to_json())
"""

Order = tuple[int, date, str, str, str, int, float]


def write(path: Path, count: int) -> dict[str, float]:
    """Writes `count` orders, and returns each region's exact total."""
    dice = random.Random(1)
    cents: Counter[str] = Counter()

    def order(number: int) -> Order:
        region, amount = dice.choice(REGIONS), dice.randrange(100, 500_000)
        cents[region] += amount
        day = date(2023, 1, 1) + timedelta(dice.randrange(730))
        product, customer = f"Product {dice.randrange(200)}", f"Customer {dice.randrange(5000)}"
        return number, day, region, product, customer, dice.randrange(1, 20), amount / 100

    rows = map(order, range(1, count + 1))
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(HEADER)
            writer.writerows(rows)
    else:
        workbook = openpyxl.Workbook(write_only=True)
        sheet = workbook.create_sheet("Sales")
        sheet.append(HEADER)
        for row in rows:
            sheet.append(row)
        workbook.save(path)
    return {region: total / 100 for region, total in cents.items()}


def case(setup: Setup, title: str, path: Path, rows: int, engines: list[str]) -> None:
    totals = write(path, rows)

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
    compare(title, contenders, setup.rounds)


def run(setup: Setup) -> None:
    workbook, text = setup.scratch / "sales.xlsx", setup.scratch / "sales.csv"
    case(
        setup,
        "A grouped sum of a 100,000-row workbook",
        workbook,
        100_000,
        ["calamine", "openpyxl"],
    )
    case(setup, "A grouped sum of a million-row CSV file", text, 1_000_000, ["csv"])
