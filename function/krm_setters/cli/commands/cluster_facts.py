from argparse import ArgumentParser
from functools import partial

from krm_setters.cli import options
from krm_setters.cli.call import Call
from krm_setters.cli.commands import Command
from krm_setters.hosts.kubectl import cluster_apis, cluster_version
from krm_setters.operations.cluster_facts import store_facts


def _add_arguments(parser: ArgumentParser) -> None:
    options.add_path(parser, takes_file=False)
    parser.add_argument("--context", help="the kubeconfig context to ask")
    options.add_dry_run(parser)


def _run(call: Call) -> int:
    context = call.options.context
    return call.change(partial(store_facts, version=cluster_version(context), apis=cluster_apis(context)))


COMMAND = Command(
    "store a cluster's version and APIs in the package", "cluster-facts . --context staging", _add_arguments, _run
)
