"""The path of a field, and its one spelling in messages."""

Path = tuple[str | int, ...]


def show_path(path: Path) -> str:
    return "".join(map(_show_step, path)).removeprefix(".")


def _show_step(step: str | int) -> str:
    if isinstance(step, int):
        return f"[{step}]"
    if step.replace("-", "").replace("_", "").isalnum():
        return f".{step}"
    return "['" + step.replace("\\", "\\\\").replace("'", "\\'") + "']"
