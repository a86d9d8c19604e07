"""The audit of both papers: one test for each claim, so that `pytest -k A15` decides that one."""

import json

from verify.audit.recheck import recheck
from verify.report.stored import report_as_json
from verify.report.terminal import surprise


def test_claim(claim, audit):
    (entry,) = (entry for entry in audit.entries if (entry.paper, entry.id) == claim)
    assert entry.as_expected, surprise(entry)


def test_kernels_agree_with_mpmath_and_figures_are_drawn(audit):
    assert audit.failures == []
    assert audit.kernels
    assert {picture.paper for picture in audit.pictures} == {paper.id for paper in audit.papers}


def test_recheck_replays_everything(audit, tmp_path):
    stored = tmp_path / "report.json"
    stored.write_text(report_as_json(audit, stored.parent), encoding="utf-8")
    outcome = recheck(stored)
    assert outcome.failures == []
    verdicts = [claim["verdict"] for claim in json.loads(stored.read_bytes())["claims"]]
    replayed = outcome.replayed
    assert replayed["certificates"] == verdicts.count("proved")
    assert replayed["certified instances"] == verdicts.count("certified")
    assert replayed["counterexamples"] + replayed["shape mismatches"] == verdicts.count("refuted")
