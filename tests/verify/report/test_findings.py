import pytest

from verify.report.entries import Audit, Entry, Heading
from verify.report.findings import Findings, label_as_printed
from verify.report.graph import lay_out
from verify.verdict import Verdict

PAPER = Heading("paper", "my paper.py", "A paper", "", "")


def entry(name, verdict, *depends_on, **more):
    verdict = Verdict(verdict)
    return Entry("paper", name, (name,), verdict, verdict, depends_on=depends_on, **more)


def findings(*entries):
    return Findings(PAPER, Audit([PAPER], entries=list(entries)))


CHAIN = findings(
    entry("typo", "refuted"),
    entry("sound", "proved", "typo"),
    entry("new error", "refuted", "sound"),
    entry("step", "refuted", step_of="lemma-4.1"),
    entry("lemma-4.1", "refuted", main=True),
    entry("theorem-1", "refuted", "lemma-4.1", "new error", main=True),
)


def test_errors_fold_once_under_their_cause_in_order_of_consequence():
    assert [(e.cause.id, [k.id for k in e.knock_ons]) for e in CHAIN.errata] == [
        ("step", ["lemma-4.1", "theorem-1"]),
        ("typo", []),
        ("new error", []),
    ]


def test_an_erratum_is_followed_to_the_first_main_result_that_it_brings_down():
    theorem_first = findings(*reversed(CHAIN.entries))
    assert [e.id for e in theorem_first.errata[0].route] == ["step", "lemma-4.1", "theorem-1"]


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("8.2", "(8.2)"),
        ("A49-reason", "(A49), reason"),
        ("lemma-4.1", "Lemma 4.1"),
        ("constrained-theorem-1", "Constrained Theorem 1"),
        ("3-5", "3-5"),
        ("Prose 2.1: a sentence", "Prose 2.1: a sentence"),
    ],
)
def test_labels_read_as_printed(label, name):
    assert label_as_printed(label) == name


def test_a_step_that_cites_its_own_result_closes_no_circle():
    found = findings(entry("lemma", "proved"), entry("step", "refuted", "lemma", step_of="lemma"))
    assert found.all_premises == {"lemma": set(), "step": {"lemma"}}


def test_the_graph_has_premises_on_the_left_and_no_boxes_that_overlap():
    graph = lay_out(CHAIN)
    at = {entry.id: corner for entry, corner in graph.boxes}
    assert len(set(at.values())) == 6
    assert at["step"][0] < at["lemma-4.1"][0] < at["theorem-1"][0]
    assert len(graph.arrows) == 5


@pytest.mark.parametrize(
    ("main", "other", "answer"),
    [
        ("refuted", "proved", "(1) does not hold as stated."),
        ("undecided", "proved", "Not all of its main results are decided."),
        ("proved", "refuted", "Its main results hold."),
        ("tested", "refuted", "None of its main results is refuted, but not all are proved."),
    ],
)
def test_the_answer_never_says_more_than_the_verdicts(main, other, answer):
    assert findings(entry("1", main, main=True), entry("2", other)).answer[0] == answer


def test_ids_that_differ_only_in_punctuation_get_their_own_links():
    anchors = findings(*(entry(name, "proved") for name in ["a b", "a-b", "a/b", "<>"])).anchors
    assert len(set(anchors.values())) == 4


def test_the_command_is_quoted_for_a_shell():
    command = CHAIN.command(CHAIN.by_id["new error"])
    assert command == "lemmacheck audit 'my paper.py' --only 'new error'"


@pytest.mark.parametrize(
    ("severity", "repair", "answer", "cause"),
    [
        ("typo", "proved", "Its main results hold, once corrected.", "1 typo"),
        ("typo", "tested", "(1) does not hold as stated.", "1 error that breaks a main result"),
        (None, "proved", "(1) does not hold as stated.", "1 error that breaks a main result"),
    ],
)
def test_only_a_slight_error_with_a_proved_repair_spares_a_main_result(
    severity, repair, answer, cause
):
    slip = entry("1", "refuted", main=True, severity=severity, hint={"change": "transpose A"})
    found = findings(slip, entry("2", repair, repairs="1"))
    assert (found.answer[0], found.causes) == (answer, cause)


def test_causes_are_counted_and_not_claims():
    found = findings(
        entry("1", "refuted", severity="typo"),
        entry("2", "refuted", "1"),
        entry("3", "refuted", severity="gap"),
        entry("4", "refuted"),
    )
    assert found.causes == "1 gap in an argument, 1 typo, 1 not rated"
    assert found.count(Verdict.REFUTED) == "4 refuted (from 3 causes)"
    assert found.answer[0] == "Not all of its audited claims hold as stated."


def test_a_proof_that_rests_on_a_test_shows_it():
    found = findings(
        entry("1", "tested"), entry("2", "proved", "1"), entry("3", "proved", "2", main=True)
    )
    assert found.weaker_premises(found.by_id["3"]) == [found.by_id["1"]]
    assert found.answer[0].endswith("but not all are proved.")
