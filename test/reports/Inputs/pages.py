"""pages.py CHECK FOLDER [CHECK FOLDER]...: checks the pages of result folders in a browser."""

import json
import math
import random
import sys
from collections import Counter
from decimal import Decimal
from pathlib import Path
from urllib.parse import unquote

from browser import Browser
from folders import about, read, report, write

OVERFLOWS = "scrollWidth > e.clientWidth"
MARKUP = """</script><img src=x onerror="alert('é中')"><!--&amp;{{DATA}}"""


def open_page(browser, folder):
    """Opens the folder's page, and checks what must hold for every page."""
    page = Path("pages #1/report.html")
    report(folder, "--html", page)
    browser.look()
    browser.open(page)
    assert not browser.text("[role=alert]"), browser.text("[role=alert]")
    assert browser.requests == [page.resolve().as_uri()], browser.requests
    assert browser.each("main > section", "id")[0] == "answer"
    for word in "undefined", "[object", "null":
        assert word not in browser.text("main").replace("undefined behaviour", ""), word
    colours = set()
    for width, scheme in (320, "dark"), (1280, "light"):
        browser.look(width, scheme)
        assert browser.value("document.documentElement.scrollWidth") <= width
        assert width > 320 or not any(browser.each("nav > div, .table > .scrolling", OVERFLOWS))
        colours.add(browser.value("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2


def check_link(browser, selector, record):
    """The link opens the record, in which each cited file is a link that leads to that file."""
    browser.act(selector)
    assert json.loads(browser.text("dialog[open] pre")) == record
    links = browser.each("dialog .links a", "pathname")
    assert all(Path(unquote(link)).exists() for link in links), links
    cited = json.dumps(record["evidence"]).count('"evidence/')
    streams = Counter(Path(link).name for link in links)
    assert streams["stdout"] == streams["stderr"] == (len(links) - cited) / 2
    browser.act("dialog header button")
    assert not browser.each("dialog[open]")


def check_sides_of_diagonal(browser):
    for outcome, sign in ("degradation", 1), ("improvement", -1):
        for path in browser.each(f".dots[data-tone={outcome}]", "getAttribute('d')"):
            dots = [map(float, dot.removesuffix("h0").split()) for dot in path.split("M")[1:]]
            assert all(sign * (x + y - 360) > -0.2 for x, y in dots), outcome


def check_headline(browser, folder):
    """The page starts with the terminal's three sentences."""
    labels, texts = browser.each(".lead dt"), browser.each(".lead dd")
    shown = [browser.text("h1"), *map(": ".join, zip(labels, texts, strict=True))]
    for line, sentence in zip(shown, report(folder).splitlines()[:3], strict=True):
        assert line.startswith(sentence[0].upper() + sentence[1:]), (line, sentence)


def explain(browser, folder):
    records = read(folder)
    (program,), (culprit,) = about(records, "program"), about(records, "culprit")
    deviating = sum(i / 7 != i * (1 / 7) for i in range(1, 4001))
    open_page(browser, folder)
    compared = program["numerics"]["compared"]
    assert browser.text(".counts").startswith(f"{deviating:,} of {compared:,} outputs differ")
    check_headline(browser, folder)
    assert browser.text(".weight") == browser.text("#culprits .badge").title() == "Noise"
    worst = program["numerics"]["worst"][0]["id"]
    assert browser.each(".worst > code")[0] == worst
    assert culprit["numerics"]["worst"][0]["id"] in browser.each("#culprits dd")[0]
    assert browser.text("#answer .copyable pre") in report(folder)
    assert browser.text("#answer .legend").startswith(f"{deviating:,} less accurate")
    assert f"first 1,000 of the {deviating:,}" in browser.text("#outputs .notice")
    line = Path(culprit["context"]["path"]).read_text().splitlines()[3]
    assert browser.each(".line.marked mark", "textContent") == [line]
    assert browser.each(".map a", "title") == ["reciprocal acts in share"]
    assert set(browser.each(".dots", "dataset.tone")) == {"degradation"}
    check_sides_of_diagonal(browser)
    assert "-bmoa-policy=" in browser.text("#fix")
    check_link(browser, "h1 .cite", program)
    check_link(browser, ".map a", culprit)
    check_link(browser, "#outputs td .cite", about(records, "output")[0])
    check_link(browser, "#fix .cite", about(records, "fix")[0])
    browser.act("#mechanisms .cite")
    assert "less accurate with reciprocal than without" in browser.text("dialog dl")

    culprit["context"] |= {"function": MARKUP, "file": MARKUP}
    culprit["evidence"]["base"] |= {"run": "javascript:alert(1)", "variant": "evidence/../../x"}
    program["context"]["arguments"].append(MARKUP)
    about(records, "output")[0]["numerics"] |= {"id": MARKUP, "ulps": 2**62 + 1}
    about(records, "output")[0]["numerics"] |= {"strict_digits": 0, "candidate_digits": 0}
    write("marked up", records)
    open_page(browser, "marked up")
    assert "neither side has a correct digit: 1." in browser.text("figcaption")
    assert browser.text("#culprits summary code") == MARKUP
    assert browser.each("#outputs .table code")[0] == MARKUP
    browser.act("#outputs td .cite")
    assert str(2**62 + 1) in browser.text("dialog pre")
    browser.act("#culprits .cite")
    assert not browser.each("img") and len(browser.each("script")) == 2
    assert not [link for link in browser.each("a", "href") if "alert" in link or link[-2:] == "/x"]

    browser.call("Emulation.setScriptExecutionDisabled", value=True)
    browser.load("pages #1/report.html")
    assert browser.text("main pre") == report("marked up")
    browser.call("Emulation.setScriptExecutionDisabled", value=False)


def tables(browser, folder):
    outputs = [r for r in about(read(folder), "output") if r["baseline"] == "strict-fp"]
    open_page(browser, folder)

    def column(title):
        return browser.each(f"#outputs td[data-title='{title}']")

    def marked():
        ring = browser.each(".ring", "getAttribute('cx') + ' ' + e.getAttribute('cy')")
        return browser.text(".chosen p code"), browser.text("[aria-current] td:first-child"), ring

    ids = [record["numerics"]["id"] for record in outputs]
    browser.call("Emulation.setFocusEmulationEnabled", enabled=True)
    browser.act("#outputs tbody tr", "e.focus()")
    first = marked()
    browser.press("ArrowDown")
    second = marked()
    assert first[:2] == (ids[0], ids[0]) and second[:2] == (ids[1], ids[1])
    assert first[2] != second[2]
    assert f"{column('Correct digits, candidate')[1]} correct digits" in browser.text(".chosen")
    assert all(15 <= float(tick) <= 17 for tick in browser.each(".tick", "textContent"))

    browser.act("#outputs th button")
    assert column("Output") == ids[:15]
    browser.type("#outputs input", outputs[700]["numerics"]["candidate_decimal"])
    assert column("Output") == [ids[700]]
    browser.type("#outputs select", "0")
    assert column("Output") == []
    browser.act("#outputs th button")
    browser.type("#outputs input", "[1")
    shown = [name for name in reversed(ids) if "[1" in name][:15]
    assert column("Output") == shown
    browser.act("#records summary")
    browser.act("#outputs td .cite")
    browser.leave_and_return("dialog .links a")
    assert browser.value("performance.getEntriesByType('navigation')[0].type") == "back_forward"
    assert column("Output") == shown and browser.each("#records details", "open") == [True]
    browser.act("dialog header button")

    browser.act("#fix button")
    browser.value("new Promise((done) => setTimeout(done, 100))")
    assert browser.each("#fix button")[0] != "Copy"


def digits(browser, folder):
    """A reference that ends early, as 0.5 does, makes no right digit wrong."""
    records = read(folder)
    cases = [("0.49999999999999994", "0.5", "94"), ("0.5000000000000001", "0.5", "1")]
    cases += [("1.26", "1.2", "6"), ("1.5e-05", "1.5e-09", "1.5e-05"), ("1234.5", "1230", "4.5")]
    outputs = about(records, "output")
    for record, (value, reference, _) in zip(outputs, cases, strict=False):
        error = float(abs(Decimal(value) - Decimal(reference)))
        record["numerics"] |= {"candidate_decimal": value, "reference": reference}
        record["numerics"] |= {"candidate_error": error}
    write("digits", records)
    open_page(browser, "digits")
    for record, (*_, wrong) in zip(outputs, cases, strict=False):
        browser.act("body", f"location.hash = 'record={record['id']}'")
        assert browser.text("dialog .values tr:nth-child(2) mark") == wrong, wrong


def paper(browser, folder):
    """All that the screen folds away is printed, and an open record only once."""
    records = read(folder)
    (culprit,), (fix,) = about(records, "culprit"), about(records, "fix")
    source = [{"line": n, "text": f"call_{n}({'wide, ' * 30}last_{n});"} for n in range(1, 40)]
    culprit["context"]["source"] = source
    fix["context"]["policy"] = "".join(f"fun:entry_{n};\n" for n in range(80))
    for n in range(5):
        rewrite = {"pass": "P", "before": "x", "line": 4, "file": culprit["context"]["path"]}
        rewrites = [rewrite | {"after": f"rewrite_{n}_{k};"} for k in range(5)]
        evidence = culprit["evidence"] | {"corroborating": {"rewrites": rewrites}}
        records.append(culprit | {"id": f"c{n}", "evidence": evidence})
    write("paper", records)
    open_page(browser, "paper")
    browser.act("#fix .cite")
    before = browser.each("#culprits details", "open"), len(browser.each("#outputs tr"))
    sheets = browser.printed()
    text = "".join(sheets)
    assert all(text.count(f"last_{n});") == 6 for n in range(1, 40))
    assert all(f"rewrite_{n}_{k};" in text for n in range(5) for k in range(5))
    assert all(f"fun:entry_{n};" in text.split("Setup")[0] for n in range(80))
    for record in about(records, "output"):
        assert record["numerics"]["candidate_decimal"] in text, record["id"]
    assert all("ULPsapart" in sheet for sheet in sheets if sheet.count("lessaccurate") > 20)
    assert text.count(f"Record{fix['id']}About") == 1 and "Close" not in text
    assert before == (browser.each("#culprits details", "open"), len(browser.each("#outputs tr")))


def oddities(browser, folder):
    open_page(browser, folder)
    check_headline(browser, folder)
    assert browser.each(".worst")[0].startswith("reading NaN on one side significant")
    assert "vary from run to run: pid" in browser.text("#answer .notice")
    assert "1 within the tolerance" in browser.each("#answer .legend li")
    assert "for lack of a finite error: 1" in browser.text("figcaption")
    assert browser.each("#outputs td:first-child") == ["reading", "tiny", "seventh", "pid"]
    assert "readingNaNononeside" in browser.printed()[0]


def failure(browser, folder):
    open_page(browser, folder)
    check_headline(browser, folder)
    assert browser.each("#answer dd pre")[0].startswith("[  FAILED  ] Thirds.Exact")
    assert "Now failing\nThirds.Exact" in browser.text("#answer")
    assert browser.text("#culprits .badge") == "changes the exit status"
    assert "the test passes with these flags" in browser.text("#fix")


def divergence(browser, folder):
    open_page(browser, folder)
    check_headline(browser, folder)
    assert browser.text("#culprits .badge") == "undefined behaviour"
    assert "invalid-conversion: a number is converted" in browser.text("#answer")
    lines = browser.text("#culprits dd pre").splitlines()
    assert "to integer(-2.5)" in lines[0] and all(line in report(folder) for line in lines)
    assert not browser.each(".map")


def passes(browser, folder):
    open_page(browser, folder)
    lines = browser.text("#culprits dd pre").splitlines()
    assert "the result changes at" in lines[0] and all(line in report(folder) for line in lines)
    check_link(browser, "#culprits dd .cite", about(read(folder), "pass")[0])


def amplifier(browser, folder):
    first = about(read(folder), "amplifier")[0]
    open_page(browser, folder)
    lost = first["context"]["digits_lost"]
    assert f"slope.c:3: cancellation costs slope {lost:.1f} digits" in browser.each(".amplifier")[0]
    assert browser.each(".amplifier pre")[0] == Path("slope.c").read_text().splitlines()[2]
    check_link(browser, ".amplifier .cite", first)


def released(browser, folder):
    """The records of 0.1.0 have errors but no digits, and 1 also for a change without a size."""
    records = read(folder)
    digits = about(records, "output")[0]["numerics"]["candidate_digits"]
    for record in records:
        for key in "worst", "severity", "suggested_tolerance", "strict_digits", "candidate_digits":
            record["numerics"].pop(key, None)
        for key in "goal", "failure", "changed_tests", "callers":
            record["context"].pop(key, None)
    about(records, "culprit")[0]["numerics"] |= {"largest_relative": 1.0, "relative": 1.0}
    write("released", records)
    open_page(browser, "released")
    check_headline(browser, "released")
    assert "by a relative 1 at most" in browser.text("#culprits")
    shown = browser.each("td[data-title='Correct digits, candidate']")[0]
    assert abs(float(shown) - digits) < 0.06


def many_outputs(browser, folder, count=100_000):
    records = read(folder)
    model, (program,) = about(records, "output")[0], about(records, "program")
    program["numerics"] |= {"compared": count, "deviating": count}
    generator = random.Random(1)

    def output(i):
        errors = [math.exp(generator.uniform(-40, -20)) for _ in range(2)]
        outcome = "degradation" if errors[1] > errors[0] else "improvement"
        numerics = {"id": f"u[{i}]", "strict": "0x1p+0", "candidate": "0x1.1p+0", "reference": "1"}
        numerics |= {"strict_error": errors[0], "candidate_error": errors[1], "outcome": outcome}
        numerics |= {"ulps": (i * 7919) % count, "reference_kind": "wide"}
        return model | {"id": f"o{i}", "outcome": outcome, "numerics": numerics, "evidence": {}}

    others = [record for record in records if record["context"]["subject"] != "output"]
    write("many", others + [output(i) for i in range(count)])
    open_page(browser, "many")
    assert browser.text("#outputs [role=status]") == "1–15 of 100,000"
    assert not browser.each(".notice")
    assert len(set(browser.each(".dots", "dataset.tone"))) == 2
    check_sides_of_diagonal(browser)
    ulps = "#outputs td[data-title='ULPs apart']"
    browser.act("#outputs th:nth-child(6) button")
    assert browser.each(ulps)[0] == "99,999"
    browser.act("#outputs .controls button:last-child")
    assert browser.each(ulps)[0] == "99,984"
    browser.type("#outputs select", "0")
    browser.type("#outputs input", "U[54321]")
    assert browser.each("#outputs td .cite") == ["o54321"]
    browser.act("#records summary")
    assert len(browser.each("#records .cite")) == 15
    assert browser.value("document.querySelectorAll('*').length") < 3000


def matrix(browser, folder):
    ablations = about(read(folder), "ablation")
    deviating = [record for record in ablations if record["numerics"]["deviating"]]
    open_page(browser, folder)
    assert deviating
    assert browser.text("h1").startswith(f"{len(deviating)} of {len(ablations)} combinations")
    bars = Counter()
    for name in browser.each(".bars > button"):
        own = [record for record in ablations if record["context"]["configuration"] == name]
        bars += Counter((name, r["outcome"] if r in deviating else "same") for r in own)
    parts = "parentNode.previousSibling.innerText.split().concat(e.dataset.tone, e.innerText)"
    assert {(a, b): int(n) for a, b, n in browser.each(".bars span[data-tone]", parts)} == bars
    cells = Counter("{configuration} on {input}".format(**r["context"]) for r in deviating)
    shown = browser.each(".heat button", "title.split().concat(e.innerText)")
    assert {title: int(number) for title, number in shown if number != "0"} == cells
    check_sides_of_diagonal(browser)
    browser.act(".heat .hot")
    first = browser.each("#outcomes .cite")[0]
    check_link(browser, "#outcomes .cite", next(r for r in ablations if r["id"] == first))


def snapshot(browser, folder):
    (finding,) = about(read(folder), "snapshot")
    open_page(browser, folder)
    assert browser.text("h1").startswith("1 blocking and 0 advisory findings in 2 functions")
    assert browser.each(".diff div", "textContent") == finding["evidence"]["diff"].splitlines()
    check_link(browser, "#findings .cite", finding)
    assert browser.text("td[data-title=Mechanism]") == "possibly reciprocal"


def clean(browser, folder):
    open_page(browser, folder)
    assert browser.text("h1").startswith(("No deviation", "No drift")), browser.text("h1")
    assert not browser.each("#culprits, #fix, #findings, figure")
    assert "".join(browser.text("h1").split()) in browser.printed()[0]


with Browser() as tab:
    for check, result in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        globals()[check](tab, result)
        assert not tab.problems, tab.problems
