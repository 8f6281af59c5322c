"""Points, the marker's decisions, and what is handed on."""

import csv
import pickle
import re
from contextlib import suppress
from fractions import Fraction
from html import unescape
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

from symdp import SymdpError, exam, grade
from symdp.checking.slips.mistakes import candidates
from symdp.formats.courses.gradebooks import as_csv
from symdp.teaching.marking import scheme
from tests.command import symdp

EXAMPLE = Path(__file__).parents[2] / "examples" / "exam"

# By hand: under never, v(worn) = 2/(1 - 1/2) = 4 and v(good) = (r + 4/4)/(3/4), which is 12 at r = 8
MODEL = """\
gamma: 1/2
parameters: {r: "(2, oo)"}
transitions:
  - [good, run, good, 1/2, r]
  - [good, run, worn, 1/2, r]
  - [worn, run, worn, 1, 2]
  - [worn, repair, good, 1, -3]
policies: {never: {worn: run}}
"""
HEAD = "title: Quiz\nmodel: model.yaml\npolicy: never\nstory: It earns {r}.\n"
FIXED = """\
vary: {r: [8]}
credit: {carried_forward: 1, sign: 1/4}
questions:
  worn: {ask: v_pi(worn), points: 2}
  good: {ask: v_pi(good), points: 3, credit: {sign: 50%}}
  q: {ask: q_pi, points: 6}
  best: {ask: pi_*(worn), points: 1}
  second: {ask: v_2(good), points: 1}
"""
VARIED = """\
vary: {r: [5, 8, 11, 14, 17, 20]}
variants: 4
questions:
  q1: {ask: v_pi(good), points: 3}
  q2: {ask: v_pi, points: 2}
"""


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    write("model.yaml", MODEL)
    return write


def good(variant):
    return Fraction(4 * (int(variant.at["r"]) + 1), 3)


