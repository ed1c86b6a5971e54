"""Who said what, and where, in each format of talk."""

import io
import json

import docx
import pytest

from bicameral.ledger.sources.one_source import read_source
from tests.sources.support import read, sample, texts, turns


def test_zoom_cues_merge_and_a_candidate_keeps_its_place():
    document = sample("standup.vtt")
    decision, candidate = document.statements
    assert (decision.kind, decision.text) == ("decision", "refunds over 500 euros need a second approver.")
    assert candidate.text == "Lock an account after five failed logins in a minute."
    assert (candidate.speakers, candidate.place[:2]) == (("Mira Holt (Auth)",), (9, "00:02:43"))
    assert turns(document)[0][0] == "Iván | payments"


def test_teams_voices():
    document = read("""
        WEBVTT

        NOTE made by hand

        0f1e/15-0
        00:04.963 --> 00:08.571
        <v.loud Holt, Mira>OK,
        we are <i>recording</i> &amp; live

        0f1e/16-0
        00:00:61.000 --> 00:00:62.000
        Good.
    """)
    assert [(each.speaker, each.place.timestamp, each.text) for each in document.passages] == [
        ("Holt, Mira", "00:00:04", "OK, we are recording & live"),
        (None, "00:01:01", "Good."),
    ]
    assert "line 11" in document.warnings[0]


def test_a_sentence_inside_a_long_srt_turn_has_its_own_cue():
    document = read("""
        1
        00:00:01,000 --> 00:00:02,000
        Mira: The weather is poor.

        2
        01:10:00,000 --> 01:10:09,000
        We decided to cap uploads at 10 MB.
    """)
    assert [(each.speakers, each.place[:2]) for each in document.statements] == [(("Mira",), (7, "01:10:00"))]


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("Mira Holt  7:52  \nHello there.\n\nkris  8:01\nHi.\n\nTranscribed by https://otter.ai", "7:52", "8:01"),
        ("Mira Holt: 00:00:50\n\nHello there.\n\nkris: 00:02:57\n\nHi.", "00:00:50", "00:02:57"),
        ("**Date:** July 25, 2025\n**Mira Holt:** Hello there.  \n**kris:** Hi.", None, None),
        ("00:05:00\nMira Holt: Hello there.\nkris: Hi.\nTranscription ended after 00:06:00", "00:05:00", "00:05:00"),
        ("[00:01:02] Mira Holt: Hello there.\n[00:01:09] kris: Hi.", "00:01:02", "00:01:09"),
        ("Mira Holt (01:02): Hello there.\nkris (01:09): Hi.", "01:02", "01:09"),
        ("[Mira Holt] 10:02:03\nHello there.\n\n[kris] 10:02:09\nHi.", "10:02:03", "10:02:09"),
        ("Mira Holt [12:00 PM]\nHello there. :wave:\n\nkris [12:01 PM]\nHi.", "12:00 PM", "12:01 PM"),
        ("Mira Holt\n  10:32 AM\nHello there.\n3 replies\n\nkris\n  10:40 AM\nHi. (edited)", "10:32 AM", "10:40 AM"),
        (
            '00:07:20\tMira Holt:\tHello there.\r\n00:07:30\tkris:\tHi.\n00:08:00\tkris:\tReacted to "x" with 👍',
            "00:07:20",
            "00:07:30",
        ),
        ("<html><p><cite>Mira Holt:</cite> Hello\nthere.<p><cite>&lt;kris&gt;</cite> Hi.</html>", None, None),
    ],
)
def test_layouts_of_speakers(text, first, second):
    assert turns(read(text)) == [("Mira Holt", first, "Hello there."), ("kris", second, "Hi.")]


def test_a_name_keeps_its_first_spelling_and_header_fields_are_not_speakers():
    document = read("Moderator: Arya\n\nkris  1:00\nOne.\n\nKris  2:00\nTwo.")
    assert [speaker for speaker, _, _ in turns(document)] == ["kris", "kris"]


def test_a_sentence_that_meet_cut_in_two_is_one_candidate():
    document = read(
        "### 00:05:00 {#00:05:00}\n**Mira:** We decided to cap\n**Kris:** Yeah.\n**Mira:** uploads at 10 MB."
    )
    assert [(each.text, each.place.timestamp) for each in document.statements] == [
        ("Cap uploads at 10 MB.", "00:05:00")
    ]


def test_whisper():
    segments = [
        {"start": 61.5, "text": " We'll go with", "speaker": "SPEAKER_00"},
        {"start": 63, "text": " Postgres for billing.", "speaker": "SPEAKER_00"},
    ]
    document = read(json.dumps({"text": "", "segments": segments}))
    assert turns(document) == [("SPEAKER_00", "00:01:01", "We'll go with Postgres for billing.")]
    assert not read(json.dumps({"segments": [{"start": 0, "text": " Thanks for watching!"}]})).statements


