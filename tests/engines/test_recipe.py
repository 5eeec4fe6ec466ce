import json
import re

from linkwise.mirror.queries import hybrid_query


def test_the_docs_give_the_query_that_is_sent(pytestconfig):
    page = (pytestconfig.rootpath / "docs/mirror.md").read_text(encoding="utf-8")
    (recipe,) = re.findall(r"```json\n(.*?)```", page, re.DOTALL)
    assert json.loads(recipe) == hybrid_query("restore a backup", [3, 4], "knn_vector")
