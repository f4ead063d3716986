import pytest

from krm_setters.yaml.nodes import parse
from krm_setters.yaml.queries import parse_query, select

(ROOT,) = parse("labels: {a.b/c: dotted}\nlist:\n- {name: web-2, image: other}\n- {name: web, image: nginx}\n")


@pytest.mark.parametrize("query", ["labels['a.b/c']", 'labels["a.b/c"]', r"labels.a\.b/c", "labels.[a.b/c]"])
def test_a_key_with_dots(query):
    assert [node.value for _, node in select(ROOT, parse_query(query))] == ["dotted"]


@pytest.mark.parametrize("query", ["list[1].image", "list.1.image", "list[name=web].image", ".list.[name=web].image"])
def test_an_element(query):
    assert [path for path, _ in select(ROOT, parse_query(query))] == [("list", 1, "image")]


@pytest.mark.parametrize("query", ["", "a..b", "a[0", "a['b]"])
def test_a_malformed_path(query):
    with pytest.raises(ValueError, match="at character"):
        parse_query(query)
