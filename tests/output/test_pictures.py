import os
import re
import subprocess

import numpy as np
import pytest
from matplotlib.figure import Figure

import biotite_mufoldqa as qa
from biotite_mufoldqa import graphics
from tests.helpers import need_program, write


@pytest.fixture
def axes():
    return Figure().add_subplot()


def test_errors_are_drawn_at_their_positions(axes, pool, templates):
    result = qa.assess(pool, templates, residues="11-50,101-120")
    graphics.plot_ca_error(axes, result, 3)
    x, y = axes.lines[0].get_data()
    assert x[~np.isnan(y)].tolist() == result.residue_numbers.tolist()
    assert y[~np.isnan(y)] == pytest.approx(result.ca_error[3])
    graphics.plot_error_map(axes, result)
    assert axes.images[0].get_array()[0, :40].data == pytest.approx(
        result.ca_error[result.score.argmax(), :40]
    )


def test_similar_models_end_up_side_by_side(axes):
    groups = np.arange(6) % 2
    graphics.plot_similarity(
        axes, np.where(groups[:, None] == groups, 0.9, 0.2), list("ababab")
    )
    assert "".join(label.get_text() for label in axes.get_yticklabels()) in (
        "aaabbb",
        "bbbaaa",
    )


def test_other_plots_show_their_data(axes, pool, templates, native):
    result, truth = qa.mufoldqa_s(pool, templates), qa.gdt_ts(native, pool)
    graphics.plot_estimates(axes, result, truth)
    assert np.array_equal(
        axes.collections[-1].get_offsets(), np.c_[truth, result.score]
    )
    graphics.plot_template_coverage(axes, templates)
    assert np.array_equal(
        (~axes.images[0].get_array().mask).sum(axis=0), qa.template_coverage(templates)
    )
    graphics.plot_gdt_curve(axes, [1, 2], [0.3, 0.5], ["one"])
    assert axes.lines[-1].get_xydata().tolist() == [[30, 1], [50, 2]]
    constraints = qa.contact_constraints(templates)
    graphics.plot_contact_map(axes, constraints)
    assert np.array_equal(
        axes.collections[-1].get_offsets(), constraints.pairs[:, ::-1] + 1
    )
    with pytest.raises(qa.InputError, match="use assess"):
        graphics.plot_error_map(axes, result)


@pytest.mark.parametrize(
    ("method", "count", "figures"),
    [(qa.assess, 4, 5), (qa.assess, 1, 3), (qa.mufoldqa_s, 4, 3)],
)
def test_the_report_renders_offline(method, count, figures, pool, templates, tmp_path):
    need_program("chromium")
    name = '<b id=injected>$\\frac$ & "x"'
    paths = [
        write(tmp_path / f"{name}{index}.pdb", pool[index]) for index in range(count)
    ]
    qa.write_report(method(paths, templates), tmp_path / "report.html")
    flags = (
        "--headless --disable-quic --no-first-run "
        "--disable-background-networking --disable-sync "
        "--disable-component-update --use-angle=swiftshader --enable-unsafe-swiftshader "
        "--virtual-time-budget=5000 --enable-logging=stderr --dump-dom"
    ).split()
    flags += [
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--user-data-dir={tmp_path / 'profile'}",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    done = subprocess.run(
        ["chromium", *flags, (tmp_path / "report.html").as_uri()],
        capture_output=True,
        text=True,
        timeout=120,
    )
    page = re.sub(r"<script.*?</script>", "", done.stdout, flags=re.DOTALL)
    assert "Uncaught" not in done.stderr
    assert "<canvas" in page and "WebGL is not supported" not in page
    assert "&lt;b id=injected&gt;" in page and '<b id="injected"' not in page
    assert page.count('src="data:image/png') == figures == page.count(" src=")


def test_the_report_draws_the_chain_that_was_scored(pool, templates, tmp_path):
    first, second = pool[0].copy(), pool[3].copy()
    first.chain_id[:], second.chain_id[:] = "A", "B"

    def pictures(atoms):
        result = qa.mufoldqa_s(atoms, templates, chain="B")
        qa.write_report(result, tmp_path / "report.html")
        page = (tmp_path / "report.html").read_text(encoding="utf-8")
        return re.findall(r'<img[^>]*base64,([^"]+)', page)

    alone = pictures(second)
    assert alone
    assert pictures(first + second) == alone
