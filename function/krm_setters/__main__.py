"""The entry point."""

import gc


def start() -> None:
    # Trees have no cycles, and the process is short: the collector would only walk live objects, the imports' too.
    gc.disable()
    from krm_setters.cli.main import run

    run()


if __name__ == "__main__":
    start()
