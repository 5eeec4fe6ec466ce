"""How many of a site's later links are suggested, with a prior that never saw the site."""

import argparse
import tempfile
from pathlib import Path
from statistics import fmean

from threadpoolctl import threadpool_limits

from benchmarks.history.figures import Column, measured, recalls
from benchmarks.history.lessons import lessons_of
from benchmarks.history.prior import in_place_of_the_shipped, learn_prior, write_prior
from benchmarks.history.served import served_rankings
from benchmarks.history.sites import Site
from benchmarks.tables import print_table
from linkwise.ranking.suggest.prior import PRIOR_FILE
from linkwise.settings import Settings
from linkwise_worker.fitting.fitter import start_fitter


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.history", description=__doc__)
    parser.add_argument("sites", type=Path, help="the folder of NAME.tar.gz and NAME.jsonl")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--write", action="store_true", help="remake the shipped prior from them all")
    mode.add_argument("--served", action="store_true", help="ask a service, with the shipped prior")
    arguments = parser.parse_args()
    archives = sorted(arguments.sites.glob("*.tar.gz"))
    if len(archives) < (1 if arguments.served else 2):
        raise SystemExit(f"{arguments.sites} has too few sites. docs/benchmarks.md has the format.")
    if arguments.served:
        found = map(served_rankings, archives)
        print_columns({site.name: recalls(site, own) for site, own in found})
        return
    sites = [Site.read(archive) for archive in archives]
    with threadpool_limits(1):
        if arguments.write:
            write_prior(learn_prior([lessons_of(site) for site in sites]), PRIOR_FILE)
        else:
            print_columns(_each_left_out(sites))


def _each_left_out(sites: list[Site]) -> dict[str, Column]:
    lessons, columns = {site.name: lessons_of(site) for site in sites}, {}
    with (
        tempfile.TemporaryDirectory() as scratch,
        start_fitter(Settings(), Path(scratch)) as fitter,
    ):
        for site in sites:
            others = [own for name, own in lessons.items() if name != site.name]
            with in_place_of_the_shipped(learn_prior(others)):
                columns[site.name], _ = measured(site, fitter)
    return columns


def print_columns(columns: dict[str, Column]) -> None:
    def row(label: str) -> list[str]:
        cells = [column[label] for column in columns.values()]
        numbers = [cell for cell in cells if not isinstance(cell, str)]
        cells.append(fmean(numbers) if numbers else "")
        return [label, *(cell if isinstance(cell, str) else f"{cell:.3f}" for cell in cells)]

    header = ["", *(f"`{name}`" for name in columns), "Mean"]
    print_table("Recall@10 of later links", header, map(row, next(iter(columns.values()))))


if __name__ == "__main__":
    main()
