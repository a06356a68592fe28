"""How often `baseline` finds what changed between two weeks of banking77, and how often it cries wolf.

A week has about 2,000 messages. In the second, three subjects are new and two have grown fivefold, each to 50 messages.
A subject is found if it is the commonest one in a cluster marked new or growing. Any other cluster that is not marked
steady is a false alarm. With --upstream the weeks are indexed and searched; without, the library compares them.
"""

import argparse
import gzip
import json
import random
from collections import Counter, defaultdict
from pathlib import Path

import es_cluster
from tests.support.fixtures import indices
from tests.support.http import ok

WEEK, PLANTED, BEFORE = 2_000, 50, 10
DAYS = ("2024-03-04", "2024-03-11")
SECOND_WEEK = {"range": {"date": {"gte": "2024-03-08", "lt": "2024-03-15"}}}


def draw_weeks(by_subject, seed, changed):
    """Two lists of messages, and what happened to each subject that changed."""
    dice = random.Random(seed)
    chosen = dice.sample(sorted(by_subject), 5) if changed else []
    truth = dict(zip(chosen, ["new"] * 3 + ["growing"] * 2, strict=False))
    weeks = [[], []]
    for subject, change in truth.items():
        messages = dice.sample(by_subject[subject], PLANTED + BEFORE)
        weeks[0] += messages[PLANTED:] if change == "growing" else []
        weeks[1] += messages[:PLANTED]
    others = [one for subject, messages in by_subject.items() if subject not in truth for one in messages]
    dice.shuffle(others)
    for week in weeks:
        week += [others.pop() for _ in range(WEEK - len(week))]
        dice.shuffle(week)
    return weeks, truth


def by_library(weeks, options):
    """Each cluster that is not steady: its label, its change, and its messages of the second week."""
    before, now = ([one["text"] for one in week] for week in weeks)
    clusters = es_cluster.cluster(now, baseline=before, **options).clusters
    return [(c.label, c.change, [weeks[1][n] for n in c.members]) for c in clusters if c.change != "steady"]


def by_search(weeks, options, url):
    dated = [{"text": one["text"], "date": day} for week, day in zip(weeks, DAYS, strict=True) for one in week]
    with indices(url) as make:
        index = make(dated)
        reply = es_cluster.Client(url).search(
            index=index, query=SECOND_WEEK, clustering={"baseline": "previous", **options}
        )
        marked = []
        for cluster in reply["ext"]["clustering"]["clusters"]:
            if cluster["change"] != "steady":
                click = {"query": {"bool": {"filter": [SECOND_WEEK, cluster["broad_filter"]]}}, "size": WEEK}
                hits = ok(url, "POST", f"/{index}/_search", click)["hits"]["hits"]
                marked.append((cluster["label"], cluster["change"], [weeks[1][int(hit["_id"]) - WEEK] for hit in hits]))
    return marked


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="DATA_DIR")
    parser.add_argument("--upstream", metavar="URL")
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0, help="The first draw's. The method was tuned on 100 to 111.")
    parser.add_argument("--set", default="banking77")
    parser.add_argument("--options", type=json.loads, default={}, metavar="JSON")
    parser.add_argument("--verbose", action="store_true")
    args = parser.parse_args()
    by_subject = defaultdict(list)
    with gzip.open(args.folder / args.set / "docs.jsonl.gz", "rt") as lines:
        for message in map(json.loads, lines):
            by_subject[message["labels"][0]].append(message)

    for changed in (True, False):
        tally = Counter()
        for seed in range(args.seed, args.seed + args.draws):
            weeks, truth = draw_weeks(by_subject, seed, changed)
            marked = by_search(weeks, args.options, args.upstream) if args.upstream else by_library(weeks, args.options)
            found = {}
            for label, change, messages in marked:
                subjects = Counter(one["labels"][0] for one in messages)
                subject, held = (subjects.most_common(1) or [("", 0)])[0]
                if subject in truth and change != "shrinking":
                    found.setdefault(subject, change)
                else:
                    tally["false alarms"] += 1
                if args.verbose:
                    print(f"{seed} {change:9} {label:45} {held} of {len(messages)}: {subject} ({truth.get(subject)})")
            tally.update(truth[subject] for subject in found)
            tally["rightly named"] += sum(truth[subject] == change for subject, change in found.items())
        alarms = f"{tally['false alarms'] / args.draws:.2f} false alarms a week"
        if changed:
            new, grown = tally["new"], tally["growing"]
            print(
                f"Found {(new + grown) / 5 / args.draws:.0%}: {new} of {3 * args.draws} new, {grown} of "
                f"{2 * args.draws} growing, {tally['rightly named']} with that very mark; {alarms}"
            )
        else:
            print(f"With no change: {alarms}")


if __name__ == "__main__":
    main()
