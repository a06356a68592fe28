"""Learn topics that last, edit them, and write them to an index.

The topics are kept in a file. Their ids and labels stay the same from week to week, so they can be counted."""

import argparse
from pathlib import Path

from es_cluster.cli import flags, topics_learn, topics_tag
from es_cluster.cli.terminal import Exit, Stop, counted, print_json, say
from es_cluster.saved import editing, file

EXAMPLES = """
    es-cluster topics learn support.json --upstream http://localhost:9200 --index inbox
    es-cluster topics show support.json
    es-cluster topics rename support.json 3 "Late deliveries"
    es-cluster topics merge support.json 3 7
    es-cluster topics update support.json --upstream http://localhost:9200 --index inbox --from now-7d
    es-cluster topics tag support.json --upstream http://localhost:9200 --index inbox --field topic
"""


def declare(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", dest="action")

    def add(name: str, description: str) -> argparse.ArgumentParser:
        example = next(line for line in EXAMPLES.splitlines() if f" topics {name} " in line)
        action = flags.add_command(actions, name, description, example)
        action.add_argument("topics", type=Path, metavar="FILE", help="The file of topics, such as support.json.")
        return action

    topics_learn.declare(add("learn", "Learn topics from an index or a file of documents."), first_time=True)
    topics_learn.declare(add("update", "Add the subjects that are new. Old topics stay as they are."), first_time=False)
    add("show", "List the topics.").add_argument("--json", action="store_true", help="Print them as JSON.")
    rename = add("rename", "Give a topic another label.")
    rename.add_argument("topic", metavar="TOPIC", help="Its id or its label.")
    rename.add_argument("label", metavar="LABEL", help="The new label.")
    merge = add("merge", "Make one topic of several. It keeps the first one's id and label.")
    merge.add_argument("merged", nargs="+", metavar="TOPIC", help="Two or more ids or labels.")
    merge.add_argument("--label", help="Another label for the merged topic.")
    topics_tag.declare(add("tag", topics_tag.__doc__ or ""))


def run(args: argparse.Namespace) -> Exit:
    if not args.action:
        raise Stop("give an action: learn, update, show, rename, merge or tag")
    actions = {"learn": topics_learn.run, "update": topics_learn.run, "show": _show, "tag": topics_tag.run}
    try:
        return actions.get(args.action, _edit)(args)
    except file.TopicsError as error:
        raise Stop(str(error)) from None


def _show(args: argparse.Namespace) -> Exit:
    saved = file.read(args.topics)
    if args.json:
        names = ("id", "label", "size", "terms", "named_by", "merged")
        print_json([{name: getattr(topic, name) for name in names} for topic in saved.topics])
        return Exit.DONE
    topics_learn.list_topics(saved.topics)
    reading = f"with the encoder {saved.encoder.name}" if saved.encoder else "with no encoder"
    say(f"{counted(len(saved.topics), 'topic')} from {counted(saved.documents, 'document')}, {reading}.")
    return Exit.DONE


def _edit(args: argparse.Namespace) -> Exit:
    old = file.read(args.topics)
    if args.action == "rename":
        first, new = args.topic, editing.rename(old, args.topic, args.label)
    else:
        first, new = args.merged[0], editing.merge(old, args.merged, args.label)
    file.write(new, args.topics)
    topics_learn.list_topics([topic for topic in new.topics if topic.id == editing.find(old, first).id])
    return Exit.DONE