def table(path):
    return list(csv.reader(path.read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize(
    ("answers", "points"),
    [
        ({"worn": "4", "good": "12", "q": "12, 4, 3", "best": "run"}, 12),
        ({"worn": "-4"}, Fraction(1, 2)),
        ({"good": "-12"}, Fraction(3, 2)),
        ({"q": "12, 4, 77"}, 4),
        ({"q": "q(worn, run) = 4"}, 2),
        ({"q": "{(good, run): 12, (worn, run): -4, (worn, repair): 77}"}, Fraction(5, 2)),
        ({"worn": "7", "good": "13"}, 3),  # (8 + 7/4)/(3/4)
        ({"worn": "7", "good": "v(good) = 8 + (1/4) v(good) + (1/4) 7\nv(good) = 13"}, 3),
        ({"worn": "4", "good": "13"}, 2),
        ({"good": "v(worn) = 7\nv(good) = 13"}, 0),
        ({"worn": "v(worn) = 2 + 5 = 7"}, 0),
        ({"q": "q(good, run) = 12\nq(worn, run) = 2 + 75 = 77\nq(worn, repair) = 3"}, 4),
        ({"worn": "7", "good": "14"}, 0),
        ({"q": "12, 4, 3", "second": "10.5"}, 7),
        ({"good": "20", "q": "14, 4, 7"}, 6),  # 8 + 20/4 + 4/4, and -3 + 20/2
    ],
)
def test_partial_credit(write, answers, points):
    assert grade(write("exam.yaml", HEAD + FIXED), {"s": answers}).scores == {"s": points}


@pytest.mark.parametrize(
    ("earlier", "later", "follows", "does_not"),
    [
        ({"ask": "v_*", "says": "20, 4"}, "pi_*(worn)", "repair", None),
        ({"ask": "q_*(worn, repair)", "says": "9"}, "pi_*(worn)", "repair", None),
        ({"ask": "q_*(worn, repair)", "says": "9"}, "v_*(worn)", "9", "8"),
        ({"ask": "v_*(good)", "says": "10"}, "pi_*(worn)", None, "repair"),
        ({"ask": "v_1", "says": "12, 2"}, "v_2(good)", "11.5", "11"),
        ({"ask": "v_pi(worn)", "says": "7"}, "v_pi", "13, 7", "14, 7"),
    ],
)
def test_what_is_carried_forward(write, earlier, later, follows, does_not):
    questions = f"  a: {{ask: '{earlier['ask']}', points: 0}}\n  b: {{ask: '{later}'}}\n"
    path = write("exam.yaml", HEAD + "vary: {r: [8]}\nfair: no\ncredit: {carried_forward: 1}\nquestions:\n" + questions)
    answers = {points: {"a": earlier["says"], "b": b} for points, b in ((True, follows), (False, does_not)) if b}
    assert {key: score == 1 for key, score in grade(path, answers).scores.items()} == {key: key for key in answers}


def test_two_wrong_entries_do_not_excuse_each_other(write):
    write("loop.yaml", "gamma: 1\ntransitions: [[a, go, b, 1, 0], [b, go, a, 1, 0]]\n")
    path = write(
        "exam.yaml", "model: loop.yaml\ncredit: {carried_forward: 1}\nquestions: {q: {ask: v_pi, points: 2}}\n"
    )
    assert grade(path, {"s": {"q": "5, 5"}}).scores == {"s": 1}


@pytest.mark.parametrize(
    ("credit", "cause"),
    [
        ("{sing: 1}", "did you mean 'sign'"),
        ("{sign: 2}", "from 0 to 1"),
        ("{sign: -1}", "not negative"),
        ("1", "share"),
    ],
)
def test_bad_credit(write, credit, cause):
    with pytest.raises(SymdpError, match=f"line 9: question 'good': credit.*{cause}"):
        grade(write("exam.yaml", HEAD + FIXED.replace("{sign: 50%}", credit)), {})


def test_each_student_has_their_own_variant(write):
    quiz = exam(write("exam.yaml", HEAD + VARIED))
    ids = [f"s{k}@example.edu" for k in range(12)]
    first = good(quiz.variants[0])
    rows = "".join(f"{s.upper()},{good(quiz.variant(s))},{first} 4\n" for s in ids)
    grades = grade(quiz, write("class.csv", "Email address,Response 1,Response 2\n" + rows))
    assert grades.scores == {s.upper(): 5 if quiz.variant(s).number == 1 else 4 for s in ids}
    assert set(grades.scores.values()) == {4, 5}
    assert pickle.loads(pickle.dumps(grades)).scores == grades.scores


@pytest.mark.parametrize("stated", ["variants: 4\n", ""])
def test_a_column_of_variants(write, stated):
    third = good(exam(write("exam.yaml", HEAD + VARIED)).variants[2])
    path = write("exam.yaml", HEAD + VARIED.replace("variants: 4\n", stated))
    rows = (f"{k},{number},{third},\n" for k, number in enumerate(["3", "Variant 3", "2", "77", "x"]))
    grades = grade(path, write("class.csv", "id,Variant,q1,q2\n" + "".join(rows)))
    assert [row["q1"].status for row in grades.marks.values()] == ["exact", "exact", "wrong", *["unreadable"] * 2]
    assert "variant is given as '77'" in grades.review[0].cause


def test_variants_that_a_system_drew(write, tmp_path):
    quiz = exam(write("exam.yaml", HEAD + VARIED))
    _, second, third, _ = map(good, quiz.variants)
    moodle = f"""Email address,Question 1,Response 1,Question 2,Response 2
a@x.edu,"[q2, variant 3]",part 1: {third}; part 2: 4,"[q1, variant 2]",{second}
b@x.edu,"[q1, variant 3]",{second},"[q2, variant 2]",part 1: ; part 2: 4
c@x.edu,"[q1, variant 3]",-,"[q2, variant 2]",part 1: {second}; part 2: four?
"""
    grades = grade(quiz, write("moodle.csv", moodle))
    assert grades.scores == {"a@x.edu": 5, "b@x.edu": 1, "c@x.edu": 1}
    assert [doubt[:3] for doubt in grades.review] == [("q2.2", "four?", ("c@x.edu",))]
    titles = ["q1, variant 2", "q1, variant 3", "q2.1, variant 2", "q2.1, variant 3", "q2.2, variant 1"]
    header = "name,id,sis_id,section," + "".join(f'"90{k}: [{title}]",1.0,' for k, title in enumerate(titles))
    grade(quiz, write("canvas.csv", f"{header}score\nOne,41,s1,Main,{second},0,,,,,{third},0,5,0,0\n"), into=tmp_path)
    assert table(tmp_path / "gradebook-canvas.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz"],
        ["Points Possible", "", "", "", "", "5"],
        ["One", "41", "s1", "", "Main", "4"],
    ]


def test_a_roster_knows_every_id(write, caplog):
    write("roster.csv", "id,email\n" + "".join(f"{k},s{k}@x.edu\n" for k in range(5)))
    quiz = exam(write("exam.yaml", HEAD + VARIED + "students: roster.csv\n"))
    rows = "".join(f"s{k}@x.edu,{good(quiz.variant(k))},\n" for k in range(4))
    assert list(grade(quiz, write("class.csv", f"email,q1,q2\n{rows}new@x.edu,,\n")).scores.values()) == [3, 3, 3, 3, 0]
    assert "not on the roster: new@x.edu" in caplog.text
    assert "no answers and so no grade: " in caplog.text


def test_a_rerun_loses_no_decision(write, tmp_path, caplog):
    path, odd = write("exam.yaml", HEAD + FIXED), 'a "#": \\ [\n\u2028- é\x07'
    answers = {"a": {"worn": "four!"}, "b": {"worn": "four!"}, "c": {"good": odd}, "d": {"good": "11"}}
    record = tmp_path / "decisions.yaml"
    assert [doubt.students for doubt in grade(path, answers, decisions=record).review] == [("a", "b"), ("c",)]
    before, between, after = record.read_text().split("  read_as:\n  points:\n")
    text = f"{before}  read_as: 4\n{between}  points: 0.5 # mine\n{after}"
    text += "- {question: good, student: D, points: 1, comment: Close.}\n- {question: worn, student: e, points: 1}\n"
    record.write_text(text)
    grades = grade(path, answers | {"late": {"worn": "?!"}}, into=tmp_path)
    assert grades.scores == {"a": 2, "b": 2, "c": Fraction(1, 2), "d": 1, "late": 0}
    assert [doubt.answer for doubt in grades.review] == ["?!"]
    assert (grades.marks["d"]["good"].comment, grades.summary["good"]["decided"]) == ("Close.", 2)
    assert "this decision fits no answer" in caplog.text
    assert (extended := record.read_text()).startswith(text)
    assert extended.count('?!"') == 1
    grade(path, {"late": {"worn": "?!"}}, into=tmp_path)
    assert record.read_text() == extended


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("{question: wron, answer: x, points: 1}", "did you mean 'worn'"),
        ("{question: worn, answer: x, points: 3}", "worth 2"),
        ("{question: worn, answer: x, ponts: 1}", "did you mean 'points'"),
        ("{question: worn, points: 1}", "the answer or the student"),
        ("{question: worn, answer: y, points: 1}", "decided on line 1 too"),
    ],
)
def test_a_bad_decision_writes_nothing(write, tmp_path, entry, cause):
    record = write("mine.yaml", f"- {{question: worn, answer: y, points: 0}}\n- {entry}\n")
    with pytest.raises(SymdpError, match=f"mine.yaml, line 2: .*{cause}"):
        grade(write("exam.yaml", HEAD + FIXED), {"s": {"worn": "x"}}, decisions=record, into=tmp_path / "out")
    assert not (tmp_path / "out").exists()


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.texts = {}
        self.feed(path.read_text(encoding="utf-8"))

    def handle_data(self, data):
        self.texts.setdefault(self.lasttag, []).append(data)


