from krm_setters.cli.main import run

run()
