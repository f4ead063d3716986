import os
from argparse import ArgumentParser
from functools import partial

from krm_setters.cli import options
from krm_setters.cli.call import Call, WrongCall
from krm_setters.cli.commands import Command
from krm_setters.engine.collect import Given
from krm_setters.engine.outcome import Outcome
from krm_setters.hosts.copying import require_free, write_copy
from krm_setters.hosts.directory import Directory
from krm_setters.hosts.folder import parents_winning
from krm_setters.operations.build import build_package, build_stream
from krm_setters.package.snapshot import Snapshot


def _add_arguments(parser: ArgumentParser) -> None:
    options.add_path(parser, takes_stdin=True)
    options.add_values(parser)
    parser.add_argument("--to", metavar="DIR", help="write a copy of the package there, with the values recorded")
    options.add_image(parser)


def _run(call: Call) -> int:
    path, target = call.options.path, call.options.to
    if target is None and call.options.image:
        raise WrongCall("--image needs --to")
    if target is None:
        call.directory.reads_all_json = True
        call.directory.file_names.add("Kustomization")
        call.directory.left_out.update(map(os.path.realpath, call.options.files))
        return call.conclude(call.inspect(partial(_stream, call.directory, call.given, os.path.isdir(path))))
    if not os.path.isdir(path):
        raise WrongCall("--to copies a package, so PATH must be a folder")
    require_free(target, path)
    result = call.inspect(partial(build_package, given=call.given, image=call.options.image))
    if not result.has_errors:
        write_copy(path, target, result.edited)
    return call.conclude(result)


def _stream(directory: Directory, given: Given, is_folder: bool, snapshot: Snapshot) -> Outcome:
    if not is_folder:
        return build_stream(snapshot, given, is_one_file=True)
    directory.require_no_linked_resources()
    outcome = build_stream(snapshot, given, is_one_file=False)
    # A subpackage's own record may put back what its parent has set.
    from_records = {name for field, _, _ in outcome.changes for name in field.pattern.names}
    from_records -= {change.name for change in given.changes}
    outcome.diagnostics += parents_winning(directory.packages_above(), snapshot, sorted(from_records))
    return outcome


COMMAND = Command(
    "print the resources with values applied, or copy the package",
    "build . -f prod.yaml | kubectl apply -f -",
    _add_arguments,
    _run,
)