def test_what_students_type_stays_text(write, tmp_path):
    students = ["../../escape", "=1+1", "<i>", "CON", "con"]
    working = "v(worn) = 2 + (1/2) v(worn)\nv(worn) = 2/(1/2)\nv(worn) = 1"
    answers = {student: {"worn": working, "good": "<b>@SUM(1)</b>"} for student in students}
    out = tmp_path / "a" / "b"
    grade(write("exam.yaml", HEAD + FIXED), answers, into=out, hint=True)
    pages = [out / row[-1] for row in table(out / "marks.csv")[1:]]
    assert sorted(pages) == sorted(path for path in tmp_path.rglob("*.html") if path.name != "summary.html")
    assert len({page.name.lower() for page in pages}) == len(students)
    for path in out.glob("*.csv"):
        assert [cell for row in table(path) for cell in row if cell.startswith(("=", "+", "-", "@"))] == []
    texts = Page(pages[2]).texts
    assert texts["mark"][0] == "v(worn) = 1"
    assert "\n<b>@SUM(1)</b>" in texts["pre"]
    assert not {"i", "b"} & texts.keys()
    assert "4" not in texts.get("mn", [])


def test_no_input_is_overwritten(write, tmp_path):
    answers = write("marks.csv", text := "id,q1,q2\n1,2,3\n")
    run = symdp("grade", write("exam.yaml", HEAD + VARIED), answers, "--into", tmp_path)
    assert (run.status, answers.read_text(), list(tmp_path.glob("gradebook*"))) == (2, text, [])


