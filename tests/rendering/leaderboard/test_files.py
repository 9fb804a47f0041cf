import csv
import shutil
import subprocess
from pathlib import Path

import pytest

import earmark
from earmark.rendering.blocks import Section, Table
from earmark.rendering.terminal import print_sections
from tests.support.browser import CHROMIUM, chromium, opened
from tests.support.made_runs import Made, made_run

NAMES = [r"=1+1 & 50% #1 $x_y {z} ~^ \relax", "[a]* <img src=x> | --b `c`"]
SET = "<b>a & b #1 (50%)"


@pytest.fixture
def board():
    systems = {NAMES[0]: Made([1] * 9), NAMES[1]: Made([5] * 9, "deepgram:nova-3", speed=2000)}
    made_run(systems, output=Path("runs", SET), report=False)
    for file in ("report.html", "report.md"):
        Path("runs", SET, file).write_text("the run's report")
    return earmark.leaderboard("runs", output=".")


@pytest.mark.posix
def test_names_stay_text_in_csv_markdown_and_latex(board):
    header, *rows = csv.reader(Path("leaderboard.csv").read_text("utf-8-sig").splitlines())
    assert SET in header and [row[3] for row in rows] == [f"'{NAMES[0]}", NAMES[1]]
    markdown = Path("leaderboard.md").read_text()
    assert r"| \[a\]\* \<img src=x\> \| --b \`c\` |" in markdown
    assert "(runs/%3Cb%3Ea%20%26%20b%20%231%20%2850%25%29/report.md)" in markdown
    latex = Path("leaderboard.tex").read_text()
    assert latex == board.to_latex()
    assert (
        r"=1+1 \& 50\% \#1 \$x\_y \{z\} \textasciitilde{}\textasciicircum{} \textbackslash{}relax &" in latex
    )
    assert r"{[}a{]}{*} \textless{}img src=x\textgreater{} \textbar{} -{}-b" in latex


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex, with booktabs")
@pytest.mark.posix
def test_latex_compiles(board, write):
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    write("paper.tex", start + r"\input{leaderboard}\end{document}")
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper"], capture_output=True, text=True, input="")
    assert done.returncode == 0, done.stdout


@pytest.mark.slow
@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
@pytest.mark.posix
def test_the_page_shows_names_as_text_sorts_and_links_to_the_runs(board):
    with chromium() as browser, opened(browser, Path(), "leaderboard.html") as page:
        names = page.locator(".wide td:nth-child(2)")
        assert names.all_inner_texts() == NAMES and not page.locator("img, b").count()
        for order in (NAMES, NAMES[::-1]):
            page.get_by_role("button", name="RTFx").click()
            assert names.all_inner_texts() == order
        page.get_by_role("link", name=SET).click()
        assert page.inner_text("body") == "the run's report"


def test_a_wide_table_is_split_in_the_terminal(capsys):
    figures = [f"{n}.123456789" for n in range(30)]
    table = Table(["system", *(f"set{n}" for n in range(30))], [["ours", *figures]], is_wide=True)
    print_sections([Section("board", "Board", [table])])
    rows = [line.split() for line in capsys.readouterr().out.splitlines() if line.startswith("ours")]
    assert len(rows) == 3 and [figure for row in rows for figure in row[1:]] == figures
