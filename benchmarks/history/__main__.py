"""How well a site's later links are suggested, with a prior that never saw the site."""

import argparse
import tempfile
from contextlib import ExitStack
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.history.figures import Marked, summary, trained, untrained
from benchmarks.history.lessons import lessons_of
from benchmarks.history.prior import in_place_of_the_shipped, learn_prior, write_prior
from benchmarks.history.sites import Site
from benchmarks.tables import print_table
from linkwise.ranking.suggest.prior import PRIOR_FILE
from linkwise.settings import Settings
from linkwise_worker.fitting.fitter import start_fitter

_GROUPS = 8


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.history", description=__doc__)
    parser.add_argument("sites", type=Path, help="the folder of NAME.tar.gz and NAME.jsonl")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--write", action="store_true", help="remake the shipped prior from them all")
    mode.add_argument("--train", action="store_true", help="train on each site, and ask again")
    arguments = parser.parse_args()
    sites = [Site.read(archive) for archive in sorted(arguments.sites.glob("*.tar.gz"))]
    if len(sites) < 2:
        raise SystemExit(f"{arguments.sites} has too few sites. docs/benchmarks.md has the format.")
    with threadpool_limits(1):
        if arguments.write:
            write_prior(learn_prior([lessons_of(site) for site in sites]), PRIOR_FILE)
        else:
            _print_rows(_each_left_out(sites, arguments.train))


def _each_left_out(sites: list[Site], with_training: bool) -> dict[str, Marked]:
    lessons, rows = {site.name: lessons_of(site) for site in sites}, {}
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        fitter = with_training and stack.enter_context(start_fitter(Settings(), Path(scratch)))
        for first in range(min(_GROUPS, len(sites))):
            group = {site.name: site for site in sites[first::_GROUPS]}
            others = [own for name, own in lessons.items() if name not in group]
            with in_place_of_the_shipped(learn_prior(others)):
                for name, site in group.items():
                    rows[name] = untrained(site) | (trained(site, fitter) if fitter else {})
    return dict(sorted(rows.items()))


def _print_rows(rows: dict[str, Marked]) -> None:
    columns = list(next(iter(rows.values())))

    def row(label: str, sites: list[Marked]) -> list[str]:
        shares = (summary(sites, column) for column in columns)
        return [label, *("" if share is None else f"{share:.3f}" for share in shares)]

    each = [row(f"`{name}`", [own]) for name, own in rows.items()]
    print_table("Later links", ["", *columns], [*each, row("Mean", list(rows.values()))])


if __name__ == "__main__":
    main()