def test_a_spreadsheet_may_drop_a_last_zero(write):
    path = write("exam.yaml", HEAD + "vary: {r: [8]}\nquestions:\n  q: {answer: 19.996/r, digits: 2}\n")
    grades = grade(path, write("class.csv", "id,q\na,2.5\nb,2.5000\nc,2.4\nd,2\n"))
    assert grades.scores == {"a": 1, "b": 1, "c": 0, "d": 0}


def test_the_example(tmp_path):
    run = symdp("grade", EXAMPLE / "exam.yaml", EXAMPLE / "responses.csv", "--into", tmp_path)
    assert run.status == 0
    assert [row[:2] for row in table(tmp_path / "gradebook-moodle.csv")] == [
        ["Email address", "Quiz 2"],
        *([f"s00{k}@example.edu", points] for k, points in enumerate(["10", "8", "6.5", "7", "4.5", "7"], 1)),
    ]
    assert table(tmp_path / "gradebook-canvas.csv")[2] == ["001 Student", "", "", "s001@example.edu", "", "10"]


EVERY_KIND = """\
vary: {r: [6, 7, 15, 17]}
variants: 3
questions:
  value: {ask: v_*(good)}
  table: {ask: q_pi, digits: 3}
  action: {ask: pi_*(worn)}
  policy: {ask: pi_*}
  chosen: {ask: v_pi(good), choices: 3}
"""


def plain_text(markup):
    return unescape(re.sub(r"<[^>]*>", " ", markup)).strip()


def moodle_export(path):
    """The answers that the quiz's own file takes for right, as Moodle reports them for a student of each variant."""
    rows = {}
    for question in ElementTree.parse(path).getroot().iterfind("question[questiontext]"):
        text = question.findtext("questiontext/text")
        blanks = re.findall(r"\{\d*:[A-Z_]+:[^}]*?(?:=|%100%)([^:~#}]+)", text)
        right = question.findtext("answer[@fraction='100']/text")
        given = "; ".join(f"part {k}: {blank}" for k, blank in enumerate(blanks, 1)) or plain_text(right)
        rows.setdefault(re.search(r"variant (\d)", text)[1], []).extend([plain_text(text), given])
    header = [f"{what} {k + 1}" for k in range(len(rows["1"]) // 2) for what in ("Question", "Response")]
    return [["id", *header], *([student, *row] for student, row in rows.items())]


def canvas_export(path):
    with ZipFile(path) as package:
        roots = [ElementTree.fromstring(package.read(name)) for name in package.namelist() if name.endswith(".xml")]
    header, rows = ["id"], {student: [student] for student in "123"}
    for k, item in enumerate(item for root in roots for item in root.iterfind(".//{*}item")):
        text, right = (
            plain_text(item.findtext(".//{*}mattext")),
            item.findtext(".//{*}respcondition[{*}setvar]//{*}varequal"),
        )
        given = item.findtext(f".//{{*}}response_label[@ident='{right}']//{{*}}mattext") or right
        header += [f"{900 + k}: {text}", "1.0"]
        for student, row in rows.items():
            row += [plain_text(given), "1.0"] if f"variant {student}]" in text else ["", ""]
    return [header, *rows.values()]


@pytest.mark.parametrize(("name", "export"), [("quiz.xml", moodle_export), ("quiz.zip", canvas_export)])
def test_what_a_quiz_takes_for_right_earns_full_marks(write, tmp_path, name, export):
    path = write("exam.yaml", HEAD + EVERY_KIND)
    assert symdp("exam", path, "-o", tmp_path / name).status == 0
    assert grade(path, write("class.csv", as_csv(export(tmp_path / name)))).scores == dict.fromkeys("123", 5)


def values_of_slips(posed):
    for slip in candidates(posed.setting, posed.question.term).values():
        with suppress(SymdpError):
            yield from [] if slip.slip == "iterate" else [slip.truth().value]


def test_formulas_clear_no_slip_that_gives_the_answer(write, monkeypatch):
    questions = "questions: {a: 'v_*(good)', b: 'q_pi(worn, repair)'}\n"
    path = write("exam.yaml", HEAD + "vary: {r: [5, 23]}\nfair: no\nvariants: 2\n" + questions)
    answers = {
        (variant.number, name, k, written): {"variant": variant.number, name: written}
        for variant in exam(path).variants
        for name, posed in variant._questions.items()
        for k, value in enumerate(values_of_slips(posed))
        for written in (str(value), f"{float(value):.1f}")
    }

    def slips():
        return [mark.slip for row in grade(path, answers).marks.values() for mark in row.values()]

    solved = slips()
    monkeypatch.setattr(scheme, "_MANY_VARIANTS", 0)
    assert slips() == solved
    assert len(set(solved)) > 8
