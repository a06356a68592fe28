"""Make a dashboard for Kibana or OpenSearch Dashboards.

Its panels show clusters once that product's Elasticsearch address is the proxy's."""

import argparse
from typing import TYPE_CHECKING

from es_cluster.cli import flags, question, upstream
from es_cluster.cli.terminal import Exit, Stop, complain, counted, print_data, progress, say
from es_cluster.kibana.targets import TARGETS

if TYPE_CHECKING:
    from es_cluster.kibana.dashboard import Dashboard

_EXPORT = "es-cluster kibana export --index news --time-field date > dashboard.ndjson"
_INSTALL = """es-cluster kibana install --index news --url http://localhost:5601 --user elastic
es-cluster kibana install --index "logs-*" --url https://osd:5601 --target opensearch-dashboards --tenant global"""
EXAMPLES = f"{_EXPORT}\n{_INSTALL}"


def declare(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    export = flags.add_command(actions, "export", "Print the dashboard as NDJSON, for Saved Objects > Import.", _EXPORT)
    install = flags.add_command(actions, "install", "Put the dashboard on a server.", _INSTALL)
    for action in (export, install):
        add = action.add_argument
        add("--index", required=True, metavar="NAME", help="The index, alias or pattern that the panels read.")
        add("--target", choices=TARGETS, default="kibana", help="Default: kibana.")
        add("--time-field", metavar="FIELD", help="The field that the time picker limits, and that dates events.")
        add("--title-field", default="title", metavar="FIELD", help="Names a hit in the panels. Default: title.")
        add("--topic-field", metavar="FIELD", help="A keyword field of topic labels, or _topic, to chart over time.")
        add("--fields", metavar="A,B", help="Where text is read, such as title^2,text. Default: found.")
        add("--context", metavar="WORDS", help="Group along these words, unless the analyst sets others.")
        question.declare_options(action)
        action.set_defaults(expand=True)  # for the suggested terms
    server = install.add_argument_group("the server")
    add = server.add_argument
    add("--url", required=True, help="Of Kibana or OpenSearch Dashboards, with any base path.")
    add("--space", metavar="ID", help="The Kibana space. Default: the default one.")
    add("--tenant", metavar="NAME", help="The OpenSearch Dashboards tenant.")
    add(
        "--replace",
        action="store_true",
        help="Overwrite the dashboard and panels of an earlier install, edits included.",
    )
    upstream.declare_login(server)
    add("--ca", metavar="FILE", help="PEM authority that signed the server. Default: the system's.")
    add("--insecure", action="store_true", help="Do not verify the server's certificate.")


def run(args: argparse.Namespace) -> Exit:
    from es_cluster.kibana.dashboard import USUAL_TIME_FIELDS, Dashboard
    from es_cluster.kibana.saved_objects import ndjson, saved_objects
    from es_cluster.search.facet import FIELD

    options, expansion = question.read_options(args)
    dashboard = Dashboard(
        index=args.index,
        target=TARGETS[args.target],
        time_field=args.time_field,
        title_field=args.title_field,
        topic_field=args.topic_field,
        options=options,
        expansion=expansion or {},
    )
    if args.action == "export":
        print_data(ndjson(saved_objects(dashboard)))
    else:
        dashboard = _install(dashboard, args)
    if not dashboard.time_field:
        usual = " or ".join(USUAL_TIME_FIELDS)
        complain(
            "note",
            'without --time-field, "What changed" and "Topics over time" are left out. '
            f"The time picker limits the panels by {usual}, and does not limit the document table.",
        )
    elif dashboard.topic_field == FIELD and args.target != "kibana":
        complain("note", f'"Topics over time" needs {FIELD} in the advanced setting metaFields')
    return Exit.DONE


def _install(dashboard: "Dashboard", args: argparse.Namespace) -> "Dashboard":
    """Returns the dashboard as it was installed, with the fields that were found on the server."""
    import asyncio

    from es_cluster.kibana.install import install
    from es_cluster.kibana.server import Address, InstallError, NoAccess, WrongAddress

    address = Address(
        url=upstream.with_login(args.url, args.user),
        api_key=upstream.api_key(),
        space=args.space,
        tenant=args.tenant,
        ca_certs=args.ca,
        verify_certs=not args.insecure,
    )
    try:
        with progress("Installing"):
            installed = asyncio.run(install(dashboard, address, replace_own=args.replace))
    except InstallError as error:
        code = {NoAccess: Exit.NO_UPSTREAM, WrongAddress: Exit.WRONG_INPUT}.get(type(error), Exit.FAILED)
        raise Stop(str(error), code) from None
    say(f"Wrote {counted(installed.written, 'saved object')}." if installed.written else "It was installed already.")
    say("Dashboard: ", (installed.link, "bold cyan"))
    for note in installed.notes:
        complain("note", note)
    return installed.dashboard
