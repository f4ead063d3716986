"""Sets values in Kubernetes YAML through `# kpt-set:` comments.

>>> import krm_setters
>>> krm_setters.apply("tag: old # kpt-set: ${tag}", {"tag": "1.10"}).text
'tag: "1.10" # kpt-set: ${tag}'
"""

__version__ = "0.2.0"
__all__ = ["FolderResult", "Report", "TextResult", "apply", "apply_folder"]

TYPE_CHECKING = False  # Spelt out, since importing `typing` for it would cost more than all else here.
if TYPE_CHECKING:
    from krm_setters.api import FolderResult, Report, TextResult, apply, apply_folder
else:

    def __getattr__(name):
        """Loads the API on first use."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from krm_setters import api

        return getattr(api, name)
