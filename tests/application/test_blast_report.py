import json

import pytest

from biotite_mufoldqa.application import read_hits

LONG = "x" * 1_000_000


@pytest.mark.parametrize(
    ("identifier", "name"),
    [("pdb|1ABC|A", "1ABC_A"), ("gi|7|pdb|1ABC|A", "1ABC_A"), (LONG, LONG)],
    ids=["pdb", "gi", "long"],
)
def test_hit_names(identifier, name, tmp_path):
    hsp = {"evalue": 1, "qseq": "ACD", "hseq": "ACD", "query_from": 1, "hit_from": 1}
    hit = {"description": [{"id": identifier}], "len": 3, "hsps": [hsp]}
    results = {"search": {"query_id": "q", "query_len": 3, "hits": [hit]}}
    path = tmp_path / "hits.json"
    path.write_text(json.dumps({"BlastOutput2": {"report": {"results": results}}}))
    assert [hit.name for hit in read_hits(path)] == [name]
