"""Where the time of one function run goes. A tracing profiler would inflate the Python beside libyaml's C."""

import gc
import time
from collections import deque
from collections.abc import Callable

from yaml._yaml import CParser

from benchmarks.inputs import stream
from benchmarks.timing import MB, Bench, Rows
from krm_setters.engine.collect import Given
from krm_setters.hosts.envelope import open_envelope
from krm_setters.hosts.function import respond
from krm_setters.operations.apply import apply
from krm_setters.places import Source
from krm_setters.setters.config import read_config
from krm_setters.yaml.nodes import parse


def profile(bench: Bench) -> Rows:
    found = _phases(stream(10 * MB), bench.repeats)
    for name, seconds in found.items():
        yield name, f"{seconds:.2f}", f"{seconds / sum(found.values()):.0%}"


def _phases(text: str, repeats: int) -> dict[str, float]:
    """In seconds. Each stage includes the one before it, so a phase is the difference of two best times."""
    source = Source("", text)
    items = [item.text for item in open_envelope(source).items]

    def applied() -> object:
        envelope = open_envelope(source)
        config = envelope.config()
        assert config
        return apply(envelope.snapshot, Given(config=read_config(config)))

    stages: dict[str, Callable[[], object]] = {
        "libyaml parses, in C": lambda: [CParser(item).raw_parse() for item in items],
        "PyYAML makes an object of each event": lambda: [deque(iter(CParser(i).get_event, None), 0) for i in items],
        "Events become trees": lambda: [deque(parse(item), 0) for item in items],
        "Markers find their fields and resources": lambda: open_envelope(source),
        "Values are typed and spliced in": applied,
        "Results are spelt": lambda: "".join(respond(open_envelope(source), Given())[0]),
    }
    rounds = [[_seconds(stage) for stage in stages.values()] for _ in range(repeats)]
    best = [min(times) for times in zip(*rounds, strict=True)]
    return {name: total - before for name, total, before in zip(stages, best, [0.0, *best], strict=False)}


def _seconds(stage: Callable[[], object]) -> float:
    gc.collect()
    gc.disable()
    start = time.perf_counter()
    kept = stage()  # The program exits without freeing what it made.
    seconds = time.perf_counter() - start
    del kept
    gc.enable()
    return seconds