@pytest.mark.parametrize("cue", ["0:0:2.90 --> 0:0:4.480\n{}\n{}", "{}   0:02\n{}"])
def test_teams_word_transcripts(cue):
    word, file = docx.Document(), io.BytesIO()
    word.add_paragraph(cue.format("Mira Holt", "We decided to cap uploads at 10 MB."))
    word.add_paragraph(cue.format("Jo Doe", "Agreed."))
    word.save(file)
    (candidate,) = read_source(file.getvalue(), "call").statements
    assert (candidate.speakers, candidate.place.line, candidate.place.timestamp[-4:]) == (("Mira Holt",), None, "0:02")


def test_meetbot_log():
    document = read("""
        12:50:00 <zodbot> Useful Commands: #action #agreed #help
        12:50:10 <mira> #topic Releases
        12:50:30 <mira> proposed #agreed drop Python 3.9
        12:50:40 <mira> #proposed #agreed drop Python 3.10
        12:50:50 <mira> #agreed release on Fridays
        12:50:55 <mira> #undo
        12:51:00 <mira> #agreed release on Mondays
        12:52:00 <kris> #action kris to tag the release
    """)
    (decision,) = [each for each in document.statements if each.kind == "decision"]
    assert (decision.text, decision.place[:2], decision.feature_group) == (
        "release on Mondays",
        (7, "12:51:00"),
        "Releases",
    )
    assert len(document.action_items) == 1


def test_meetbot_minutes():
    (decision,) = read("* AGREED: builds older than two\n  weeks are deleted  (mira, 12:51:00)\n").statements
    assert decision.text == "builds older than two weeks are deleted"
    assert (decision.speakers, decision.place.timestamp) == (("mira",), "12:51:00")


def test_an_approval_finds_its_subject_earlier():
    document = read("""
        mira [12:00 PM]
        Could we raise the upload limit to 50 MB?

        kris [12:01 PM]
        no idea

        [12:03]
        OK, this feels approved
    """)
    assert texts(document, "candidate") == ["Raise the upload limit to 50 MB."]
    assert document.statements[0].speakers == ("mira", "kris")


@pytest.mark.parametrize(
    "said",
    [
        "Let's get started with the agenda.",
        "We haven't decided on the database engine yet.",
        "Should we use Redis for this?",
        "Agreed: it is slow.",
        "We'll talk about the budget figures next meeting.",
    ],
)
def test_talk_that_decides_nothing(said):
    assert not read(f"Mira: Hello there.\nKris: {said}\nMira: Hm.").statements


@pytest.mark.parametrize(
    "said",
    [
        "Let's go with Postgres for billing.",
        "So we lock the account after five failures.",
        "Sessions must expire after 30 minutes.",
        "Um, we'll, uh, cap the discount at twenty percent.",
        "Free shipping starts at 50 euros.\nMira: Agreed.",
    ],
)
def test_talk_that_sounds_decided_is_only_a_candidate(said):
    assert [each.kind for each in read(f"Mira: Hello there.\nKris: {said}").statements] == ["candidate"]


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ("So, um, we agreed to lock the account after five failures.", "Lock the account after five failures."),
        ("We’ve decided not to support fax uploads.", "Do not support fax uploads."),
        ("We decided that we won't store card numbers.", "Do not store card numbers."),
        ("We decided that we won't be storing card numbers.", "We won't be storing card numbers."),
        ("The decision is that refunds need two approvals.", "Refunds need two approvals."),
        ("We have settled on a 14 day trial.", "Go with a 14 day trial."),
        ("We agreed on Monday to cap uploads.", "We agreed on Monday to cap uploads."),
        ("Let's never log card numbers, only 4 digits.", "Never log card numbers, only 4 digits."),
    ],
)
def test_a_candidate_reads_as_a_decision_and_quotes_what_was_said(said, text):
    (candidate,) = read(f"Mira: Hello there.\nKris: {said}").statements
    assert (candidate.text, candidate.quotation) == (text, said)


@pytest.mark.parametrize(
    "said",
    ["We agreed to that on the last review.", "-1 to the party name, we decided against it.", "We added 3 endpoints."],
)
def test_votes_and_reports_are_not_candidates(said):
    assert not read(f"Mira: Hello there.\nKris: {said}").statements


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mira Holt\n:palm_tree:  10:35 AM\nShip it", [("Mira Holt", "10:35 AM")]),
        ("Mira  10:30 AM\nHi\nDeploys\nAPP  10:45 AM\nDone", [("Mira", "10:30 AM"), ("Deploys", "10:45 AM")]),
        ("Mira Holt\nMar 3rd at 9:05 AM\nShip it", [("Mira Holt", "9:05 AM")]),
        ("[10:32] Mira: Hello.\n[3/12/26, 10:35] Kris: Hi.", [("Mira", "10:32"), ("Kris", "10:35")]),
        ("March 12, 2026, 10:02AM\n32m 10s\n\nHolt, Mira   0:03\nHello.", [("Holt, Mira", "0:03")]),
        ("Mira: Hello.\n<Zakim> Kris, you wanted to ask.\nSections: One, Two.", [("Mira", None)]),
    ],
)
def test_only_people_are_speakers(text, expected):
    assert [turn[:2] for turn in turns(read(text))] == expected
