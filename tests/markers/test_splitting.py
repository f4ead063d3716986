"""Patterns with a value missing."""

import pytest

from tests.support import cli, codes, config_map, filtered, pipeline

IMAGE, NAME = " # kpt-set: ${image}:${tag}\n", " # kpt-set: ${team}-${app}\n"


@pytest.mark.parametrize(
    ("text", "argument", "new"),
    [
        ("k: host:5000/web:1" + IMAGE, "tag=2", "k: host:5000/web:2"),
        ("k: host:5000/web:1" + IMAGE, "image=a", "k: a:1"),
        ("k: web:1@sha256:0a" + IMAGE, "image=a", "k: a:1@sha256:0a"),
        ("k: ${A:=x-y} # kpt-set: ${A:=${app}-y}\n", "app=z", "k: ${A:=z-y}"),
        ("k: x.${B} # kpt-set: ${app}.$${B}\n", "app=z", "k: z.${B}"),
        ("k: $1 # kpt-set: $$${price}\n", "price=2", "k: $2"),
        ("k: red-web-shop" + NAME + "j: web-shop # kpt-set: ${app}\n", "team=blue", "k: blue-web-shop"),
        ("k: red-web-shop" + NAME + "j: red-web # kpt-set: ${team}\n", "team=blue", "k: blue-shop"),
        ("k: a-b" + NAME, "team=${app}", "k: ${app}-b"),
    ],
)
def test_the_other_setters_keep_their_text(text, argument, new):
    assert filtered(text, argument).out.startswith(new + " #")


@pytest.mark.parametrize(
    ("text", "argument", "missing"),
    [
        ("k: red-web-shop" + NAME, "team=blue", "app"),
        ("k: red-web-shop" + NAME + "j: stale # kpt-set: ${app}\n", "team=blue", "app"),
        ("k: red-web-shop" + NAME, "team=red", "app"),
        ("k: red-web" + NAME, "team=red-eu", "app"),
        ("k: web@sha256:0a" + IMAGE, "tag=2", "image"),
        ("k: host:5000/web" + IMAGE, "tag=2", "image"),
        ("k: " + "a-" * 2000 + " # kpt-set: " + "-".join(f"${{s{n}}}" for n in range(30)), "s9=b", "s0"),
    ],
    ids=["two splits", "stale hint", "seems to agree", "unreadable result", "digest", "port", "very many splits"],
)
def test_it_never_guesses(text, argument, missing):
    done = cli("apply", "-", argument, stdin=text)
    assert codes(done.err) == ["ambiguous-pattern"]
    assert f"give a value for {missing}" in done.err


def test_a_parent_splits_by_what_the_subpackage_records(folder):
    folder.write({"setters.yaml": config_map("team: x-y\n"), "sub/Kptfile": pipeline("configMap: {team: t, app: a-b}")})
    folder.write({"sub/a.yaml": "k: NAME" + NAME}).run("apply", ".")
    assert folder["sub/a.yaml"] == "k: x-y-a-b" + NAME
